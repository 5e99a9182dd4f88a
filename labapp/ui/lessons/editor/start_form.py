"""The lesson as a whole: its title, what it starts from, and its limits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from labapp.engine.layers import LAYER_KINDS
from labapp.project.settings import Setting
from labapp.teaching.lessons.settings import named_settings
from labapp.ui.lessons.editor.fields import Fold, LineBox, TextBox
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.widgets.parts import STRETCH, Panel, add_switch, button, column, label, row
from labapp.words import counted, plain

LAYERS = [kind.title for kind in LAYER_KINDS if kind.group]
MOST_MINUTES = 600


class StartForm(QWidget):
    def __init__(self, writer: Writer, open_data: Callable[[], object], starts: QMenu) -> None:
        super().__init__()
        self._writer = writer
        self.boxes: dict[str, TextBox | LineBox] = {
            "summary": TextBox("Summary", "A line for the list", partial(self._type, "summary")),
            "notes": TextBox("Notes", "Students do not get these.", partial(self._type, "notes")),
        }
        advice = label(
            "Set the lab up as students should find it: the data, the network and the settings. "
            "Then press Add step.",
            wrap=True,
        )
        self.setup = label(style="small", wrap=True)
        self.open_data = button("Open my own data…", open_data, "link")
        self.trained = QCheckBox("Students get it already trained")
        self.trained.clicked.connect(writer.keep_training)
        start = column(label("Students start with", "strong"), self.setup, self.trained, gap=2)
        start.addWidget(self.open_data)
        self.minutes = LineBox("Minutes", "About how long it takes", self._set_minutes)
        self.minutes.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,3}")))
        self.locks, self.layers = label(style="small", wrap=True), label(style="small", wrap=True)
        self.lock_menu, self.layer_menu = QMenu(self), QMenu(self)
        self.lock_menu.aboutToShow.connect(self._list_settings)
        self.layer_menu.aboutToShow.connect(self._list_layers)
        lock = row(button("Lock or unlock", self.lock_menu, "small"), STRETCH)
        allow = row(button("Choose layers", self.layer_menu, "small"), STRETCH)
        self.folds = {
            "summary": Fold("Summary", self.boxes["summary"]),
            "minutes": Fold("Minutes", self.minutes),
            "locked": Fold("Locked settings", self.locks, lock),
            "palette": Fold("Allowed layers", self.layers, allow),
            "notes": Fold("Teacher's notes", self.boxes["notes"]),
        }
        well = Panel("well").hold(start, 9, 6)
        self.other = button("Open a lesson to change", starts, "small")
        folds = column(*self.folds.values(), gap=0)
        self.setLayout(column(advice, well, row(self.other, STRETCH), folds, gap=6))
        writer.moved.connect(self._arrive)

    def _type(self, key: str, text: str) -> None:
        self._writer.edit_lesson(**{key: text})

    def _set_minutes(self, text: str) -> None:
        self._writer.edit_lesson(minutes=min(int(text or 0), MOST_MINUTES) or None)

    def _list_settings(self) -> None:
        for old in self.lock_menu.findChildren(QMenu):
            old.deleteLater()
        self.lock_menu.clear()
        locked = {plain(words): words for words in self._writer.draft.script.locked}
        settings = named_settings(self._writer.document.work)
        groups = {plain(words): (words, _group(each)) for words, each in settings.items()}
        for key, words in locked.items():
            add_switch(self.lock_menu, words, True, partial(self._toggle_lock, words))
            groups.pop(key, None)
        self.lock_menu.addSeparator()
        menus = {
            name: self.lock_menu.addMenu(name)
            for name in dict.fromkeys(g for _, g in groups.values())
        }
        for words, group in groups.values():
            add_switch(menus[group], words, False, partial(self._toggle_lock, words))

    def _toggle_lock(self, words: str) -> None:
        self._writer.edit_lesson(locked=_toggled(self._writer.draft.script.locked, words))

    def _list_layers(self) -> None:
        menu, palette = self.layer_menu, self._writer.draft.script.palette
        menu.clear()
        add_switch(menu, "Any layer", palette is None, partial(self._allow, None))
        add_switch(menu, "None", palette == (), partial(self._allow, ()))
        menu.addSeparator()
        for title in LAYERS:
            allow = partial(self._allow, _toggled(palette or (), title))
            add_switch(menu, title, title in (palette or ()), allow)

    def _allow(self, palette: tuple[str, ...] | None) -> None:
        self._writer.edit_lesson(palette=palette)

    def _arrive(self) -> None:
        for key, fold in self.folds.items():
            value = getattr(self._writer.draft.script, key)
            fold.set_open(value is not None if key == "palette" else bool(value))

    def sync(self) -> None:
        script, work = self._writer.draft.script, self._writer.document.work
        for key, box in self.boxes.items():
            box.show_text(getattr(script, key))
        self.minutes.show_text(str(script.minutes or ""))
        self.locks.setText(f"Students cannot change: {', '.join(script.locked) or 'nothing yet'}.")
        allowed = "any layer" if script.palette is None else ", ".join(script.palette) or "no layer"
        self.layers.setText(f"Students may add: {allowed}.")
        size = counted(work.analysis.parameters, "parameter")
        self.setup.setText(f"The data “{work.dataset.name}”, and this network of {size}.")
        self.other.setVisible(not script.step)
        self.trained.setVisible(bool(work.epochs_done))
        self.trained.setChecked(self._writer.keeps_training)


def _group(setting: Setting) -> str:
    return setting.layer_name or ("Data" if "data" in setting.path else "Training")


def _toggled(among: tuple[str, ...], one: str) -> tuple[str, ...]:
    return tuple(each for each in among if each != one) if one in among else (*among, one)
