"""The whole series, its parts, and the window that slides along it. It needs no network."""

import numpy as np

from labapp.data.tables.plane import padded
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.kinds.series.time_view import TimeView, end_of


def part_looks() -> dict[str, tuple[str, str]]:
    colours = look.colours
    return {
        "unused": ("unused", colours.faint),
        "train": ("training", colours.muted),
        "validation": ("validation", colours.good),
        "held_out": ("held out", colours.held_out),
    }


class HistoryView(TimeView):
    title = "The series"
    zooms = True

    def sync(self) -> None:
        basis, chosen = (self.dataset, look.colours), (self.document.example,)
        if not self.isVisible() or (basis, chosen) == (self._built, self._refreshed):
            return
        if self.suits(self.document.work):
            self.reason, self._refreshed = None, chosen
            if basis != self._built:
                self._built = basis
                self._start()
            self.follow_example()
            steps = self.steps_in_sight
            self.show_steps(padded(self.past.values[steps] if len(steps) else self.past.values))
        else:
            self.reason, self._built = "This view is for a forecast.", ()
        self.redraw()
        self.noted.emit(self.note)

    def _start(self) -> None:
        dataset, colours = self.dataset, look.colours
        self.start_plot()
        self.set_whole(0, len(dataset.values) - 1)
        self.note = "click to choose a window · scroll to zoom" * (not self.is_exporting)
        parts = (each for name, each in part_looks().items() if name in self.past.parts)
        self.plot.key = [(f"— {name}", colour) for name, colour in parts]
        self.plot.key += [("■ window", colours.accent), ("■ to predict", colours.warning)]
        if len(dataset.split.sealed):
            self.plot.key.append(("■ sealed", colours.faint))

    def draw_marks(self, frame: Frame) -> None:
        dataset, past, colours, steps = self.dataset, self.past, look.colours, self.steps_in_sight
        if len(dataset.split.sealed):
            frame.shade(len(past.values), len(dataset.values) - 1, colours.faint, 0.3)
        for name, (first, last) in past.parts.items():
            own = steps[np.searchsorted(steps, first) : np.searchsorted(steps, last + 1)]
            frame.line(own, past.values[own], part_looks()[name][1])
        if (end := end_of(dataset, self.document.example)) is not None:
            first, last = end + 1 - dataset.encoder.window, end + dataset.choice.horizon
            frame.shade(first, end, colours.accent, 0.2)
            frame.shade(end + 1, last, colours.warning, 0.4)
            window = np.arange(max(first, 0), min(end + 1, len(past.values)))
            frame.line(window, past.values[window], colours.accent, 2)
