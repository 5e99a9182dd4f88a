"""A dense network as one page of NumPy, with backpropagation written out in the course's notation."""

from labapp.engine.activations import LEAK, ActivationName
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.initialisation import Initialisation
from labapp.engine.layers import Activation, Basis, Dense, Dropout, Flatten
from labapp.engine.losses import LossName
from labapp.engine.optimizers import ADAM_DECAY, EPSILON, MOMENTUM, RMSPROP_DECAY, RULES
from labapp.engine.plan import Stage
from labapp.errors import LabError
from labapp.export import routine
from labapp.export.examples import npz
from labapp.export.listing import Companions, Program, Section
from labapp.export.torch_layers import basis_terms
from labapp.project.work import Work
from labapp.words import counted

DENSE_KINDS = (Dense, Activation, Dropout, Flatten, Basis)
GELU_GATE = "np.tanh(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3))"
BENDS: dict[ActivationName, tuple[str, str]] = {  # the bodies of f(a) and of f′(a)
    "sigmoid": (
        "return (1 + np.tanh(a / 2)) / 2  # e^a / (1 + e^a), but it cannot overflow",
        "return sigmoid(a) * (1 - sigmoid(a))",
    ),
    "tanh": ("return np.tanh(a)", "return 1 - np.tanh(a) ** 2"),
    "relu": ("return np.maximum(a, 0)", "return a > 0"),
    "leaky-relu": (f"return np.maximum(a, {LEAK} * a)", f"return np.where(a > 0, 1, {LEAK})"),
    "gelu": (
        f"return a * (1 + {GELU_GATE}) / 2",
        f"t = {GELU_GATE}\n    return (1 + t + a * (1 - t**2) * math.sqrt(2 / math.pi) "
        "* (1 + 3 * 0.044715 * a**2)) / 2",
    ),
}
SOFTMAX = """
def softmax(a):
    e = np.exp(a - a.max(axis=1, keepdims=True))  # the shift changes nothing, but stops overflow
    return e / e.sum(axis=1, keepdims=True)
"""
PRODUCTS = """
def products(X):
    i, j = np.triu_indices(X.shape[1], 1)  # each pair of inputs
    return X[:, i] * X[:, j]
"""
BUMPS = """
def bumps(X, count, sharpness):
    return np.exp(-sharpness * ((X[:, None] - bump_centres(count, X.shape[1])) ** 2).sum(axis=2))
"""
SECOND_CLASS, SQUARED = "1.0 * (answers[:, None] == 1)", "np.mean((Y - T) ** 2) / 2"
OUTPUTS: dict[LossName, tuple[str, str, str, str]] = {  # Y, T, the loss, and its δ
    "softmax": (
        "softmax({})",
        "1.0 * (answers[:, None] == np.arange({}))  # 1 for the true class, 0 for the rest",
        "-np.mean(np.sum(T * np.log(Y + 1e-30), axis=1))  # cross-entropy",
        "(Y - T) / len(T)",
    ),
    "sigmoid": (
        "sigmoid({})",
        SECOND_CLASS,
        "-np.mean(T * np.log(Y + 1e-30) + (1 - T) * np.log(1 - Y + 1e-30))  # cross-entropy",
        "(Y - T) / len(T)",
    ),
    "sigmoid-squared": ("sigmoid({})", SECOND_CLASS, SQUARED, "(Y - T) * Y * (1 - Y) / len(T)"),
    "linear": ("{}", "answers[:, None]", SQUARED, "(Y - T) / len(T)"),
}
DRAWS: dict[Initialisation, str] = {
    "glorot": "random.uniform(-1, 1, ({0}, {1})) * math.sqrt(6 / ({0} + {1}))",
    "he": "random.normal(0, math.sqrt(2 / {1}), ({0}, {1}))",
    "tiny": "random.normal(0, 0.01, ({0}, {1}))",
    "large": "random.normal(0, 3, ({0}, {1}))",
    "equal": "np.full(({0}, {1}), 0.1)",
    "zeros": "np.zeros(({0}, {1}))",
}
ADAM = f"""
    v[:] = {MOMENTUM} * v + {1 - MOMENTUM:.3g} * g  # the gradient's recent mean
    s[:] = {ADAM_DECAY} * s + {1 - ADAM_DECAY:.3g} * g**2  # and its recent mean square
    W -= eta * v / (1 - {MOMENTUM}**t) / (np.sqrt(s / (1 - {ADAM_DECAY}**t)) + {EPSILON})"""
UPDATES = {
    "sgd": "W -= eta * g  # W ← W − η ∂L/∂W",
    "momentum": f"v[:] = {MOMENTUM} * v + g  # steps that agree build up speed\nW -= eta * v",
    "rmsprop": f"s[:] = {RMSPROP_DECAY} * s + {1 - RMSPROP_DECAY:.3g} * g**2\n"
    f"W -= eta * g / (np.sqrt(s) + {EPSILON})  # divided by the gradient's recent size",
    "adam": ADAM,
    "adamw": ADAM,
}
KEEPING = routine.Keeping(
    "[W.copy() for W in parameters]",
    "for W, best in zip(parameters, best_weights):\n    W[:] = best",
)
Numbered = list[tuple[int, Stage]]  # each layer, with how many Dense layers there are up to it


