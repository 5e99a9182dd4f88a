"""Makes the pages while the student does nothing, so that a first visit is as quick as any other."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from labapp.background import gate
from labapp.ui.pages.stack import PageStack
from labapp.ui.state.document import Document

QUIET_MS, BETWEEN_MS = 400, 25  # since the last change to the document; between two slices


class WarmUp(QObject):
    def __init__(self, pages: PageStack, document: Document) -> None:
        super().__init__(pages)
        self._pages, self._document = pages, document
        self._slices: Iterator[None] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    @property
    def is_working(self) -> bool:
        return self._slices is not None

    def start(self) -> None:
        """From now on, it also makes the parts for each new kind of data."""
        self._document.edited.connect(self._begin_again)
        self._document.changed.connect(self._wait)
        self._begin_again()

    def _begin_again(self) -> None:
        self._slices = self._pages.prepare()
        self._wait()

    def _wait(self) -> None:
        if self._slices:
            self._timer.start(QUIET_MS)

    def _go_on(self) -> None:
        is_in_use = QApplication.activeModalWidget() or QApplication.mouseButtons().value
        if is_in_use or self._document.is_training or not self._pages.isVisible():
            self._wait()
            return
        with gate.held():
            for _ in self._slices or ():
                self._timer.start(BETWEEN_MS)
                return
        self._slices = None
