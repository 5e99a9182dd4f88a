"""Marks each of a class's hand-ins, by running the lesson's checks again on its saved weights."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from labapp.background import report_progress
from labapp.errors import LabError
from labapp.parallel import Progress, Tasks
from labapp.project.journal import Entry, identity
from labapp.project.work import Work
from labapp.teaching.lessons.checks import Outcome
from labapp.teaching.lessons.copies import Likeness, Traces, likenesses, traces_of
from labapp.teaching.lessons.hand_ins import HandIn, Pile
from labapp.teaching.lessons.lesson import Lesson, Step
from labapp.teaching.lessons.outcomes import all_pass, outcomes
from labapp.teaching.lessons.states import Judged, State, judged_steps
from labapp.teaching.lessons.versions import carried_over, has_other_start, steps_that_ask_more
from labapp.words import listed


@dataclass(frozen=True)
class StepMark:
    state: State
    outcomes: list[Outcome]
    checks_count: bool
    was_shown: bool
    prediction: int | None
    is_right: bool | None  # None without a prediction, or if no choice is the right one
    answer: str

    @classmethod
    def of(cls, step: Step, judged: Judged, entry: Entry) -> "StepMark":
        choice = entry.prediction if entry.prediction in range(len(step.choices)) else None
        is_right = None if choice is None or not step.correct else choice + 1 == step.correct
        state, found, counts = judged.state, judged.outcomes, judged.checks_count
        return cls(state, found, counts, entry.was_shown, choice, is_right, entry.answer)


@dataclass(frozen=True, eq=False)
class Marked:
    hand_in: HandIn
    student: str = ""
    problems: tuple[str, ...] = ()
    steps: tuple[StepMark, ...] = ()  # none if it could not be marked
    traces: Traces | None = None  # None unless it was made in the lesson

    @property
    def name(self) -> str:
        return " ".join(self.student.split()) or self.hand_in.name

    @property
    def done(self) -> int:
        return sum(each.state.is_done for each in self.steps)

    @property
    def shown(self) -> int:
        return sum(each.was_shown for each in self.steps)

    @property
    def right(self) -> int:
        return sum(bool(each.is_right) for each in self.steps)


@dataclass(frozen=True, eq=False)
class ClassMarks:
    lesson: Lesson
    pile: Pile
    students: Sequence[Marked]
    likenesses: Sequence[Likeness]

    @cached_property
    def in_lesson(self) -> list[Marked]:
        return [each for each in self.students if each.traces]

    @cached_property
    def counted(self) -> list[Marked]:
        """For the class's totals. Of one student's hand-ins, only the furthest counts."""
        marked = (each for each in self.students if each.steps)
        ordered = sorted(marked, key=lambda each: each.done)
        return list({identity(each.student) or each: each for each in ordered}.values())

    def alike(self, student: Marked) -> list[str]:
        """The names of those whose work has something in common with this student's."""
        own = self.students.index(student)
        groups = (each.places for each in self.likenesses if own in each.places)
        others = sorted({place for group in groups for place in group} - {own})
        return list(dict.fromkeys(self.students[place].name for place in others))


def mark_class(lesson: Lesson, pile: Pile) -> ClassMarks:
    pile.require_hand_ins()
    marker = _Marker(lesson)
    start = marker.start  # a fault in the lesson is reported once, and not for each student
    students = Tasks(marker, pile.hand_ins).run(report_progress)
    alike = likenesses(lesson, start, [each.traces or Traces() for each in students])
    return ClassMarks(lesson, pile, _with_namesakes_noted(students), alike)


class _Marker:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson

    def __reduce__(self) -> tuple[object, ...]:
        return _Marker, (self.lesson,)  # another process makes its own starting work

    @cached_property
    def start(self) -> Work:
        return self.lesson.starting_work(0)

    def __call__(self, hand_in: HandIn, progress: Progress) -> Marked:
        progress(0)
        try:
            return self._marked(hand_in, hand_in.load())
        except LabError as error:
            return Marked(hand_in, hand_in.record().student, (str(error),))

    def _marked(self, hand_in: HandIn, work: Work) -> Marked:
        lesson, record = self.lesson, work.journal.record
        marked = partial(Marked, hand_in, record.student)
        if record.lesson and record.lesson not in lesson.script.titles:
            return marked((f"It was made in another lesson: {record.lesson}",))
        problems: tuple[str, ...] = () if record.student.strip() else ("It has no name.",)
        if not record.lesson:
            outside = "It was made outside the lesson, so it is judged as it stands."
            steps = (self._as_it_stands(index, work) for index in range(len(lesson.steps)))
            return marked((*problems, outside), tuple(steps))
        changes = ["the start"] * has_other_start(lesson, work.journal)
        changes += [f"step {index + 1}" for index in steps_that_ask_more(lesson, work.journal)]
        if changes:
            problems += (f"It was made before you changed {listed(changes)}.",)
        work = carried_over(lesson, work)
        steps = (
            StepMark.of(lesson.steps[index], judged, work.journal.entry(index))
            for index, judged in enumerate(judged_steps(lesson, self.start, work))
        )
        return marked(problems, tuple(steps), traces_of(lesson, work))

    def _as_it_stands(self, index: int, work: Work) -> StepMark:
        """Checks that hold on the untouched starting project earn nothing."""
        step, on = self.lesson.steps[index], partial(outcomes, self.lesson, index, self.start)
        counts = all_pass(found := on(work)) and not all_pass(on(self.start))
        state = State.NOT_DONE if step.check else State.NOT_REACHED
        if counts:
            state = State.ANSWER_MISSING if step.ask or step.predict else State.DONE
        return StepMark.of(step, Judged(state, found, counts), Entry())


def _with_namesakes_noted(students: list[Marked]) -> list[Marked]:
    files: dict[str, list[HandIn]] = defaultdict(list)
    for each in students:
        if each.steps and identity(each.student):
            files[identity(each.student)].append(each.hand_in)

    def noted(student: Marked) -> Marked:
        own = files.get(identity(student.student), [])
        others = [each.name for each in own if each != student.hand_in]
        if not (others and student.steps):
            return student
        problem = f"This name is also on {listed(others)}."
        return replace(student, problems=(*student.problems, problem))

    return list(map(noted, students))
