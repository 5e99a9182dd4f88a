"""Trains and scores a network on folds of its data. Cross-validation and sweeps both do this."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from labapp import pretrained_file
from labapp.data.dataset import Source
from labapp.data.kinds import KINDS
from labapp.data.reuse import unseen
from labapp.data.split import Fold, FoldChoice, Split
from labapp.errors import LabError
from labapp.parallel import Progress, Tasks
from labapp.project.experiments.folds import NETWORK, CrossValidation, FoldResult
from labapp.project.experiments.recording import data_key
from labapp.project.experiments.tokens import tokens_of
from labapp.project.project import Project
from labapp.project.work import Work
from labapp.tasks.scoring import baselines, evaluate
from labapp.training.trainer import require_trainable, step_bytes
from labapp.training.worker import in_bursts

DIVERGED = "Training diverged."
HUGE = 1e30


class FoldRun(NamedTuple):
    project: Project  # its seed sets the folds, unless the split has a seed of its own
    fold: Fold
    seed: int  # for the weights and the shuffling
    with_baselines: bool = False
    started_from: str = ""  # weights that were brought in, which this run must start from too


def fold_split(source: Source, project: Project, fold: Fold) -> Split:
    """The fold's own rows are the held-out ones."""
    data = project.data.changed(split=FoldChoice(**dict(project.data.split), fold=fold))
    divide = KINDS[data.kind].dataset.divide
    return divide(source, data, project.seed, project.training.needs_validation)


def fold_work(source: Source, run: FoldRun, split: Split) -> Work:
    """Its dataset has no held-out rows, so nothing in training can look at them."""
    data, blind = run.project.data, replace(split, held_out=split.held_out[:0])
    dataset = KINDS[data.kind].dataset.fit_on(source, data, blind)
    return Work(run.project.changed(seed=run.seed), dataset).reset()


def run_fold(source: Source, run: FoldRun, progress: Progress) -> FoldResult:
    try:
        return _trained_and_scored(source, run, progress)
    except (LabError, MemoryError) as error:
        return FoldResult(failure=str(error) or "There was not enough memory.")


def _trained_and_scored(source: Source, run: FoldRun, progress: Progress) -> FoldResult:
    split = fold_split(source, run.project, run.fold)
    if not len(rows := split.held_out):
        raise LabError("There are too few rows to set some aside for scoring.")
    work = fold_work(source, run, split)
    if borrowed := run.project.borrowed:
        if run.started_from and work.plan and work.started_from != run.started_from:
            raise LabError(f"The weights from “{borrowed.name}” do not apply to this network.")
        if not len(rows := unseen(work.dataset, rows, borrowed.seen)):
            raise LabError(f"“{borrowed.name}” trained on these rows, so no score would be fair.")
    trainer, task = work.trainer(), work.task
    task.precompute(split.train, split.validation, rows)  # before any other process starts
    for _ in in_bursts(trainer):
        progress(trainer.progress / run.project.training.epochs)
    network = evaluate(trainer.network, task, rows)
    has_diverged = trainer.ending == "diverged" or not math.isfinite(network.loss)
    models = {} if has_diverged else {NETWORK: network}
    models |= baselines(task, rows) if run.with_baselines else {}
    scores = {
        name: {metric.key: _usable(metric.value(each)) for metric in task.metrics}
        for name, each in models.items()
    }
    result = FoldResult(training_rows=len(split.train), rows=len(network.rows), scores=scores)
    if has_diverged:
        return result.changed(failure=DIVERGED)
    return result.changed(
        loss=network.loss, details=task.details(network), tokens=tokens_of(task, rows)
    )


def _usable(score: float) -> float | None:
    return score if abs(score) < HUGE else None


def fold_tasks(work: Work, runs: Sequence[FoldRun]) -> Tasks[FoldRun, FoldResult]:
    dataset = work.dataset
    projects = {id(run.project): run.project for run in runs}.values()
    inputs = 4 * dataset.split.rows * math.prod(dataset.input_shape)
    training = max((_training_bytes(Work(each, dataset)) for each in projects), default=0)
    function = partial(run_fold, dataset.source)
    if any(each.graph.has_pretrained for each in projects) and pretrained_file.is_here():
        function = partial(_with_weights, pretrained_file.contents(), dataset.source)
    return Tasks(function, runs, inputs + training)


def _with_weights(weights: bytes, source: Source, run: FoldRun, progress: Progress) -> FoldResult:
    """They may have come in a saved project, where another process would not find them."""
    if not pretrained_file.is_here():
        pretrained_file.hold(weights)
    return run_fold(source, run, progress)


def _training_bytes(work: Work) -> int:
    """Half as much again as one step needs, for the checkpoints and the scoring."""
    rows = work.project.training.batch_rows(work.dataset.split.rows)
    return step_bytes(work.plan or (), rows) * 3 // 2


def most_folds(work: Work, wanted: int) -> int:
    """How many folds, up to `wanted`, the training pool allows. 1 stands for a validation slice."""
    for count in range(wanted, 2, -1):
        with suppress(LabError):
            fold_split(work.dataset.source, work.project, Fold(0, count, chooses=True))
            return count
    return 1


def _basis(work: Work) -> Project:
    """All of the project that a result depends on. A threshold belongs to the old weights."""
    project = work.keeping_sealed(work.project).without_threshold()
    return project.changed(positions={}, suggested=None)


def current_among(results: Sequence[CrossValidation], work: Work) -> list[CrossValidation]:
    """Those that were made with this work's network, settings and data."""
    basis = _basis(work) if results else None
    return [r for r in results if r.project == basis and r.data_key == data_key(work.dataset)]


def cross_validate(work: Work, count: int, progress: Progress = lambda _: None) -> CrossValidation:
    if count < 2:
        raise LabError("Cross-validation needs at least 2 folds.")
    project, dataset = _basis(work), work.dataset
    work.network()  # says why, if it cannot run
    require_trainable(work.analysis.plan(), dataset, project.training)
    fold_split(dataset.source, project, Fold(0, count))  # refuses too many folds, before any work
    runs = [
        FoldRun(project, Fold(place, count), project.seed, True, work.started_from)
        for place in range(count)
    ]
    folds = fold_tasks(work, runs).run(progress)
    if not any(fold.scores for fold in folds):
        raise LabError(f"No fold could be trained. {folds[0].failure}")
    return CrossValidation(
        project=project,
        data_name=dataset.name,
        data_key=data_key(dataset),
        metric_key=work.task.metric.key,
        folds=tuple(folds),
    )
