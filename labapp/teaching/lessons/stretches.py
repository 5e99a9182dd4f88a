"""A stretch is a row of changes of one kind. Only its two ends are turned into sentences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.samples import sample_of
from labapp.data.tables.table import Table
from labapp.engine.graph import Graph
from labapp.project.project import Project
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.teaching.lessons import edit_sentences as edits
from labapp.teaching.lessons.edit_sentences import Replay
from labapp.teaching.lessons.hand_sentences import (
    changed_weights,
    classic_filters,
    threshold_sentence,
)
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.names import template_title
from labapp.teaching.lessons.run_actions import TRAIN
from labapp.training.checkpoint import Change

MOST_WEIGHTS = 200


class Told(NamedTuple):
    actions: list[str]
    left_out: list[str]
    project: Project  # as the actions leave it


class Design(NamedTuple):
    """A network that was on the canvas for a while. A template may have put it there."""

    graph: Graph
    dataset: Dataset


def has_sample(work: Work) -> bool:
    """Whether its rows are ones that a lesson can open by name."""
    choice, source = work.project.data, work.dataset.source
    if (sample := sample_of(choice)) is None or getattr(choice, "collecting", False):
        return bool(sample) and not source.rows
    made = choice.made_source()
    if not (isinstance(made, Table) and isinstance(source, Table)):
        return bool(choice.sample)
    return made.rows == source.rows and all(
        np.array_equal(a.values, b.values, equal_nan=True)
        for a, b in zip(made.columns, source.columns, strict=False)
    )


def _with_split_seed(work: Work, seed: int | None) -> Work:
    data = work.project.data
    data = data.changed(split=data.split.changed(seed=seed))
    return replace(work, project=work.project.changed(data=data))


@dataclass(frozen=True, eq=False)
class Stretch:
    earlier: "Stretch | None"
    before: Work
    after: Work

    @cached_property
    def told(self) -> Told:
        return self._tell()

    def _tell(self) -> Told:
        return self._saying()

    def _saying(self, *actions: str, left_out: str = "") -> Told:
        project = self._as_played(self.after).project
        return Told(list(actions), [left_out] if left_out else [], project)

    def _as_played(self, work: Work) -> Work:
        """With what a replay has otherwise than the teacher, though nobody can see it yet."""
        if self.earlier is None:
            return work
        played = self.earlier.told.project
        work = replace(work, project=work.project.changed(suggested=played.suggested))
        is_alike = played.data.split.seed is None and work.project.data.split.seed == played.seed
        return _with_split_seed(work, None) if is_alike else work


class OtherRows(Stretch):
    def _tell(self) -> Told:
        is_edited = self.before.dataset.name == self.after.dataset.name
        what = "change the examples of" if is_edited else "open"
        advice = "Start the lesson with that data instead."
        left_out = f"Show me cannot {what} “{self.after.dataset.name}”. {advice}"
        return Told([], [left_out], self.after.project)


@dataclass(frozen=True, eq=False)
class Updates(Stretch):
    count: int = 1

    def _tell(self) -> Told:
        return self._saying(f"apply {_many(self.count, 'step')}")


class Rewind(Stretch):
    def _tell(self) -> Told:
        end = Measures(self.after).checkpoint
        place = f"step {end.step}" if end.position else f"epoch {end.epoch}"
        return self._saying(f"rewind to {place}")


class Training(Stretch):
    def _tell(self) -> Told:
        """Settings that changed while it ran are in the run's own log."""
        start, end = Measures(self.before).checkpoint, Measures(self.after).checkpoint
        replay = Replay(self.before)
        at = Change(start.step, self.before.epochs_done, self.before.project.training)
        for change in end.changes:
            if start.step <= change.step < end.step and change.settings != at.settings:
                replay.said += _train_for(at, change)
                project = self.before.project.changed(training=change.settings)
                replay.approach(replace(self.before, project=project), edits.run_sentences)
                at = change
        if end.is_over(at.settings):
            return self._saying(*replay.said, TRAIN)
        last = Change(end.step, self.after.epochs_done, at.settings)
        return self._saying(*replay.said, *_train_for(at, last))


