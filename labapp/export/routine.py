"""What the NumPy and the PyTorch program share: the settings, the loop over epochs, the score.

Each program defines `predict(X)` and `step(X, answers, eta)`, and, if there are validation rows,
`measure_loss(X, answers)`.
"""

from typing import NamedTuple

from labapp.engine.graph import INPUT
from labapp.engine.layers.basis import GOLDEN_RATIO, REACH
from labapp.export.answering import answering_section
from labapp.export.examples import examples_section, parts
from labapp.export.listing import Companions, Section, literal
from labapp.export.preparation import preparation_section, tag_order
from labapp.project.work import Work

REPORTS = 10  # how many lines of progress training prints
BUMP_CENTRES = f'''
def bump_centres(count, inputs):
    """Spread out between -{REACH:g} and {REACH:g}, as in the lab."""
    steps = {GOLDEN_RATIO!r} * np.sqrt(np.arange(inputs))  # the golden ratio avoids a grid
    steps[0] = 1 / count
    shares = (0.5 + np.outer(np.arange(count) - (count - 1) / 2, steps)) % 1
    return ({REACH:g} * (2 * shares - 1)).round(2).astype(np.float32)
'''


class Keeping(NamedTuple):
    """Code that copies the weights, and code that puts `best_weights` back."""

    copy: str
    restore: str


def can_learn(work: Work) -> bool:
    return any(stage.layer.learns for stage in work.analysis.plan())


def validates(work: Work) -> bool:
    return work.project.training.needs_validation and "validation" in parts(work.dataset)


def data_sections(work: Work, companions: Companions) -> list[Section]:
    dataset = work.dataset
    if not dataset.split.rows:
        return []
    preparing = preparation_section(dataset, companions)
    return [preparing, answering_section(work), examples_section(dataset, companions)]


def add_settings(section: Section, work: Work) -> None:
    """Those that are in force, as constants for the student to change."""
    settings, rows = work.project.training, len(work.dataset.split.train)
    section.add(f"LEARNING_RATE = {settings.learning_rate!r}  # η")
    if rows:
        section.add(f"BATCH_SIZE = {settings.batch_rows(rows)}  # s\nEPOCHS = {settings.epochs}")
    for name, value, meaning in (
        ("WARM_UP", rows and settings.warm_up, "epochs in which η climbs from zero"),
        ("L1", settings.l1, "pushes weights to exactly zero"),
        ("L2", settings.l2, "λ: keeps the weights small"),
        ("DECAY", settings.optimizer == "adamw" and settings.weight_decay, "shrinks the weights"),
        ("CLIP", settings.clip, "a longer gradient is cut to this length"),
        ("PATIENCE", validates(work) and settings.patience, "epochs to wait for a better loss"),
    ):
        if value:
            section.add(f"{name} = {value!r}  # {meaning}")


def training_section(work: Work, keeping: Keeping) -> Section:
    settings, dataset = work.project.training, work.dataset
    section = Section("Training", "Each epoch shuffles the training rows, and steps through them.")
    cosine, rate = settings.schedule == "cosine", "LEARNING_RATE"
    if settings.warm_up:
        rate = "learning_rate(epoch + start / M, epoch + (start + len(rows)) / M)"
        section.add('''
            def learning_rate(start, end):
                """For the step that runs from start to end, both in epochs."""
                if end < WARM_UP:
                    return LEARNING_RATE * end / WARM_UP''')
        if cosine:
            section.add(
                """
                if start > WARM_UP:  # ease to zero along a cosine
                    done = (start - WARM_UP) / (EPOCHS - WARM_UP)
                    return LEARNING_RATE * (1 + math.cos(math.pi * done)) / 2""",
                depth=1,
            )
        section.add("return LEARNING_RATE", depth=1)
    elif cosine:
        rate = "learning_rate(epoch + start / M)"
        section.add('''
            def learning_rate(epochs_done):
                """It eases to zero along a cosine."""
                return LEARNING_RATE * (1 + math.cos(math.pi * epochs_done / EPOCHS)) / 2''')

    section.block('def train():\n    X, answers = load("train")\n    M = len(X)')
    best = "best_loss, best_epoch"
    if validates(work):
        section.add(
            f'validation = load("validation")\n{best} = measure_loss(*validation), 0', depth=1
        )
        if settings.keep_best:
            section.add(f"best_weights = {keeping.copy}", depth=1)
    batch = "varied(X[rows])" if dataset.varies_in_training else "X[rows]"
    every = max(1, settings.epochs // REPORTS)
    section.add(
        f"""
        for epoch in range(EPOCHS):
            order, losses = random.permutation(M), []
            for start in range(0, M, BATCH_SIZE):
                rows = order[start : start + BATCH_SIZE]
                eta = {rate}
                losses.append(step({batch}, answers[rows], eta))""",
        depth=1,
    )
    if every > 1:
        section.add(f"if (epoch + 1) % {every} == 0:", depth=2)
    section.add(
        'print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}")', depth=3 if every > 1 else 2
    )
    if validates(work):
        section.add(
            f"""
            validation_loss = measure_loss(*validation)
            if validation_loss < best_loss:
                {best} = validation_loss, epoch + 1""",
            depth=2,
        )
        if settings.keep_best:
            section.add(f"best_weights = {keeping.copy}", depth=3)
        if settings.patience:
            section.add("if epoch + 1 - best_epoch >= PATIENCE:\n    break", depth=2)
        if settings.keep_best:
            section.add(keeping.restore, depth=1)
    return section


def result_section(work: Work, afresh: bool) -> Section:
    dataset = work.dataset
    if not dataset.split.rows:
        return _typed_example(work)
    part = "held out" if "held out" in parts(dataset) else "train"
    rows = "Held-out" if part == "held out" else "Training"
    prose = "" if afresh or not can_learn(work) else "To go on training, call train() first. "
    prose += (
        "The network has never seen the held-out rows."
        if part == "held out"
        else "No rows are held out, so this score flatters the network."
    )
    section = Section("The result", prose)
    if afresh:
        section.add("train()")
    section.block(f'X, answers = load("{part}")\nY = predict(X)')
    if tag_order(dataset):
        section.add("""
            by_sentence = np.split(Y, np.cumsum([len(words) for words in X])[:-1])
            predictions = np.concatenate([decode(each) for each in by_sentence])""")
    else:
        section.add("predictions = decode(Y)")
    if not dataset.classes:
        section.add(f"""
            error = np.mean(((predictions - CENTRE) / SCALE - answers) ** 2)
            print(f"{rows} R2 {{1 - error / answers.var():.3f}}, RMSE {{SCALE * error**0.5:.4g}}")""")
        return section
    truth = "np.concatenate(answers)" if dataset.per_word else "answers"
    score = "accuracy by word" if dataset.per_word else "accuracy"
    section.add(
        f'accuracy = np.mean(predictions == {truth})\nprint(f"{rows} {score} {{accuracy:.1%}}")'
    )
    return section


def _typed_example(work: Work) -> Section:
    example = work.example or work.dataset.first_example()
    section = Section("One example", "There is no data, so try numbers of your own.")
    section.add(f"X = np.array({literal(example.inputs.tolist())}, np.float32)", INPUT)
    section.add(
        f'answers = np.array([{example.answer or 0!r}])\nY = predict(X)\nprint("Y =", Y[0])'
    )
    if can_learn(work):
        section.block("""
            print("L =", step(X, answers, LEARNING_RATE))
            print("After one step, Y =", predict(X)[0])""")
    return section
