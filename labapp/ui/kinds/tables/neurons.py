"""The weights as lines between neurons."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.engine.graph import INPUT
from labapp.project.naming import describe_weight, unit_name
from labapp.ui.drawing.painting import draw_scale, drawn_pixmap, limit_of
from labapp.ui.kinds.tables.diagram import Diagram
from labapp.ui.kinds.tables.wiring import has_diagram
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.views.weights import LEGEND


class NeuronView(View):
    title = "Weights"
    changes_slowly = True
    needs = (TableDataset,)
    diagram: Diagram | None = None

    def why_empty(self, moment: Moment) -> str | None:
        if has_diagram(moment.work):
            return None
        return "This draws only layers of flat lists. Choose Weight maps instead."

    def rebuild(self, moment: Moment) -> None:
        self.diagram = None
        self.note = "hover for values"

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        room = rect.adjusted(2, 2, -2, -LEGEND - 2)
        if self.diagram is None or self.diagram.rect != room:
            self.diagram = Diagram(moment.work, room, largest=max(9, room.height() / 28))
            # The units never move, so they are drawn once.
            ratio = self.devicePixelRatioF()
            self._units = drawn_pixmap(self.size(), self.diagram.draw_units, ratio)
        values = self.diagram.shown_weights(moment.checkpoint.weights)
        limit = limit_of(values[~self.diagram.is_bias])
        self.diagram.draw_lines(painter, values, limit)
        if self.is_exporting:
            self.diagram.draw_units(painter)
        else:
            painter.drawPixmap(0, 0, self._units)
        draw_scale(
            painter, QRectF(rect.center().x() - 80, rect.bottom() - LEGEND, 160, LEGEND), limit
        )

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if self.diagram is None:
            return None
        if unit := self.diagram.unit_at(point):
            id, index = unit.layer_id, unit.unit
            value = moment.trace(self.document.example)[id]["output"].ravel()[index]
            lines = [f"{moment.work.analysis.names[id]}: {unit_name(moment.work, id, index)}"]
            if id in self.diagram.biases:
                lines.append(f"bias b = {moment.checkpoint.weights[id]['b'][index]:.4g}")
            return "\n".join(
                [*lines, f"{'X' if id == INPUT else 'Z'} = {value:.4g} for this example"]
            )
        weight = self.diagram.parameter_at(point)
        return describe_weight(moment.work, *weight[:3]) if weight else None

    def click(self, point: QPointF, moment: Moment) -> None:
        if self.diagram and (
            found := self.diagram.unit_at(point) or self.diagram.parameter_at(point)
        ):
            self.document.choose_layer(found[0])
