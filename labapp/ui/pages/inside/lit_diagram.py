"""The neuron diagram with this example's numbers in it, and the part in play lit up."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from labapp.engine.arrays import Array
from labapp.engine.graph import OUTPUT
from labapp.project.naming import describe_weight
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import input_explainer
from labapp.teaching.explainers.explanation import Focus, superscript
from labapp.teaching.trace import Trace
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    draw_box,
    draw_scale,
    draw_text,
    fitting_size,
    limit_of,
    pen,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.diagram import PILL, Diagram, Neurons
from labapp.ui.kinds.tables.wiring import feeds_of, has_weight_lines, lanes_of
from labapp.ui.pages.inside.picture import PassPicture, draw_layer_name, fitted, short, tone_of
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.parts import tip

LEGEND = 16
MOST_FAINT_LINES = 160
MOST_LABELS = 10  # lines that can carry their value without crowding
PIXELS_PER_UNIT = 80  # of a weight, when its line is dragged


class LitDiagram(PassPicture):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__(stepper, "Neuron diagram")
        self.diagram: Diagram | None = None
        self._held: tuple[ParameterRef, float, float] | None = None  # and its value, the mouse's y
        self._dragging = False
        self.setMouseTracking(True)

    def needs(self) -> QSize:
        stacks = lanes_of(feeds_of(self.stepper.trace.work))
        return QSize(130 + (2 * PILL + 8) * len(stacks), 110 + 85 * max(map(len, stacks)))

    def _lay_out(self, trace: Trace) -> Diagram:
        """Of a wide layer it shows the units that put out most, and the one in focus."""
        feeds, stepper = feeds_of(trace.work), self.stepper
        ranks: dict[str, Array] = {}
        for id, sources in feeds.items():
            stage = trace.stage(id)
            if sources and not has_weight_lines(stage) and stage.input_shapes[0] == stage.shape:
                ranks[id] = ranks[sources[0]]  # the same units, so that their wires run level
            else:
                ranks[id] = np.nan_to_num(np.abs(trace.value(id))).ravel()
        ranks[next(reversed(feeds))][:] = np.nan_to_num(trace.Y) + np.nan_to_num(trace.T)
        for id, sources in feeds.items():
            focus = stepper.focus_in(id)
            if has_weight_lines(trace.stage(id)) and focus.source is not None:
                ranks[sources[0]][focus.source] = np.inf
            if id in trace.weighted or id == stepper.step.layer_id:
                ranks[id][focus.unit] = np.inf
        return Diagram(trace.work, self.room.adjusted(2, 0, -2, -LEGEND), 24, ranks)

    def _contents(self, trace: Trace, neurons: Neurons) -> tuple[str, Array | None, bool]:
        """A column's symbol at this step, what it holds, and whether that is a gradient."""
        stepper, here = self.stepper, self.stepper.explainer(neurons.id)
        taken = stepper.steps_taken(here.id)
        has_gradient = here.gradient_record in trace.recorded[here.id]
        if stepper.step.is_backward and has_gradient and any(s.is_backward for s in taken):
            symbol, gradients = here.gradients_shown(None)
            return symbol + superscript(here.r) * (symbol == "δ"), gradients[0], True
        last = next((s for s in reversed(taken) if s.is_forward and s.layer_id != OUTPUT), None)
        if last is None or last.layer_id is None:
            return "", None, False
        if last.kind == "raw":
            return "raw", input_explainer(trace).raw, False
        if last is stepper.step and (own := here.shown_at(last)):
            return own[0], own[1][0], False
        if last.kind == "sum" and (last is stepper.step or here.gives_sums):
            return last.label, here.value("a"), False
        return stepper.explainer(last.layer_id).label, trace.value(last.layer_id).ravel(), False

    def _lit_lines(self, trace: Trace, diagram: Diagram) -> Array:
        """For each line, whether it takes part in this step."""
        step, focus = self.stepper.step, self.stepper.focus
        column, feeds = self.stepper.column_of(focus.layer_id), feeds_of(trace.work)

        def is_lit(line: Focus) -> bool:
            if step.kind == "delta":
                return feeds[line.layer_id] == [column] and line.source == focus.unit
            is_own = step.kind == "gradients" or (step.kind == "sum" and line.unit == focus.unit)
            return step.layer_id is None or (line.layer_id == column and is_own)

        return np.array([is_lit(line) for line in diagram.parameters], bool)

    def draw(self, painter: QPainter) -> None:
        trace, colours = self.stepper.trace, look.colours
        self.diagram = diagram = self._lay_out(trace)
        shows_gradients = self.stepper.step.kind == "gradients"
        lit = self._lit_lines(trace, diagram)
        values = diagram.shown_weights(trace.gradients if shows_gradients else trace.weights)
        limit = limit_of(values[lit if shows_gradients else ~diagram.is_bias])
        painter.setOpacity(0.3 if lit.any() else 0.6)
        weights = diagram.shown_weights(trace.weights)
        sizes = np.abs(weights)
        weak = sizes < np.sort(sizes)[-MOST_FAINT_LINES:].min(initial=np.inf)
        faint = np.where(lit | weak, np.nan, weights)
        diagram.draw_lines(painter, faint, limit_of(weights[~diagram.is_bias]))
        painter.setOpacity(1)
        focus = self.stepper.weight_focus
        chosen = diagram.parameters.index(focus) if focus in diagram.parameters else None
        if chosen is not None:
            painter.setPen(pen(colours.tint, 11))
            painter.drawLine(diagram.lines[chosen])
            lit[chosen] |= not shows_gradients
        is_plain = diagram.is_bias & (
            len(values) <= MOST_LABELS
        )  # or a bias of 0 could not be seen
        painter.setPen(pen(colours.faint))
        painter.drawLines([diagram.lines[n] for n in np.flatnonzero(lit | is_plain)[:60].tolist()])
        diagram.draw_lines(painter, np.where(lit, values, np.nan), limit)
        diagram.draw_frame(painter)
        for neurons in diagram.columns:
            self._draw_column(painter, diagram, neurons)
        everything = len(values) <= MOST_LABELS and not shows_gradients
        labelled = list(range(len(values))) if everything else np.flatnonzero(lit).tolist()
        if len(labelled) > MOST_LABELS:
            labelled = [] if chosen is None else [chosen]
        self._label_lines(painter, diagram, values, labelled)
        self._draw_outputs(painter, trace, diagram)
        legend = QRectF(self.room.center().x() - 50, self.room.bottom() - LEGEND, 160, LEGEND)
        name = "gradient" if shows_gradients else "weight"
        draw_text(painter, legend.translated(-54, 0), name, colours.muted, 11)
        draw_scale(painter, legend, limit)

    def _label_lines(
        self, painter: QPainter, diagram: Diagram, values: Array, which: list[int]
    ) -> None:
        taken = [diagram.box(each, n) for each in diagram.columns for n in range(len(each.units))]
        taken += diagram.biases.values()
        taken += [QRectF(each.x - 16, each.rest - 7, 32, 14) for each in diagram.columns]
        for index in which:
            text = short(values[index])
            box = QRectF(0, 0, text_width(text, SMALL) + 7, 15)
            for along in (0.5, 0.36, 0.64, 0.26, 0.74):
                box.moveCenter(diagram.lines[index].pointAt(along))
                if not any(box.intersects(other) for other in taken):
                    taken.append(box)
                    draw_box(painter, box, look.colours.panel, 4, pen(look.colours.line))
                    draw_text(painter, box, text, size=SMALL, align=CENTRE)
                    break

    def _draw_column(self, painter: QPainter, diagram: Diagram, neurons: Neurons) -> None:
        colours, stepper, trace = look.colours, self.stepper, self.stepper.trace
        label, values, is_gradient = self._contents(trace, neurons)
        in_play = stepper.column_of(neurons.id) == stepper.column_of(stepper.focus.layer_id)
        tone = tone_of(is_gradient) if in_play else None
        half = min(diagram.spacing / 2, neurons.x, self.room.right() - neurons.x)
        above = QRectF(neurons.x - half, neurons.band.top(), 2 * half, 15)
        draw_layer_name(painter, above, trace.work.analysis.names[neurons.id])
        draw_text(painter, above.translated(0, 15), label, tone, 13, True, CENTRE)
        off = trace.stage(neurons.id).layer.units_off
        at_rest = colours.edge if values is None else colours.muted
        for place, unit in enumerate(neurons.units):
            box, is_focus = diagram.box(neurons, place), in_play and unit == stepper.focus.unit
            outline = pen(tone or at_rest, 2.5 if is_focus else 1, unit in off)
            fill = colours.tint if is_focus else colours.panel
            draw_box(painter, box, fill, box.height() / 2, outline)
            text = (
                "off"
                if unit in off
                else ""
                if values is None
                else fitted(values[unit], box.width() - 2, bold=is_focus)
            )
            ink = colours.faint if text in ("0", "off") else colours.ink
            size = fitting_size(text, box.width() - 8, (15, 13, SMALL)[box.height() < 30 :], True)
            draw_text(painter, box, text, ink, size, is_focus, CENTRE)

    def _draw_outputs(self, painter: QPainter, trace: Trace, diagram: Diagram) -> None:
        taken = {step.kind for step in self.stepper.steps[: self.stepper.index + 1]}
        last = diagram.columns[-1]
        if "output" in taken and last.total == len(trace.Y):
            for place, unit in enumerate(last.units):
                box, Y = diagram.below_output(place), f"Y {short(trace.Y[unit])}"
                both = f"{Y}  T {short(trace.T[unit])}"
                text = both if "loss" in taken and trace.has_answer else Y
                draw_text(painter, box, text, look.colours.muted, SMALL)

    def _under(self, point: QPointF) -> tuple[Focus | None, bool]:
        """A unit, a weight or a bias, and whether it is a line."""
        if self.diagram is None:
            return None, False
        unit = self.diagram.unit_at(point)
        line = None if unit else self.diagram.parameter_at(point)
        return unit or line, line is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (focus, is_line), trace = self._under(self.point_of(event)), self.stepper.trace
        if focus and event.button() == Qt.MouseButton.LeftButton:
            self.stepper.choose(focus, is_weight=is_line)
            if is_line:
                parameter, self._dragging = self.stepper.parameter_at(focus), False
                self._held = parameter, parameter.value_in(trace.weights), event.position().y()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            parameter, value, y = self._held
            rise = y - event.position().y()
            self._dragging = self._dragging or abs(rise) > 5
            if self._dragging:
                value = round(value + rise / PIXELS_PER_UNIT, 2)
                self.stepper.set_parameter(parameter, value, self._held)
            return
        (under, is_line), text = self._under(self.point_of(event)), ""
        if under and is_line:
            weight = describe_weight(self.stepper.trace.work, *under[:3])
            text = f"{weight}\nDrag up or down to change it."
        elif under:
            here = self.stepper.explainer(under.layer_id)
            text = f"{here.name}: {here.unit_names[under.unit]}"
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
