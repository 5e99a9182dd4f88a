"""A lesson while it is being written. It may be unfinished, so it is validated only when used."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.kept_settings import with_suggested
from labapp.project.work import Work
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson import FORMAT, Lesson, Script, Step
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons

MOST_STEPS = 200
FOR_TEACHER, FOR_STUDENTS = " - teacher", " - students"


@dataclass(frozen=True, eq=False)
class Start:
    """The project that a lesson carries: as a file held it, or as the teacher has set it up."""

    made_from: Work | bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, work: Work, keeps_training: bool = False) -> "Start":
        """Leaves out the teacher's name, notes, old runs and revealed scores."""
        project = with_suggested(work.project, work.project.training, "none")
        bare, weights = Work(project, work.dataset, example=work.example), work.checkpoint
        if weights and (keeps_training if weights.step else weights.by_hand):
            return cls(bare.at(weights))
        return cls(replace(bare.reset(), example=work.example))

    @cached_property
    def project(self) -> bytes:
        made_from = self.made_from
        return made_from if isinstance(made_from, bytes) else lab_file.as_bytes(made_from)


@dataclass(frozen=True)
class Draft:
    script: Script
    start: Start

    @classmethod
    def new(cls, work: Work) -> "Draft":
        return cls(Script.model_construct(title="", step=()), Start.of(work))

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        """A file that the lesson names is taken into it."""
        script, start = lesson.script, Start(lesson.project)
        if script.file and not lesson.project:
            opened = lesson.opened(0)
            bare = Work(opened.project, opened.dataset, example=opened.example)
            start = Start(bare.at(opened.checkpoint))
        title = f"{script.title} (my version)" if is_shipped(script.title) else script.title
        return cls(script, start).changed(title=title, file="", format=FORMAT)

    @classmethod
    def from_values(cls, values: dict[str, Any], project: bytes) -> "Draft":
        """The reverse of `script.model_dump`."""

        def frozen(each: dict[str, Any]) -> dict[str, Any]:
            return {key: tuple(v) if isinstance(v, list) else v for key, v in each.items()}

        steps = [Step.model_construct(**frozen(step)) for step in values["step"]]
        return cls(Script.model_construct(**frozen(values | {"step": steps})), Start(project))

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.script.step

    def changed(self, **changes: Any) -> "Draft":
        return replace(self, script=self.script.model_copy(update=changes))

    def starting_from(self, work: Work, keeps_training: bool) -> "Draft":
        return replace(self.changed(start=()), start=Start.of(work, keeps_training))

    def with_step(self, index: int, **changes: Any) -> "Draft":
        steps = list(self.steps)
        step = steps[index].model_copy(update=changes)
        wording = {check: words for check, words in step.wording.items() if check in step.check}
        steps[index] = step.model_copy(update={"wording": wording})
        return self.changed(step=tuple(steps))

    def with_new_step(self, index: int) -> "Draft":
        if len(self.steps) >= MOST_STEPS:
            raise LabError(f"A lesson can have at most {MOST_STEPS} steps.")
        return self.changed(step=(*self.steps[:index], Step(text=""), *self.steps[index:]))

    def without_step(self, index: int) -> "Draft":
        return self.changed(step=self.steps[:index] + self.steps[index + 1 :])

    def with_step_moved(self, index: int, to: int) -> "Draft":
        steps = list(self.steps)
        steps.insert(to, steps.pop(index))
        return self.changed(step=tuple(steps))

    def gaps(self) -> list[tuple[int | None, str]]:
        """What is still to be written, each with its step, or None for the whole lesson."""
        gaps: list[tuple[int | None, str]] = []
        if not (title := self.script.title.strip()):
            gaps.append((None, "Give the lesson a title."))
        elif is_shipped(title):
            gaps.append((None, "One of the lab's lessons has this title. Give yours another."))
        if not self.steps:
            gaps.append((None, "Add a step."))
        for index, step in enumerate(self.steps):
            gaps += [(index, gap) for gap in _gaps_in(step)]
        return gaps

    def unchecked(self) -> Lesson:
        """Good enough to be played, whatever is still to be written."""
        return Lesson(Path("This lesson"), self.script, self.start.project)

    def lesson(self) -> Lesson:
        values = self.script.model_dump() | {"title": " ".join(self.script.title.split())}
        try:
            return replace(self.unchecked(), script=Script.model_validate(values))
        except ValidationError as error:
            reasons = (each["msg"].removeprefix("Value error, ") for each in error.errors())
            raise LabError(" ".join(reasons)) from None


def _gaps_in(step: Step) -> list[str]:
    gaps = {
        "Write what the student should do or read.": not step.text.strip(),
        "The prediction needs two or more choices.": step.predict and len(step.choices) < 2,
        "The choices need a question.": step.choices and not step.predict,
        "The model answer needs a question.": step.answer.strip() and not step.ask.strip(),
    }
    return [gap for gap, is_there in gaps.items() if is_there]


@cache
def _shipped_titles() -> set[str]:
    return {read_lesson(path).script.title for path in shipped_lessons()}


def is_shipped(title: str) -> bool:
    """A title ties hand-ins and kept progress to a lesson, so two lessons may not share one."""
    return title in _shipped_titles()


def copies_at(path: Path) -> tuple[Path, Path]:
    """Where the teacher's copy and the students' copy go, whichever of them is named."""
    name = path.stem.removesuffix(FOR_TEACHER).removesuffix(FOR_STUDENTS)
    return path.with_name(name + FOR_TEACHER + SUFFIX), path.with_name(name + FOR_STUDENTS + SUFFIX)
