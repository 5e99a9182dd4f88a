"""A form for any `Settings`, made from its declaration."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QWidget,
)

from labapp.engine.settings import Control, Settings
from labapp.errors import LabError
from labapp.ui.drawing.painting import LEFT, broken_lines, cut_short
from labapp.ui.widgets.parts import Message, Sentence, column, row, tip

FIELD_WIDTH = 124
PADDING, AROUND_CHOICE = 9, 32  # the second is the padding and the arrow
WIDEST_CHOICE, MOST_LINES = 280, 5


class Choice(QComboBox):
    """A list of named values. Only the student's own choice emits `chosen`.

    It widens to show the whole of its value, and where there is no room for that, it wraps.
    """

    chosen = Signal(object)

    def __init__(self, name: str, options: Iterable[tuple[Any, str]] = (), width: int = 0) -> None:
        super().__init__()
        if width:
            self.keep_width(width)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(16)
        self.offer(options)
        self.activated.connect(self._choose)
        self.currentTextChanged.connect(self._make_room)

    def keep_width(self, width: int) -> None:
        """It is wider than this only for a value that needs more."""
        self.setMinimumWidth(width)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        self.options = list(options)
        self.clear()
        self.addItems([text for _, text in self.options])

    @property
    def value(self) -> Any:
        return self.options[self.currentIndex()][0]

    def show_value(self, value: Any) -> None:
        values = [each for each, _ in self.options]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def _choose(self, index: int) -> None:
        self.chosen.emit(self.options[index][0])

    def _lines(self) -> list[str]:
        width, size = self.width() - AROUND_CHOICE, self.fontInfo().pixelSize()
        lines = [] if self.isEditable() else [*broken_lines(self.currentText(), width, size)]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [cut_short(" ".join(lines[MOST_LINES - 1 :]), width, size)]
        return lines

    def _make_room(self) -> None:
        more = max(len(self._lines()) - 1, 0) * self.fontMetrics().lineSpacing()
        self.setMinimumHeight(more and super().sizeHint().height() + more)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        needed = self.fontMetrics().horizontalAdvance(self.currentText()) + AROUND_CHOICE + 12
        least = QSize(max(min(needed, WIDEST_CHOICE), self.minimumWidth()), 0)
        return super().sizeHint().expandedTo(least)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        option.currentText = ""  # Qt would cut it off, so `paintEvent` draws it

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setPen(self.palette().text().color())
            painter.drawText(self.rect().adjusted(PADDING, 0, 0, 0), LEFT, "\n".join(self._lines()))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 28, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a setting must not change it


class NumberChoice(Choice):
    """Also takes any number that is typed. Other text is passed on as it is."""

    def __init__(self, name: str, control: Control, whole: bool) -> None:
        numbers = [(value, control.text(value)) for value in control.suggestions]
        super().__init__(name, [*control.labels.items(), *numbers])
        self._control, self._kind = control, int if whole else float
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]
        field = self.lineEdit()
        assert field is not None
        self._field = field
        field.editingFinished.connect(self._take_typed)

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        self._field.setText(self._control.text(value))
        self._field.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        return not leaves_undo_to_window(event, self.lineEdit()) and super().event(event)

    def _take_typed(self) -> None:
        if self._field.isModified():
            self._field.setModified(False)
            self.chosen.emit(self._control.parse(self._field.text(), self._kind))


def text_field(name: str, entered: Callable[[str], None] | None = None, **style: Any) -> QLineEdit:
    """`entered` gets the text when the student has finished changing it."""
    field = QLineEdit(**style)
    field.setAccessibleName(name)

    def finish() -> None:
        if entered and field.isModified():
            field.setModified(False)
            entered(field.text())

    field.editingFinished.connect(finish)
    return field


def search_field(name: str, **style: Any) -> QLineEdit:
    return text_field(name, placeholderText=name, objectName="search", **style)


def leaves_undo_to_window(event: QEvent, field: QLineEdit | None) -> bool:
    """Once a value is entered, Undo should take back the edit, not the typing."""
    if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
        return False
    keys = QKeySequence.StandardKey
    is_undo = event.matches(keys.Undo) or event.matches(keys.Redo)
    return is_undo and field is not None and not field.isModified()


class Form(QWidget):
    edited = Signal(object, str)  # the new settings, and the title of the one that changed

    def __init__(
        self,
        settings: Settings,
        names: Iterable[str] | None = None,
        field_width: int = FIELD_WIDTH,
        controls: Mapping[str, Control] | None = None,
    ) -> None:
        """Any `controls` take the place of the declared ones."""
        super().__init__()
        self.settings, self._field_width = settings, field_width
        self.fields: dict[str, Choice | QCheckBox] = {}
        self._column = column(gap=5)
        self.setLayout(self._column)
        self._error = Message("error")
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}
        controls = {**settings.controls(), **(controls or {})}
        for name in controls if names is None else names:
            self._add_field(name, controls[name])
        self._column.addWidget(self._error)
        self.show_settings(settings)

    def _add_field(self, name: str, control: Control) -> None:
        declared, title = type(self.settings).model_fields[name], self.settings.title_of(name)
        field: Choice | QCheckBox
        kind = self.settings.kind_of(name)
        if kind is bool:
            field = QCheckBox()
            field.setAccessibleName(title)
            field.setMinimumSize(22, 22)
            field.clicked.connect(lambda checked: self._set(name, checked))
        else:
            field = (
                NumberChoice(title, control, kind is int)
                if control.suggestions
                else Choice(title, control.labels.items())
            )
            field.keep_width(self._field_width)
            field.chosen.connect(lambda value: self._set(name, value))
        self.fields[name], words = field, Sentence()
        words.setText(title)
        self._rows[name] = words, field
        for widget in self._rows[name]:
            widget.setToolTip(tip(declared.description or ""))
        self._column.addLayout(row(words, field, gap=6, grow=words))

    def show_settings(self, settings: Settings) -> None:
        self.settings = settings
        self._error.hide()
        for name, field in self.fields.items():
            if isinstance(field, QCheckBox):
                field.setChecked(getattr(settings, name))
            else:
                field.show_value(getattr(settings, name))

    def show_field(self, name: str, visible: bool) -> None:
        for widget in self._rows[name]:
            widget.setVisible(visible)

    def show_advanced(self, visible: bool) -> None:
        for name, control in self.settings.controls().items():
            if control.advanced and name in self._rows:
                self.show_field(name, visible)

    def _set(self, name: str, value: Any) -> None:
        try:
            changed = self.settings.changed(**{name: value})
        except LabError as error:
            self.show_settings(self.settings)
            self._error.setText(str(error))
        else:
            self._error.hide()
            self.edited.emit(changed, self.settings.title_of(name).lower())
