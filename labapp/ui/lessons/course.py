"""The shipped lessons as a course: a heading for each part, and the time that each takes."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QPushButton

from labapp.teaching.lessons.lesson import Lesson
from labapp.ui.lessons.progress import KeptProgress
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, row, tip, worded_button


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join([f"{hours} h"] * bool(hours) + [f"{rest} min"] * bool(rest))


class Course(Panel):
    chosen = Signal(object)

    def __init__(self, lessons: list[Lesson]) -> None:
        super().__init__("contents")
        self.entries: list[QPushButton] = []
        self._notes: list[tuple[Lesson, QLabel]] = []
        layout = column(gap=2)
        for part, group in groupby(lessons, lambda each: each.script.part):
            members = list(group)
            if part:
                name = label(part, "strong", wrap=True)
                total = duration(sum(each.script.minutes or 0 for each in members))
                heading = row(name, label(total, "muted"), grow=name)
                heading.setContentsMargins(1, 8 if self.entries else 0, 9, 1)
                layout.addLayout(heading)
            for lesson in members:
                layout.addWidget(self._entry(lesson))
        layout.setContentsMargins(0, 0, 3, 0)
        self.hold(column(layout, STRETCH), 0, 0)

    def _entry(self, lesson: Lesson) -> QPushButton:
        title = f"{len(self.entries) + 1}. {lesson.script.title}"
        note = label(style="muted")
        note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        entry = worded_button(title, partial(self.chosen.emit, lesson), beside=note)
        entry.setToolTip(tip(lesson.script.summary))
        self.entries.append(entry)
        self._notes.append((lesson, note))
        return entry

    def show_progress(self, student: str) -> None:
        for entry, (lesson, note) in zip(self.entries, self._notes, strict=True):
            done, steps = KeptProgress.of(lesson, student).steps_done, len(lesson.steps)
            if done is None:
                note.setText(duration(lesson.script.minutes or 0))
            else:
                note.setText("✓ Done" if done >= steps else f"{done} of {steps} done")
            entry.setAccessibleDescription(f"{note.text()}. {lesson.script.summary}")
