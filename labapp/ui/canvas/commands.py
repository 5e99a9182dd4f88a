"""The canvas's commands, for its keys, its context menu and the Edit menu."""

from collections.abc import Callable
from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QGraphicsView, QMenu, QWidget

from labapp.engine.graph import INPUT, OUTPUT, Wire
from labapp.engine.layers import Layer
from labapp.engine.plan import Stage
from labapp.project import editing
from labapp.ui.canvas.portrait import save_canvas
from labapp.ui.canvas.scene import Scene
from labapp.ui.files.picture_files import ask_and_save_picture
from labapp.ui.widgets.parts import menu_text

Key = QKeySequence.StandardKey
NUDGE = 0.25  # of a column or a row
MOVES = {"Left": (-NUDGE, 0), "Right": (NUDGE, 0), "Up": (0, -NUDGE), "Down": (0, NUDGE)}


def command(canvas: QWidget, text: str, run: Callable[[], None], *keys: Key | str) -> QAction:
    """Its keys work while the canvas has the focus."""
    made = QAction(text, canvas, shortcutContext=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.setShortcuts([QKeySequence(key) for key in keys])
    made.triggered.connect(lambda: run())
    canvas.addAction(made)
    return made


class Commands(QObject):
    def __init__(self, scene: Scene, owner: QWidget) -> None:
        super().__init__(owner)
        self._scene, self._document = scene, scene.document
        action = partial(command, owner)
        self.actions = [
            action("Cu&t", self.cut, Key.Cut),
            action("&Copy", self.copy, Key.Copy),
            action("&Paste", self.paste, Key.Paste),
            action("&Delete", self.delete, Key.Delete, "Backspace"),
            action("Select &all", self.select_all, Key.SelectAll),
        ]
        self.unpacking = action("&Unpack into its cards", self.unpack, "U")
        save = partial(save_canvas, scene)
        self.save_picture = action(
            "Save &canvas as PNG or SVG…",
            lambda: ask_and_save_picture(owner, self._document, "network", save),
        )

    def insert(self, layer: Layer) -> None:
        project, id = editing.insert_after(self._document.project, layer, self._document.layer_id)
        self._scene.add_card(project, id)

    @property
    def packed(self) -> Stage | None:
        """The selected card, if it stands for several layers."""
        stage = self._document.work.analysis.stages.get(self._document.layer_id or "")
        return stage if stage and stage.parts else None

    def unpack(self) -> None:
        if (stage := self.packed) is None:
            self._document.tell("Select a Transformer block that is wired in first.")
            return
        self._document.edit("Unpack", editing.unpack(self._document.project, stage))
        if stage.id not in self._scene.cards:  # a lesson may have refused
            self._scene.select([part.id for part in stage.parts])
            self._document.tell("Unpacked, with the same weights. Undo packs it again.")

    def select_all(self) -> None:
        self._scene.select(list(self._scene.cards))

    def delete(self) -> None:
        cards, wires = self._scene.selected_cards(), self._scene.selected_wires()
        if cards and not wires and set(cards) <= {INPUT, OUTPUT}:
            self._document.noticed.emit("Every network keeps its Input and its Output.", False)
        self._document.edit("Delete", editing.delete(self._document.project, cards, wires))

    def copy(self) -> None:
        if clipping := editing.copy(self._document.project, self._scene.selected_cards()):
            # As text: a QMimeData made in Python crashes the exit if the clipboard still has it.
            QGuiApplication.clipboard().setText(clipping.model_dump_json())

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        try:
            clipping = editing.Clipping.model_validate_json(QGuiApplication.clipboard().text())
        except ValidationError:
            self._document.noticed.emit("There are no cards to paste. Copy some first.", False)
            return
        project, ids = editing.paste(self._document.project, clipping)
        self._document.edit("Paste", project)
        self._scene.select(ids)


class CardMenu(QMenu):
    """What the mouse can do to a card, for the keyboard: wire it, cut its wires, move or fix it."""

    def __init__(self, scene: Scene, canvas: QGraphicsView) -> None:
        super().__init__("Selected ca&rd", canvas)
        self._scene, self._document, self._canvas = scene, scene.document, canvas
        self.wire_to, self.cut = self.addMenu("&Wire to"), self.addMenu("&Cut wire")
        self.wire_to.aboutToShow.connect(self._offer_targets)
        self.cut.aboutToShow.connect(self._offer_wires)
        moves = self.addMenu("&Move")
        for way, (across, down) in MOVES.items():
            moves.addAction(command(canvas, way, partial(self._move, across, down), f"Shift+{way}"))
        self.addAction(command(canvas, "Apply its &fix", self._apply_fix, "F"))
        command(canvas, "", partial(self._open, self.wire_to), "W")
        command(canvas, "", partial(self._open, self.cut), "X")

    def _open(self, menu: QMenu) -> None:
        if card := self._scene.cards.get(self._document.layer_id or ""):
            middle = self._canvas.mapFromScene(card.sceneBoundingRect().center())
            menu.popup(self._canvas.mapToGlobal(middle))
            menu.setActiveAction(menu.actions()[0])

    def _offer_targets(self) -> None:
        source, wires = self._document.layer_id, self._document.project.graph.wires
        self.wire_to.clear()
        analysis = self._document.work.analysis
        for id in analysis.cards:
            name = analysis.names[id]
            if source and source != OUTPUT and id not in (source, INPUT):
                wire = Wire(source, id)
                add = partial(self._scene.add_wire, wire)
                self.wire_to.addAction(menu_text(name), add).setEnabled(wire not in wires)
        if self.wire_to.isEmpty():
            self.wire_to.addAction("Select the card that the wire leaves").setEnabled(False)

    def _offer_wires(self) -> None:
        names = self._document.work.analysis.names
        self.cut.clear()
        for wire in self._document.project.graph.wires:
            if self._document.layer_id in wire:
                text = " → ".join(names[id] for id in wire)
                self.cut.addAction(menu_text(text), partial(self._scene.remove_wire, wire))
        if self.cut.isEmpty():
            self.cut.addAction("Select a card that has a wire").setEnabled(False)

    def _move(self, across: float, down: float) -> None:
        places = self._document.project.card_positions()
        if ids := self._scene.selected_cards():
            moved = {id: (places[id][0] + across, places[id][1] + down) for id in ids}
            self._scene.move_cards(moved)

    def _apply_fix(self) -> None:
        card = self._scene.cards.get(self._document.layer_id or "")
        if card and card.problem and card.problem.fix_label:
            self._scene.apply_fix(card.problem)
        else:
            self._document.noticed.emit("Select a card that offers a fix first.", False)
