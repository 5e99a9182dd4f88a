"""The data as a scatter plot, which for made-up points is also something to paint on."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QWidget

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.generated import CLASS_NAMES, repainted
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.project.naming import caption
from labapp.project.table_edits import with_table
from labapp.project.work import Work
from labapp.ui.drawing.painting import draw_box, drawn_pixmap
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.plane import PlaneView
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.widgets.parts import STRETCH, button, one_of, row

DAB_SPACING = 9  # pixels
SPRAY = 0.09  # in the data's units, as is the eraser
ERASER = 0.3
CHOOSE, ERASE = -2, -3  # the brushes that are not a class


def can_paint(dataset: TableDataset) -> bool:
    choice, names = dataset.choice, [each.name for each in dataset.table.columns]
    return (
        choice.recipe is not None
        and [*choice.features, *choice.predicted] == names
        and len(choice.predicted) == 1
    )


class Brushes(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tools = {CHOOSE: "Pick"} | dict(enumerate(CLASS_NAMES)) | {ERASE: "Erase"}
        buttons = [
            button(name, lambda: None, "small", "Drag on the plot to paint" if id >= 0 else "")
            for id, name in tools.items()
        ]
        self.group = one_of(self, *buttons)
        for id, tool in zip(tools, buttons, strict=True):
            self.group.setId(tool, id)
        self.setLayout(row(*self.group.buttons(), STRETCH, gap=3))

    def suit(self, dataset: TableDataset) -> None:
        self.setVisible(can_paint(dataset))
        for index, name in enumerate(CLASS_NAMES):
            tool = self.group.button(index)
            tool.setVisible(index <= len(dataset.classes) or name in dataset.classes)
            tool.setText(name if dataset.classes else "Paint")
            box, colour = QRectF(6, 6, 20, 20), brush_colour(dataset, index)
            draw = partial(draw_box, rect=box, fill=colour, radius=10)
            tool.setIcon(QIcon(drawn_pixmap(QSize(32, 32), draw)))


def brush_colour(dataset: TableDataset, index: int) -> str:
    """The colour that this class has, or would take if it were painted now."""
    if not dataset.classes:
        return look.colours.muted
    name = CLASS_NAMES[index]
    return look.class_colour(sorted({*dataset.classes, name}).index(name)).name()


class PointsView(PlaneView):
    title = "Scatter plot"
    needs_rows = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.brushes = Brushes()
        self._dabs: list[tuple[float, float]] = []
        self._last_dab: QPointF | None = None
        self._spray = np.random.default_rng()
        layout = self.layout()
        assert layout is not None
        layout.addWidget(self.brushes)
        layout.setSpacing(2)

    def moment(self) -> Moment | None:
        """The data can be looked at while the student's network is broken."""
        if moment := self.document.moment:
            return moment
        work = self.document.work
        graph = Graph.chain(LAST_DENSE, output=work.task.goal.usual_output)
        plain = Work(work.project.changed(graph=graph, borrowed=None), work.dataset).reset()
        return Moment(plain) if plain.checkpoint else None

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        dataset = self.dataset
        self.brushes.suit(dataset)
        recipe = dataset.choice.recipe
        if recipe and recipe.pattern == "painted" and self.brushes.group.checkedId() == CHOOSE:
            self.brushes.group.button(0).setChecked(True)
        classes, parts = self.key_to_points(dataset)
        has_brushes = can_paint(dataset) and not self.is_exporting  # they name their classes
        self.plot.key += [] if has_brushes else classes
        self.plot.extras = [parts]
        self._stroke = self.plot.add(pg.ScatterPlotItem(pen=None))  # the points being painted

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        row = self.row_at(point)
        return None if row is None else caption(moment.dataset, moment.dataset.example(row))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        painting = self.brushes.isVisible() and self.brushes.group.checkedId() != CHOOSE
        if painting and event.button() == Qt.MouseButton.LeftButton:
            self._dab(event.position(), 0)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._last_dab is None:
            super().mouseMoveEvent(event)
        elif (event.position() - self._last_dab).manhattanLength() >= DAB_SPACING:
            self._dab(event.position(), SPRAY)

    def _dab(self, point: QPointF, spread: float) -> None:
        self._last_dab, brush = point, self.brushes.group.checkedId()
        if at := self.plot.value_at(point):
            x, y = (at.x(), at.y()) + (spread if brush >= 0 else 0) * self._spray.standard_normal(2)
            self._dabs.append((y, x) if self.axes[0].index == 1 else (x, y))
            size = 2 * ERASER / self.plot.box.viewPixelSize()[1] if brush == ERASE else 7
            colour = look.colours.line if brush == ERASE else brush_colour(self.dataset, brush)
            self._stroke.addPoints([x], [y], size=size, brush=colour)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dabs, self._dabs, self._last_dab = np.array(self._dabs), [], None
        if len(dabs):
            self._stroke.clear()
            work, dataset, brush = self.document.work, self.dataset, self.brushes.group.checkedId()
            table = repainted(dataset.table, dabs, None if brush == ERASE else brush, ERASER)
            if table.rows != dataset.table.rows:
                self.document.rework(
                    "Paint points", lambda: with_table(work, table, dataset.choice)
                )
