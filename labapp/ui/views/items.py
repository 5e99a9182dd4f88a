"""pyqtgraph's curve and points, for plots that are drawn again in every frame."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Slot


class _FillsPlot:
    """Qt asks for an item's bounds many times a frame, and pyqtgraph is slow to work them out."""

    _shown = QRectF()

    @Slot()
    def viewRangeChanged(self: pg.GraphicsObject) -> None:
        self.prepareGeometryChange()
        box = self.getViewBox()
        self._shown = box.viewRect() if isinstance(box, pg.ViewBox) else QRectF()

    def boundingRect(self) -> QRectF:
        return self._shown


class Curve(_FillsPlot, pg.PlotCurveItem):
    pass


class Points(_FillsPlot, pg.ScatterPlotItem):
    pass
