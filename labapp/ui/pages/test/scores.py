"""The held-out score beside the baselines', each with its range."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from labapp.tasks.base import Predictions
from labapp.teaching.score_words import UNTRAINED, meaning, verdict
from labapp.ui.drawing.painting import (
    RIGHT,
    SMALL,
    TOP_LEFT,
    draw_box,
    draw_caption,
    draw_note,
    draw_paragraph,
    draw_text,
    paragraph_height,
    pen,
    tick_step,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.words import counted

VALUE_WIDTH, AXIS_HEIGHT, TICK_WIDTH = 50, 31, 46


class ScoresView(ReportView):
    title = "Held-out score"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setMinimumSize(260, 220)
        self.lines: dict[str, Predictions] = {}
        self._places: list[tuple[QRectF, str]] = []

    def explain(self, network: Predictions, judgement: str) -> str:
        return meaning(network, judgement)

    def refresh(self, moment: Moment) -> None:
        network, baselines = self.report.network, self.examiner.baselines.result or {}
        self.lines = {"this network": network, **baselines}
        self.note = f"all {counted(len(moment.dataset.split.held_out), moment.dataset.noun)}"
        self.figure = network.headline
        judgement = verdict(network, baselines) if self.report.is_trained else UNTRAINED
        self.words = self.explain(network, judgement)
        self.setAccessibleDescription(f"{self.figure}. {self.words}")

    def draw_headline(self, painter: QPainter, rect: QRectF, words_colour: str) -> None:
        colour = look.colours.ink if self.report.is_trained else look.colours.muted
        draw_text(painter, QRectF(rect.left(), 0, rect.width(), 34), self.figure, colour, 26, True)
        draw_paragraph(painter, rect.adjusted(0, 36, 0, 0), self.words, words_colour, TOP_LEFT)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, rect = look.colours, rect.adjusted(5, 0, -5, 0)
        self.draw_headline(painter, rect, colours.warning if self.report.leakage else colours.ink)
        top = 44 + max(paragraph_height(self.words, rect), 45)
        self._draw_ranges(painter, rect.adjusted(0, top, 0, -AXIS_HEIGHT))

    def _draw_ranges(self, painter: QPainter, rect: QRectF) -> None:
        colours, network = look.colours, self.report.network
        metric, ours = network.task.metric, network.estimate()
        names = widest(self.lines, bold=True) + 8
        track = rect.adjusted(names, 0, -VALUE_WIDTH - 8, 0)
        lowest, highest = metric.span(np.ravel([each.estimate() for each in self.lines.values()]))
        extent = highest - lowest

        def x(value: float) -> float:
            return track.left() + track.width() * (max(value, lowest) - lowest) / extent

        step = tick_step(extent * TICK_WIDTH / max(track.width(), TICK_WIDTH))
        for count in range(math.ceil(lowest / step - 1e-6), math.floor(highest / step + 1e-6) + 1):
            tick = count * step
            painter.fillRect(QRectF(round(x(tick)), rect.top(), 1, rect.height()), colours.line)
            draw_note(painter, QRectF(x(tick) - 20, rect.bottom() + 1, 40, 14), metric.tick(tick))
        legend = f"dot: {metric.label} · bar: its 95% range"
        draw_caption(painter, rect.adjusted(0, 0, 0, 30), legend, 14)

        if ours.has_range:  # carried down the chart, so that any overlap shows
            band = QColor(colours.accent)
            band.setAlphaF(0.16)
            left, right = x(ours.low), x(ours.high)
            painter.fillRect(QRectF(left, rect.top(), max(right - left, 1), rect.height()), band)
        height = rect.height() / len(self.lines)
        self._places = []
        for index, (name, result) in enumerate(self.lines.items()):
            line = QRectF(rect.left(), rect.top() + index * height, rect.width(), height)
            self._places.append((line, name))
            is_ours, score, middle = result is network, result.estimate(), line.center().y()
            colour = colours.accent if is_ours else colours.muted
            draw_text(painter, line, name, bold=is_ours)
            draw_text(painter, line, metric.text(score.value), bold=is_ours, align=RIGHT)
            if score.has_range:
                bar = QRectF(x(score.low), middle - 2, x(score.high) - x(score.low), 4)
                draw_box(painter, bar, colour, 2)
            if score.value >= lowest - 0.01:
                dot = QRectF(x(score.value) - 4, middle - 4, 8, 8)
                draw_box(painter, dot, colour, 4, pen(colours.panel))
            elif score.value < lowest:
                draw_text(painter, line.adjusted(names, 0, 0, 0), "← far lower", colour, SMALL)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for line, name in self._places:
            if line.contains(point) and (result := self.lines.get(name)):
                return f"{name}: {result.headline}\n{meaning(result)}"
        return None
