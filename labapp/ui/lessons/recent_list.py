"""The lesson files that were last used, above the lab's own lessons."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from labapp.teaching.lessons.lesson_file import shipped_lessons
from labapp.ui.lessons.recent import latest_of_each_lesson, remember_lesson
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.widgets.parts import column, label, tip, worded_button

MOST_SHOWN = 3


class RecentLessons(QWidget):
    chosen = Signal(Path)

    def __init__(self, tutor: Tutor) -> None:
        super().__init__()
        self._tutor, self._heading = tutor, label("Recent lesson files", "muted")
        self.entries: list[QPushButton] = []
        self._list = column(self._heading, gap=4)
        self.setLayout(self._list)
        tutor.moved.connect(self._remember)

    def _remember(self) -> None:
        if (lesson := self._tutor.lesson) and lesson.path not in shipped_lessons():
            remember_lesson(lesson.path, lesson.script.title)

    def showEvent(self, event: QShowEvent) -> None:
        for old in self.entries:
            old.hide()
            old.deleteLater()
        self.entries = []
        for title, path in list(latest_of_each_lesson().items())[:MOST_SHOWN]:
            self.entries.append(entry := worded_button(title, partial(self.chosen.emit, path)))
            entry.setToolTip(tip(str(path)))
            self._list.addWidget(entry)
        self._heading.setVisible(bool(self.entries))
