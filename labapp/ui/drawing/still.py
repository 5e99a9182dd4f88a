"""The part of a live drawing that seldom changes, kept as a picture. Text is slow to draw."""

from collections.abc import Callable

from PySide6.QtGui import QPaintEngine, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from labapp.ui.drawing.painting import drawn_pixmap
from labapp.ui.drawing.theme import look


class Still:
    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        self._basis: object = None
        self._picture: QPixmap | None = None

    def draw(self, painter: QPainter, draw: Callable[[QPainter], None], *basis: object) -> None:
        """`basis` is all that the drawing depends on, besides the widget's size and the theme."""
        size, ratio = self._widget.size(), self._widget.devicePixelRatioF()
        is_pixels = painter.paintEngine().type() == QPaintEngine.Type.Raster
        is_sharp = is_pixels and painter.deviceTransform().m11() == ratio and not look.paper_ratio
        basis = (*basis, size, ratio, look.colours)
        if not is_sharp or basis != self._basis:  # it is kept once it has held still for a frame
            self._basis, self._picture = basis, None
            draw(painter)
            return
        if self._picture is None:
            self._picture = drawn_pixmap(size, draw, ratio)
        painter.drawPixmap(0, 0, self._picture)
