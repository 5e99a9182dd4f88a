"""The boxes that a teacher types into, and sections that stay folded until they are wanted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QPlainTextEdit, QScrollArea, QWidget

from labapp.teaching.lessons.offers import Subject
from labapp.ui.widgets.parts import Part, button, column, menu_text
from labapp.ui.widgets.room import holders


class TextBox(QPlainTextEdit):
    """It grows with its text, so that the panel has only one scroll bar."""

    def __init__(self, name: str, prompt: str, typed: Callable[[str], object], lines: int = 2):
        super().__init__(placeholderText=prompt, tabChangesFocus=True)
        self._lines = lines
        self.setAccessibleName(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(lambda: typed(self.toPlainText()))
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
            self._fit()

    def _fit(self) -> None:
        document = self.document()
        layout, blocks = document.documentLayout(), range(document.blockCount())
        height = sum(
            layout.blockBoundingRect(document.findBlockByNumber(n)).height() for n in blocks
        )
        self.setFixedHeight(
            int(max(height, self._lines * self.fontMetrics().lineSpacing() + 4)) + 18
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()


class LineBox(QLineEdit):
    def __init__(self, name: str, prompt: str, typed: Callable[[str], object]) -> None:
        super().__init__(placeholderText=prompt)
        self.setAccessibleName(name)
        self.textEdited.connect(typed)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


class ListBox(QComboBox):
    """It is never wider than the panel, and the wheel scrolls the panel past it."""

    def __init__(self, name: str, chosen: Callable[[], object]) -> None:
        super().__init__(minimumContentsLength=4, maxVisibleItems=18)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda: chosen())

    def offer(self, texts: list[str], current: str) -> None:
        texts = texts if current in texts else [current, *texts]
        if texts != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(texts)
        self.setCurrentIndex(texts.index(current))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Fold(QWidget):
    def __init__(self, title: str, *parts: Part) -> None:
        super().__init__()
        self._title, self.body = title, QWidget()
        self.body.setLayout(column(*parts, gap=4))
        self.opener = button(title, lambda: self.set_open(self.body.isHidden()), "link")
        self.opener.setAccessibleName(title)
        self.setLayout(column(self.opener, self.body, gap=2))
        self.set_open(False)
        self.opener.clicked.connect(self._focus)

    def set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.opener.setText(f"{'−' if is_open else '+'} {self._title}")

    def _focus(self) -> None:
        boxes = [each for each in self.body.findChildren(QWidget) if hasattr(each, "show_text")]
        if boxes and self.body.isVisible():
            boxes[0].setFocus()
            QTimer.singleShot(0, self, self._show_whole)  # once the boxes have their places

    def _show_whole(self) -> None:
        for area in holders(self):
            if isinstance(area, QScrollArea):
                area.ensureWidgetVisible(self, 0, 0)


def fill_with_subjects(
    menu: QMenu, subjects: list[Subject], chosen: Callable[[Subject], object]
) -> None:
    """A submenu for each group."""
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    groups = {name: menu.addMenu(menu_text(name)) for name in {s.group: 0 for s in subjects}}
    for subject in subjects:
        text = menu_text(subject.words[0].upper() + subject.words[1:])
        groups[subject.group].addAction(text, partial(chosen, subject))
