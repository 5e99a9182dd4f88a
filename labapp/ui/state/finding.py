"""Works something out from the open work in the background, and keeps up while it trains."""

from collections.abc import Callable
from typing import Generic

from PySide6.QtCore import QObject, Signal

from labapp.background import Result
from labapp.project.work import Work
from labapp.throttle import SHARE_OF_TIME, Throttle
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher

LEAST_REST = 0.2  # seconds; numbers that change faster cannot be read


class Finding(QObject, Generic[Result]):
    changed = Signal()

    def __init__(
        self,
        document: Document,
        work_out: Callable[[Work], Result],
        needs_network: bool = True,
        needs_threshold: bool = False,
    ) -> None:
        super().__init__(document)
        self._document, self._work_out, self._needs_network = document, work_out, needs_network
        self._needs_threshold = needs_threshold
        self._watcher = Watcher(self)
        self._asked: Work | None = None
        self._found: tuple[Work, Result] | None = None
        self._throttle = Throttle(least=LEAST_REST, share=SHARE_OF_TIME)

    @property
    def result(self) -> Result | None:
        """It may be a few steps of training behind, but is never about other data or layers."""
        return self._found[1] if self._found and self._is_alike(self._found[0]) else None

    @property
    def is_current(self) -> bool:
        return self._found is not None and self._is_same(self._found[0])

    def _is_alike(self, other: Work) -> bool:
        work = self._document.work
        if other.dataset is not work.dataset:
            return False
        if self._needs_network:
            return other.plan == work.plan
        return other.task.policy.code_size == work.task.policy.code_size  # PCA follows the code

    def _is_same(self, other: Work) -> bool:
        work = self._document.work
        if self._needs_threshold and other.project.threshold != work.project.threshold:
            return False
        same_weights = other.checkpoint is work.checkpoint
        return self._is_alike(other) and (same_weights or not self._needs_network)

    def catch_up(self) -> None:
        work = self._document.work
        if not len(work.dataset.split.held_out) or (self._needs_network and not work.checkpoint):
            return
        if self._asked and self._is_same(self._asked):
            return
        # Starting again for every frame of training would mean never finishing.
        must_wait = self._watcher.is_busy or not self._throttle.is_due
        if self._document.is_training and must_wait and self._asked and self._is_alike(self._asked):
            return

        def take(result: Result) -> None:
            self._found = work, result
            self.changed.emit()
            self._throttle.end()

        self._asked = work
        self._throttle.begin()
        self._watcher.ask(lambda: self._work_out(work), take)
