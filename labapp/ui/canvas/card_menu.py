"""What the mouse can do to a card, for the keyboard: wire it, cut its wires, move it, fix it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGraphicsView, QMenu

from labapp.engine.graph import INPUT, OUTPUT, Wire
from labapp.errors import LabError
from labapp.project import editing
from labapp.ui.canvas.scene import Scene
from labapp.ui.widgets.parts import menu_text

NUDGE = 0.25  # of a column or a row
MOVES = {"Left": (-NUDGE, 0), "Right": (NUDGE, 0), "Up": (0, -NUDGE), "Down": (0, NUDGE)}


class CardMenu(QMenu):
    def __init__(self, scene: Scene, canvas: QGraphicsView) -> None:
        super().__init__("Selected ca&rd", canvas)
        self._scene, self._document, self._canvas = scene, scene.document, canvas
        self.wire_to, self.cut = self.addMenu("&Wire to"), self.addMenu("&Cut wire")
        self.wire_to.aboutToShow.connect(self._offer_targets)
        self.cut.aboutToShow.connect(self._offer_wires)
        moves = self.addMenu("&Move")
        for way, (across, down) in MOVES.items():
            self._key(moves.addAction(way, partial(self._move, across, down)), f"Shift+{way}")
        self._key(self.addAction("Apply its &fix", self._apply_fix), "F")
        for menu, key in ((self.wire_to, "W"), (self.cut, "X")):
            opens = QAction(canvas)
            opens.triggered.connect(partial(self._open, menu))
            self._key(opens, key)

    def _key(self, action: QAction, key: str) -> None:
        action.setShortcut(QKeySequence(key))
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._canvas.addAction(action)

    def _open(self, menu: QMenu, _: bool = False) -> None:
        if card := self._scene.cards.get(self._document.layer_id or ""):
            middle = self._canvas.mapFromScene(card.sceneBoundingRect().center())
            menu.popup(self._canvas.mapToGlobal(middle))
            menu.setActiveAction(menu.actions()[0])

    def _offer_targets(self) -> None:
        source, wires = self._document.layer_id, self._document.project.graph.wires
        self.wire_to.clear()
        for id, name in self._document.work.analysis.names.items():
            if source and source != OUTPUT and id not in (source, INPUT):
                action = self.wire_to.addAction(
                    menu_text(name), partial(self._wire, Wire(source, id))
                )
                action.setEnabled(Wire(source, id) not in wires)
        if self.wire_to.isEmpty():
            self.wire_to.addAction("Select the card that the wire leaves").setEnabled(False)

    def _offer_wires(self) -> None:
        names = self._document.work.analysis.names
        self.cut.clear()
        for wire in self._document.project.graph.wires:
            if self._document.layer_id in wire:
                text = " → ".join(names[id] for id in wire)
                self.cut.addAction(menu_text(text), partial(self._cut, wire))
        if self.cut.isEmpty():
            self.cut.addAction("Select a card that has a wire").setEnabled(False)

    def _wire(self, wire: Wire) -> None:
        try:
            self._document.edit("Wire", editing.connect(self._document.project, wire, None))
        except LabError as error:
            self._document.noticed.emit(str(error), True)

    def _cut(self, wire: Wire) -> None:
        self._document.edit("Remove wire", editing.delete(self._document.project, [], [wire]))

    def _move(self, across: float, down: float) -> None:
        project = self._document.project
        places = project.card_positions()
        moved = {
            id: (places[id][0] + across, places[id][1] + down)
            for id in self._scene.selected_cards()
        }
        if moved:
            self._document.edit("Move", project.with_graph(project.graph, **moved))

    def _apply_fix(self) -> None:
        card = self._scene.cards.get(self._document.layer_id or "")
        if card and card.problem and card.problem.fix_label:
            fixed = editing.mend(self._document.project, card.problem)
            self._document.edit(card.problem.fix_label, fixed)
        else:
            self._document.noticed.emit("Select a card that offers a fix first.", False)
