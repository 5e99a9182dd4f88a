"""Turns what a teacher does in a step into the actions of Show me.

Ten learning rates in a row are one stretch of edits, and give one sentence. Training, or a change
by hand, ends a stretch, so that what comes before and after it keeps its order.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labapp.data.dataset import Example
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.hand_sentences import example_sentences, is_same_example
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.stretches import (
    ByHand,
    Design,
    Edits,
    OtherRows,
    Rewind,
    Stretch,
    Training,
    Updates,
    has_sample,
)
from labapp.teaching.trace import trace_of

MOST_UPDATES = 20  # between two calls of `follow`
MOST_REMEMBERED = 500  # as many as there are undo steps


class Recorded(NamedTuple):
    actions: list[str]
    left_out: list[str]


class Recording:
    def __init__(self, start: Work) -> None:
        self._start = start
        self._latest = Stretch(None, start, start)
        self._last = start  # as that stretch ends, but perhaps with another example
        self._seen = {_weights_key(start): self._latest}  # to go back to, after Undo or Redo
        self._notes: list[str] = []

    def follow(self, work: Work) -> None:
        """Call this after each change, while no training runs. It is quick."""
        last, key = self._last, _weights_key(work)
        self._note_experiments(last, work)
        if work.checkpoint and key != _weights_key(last) and key in self._seen:
            self._latest = self._seen[key]
            last = self._latest.after
        if (work.checkpoint, work.dataset, work.project) != (
            last.checkpoint,
            last.dataset,
            last.project,
        ):
            self._take(last, work)
        self._last = work
        self._seen[key] = self._latest
        if len(self._seen) > MOST_REMEMBERED:
            del self._seen[next(iter(self._seen))]

    @property
    def actions(self) -> list[str]:
        """They are tried out first, which can be slow on large data: ask in a job."""
        return self._recorded().actions

    @property
    def left_out(self) -> list[str]:
        """A sentence for each thing that was done, and that Show me cannot do."""
        return self._recorded().left_out

    def _note_experiments(self, last: Work, work: Work) -> None:
        """They are seen only if the work comes with its record of runs."""
        for name, noun in (("sweeps", "sweep"), ("cross_validations", "cross-validation")):
            if len(getattr(work.runs, name)) > len(getattr(last.runs, name)):
                self._notes.append(f"Show me cannot run a {noun}.")

    def _take(self, last: Work, work: Work) -> None:
        old, new = last.checkpoint, work.checkpoint
        is_same_run = old and new and work.run_id == last.run_id
        if work.dataset.source is not last.dataset.source and not has_sample(work):
            self._extend(OtherRows, last, work)
        elif not new or (old and new.weights is old.weights):
            self._edit(last, work)
        elif old and is_same_run and _was_trained_to(last, work):
            self._take_run(last, work)
        elif old and new.by_hand and new.step == old.step and work.project == last.project:
            if count := _count_updates(last, work):
                self._update(last, work, count)
            else:
                self._extend(ByHand, last, work)
        elif new.changes:  # a run that began unseen, or one that was restored
            first = work.project.changed(training=new.changes[0].settings)
            fresh = replace(work, project=first).reset()
            self._edit(last, fresh)
            self._take_run(fresh, work)
            if new.by_hand:
                self._notes.append("Show me cannot restore a run with weights set by hand.")
        else:
            self._edit(last, work)

    def _take_run(self, last: Work, work: Work) -> None:
        if isinstance(latest := self._latest, Rewind) and latest.earlier:
            self._latest, last = latest.earlier, latest.before  # only where it ends matters
        newest, old = work.newest, last.newest
        assert newest is not None and old is not None
        if (newest.step, newest.ending) != (old.step, old.ending):
            project = last.project.changed(training=newest.settings_so_far())
            trained = replace(work, project=project, checkpoint=newest)
            self._extend(Training, last, trained)
            last = trained
            if work.project.graph != project.graph:
                self._notes.append(
                    "A layer was changed while the network trained. Show me changes it afterwards."
                )
        if work.checkpoint is not last.checkpoint and (work.is_rewound or last.is_rewound):
            self._extend(Rewind, last, last := replace(work, project=last.project))
        if work.project != last.project:
            self._edit(last, work)

    def _extend(self, kind: type[Stretch], last: Work, work: Work) -> None:
        if type(self._latest) is kind:
            self._latest = replace(self._latest, after=work)
        else:
            self._latest = kind(self._latest, last, work)

    def _edit(self, last: Work, work: Work) -> None:
        self._extend(Edits, last, work)
        latest, graph = self._latest, work.project.graph
        assert isinstance(latest, Edits)
        is_new = graph != last.project.graph or work.project.suggested != last.project.suggested
        if is_new and not work.project.positions:
            self._latest = replace(latest, designs=(*latest.designs, Design(graph, work.dataset)))

    def _update(self, last: Work, work: Work, count: int) -> None:
        latest = self._latest
        if isinstance(latest, Updates) and is_same_example(_example(latest.after), _example(last)):
            self._latest = replace(latest, after=work, count=latest.count + count)
        else:
            self._latest = Updates(latest, last, work, count)

    def _recorded(self) -> Recorded:
        stretches, last, recorded = [self._latest], self._last, Recorded([], [])
        while earlier := stretches[-1].earlier:
            stretches.append(earlier)
        shown = self._start
        for stretch in reversed(stretches):
            if isinstance(stretch, Updates):
                if (row := _example(stretch.before).row) is None:
                    _choose(recorded, shown, stretch.before)
                elif shown is self._start or _has_other_example(shown, stretch.before):
                    recorded.actions.append(f"choose a training row like row {row + 1}")
                shown = stretch.before
            recorded.actions.extend(stretch.told.actions)
            recorded.left_out.extend(stretch.told.left_out)
        _choose(recorded, shown, last)
        return Recorded(recorded.actions, list(dict.fromkeys(recorded.left_out + self._notes)))


def _weights_key(work: Work) -> tuple[object, object]:
    return work.checkpoint, work.newest


def _example(work: Work) -> Example:
    return Measures(work).example


def _was_trained_to(last: Work, work: Work) -> bool:
    """Whether training, or the timeline's slider, led from one checkpoint to the other."""
    old, new = Measures(last).checkpoint, Measures(work).checkpoint
    return (new.step, new.ending) != (old.step, old.ending) or work.is_rewound


