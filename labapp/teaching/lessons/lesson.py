"""A lesson. It is data: nothing in one is ever run, and it reads only from its own folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from labapp.data.kinds import proposed
from labapp.data.sources import read_source
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.kept_settings import with_suggested
from labapp.project.work import Work
from labapp.teaching.lessons import actions
from labapp.teaching.lessons.checks import parts_of
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.names import did_you_mean, titles_of
from labapp.words import plain

FORMAT = 2
PAGES = ("Data", "Build & train", "Look inside", "Test", "Compare", "Code")


def _understood_by(parser: Any) -> AfterValidator:
    def understood(sentence: str) -> str:
        try:
            parser(sentence)
        except LabError as error:
            raise ValueError(str(error)) from None
        return sentence

    return AfterValidator(understood)


def _one_of(known: dict[str, str]) -> AfterValidator:
    """Takes each key for its value, whatever its case, and with "and" for "&"."""

    def key(name: str) -> str:
        return plain(name.replace("&", " and ")).rstrip("….")

    def among(name: str) -> str:
        for other, usual in known.items():
            if key(other) == key(name):
                return usual
        names = ", ".join(dict.fromkeys(known.values()))
        raise ValueError(f"“{name}” is not one of: {names}.{did_you_mean(name, known, 0.5)}")

    return AfterValidator(among)


LAYERS = {name: kind.title for kind in LAYER_KINDS if kind.group for name in titles_of(kind)}
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Checks = Annotated[tuple[Annotated[str, _understood_by(parts_of)], ...], ONE_OR_MANY]
Actions = Annotated[tuple[Annotated[str, _understood_by(actions.parse)], ...], ONE_OR_MANY]
LayerTitle = Annotated[str, _one_of(LAYERS)]


class Step(Settings):
    title: str = ""
    text: str
    predict: str = ""  # a question to answer from `choices` before doing anything
    choices: tuple[str, ...] = ()
    correct: int | None = Field(default=None, ge=1)
    page: Annotated[str, _one_of({page: page for page in PAGES})] | None = None
    point: Annotated[tuple[str, ...], ONE_OR_MANY] = ()  # controls, in the order of their use
    check: Checks = ()
    wording: dict[str, str] = Field(default_factory=dict)  # the author's own words for a check
    hint: str = ""
    show: Actions = ()
    then: str = ""  # shown once the step is done
    expect: Checks = ()  # what the text claims; only the author's own trial looks at these
    ask: str = ""  # a question to answer in writing
    answer: str = ""  # a model answer to that, for the teacher
    notes: str = ""  # for the teacher

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.predict) != (len(self.choices) > 1) or (self.correct or 0) > len(self.choices):
            raise ValueError(
                "`predict` goes with two or more `choices`, and `correct` counts among them."
            )
        return self


class Script(Settings):
    format: int = FORMAT
    title: str = Field(min_length=1)
    earlier_titles: Annotated[tuple[str, ...], ONE_OR_MANY] = ()  # work may be begun under one
    summary: str = ""
    part: str = ""  # of the course; the list of lessons has a heading for each
    minutes: int | None = Field(default=None, ge=1, le=600)  # about how long it takes a student
    notes: str = ""  # for the teacher
    file: str = ""  # a project or data to start from, in the lesson's folder
    start: Actions = ()
    palette: Annotated[tuple[LayerTitle, ...] | None, ONE_OR_MANY] = None
    locked: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    step: tuple[Step, ...] = Field(min_length=1, max_length=200)

    @property
    def titles(self) -> tuple[str, ...]:
        """Hand-ins and kept progress name their lesson by one of these."""
        return self.title, *self.earlier_titles

    def for_students(self) -> Self:
        steps = tuple(step.changed(answer="", notes="") for step in self.step)
        return self.changed(notes="", step=steps)


@dataclass(frozen=True)
class Lesson:
    path: Path
    script: Script
    project: bytes = field(default=b"", repr=False)  # a .lab file to start from, if it carries one

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.script.step

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Adds where in the lesson an error arose."""
        try:
            yield
        except LabError as error:
            raise LabError(f"{self.path.name}, {place}: {error}") from error

    def starting_work(self, seed: int) -> Work:
        with self.at("file"):
            work = self.opened(seed)
        with self.at("start"):
            for sentence in self.script.start:
                work = actions.act(work, sentence)
                # The lesson set these, not the student, so a template may change them.
                project = with_suggested(work.project, work.project.training, "none")
                work = replace(work, project=project)
        return work

    def opened(self, seed: int) -> Work:
        """The project before the lesson's `start` actions."""
        if self.project:
            return self._seeded(lab_file.from_bytes(self.project, "Its project"), seed)
        if not self.script.file:
            return Work.of_sample(seed=seed).with_split_following_seed()
        folder = self.path.resolve().parent
        path = (folder / self.script.file.replace("\0", "")).resolve()
        if folder not in path.parents or not path.is_file():
            raise LabError(f"There is no file “{self.script.file}” in the lesson's own folder.")
        if path.suffix.lower() != lab_file.SUFFIX:
            source = read_source(path)
            return Work.start(source, proposed(source), seed=seed).with_split_following_seed()
        return self._seeded(lab_file.load(path), seed)

    @staticmethod
    def _seeded(work: Work, seed: int) -> Work:
        has_weights = work.checkpoint and (work.checkpoint.step or work.checkpoint.by_hand)
        return work if has_weights or not seed else work.edited(work.project.changed(seed=seed))

    def rules(self, index: int, start: Work) -> list[str]:
        """What must hold at a step besides its own checks: the lesson's data, and its locks."""
        shown = (sentence for step in self.steps[: index + 1] for sentence in step.show)
        data = [start.dataset.name, *filter(None, map(actions.opened_sample, shown))][-1]
        with self.at("locked"):
            locks = [f"{words} is {Measures(start).value(words)}" for words in self.script.locked]
        return [f"data is {data}", *locks]
