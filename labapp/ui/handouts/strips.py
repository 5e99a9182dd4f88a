"""Cuts a handout's blocks into strips, between which a page may end."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from labapp.teaching.handouts.blocks import (
    Beside,
    Block,
    Chart,
    Diagram,
    Maths,
    Picture,
    Table,
    Text,
)
from labapp.ui.drawing.painting import pen
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.files.picture_files import PICTURE_SCALE
from labapp.ui.handouts.figures import (
    CHART_HEIGHT,
    diagram_height,
    draw_chart,
    draw_diagram,
    paper_font,
)
from labapp.ui.widgets.formula import formula_svg

GAP, PADDING = 20, 6
SHARPNESS = 6  # about 600 dots to the inch
CELL_SIZE, LONGEST_CELL, TALLEST_PICTURE = 11, 500, 380
BOX_WIDTH, BOX_HEIGHT = 58, 27  # room for handwriting
STYLES = {  # size, bold, colour, space above
    "title": (19, True, LIGHT.ink, 0),
    "heading": (14, True, LIGHT.accent, 12),
    "strong": (12, True, LIGHT.ink, 7),
    "plain": (12, False, LIGHT.ink, 4),
    "muted": (11, False, LIGHT.muted, 3),
    "working": (11, False, LIGHT.ink, 5),
}
Draw = Callable[[QPainter, QRectF], None]


class Strip(NamedTuple):
    height: float
    draw: Draw | None = None
    stays_with_next: bool = False
    headings: "Strip | None" = None  # repeated above it, if it starts a page


def space(height: float) -> Strip:
    return Strip(height, stays_with_next=True)


def strips(block: Block, width: float) -> list[Strip]:
    match block:
        case Text(text, style):
            size, bold, colour, above = STYLES[style]
            lines = _lines(text, width, size, bold, colour)
            cut = [space(above), *(line._replace(stays_with_next=bold) for line in lines)]
            return [_stacked(cut)] if style == "working" else cut
        case Maths(formulas):
            return _flowed([_formula(latex) for latex in formulas], width, 3, True)
        case Table():
            return [space(6), *_table(block, _column_widths(block, width))]
        case Diagram():
            return [space(8), Strip(diagram_height(block), partial(draw_diagram, block))]
        case Chart():
            return [space(8), Strip(CHART_HEIGHT, partial(draw_chart, block))]
        case Picture(png):
            image = QImage.fromData(png)
            scale = min(1 / PICTURE_SCALE, width / image.width(), TALLEST_PICTURE / image.height())
            drawn = image.size().toSizeF() * scale

            def draw(painter: QPainter, rect: QRectF) -> None:
                painter.drawImage(QRectF(rect.topLeft(), drawn), image)

            return [space(6), Strip(drawn.height(), draw)]
        case Beside(parts):
            share = (width - GAP * (len(parts) - 1)) / len(parts)
            widths = [
                sum(_column_widths(part, width)) if isinstance(part, Table) else share
                for part in parts
            ]
            stacks = [(w, _stacked(strips(p, w))) for p, w in zip(parts, widths, strict=True)]
            return _flowed(stacks, width, 0, False)


def _stacked(parts: Sequence[Strip]) -> Strip:
    def draw(painter: QPainter, rect: QRectF) -> None:
        top = rect.top()
        for part in parts:
            if part.draw:
                part.draw(painter, QRectF(rect.left(), top, rect.width(), part.height))
            top += part.height

    return Strip(sum(part.height for part in parts), draw)


def _flowed(
    parts: Sequence[tuple[float, Strip]], width: float, above: float, stays: bool
) -> list[Strip]:
    """Side by side, going on to another line where they must."""
    lines: list[list[tuple[float, float, Strip]]] = [[]]
    left = 0.0
    for wide, part in parts:
        if left and left + wide > width + 0.5:
            lines.append([])
            left = 0
        lines[-1].append((left, wide, part))
        left += wide + GAP

    def draw(line: list[tuple[float, float, Strip]], painter: QPainter, rect: QRectF) -> None:
        for left, wide, part in line:
            assert part.draw is not None
            part.draw(painter, QRectF(rect.left() + left, rect.top() + above, wide, part.height))

    return [
        Strip(above + max(part.height for *_, part in line), partial(draw, line), stays)
        for line in lines
    ]


@lru_cache(maxsize=128)
def _formula(latex: str) -> tuple[float, Strip]:
    """As a fine picture, which a PDF holds once however many sheets show it."""
    drawing = QSvgRenderer(formula_svg(latex, 16, LIGHT.ink))
    box, baseline = drawing.viewBoxF(), 18
    image = QImage((box.size() * SHARPNESS).toSize(), QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.panel))
    with QPainter(image) as painter:
        drawing.render(painter)

    def draw(painter: QPainter, rect: QRectF) -> None:
        corner = rect.topLeft() + QPointF(0, baseline + box.top())
        painter.drawImage(QRectF(corner, box.size()), image)

    return box.width() + 10, Strip(baseline + max(box.bottom(), 7), draw)


def _lines(
    text: str, width: float, size: int, bold: bool, colour: str, is_centred: bool = False
) -> Iterator[Strip]:
    def draw(layout: QTextLayout, index: int, painter: QPainter, rect: QRectF) -> None:
        line = layout.lineAt(index)
        painter.setPen(QColor(colour))
        indent = (width - line.naturalTextWidth()) / 2 if is_centred else 0
        line.draw(painter, rect.topLeft() + QPointF(indent, (rect.height() - line.height()) / 2))

    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    for paragraph in text.splitlines():
        layout = QTextLayout(paragraph, paper_font(size, bold))
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
        layout.endLayout()
        for index in range(layout.lineCount()):
            yield Strip(size * 1.42, partial(draw, layout, index))


def _column_widths(table: Table, width: float) -> list[float]:
    """Where there is too little room, the widest columns give way first."""
    metrics = QFontMetricsF(paper_font(CELL_SIZE, bold=True))
    columns = zip(*filter(None, [table.headings, *table.rows]), strict=True)
    widths = [max(map(metrics.horizontalAdvance, cells)) + 2 * PADDING + 1 for cells in columns]
    if table.kind != "words":
        widths[1:] = [max(each, BOX_WIDTH) for each in widths[1:]]
        widths[0] += max(0, metrics.horizontalAdvance(table.title) + 2 - sum(widths))
    left = width
    for done, place in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[place] = min(widths[place], left / (len(widths) - done))
        left -= widths[place]
    return widths


def _table(table: Table, widths: list[float]) -> Iterator[Strip]:
    for line in _lines(table.title, sum(widths), CELL_SIZE, True, LIGHT.ink):
        yield line._replace(height=line.height + 2, stays_with_next=True)
    headings = _row(table, table.headings, widths, True) if table.headings else None
    if headings:
        yield headings._replace(stays_with_next=True)
    for index, cells in enumerate(table.rows, 1):
        stays = index < len(table.rows) <= 8
        yield _row(table, cells, widths, False)._replace(stays_with_next=stays, headings=headings)


def _row(table: Table, cells: Sequence[str], widths: list[float], is_heading: bool) -> Strip:
    def written(place: int, text: str) -> Strip:
        is_number = place > 0 and table.kind != "words"
        bold = is_heading or (is_number and table.kind == "answers")
        text = " ".join(text.splitlines())
        text = text[:LONGEST_CELL] + ("…" if len(text) > LONGEST_CELL else "")
        inner = widths[place] - 2 * PADDING
        return _stacked([*_lines(text, inner, CELL_SIZE, bold, LIGHT.ink, is_number)])

    contents = [written(place, text) for place, text in enumerate(cells)]
    is_blank = table.kind == "answers" and not is_heading and not cells[-1]
    height = max(BOX_HEIGHT if is_blank else 0, *(each.height + 4 for each in contents))

    def draw(painter: QPainter, rect: QRectF) -> None:
        left = rect.left()
        for content, width in zip(contents, widths, strict=True):
            cell = QRectF(left, rect.top(), width, height)
            painter.setPen(pen(LIGHT.faint, 0.6))
            painter.setBrush(QColor(LIGHT.well) if is_heading else Qt.BrushStyle.NoBrush)
            painter.drawRect(cell)
            assert content.draw is not None
            content.draw(painter, cell.translated(PADDING, (height - content.height) / 2))
            left += width
        painter.setBrush(Qt.BrushStyle.NoBrush)

    return Strip(height, draw)
