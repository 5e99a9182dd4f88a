"""Drawings for paper. They use no widget and no theme, so any thread can draw them."""

from functools import lru_cache
from itertools import pairwise, product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from labapp.teaching.handouts.blocks import Diagram
from labapp.ui.drawing.painting import CENTRE, pen
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.widgets.formula import formula_svg

SHARPNESS = 6  # about 600 dots to the inch
RADIUS, UNIT_HEIGHT = 15, 35


def paper_font(size: int = 12, bold: bool = False) -> QFont:
    font = QFont("Inter")
    font.setPixelSize(size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A sign that Inter lacks may come from a maths font, whose usual lines are three times as tall.
    font.setStyleStrategy(QFont.StyleStrategy.PreferTypoLineMetrics)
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
