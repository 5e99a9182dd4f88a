"""Mouse and keyboard events that enter at the window, as a screen's do.

Qt then routes them itself: through grabs, hovering, shortcuts and presentation mode's magnifier.
"""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from tests.ui.student import LEFT, PLAIN


def settle():
    for _ in range(3):  # a scene's update takes three rounds to reach the screen
        QApplication.processEvents()


class Hands:
    def __init__(self, window):
        self.window = window
        self.dialog = None  # one that is being used, though it does not block the window

    @property
    def top(self):
        is_open = self.dialog and isValid(self.dialog) and self.dialog.isVisible()
        return QApplication.activeModalWidget() or (self.dialog if is_open else self.window)

    def _aim(self, widget, at):
        top = self.top
        point = top.mapFromGlobal(widget.mapToGlobal(widget.rect().center() if at is None else at))
        x, y = min(max(point.x(), 1), top.width() - 1), min(max(point.y(), 1), top.height() - 1)
        return top.windowHandle(), QPoint(x, y)

    def hover(self, widget, at):
        QTest.mouseMove(*self._aim(widget, at))

    def click(self, widget, at=None, modifier=PLAIN, twice=False):
        handle, point = self._aim(widget, at)
        (QTest.mouseDClick if twice else QTest.mouseClick)(handle, LEFT, modifier, point)

    def drag(self, widget, points, button=LEFT, meanwhile=None):
        (handle, first), *rest = (self._aim(widget, at) for at in points)
        QTest.mousePress(handle, button, PLAIN, first)
        for _, point in rest:
            QTest.mouseMove(handle, (first + point) / 2)
            if meanwhile:
                meanwhile()
                meanwhile = None
            QTest.mouseMove(handle, point)
        QTest.mouseRelease(handle, button, PLAIN, rest[-1][1])

    def scroll(self, widget, at, turn):
        handle, point = self._aim(widget, at)
        QTest.wheelEvent(handle, QPointF(point), QPoint(0, turn))

    def ask_for_menu(self, widget, at):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
        QApplication.sendEvent(widget, event)

    def press(self, keys):
        QTest.keySequence(self.top.windowHandle(), QKeySequence(keys))

    def type(self, text):
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            event = QKeyEvent(kind, Qt.Key.Key_A, PLAIN, text)
            QApplication.sendEvent(self.top.windowHandle(), event)