def why_not_dense(work: Work) -> str | None:
    instead, weights_seen = "The PyTorch code covers every network.", False
    for stage in work.analysis.plan()[1:-1]:
        name = work.analysis.names[stage.id]
        if not isinstance(stage.layer, DENSE_KINDS):
            return (
                "The NumPy program is for a chain of Dense, Activation, Dropout, Flatten and "
                f"Basis functions cards, and this network has {name}. {instead}"
            )
        if isinstance(stage.layer, Basis) and weights_seen:
            return f"In the NumPy program, {name} must come before every Dense card. {instead}"
        weights_seen |= isinstance(stage.layer, Dense)
    return None


def numpy_program(work: Work, stem: str, afresh: bool) -> Program:
    if reason := why_not_dense(work):
        raise LabError(reason)
    companions, stages = Companions(stem), work.analysis.plan()[1:-1]
    chain = [
        (sum(isinstance(each.layer, Dense) for each in stages[: index + 1]), stage)
        for index, stage in enumerate(stages)
    ]
    has_rows, learns = bool(work.dataset.split.rows), routine.can_learn(work)
    sections = [_weights(work, chain, companions, afresh), _forward(work, chain)]
    sections += [_backward(work, chain), _update(work, chain)] if learns else []
    sections += routine.data_sections(work, companions)
    sections += [routine.training_section(work, KEEPING)] if learns and has_rows else []
    return Program(
        "A network from Layer Lab, in plain NumPy.",
        f"It has {counted(work.analysis.parameters, 'parameter')}. "
        "To run it, first: pip install numpy",
        [*sections, routine.result_section(work, afresh)],
        companions,
    )


def _learning(chain: Numbered) -> list[str]:
    return [
        f"{name}{r}" for r, stage in chain if stage.layer.learns for name in stage.parameter_shapes
    ]


def _weights(work: Work, chain: Numbered, companions: Companions, afresh: bool) -> Section:
    section = Section("The weights", "W has a row for each unit, and a column for each input.")

    def saved() -> bytes:
        weights = work.network().weights
        return npz(
            {f"{name}{r}": weights[s.id][name] for r, s in chain for name in s.parameter_shapes}
        )

    section.add(f"random = np.random.default_rng({work.project.seed})")
    if not afresh:
        section.add(f"saved = dict(np.load({companions.path('weights.npz', saved)}))")
    for r, stage in chain:
        if isinstance(layer := stage.layer, Dense):
            units, inputs = stage.parameter_shapes["W"]
            W = f'saved["W{r}"]  # {units} × {inputs}'
            W = DRAWS[layer.initialisation].format(units, inputs) if afresh else W
            b = f"np.zeros({units})" if afresh else f'saved["b{r}"]'
            section.add(f"W{r} = {W}", stage.id)
            if layer.bias:
                section.add(f"b{r} = {b}", stage.id)
    return section


def _bent(activation: ActivationName, a: str, suffix: str = "") -> str:
    return a if activation == "none" else f"{activation.replace('-', '_')}{suffix}({a})"


def _key(work: Work, stage: Stage) -> str:
    return f'"{work.analysis.names[stage.id]}"'


def _forward(work: Work, chain: Numbered) -> Section:
    section = Section(
        "The forward pass",
        "a is a layer's weighted sums, and Z = f(a) its output. Each has a row for each example.",
    )
    function = work.project.graph.output.function
    drops = any(isinstance(stage.layer, Dropout) for _, stage in chain)
    section.add("def forward(X, training=False):" if drops else "def forward(X):")
    section.add("a, Z, m = {}, {0: X}, {}" if drops else "a, Z = {}, {0: X}", INPUT, 1)
    helpers = [SOFTMAX] if function == "softmax" else []
    bends: list[ActivationName] = ["sigmoid"] if function.startswith("sigmoid") else []
    for r, stage in chain:
        Z, key = f"Z[{r}]", _key(work, stage)
        match stage.layer:
            case Dense() as layer:
                bias = f" + b{r}" if layer.bias else ""
                code = f"a[{r}] = Z[{r - 1}] @ W{r}.T{bias}\n"
                code += f"{Z} = {_bent(layer.activation, f'a[{r}]')}"
                if layer.units_off:
                    code += f"\n{Z}[:, {layer.units_off}] = 0  # switched off"
                bends.append(layer.activation)
            case Activation() as layer:
                code = f"a[{key}] = {Z}\n{Z} = {_bent(layer.activation, Z)}"
                bends.append(layer.activation)
            case Dropout(rate=rate):
                code = (
                    "if training:  # silence some at random, and let the rest grow to make up\n"
                    f"    m[{key}] = (random.random({Z}.shape) >= {rate!r}) / (1 - {rate!r})\n"
                    f"    {Z} = {Z} * m[{key}]"
                )
            case Basis() as layer:
                terms = basis_terms(layer, Z, stage.input_shapes[0][-1], "np")
                code = f"{Z} = np.hstack([{terms}])  # Φ"
                if layer.products:
                    helpers.append(PRODUCTS)
                if layer.bumps:
                    helpers += [routine.BUMP_CENTRES, BUMPS]
            case _:
                code = f"{Z} = {Z}.reshape(len(X), -1)  # one flat list for each example"
        section.add(code, stage.id, 1)
    section.add(f"Y = {OUTPUTS[function][0].format(f'Z[{chain[-1][0]}]')}", OUTPUT, 1)
    section.add("return Y, a, Z, m" if drops else "return Y, a, Z", depth=1)
    section.block("def predict(X):\n    return forward(X)[0]")
    for bend in dict.fromkeys(bends):
        if bend != "none":
            section.block(f"def {_bent(bend, 'a')}:\n    {BENDS[bend][0]}")
            section.block(f"def {_bent(bend, 'a', '_slope')}:\n    {BENDS[bend][1]}")
    for helper in dict.fromkeys(helpers):
        section.block(helper, OUTPUT if helper is SOFTMAX else None)
    return section


