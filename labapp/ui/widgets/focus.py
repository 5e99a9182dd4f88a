"""A ring round whatever Tab has reached, the same for a button, a table and the canvas."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.ui.drawing.painting import pen, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.widgets.parts import Panel


class FocusRing(QWidget):
    def __init__(self, focused: QWidget) -> None:
        super().__init__(focused)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(focused.rect())
        self._on_blue = focused.objectName() == "primary"
        focused.installEventFilter(self)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        elif event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(pen(look.colours.ink if self._on_blue else look.colours.accent, 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)


class Ground(Panel):
    """The window's background. Qt passes every press of Tab inside it up to this widget."""

    def __init__(self) -> None:
        super().__init__("ground")

    def focusNextPrevChild(self, next: bool) -> bool:
        moved = super().focusNextPrevChild(next)
        if moved and (focused := self.window().focusWidget()):
            FocusRing(focused)
        return moved
