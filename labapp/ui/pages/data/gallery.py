"""The samples, and the ways to bring one's own data."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from labapp.data.pictures import collection
from labapp.data.samples import OFFERED, SAMPLES, sample_of
from labapp.ui.drawing.painting import (
    SMALL,
    TOP_LEFT,
    draw_box,
    draw_paragraph,
    draw_text,
    drawn_pixmap,
    paragraph_height,
    pen,
)
from labapp.ui.drawing.theme import Colours, look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds import KINDS
from labapp.ui.kinds.base import Tile
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import Panel, button, column, label, row, tip
from labapp.ui.widgets.tables import Index, ItemPainter, Role, State

SIDE = 48
DETAIL = 3  # a thumbnail stays sharp on a screen that is scaled up this much
NAME = Qt.ItemDataRole.UserRole


@cache
def _tile(name: str) -> Tile:
    return KINDS[SAMPLES[name].kind].tile(SAMPLES[name])


@cache
def thumbnail(name: str, colours: Colours) -> QPixmap:
    def draw(painter: QPainter) -> None:
        draw_box(painter, QRectF(0, 0, SIDE, SIDE), colours.well, 7)
        _tile(name)(painter, QRectF(0, 0, SIDE, SIDE))

    return drawn_pixmap(QSize(SIDE, SIDE), draw, DETAIL)


def _draw_entry(painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
    sample, rect, colours = SAMPLES[index.data(NAME)], cell.adjusted(1, 1, -1, -1), look.colours
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    is_open = index.data(Role.CheckStateRole) == Qt.CheckState.Checked.value
    if is_open or state & (State.State_HasFocus | State.State_MouseOver):
        outline = pen(colours.accent) if state & State.State_HasFocus else None
        draw_box(painter, rect, colours.tint if is_open else colours.canvas, 8, outline)
    corner = rect.topLeft() + QPointF(5, 5)
    if picture := index.data(Role.DecorationRole):
        painter.drawPixmap(corner, picture)
    else:
        draw_box(painter, QRectF(corner.x(), corner.y(), SIDE, SIDE), colours.well, 7)
    words = rect.adjusted(SIDE + 13, 4, -2, 0)
    title = QRectF(words.left(), words.top(), words.width(), 18)
    draw_text(painter, title, sample.title, size=13, bold=True)
    below, text = words.adjusted(0, 19, 0, 0), sample.description
    while " " in text and paragraph_height(text, below, SMALL) > below.height():
        text = text.rpartition(" ")[0] + "…"
    draw_paragraph(painter, below, text, colours.muted, TOP_LEFT, SMALL)


class _SampleList(QListWidget):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.itemClicked.emit(self.currentItem())
        else:
            super().keyPressEvent(event)


class Gallery(Panel):
    shown = Signal(bool)

    def __init__(self, document: Document, files: FileCommands, paste: Callable[[], None]) -> None:
        super().__init__()
        self.document = document
        self.samples = _SampleList()
        self.samples.setAccessibleName("Samples")
        ItemPainter(self.samples, _draw_entry, lambda _: QSize(100, SIDE + 12))
        self.samples.setMouseTracking(True)
        self.samples.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.samples.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._entries = {
            name: QListWidgetItem(sample.title, self.samples) for name, sample in OFFERED.items()
        }
        for name, entry in self._entries.items():
            entry.setData(NAME, name)
            entry.setFlags(entry.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
            entry.setToolTip(tip(f"{SAMPLES[name].description}\n{SAMPLES[name].credit}".strip()))
        self.samples.itemClicked.connect(lambda entry: files.open_sample(entry.data(NAME)))
        self.paste = button(
            "Paste",
            paste,
            help=with_native_keys("Cells copied from a spreadsheet, or any text (Ctrl+V)"),
        )
        opener = button(
            "Open a file…", files.ask_and_open, help="Or drop one anywhere on the window"
        )
        self.folder = button(
            "Open a folder…",
            files.ask_and_open_folder,
            help="Pictures or texts, in a folder for each class, with a table of labels, or with "
            "the class in their names. A zip of it opens as a file.",
        )
        self.typing = button("Type…", files.type_text, help="Type or paste a text to learn from")
        self.collect = button(
            "Collect your own pictures",
            lambda: files.open_sample(collection.NAME),
            help="Start with no data: name the classes, then draw, drop or paste pictures",
        )
        own = column(
            row(opener, self.paste, gap=6, grow=opener),
            row(self.folder, self.typing, gap=6, grow=self.folder),
            self.collect,
            gap=6,
        )
        self.hold(
            column(
                label("Your data", "heading"), own, label("Samples", "heading"), self.samples, gap=7
            ),
            9,
        )
        self.setMinimumWidth(228)
        self._shown: object = ()
        self._loading = Watcher(self)
        self._undrawn = list(self._entries)
        look.changed.connect(self._draw_pictures)

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit(True)
        QTimer.singleShot(20, self, self._draw_next)

    def hideEvent(self, event: QHideEvent) -> None:
        self.shown.emit(False)

    def sync(self) -> None:
        if self.document.work.dataset is not self._shown:
            self._shown = self.document.work.dataset
            sample = sample_of(self.document.project.data)
            for name, entry in self._entries.items():
                is_open = sample is not None and name == sample.name
                entry.setCheckState(Qt.CheckState.Checked if is_open else Qt.CheckState.Unchecked)

    def _draw_pictures(self) -> None:
        self._undrawn = list(self._entries)
        QTimer.singleShot(20, self, self._draw_next)

    def _draw_next(self) -> None:
        """One at a time, so that the page opens at once. Each loads a sample, so none is early."""
        if self._undrawn and self.isVisible():
            name = self._undrawn[0]
            self._loading.ask(lambda: _tile(name), lambda _: self._draw(name))

    def _draw(self, name: str) -> None:
        self._entries[name].setData(Qt.ItemDataRole.DecorationRole, thumbnail(name, look.colours))
        self._undrawn = [each for each in self._undrawn if each != name]
        QTimer.singleShot(5, self, self._draw_next)
