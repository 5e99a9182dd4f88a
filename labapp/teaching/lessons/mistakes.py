"""Every mistake in a lesson that shows without any training, each with its place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.layers import LAYER_KINDS
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons import actions
from labapp.teaching.lessons.checks import (
    BRACES,
    check,
    names_nothing,
    parts_of,
)
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.markup import rewritten
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.names import did_you_mean
from labapp.teaching.lessons.sense import senseless
from labapp.teaching.lessons.settings import Absent, named_settings

FEW_ROWS = 100
SCORES = "accuracy, balanced accuracy, loss, AUC, average precision, precision, recall, F1, R2, "
SCORES += "MSE, RMSE, MAE, perplexity"
MEASURE_NAMES = (
    *(f"{part} {score}" for part in ("held-out", "training") for score in SCORES.split(", ")),
    *("parameters", "hidden layers", "epochs trained", "steps trained", "run", "data"),
    *("example", "true answer", "prediction", "threshold"),
)


class Mistakes(LabError):
    """Its message has a line for each."""

    def __init__(self, name: str, lines: list[str]) -> None:
        super().__init__("\n".join(f"{name}, {line}" for line in lines))
        self.name, self.lines = name, lines


class Mistake(NamedTuple):
    place: str
    what: str
    is_unreadable: bool = True  # or else the words are understood, but ask for nothing sensible

    def __str__(self) -> str:
        return f"{self.place}: {self.what}"


def _subjects(work: Work) -> list[str]:
    layers = (f"{kind.title} layers" for kind in LAYER_KINDS)
    return [*MEASURE_NAMES, *named_settings(work), *layers]


def _with_suggestion(error: LabError, work: Work) -> str:
    message = str(error)
    if "Did you mean" in message or not (quoted := re.search("“(.+?)”", message)):
        return message
    is_of_subject = "not a setting" in message or "cannot be set" in message
    return message + did_you_mean(quoted[1], _subjects(work)) if is_of_subject else message


class _QuickMeasures(Measures):
    """Only the names matter here, so a score is of a few rows."""

    def _rows(self, part: str) -> Array:
        return spread_sample(super()._rows(part), FEW_ROWS)


class _Reading:
    """Follows the lesson's actions, all but training, and goes on past each mistake."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.found: list[Mistake] = []

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except LabError as error:
            self.found.append(Mistake(place, _with_suggestion(error, self.work)))

    def act(self, place: str, sentences: tuple[str, ...]) -> None:
        for sentence in sentences:
            if not actions.takes_training(sentence):
                with self.at(place):
                    self.work = actions.act(self.work, sentence)

    def read(self, place: str, step: Step) -> None:
        self.act(f"{place}, show", step.show)
        measures = _QuickMeasures(self.work)
        for key, sentences in (("check", step.check), ("expect", step.expect)):
            where, faults = f"{place}, {key}", list(senseless(self.work, sentences))
            self.found += [Mistake(where, each, is_unreadable=False) for each in faults]
            for sentence in sentences:
                with self.at(where):
                    if not any(each.startswith(f"“{sentence}” can never") for each in faults):
                        subject, outcome = parts_of(sentence)[0], check(measures, sentence)
                        # A layer may be yet to come, but not a setting that its kind lacks.
                        if outcome.found.endswith((".", "?")) and names_nothing(subject):
                            raise LabError(f"“{subject}” is not a setting or a measure.")
        for sentence in (each for each in step.wording if each not in step.check):
            what = f"“{sentence}” is not one of this step's checks."
            self.found.append(
                Mistake(f"{place}, wording", what + did_you_mean(sentence, step.check))
            )
        for key in ("predict", "text", "hint", "then", "ask"):
            for words in BRACES.findall(rewritten(getattr(step, key), str, lambda latex: " ")):
                self._read_braces(f"{place}, {key}", words, measures)

    def _read_braces(self, place: str, words: str, measures: Measures) -> None:
        """Any words may stand in braces, so only a near miss is taken for a mistake."""
        try:
            with suppress(Absent):
                measures.value(words)
        except LabError:
            if suggestion := did_you_mean(words, _subjects(self.work), closeness=0.88):
                what = f"“{words}” is not a setting or a measure.{suggestion}"
                self.found.append(Mistake(place, what))


def mistakes(lesson: Lesson, seed: int = 0) -> list[Mistake]:
    try:
        reading = _Reading(lesson.opened(seed))
    except LabError as error:
        return [Mistake("file", str(error))]
    reading.act("start", lesson.script.start)
    for words in lesson.script.locked:
        with reading.at("locked"):
            Measures(reading.work).value(words)
    for number, step in enumerate(lesson.steps, 1):
        reading.read(f"step {number}", step)
    return list(dict.fromkeys(reading.found))
