"""One object for each thing that a drag of the mouse can do. Points are the scene's."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsView

from labapp.engine.graph import INPUT, OUTPUT, Wire
from labapp.project import editing
from labapp.ui.canvas.scene import Port, Scene
from labapp.ui.canvas.wire import WireItem, route


class Wiring:
    """From a port to another card. From an input that is full, it picks up the wire there."""

    def __init__(self, scene: Scene, port: Port) -> None:
        self._scene, self._anchor = scene, port
        self._start = scene.port_point(port)
        self._lifted: Wire | None = None
        graph = scene.document.project.graph
        sources = graph.sources(port.id)
        if not port.outgoing and sources and len(sources) == graph.layers[port.id].max_inputs:
            self._lifted = Wire(sources[-1], port.id)
            self._anchor = Port(sources[-1], outgoing=True)
            scene.wires[self._lifted].hide()
        self._loose_end = WireItem(None)
        scene.addItem(self._loose_end)
        self.move(self._start)

    def _other_end(self, point: QPointF) -> str | None:
        under = self._scene.port_at(point) or self._scene.card_at(point)
        return under.id if under and under.id != self._anchor.id else None

    def move(self, point: QPointF) -> None:
        other, outgoing = self._other_end(point), self._anchor.outgoing
        if other and self._scene.cards[other].port(not outgoing) is not None:
            point = self._scene.port_point(Port(other, not outgoing))
        ends = [self._scene.port_point(self._anchor), point]
        start, end = ends if outgoing else ends[::-1]
        self._loose_end.lay(route(start, end, 0))

    def finish(self, point: QPointF) -> None:
        self.cancel()
        document, other = self._scene.document, self._other_end(point)
        if other is None:
            if self._lifted:
                self._scene.remove_wire(self._lifted)
            return
        ends = (self._anchor.id, other)
        wire = Wire(*ends) if self._anchor.outgoing else Wire(*ends[::-1])
        if wire != self._lifted and wire not in document.project.graph.wires:
            self._scene.add_wire(wire, instead_of=self._lifted)

    def cancel(self) -> None:
        self._scene.removeItem(self._loose_end)
        if self._lifted in self._scene.wires:
            self._scene.wires[self._lifted].show()


class Moving:
    """Qt moves the selected cards. One card dropped on a wire goes into it."""

    def __init__(self, scene: Scene, id: str) -> None:
        self._scene, self._id = scene, id
        self._start = scene.cards[id].pos()
        self.is_click = False  # known once it is finished

    def _target(self) -> Wire | None:
        alone = self._scene.selected_cards() == [self._id] and self._id not in (INPUT, OUTPUT)
        card = self._scene.cards[self._id]
        travelled = (card.pos() - self._start).manhattanLength() > 40
        middle = card.sceneBoundingRect().center()
        return self._scene.wire_near(middle, without=self._id) if alone and travelled else None

    def move(self, point: QPointF) -> None:
        self._scene.lay_wires(moving=self._id)
        self._scene.light_wire(self._target())

    def finish(self, point: QPointF) -> None:
        scene, document = self._scene, self._scene.document
        scene.light_wire(None)
        if wire := self._target():
            document.edit("Move into wire", editing.splice(document.project, self._id, wire))
        elif (scene.cards[self._id].pos() - self._start).manhattanLength() > 3:
            ids = scene.selected_cards()
            scene.move_cards({id: scene.place_of(scene.cards[id].pos()) for id in ids})
        else:
            self.is_click = True
        scene.sync()

    def cancel(self) -> None:
        self._scene.light_wire(None)
        if grabber := self._scene.mouseGrabberItem():
            grabber.ungrabMouse()
        self._scene.sync()


class Panning:
    def __init__(self, view: QGraphicsView, point: QPointF) -> None:
        self._view, self._held = view, point

    def move(self, point: QPointF) -> None:
        shift = (self._held - point) * self._view.transform().m11()
        across, down = self._view.horizontalScrollBar(), self._view.verticalScrollBar()
        across.setValue(across.value() + round(shift.x()))
        down.setValue(down.value() + round(shift.y()))

    def finish(self, point: QPointF) -> None:
        self.move(point)

    def cancel(self) -> None:
        """The view stays where it is."""


Gesture = Wiring | Moving | Panning
