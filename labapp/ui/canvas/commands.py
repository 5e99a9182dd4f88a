"""The canvas's commands, for its keys, its context menu and the Edit menu."""

from collections.abc import Callable
from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Layer
from labapp.project import editing
from labapp.ui.canvas.portrait import save_canvas
from labapp.ui.canvas.scene import Scene
from labapp.ui.files.picture_files import ask_and_save_picture

Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(self, scene: Scene, owner: QWidget) -> None:
        super().__init__(owner)
        self._scene, self._document = scene, scene.document

        def action(text: str, run: Callable[[], None], *keys: Key | str) -> QAction:
            made = QAction(
                text, owner, shortcutContext=Qt.ShortcutContext.WidgetWithChildrenShortcut
            )
            made.setShortcuts([QKeySequence(key) for key in keys])
            made.triggered.connect(run)
            owner.addAction(made)
            return made

        self.actions = [
            action("Cu&t", self.cut, Key.Cut),
            action("&Copy", self.copy, Key.Copy),
            action("&Paste", self.paste, Key.Paste),
            action("&Delete", self.delete, Key.Delete, "Backspace"),
            action("Select &all", self.select_all, Key.SelectAll),
        ]
        save = partial(save_canvas, scene)
        self.save_picture = action(
            "Save &canvas as PNG or SVG…",
            lambda: ask_and_save_picture(owner, self._document, "network", save),
        )

    def insert(self, layer: Layer) -> None:
        project, id = editing.insert_after(self._document.project, layer, self._document.layer_id)
        self._document.edit(f"Add {layer.title}", project)
        self._scene.select([id])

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

    def tidy(self) -> None:
        self._document.edit("Tidy", self._document.project.changed(positions={}))

    def clear(self) -> None:
        self._document.edit("Empty the canvas", editing.clear(self._document.project))

    def use_template(self, name: str) -> None:
        self._document.replace("Use template", self._document.work.with_template(name))
