"""The training loss as a landscape over two weights, and the path that training took across it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter
from PySide6.QtWidgets import QMenu

from labapp.engine.arrays import Array, NetworkWeights
from labapp.project.naming import unit_name
from labapp.project.parameters import ParameterRef, index_in
from labapp.project.work import Work
from labapp.training.health import mean_gradients
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    SMALL,
    as_image,
    draw_note,
    draw_text,
    packed,
    plot_pen,
    rgb,
    round_up,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Span, training_rows
from labapp.ui.views.gradual import GradualView
from labapp.ui.views.plot import Backdrop
from labapp.ui.widgets.parts import menu_text
from labapp.words import brief

COARSE, FINE = 13, 25  # points along a side, while training and at rest
ROWS = 256
BANDS, PIXELS = 12, 240  # of colour, which read like the contours of a map; along a side
LEGEND = 18
MOST_IN_MENU = 64


def _label(weight: ParameterRef, work: Work) -> str:
    place = ", ".join(str(index + 1) for index in weight.index)
    return f"{work.analysis.names[weight.layer_id]}: {weight.name}[{place}]"


def steepest_two(work: Work, rows: Array) -> list[ParameterRef]:
    """The weights with the largest gradients at the start of the run. Biases come last."""
    network = work.rewound(work.timeline.checkpoints[0]).network()
    found = []
    for id, gradients in mean_gradients(network, work.task, rows).items():
        for name, gradient in gradients.items():
            sizes = np.abs(np.nan_to_num(gradient.ravel()))
            is_bias = name not in work.analysis.stages[id].weight_names
            for flat in sizes.argpartition(-min(2, sizes.size))[-2:]:
                found.append((is_bias, -sizes[flat], id, name, index_in(gradient.shape, flat)))
    return [ParameterRef(id, name, index) for *_, id, name, index in sorted(found)[:2]]


class SurfaceView(GradualView):
    title = "Loss surface"
    runs_batches = True
    rows_shown = "train"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setContentsMargins(0, 0, 0, LEGEND)
        self.axes: list[ParameterRef] = []

    def why_empty(self, moment: Moment) -> str | None:
        return "A surface needs two weights." if moment.network.parameters.size < 2 else None

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        work, colours = moment.work, look.colours
        self._rows = training_rows(moment, ROWS, passes=8)
        fits = self.wanted and all(each.exists_in(moment.network.weights) for each in self.wanted)
        self.axes = list(self.wanted) if fits else steepest_two(work, self._rows)
        self.note = "a slice: other weights fixed"
        self.plot.start(_label(self.axes[0], work), _label(self.axes[1], work))
        self.losses: Array | None = None  # (up, across)
        self.backdrop: Backdrop | None = None
        self.path = self.plot.add_live_curve(colours.ink)
        self.stops = self.plot.add(pg.ScatterPlotItem(size=4, pen=None, brush=colours.ink))
        self.ends = self.plot.add(pg.ScatterPlotItem(size=9, pen=plot_pen(colours.ink, width=1.5)))

    def _place(self, weights: NetworkWeights) -> list[float]:
        return [each.value_in(weights) for each in self.axes]

    def work_out(self, moment: Moment) -> Iterator[None]:
        path = np.array([self._place(each.weights) for each in moment.work.timeline.checkpoints])
        wanted = COARSE if self.document.is_training else FINE
        side = max(7, min(wanted, math.isqrt(moment.affordable(10**6) * 40 // len(self._rows))))
        across, up = (np.linspace(*_span(values), side) for values in path.T)
        network = moment.work.network()  # a copy, whose weights can be moved
        rows = next(moment.dataset.whole_batches(self._rows, len(self._rows)))
        X, (T, mask) = moment.task.inputs(rows), moment.task.targets(rows)
        losses = np.zeros((side, side))
        for row, column in np.ndindex(losses.shape):
            with np.errstate(all="ignore"):
                for weight, value in zip(self.axes, (across[column], up[row]), strict=True):
                    network.weights[weight.layer_id][weight.name][weight.index] = value
                losses[row, column] = network.loss.mean(network.scores(X), T, mask)[0]
            yield
        self.losses, self.grid = np.nan_to_num(losses, nan=1e30, posinf=1e30), (across, up)
        self._show(self.losses, path, self._place(moment.checkpoint.weights))

    def _show(self, losses: Array, path: Array, now: list[float]) -> None:
        across, up = ((float(each[0]), float(each[-1])) for each in self.grid)
        if self.backdrop is not None:
            self.plot.removeItem(self.backdrop)
        self.backdrop = self.plot.add(Backdrop(across, up), z=-1)
        self.backdrop.image = as_image(_banded(losses))
        self.path.setData(*path.T)
        self.stops.setData(pos=path)  # a path that goes to and fro would look like one line
        self.ends.setData(pos=[path[0], now], brush=[look.colours.panel, look.colours.held_out])
        self.plot.show_range(across, up)
        self.update()

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        if self.losses is None:
            return
        colours = look.colours
        line = QRectF(4, rect.bottom() - LEGEND, min(rect.width() - 12, 400), LEGEND)
        scale = line.adjusted(0, 0, -96, 0)
        bar = QRectF(scale.left() + 78, line.center().y() - 4, max(scale.width() - 126, 0), 8)
        fade = QLinearGradient(bar.topLeft(), bar.topRight())
        for share, colour in zip(np.linspace(0, 1, BANDS) ** 2, _palette(), strict=True):
            fade.setColorAt(share, QColor(int(colour)))
        painter.fillRect(bar, fade)
        low = QRectF(line.left(), line.top(), 74, LEGEND)
        draw_note(painter, low, f"loss {brief(self.losses.min())}", RIGHT)
        high = QRectF(bar.right() + 4, line.top(), 48, LEGEND)
        draw_note(painter, high, brief(self.losses.max()), LEFT)
        draw_text(painter, line.adjusted(0, 0, -44, 0), "○ start", colours.ink, SMALL, align=RIGHT)
        draw_text(painter, line, "● now", colours.held_out, SMALL, align=RIGHT)

    def describe_place(self, at: QPointF) -> str | None:
        if self.losses is None:
            return None
        across, up = self.grid
        column, row = np.abs(across - at.x()).argmin(), np.abs(up - at.y()).argmin()
        first, second = (_label(each, self.document.work) for each in self.axes)
        return (
            f"{first} = {brief(across[column])}\n{second} = {brief(up[row])}\n"
            f"training loss {brief(self.losses[row, column])}, with all other weights as they are now"
        )

    def add_options(self, menu: QMenu) -> None:
        work = self.document.work
        if self.reason or work.checkpoint is None:
            return
        for place, title in enumerate(("Across", "Up")):
            choices = menu.addMenu(title)
            for stage in work.analysis.plan():
                for name in stage.parameter_shapes:
                    offer = partial(self._offer, work, place, ParameterRef(stage.id, name, ()))
                    _add_later(choices, f"{work.analysis.names[stage.id]}: {name}", offer)

    def _offer(self, work: Work, place: int, part: ParameterRef, menu: QMenu) -> None:
        """A menu for each of an array's axes: first the unit, and then its input."""
        stage = work.analysis.stages[part.layer_id]
        shape, axis = stage.parameter_shapes[part.name], len(part.index)
        for index in range(min(shape[axis], MOST_IN_MENU)):
            weight = replace(part, index=(*part.index, index))
            owner = stage.sources[0] if axis else stage.id
            is_units = len(shape) <= 2 and work.analysis.stages[owner].shape[-1] == shape[axis]
            text = unit_name(work, owner, index) if is_units else str(index + 1)
            if axis + 1 < len(shape):
                _add_later(menu, text, partial(self._offer, work, place, weight))
            else:
                text = f"from {text}" if axis and is_units else text
                self.offer_axis(menu, text, self.axes, place, weight)


