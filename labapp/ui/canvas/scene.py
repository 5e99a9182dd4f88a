"""Keeps the cards and wires in step with the document."""

from collections import Counter
from functools import reduce
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from labapp.design.problems import Problem
from labapp.engine.graph import INPUT, Wire
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.kept_settings import changes_text
from labapp.project.project import Project
from labapp.teaching.heads import with_settings_for_attention
from labapp.ui.canvas.card import Card
from labapp.ui.canvas.sizes import COLUMN, ROW, CardSize
from labapp.ui.canvas.wire import WireItem, foldings, route
from labapp.ui.drawing.painting import SMALL, widest
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.pacing import Paced
from labapp.ui.state.tracer import Tracer

PORT_REACH = 15
WIRE_REACH = 60


class Port(NamedTuple):
    id: str
    outgoing: bool


class Scene(QGraphicsScene):
    spaced = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(-50_000, -50_000, 100_000, 100_000, document)
        self._tracer = Tracer.of(document)
        self._tracer.traced.connect(self._redraw_pictures)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.document = document
        self.cards: dict[str, Card] = {}
        self.wires: dict[Wire, WireItem] = {}
        self.card_size = CardSize.within(COLUMN, ROW)
        self._syncing = False
        self._drawn: tuple[object, ...] = ()
        self.sync()
        document.edited.connect(self.sync)
        document.changed.connect(Paced(self, document, self._follow).ask)
        look.changed.connect(self.sync)
        self.selectionChanged.connect(self._share_selection)

    def sync(self) -> None:
        project = self.document.project
        graph = project.graph
        self._syncing = True
        for id in self.cards.keys() - graph.layers.keys():
            self.removeItem(self.cards.pop(id))
        for wire in self.wires.keys() - set(graph.wires):
            self.removeItem(self.wires.pop(wire))
        for id in project.card_positions():
            if id not in self.cards:
                self.cards[id] = Card(self.document, id)
                self.addItem(self.cards[id])
        for wire in set(graph.wires) - self.wires.keys():
            self.wires[wire] = WireItem(wire)
            self.addItem(self.wires[wire])
        for (source, target), line in self.wires.items():
            others = (each for each in graph.sources(target) if each != source)
            line.is_skip = any(source in graph.leading_to(each) for each in others)
            line.setZValue(-2 if line.is_skip else -1)
        self.space_cards(self.card_size.column, self.card_size.row)
        caching = QGraphicsItem.CacheMode
        for card in self.cards.values():
            for item in (card, card.picture):  # a cached one would blur when it is magnified
                item.setCacheMode(
                    caching.NoCache if look.is_presenting else caching.DeviceCoordinateCache
                )
        self._syncing = False
        self._drawn = ()
        self._follow()

    def space_cards(self, column: float, row: float) -> None:
        """The cards take the size that suits columns and rows of this many pixels."""
        stages = self.document.work.analysis.stages.values()
        folded = (foldings(stage.shape.label) for stage in stages)
        label = max((min(widest(way, SMALL, True) for way in ways) for ways in folded), default=0)
        self.card_size = CardSize.within(column, row, label + 4)
        if self.cards.keys() != self.document.project.graph.layers.keys():
            return  # the edit resized the canvas before it reached `sync`, which spaces them
        for id, (x, y) in self.document.project.card_positions().items():
            self.cards[id].sync(self.card_size)
            self.cards[id].setPos(round(x * column), round(y * row))
        self.lay_wires()
        self.update()  # all of it: the view may scroll now, and would keep what the old cards left
        self.spaced.emit()

    def lay_wires(self, moving: str | None = None) -> None:
        """A wire goes round any card in its way, except the `moving` one, which may drop into it."""
        stages = self.document.work.analysis.stages
        bodies = {id: card.body.translated(card.pos()) for id, card in self.cards.items()}
        spans = {id: (b.center().x(), b.top(), b.bottom()) for id, b in bodies.items()}
        leaving, arriving = (Counter(wire[end] for wire in self.wires) for end in (0, 1))
        for (source, target), item in self.wires.items():
            ends = self.port_point(Port(source, True)), self.port_point(Port(target, False))
            shape = stages[source].shape.label if source in stages else ""
            direct = QRectF(*ends).normalized().adjusted(12, -1, -12, 1)
            left, right, level = direct.left(), direct.right(), direct.center().y()
            leaps = ends[0].x() < ends[1].x() and any(
                left < middle < right and top < level < bottom
                for id, (middle, top, bottom) in spans.items()
                if id not in (source, target, moving)
            )
            if item.is_skip and ends[1].x() < ends[0].x():  # its lane has this label already
                shape = ""
            shares_port = leaving[source] > 1 or arriving[target] > 1
            item.lay(
                route(*ends, self.card_size.height, leaps, item.is_skip), shape, is_low=shares_port
            )

    def _follow(self) -> None:
        document = self.document
        if (document.work.checkpoint, document.example) != self._drawn and self._tracer.is_ready():
            same_example = self._drawn[1:] == (document.example,)
            self._drawn = (document.work.checkpoint, document.example)
            for id, card in self.cards.items():
                if id != INPUT or not same_example:
                    card.picture.update()
        if document.layer_id in self.cards and not self.cards[document.layer_id].isSelected():
            self.select([document.layer_id])
        elif document.layer_id is None and self.selected_cards():
            self.select([])

    def _redraw_pictures(self) -> None:
        if self._tracer.is_ready():
            self._drawn = (self.document.work.checkpoint, self.document.example)
            for card in self.cards.values():
                card.picture.update()

    def _share_selection(self) -> None:
        if not self._syncing:
            chosen = self.selected_cards()
            if self.document.layer_id not in chosen:
                self.document.choose_layer(chosen[0] if chosen else None)

    def select(self, ids: list[str]) -> None:
        self._syncing = True
        self.clearSelection()
        for id in ids:
            if id in self.cards:  # a lesson may have refused the edit that was to add it
                self.cards[id].setSelected(True)
        self._syncing = False
        self._share_selection()

    def selected_cards(self) -> list[str]:
        return [id for id, card in self.cards.items() if card.isSelected()]

    def selected_wires(self) -> list[Wire]:
        return [wire for wire, item in self.wires.items() if item.isSelected()]

    def extent(self) -> QRectF:
        items = *self.cards.values(), *self.wires.values()  # a hidden picture does not count
        return reduce(QRectF.united, (each.sceneBoundingRect() for each in items))

    def place_of(self, corner: QPointF) -> tuple[float, float]:
        """In the project's columns and rows."""
        size = self.card_size
        return round(corner.x() / size.column, 3), round(corner.y() / size.row, 3)

    def port_point(self, port: Port) -> QPointF:
        card = self.cards[port.id]
        return card.pos() + (card.port(port.outgoing) or QPointF())

    def port_at(self, point: QPointF) -> Port | None:
        ports = (Port(id, outgoing) for id in self.cards for outgoing in (True, False))
        reach = min(PORT_REACH, self.card_size.width / 4)
        near = (p for p in ports if (self.port_point(p) - point).manhattanLength() < reach)
        return next((p for p in near if self.cards[p.id].port(p.outgoing) is not None), None)

    def card_at(self, point: QPointF) -> Card | None:
        items: list[QGraphicsItem] = self.items(point)
        return next((item for item in items if isinstance(item, Card)), None)

    def wire_near(self, point: QPointF, without: str | None = None) -> Wire | None:
        """The wire that something dropped here would go into. Over a card, that is one of its own."""
        under = self.card_at(point) if without is None else None
        distances = {
            wire: item.distance_to(point)
            for wire, item in self.wires.items()
            if without not in wire and (under is None or under.id in wire)
        }
        reach = min(WIRE_REACH, self.card_size.row / 2)
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and (under or distances[nearest] < reach) else None

    def light_wire(self, lit: Wire | None) -> None:
        for wire, item in self.wires.items():
            item.light(wire == lit)

    def add_card(self, project: Project, id: str) -> None:
        """`project` has the new card."""
        document = self.document
        suited = with_settings_for_attention(document.work, project)
        document.edit(f"Add {project.graph.layers[id].title}", suited)
        if suited is not project and document.project == suited:
            document.tell(f"Attention needs smaller steps. {changes_text(project, suited)}")
        self.select([id])

    def add_wire(self, wire: Wire, instead_of: Wire | None = None) -> None:
        try:
            self.document.edit("Wire", editing.connect(self.document.project, wire, instead_of))
        except LabError as error:
            self.document.noticed.emit(str(error), True)

    def remove_wire(self, wire: Wire) -> None:
        self.document.edit("Remove wire", editing.delete(self.document.project, [], [wire]))

    def move_cards(self, places: dict[str, tuple[float, float]]) -> None:
        project = self.document.project
        self.document.edit("Move", project.with_graph(project.graph, **places))

    def apply_fix(self, problem: Problem) -> None:
        self.document.mend(problem)