def _backward(work: Work, chain: Numbered) -> Section:
    section = Section(
        "Backpropagation",
        "δ = ∂L/∂a passes down from the output. dW is ∂L/∂W, and db is ∂L/∂b.",
    )
    settings = work.project.training
    _, T, loss, blame = OUTPUTS[work.project.graph.output.function]
    drops = any(isinstance(stage.layer, Dropout) for _, stage in chain)
    section.add("def backpropagate(X, T):")
    forward = "Y, a, Z, m = forward(X, training=True)" if drops else "Y, a, Z = forward(X)"
    section.add(forward, depth=1)
    first = next(index for index, (_, stage) in enumerate(chain) if stage.layer.learns)
    for r, stage in reversed(chain[first:]):
        key, factor = _key(work, stage), f"({blame})" if " " in blame else blame
        match stage.layer:
            case Dense() as layer:
                if layer.activation != "none":
                    blame = f"{_bent(layer.activation, f'a[{r}]', '_slope')} * {factor}"
                code = [f"delta{r} = {blame}"]
                if layer.units_off:
                    code.append(f"delta{r}[:, {layer.units_off}] = 0")
                if layer.frozen:
                    code[0] += f"  # W{r} is frozen, so δ only passes through"
                else:
                    pulls = f" + L1 * np.sign(W{r})" if settings.l1 else ""
                    if settings.l2:
                        pulls += f" + L2 * W{r}"
                    code.append(f"dW{r} = delta{r}.T @ Z[{r - 1}]{pulls}")
                    if layer.bias:
                        code.append(f"db{r} = delta{r}.sum(axis=0)")
                section.add("\n".join(code), stage.id, 1)
                blame = f"delta{r} @ W{r}"
            case Activation(activation=bend) if bend != "none":
                section.add(f"blame = {_bent(bend, f'a[{key}]', '_slope')} * {factor}", stage.id, 1)
                blame = "blame"
            case Dropout():
                section.add(f"blame = m[{key}] * {factor}", stage.id, 1)
                blame = "blame"
    gradients = ", ".join(f"d{name}" for name in _learning(chain))
    section.add(f"return loss(Y, T), [{gradients}]", depth=1)
    section.block(f"def loss(Y, T):\n    return {loss}", OUTPUT)
    outputs = work.analysis.plan()[-1].shape[-1]
    section.block(f"def targets(answers):\n    return {T.format(outputs)}", OUTPUT)
    if routine.validates(work):
        section.block(
            "def measure_loss(X, answers):\n    return loss(predict(X), targets(answers))"
        )
    return section


def _update(work: Work, chain: Numbered) -> Section:
    settings = work.project.training
    rule = RULES[settings.optimizer]
    section = Section("The update", f"{rule.label} moves each array against its gradient g.")
    routine.add_settings(section, work)
    section.block(f"parameters = [{', '.join(_learning(chain))}]")
    for name in rule.remembers:
        section.add(f"{name} = [np.zeros_like(W) for W in parameters]")
    counts = UPDATES[settings.optimizer] is ADAM
    if counts:
        section.add("step_numbers = itertools.count(1)")
    section.block(
        "def step(X, answers, eta):\n    L, gradients = backpropagate(X, targets(answers))"
    )
    if settings.clip:
        section.add(
            """
            length = math.sqrt(sum(np.sum(g**2) for g in gradients))
            gradients = [g * CLIP / max(length, CLIP) for g in gradients]""",
            depth=1,
        )
    if counts:
        section.add("t = next(step_numbers)", depth=1)
    each = "".join(f", {name[0]}" for name in rule.remembers)
    lists = "".join(f", {name}" for name in rule.remembers)
    section.add(f"for W, g{each} in zip(parameters, gradients{lists}):", depth=1)
    if rule.decays_weights and settings.weight_decay:
        section.add("if W.ndim == 2:  # not the biases\n    W *= 1 - eta * DECAY", depth=2)
    section.add(UPDATES[settings.optimizer], depth=2)
    section.add("return L", depth=1)
    return section
