"""A project as a PyTorch program. Writing it needs no PyTorch."""

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers.standardise import CUSHION, EPSILON
from labapp.engine.losses import LossName
from labapp.engine.optimizers import MOMENTUM, OptimizerName
from labapp.export import pretrained, routine
from labapp.export.data import data_code
from labapp.export.listing import Companions, Section, npz
from labapp.export.tasks import code_stage, output_code, task_code
from labapp.export.torch_network import Placed, network_section, placed_cards, state_of
from labapp.project.work import Work

OUTPUTS: dict[LossName, tuple[str, str]] = {  # Y, and the loss
    "softmax": ("scores.softmax(dim=-1)", "F.cross_entropy(scores, T{unmet})"),
    "sigmoid": (
        "scores.sigmoid()",
        "F.binary_cross_entropy_with_logits(scores[:, 0], (T == 1).float())",
    ),
    "sigmoid-squared": (
        "scores.sigmoid()",
        "F.mse_loss(scores[:, 0].sigmoid(), (T == 1).float()) / 2",
    ),
    "linear": ("scores", "F.mse_loss(scores[:, 0], T.float()) / 2"),
}
VECTOR_LOSSES: dict[LossName, str] = {  # summed over the outputs, and averaged over the rows
    "sigmoid": 'F.binary_cross_entropy_with_logits(scores, T, reduction="sum") / len(T)',
    "sigmoid-squared": "(scores.sigmoid() - T).square().sum(dim=1).mean() / 2",
    "linear": "(scores - T).square().sum(dim=1).mean() / 2",
}
SHARES = "CLASS_WEIGHTS[T] / CLASS_WEIGHTS[T].sum()"
WEIGHTED_LOSSES: dict[LossName, str] = {
    "softmax": "F.cross_entropy(scores, T, CLASS_WEIGHTS{unmet})",
    "sigmoid": "F.binary_cross_entropy_with_logits(\n"
    f'                scores[:, 0], (T == 1).float(), {SHARES}, reduction="sum"\n            )',
    "sigmoid-squared": f"(scores[:, 0].sigmoid() - T).square() @ ({SHARES}) / 2",
}
OPTIMIZERS: dict[OptimizerName, str] = {
    "sgd": "SGD(learning, lr=LEARNING_RATE)",
    "momentum": f"SGD(learning, lr=LEARNING_RATE, momentum={MOMENTUM})",
    "rmsprop": "RMSprop(learning, lr=LEARNING_RATE)",
    "adam": "Adam(learning, lr=LEARNING_RATE)",
    "adamw": "AdamW(groups, lr=LEARNING_RATE, weight_decay=0)",
}
MEASURE = f'''
def measure(X):
    """Sets each Standardise layer, once, from what reaches it for the training rows."""
    for layer in [{{}}]:
        if not layer.mean.any():
            seen = []
            with layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
                all_scores(X)
            variance, layer.mean = torch.var_mean(torch.cat(seen), dim=0, correction=0)
            layer.spread = (variance + {CUSHION} * variance.mean() + {EPSILON}).sqrt()
'''


def _sections(work: Work, companions: Companions, afresh: bool) -> list[Section]:
    placed = placed_cards(work.reset() if afresh and work.project.borrowed else work)
    sections = pretrained.torch_sections(work, companions)
    sections += [network_section(work, placed), _weights(work, placed, companions, afresh)]
    sections += [*routine.data_sections(work, companions), _predicting(work)]
    return [*sections, _step(work, placed, afresh)] if routine.can_learn(work) else sections


def _weights(work: Work, placed: Placed, companions: Companions, afresh: bool) -> Section:
    section = Section(
        "The weights",
        "They are drawn as the lab draws them, but with other random numbers."
        if afresh
        else "These are the lab's, as they were when this was exported.",
    )
    section.add(f"torch.manual_seed({work.project.seed})")
    if work.dataset.split.rows:
        section.add(f"random = np.random.default_rng({work.project.seed})")
    section.add("network = Network()")
    loaded, reading = routine.loaded_weights(work, afresh), []
    for place, code, variable in placed:
        if any(part.id in loaded for part in place.stage.parts or [place.stage]):
            reading.append((place, code, variable))
        else:
            section.add(code.first_weights, place.stage.id)
    if not reading:
        return section
    state = state_of(reading)
    section.add(f"with np.load({companions.path('weights.npz', lambda: npz(state))}) as file:")
    arrays = "{name: torch.tensor(file[name]) for name in file}"
    if afresh:
        section.add(f"brought_in = {arrays}  # from another project", depth=1)
        arrays = "network.state_dict() | brought_in"
    section.add(f"network.load_state_dict({arrays})", depth=1)
    return section


