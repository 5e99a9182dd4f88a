"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from labapp.data.samples import SAMPLES
from labapp.teaching.examples import EXAMPLES
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.files.recovery import offer_recovery
from labapp.ui.widgets.parts import menu_text

if TYPE_CHECKING:
    from labapp.ui.shell.window import MainWindow

Key = QKeySequence.StandardKey


def add_menus(window: "MainWindow") -> None:
    bar = window.menuBar()
    _file_menu(bar.addMenu("&File"), window)
    _edit_menu(bar.addMenu("&Edit"), window)
    _view_menu(bar.addMenu("&View"), window)
    bar.addMenu("&Run").addActions([*window.transport.commands, *window.status.rewind.commands])
    help = bar.addMenu("&Help")
    _add(help, "&Manual", window.show_manual, "F1")
    _add(help, "&Glossary", lambda: window.manual.show_topic("glossary"))
    _add(help, "&Keys", lambda: window.manual.show_topic("keys"))
    _add(help, "&Lessons", window.toggle_lessons, "Ctrl+L")
    _add(help, "&About Layer Lab", window.show_about)


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: Key | str) -> None:
    action = menu.addAction(text)
    action.setShortcuts(_bindings(*keys))
    action.triggered.connect(lambda: run())


def _bindings(*keys: Key | str) -> list[QKeySequence]:
    """The platform's own keys, and the usual ones for where it names none. A repeat would clash."""
    found = (
        QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)]
        for key in keys
    )
    return list({each.toString(): each for group in found for each in group}.values())


def _file_menu(menu: QMenu, window: "MainWindow") -> None:
    files = window.files
    _add(menu, "&New", files.new, Key.New)
    _add(menu, "&Open project or data…", files.ask_and_open, Key.Open)
    _add(menu, "Open a &folder of pictures…", files.ask_and_open_folder)
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_fill_recent, recent, files))
    _add(menu, "Reco&ver unsaved work…", partial(offer_recovery, window, was_asked_for=True))
    _add_samples(menu.addMenu("Open sa&mple"), files.open_sample)
    examples = menu.addMenu("&Examples")
    for title in EXAMPLES:
        _add(examples, menu_text(title), partial(files.open_example, title))
    _add(menu, "&Paste a table", files.paste_table, "Ctrl+Shift+V")
    other = menu.addMenu("&Use this network on other data")
    _add(other, "A &file…", files.ask_for_other_data)
    _add(other, "A folder of &pictures…", partial(files.ask_and_open_folder, keeps_network=True))
    _add(other, "&Copied cells", partial(files.paste_table, keeps_network=True))
    other.addSeparator()
    _add_samples(other, partial(files.open_sample, keeps_network=True))
    menu.addSeparator()
    _add(menu, "&Save", files.save, Key.Save)
    _add(menu, "Save &as…", files.save_as, Key.SaveAs, "Ctrl+Shift+S")
    menu.addAction(window.build.canvas.commands.save_picture)
    menu.addSeparator()
    _add(menu, "Write a repor&t…", window.write_report)
    _add(menu, "Make &worksheets…", window.make_worksheets)
    _add(menu, "Mar&k hand-ins…", window.mark_hand_ins)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, Key.Quit, "Ctrl+Q")


def _add_samples(menu: QMenu, open_sample: Callable[[str], None]) -> None:
    for name, sample in SAMPLES.items():
        _add(menu, sample.title, partial(open_sample, name))


def _fill_recent(menu: QMenu, files: FileCommands) -> None:
    menu.clear()
    for path in files.recent():
        _add(menu, menu_text(f"{path.name} ({path.parent})"), partial(files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _edit_menu(menu: QMenu, window: "MainWindow") -> None:
    history = window.document.history
    undo, redo = history.createUndoAction(menu, "&Undo"), history.createRedoAction(menu, "&Redo")
    undo.setShortcuts(Key.Undo)
    redo.setShortcuts(_bindings(Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"))
    menu.addActions([undo, redo])
    menu.addSeparator()
    menu.addActions(window.build.canvas.commands.actions)
    menu.addMenu(window.build.canvas.card_menu)
    menu.addSeparator()
    menu.addMenu(window.build.canvas_panel.templates)
    _add(menu, "T&idy the cards", window.build.canvas_panel.tidy, "Ctrl+T")


def _view_menu(menu: QMenu, window: "MainWindow") -> None:
    for index, page in enumerate(window.pages):
        _add(menu, menu_text(page.title), partial(window.show_page, page), f"Ctrl+{index + 1}")
    menu.addSeparator()
    canvas = window.build.canvas
    _add(menu, "Zoom &in", partial(canvas.zoom, 1.2), Key.ZoomIn, "Ctrl+=")
    _add(menu, "Zoom &out", partial(canvas.zoom, 1 / 1.2), Key.ZoomOut)
    _add(menu, "&Fit the cards", canvas.fit, "Ctrl+0")
    menu.addSeparator()
    _add(menu, "&Next example", partial(window.document.step_example, 1), "]")
    _add(menu, "Pre&vious example", partial(window.document.step_example, -1), "[")
    _add(menu, "&Enlarge a plot, or go back", window.enlarge_pane, "Ctrl+E")
    _add(menu, "&Presentation mode", window.presentation.toggle, "F11")
    menu.addSeparator()
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for name, title in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark")):
        _add(themes, title, partial(_choose_theme, name))
        action = group.addAction(themes.actions()[-1])
        action.setCheckable(True)
        action.setChecked(name == look.preference)


def _choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    look.choose(name)
