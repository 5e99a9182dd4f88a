"""The written answers, where the class got stuck, and what hand-ins have in common."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLabel,
    QProgressBar,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from labapp.project.journal import identity
from labapp.teaching.lessons.class_marks import ClassMarks, Marked
from labapp.teaching.lessons.class_words import StepSummary, step_title, summaries
from labapp.teaching.lessons.states import is_written
from labapp.ui.lessons.prose import Prose
from labapp.ui.widgets.parts import STRETCH, Panel, Part, button, column, label, row, scrolling
from labapp.words import listed

Visit = Callable[[Marked, int], object]
ACROSS, LONGEST_ANSWER, LONGEST_NAME = 3, 3000, 40
TALLEST_GUIDE = 190


def wrapped(text: str, style: str = "") -> QLabel:
    """A student's words. Even one very long word wraps, and does not widen the window."""
    made = label(re.sub(r"(\S{30})(?=\S)", "\\1\u200b", text), style, wrap=True)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def prose(heading: str, text: str) -> list[QWidget]:
    """A part of the lesson, if it has that part."""
    if not text:
        return []
    made = Prose()
    holder = Panel("section").hold(column(made), 0, 0)  # with no parent, it would be a window
    made.show_text(f"**{heading}** {text}")
    return [holder]


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _link(student: Marked, step: int, visit: Visit) -> QWidget:
    help = f"Open {student.hand_in.name}"
    return button(_cut(student.name, LONGEST_NAME), partial(visit, student, step), "link", help)


def _page(*parts: Part) -> QWidget:
    return scrolling(column(*parts, STRETCH), 2, 0)


def refill(area: QScrollArea, *parts: Part, gap: int = 9) -> QWidget:
    area.takeWidget().deleteLater()
    area.setWidget(contents := Panel("contents").hold(column(*parts, STRETCH, gap=gap), 2, 0))
    return contents


class Answers(QWidget):
    def __init__(self, marks: ClassMarks, visit: Visit) -> None:
        super().__init__()
        self._marks, self._visit = marks, visit
        self.question = QComboBox()
        self.question.setAccessibleName("Question")
        for index, step in enumerate(marks.lesson.steps):
            if step.ask:
                self.question.addItem(_cut(step_title(marks.lesson, index), 80), index)
        self._guide, self._cards = scrolling(column()), scrolling(column())
        chooser = row(label("Question", "muted"), self.question, STRETCH)
        self.setLayout(column(chooser, self._guide, self._cards, grow=self._cards))
        self.question.currentIndexChanged.connect(self._show)
        self._show()

    def _show(self) -> None:
        index = self.question.currentData()
        step = self._marks.lesson.steps[index]
        students = sorted(self._marks.in_lesson, key=lambda each: identity(each.name))
        guide: list[Part] = [*prose("Question.", step.ask), *prose("Model answer.", step.answer)]
        guide += prose("Notes.", step.notes)
        if not step.answer:
            guide.append(label("This copy of the lesson has no model answer.", "muted"))
        grid = QGridLayout()
        written = [each for each in students if is_written(each.steps[index].answer)]
        for place, student in enumerate(written):
            answer = wrapped(_cut(student.steps[index].answer.strip(), LONGEST_ANSWER))
            name = row(_link(student, index, self._visit), STRETCH)
            card = Panel().hold(column(name, answer, STRETCH, gap=2), 11, 7)
            grid.addWidget(card, *divmod(place, ACROSS))
        for place in range(ACROSS):
            grid.setColumnStretch(place, 1)
        blank = [each.name for each in students if each not in written]
        missing = [wrapped(f"No answer from {listed(blank)}.", "muted")] if blank else []
        refill(self._guide, *guide, gap=3).installEventFilter(self)
        refill(self._cards, grid, *missing)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The model answer stays in view, and takes only the height that it needs."""
        is_laid_out = event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize)
        if is_laid_out and isinstance(watched, QWidget):
            self._guide.setFixedHeight(min(watched.sizeHint().height(), TALLEST_GUIDE))
        return False


def answers_page(marks: ClassMarks, visit: Visit) -> QWidget:
    if any(step.ask for step in marks.lesson.steps):
        return Answers(marks, visit)
    return _page(label("This lesson asks for no written answers.", "muted"))


def _step_card(marks: ClassMarks, index: int, summary: StepSummary) -> Panel:
    bar = QProgressBar(textVisible=False, maximum=max(1, len(marks.counted)))
    bar.setValue(summary.done)
    counts = wrapped(
        f"{summary.reached} reached it · {summary.done} did it · {summary.shown} used Show me"
    )
    title = wrapped(step_title(marks.lesson, index), "strong")
    parts = (
        column(title, bar, counts, STRETCH, gap=4),
        _lines("What is missing", summary.failures),
        _lines("Predictions", summary.predictions),
    )
    layout = row(*parts, gap=22)
    for place, share in enumerate((4, 5, 4)):
        layout.setStretch(place, share)
    return Panel().hold(layout, 13, 8)


def _lines(heading: str, lines: list[str]) -> QWidget:
    parts = [label(heading, "muted"), *map(wrapped, lines)] if lines else []
    return Panel("section").hold(column(*parts, STRETCH, gap=2), 0, 0)


def stuck_page(marks: ClassMarks, visit: Visit) -> QWidget:
    found = summaries(marks)
    worst = max(range(len(found)), key=lambda index: found[index].reached - found[index].alone)
    headline = "Everyone who reached a step did it without Show me."
    if needy := found[worst].reached - found[worst].alone:
        headline = (
            f"Step {worst + 1} was the hardest: of {found[worst].reached} who reached it, "
            f"{needy} did not finish it or used Show me."
        )
    if not any(each.reached for each in found):
        headline = "Nobody has begun this lesson."
    notes = prose("Notes.", marks.lesson.script.notes)
    cards = (_step_card(marks, index, each) for index, each in enumerate(found))
    return _page(wrapped(headline, "strong"), *cards, *notes)


def copies_page(marks: ClassMarks, visit: Visit) -> QWidget:
    cards, last = [], len(marks.lesson.steps) - 1
    for likeness in marks.likenesses:
        names = QGridLayout()
        for count, place in enumerate(likeness.places):
            names.addWidget(_link(marks.students[place], last, visit), *divmod(count, 4))
        names.setHorizontalSpacing(18)
        names.setColumnStretch(4, 1)
        cards.append(Panel().hold(column(names, *map(wrapped, likeness.evidence), gap=3)))
    headline = (
        "These hand-ins have something in common that separate work would not. It does not say "
        "who did the work, or why: they may have worked together, or shared a computer."
        if cards
        else "No two students' hand-ins have the same trained weights, runs, seed or long answer."
    )
    ignored = (
        "Not counted: weights that were set by hand, what Show me or the starting project gives "
        "everyone, the seed of a start with no name, and short answers."
    )
    return _page(wrapped(headline), *cards, wrapped(ignored, "muted"))
