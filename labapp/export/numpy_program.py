"""A dense network as one page of NumPy, with backpropagation written out in the course's notation."""

from labapp.engine.arrays import Weights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.losses import LossName
from labapp.engine.optimizers import ADAM_DECAY, EPSILON, MOMENTUM, RMSPROP_DECAY, RULES
from labapp.engine.plan import Stage
from labapp.errors import LabError
from labapp.export import pretrained, routine
from labapp.export.listing import Companions, Section, npz
from labapp.export.numpy_layers import NUMPY_LAYERS, NumpyCode, Place, definitions
from labapp.export.tasks import code_stage, output_code, task_code
from labapp.project.work import Work

SOFTMAX = """
def softmax(a):
    e = np.exp(a - a.max(axis=1, keepdims=True))  # the shift changes nothing, but stops overflow
    return e / e.sum(axis=1, keepdims=True)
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
SUMMED = "np.sum((Y - T) ** 2) / 2 / len(T)  # a sum over the outputs, and a mean over the rows"
VECTOR_LOSSES: dict[LossName, str] = {
    "sigmoid": "-np.sum(T * np.log(Y + 1e-30) + (1 - T) * np.log(1 - Y + 1e-30)) / len(T)",
    "sigmoid-squared": SUMMED,
    "linear": SUMMED,
}
LONE_WEIGHT = "CLASS_WEIGHTS[T.astype(int)]"
WEIGHTED: dict[LossName, tuple[str, str]] = {  # each example's weight, and the loss
    "softmax": (
        "T @ CLASS_WEIGHTS[:, None]",
        "-np.sum(shares(T) * T * np.log(Y + 1e-30))  # cross-entropy",
    ),
    "sigmoid": (
        LONE_WEIGHT,
        "-np.sum(shares(T) * (T * np.log(Y + 1e-30) + (1 - T) * np.log(1 - Y + 1e-30)))",
    ),
    "sigmoid-squared": (LONE_WEIGHT, "np.sum(shares(T) * (Y - T) ** 2) / 2"),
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

Chain = list[tuple[Place, NumpyCode]]


def _sections(work: Work, companions: Companions, afresh: bool) -> list[Section]:
    chain, data = _chain(work), routine.data_sections(work, companions)
    sections = [_weights(work, chain, companions, afresh), _forward(work, chain)]
    sections += [_backward(work, chain), _update(work, chain)] if routine.can_learn(work) else []
    if waiting := routine.unmeasured(work, afresh):
        sections[-1].block("def measure(X):  # once, on the training rows", waiting)
        for at, code in chain:
            sections[-1].add(code.measuring if at.stage.id in waiting else "", at.stage.id, 1)
    return [*pretrained.numpy_sections(work, companions), *sections, *data]


def _chain(work: Work) -> Chain:
    chain: Chain = []
    r = 0
    for stage in work.analysis.plan()[1:-1]:
        name = work.analysis.names[stage.id]
        refusal = f"{name} cannot be exported to NumPy"
        if type(stage.layer) not in NUMPY_LAYERS:
            kinds = ", ".join(kind.title for kind in NUMPY_LAYERS)
            raise LabError(f"{refusal}, which is for a chain of these cards: {kinds}. Try PyTorch.")
        if stage.shape.is_sequence or (stage.shape.is_maps and stage.parameters):
            raise LabError(f"{refusal}: a Flatten card must come before it. Try PyTorch.")
        r += bool(stage.array_shapes)
        place = Place(stage, r, f'"{name}"', work.project.training)
        code = NUMPY_LAYERS[type(stage.layer)](stage.layer, place)
        if code.backward is None and any(at.stage.parameters for at, _ in chain):
            raise LabError(f"{refusal}: it must come before every card with weights. Try PyTorch.")
        chain.append((place, code))
    return chain


def _differs_in_training(chain: Chain) -> bool:
    return any(code.outside_training is not None for _, code in chain)


def _learning(chain: Chain) -> list[str]:
    learning = (at for at, _ in chain if at.stage.layer.learns)
    return [f"{name}{at.r}" for at in learning for name in at.stage.parameter_shapes]


def _weights(work: Work, chain: Chain, companions: Companions, afresh: bool) -> Section:
    section = Section("The weights", "W has a row for each unit, and a column for each input.")
    loaded = routine.loaded_weights(work, afresh)
    saved: Weights = {}
    section.add(f"random = np.random.default_rng({work.project.seed})")
    if loaded:
        section.add(f"saved = dict(np.load({companions.path('weights.npz', lambda: npz(saved))}))")
    for at, code in chain:
        for name, shape in at.stage.array_shapes.items():
            variable, value = f"{name}{at.r}", code.first_weights[name]
            if at.stage.id in loaded:
                saved[variable] = loaded[at.stage.id][name]
                value = f'saved["{variable}"]  # {" × ".join(map(str, shape))}'
            section.add(f"{variable} = {value}", at.stage.id)
    return section


def _forward(work: Work, chain: Chain) -> Section:
    section = Section(
        "The forward pass",
        "a is a layer's weighted sums, and Z = f(a) its output. Each has a row for each example.",
    )
    Y, differs = output_code(OUTPUTS, work)[0], _differs_in_training(chain)
    section.add("def forward(X, training=False):" if differs else "def forward(X):")
    section.add("a, Z, m = {}, {0: X}, {}" if differs else "a, Z = {}, {0: X}", INPUT, 1)
    for at, code in chain:
        section.add(code.forward, at.stage.id, 1)
    section.add(f"Y = {Y.format(chain[-1][0].Z if chain else 'X')}", OUTPUT, 1)
    section.add("return Y, a, Z, m" if differs else "return Y, a, Z", depth=1)
    section.block("def predict(X):\n    return forward(X)[0]")
    if narrowest := code_stage(work):
        _add_halves(section, chain, narrowest, Y)
    helpers = [helper for _, code in chain for helper in code.helpers]
    for helper in dict.fromkeys([*helpers, *definitions("sigmoid" if "sigmoid" in Y else "none")]):
        section.block(helper)
    section.block(SOFTMAX if "softmax" in Y else "", OUTPUT)
    return section


def _add_halves(section: Section, chain: Chain, narrowest: Stage, Y: str) -> None:
    cut = [at.stage.id for at, _ in chain].index(narrowest.id) + 1
    r = chain[cut - 1][0].r
    section.block(f"def encode(X):\n    return forward(X)[2][{r}]  # the code", narrowest.id)
    section.block("def decode(codes):  # the second half of forward")
    section.add(f"a, Z = {{}}, {{{r}: np.array(codes)}}", narrowest.id, 1)
    for at, code in chain[cut:]:
        forward = code.forward if code.outside_training is None else code.outside_training
        section.add(forward, at.stage.id, 1)
    section.add(f"return {Y.format(chain[-1][0].Z)}", OUTPUT, 1)


def _backward(work: Work, chain: Chain) -> Section:
    section = Section(
        "Backpropagation",
        "δ = ∂L/∂a passes down from the output. dW is ∂L/∂W, db is ∂L/∂b, and dZ is ∂L/∂Z.",
    )
    _, T, loss, gradient = output_code(OUTPUTS, work)
    if task_code(work).has_vectors:
        T, loss = "answers", output_code(VECTOR_LOSSES, work)
    if weights := routine.class_weights(work, "np.array"):
        weight, loss = output_code(WEIGHTED, work)
        gradient = gradient.replace("/ len(T)", "* shares(T)")
        section.block(weights, OUTPUT)
        shares = f"def shares(T):  # of each example in the loss\n    w = {weight}"
        section.block(f"{shares}\n    return w / w.sum()", OUTPUT)
    differs = _differs_in_training(chain)
    forward = "Y, a, Z, m = forward(X, training=True)" if differs else "Y, a, Z = forward(X)"
    section.block(f"def backpropagate(X, T):\n    {forward}")
    first = next(index for index, (at, _) in enumerate(chain) if at.stage.layer.learns)
    for at, code in reversed(chain[first:]):
        if code.backward:
            is_factor = "* {}" in code.backward and " " in gradient
            section.add(
                code.backward.format(f"({gradient})" if is_factor else gradient), at.stage.id, 1
            )
            gradient = code.passed_down
    gradients = ", ".join(f"d{name}" for name in _learning(chain))
    section.add(f"return loss(Y, T), [{gradients}]", depth=1)
    section.block(f"def loss(Y, T):\n    return {loss}", OUTPUT)
    outputs = work.analysis.plan()[-1].shape[-1]
    section.block(f"def targets(answers):\n    return {T.format(outputs)}", OUTPUT)
    return section


def _update(work: Work, chain: Chain) -> Section:
    settings = work.project.training
    rule = RULES[settings.optimizer]
    section = Section("The update", f"{rule.label} moves each array against its gradient g.")
    routine.add_settings(section, work)
    section.block(f"parameters = [{', '.join(_learning(chain))}]")
    if settings.keep_best and routine.validates(work):
        running = "".join(f", {name}" for _, code in chain for name in code.running)
        section.add(f"learned = [*parameters{running}]  # all that training changes")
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


NUMPY = routine.Library(
    "plain NumPy",
    "numpy",
    _sections,
    "loss(predict(X), targets(answers))",
    "[W.copy() for W in learned]",
    "for W, best in zip(learned, best_weights):\n    W[:] = best",
    "pretrained({})",
)
