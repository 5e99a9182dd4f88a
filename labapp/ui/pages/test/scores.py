"""The held-out score beside the baselines', each with its range."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.tasks.base import Predictions
from labapp.teaching.score_words import UNTRAINED, meaning, on_baselines, verdict
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    TOP_LEFT,
    draw_box,
    draw_caption,
    draw_note,
    draw_paragraph,
    draw_text,
    fitting_size,
    paragraph_height,
    pen,
    tick_step,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView
from labapp.ui.state.baselines import loss_metric
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.words import counted

HEADLINE, AXIS_HEIGHT, TICK_WIDTH, TALLEST_LINE = 44, 31, 46, 56
LOSS_WIDTH, COLUMN_NAMES = 56, 12


class ScoresView(GrowingView):
    title = "Held-out score"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setMinimumSize(260, 220)
        self.lines: dict[str, Predictions] = {}
        self._places: list[tuple[QRectF, str]] = []

    def refresh(self, moment: Moment) -> None:
        network, baselines = self.report.network, self.examiner.baselines.result or {}
        self.lines = {"this network": network, **baselines}
        self.note = f"all {counted(len(moment.dataset.split.held_out), moment.dataset.noun)}"
        self.figure = network.headline
        judgement = verdict(network, baselines) if self.report.is_trained else UNTRAINED
        self.words = meaning(network, judgement)
        if self.report.is_trained:
            self.words = f"{self.words} {on_baselines(network.task, baselines)}".strip()
        self.needed_height = 380 if loss_metric(network.task) else GrowingView.needed_height
        if network.task.cut:
            self.words += " The baselines do not use it."
        self.setAccessibleDescription(f"{self.figure}. {self.words}")

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, rect = look.colours, rect.adjusted(5, 0, -5, 0)
        colour = colours.ink if self.report.is_trained else colours.muted
        size = fitting_size(self.figure, rect.width(), (34, 28, 22, 16), bold=True)
        headline = QRectF(rect.left(), 0, rect.width(), HEADLINE)
        draw_text(painter, headline, self.figure, colour, size, bold=True)
        colour = colours.warning if self.report.leakage else colours.ink
        draw_paragraph(painter, rect.adjusted(0, HEADLINE, 0, 0), self.words, colour, TOP_LEFT)
        top = HEADLINE + 8 + max(paragraph_height(self.words, rect), 45)
        chart = rect.adjusted(0, top, 0, -AXIS_HEIGHT)
        if loss := loss_metric(moment.task):
            names = QRectF(chart.left(), chart.top() - 4, chart.width(), 14)
            draw_note(painter, names, loss.label, RIGHT)
            draw_note(
                painter, names.adjusted(0, 0, -LOSS_WIDTH, 0), moment.task.metric.label, RIGHT
            )
            chart.adjust(0, COLUMN_NAMES, 0, 0)
        chart.setHeight(min(chart.height(), TALLEST_LINE * len(self.lines)))
        self._draw_ranges(painter, chart)

    def _draw_ranges(self, painter: QPainter, rect: QRectF) -> None:
        colours, network = look.colours, self.report.network
        # A perplexity grows so fast with the loss that one weak baseline would crowd all the rest.
        headline, loss = network.task.metric, loss_metric(network.task)
        metric = loss or headline
        ours, scores = network.estimate(metric), [e.estimate(metric) for e in self.lines.values()]
        track, height = rect.adjusted(14, 0, -14, 0), rect.height() / len(self.lines)
        lowest, highest = metric.span(np.ravel(scores))
        if loss and (best := min(each.value for each in scores)) > 0:
            lowest = math.floor(1.8 * best) / 2
        extent = highest - lowest

        def x(value: float) -> float:
            return track.left() + track.width() * (max(value, lowest) - lowest) / extent

        step = tick_step(extent * TICK_WIDTH / max(track.width(), TICK_WIDTH))
        for count in range(math.ceil(lowest / step - 1e-6), math.floor(highest / step + 1e-6) + 1):
            tick = count * step
            painter.fillRect(QRectF(round(x(tick)), rect.bottom() - 4, 1, 4), colours.edge)
            draw_note(painter, QRectF(x(tick) - 20, rect.bottom() + 1, 40, 14), metric.tick(tick))
        legend = f"dot: {metric.label} · bar: its 95% range"
        draw_caption(painter, rect.adjusted(0, 0, 0, 30), legend, 14)

        if ours.has_range:  # carried down the chart, so that any overlap shows
            band = QColor(colours.accent)
            band.setAlphaF(0.16)
            left, right = x(ours.low), x(ours.high)
            painter.fillRect(QRectF(left, rect.top(), max(right - left, 1), rect.height()), band)
        self._places = []
        for index, (name, result) in enumerate(self.lines.items()):
            line = QRectF(rect.left(), rect.top() + index * height, rect.width(), height)
            self._places.append((line, name))
            is_ours, score = result is network, scores[index]
            colour = colours.accent if is_ours else colours.muted
            middle = line.center().y() + min(height / 2 - 4, 10)
            words, size = QRectF(line.left(), middle - 21, line.width(), 16), 12 + (height > 36)
            draw_text(painter, words, name, size=size, bold=is_ours)
            draw_text(painter, words, metric.text(score.value), None, size, is_ours, RIGHT)
            if loss:
                beside, figure = words.adjusted(0, 0, -LOSS_WIDTH, 0), result.estimate().value
                draw_text(painter, beside, headline.text(figure), None, size, is_ours, RIGHT)
            painter.fillRect(QRectF(track.left(), middle - 0.5, track.width(), 1), colours.line)
            if score.has_range:
                bar = QRectF(x(score.low), middle - 2, x(score.high) - x(score.low), 4)
                draw_box(painter, bar, colour, 2)
            if score.value >= lowest - 0.01:
                dot = QRectF(x(score.value) - 4, middle - 4, 8, 8)
                draw_box(painter, dot, colour, 4, pen(colours.panel))
            elif score.value < lowest:
                draw_note(painter, words.translated(0, 14), "← far lower", LEFT)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for line, name in self._places:
            if line.contains(point / self.zoom) and (result := self.lines.get(name)):
                return f"{name}: {result.headline}\n{meaning(result)}"
        return None
