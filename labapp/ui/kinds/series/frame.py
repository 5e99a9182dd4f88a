"""Lines and bands against time, as the cards, the tiles and the views all draw them."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import Colour, draw_dot, pen
from labapp.ui.drawing.theme import look
from labapp.ui.views.base import Span
from labapp.ui.views.scatter import faded

DOTS_FROM, THICK_FROM = 7, 2  # pixels from one step to the next
FAR = 20_000  # pixels; Qt is very slow to draw a line to a point that is much further out


def envelope(steps: Array, values: Array, stretches: int) -> tuple[Array, Array]:
    """The lowest and the highest value of each stretch, so that no peak is lost."""
    if len(values) <= 2 * stretches:
        return steps, values
    starts = np.linspace(0, len(values), stretches, endpoint=False).astype(int)
    ends = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return steps[starts].repeat(2), ends.ravel()


@dataclass(frozen=True)
class Frame:
    """`across` counts time steps. A value that is NaN leaves a gap."""

    painter: QPainter
    rect: QRectF
    across: Span
    up: Span

    def x(self, steps: Array | float) -> Array:
        share = (np.asarray(steps) - self.across[0]) / (self.across[1] - self.across[0])
        return np.clip(self.rect.left() + share * self.rect.width(), -FAR, FAR)

    def y(self, values: Array | float) -> Array:
        share = (np.asarray(values) - self.up[0]) / (self.up[1] - self.up[0] or 1)
        return np.clip(self.rect.bottom() - share * self.rect.height(), -FAR, FAR)

    def line(
        self, steps: Array, values: Array, colour: Colour, width: float = 1.6, dashed: bool = False
    ) -> None:
        painter, apart = self.painter, self.rect.width() / (self.across[1] - self.across[0])
        steps, values = envelope(steps, values, int(abs(self.rect.width())) + 1)
        x, y = self.x(steps), self.y(values)
        is_known = np.pad(~np.isnan(y), 1)
        if not is_known.any():
            return
        stroke = pen(colour, width if apart >= THICK_FROM else 1, dashed)
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        if dashed or stroke.widthF() <= 1:
            painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), stroke)
        else:  # a wide path is slow to fill
            pieces = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
            painter.setPen(stroke)
            joined = pieces[is_known[1:-2] & is_known[2:-1]]
            painter.drawLines([QLineF(*piece) for piece in joined.tolist()])
        is_dot = is_known[1:-1] & ((apart >= DOTS_FROM) | ~(is_known[:-2] | is_known[2:]))
        self.dots(steps[is_dot], values[is_dot], colour, 2 if apart >= DOTS_FROM else 1.2)

    def dots(
        self, steps: Array, values: Array, colour: Colour, radius: float, hollow: bool = False
    ) -> None:
        fill, outline = (look.colours.panel, pen(colour, 1.4)) if hollow else (colour, None)
        for x, y in zip(self.x(steps).tolist(), self.y(values).tolist(), strict=True):
            if not np.isnan(y):
                draw_dot(self.painter, QPointF(x, y), radius, fill, outline)

    def band(self, steps: Array, low: Array, high: Array, colour: Colour) -> None:
        is_known = np.isfinite(low) & np.isfinite(high)
        if is_known.sum() > 1:
            x = self.x(np.append(steps[is_known], steps[is_known][::-1]))
            y = self.y(np.append(low[is_known], high[is_known][::-1]))
            self.painter.fillPath(pg.arrayToQPath(x, y), faded(colour, 0.2))

    def shade(self, first: int, last: int, colour: Colour, opacity: float) -> None:
        """From half a step before the first to half a step after the last."""
        left, right = float(self.x(first - 0.5)), float(self.x(last + 0.5))
        box = QRectF(left, self.rect.top(), max(right - left, 1.5), self.rect.height())
        self.painter.fillRect(box, faded(colour, opacity))