def _train_for(start: Change, end: Change) -> Iterator[str]:
    """Whole epochs are the same for every student, even if their training rows are more."""
    if end.step > start.step and float(end.epoch).is_integer():
        yield f"train for {_many(int(end.epoch) - int(start.epoch), 'epoch')}"
    elif end.step > start.step:
        yield f"train for {_many(end.step - start.step, 'step')}"


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class Edits(Stretch):
    designs: tuple[Design, ...] = ()

    def _tell(self) -> Told:
        """Of the ways to get there, the shortest that leaves out least."""
        start = self._as_played(self.before)
        samples: list[str | None] = [None]
        sample, is_same = sample_of(self.after.project.data), self._has_same_name
        if sample and self.after.dataset.source is not self.before.dataset.source:
            samples = [None, sample.title] if is_same else [sample.title]
        templates: list[str | None] = [None, *self._templates()]
        if self.after.project.suggested != self.before.project.suggested and is_same:
            templates.reverse()  # of two ways that are as short, the first is taken
        ways = [self._way(start, each, key, False) for each in samples for key in templates]
        if all(way.left_out for way in ways):
            ways.append(self._way(start, samples[-1], None, True))
        return min(ways, key=lambda way: (len(way.left_out), len(way.actions)))

    @property
    def _has_same_name(self) -> bool:
        return self.before.dataset.name == self.after.dataset.name

    def _templates(self) -> list[str]:
        """Those that give the last such network that was seen."""
        for graph, dataset in reversed(self.designs):
            fitting = [key for key, each in TEMPLATES.items() if not each.refusal(dataset)]
            if keys := [key for key in fitting if TEMPLATES[key].build(dataset)[0] == graph]:
                return keys
        return []

    def _way(self, start: Work, sample: str | None, template: str | None, afresh: bool) -> Told:
        replay, wanted = Replay(start), self.after
        if sample:
            replay.say(f"open {sample}")
        # The window pins a new sample's split to the seed. In a lesson it follows the student's.
        seed = wanted.project.data.split.seed
        is_unchosen = sample or seed == self.before.project.data.split.seed
        if is_unchosen and replay.work.project.data.split.seed is None:
            is_pinned_alike = seed == wanted.project.seed
            wanted = _with_split_seed(wanted, None) if is_pinned_alike else wanted
        replay.approach(wanted, edits.data_sentences)
        if template:
            replay.say(f"use template {template_title(template)}")
            replay.approach(wanted, edits.data_sentences)
        if edits.wiring(replay.work) != edits.wiring(wanted):
            edits.rebuild(replay, wanted, afresh)
        replay.approach(wanted, edits.layer_sentences)
        replay.approach(wanted, edits.run_sentences)
        left_out = edits.cannot_change(edits.differences(replay.work, wanted))
        left_out += _set_weights(replay, wanted) if not left_out else []
        left_out += _set_threshold(replay, wanted)
        return Told(replay.said, left_out, replay.work.project)


class ByHand(Edits):
    """Kept apart from other edits, which decide how many of these weights survive."""


def _set_weights(replay: Replay, wanted: Work) -> list[str]:
    now, end = replay.work.checkpoint, wanted.checkpoint
    if now is None or end is None or now.weights is end.weights or (now.is_fresh and end.is_fresh):
        return []
    if end.is_fresh or (now.step and not end.step):
        replay.say("reset")
    elif now.step != end.step:
        return ["Show me cannot keep the trained weights through these changes."]
    for sentence in classic_filters(replay.work, wanted):
        replay.say(sentence)
    weights = changed_weights(replay.work, wanted, MOST_WEIGHTS)
    if weights is None:
        return [f"Show me cannot set more than {MOST_WEIGHTS} weights by hand."]
    failed = [words for words, text in weights if not replay.say(f"set {words} to {text}")]
    return [f"Show me cannot set {words}." for words in failed]


def _set_threshold(replay: Replay, wanted: Work) -> list[str]:
    now, end = replay.work.project, wanted.project
    if (now.threshold, now.threshold_source) == (end.threshold, end.threshold_source):
        return []
    sentence = threshold_sentence(wanted)
    return [] if sentence and replay.say(sentence) else edits.cannot_change(["the threshold"])
