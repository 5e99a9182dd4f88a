"""The actions that train, go back in a run, or put a threshold on what it learned."""

import math
from collections.abc import Callable
from dataclasses import replace

from labapp.background import pause_point
from labapp.project.work import Work
from labapp.tasks.base import ThresholdSource
from labapp.tasks.ranking import Ranking
from labapp.tasks.scoring import evaluate
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.names import one_of
from labapp.teaching.lessons.settings import Absent, as_number
from labapp.teaching.trace import trace_of
from labapp.training.checkpoint import Checkpoint
from labapp.training.trainer import Trainer

TRAIN = "train"
MOST_STEPS = 1000
BEST = {"F1": "f1", "balanced accuracy": "balanced_accuracy"}  # as the Test page offers them


def run_until(trainer: Trainer, step: float = math.inf, epoch: float = math.inf) -> Checkpoint:
    """Up to this step or epoch, in short turns so that a job can be cancelled."""
    while trainer.steps < step and trainer.epoch < epoch and not trainer.is_over:
        pause_point()
        trainer.run(min(step - trainer.steps, 10), epoch)
    return trainer.checkpoint()


def _trained(work: Work, step: float = math.inf, epoch: float = math.inf) -> Work:
    work = work.branched() if work.would_branch else work
    return work.advanced(run_until(work.trainer(), step, epoch))


def _train(work: Work) -> Work:
    is_over = Measures(work).checkpoint.is_over(work.project.training)
    return _trained(work.reset() if is_over else work)


def _train_for(work: Work, number: str, unit: str) -> Work:
    """As with the Step buttons, a finished run gets the epochs that it needs to go on."""
    work = work.reset() if Measures(work).checkpoint.ending else work
    start, training, count = Measures(work).checkpoint, work.project.training, int(number)
    in_steps = unit.lower() == "step"
    if work.is_over and count:
        per_epoch = training.steps_per_epoch(len(work.dataset.split.train)) if in_steps else 1
        longer = training.changed(epochs=start.epoch + math.ceil(count / max(per_epoch, 1)))
        work = work.edited(work.project.changed(training=longer))
    if in_steps:
        return _trained(work, step=start.step + count)
    return _trained(work, epoch=start.epoch + count)


def _rewind(work: Work, unit: str, number: str) -> Work:
    """A moment that the run did not keep is retraced from the one before it."""
    limits = {unit.lower(): int(number)}
    newest = work.newest or Measures(work).checkpoint

    def place(checkpoint: Checkpoint) -> float:
        rows = len(work.dataset.split.train)
        return checkpoint.step if "step" in limits else checkpoint.progress(rows)

    earlier = [each for each in work.timeline.checkpoints if place(each) <= int(number)]
    if not earlier or place(newest) < int(number):
        raise Absent(f"This run has no {unit} {number}.")
    work = work.rewound(start := earlier[-1])
    if place(start) == int(number):
        return work
    settings, start = newest.changes[-1].settings, replace(start, changes=newest.changes)
    trainer = Trainer(work.analysis.plan(), work.task, settings, work.project.seed, start)
    return work.advanced(run_until(trainer, **limits))


def _apply(work: Work, count: str) -> Work:
    for _ in range(min(int(count), MOST_STEPS)):
        measures = Measures(work)
        trace = trace_of(work, measures.example, measures.checkpoint.weights)
        if trace.is_kept_from_training:
            raise Absent("A held-out row may not change the weights. Choose a training row first.")
        work = work.set_by_hand(trace.updated)
    return work


def _with_threshold(work: Work, value: float, source: ThresholdSource) -> Work:
    if getattr(work.task, "positive", None) is None:
        raise Absent("Only two classes have a threshold.")
    return replace(work, project=work.project.changed(threshold=value, threshold_source=source))


def validation_ranking(work: Work) -> Ranking:
    rows = work.dataset.split.validation
    if getattr(work.task, "positive", None) is not None and len(rows):
        ranking = Ranking.of(evaluate(Measures(work).network, work.task, rows))
        if ranking.has_both_classes:
            return ranking
    raise Absent("Picking a threshold needs validation rows of two classes.")


def _pick_for_recall(work: Work, percent: str) -> Work:
    value = validation_ranking(work).threshold_for_recall(int(percent) / 100)
    return _with_threshold(work, value, "validation")


def _pick_best(work: Work, words: str) -> Work:
    key = one_of("score", words, {key: (label,) for label, key in BEST.items()})
    return _with_threshold(work, validation_ranking(work).best_threshold(key), "validation")


RUN_ACTIONS: dict[str, Callable[..., Work]] = {
    r"set threshold to (.+)": lambda work, text: _with_threshold(work, as_number(text), "held_out"),
    r"pick a threshold for a recall of ([1-9]\d?)%": _pick_for_recall,
    r"pick a threshold for the best (.+)": _pick_best,
    r"apply (\d{1,9}) steps?": _apply,
    r"train for (\d{1,9}) (step|epoch)s?": _train_for,
    r"rewind to (step|epoch) (\d{1,9})": _rewind,
    r"reset": Work.reset,
    TRAIN: _train,
}
