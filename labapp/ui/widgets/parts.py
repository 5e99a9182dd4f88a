"""Panels, labels and buttons in the lab's style. Their text is never read as HTML."""

import html
from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QGraphicsProxyWidget,
    QGraphicsView,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from labapp.ui.drawing.painting import cut_short
from labapp.ui.drawing.theme import look

GAP = 9
STRETCH = None
FEWEST_LETTERS = 6  # a line cut down to this many says nothing, so it is not drawn
Part = QWidget | QLayout | None
NARROWEST_BAR = 760


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


class Message(QLabel):
    """Wrapped text that takes no room while it is empty."""

    def __init__(self, style: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName(style)
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))


class Sentence(QLabel):
    """It is never cut: it takes one line if there is room, and wraps if there is not."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName(style)

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.text()) + QSize(4, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().height())


class Line(QLabel):
    """One line, cut short to fit. Unless it `fits_text`, changing it never moves its neighbours."""

    def __init__(
        self,
        style: str = "",
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
        fits_text: bool = False,
    ):
        super().__init__()
        self._fits_text = fits_text
        self.setObjectName(style)
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self._text = ""

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tip(text))
            self.setAccessibleName(text)
            self.update()
            if self._fits_text:
                self.updateGeometry()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self._text) if self._fits_text else 0
        return QSize(width + 4, metrics.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        line = " ".join(self._text.splitlines())
        fitted = cut_short(line, self.width(), self.font().pixelSize(), self.font().bold())
        if fitted == line or len(fitted) > FEWEST_LETTERS:
            with QPainter(self) as painter:
                painter.drawText(self.rect(), self.alignment(), fitted)


def tip(text: str) -> str:
    """A tooltip that shows this text as it is."""
    lines = html.escape(text).replace("\n", "<br>")
    short = max(map(len, text.splitlines()), default=0) < 60
    wrapping = "pre" if short else "normal"
    return f"<p style='white-space: {wrapping}'>{lines}</p>" if text else ""


def menu_text(text: str) -> str:
    """In a menu or on a button, a lone & would underline the next letter."""
    return " ".join(text.split()).replace("&", "&&")


def button(
    text: str, action: Callable[[], object] | QMenu, style: str = "", help: str = ""
) -> QPushButton:
    made = QPushButton(menu_text(text), autoDefault=False)
    made.setObjectName(style)
    made.setToolTip(tip(help))
    if not any(map(str.isalnum, text)):
        made.setAccessibleName(help)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if isinstance(action, QMenu):
        made.setMenu(action)
    else:
        made.pressed.connect(commit_typing)
        made.clicked.connect(lambda: action())
    return made


def one_of(parent: QWidget, *buttons: QPushButton) -> QButtonGroup:
    """Just one of the buttons is down at a time, starting with the first."""
    group = QButtonGroup(parent)
    for each in buttons:
        each.setCheckable(True)
        group.addButton(each)
    buttons[0].setChecked(True)
    return group


class _WordedButton(QPushButton):
    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 28)


def worded_button(
    text: str, action: Callable[[], object], detail: str = "", beside: QWidget | None = None
) -> QPushButton:
    """A button whose words wrap."""
    made = _WordedButton(autoDefault=False)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    if detail:
        words = [label(text, "strong", wrap=True), label(detail, "muted", wrap=True)]
    else:
        words = [label(text, wrap=True)]
    layout = row(*words, beside, grow=words[0]) if beside else column(*words, gap=1)
    margin = 4 if beside else 6
    layout.setContentsMargins(10, margin, 8, margin)
    made.setLayout(layout)
    made.clicked.connect(lambda: action())
    return made


def focused_widget() -> QWidget | None:
    """In presentation mode, Qt knows only of the view that magnifies the window."""
    focused = QApplication.focusWidget()
    item = focused.scene().focusItem() if isinstance(focused, QGraphicsView) else None
    return item.widget().focusWidget() if isinstance(item, QGraphicsProxyWidget) else focused


def main_window(widget: QWidget) -> QWidget:
    """The window on the screen, even if presentation mode has put the widget into a scene."""
    proxy = widget.window().graphicsProxyWidget()
    return (proxy.scene().views()[0] if proxy else widget).window()


def commit_typing() -> None:
    """A value that is typed but not yet entered should count when a command is given."""
    focused = focused_widget()
    field = focused if isinstance(focused, QLineEdit) else focused and focused.findChild(QLineEdit)
    if isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, grow: Part) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        else:
            layout.addLayout(part, int(part is grow))
    return layout


def row(*parts: Part, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, grow)


def column(*parts: Part, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, grow)


class Panel(QFrame):
    """A rounded card of the window."""

    def __init__(self, style: str = "panel") -> None:
        super().__init__()
        self.setObjectName(style)

    def hold(self, layout: QLayout, across: int = 13, down: int = 10) -> "Panel":
        layout.setContentsMargins(across, down, across, down)
        self.setLayout(layout)
        return self


class CrowdedBar(Panel):
    def __init__(self, style: str, *optional: QWidget) -> None:
        """When it is narrow, it does without as many of these parts as it must, in their order."""
        super().__init__(style)
        self._optional = optional
        self.setMinimumWidth(NARROWEST_BAR)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for part in self._optional:
            part.show()
        for each in self.findChildren(QLayout):
            each.activate()  # or a part that was hidden until now would not count
        lacking = self.sizeHint().width() - self.width()
        for part in self._optional:
            part.setHidden(lacking > 0)
            lacking -= max(part.minimumWidth(), min(part.sizeHint().width(), part.maximumWidth()))


def aside(*panels: QWidget) -> None:
    """A lecture has no use for these, so presentation mode hides them."""
    for panel in panels:
        look.presenting.connect(panel.setHidden)
        if look.is_presenting:
            panel.hide()


def rule() -> QFrame:
    line = Panel("rule")
    line.setFixedHeight(1)
    return line


def scrolling(layout: QLayout, across: int = 0, down: int = 0) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(Panel("contents").hold(layout, across, down))
    return area


def message_box(parent: QWidget | None, text: str, detail: str = "") -> QMessageBox:
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText, text=text, informativeText=detail)
    box.setWindowTitle("Layer Lab")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def pop_up(parent: QWidget, at: QPoint, groups: Iterable[Sequence[QAction]]) -> None:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for group in groups:
        menu.addActions(group)
        menu.addSeparator()
    menu.popup(at)


def add_switch(menu: QMenu, text: str, on: bool, action: Callable[[], object]) -> None:
    entry = menu.addAction(menu_text(text), action)
    entry.setCheckable(True)
    entry.setChecked(on)
