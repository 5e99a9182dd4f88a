"""The window that shows a class's marks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from labapp.files import write_csv
from labapp.teaching.lessons.class_marks import ClassMarks
from labapp.teaching.lessons.class_words import marks_table, overview
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.lessons.marking.pages import answers_page, copies_page, stuck_page
from labapp.ui.lessons.marking.table import KEY, MarksTable
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import STRETCH, Line, Panel, button, column, label, one_of, row, tip

SMALLEST_SIZE = QSize(760, 440)


class MarksDialog(QDialog):
    chosen = Signal(object, int)  # a student, and a step
    other_lesson_wanted = Signal()

    def __init__(self, window: QWidget, document: Document, marks: ClassMarks) -> None:
        super().__init__(window)
        self.marks, self._document = marks, document
        self.setWindowTitle("Marks")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.setAcceptDrops(True)
        self._window = window
        self.table = MarksTable(marks)
        self.table.chosen.connect(self.chosen)
        key = label(f"{KEY}\nClick a cell to open that work, or a heading to sort.", "muted", True)
        grid = Panel("section").hold(column(self.table, key, gap=5, grow=self.table), 0, 0)
        makers: dict[str, Callable[[], QWidget]] = {
            "Students": lambda: grid,
            "Written answers": partial(answers_page, marks, self.chosen.emit),
            "Where they got stuck": partial(stuck_page, marks, self.chosen.emit),
            f"Possible copies ({len(marks.likenesses)})": partial(
                copies_page, marks, self.chosen.emit
            ),
        }
        self._makers, self._made = list(makers.values()), dict[int, QWidget]()
        self.pages = QStackedWidget()
        self.tabs = [
            button(title, partial(self._show_page, place), "tab")
            for place, title in enumerate(makers)
        ]
        for tab in self.tabs:
            tab.setFixedHeight(32)
        one_of(self, *self.tabs)
        title, self.overview, self.notice = Line("heading", fits_text=True), Line(), Line("muted")
        title.setText(marks.lesson.script.title)
        self.overview.setText(overview(marks))
        self.overview.setToolTip(tip("\n".join([overview(marks), *marks.pile.others[:30]])))
        self.notice.setText(f"Marked with {marks.lesson.path.name}")
        self.notice.setToolTip(tip(str(marks.lesson.path)))
        self.export = button("Export to CSV…", self._export, "primary")
        self.other_lesson = button("Another lesson…", self.other_lesson_wanted.emit)
        buttons = self.other_lesson, self.export, button("Close", self.reject)
        heading = row(title, self.overview, *buttons, grow=self.overview)
        tabs = row(*self.tabs, STRETCH, gap=4)
        tabs.addWidget(self.notice, 3)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout := column(heading, tabs, self.pages, gap=6, grow=self.pages))
        layout.setContentsMargins(12, 9, 12, 9)
        self.setMinimumSize(SMALLEST_SIZE)
        self.resize(window.size())
        self._show_page(0)
        self.table.setFocus()

    def _show_page(self, place: int) -> None:
        if place not in self._made:
            self._made[place] = self._makers[place]()
            self.pages.addWidget(self._made[place])
        self.pages.setCurrentWidget(self._made[place])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """It covers the main window, so the next class's folder lands here."""
        self._window.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._window.dropEvent(event)

    def _export(self) -> None:
        with explaining_errors(self):
            if path := ask_where_to_save_csv(self, "Export the marks", "marks", self._document):
                write_csv(path, marks_table(self.marks))
                self.notice.setText(f"Saved {path}")
