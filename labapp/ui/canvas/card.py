"""A layer's card. It shows what the document says, and keeps no state of its own."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from labapp.design.problems import Problem
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Layer
from labapp.ui.canvas import pictures
from labapp.ui.canvas.card_parts import LINE, draw_lines, lines_within
from labapp.ui.canvas.sizes import COLUMN, ROW, CardSize
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    cut_short,
    draw_box,
    draw_dot,
    draw_text,
    fitting_size,
    pen,
    text_width,
)
from labapp.ui.drawing.theme import GROUP_COLOURS, look
from labapp.ui.state.document import Document
from labapp.ui.state.tracer import Tracer
from labapp.ui.widgets.parts import tip

PORT_RADIUS = 5.5
SWATCH = 21  # with the space after it
LEAST_TITLE = 36  # a narrower one would say nothing
LEAST_PICTURE = 34  # a picture has this height before the summary gets another line


def colour_of(kind: type[Layer]) -> str:
    return GROUP_COLOURS.get(kind.group or kind.title, look.colours.muted)


class Card(QGraphicsItem):
    def __init__(self, document: Document, id: str) -> None:
        super().__init__()
        self.document, self.id = document, id
        self.size = CardSize.within(COLUMN, ROW)
        self.problem: Problem | None = None
        self._shown: object = None
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsMovable)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.picture = _Picture(self)

    def sync(self, size: CardSize) -> None:
        work = self.document.work
        self.problem = next((p for p in work.analysis.problems if p.layer_id == self.id), None)
        self.name = work.analysis.names[self.id]
        self.colour = colour_of(type(work.project.graph.layers[self.id]))
        self.summary = pictures.summary(work, self.id)
        message = self.problem.message if self.problem else ""
        shown = (size, self.name, self.summary, message, look.colours)
        if shown != self._shown:
            self._shown = shown
            self.prepareGeometryChange()
            self.size = size
            self._lay_out()
            self.setToolTip(tip(f"{self.name}: {message or self.summary}".removesuffix(": ")))
            self.update()
        room = self.picture.rect()
        self.picture.setVisible(self.problem is None and room.height() >= 16 and room.width() >= 48)

    def _lay_out(self) -> None:
        """The title comes first, then a problem or the summary, and the picture has the rest."""
        margin, is_roomy = self.size.margin, self.size.height >= 150
        inner = self.body.adjusted(margin, 10 if is_roomy else 6, -margin, -4)
        layer, self._heading = self.document.project.graph.layers[self.id], self.name
        if layer.short_title and not lines_within(
            self.name, inner.width(), 1 + is_roomy, bold=True
        ):
            self._heading = self.name.replace(layer.title, layer.short_title)
        self._names = lines_within(self._heading, inner.width(), 1 + is_roomy, bold=True)
        height = 17 + LINE * (len(self._names) > 1)
        self._title = QRectF(inner.x(), inner.y(), inner.width(), min(height, inner.height()))
        inner.setTop(self._title.bottom() + (5 if is_roomy else 1))
        self.fix_button = QRectF()
        if self.problem:
            self._lay_out_problem(self.problem, inner)
            return
        self._size = fitting_size(self.summary, inner.width(), (12, SMALL))
        most = min(3, max(1, (inner.height() - LEAST_PICTURE) // LINE - 1), inner.height() // LINE)
        if self.id in (INPUT, OUTPUT) and not is_roomy:  # their pictures say more than this
            most = min(most, inner.height() < 30 or inner.height() > 85)
        most = min(most, 1) if self.id == INPUT else most
        self._lines = lines_within(self.summary, inner.width(), most, self._size)
        self._words = QRectF(inner.x(), inner.y(), inner.width(), LINE * len(self._lines))
        inner.setTop(self._words.bottom() + (7 if is_roomy else 2))
        self.picture.setRect(inner)

    def _lay_out_problem(self, problem: Problem, inner: QRectF) -> None:
        self._fix = lines_within(problem.fix_label, inner.width() - 6, 3, bold=True) or ("Fix",)
        height = LINE * len(self._fix) + 8
        if problem.fix_label and height <= inner.height() and inner.width() >= 30:
            self.fix_button = inner.adjusted(0, inner.height() - height - 1, 0, -1)
            inner.setBottom(self.fix_button.top() - 2)
        self._words = inner
        most = inner.height() // LINE
        self._size = 12 if lines_within(problem.message, inner.width(), most, 12) else SMALL
        self._lines = lines_within(problem.message, inner.width(), most, self._size)

    @property
    def is_unexplained(self) -> bool:
        """Whether it has a problem, and no room to say what that is."""
        return self.problem is not None and not self._lines

    @property
    def body(self) -> QRectF:
        return QRectF(0, 0, self.size.width, self.size.height)

    def port(self, outgoing: bool) -> QPointF | None:
        """In the card's own coordinates."""
        if self.id == (OUTPUT if outgoing else INPUT):
            return None
        return QPointF(self.size.width if outgoing else 0, self.size.height / 2)

    def boundingRect(self) -> QRectF:
        return self.body.adjusted(-8, -2, 8, 4)

    def shape(self) -> QPainterPath:
        outline = QPainterPath()
        outline.addRect(self.body)
        return outline

    def paint(self, painter: QPainter, *_: object) -> None:
        colours, body = look.colours, self.body
        alarm = self.problem and (colours.bad if self.problem.blocks else colours.warning)
        edge = colours.accent if self.isSelected() else alarm or colours.edge
        draw_box(painter, body.translated(0, 2), QColor(0, 0, 0, 18), 10)
        draw_box(painter, body, colours.panel, 10, pen(edge, 1 if edge == colours.edge else 2))

        self._draw_title(painter)
        draw_lines(painter, self._words, self._lines, alarm or colours.muted, self._size)
        if not self.fix_button.isEmpty():
            draw_box(painter, self.fix_button, colours.button, 6)
            words = self.fix_button.adjusted(0, 4, 0, 0)
            draw_lines(painter, words, self._fix, "white", bold=True, align=CENTRE)

        radius = PORT_RADIUS if self.size.width >= 150 else 4
        for outgoing in (False, True):
            if (centre := self.port(outgoing)) is not None:
                fill = colours.panel if outgoing else colours.muted
                outline = pen(colours.muted, 1.5) if outgoing else None
                draw_dot(painter, centre, radius, fill, outline)

    def _draw_title(self, painter: QPainter) -> None:
        """A narrow card has its colour on its top edge, and keeps its number if its name is cut."""
        line, name = QRectF(self._title), self._heading
        if self.size.width >= 130 and text_width(name, SMALL, True) < line.width() - SWATCH:
            draw_box(painter, QRectF(line.x(), line.y() + 1, 15, 15), self.colour, 5)
            line.setLeft(line.left() + SWATCH)
        else:
            draw_box(painter, QRectF(8, 1, self.size.width - 16, 3.5), self.colour, 1.5)
            line.setRight(self.size.width - 1)
        kind, _, number = name.rpartition(" ")
        if number.isdigit() and text_width(name, SMALL) >= line.width():
            room = line.width() - text_width(f" {number}", SMALL) - 1
            name = f"{cut_short(kind, int(room), SMALL)} {number}"
        if len(self._names) > 1:
            draw_lines(painter, line, self._names, bold=True)
        elif line.height() >= LINE and line.width() >= LEAST_TITLE:
            sizes = (14, 13, 12, SMALL) if self.size.width >= 100 else (12, SMALL)
            size = fitting_size(name, line.width(), sizes, bold=True)
            draw_text(painter, line, name, size=size, bold=bool(self._names))  # plain is narrower


class _Picture(QGraphicsRectItem):
    """The live part of a card, apart so that the rest need not be drawn again for each frame."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self._document, self._id = card.document, card.id
        self.setPen(Qt.PenStyle.NoPen)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._tracer = Tracer.of(card.document)

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._tracer.is_ready():
            pictures.draw(painter, self.rect(), self._document, self._id)