def _count_updates(last: Work, work: Work) -> int:
    """How many presses of "Apply this step" give the new weights. 0 if they were typed."""
    weights, new = Measures(last).checkpoint.weights, Measures(work).checkpoint.weights
    names = [(id, name) for id, arrays in new.items() for name in arrays]
    changed = {(id, name) for id, name in names if (weights[id][name] != new[id][name]).any()}
    for count in range(1, MOST_UPDATES + 1):
        try:
            updated = trace_of(last, _example(last), weights).updated
        except LabError:
            break
        old, weights = weights, Measures(last.set_by_hand(updated)).checkpoint.weights
        if all(np.allclose(weights[id][n], new[id][n], 1e-6, 1e-9) for id, n in names):
            return count
        if {(id, n) for id, n in names if (weights[id][n] != old[id][n]).any()} - changed:
            break  # an update moves numbers that the teacher left alone
    return 0


def _has_other_example(shown: Work, work: Work) -> bool:
    is_same_data = shown.dataset.name == work.dataset.name
    return not (is_same_data and is_same_example(_example(shown), _example(work)))


def _choose(recorded: Recorded, shown: Work, work: Work) -> None:
    """An example that only came with new data is no choice of the teacher's."""
    example, old = _example(work), _example(shown)
    if not _has_other_example(shown, work):
        return
    if work.dataset is not shown.dataset:
        like = old if type(work.dataset) is type(shown.dataset) else None
        old = work.dataset.first_example(like)
        if is_same_example(example, old):
            return
    if (sentences := example_sentences(work, old)) is not None:
        recorded.actions.extend(sentences)
    elif Measures(work).example_text() == "drawn" and len(rows := work.dataset.split.train):
        recorded.actions.append(f"draw a copy of row {rows[0] + 1}")
        recorded.left_out.append(
            "Show me cannot repeat your own picture. It uses a copy of one from the data instead."
        )
    else:
        recorded.left_out.append("Show me cannot repeat the example that you made.")
