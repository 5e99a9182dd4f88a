"""The menu bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from labapp.data.pictures import collection
from labapp.data.samples import OFFERED
from labapp.teaching.examples import EXAMPLES
from labapp.ui.canvas.view import ZOOM_STEP
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.files.weights_offer import DOWNLOAD, FROM_FOLDER, WeightsOffer
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.stack import PageStack
from labapp.ui.running.rewind import RewindSlider
from labapp.ui.running.transport import Transport
from labapp.ui.widgets.parts import menu_text

Key = QKeySequence.StandardKey
Command = Callable[[], object]


def add(menu: QMenu, text: str, run: Command, *keys: Key | str) -> None:
    action = menu.addAction(text)
    action.setShortcuts(_bindings(*keys))
    action.triggered.connect(lambda: run())


def _bindings(*keys: Key | str) -> list[QKeySequence]:
    """Each key is listed once, because Qt ignores a shortcut that is given twice."""
    found = (
        QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)]
        for key in keys
    )
    return list({each.toString(): each for group in found for each in group}.values())


def add_file_menu(
    bar: QMenuBar,
    files: FileCommands,
    save_picture: QAction,
    *,
    save: Command,
    save_as: Command,
    recover: Command,
    write_lesson: Command,
    write_report: Command,
    make_worksheets: Command,
    mark_hand_ins: Command,
    weights: WeightsOffer,
) -> None:
    menu = bar.addMenu("&File")
    add(menu, "&New", files.new, Key.New)
    add(menu, "&Open project or data…", files.ask_and_open, Key.Open)
    add(menu, "Open a &folder of pictures or texts…", files.ask_and_open_folder)
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_fill_recent, recent, files))
    add(menu, "Reco&ver unsaved work…", recover)
    _add_samples(menu.addMenu("Open sa&mple"), files.open_sample)
    examples = menu.addMenu("&Examples")
    for title in EXAMPLES:
        add(examples, menu_text(title), partial(files.open_example, title))
    add(menu, "&Paste a table or a text", files.paste, "Ctrl+Shift+V")
    add(menu, "T&ype a text…", files.type_text)
    add(menu, "&Collect your own pictures", partial(files.open_sample, collection.NAME))
    other = menu.addMenu("&Use this network on other data")
    add(other, "A &file…", files.ask_for_other_data)
    add(
        other,
        "A folder of &pictures or texts…",
        partial(files.ask_and_open_folder, keeps_network=True),
    )
    add(other, "&Copied cells or text", partial(files.paste, keeps_network=True))
    add(other, "A &typed text…", partial(files.type_text, keeps_network=True))
    other.addSeparator()
    _add_samples(other, partial(files.open_sample, keeps_network=True))
    getting = menu.addMenu("&Get the pretrained weights")
    add(getting, f"&{DOWNLOAD}", weights.download)
    add(getting, f"&{FROM_FOLDER}", weights.ask_for_folder)
    menu.addSeparator()
    add(menu, "&Save", save, Key.Save)
    add(menu, "Save &as…", save_as, Key.SaveAs, "Ctrl+Shift+S")
    menu.addAction(save_picture)
    menu.addSeparator()
    add(menu, "Write a repor&t…", write_report)
    add(menu, "Make &worksheets…", make_worksheets)
    add(menu, "Write a &lesson…", write_lesson)
    add(menu, "Mar&k hand-ins…", mark_hand_ins)
    menu.addSeparator()
    add(menu, "&Quit", bar.window().close, Key.Quit, "Ctrl+Q")


def _add_samples(menu: QMenu, open_sample: Callable[[str], None]) -> None:
    for name, sample in OFFERED.items():
        add(menu, sample.title, partial(open_sample, name))


def _fill_recent(menu: QMenu, files: FileCommands) -> None:
    menu.clear()
    for path in files.recent():
        add(menu, menu_text(f"{path.name} ({path.parent})"), partial(files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def add_edit_menu(bar: QMenuBar, build: BuildPage) -> None:
    menu, history = bar.addMenu("&Edit"), build.document.history
    undo, redo = history.createUndoAction(menu, "&Undo"), history.createRedoAction(menu, "&Redo")
    undo.setShortcuts(Key.Undo)
    redo.setShortcuts(_bindings(Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"))
    menu.addActions([undo, redo])
    menu.addSeparator()
    menu.addActions(build.canvas.commands.actions)
    menu.addMenu(build.canvas.card_menu)
    menu.addSeparator()
    menu.addMenu(build.canvas_panel.templates)
    add(menu, "T&idy the cards", build.canvas_panel.tidy, "Ctrl+T")


def add_view_menu(
    bar: QMenuBar, pages: PageStack, build: BuildPage, enlarge_pane: Command, present: Command
) -> None:
    menu = bar.addMenu("&View")
    for index, page in enumerate(pages.tabs):
        add(menu, menu_text(page.title), partial(pages.show_page, page), f"Ctrl+{index + 1}")
    menu.addSeparator()
    canvas = build.canvas
    add(menu, "Zoom &in", partial(canvas.zoom, ZOOM_STEP), Key.ZoomIn, "Ctrl+=")
    add(menu, "Zoom &out", partial(canvas.zoom, 1 / ZOOM_STEP), Key.ZoomOut)
    add(menu, "&Fit the cards", canvas.fit, "Ctrl+0")
    menu.addSeparator()
    add(menu, "&Next example", partial(build.document.step_example, 1), "]")
    add(menu, "Pre&vious example", partial(build.document.step_example, -1), "[")
    add(menu, "&Enlarge a plot, or go back", enlarge_pane, "Ctrl+E")
    add(menu, "&Presentation mode", present, "F11", "Ctrl+Shift+F")  # macOS keeps F11
    menu.addSeparator()
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for name, title in (("system", "As the &system"), ("light", "&Light"), ("dark", "&Dark")):
        add(themes, title, partial(_choose_theme, name))
        action = group.addAction(themes.actions()[-1])
        action.setCheckable(True)
        action.setChecked(name == look.preference)


def add_run_menu(bar: QMenuBar, transport: Transport, rewind: RewindSlider) -> None:
    menu = bar.addMenu("&Run")
    menu.addActions(transport.commands)
    add(menu, "Re&wind a moment", partial(rewind.move_by, -1), "Alt+Left")
    add(menu, "&Forward a moment", partial(rewind.move_by, 1), "Alt+Right")


def _choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    look.choose(name)
