"""From the open work to the record of its run, and back."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset, Source
from labapp.data.kinds import packed_source
from labapp.data.samples import SAMPLES
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.optimizers import RULES
from labapp.errors import LabError
from labapp.project.experiments.runs import CURVES, Facts, Run, Weights
from labapp.project.experiments.tokens import tokens_of
from labapp.project.saved_run import pack_run, unpack_run
from labapp.project.work import Work
from labapp.tasks.next_token import LOSS
from labapp.tasks.scoring import evaluate
from labapp.training.checkpoint import Checkpoint
from labapp.training.timeline import Timeline
from labapp.training.worker import in_bursts

MOST_POINTS = 120
# The key of each source that is still in memory, such as in an undo step.
_KEYS: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def data_key(dataset: Dataset) -> str:
    if dataset.choice.sample:
        return dataset.choice.sample
    if dataset.source not in _KEYS:
        described, arrays = packed_source(dataset)
        described = {k: v for k, v in described.items() if k not in dataset.choice.renamable}
        _KEYS[dataset.source] = digest(np.array(repr(described)), *arrays.values())
    return _KEYS[dataset.source]


def rows_key(dataset: Dataset, rows: Array) -> str:
    return digest(np.array(dataset.target.name), rows, dataset.answers_of(rows))


def digest(*arrays: Array) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()[:20]


def _without_memory(checkpoint: Checkpoint) -> Checkpoint:
    """Adam's memory is twice the size of the weights. Training on starts the optimizer afresh."""
    return replace(checkpoint, memory={}, updates=0)


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def record(work: Work) -> Run:
    """Quick enough for the window's thread. Until it is scored, it has its curves' last values."""
    newest, dataset, timeline = work.newest, work.dataset, work.timeline
    assert newest is not None
    history, rows = newest.history, dataset.split.held_out
    last = {name: _finite(history[name][-1]) if len(history) else None for name in CURVES}
    if work.project.policy.has_threshold:  # the curves are at the usual one
        last |= {"train_score": None, "held_out_score": None}
    is_edited = timeline.edited_at or timeline.checkpoints[0].by_hand
    optimizer_start = newest.step - newest.updates
    facts = Facts(
        id=work.run_id,
        project=work.project.changed(training=newest.changes[-1].settings),
        layer_names={id: work.analysis.names[id] for id in work.analysis.used},
        parameters=work.analysis.parameters,
        started_from=work.started_from,
        changes=newest.changes,
        step=newest.step,
        epochs=newest.progress(len(dataset.split.train)),
        ending=newest.ending,
        edited_at=timeline.edited_at if is_edited else None,
        optimizer_restarts=(optimizer_start,) if optimizer_start > 0 else (),
        data_name=dataset.name,
        split_key=rows_key(dataset, rows),
        metric_key=work.task.metric.key,
        train_score=last["train_score"],
        held_out_loss=last["held_out_loss"],
        held_out_score=(last["held_out_score"], None, None),
        tokens=tokens_of(work.task, rows),
    )
    # Curves change fastest at the start, so more of their points are kept there.
    places = np.unique((np.linspace(0, 1, MOST_POINTS) ** 1.5 * (len(history) - 1)).round())
    kept = history[places.astype(int)] if len(history) > MOST_POINTS else history
    with np.errstate(over="ignore"):
        points = np.column_stack([kept[name] for name in CURVES]).astype(np.float32)
    lean = _without_memory(newest)
    alone = Work(work.project, dataset, lean)
    return Run(facts, points, Weights(*pack_run(lean)), partial(_score, alone))


def _score(work: Work) -> dict[str, Any]:
    network, dataset = work.network(), work.dataset
    training = evaluate(
        network, work.task, spread_sample(dataset.split.train, dataset.rows_sampled)
    )
    found: dict[str, Any] = {"data_key": data_key(dataset), "train_score": _finite(training.score)}
    if len(dataset.split.held_out):
        predictions = evaluate(network, work.task, dataset.split.held_out)
        found["held_out_loss"] = _finite(predictions.loss)
        with np.errstate(all="ignore"):
            found["held_out_score"] = tuple(map(_finite, predictions.estimate()))
            others = (
                metric for metric in work.task.metrics if metric not in (work.task.metric, LOSS)
            )
            found["other_scores"] = {each.key: _finite(each.value(predictions)) for each in others}
    return found


def dataset_of(run: Run, open_work: Work) -> Dataset:
    """The run's own data, if it is a sample or is still held."""
    facts = run.scored(run.scoring()).facts if run.scoring else run.facts
    project = facts.project
    is_open = data_key(open_work.dataset) == facts.data_key
    if is_open and not open_work.needs_new_dataset(project):
        return open_work.dataset
    source = open_work.dataset.source if is_open else _source_of(facts)
    if source is not None:
        dataset = project.dataset_from(source)
        if data_key(dataset) == facts.data_key:
            return dataset
    raise LabError(
        f"{run.title} was trained on “{facts.data_name}” as it was then, which this project no "
        "longer holds."
    )


def _source_of(facts: Facts) -> Source | None:
    for source, key in list(_KEYS.items()):
        if key == facts.data_key:
            return source
    choice = facts.project.data
    return SAMPLES[choice.sample].load()[0] if choice.sample in SAMPLES else choice.made_source()


def restored(
    run: Run, dataset: Dataset, progress: Callable[[float], None] = lambda _: None
) -> Work:
    """The work as the run left it. Without its weights, the same steps are taken again."""
    facts = run.facts
    work = replace(Work(facts.project, dataset).reset(), project=facts.project)  # its threshold too
    plan, start = work.analysis.plan(), work.checkpoint
    assert start is not None
    if run.weights:
        try:
            end = unpack_run(*run.weights, plan, len(dataset.split.train))
        except (ValueError, LookupError, TypeError) as error:
            raise LabError(f"The weights kept for {run.title} do not fit its network.") from error
        # The record has no optimizer memory, so training again from the start would not match it.
        remembers = any(RULES[change.settings.optimizer].remembers for change in facts.changes)
        checkpoints = (
            (start, end) if facts.edited_at is None and end.step and not remembers else (end,)
        )
        timeline = Timeline(checkpoints, 0 if facts.edited_at is None else end.step)
        return replace(work, checkpoint=end, timeline=timeline, run_id=facts.id)
    end = start
    for last_step in (*facts.optimizer_restarts, math.inf if facts.ending else facts.step):
        if last_step > end.step or end is start:
            afresh = replace(_without_memory(end), changes=facts.changes)
            trainer = replace(work, checkpoint=afresh).trainer()
            for _ in in_bursts(trainer, last_step):
                progress(min(trainer.steps / max(facts.step, 1), 1))
            end = trainer.checkpoint()
    work = work.advanced(end)
    # Changes made by hand cannot be repeated, so in that case this is a new run.
    return replace(work, run_id=facts.id) if facts.edited_at is None else work
