"""One example of a long sequence takes too long for a frame, so a job runs it through the network."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from labapp.project.work import Work
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.state.moment import VIEW_BUDGET


def is_long(work: Work) -> bool:
    return work.dataset.input_shape.is_sequence and work.analysis.work > VIEW_BUDGET / 2


class Tracer(QObject):
    """The cards and the views share one, and keep their old pictures until it is ready."""

    traced = Signal()
    _done = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._watcher = document, Watcher(self)
        self._asked: object = None
        self._ready: object = None
        self._done.connect(self.traced, Qt.ConnectionType.QueuedConnection)  # never while painting
        document.closing.connect(self._forget)

    @classmethod
    def of(cls, document: Document) -> "Tracer":
        return document.findChild(cls) or cls(document)

    def is_ready(self) -> bool:
        """Whether the chosen example's trace is quick to get. If not, `traced` follows."""
        document, example = self._document, self._document.example
        if not is_long(document.work) or (moment := document.moment) is None:
            return True
        wanted = moment, example
        if wanted != self._asked and not self._watcher.is_busy:
            self._asked, self._ready = wanted, None
            self._watcher.ask(partial(moment.guesses_for, example), self._take, wait=0)
        return wanted == self._ready

    def _take(self, _: object) -> None:
        self._ready = self._asked
        self._done.emit()

    def _forget(self) -> None:
        self._watcher.stop()
        self._asked = self._ready = None
