"""The neuron diagram with this example's numbers in it, and the part in play lit up."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.project.naming import describe_weight
from labapp.project.parameters import ParameterRef
from labapp.teaching.explainers import input_explainer
from labapp.teaching.explainers.explanation import Focus, superscript
from labapp.teaching.trace import Trace
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_scale, draw_text, limit_of, pen
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.diagram import Diagram, Neurons
from labapp.ui.pages.inside.picture import PassPicture, draw_caption, short, tone_of
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.parts import tip

HEADING, LEGEND = 34, 18
MOST_FAINT_LINES = 160
MOST_LABELS = 10  # lines that can carry their value without crowding
PIXELS_PER_UNIT = 80  # of a weight, when its line is dragged


class LitDiagram(PassPicture):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__(stepper, "Neuron diagram", 160)
        self.diagram: Diagram | None = None
        self._held: tuple[ParameterRef, float, float] | None = None  # and its value, the mouse's y
        self._dragging = False
        self.setMouseTracking(True)

    def _lay_out(self, trace: Trace) -> Diagram:
        """Of a wide layer it shows the units that put out most, and the one in focus."""
        ranks = {}
        for id in (trace.stage(trace.weighted[0]).sources[0], *trace.weighted):
            ranks[id] = np.nan_to_num(np.abs(trace.value(id))).ravel()
        if len(trace.Y) == len(ranks[last := trace.weighted[-1]]):
            ranks[last] = np.nan_to_num(trace.Y) + np.nan_to_num(trace.T)
        for before, id in pairwise(ranks):
            focus = self.stepper.focus_in(id)
            ranks[id][focus.unit] = np.inf
            if focus.source is not None and focus.source < len(ranks[before]):
                ranks[before][focus.source] = np.inf
        if self.stepper.step.layer_id == INPUT and INPUT in ranks:
            ranks[INPUT][self.stepper.focus.unit] = np.inf
        room = QRectF(self.rect()).adjusted(2, HEADING, -2, -LEGEND)
        return Diagram(trace.work, room, least_spacing=27, largest=24, ranks=ranks, pills=True)

    def _contents(self, trace: Trace, neurons: Neurons) -> tuple[str, Array | None, bool]:
        """A column's symbol at this step, what it holds, and whether that is a gradient."""
        stepper, here = self.stepper, self.stepper.explainer(self.stepper.column_of(neurons.id))
        taken = stepper.steps_taken(here.id)
        if stepper.step.is_backward and here.weights and any(s.kind == "delta" for s in taken):
            return "δ" + superscript(here.r), here.value("delta"), True
        last = next((s for s in reversed(taken) if s.is_forward and s.layer_id != OUTPUT), None)
        if last is None or last.layer_id is None:
            return "", None, False
        if last.kind == "raw":
            return "raw", input_explainer(trace).raw, False
        if last.kind == "sum" and (last is stepper.step or here.gives_sums):
            return last.label, here.value("a"), False
        return stepper.explainer(last.layer_id).label, trace.value(last.layer_id).ravel(), False

    def _lit_lines(self, trace: Trace, diagram: Diagram) -> Array:
        """For each line, whether it takes part in this step."""
        step, focus = self.stepper.step, self.stepper.focus
        column, lit = self.stepper.column_of(focus.layer_id), []
        for before, after in pairwise(diagram.columns):
            mask = np.full((len(after.units), len(before.units)), step.layer_id is None)
            if after.id == column and step.kind in ("sum", "gradients"):
                mask[:] = step.kind == "gradients"
                mask[np.equal(after.units, focus.unit)] = True
            elif before.id == column and step.kind == "delta":
                mask[:, np.equal(before.units, focus.unit)] = True
            lit.append(mask.ravel())
        return np.concatenate(lit)

    def draw(self, painter: QPainter) -> None:
        trace, colours = self.stepper.trace, look.colours
        self.diagram = diagram = self._lay_out(trace)
        shows_gradients = self.stepper.step.kind == "gradients"
        lit = self._lit_lines(trace, diagram)
        values = diagram.shown_weights(trace.gradients if shows_gradients else trace.weights)
        limit = limit_of(values[lit] if shows_gradients else values)
        painter.setOpacity(0.3 if lit.any() else 0.6)
        weights = diagram.shown_weights(trace.weights)
        weak = np.abs(weights) < np.sort(np.abs(weights))[-MOST_FAINT_LINES:][0]
        diagram.draw_lines(painter, np.where(lit | weak, np.nan, weights), limit_of(weights))
        painter.setOpacity(1)
        chosen = diagram.line_of(*self.stepper.weight_focus)
        if chosen is not None:
            painter.setPen(pen(colours.tint, 11))
            painter.drawLine(diagram.lines[chosen])
            lit[chosen] |= not shows_gradients
        painter.setPen(pen(colours.faint))
        painter.drawLines([diagram.lines[n] for n in np.flatnonzero(lit)[:60].tolist()])
        diagram.draw_lines(painter, np.where(lit, values, np.nan), limit)
        for neurons in diagram.columns:
            self._draw_column(painter, diagram, neurons)
        everything = len(values) <= MOST_LABELS and not shows_gradients
        labelled = list(range(len(values))) if everything else np.flatnonzero(lit).tolist()
        if len(labelled) > MOST_LABELS:
            labelled = [] if chosen is None else [chosen]
        self._label_lines(painter, diagram, values, labelled)
        diagram.draw_names(painter)
        self._draw_outputs(painter, trace, diagram)
        legend = QRectF(self.width() / 2 - 50, self.height() - LEGEND, 160, LEGEND)
        name = "gradient" if shows_gradients else "weight"
        draw_text(painter, legend.translated(-62, 0), name, colours.muted, 11)
        draw_scale(painter, legend, limit)

    def _label_lines(
        self, painter: QPainter, diagram: Diagram, values: Array, which: list[int]
    ) -> None:
        taken: list[QRectF] = []
        is_narrow = diagram.spacing < 110  # only a line's middle is then clear of its units
        places = (0.5, 0.34, 0.66) if is_narrow else (0.34, 0.66, 0.5, 0.24, 0.76)
        for index in which:
            for along in places:
                box = QRectF(0, 0, 10 + 6 * len(text := short(values[index])), 15)
                box.moveCenter(diagram.lines[index].pointAt(along))
                if not any(box.intersects(other) for other in taken):
                    taken.append(box)
                    draw_box(painter, box, look.colours.panel, 4, pen(look.colours.line))
                    draw_text(painter, box, text, size=10, align=CENTRE)
                    break

    def _draw_column(self, painter: QPainter, diagram: Diagram, neurons: Neurons) -> None:
        colours, stepper, trace = look.colours, self.stepper, self.stepper.trace
        label, values, is_gradient = self._contents(trace, neurons)
        in_play = stepper.column_of(neurons.id) == stepper.column_of(stepper.focus.layer_id)
        tone = tone_of(is_gradient) if in_play else None
        above = QRectF(neurons.x - diagram.spacing / 2, 0, diagram.spacing, 16)
        draw_caption(painter, above, trace.work.analysis.names[neurons.id])
        draw_text(painter, above.translated(0, 16), label, tone, 13, True, CENTRE)
        off = trace.stage(neurons.id).layer.units_off
        at_rest = colours.edge if values is None else colours.muted
        for place, unit in enumerate(neurons.units):
            box, is_focus = diagram.box(neurons, place), in_play and unit == stepper.focus.unit
            outline = pen(tone or at_rest, 2.5 if is_focus else 1, unit in off)
            fill = colours.tint if is_focus else colours.panel
            draw_box(painter, box, fill, box.height() / 2, outline)
            text = "off" if unit in off else "" if values is None else short(values[unit])
            ink = colours.faint if text in ("0", "off") else colours.ink
            size = 13 if box.height() > 40 and len(text) < 6 else 11
            draw_text(painter, box, text, ink, size, is_focus, CENTRE)
        diagram.draw_remainder(painter, neurons)

    def _draw_outputs(self, painter: QPainter, trace: Trace, diagram: Diagram) -> None:
        taken = {step.kind for step in self.stepper.steps[: self.stepper.index + 1]}
        last = diagram.columns[-1]
        if "output" in taken and last.total == len(trace.Y):
            left = diagram.rect.right() - diagram.margins[1] + 4
            for unit, y in zip(last.units, last.ys, strict=True):
                text = f"Y {short(trace.Y[unit])}"
                if "loss" in taken and trace.has_answer:
                    text += f"  T {short(trace.T[unit])}"
                box = QRectF(left, y, diagram.margins[1], 13)
                draw_text(painter, box, text, look.colours.muted, 10)

    def _under(self, point: QPointF) -> Focus | None:
        found = self.diagram and (self.diagram.unit_at(point) or self.diagram.weight_at(point))
        return Focus(*found) if found else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        focus, trace = self._under(event.position()), self.stepper.trace
        if focus and event.button() == Qt.MouseButton.LeftButton:
            self.stepper.choose(focus)
            if focus.source is not None:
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
        under, trace, text = self._under(event.position()), self.stepper.trace, ""
        if under and under.source is not None:
            weight = describe_weight(trace.work, under.layer_id, under.unit, under.source)
            text = f"{weight}\nDrag up or down to change it."
        elif under:
            text = self.stepper.explainer(under.layer_id).unit_names[under.unit]
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
