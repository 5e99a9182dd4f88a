"""A view whose picture takes too long for one frame, and so is worked out a slice at a time."""

import time
from collections.abc import Iterator

from PySide6.QtCore import QTimer

from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.plot import PlotView

SLICE_AT_REST, SLICE_IN_TRAINING = 0.015, 0.003  # seconds
PAUSE_IN_TRAINING_MS = 30


class GradualView(PlotView):
    needs_rows = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job: Iterator[None] | None = None
        self._wanted: Moment | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    @property
    def is_working(self) -> bool:
        return self._job is not None or self._wanted is not None

    def work_out(self, moment: Moment) -> Iterator[None]:
        """Yields wherever it may be put aside, and ends by showing its result."""
        raise NotImplementedError

    def rebuild(self, moment: Moment) -> None:
        self._job = None

    def refresh(self, moment: Moment) -> None:
        """A job under way is finished first, or a running network would never be shown."""
        self._wanted = moment
        if not self._timer.isActive():
            self._go_on()

    def _go_on(self) -> None:
        if not self.isVisible() or self.excuse:
            self._job, self._wanted, self._refreshed = None, None, ()
            return
        if self._job is None and self._wanted:
            self._job, self._wanted = self.work_out(self._wanted), None
        training = self.document.is_training
        deadline = time.perf_counter() + (SLICE_IN_TRAINING if training else SLICE_AT_REST)
        for _ in self._job or ():
            if time.perf_counter() > deadline:
                break
        else:
            self._job = None
            self.redraw()
        if self.is_working:
            self._timer.start(PAUSE_IN_TRAINING_MS if training else 0)
