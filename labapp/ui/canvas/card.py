"""A layer's card. It shows what the document says, and keeps no state of its own."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from labapp.design.problems import Problem
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Layer
from labapp.ui.canvas import pictures
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    draw_box,
    draw_dot,
    draw_note,
    draw_paragraph,
    draw_text,
    fitting_size,
    pen,
)
from labapp.ui.drawing.theme import GROUP_COLOURS, look
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import tip

PORT_RADIUS = 5.5
MARGIN = 9


class CardSize(NamedTuple):
    width: int
    height: int
    column: int  # from one card's left edge to the next one's
    row: int
    heading: int  # the room for the title and the summary


FULL = CardSize(176, 190, 220, 220, 58)
COMPACT = CardSize(146, 126, 182, 148, 42)


def colour_of(kind: type[Layer]) -> str:
    return GROUP_COLOURS.get(kind.group or kind.title, look.colours.muted)


class Card(QGraphicsItem):
    def __init__(self, document: Document, id: str) -> None:
        super().__init__()
        self.document, self.id = document, id
        self.size = FULL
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
            self.picture.setRect(self.body.adjusted(MARGIN, size.heading, -MARGIN, -4))
            self.setToolTip(tip(message or self.summary))
            self.update()
        self.picture.setVisible(self.problem is None)

    @property
    def body(self) -> QRectF:
        return QRectF(0, 0, self.size.width, self.size.height)

    @property
    def fix_button(self) -> QRectF:
        return QRectF(MARGIN, self.size.height - 32, self.size.width - 2 * MARGIN, 24)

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

        roomy = self.size is FULL
        top, inner = 11 if roomy else 5, body.width() - 2 * MARGIN
        draw_box(painter, QRectF(MARGIN, top + 2, 15, 15), self.colour, 5)
        title = QRectF(MARGIN + 22, top, inner - 22, 19)
        size = fitting_size(self.name, title.width(), (14, 13, 12), bold=True)
        draw_text(painter, title, self.name, size=size, bold=True)
        line = QRectF(MARGIN, top + (24 if roomy else 18), inner, 17)
        if self.problem and alarm:
            room = QRectF(line.topLeft(), self.fix_button.topRight()).adjusted(0, 0, 0, -2)
            draw_paragraph(painter, room, self.problem.message, alarm, LEFT)
            draw_box(painter, self.fix_button, colours.button, 6)
            draw_text(
                painter, self.fix_button, self.problem.fix_label, "white", bold=True, align=CENTRE
            )
        else:
            size = fitting_size(self.summary, inner, (12, 11) if roomy else (11, 10, 9))
            draw_note(painter, line, self.summary, LEFT, size=size)

        for outgoing in (False, True):
            if (centre := self.port(outgoing)) is not None:
                fill = colours.panel if outgoing else colours.muted
                outline = pen(colours.muted, 1.5) if outgoing else None
                draw_dot(painter, centre, PORT_RADIUS, fill, outline)


class _Picture(QGraphicsRectItem):
    """The live part of a card, apart so that the rest need not be drawn again for each frame."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self._document, self._id = card.document, card.id
        self.setPen(Qt.PenStyle.NoPen)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def paint(self, painter: QPainter, *_: object) -> None:
        pictures.draw(painter, self.rect(), self._document, self._id)
