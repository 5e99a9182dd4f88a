"""What the page's parts share. The plots show records, so they need no network that can run."""

import time

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QProgressBar, QToolTip

from labapp.project.experiments.duration import WORTH_SAYING, in_words
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.views.plot import PlotView
from labapp.ui.widgets.parts import tip

MEASURED_AFTER = 3  # seconds


class JobBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(maximum=1000, textVisible=False)
        self._share = 0.0
        self._first: tuple[float, float] | None = None  # a time, and the share that was done then

    def note(self, share: float) -> None:
        """A job may call this from its own thread, as it touches no widget."""
        self._share = share
        if share and not self._first:  # starting up says nothing about the speed
            self._first = time.perf_counter(), share

    def time_left(self) -> str:
        """At the speed so far. Empty until that is known, and for a short job."""
        then, done_then = self._first or (time.perf_counter(), 0)
        spent, done = time.perf_counter() - then, self._share - done_then
        if spent < MEASURED_AFTER or done <= 0 or spent / done < WORTH_SAYING:
            return ""
        return f"About {in_words(spent / done * (1 - self._share))} left."

    def show_while(self, is_busy: bool) -> None:
        if not is_busy:
            self._share, self._first = 0, None
        self.setVisible(is_busy)
        self.setValue(round(1000 * self._share))


class RecordView(PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        document.runs.changed.connect(self.sync)

    def subject(self) -> tuple[object, ...]:
        """All that the plot depends on."""
        raise NotImplementedError

    def plot_records(self) -> str | None:
        """Fills the plot, or says why it is empty."""
        raise NotImplementedError

    def sync(self) -> None:
        if self.isVisible() and (basis := (look.colours, *self.subject())) != self._built:
            self._built, self.note = basis, ""
            self.reason = self.plot_records()
            self.redraw()
            self.noted.emit(self.note)

    def moment(self) -> None:
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = None if self.reason else self.plot.value_at(event.position())
        text = "" if at is None else self.describe_place(at)
        QToolTip.showText(event.globalPosition().toPoint(), tip(text or ""), self)
