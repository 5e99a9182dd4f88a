"""The table of students by steps."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate

from labapp.project.journal import identity
from labapp.teaching.lessons.class_marks import ClassMarks, Marked, StepMark
from labapp.teaching.lessons.class_words import step_title, step_words
from labapp.teaching.lessons.states import State
from labapp.ui.drawing.theme import font, look
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.tables import GridModel, Index, Role, TableView

KEY = (
    "✓ done    ✗ skipped, or tried but not done    ○ an answer is missing    – not reached    "
    "S used Show me    P+ predicted right    P− predicted wrong"
)
SIGNS = {
    State.NOT_REACHED: "–",
    State.NOT_DONE: "✗",
    State.ANSWER_MISSING: "○",
    State.SHOWN: "✓",
    State.DONE: "✓",
}
COLOURS = {State.NOT_REACHED: "muted", State.NOT_DONE: "bad", State.ANSWER_MISSING: "warning"}
ROW_HEIGHT, TALLEST_ROW, AROUND_TEXT, FIRST_STEP = 22, 88, 8, 4
NAME_WIDTH, STEP_WIDTH, NARROWEST_NOTES = 160, 58, 170


class Cell(NamedTuple):
    text: str
    order: Any
    help: str = ""
    colour: str = "ink"


class Column(NamedTuple):
    heading: str
    width: int
    cell: Callable[[Marked], Cell]
    help: str = ""


def signs_of(mark: StepMark) -> str:
    predicted = {True: " P+", False: " P−", None: ""}[mark.is_right]
    return SIGNS[mark.state] + " S" * mark.was_shown + predicted


def _count(count: int, student: Marked) -> Cell:
    return Cell(str(count), count) if student.steps else Cell("", -1)


class MarksModel(GridModel):
    def __init__(self, marks: ClassMarks) -> None:
        super().__init__()
        self.marks, self.students = marks, list(marks.students)
        steps = marks.lesson.steps
        predictions = sum(step.correct is not None for step in steps)
        self.columns = [
            Column("Student", NAME_WIDTH, lambda s: Cell(s.name, identity(s.name), s.hand_in.name)),
            Column(f"Done\nof {len(steps)}", 56, lambda s: _count(s.done, s), "Steps done"),
            Column("Show\nme", 56, lambda s: _count(s.shown, s), "Steps that used Show me"),
            Column(f"Predicted\nof {predictions}", 76, lambda s: _count(s.right, s), "Rightly"),
            *map(self._step_column, range(len(steps))),
            Column("Problems", NARROWEST_NOTES, self._problems),
        ]
        self.reset(len(self.students), len(self.columns))

    def _step_column(self, index: int) -> Column:
        done = sum(each.steps[index].state.is_done for each in self.marks.counted)
        help = f"{step_title(self.marks.lesson, index)}\nDone by {done}"
        return Column(f"Step {index + 1}\n{done} ✓", STEP_WIDTH, partial(self._step, index), help)

    def _step(self, index: int, student: Marked) -> Cell:
        if not student.steps:
            return Cell("", (-1, False, False))
        mark = student.steps[index]
        order = [*SIGNS].index(mark.state), not mark.was_shown, bool(mark.is_right)
        colour = COLOURS.get(mark.state, "ink")
        words = step_words(self.marks.lesson.steps[index], mark)
        return Cell(signs_of(mark), order, "\n".join(words), colour)

    def _problems(self, student: Marked) -> Cell:
        alike = ", ".join(self.marks.alike(student))
        said = [*student.problems, *[f"Has work in common with {alike}."] * bool(alike)]
        return Cell(" ".join(said), (not said, said), "\n".join(said), "warning")

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole and 0 < index.column() < FIRST_STEP:
            return Qt.AlignmentFlag.AlignCenter
        wanted = Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole, Role.AccessibleTextRole
        if role not in wanted:
            return None
        cell = self.columns[index.column()].cell(self.students[index.row()])
        if role == Role.ForegroundRole:
            return QColor(getattr(look.colours, cell.colour))
        if role == Role.AccessibleTextRole:
            return f"{cell.text} {cell.help}"
        return cell.text if role == Role.DisplayRole else tip(cell.help)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == Role.TextAlignmentRole:
            across = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
            return Qt.AlignmentFlag.AlignCenter if 0 < section < FIRST_STEP else across
        if role == Role.ToolTipRole:
            return tip(f"{column.help}\nClick to sort.".strip())
        return column.heading if role == Role.DisplayRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        cell, is_reversed = self.columns[column].cell, order == Qt.SortOrder.DescendingOrder
        self.students.sort(key=lambda each: cell(each).order, reverse=is_reversed)
        self.reset(len(self.students), len(self.columns))


class MarksTable(TableView):
    chosen = Signal(object, int)  # a student, and a step

    def __init__(self, marks: ClassMarks) -> None:
        self.rows = MarksModel(marks)
        super().__init__("Marks", ROW_HEIGHT, self.rows)
        self.setItemDelegate(QStyledItemDelegate(self))  # a long name must not push the steps away
        self.setAlternatingRowColors(True)
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(TableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(TableView.ScrollMode.ScrollPerPixel)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        heading = self.horizontalHeader()
        heading.setFont(font(12))
        heading.setStretchLastSection(True)
        heading.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for place, column in enumerate(self.rows.columns):
            self.setColumnWidth(place, column.width)
        self.setColumnHidden(FIRST_STEP - 1, not any(each.correct for each in marks.lesson.steps))
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.clicked.connect(self._choose)
        self.setWordWrap(True)
        self.rows.modelReset.connect(self._fit_rows)
        # Queued, since the stretched column has its new width only after the signal.
        heading.sectionResized.connect(self._fit_rows, Qt.ConnectionType.QueuedConnection)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """A long name or a problem wraps, and makes its own row taller."""
        metrics, columns = self.fontMetrics(), self.rows.columns
        for row, student in enumerate(self.rows.students):
            heights = (
                metrics.boundingRect(
                    QRect(0, 0, self.columnWidth(place) - AROUND_TEXT, 0),
                    Qt.TextFlag.TextWordWrap,
                    columns[place].cell(student).text,
                ).height()
                for place in (0, len(columns) - 1)
            )
            self.setRowHeight(row, min(max(ROW_HEIGHT, max(heights) + 5), TALLEST_ROW))

    def _choose(self, index: Index) -> None:
        """Outside the steps' columns, it is the first step that the student has not done."""
        student, step = self.rows.students[index.row()], index.column() - FIRST_STEP
        count = len(self.rows.marks.lesson.steps)
        if not 0 <= step < count:
            left = (place for place, each in enumerate(student.steps) if not each.state.is_done)
            step = next(left, count - 1)
        self.chosen.emit(student, step)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)
