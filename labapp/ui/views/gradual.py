"""A view whose picture takes too long for one frame, and so is worked out a slice at a time."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer

from labapp.throttle import SHARE_OF_TIME, Throttle
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.plot import PlotView

SLICE_AT_REST, SLICE_IN_TRAINING = 0.015, 0.003  # seconds
LONGEST_GAP = 0.06  # seconds from one slice to the next, in training


class GradualView(PlotView):
    needs_rows = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._steps: Iterator[None] | None = None
        self._wanted: Moment | None = None
        self._slices = Throttle(share=SHARE_OF_TIME, most=LONGEST_GAP)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    @property
    def is_working(self) -> bool:
        return self._steps is not None or self._wanted is not None

    def work_out(self, moment: Moment) -> Iterator[None]:
        """Yields wherever it may be put aside, and ends by showing its result."""
        raise NotImplementedError

    def rebuild(self, moment: Moment) -> None:
        self._steps = None

    def refresh(self, moment: Moment) -> None:
        """The picture under way is finished first, or a running network would never be shown."""
        self._wanted = moment
        if not self._timer.isActive():
            self._go_on()

    def finish(self) -> None:
        while self.is_working:
            self._go_on()

    def _go_on(self) -> None:
        if not self.isVisible() or self.reason:
            self._steps, self._wanted, self._refreshed = None, None, ()
            return
        if self._steps is None and self._wanted:
            self._steps, self._wanted = self.work_out(self._wanted), None
        training = self.document.is_training
        self._slices.begin()
        for _ in self._steps or ():
            if self._slices.cost > (SLICE_IN_TRAINING if training else SLICE_AT_REST):
                break
        else:
            self._steps = None
            self.redraw()
        self._slices.end()
        if self.is_working:
            self._timer.start(self._slices.milliseconds_left if training else 0)
