"""Drawings for paper. They use no widget and no theme, so any thread can draw them."""

import math
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPolygonF
from PySide6.QtSvg import QSvgRenderer

from labapp.teaching.handouts.blocks import Chart, Diagram
from labapp.ui.drawing.painting import CENTRE, LEFT, RIGHT, pen, tick_step
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.widgets.formula import formula_svg

SHARPNESS = 6  # about 600 dots to the inch
MOST_POINTS = 600
RADIUS, UNIT_HEIGHT = 15, 35
CURVE_STYLES = {  # they differ in a black and white print too
    "training": (LIGHT.ink, Qt.PenStyle.SolidLine),
    "held out": (LIGHT.held_out, Qt.PenStyle.DashLine),
    "validation": (LIGHT.muted, Qt.PenStyle.DotLine),
}


def paper_font(size: int = 12, bold: bool = False) -> QFont:
    font = QFont("Inter")
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("calt"), 0)  # its variant glyphs cannot be copied out of a PDF
    return font


def write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    align: Qt.AlignmentFlag = CENTRE,
    size: int = 10,
    bold: bool = False,
) -> None:
    painter.setFont(paper_font(size, bold))
    painter.setPen(QColor(LIGHT.ink))
    cut = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
    painter.drawText(rect, align, cut)


def _blank(width: float, height: float) -> tuple[QImage, QPainter]:
    image = QImage(int(width) * SHARPNESS, int(height) * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    image.fill(QColor(LIGHT.panel))
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return image, painter


@lru_cache(maxsize=128)  # a PDF holds a picture once, however many sheets show it
def formula_image(latex: str) -> QImage:
    drawing = QSvgRenderer(formula_svg(latex, 16, LIGHT.ink))
    box = drawing.viewBoxF()
    above = max(-box.top(), 18)  # of the baseline, so that formulas side by side line up
    image, painter = _blank(box.width() + 26, above + max(box.bottom(), 10))
    drawing.render(painter, box.translated(-box.left(), above))
    painter.end()
    return image


@lru_cache(maxsize=1)
def diagram_image(diagram: Diagram) -> QImage:
    step, tallest = 170, max(map(len, diagram.units))
    image, painter = _blank(step * len(diagram.units), tallest * UNIT_HEIGHT + 20)
    columns = [
        [
            QPointF((r + 0.5) * step, 20 + (i + (tallest - len(names) + 1) / 2) * UNIT_HEIGHT)
            for i in range(len(names))
        ]
        for r, names in enumerate(diagram.units)
    ]
    painter.setPen(pen(LIGHT.muted))
    for sources, units in pairwise(columns):
        for source, unit in product(sources, units):
            painter.drawLine(source, unit)
    for caption, names, centres in zip(diagram.captions, diagram.units, columns, strict=True):
        write(painter, QRectF(centres[0].x() - step / 2, 0, step, 16), caption)
        for name, centre in zip(names, centres, strict=True):
            circle = QRectF(centre.x() - RADIUS, centre.y() - RADIUS, 2 * RADIUS, 2 * RADIUS)
            painter.setPen(pen(LIGHT.ink))
            painter.setBrush(QColor(LIGHT.panel))
            painter.drawEllipse(circle)
            write(painter, circle, name, size=11)
    painter.end()
    return image


def chart_image(chart: Chart) -> QImage:
    image, painter = _blank(320, 190)
    plot = QRectF(42, 26, 266, 132)
    values = np.concatenate(list(chart.curves.values()))
    values = values[np.isfinite(values)]
    highest = float(values.max(initial=1e-9))
    if chart.metric and chart.metric.style != "amount":
        highest = max(highest, 1.0)
    step = 0.25 if highest == 1 else tick_step(min(highest, 1e300) / 4)
    top, last = math.ceil(highest / step) * step, float(chart.epochs[-1]) or 1.0

    def at(epoch: float, value: float) -> QPointF:
        share = max(value / top, 0)  # an R² below zero lies along the floor
        return QPointF(
            plot.left() + plot.width() * epoch / last, plot.bottom() - plot.height() * share
        )

    for tick in np.arange(0, top + step / 2, step):
        painter.setPen(pen(LIGHT.line, 0.7))
        painter.drawLine(at(0, tick), at(last, tick))
        text = chart.metric.tick(tick) if chart.metric else f"{tick:.3g}"
        write(painter, QRectF(-6, at(0, tick).y() - 7, 43, 14), text, RIGHT)
    for tick in np.arange(0, last * 1.001, tick_step(last / 5)):
        write(painter, QRectF(at(tick, 0).x() - 30, plot.bottom() + 3, 60, 14), f"{tick:g}")
    write(painter, QRectF(plot.left(), plot.bottom() + 17, plot.width(), 14), "epoch")
    write(painter, QRectF(0, 0, 90, 18), chart.title, LEFT, 12, True)
    left = plot.right() - 76 * len(chart.curves) + 8
    for name, curve in chart.curves.items():
        colour, style = CURVE_STYLES[name]
        line = pen(colour, 1.4)
        line.setStyle(style)
        painter.setPen(line)
        shown = np.flatnonzero(np.isfinite(curve))
        shown = shown[:: -(1 + len(shown) // MOST_POINTS)]
        painter.drawPolyline(QPolygonF([at(chart.epochs[i], curve[i]) for i in shown]))
        painter.drawLine(QPointF(left, 9), QPointF(left + 16, 9))
        write(painter, QRectF(left + 20, 0, 56, 18), name, LEFT)
        left += 76
    painter.end()
    return image