def _add_later(menu: QMenu, text: str, fill: Callable[[QMenu], None]) -> None:
    """A submenu that is filled when it opens, as a network has too many weights to list."""
    submenu = menu.addMenu(menu_text(text))
    submenu.aboutToShow.connect(lambda: fill(submenu) if submenu.isEmpty() else None)


def _span(values: Array) -> Span:
    """Room around the path, in round numbers so that it holds still."""
    low, high = (float(np.clip(each, -1e29, 1e29)) for each in (values.min(), values.max()))
    tick = round_up(max(high - low, 1.5, abs(high) / 1000)) / 2
    return tick * (math.floor(low / tick) - 1), tick * (math.ceil(high / tick) + 1)


def _banded(losses: Array) -> Array:
    """The grid, stretched smoothly to pixels and cut into bands of colour."""
    side = len(losses)
    nearness = 1 - np.abs(np.linspace(0, side - 1, PIXELS)[:, None] - np.arange(side))
    stretch = np.maximum(nearness, 0)
    shares = stretch @ ((losses - losses.min()) / (np.ptp(losses) or 1)) @ stretch.T
    # Bands are narrower near the bottom, where training ends up.
    return _palette().take((np.sqrt(shares) * BANDS).astype(int), mode="clip")


def _palette() -> Array:
    low, high = rgb(look.colours.well), rgb(look.colours.button)
    return packed(low + np.linspace(0, 1, BANDS)[:, None] * (high - low))