def _predicting(work: Work) -> Section:
    dataset, task = work.dataset, task_code(work)
    section = Section("Predicting", "The output function turns the network's scores into Y.")
    batch = f"batch = {data_code(dataset).torch_batch}"
    if work.analysis.is_precomputed:
        features = f"def features_of(X):\n    {batch}\n    return pretrained(batch).numpy()"
        section.add(features, pretrained.cards(work))
        batch = "batch = torch.tensor(X if X.ndim == 2 else features_of(X))  # X is features, or pictures"
    section.block("def scores_for(X):")
    section.add(batch, INPUT, 1)
    section.add(f"return network(batch){task.scores_by_answer}", depth=1)
    Y, loss = output_code(OUTPUTS, work)
    size = 32 if dataset.input_shape.is_sequence else 256
    section.block(f"""
        @torch.no_grad()
        def all_scores(X):
            network.eval()  # no dropout, and batch norm uses its running averages
            return torch.cat([scores_for(X[at : at + {size}]) for at in range(0, len(X), {size})])""")
    section.block(f"def predict(X):\n    scores = all_scores(X)\n    return {Y}.numpy()", OUTPUT)
    if code := code_stage(work):
        orders = ".permute(0, 2, 3, 1)", ".permute(0, 3, 1, 2)"
        channels_last, channels_first = orders if code.shape.is_maps else ("", "")
        section.block(
            f"""
            @torch.no_grad()
            def encode(X):  # gives the code of each example
                batch = {data_code(dataset).torch_batch}
                return network.eval().encode(batch){channels_last}.numpy()

            @torch.no_grad()
            def decode(codes):  # decode(encode(X)) is predict(X)
                batch = torch.tensor(np.array(codes, np.float32)){channels_first}
                scores = network.eval().decode(batch)
                return {Y}.numpy()""",
            code.id,
        )
    section.block(task.measure_loss, OUTPUT)
    loss = output_code(VECTOR_LOSSES, work) if task.has_vectors else loss
    if weights := routine.class_weights(work, "torch.tensor"):
        section.block(weights, OUTPUT)
        loss = output_code(WEIGHTED_LOSSES, work)
    section.block(
        f"""
        def loss_of(scores, answers):
            T = torch.tensor({task.flat_answers}){".float()" * task.has_vectors}
            return {loss.format(unmet=", ignore_index=-1" if dataset.unmet_classes else "")}""",
        OUTPUT,
    )
    return section


def _step(work: Work, placed: Placed, afresh: bool) -> Section:
    settings = work.project.training
    section = Section("One step", "Measure the loss on a batch, backpropagate, and step downhill.")
    routine.add_settings(section, work)
    section.block("learning = [each for each in network.parameters() if each.requires_grad]")
    spared = [each for _, code, _ in placed for each in code.unpenalised]
    if settings.l1 or settings.l2 or settings.optimizer == "adamw":
        is_weight = " and ".join(["each.ndim > 1", *(f"each is not {each}" for each in spared)])
        remark = "" if spared else "  # not the biases"
        section.add(f"weights = [each for each in learning if {is_weight}]{remark}")
    if settings.optimizer == "adamw":
        decay = "DECAY" if settings.weight_decay else 0
        is_other = " or ".join(["each.ndim == 1", *(f"each is {each}" for each in spared)])
        section.add(f"""
            others = [each for each in learning if {is_other}]
            groups = [{{"params": weights, "weight_decay": {decay}}}, {{"params": others}}]""")
    section.add(f"optimizer = torch.optim.{OPTIMIZERS[settings.optimizer]}")
    section.block("def step(X, answers, eta):\n    network.train()")
    for place, code, _ in placed:
        section.add(code.before_step, place.stage.id, 1)
    section.add("loss = loss_of(scores_for(X), answers)", depth=1)
    terms = ["L1 * W.abs().sum()"] if settings.l1 else []
    if settings.l2:
        terms.append("L2 / 2 * W.square().sum()")
    if terms:
        section.add(f"penalty = sum({' + '.join(terms)} for W in weights)", depth=1)
    total = "(loss + penalty)" if terms else "loss"
    section.add(f"optimizer.zero_grad()\n{total}.backward()", depth=1)
    if settings.clip:
        section.add("nn.utils.clip_grad_norm_(learning, CLIP)", depth=1)
    section.add(
        """
        for group in optimizer.param_groups:
            group["lr"] = eta
        optimizer.step()
        return loss.item()""",
        depth=1,
    )
    if waiting := routine.unmeasured(work, afresh):
        paths = [at.path for at, _, _ in placed if at.stage.id in waiting]
        section.block(MEASURE.format(", ".join(paths)), waiting)
    return section


PYTORCH = routine.Library(
    "PyTorch",
    "numpy torch",
    _sections,
    "loss_of(all_scores(X), answers).item()",
    "copy.deepcopy(network.state_dict())",
    "network.load_state_dict(best_weights)",
    "features_of({})",
)
