"""What the NumPy and the PyTorch program share: the settings, the loop over epochs, the score.

Each program defines `predict(X)` and `step(X, answers, eta)`, and `measure(X)` if it is needed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import NetworkWeights
from labapp.engine.graph import INPUT
from labapp.export.data import data_code
from labapp.export.data.base import parts
from labapp.export.listing import Companions, Program, Section, literal
from labapp.export.pretrained import cards
from labapp.export.tasks import task_code
from labapp.project.work import Work
from labapp.words import counted

REPORTS = 10  # how many lines of progress training prints


class Library(NamedTuple):
    name: str
    packages: str
    sections: Callable[[Work, Companions, bool], list[Section]]  # all but training and the result
    loss: str  # code for the loss on `X` and `answers`
    copy_weights: str  # code
    restore_weights: str  # code that puts `best_weights` back
    features: str  # code for the pretrained features of the pictures {}


def program(work: Work, library: Library, stem: str, afresh: bool) -> Program:
    companions = Companions(stem)
    sections = library.sections(work, companions, afresh)
    if can_learn(work) and work.dataset.split.rows:
        sections.append(_training(work, library, afresh))
    sections.append(_result(work, afresh) if work.dataset.split.rows else _typed_example(work))
    size = counted(work.analysis.parameters, "parameter")
    prose = f"It has {size}. To run it, first: pip install {library.packages}"
    return Program(f"A network from Layer Lab, in {library.name}.", prose, sections, companions)


def can_learn(work: Work) -> bool:
    return any(stage.layer.learns for stage in work.analysis.plan())


def validates(work: Work) -> bool:
    return work.project.training.needs_validation and "validation" in parts(work.dataset)


def loaded_weights(work: Work, afresh: bool) -> NetworkWeights:
    """Those that the program reads from a file. Training afresh starts from any that were brought in."""
    return work.borrowed_start.weights if afresh else work.network().weights


def unmeasured(work: Work, afresh: bool) -> list[str]:
    """The layers that the program's `measure(X)` must set from the training rows."""
    if not (can_learn(work) and work.dataset.split.rows):
        return []
    loaded, random = loaded_weights(work, afresh), np.random.default_rng(0)
    return [
        stage.id
        for stage in work.analysis.plan()
        if not stage.parameters
        and stage.array_shapes
        and stage.layer.awaits_measuring(
            loaded.get(stage.id) or stage.layer.initial_weights(stage.input_shapes, random)
        )
    ]


def data_sections(work: Work, companions: Companions) -> list[Section]:
    dataset, task, data = work.dataset, task_code(work), data_code(work.dataset)
    if not dataset.split.rows:
        return []
    preparing = data.preparation(dataset, task, companions)
    return [preparing, data.answering(dataset, task), data.examples(dataset, task, companions)]


def add_settings(section: Section, work: Work) -> None:
    """The settings in use, as constants for the student to change."""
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


def class_weights(work: Work, array: str) -> str:
    """The line that defines them with this function. Empty if the classes are not weighted."""
    if (weights := work.task.class_weights) is None:
        return ""
    numbers = [float(f"{each:.7g}") for each in weights]
    return f"CLASS_WEIGHTS = {array}({literal(numbers)})  # a rare class counts for more"


def _add_schedule(section: Section, work: Work) -> str:
    """Returns the code that gives a step's learning rate."""
    warm_up, cosine = work.project.training.warm_up, work.project.training.schedule == "cosine"
    if not (warm_up or cosine):
        return "LEARNING_RATE"
    section.add("def learning_rate(start, end):  # of a step, counted in epochs")
    done = "max(start - WARM_UP, 0) / max(EPOCHS - WARM_UP, 1e-9)" if warm_up else "start / EPOCHS"
    if warm_up:
        section.add("if end < WARM_UP:\n    return LEARNING_RATE * end / WARM_UP", depth=1)
    fall = " * (1 + math.cos(math.pi * done)) / 2  # it falls to zero along a cosine"
    section.add(f"done = {done}" if cosine else "", depth=1)
    section.add(f"return LEARNING_RATE{fall if cosine else ''}", depth=1)
    return "learning_rate(epoch + start / M, epoch + (start + len(rows)) / M)"


def _training(work: Work, library: Library, afresh: bool) -> Section:
    settings, dataset = work.project.training, work.dataset
    section = Section("Training", "Each epoch shuffles the training rows, and steps through them.")
    rate = _add_schedule(section, work)
    if validates(work) and not task_code(work).measure_loss:
        section.block(f"def measure_loss(X, answers):\n    return {library.loss}")
    section.block('def train():\n    X, answers = load("train")\n    M = len(X)')
    is_precomputed, validation = work.analysis.is_precomputed, 'validation = load("validation")'
    if is_precomputed and not dataset.varies_in_training:
        once = "  # they never change, so they are worked out once"
        section.add(f"X = {library.features.format('X')}{once}", cards(work), 1)
    if waiting := unmeasured(work, afresh):
        section.add("measure(X)", waiting, 1)
    if is_precomputed:
        validation += f"\nvalidation = {library.features.format('validation[0]')}, validation[1]"
    best = "best_loss, best_epoch"
    keep = f"best_weights = {library.copy_weights}" if settings.keep_best else ""
    if validates(work):
        section.add(validation, depth=1)
        section.add(f"{best} = measure_loss(*validation), 0\n{keep}", depth=1)
    batch = "varied(X[rows])" if dataset.varies_in_training else "X[rows]"
    batch = "noisy(answers[rows])" if dataset.noise else batch
    every = max(1, settings.epochs // REPORTS)
    section.add("for epoch in range(EPOCHS):", depth=1)
    section.add(data_code(dataset).each_epoch(dataset), depth=2)
    section.add(
        f"""
        order, losses = random.permutation(M), []
        for start in range(0, M, BATCH_SIZE):
            rows = order[start : start + BATCH_SIZE]
            eta = {rate}
            losses.append(step({batch}, answers[rows], eta))""",
        depth=2,
    )
    section.add(f"if (epoch + 1) % {every} == 0:" if every > 1 else "", depth=2)
    section.add('print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}")', depth=2 + (every > 1))
    if validates(work):
        section.add("validation_loss = measure_loss(*validation)", depth=2)
        section.add("if validation_loss < best_loss:", depth=2)
        section.add(f"{best} = validation_loss, epoch + 1\n{keep}", depth=3)
        if settings.patience:
            section.add("if epoch + 1 - best_epoch >= PATIENCE:\n    break", depth=2)
        section.add(library.restore_weights if keep else "", depth=1)
    return section


def _result(work: Work, afresh: bool) -> Section:
    task, part, rows = task_code(work), "held out", "Held-out"
    caveat = "The network has never seen the held-out rows."
    if part not in parts(work.dataset):
        part, rows, caveat = "train", "Training", "No rows are held out, so this score is too good."
    advice = "" if afresh or not can_learn(work) else "To go on training, call train() first. "
    section = Section("The result", advice + caveat)
    section.add("train()" if afresh else "")
    section.block(f'X, answers = load("{part}")\n{task.predictions.format(part=part)}')
    section.add(task.score.format(rows))
    section.block(data_code(work.dataset).demonstration(work.dataset))
    return section


def _typed_example(work: Work) -> Section:
    if advice := work.dataset.why_no_rows:
        section = Section("One example", advice)
        section.add(f"X = np.zeros({(1, *work.dataset.input_shape)}, np.float32)", INPUT)
        section.add('print("Y =", predict(X)[0])')
        return section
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
