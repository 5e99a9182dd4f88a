"""A plot's axis, whose numbers and names keep clear of each other."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF

from labapp.tasks import Metric
from labapp.ui.drawing.painting import SMALL, short_names, tick_step, widest
from labapp.ui.drawing.theme import font
from labapp.words import brief

WIDEST_NAME = 64  # pixels that a name below a plot may claim from its neighbours


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.metric: Metric | None = None  # if the axis shows a score
        self.title = ""
        self.names: Sequence[str] = ()  # of evenly spaced places, instead of numbers
        self.places: Sequence[float] = ()
        self._size = SMALL
        self._named: object = None
        self._length = 0.0
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(SMALL), maxTextLevel=0, maxTickLevel=0, tickTextOffset=4)
        self.setStyle(hideOverlappingLabels=True)

    def boundingRect(self) -> QRectF:
        """With a margin, or the ticks at the ends would have no numbers."""
        inside: QRectF = super().boundingRect()
        return inside.adjusted(-8, -6, 8, 6)

    def name_places(self, names: Sequence[str], step: int = 1) -> None:
        """Names for 0, `step`, 2 `step` and so on. With none, the axis is numbered."""
        self.names, self.places, self._named = names, range(0, step * len(names), step), None
        self.setTicks(None)

    def fit(self, length: float, breadth: float, size: int) -> list[str]:
        """Returns its labels. Where names are crowded, only some of them are shown."""
        self._length = length
        if size != self._size:
            self._size = size
            self.setStyle(tickFont=font(size))
        if self.names and self._named != (length, breadth, size):
            self._named, slot = (length, breadth, size), max(length, 1) / len(self.names)
            is_below = self.orientation == "bottom"
            needed = min(widest(self.names, size), WIDEST_NAME) + 6 if is_below else size + 2
            every = math.ceil(needed / slot)
            room = slot * every - 6 if is_below else breadth
            short = short_names(self.names[::every], room, size)
            self.setTicks([list(zip(self.places[::every], short, strict=True))])
        if self._tickLevels is not None:
            return [text for level in self._tickLevels for _, text in level]
        levels = self.tickValues(*self.range, length)
        return [text for step, values in levels for text in self.tickStrings(values, 1, step)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:.3g}" for value in values]
        text = self.metric.tick if self.metric else _tick
        return [text(round(value / spacing) * spacing if spacing else value) for value in values]

    def logTickValues(self, low: float, high: float, size: float, usual: Any) -> Any:
        step = max(1, math.ceil((high - low) * 2 * self._size / max(size, 1)))
        return [(step, list(range(math.ceil(low), math.floor(high) + 1, step)))]

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        size = self._length or size  # or it may draw other numbers than those that were given room
        room = self._size * (5.6 if self.orientation == "bottom" else 3)
        least = abs(high - low) * min(room / max(size, 1), 0.4) or 1
        return [(tick_step(least), 0)]


def _tick(value: float) -> str:
    if abs(value) >= 1e9:
        return brief(value, 2).replace("+", "")
    if abs(value) >= 1e7:
        return f"{value / 1e6:g}M"
    if abs(value) >= 1e4:
        return f"{value / 1e3:g}k"
    return f"{value + 0.0:.6g}"
