"""While training needs every moment, what changes slowly is drawn less often than each frame."""

from collections.abc import Callable
from operator import is_not

from PySide6.QtCore import QObject, QTimer

from labapp.throttle import Throttle
from labapp.ui.state.document import Document

SPACING = 0.085  # seconds: every third frame
CATCH_UP_MS = 130  # if no frame comes, as happens while training works out its scores


class Paced(QObject):
    """A callback for the document's changes. A call that is put off is always made later."""

    def __init__(self, parent: QObject, document: Document, callback: Callable[[], object]) -> None:
        super().__init__(parent)
        self._document, self._callback = document, callback
        self._throttle = Throttle(least=SPACING)
        self._chosen: tuple[object, ...] = ()
        self._timer = QTimer(self, singleShot=True, interval=CATCH_UP_MS)
        self._timer.timeout.connect(self._call)

    def ask(self) -> None:
        """Only newer weights can wait. An edit or a choice is shown at once."""
        if not self._document.is_hurrying or self._throttle.is_due or self._has_other_choice():
            self._call()
        elif not self._timer.isActive():
            self._timer.start()

    def _choice(self) -> tuple[object, ...]:
        return self._document.project, self._document.example, self._document.layer_id

    def _has_other_choice(self) -> bool:
        return not self._chosen or any(map(is_not, self._choice(), self._chosen))

    def _call(self) -> None:
        self._timer.stop()
        self._throttle.begin()
        self._chosen = self._choice() if self._document.is_hurrying else ()
        self._callback()
