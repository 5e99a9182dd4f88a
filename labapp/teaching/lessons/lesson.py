"""A lesson file. It is data: nothing in one is ever run, and it reads only from its own folder."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from labapp.data.kinds import proposed
from labapp.data.sources import read_source
from labapp.data.tables.files import detect_encoding
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.kept_settings import with_suggested
from labapp.project.work import Work
from labapp.shipped import shipped
from labapp.teaching.lessons import SUFFIX, actions
from labapp.teaching.lessons.checks import parts_of
from labapp.teaching.lessons.measures import Measures

FORMAT = 1
LARGEST_FILE = 1_000_000
PAGES = ("Data", "Build & train", "Look inside", "Test", "Compare", "Code")


def _understood_by(parser: Any) -> AfterValidator:
    def understood(sentence: str) -> str:
        try:
            parser(sentence)
        except LabError as error:
            raise ValueError(str(error)) from None
        return sentence

    return AfterValidator(understood)


def _one_of(known: Any) -> AfterValidator:
    def among(name: str) -> None:
        if name not in known:
            raise LabError(f"“{name}” is not one of: {', '.join(known)}.")

    return _understood_by(among)


ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Checks = Annotated[tuple[Annotated[str, _understood_by(parts_of)], ...], ONE_OR_MANY]
Actions = Annotated[tuple[Annotated[str, _understood_by(actions.parse)], ...], ONE_OR_MANY]
LayerTitle = Annotated[str, _one_of([kind.title for kind in LAYER_KINDS if kind.group])]


class Step(Settings):
    title: str = ""
    text: str
    predict: str = ""  # a question to answer from `choices` before doing anything
    choices: tuple[str, ...] = ()
    correct: int | None = Field(default=None, ge=1)
    page: Annotated[str, _one_of(PAGES)] | None = None
    point: Annotated[tuple[str, ...], ONE_OR_MANY] = ()  # controls, in the order of their use
    check: Checks = ()
    hint: str = ""
    show: Actions = ()
    then: str = ""  # shown once the step is done
    expect: Checks = ()  # what the text claims; only the author's own trial looks at these
    ask: str = ""  # a question to answer in writing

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
    summary: str = ""
    file: str = ""  # a project or data to start from, in the lesson's folder
    start: Actions = ()
    palette: Annotated[tuple[LayerTitle, ...] | None, ONE_OR_MANY] = None
    locked: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    step: tuple[Step, ...] = Field(min_length=1, max_length=200)


@dataclass(frozen=True)
class Lesson:
    path: Path
    script: Script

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
            work = self._opened(seed)
        with self.at("start"):
            for sentence in self.script.start:
                work = actions.act(work, sentence)
                # The lesson set these, not the student, so a template may change them.
                project = with_suggested(work.project, work.project.training, "none")
                work = replace(work, project=project)
        return work

    def _opened(self, seed: int) -> Work:
        if not self.script.file:
            return Work.of_sample(seed=seed).with_split_following_seed()
        folder = self.path.resolve().parent
        path = (folder / self.script.file.replace("\0", "")).resolve()
        if folder not in path.parents or not path.is_file():
            raise LabError(f"There is no file “{self.script.file}” in the lesson's own folder.")
        if path.suffix.lower() != lab_file.SUFFIX:
            source = read_source(path)
            return Work.start(source, proposed(source), seed=seed).with_split_following_seed()
        work = lab_file.load(path)
        has_weights = work.checkpoint and (work.checkpoint.step or work.checkpoint.by_hand)
        return work if has_weights or not seed else work.edited(work.project.changed(seed=seed))

    def rules(self, index: int, start: Work) -> list[str]:
        """What must hold at a step besides its own checks: the lesson's data, and its locks."""
        shown = (sentence for step in self.steps[: index + 1] for sentence in step.show)
        data = [start.dataset.name, *filter(None, map(actions.opened_sample, shown))][-1]
        with self.at("locked"):
            locks = [f"{words} is {Measures(start).value(words)}" for words in self.script.locked]
        return [f"data is {data}", *locks]


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise LabError(f"{path.name} is too large to be a lesson.")
        encoding = detect_encoding(data)
        described = tomllib.loads(data.decode(encoding or "utf-8").lstrip("\ufeff"))
    except OSError as error:
        raise LabError(f"{path.name} could not be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path.name}: {error}. Text needs straight quotes round it.") from error
    if isinstance(version := described.get("format"), int) and version > FORMAT:
        raise LabError(f"{path.name} was written for a newer Layer Lab. Update to open it.")
    try:
        return Lesson(path, Script.model_validate(described))
    except ValidationError as error:
        raise LabError(f"{path.name}, {_in_words(error)}") from None


def _in_words(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in first["loc"])
    plainer = {"missing": "this is needed.", "extra_forbidden": "a lesson has no such key."}
    what = plainer.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"{''.join(parts).lstrip(', ')}: {what}"


def shipped_lessons() -> list[Path]:
    return sorted(shipped("resources", "lessons").glob(f"*{SUFFIX}"))


def find_lesson(name: str) -> Lesson:
    """A file, or a shipped lesson by its number or its name."""
    for path in shipped_lessons() if not Path(name).exists() else ():
        number, _, rest = path.stem.partition("-")
        if name in (str(int(number)), rest, path.stem):
            return read_lesson(path)
    return read_lesson(Path(name))
