"""Revealed scores on the sealed rows. Each belongs to one set of weights, however it is reached."""

from weakref import WeakKeyDictionary

import numpy as np

from labapp.project.experiments.recording import digest, rows_key
from labapp.project.experiments.runs import FinalScore, RunLog
from labapp.project.work import Work
from labapp.training.checkpoint import Checkpoint

_WEIGHT_KEYS: WeakKeyDictionary[Checkpoint, str] = WeakKeyDictionary()


def final_score(work: Work, headline: str, explanation: str) -> FinalScore:
    assert work.checkpoint is not None
    return FinalScore(
        rows_key=rows_key(work.dataset, work.dataset.split.sealed),
        network_key=_network_key(work, work.checkpoint),
        step=work.checkpoint.step,
        headline=headline,
        explanation=explanation,
    )


def revealed_on_these_rows(work: Work, log: RunLog) -> list[FinalScore]:
    """Of any weights, oldest first."""
    key = log.final_scores and rows_key(work.dataset, work.dataset.split.sealed)
    return [score for score in log.final_scores if score.rows_key == key]


def revealed(work: Work, log: RunLog) -> FinalScore | None:
    """The score of these very weights, if it has been seen."""
    now = work.checkpoint
    # The step comes first, as large weights are too slow to compare in every frame of training.
    if now is None or all(score.step != now.step for score in log.final_scores):
        return None
    key = _network_key(work, now)
    return next((s for s in revealed_on_these_rows(work, log) if s.network_key == key), None)


def _network_key(work: Work, now: Checkpoint) -> str:
    """A threshold or a unit that is off changes the same weights' answers. Freezing does not."""
    plan = work.analysis.plan()
    if now not in _WEIGHT_KEYS:
        arrays = (now.weights[stage.id][name] for stage in plan for name in stage.array_shapes)
        _WEIGHT_KEYS[now] = digest(*arrays)
    layers = [s.layer.model_dump_json(exclude={"frozen"}, exclude_defaults=True) for s in plan]
    threshold = [repr(work.project.threshold)] if work.project.policy.has_threshold else []
    return digest(np.array([_WEIGHT_KEYS[now], *layers, *threshold]))
