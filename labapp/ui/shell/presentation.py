"""Presentation mode. The window's contents are magnified as one, so no view needs to know."""

from PySide6.QtCore import QByteArray, QObject, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QTransform
from PySide6.QtWidgets import (
    QFrame,
    QGraphicsProxyWidget,
    QGraphicsScene,
    QGraphicsView,
    QMainWindow,
    QWidget,
)

from labapp.ui.drawing.theme import look, magnification
from labapp.ui.views.pane import Pane


class Magnifier(QGraphicsView):
    """Shows live widgets larger than they are, and passes the mouse and the keys on to them."""

    def __init__(self, contents: QWidget, presentation: "Presentation") -> None:
        super().__init__()
        self.contents, self._presentation = contents, presentation
        self.setAccessibleName("Presentation")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setScene(QGraphicsScene(self))
        # Menus and dialogs stay windows of their own, which the screen's edge cannot cut off.
        contents.setWindowFlag(Qt.WindowType.BypassGraphicsProxyWidget)
        contents.setMinimumSize(1, 1)
        look.style(contents)  # in a scene, they are a window of their own
        # With addWidget(), PySide would treat the contents as deleted along with the scene.
        self._proxy = QGraphicsProxyWidget()
        self._proxy.setWidget(contents)
        self.scene().addItem(self._proxy)
        self._proxy.setPos(0, 0)
        contents.show()

    def release(self) -> QWidget:
        self._proxy.setWidget(None)  # type: ignore[arg-type]
        self.contents.setWindowFlag(Qt.WindowType.BypassGraphicsProxyWidget, False)
        self.contents.setMinimumSize(0, 0)
        look.unstyle(self.contents)
        return self.contents

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = magnification(self.width(), self.height())
        room = QRectF(0, 0, round(self.width() / scale), round(self.height() / scale))
        self._proxy.setGeometry(room)
        self.setSceneRect(room)
        self.setTransform(QTransform.fromScale(scale, scale))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt does not match the shortcuts that belong to one widget while that is in a scene.
        keys, focused = QKeySequence(event.keyCombination()), self.contents.focusWidget()
        actions = [each for each in (focused or self).actions() if keys in each.shortcuts()]
        if event.key() == Qt.Key.Key_Escape:
            self._presentation.leave()
        elif actions:
            actions[0].trigger()
        else:
            super().keyPressEvent(event)


class Presentation(QObject):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.magnifier: Magnifier | None = None

    def toggle(self) -> None:
        if self.magnifier:
            self.leave()
        else:
            self.enter()

    def usual_geometry(self) -> QByteArray:
        """The window's size and place when it is not presenting."""
        return self._geometry if self.magnifier else self._window.saveGeometry()

    def enter(self) -> None:
        window = self._window
        self._state, focused = window.windowState(), window.focusWidget()
        self._size, self._bar_height = window.size(), window.menuBar().maximumHeight()
        self._geometry = window.saveGeometry()
        contents = window.takeCentralWidget()
        assert contents is not None
        _shrink_panes(contents)
        look.present(True)
        self.magnifier = Magnifier(contents, self)
        window.setCentralWidget(self.magnifier)
        window.menuBar().setMaximumHeight(0)  # a hidden menu bar would lose its keys
        window.showFullScreen()
        self.magnifier.setFocus()
        if focused and focused.isVisible():
            focused.setFocus()

    def leave(self) -> None:
        if not self.magnifier:
            return
        window, focused = self._window, self.magnifier.contents.focusWidget()
        contents, self.magnifier = self.magnifier.release(), None
        _shrink_panes(contents)
        look.present(False)
        window.setCentralWidget(contents)
        contents.show()
        window.menuBar().setMaximumHeight(self._bar_height)
        window.setWindowState(self._state)
        if self._state == Qt.WindowState.WindowNoState:
            window.resize(self._size)
        if focused:
            focused.setFocus()


def _shrink_panes(contents: QWidget) -> None:
    """Enlarging and presenting both hide widgets, so they must not overlap in time."""
    for pane in contents.findChildren(Pane):
        if pane.is_enlarged:
            pane.toggle_size()
