"""One class of a collection: its name, and its pictures, which can be deleted or moved."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QListView, QMenu, QRadioButton, QWidget

from labapp.data.pictures.collection import HELD_OUT, SEALED, Collection
from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.engine.arrays import Array
from labapp.ui.drawing.maps import picture_image
from labapp.ui.drawing.painting import draw_box, draw_paragraph, pen, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_files
from labapp.ui.kinds.pictures.collect.commands import (
    Collecting,
    accept_copy,
    holds_pictures,
    pictures_in,
)
from labapp.ui.widgets.form import text_field
from labapp.ui.widgets.parts import button, column, label, menu_text, row, tip
from labapp.ui.widgets.tables import GridModel, Index, ItemPainter, Role, State
from labapp.words import counted

TILE, MOST_LINES, LONGEST_NAME = 42, 4, 200
DRAGGED = "application/x-layer-lab-pictures"
DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


def class_of_key(event: QKeyEvent, classes: int) -> int | None:
    """The keys 1 to 9 stand for the first nine classes."""
    is_command = event.modifiers() & (
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    )
    place = event.key() - Qt.Key.Key_1
    return place if 0 <= place < min(classes, 9) and not is_command else None


class Members(GridModel):
    collection: Collection
    rows: Array = np.zeros(0, int)

    def show_class(self, collection: Collection, label: int) -> None:
        self.collection = collection
        is_shown = (collection.pictures.labels == label) & (collection.parts != SEALED)
        self.rows = np.flatnonzero(is_shown)
        self.reset(len(self.rows), 1)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        picture = int(self.rows[index.row()])
        part = "held out" if self.collection.parts[picture] == HELD_OUT else "training"
        file = self.collection.pictures.files[picture : picture + 1]
        text = "\n".join([f"picture {picture + 1} · {part}", *filter(None, file)])
        return tip(text) if role == Role.ToolTipRole else text


class Tiles(QListView):
    def __init__(self, commands: Collecting) -> None:
        super().__init__()
        self.commands, self.members = commands, Members()
        self.members.setParent(self)
        self.setModel(self.members)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragEnabled(True)
        ItemPainter(self, self._draw_tile, lambda _: QSize(TILE, TILE))
        self.doubleClicked.connect(self._follow)

    @property
    def selected(self) -> list[int]:
        return sorted(int(self.members.rows[index.row()]) for index in self.selectedIndexes())

    def fit_height(self) -> None:
        across = max(1, (self.width() - self.verticalScrollBar().sizeHint().width() - 4) // TILE)
        lines = min(max(1, math.ceil(len(self.members.rows) / across)), MOST_LINES)
        self.setFixedHeight(lines * TILE + 4)

    def _follow(self) -> None:
        if self.selected:
            self.commands.document.choose_row(self.selected[0])

    def _draw_tile(self, painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
        collection, picture = self.members.collection, int(self.members.rows[index.row()])
        tile = cell.adjusted(2, 2, -2, -2)
        image = picture_image(collection.pictures.pixels[picture])
        size = (tile.size() * self.devicePixelRatio()).toSize()
        painter.drawImage(tile, image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
        if collection.parts[picture] == HELD_OUT:
            painter.fillRect(tile.adjusted(0, tile.height() - 4, 0, 0), look.colours.held_out)
        if state & State.State_Selected:
            painter.setPen(pen(look.colours.accent, 3))
            painter.drawRect(cell.adjusted(1.5, 1.5, -1.5, -1.5))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self.members.rows):
            with QPainter(self.viewport()) as painter:
                hint = "Draw a picture, or drop or paste some here."
                draw_paragraph(painter, QRectF(self.viewport().rect()), hint, look.colours.muted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_height()

    def event(self, event: QEvent) -> bool:
        is_delete = isinstance(event, QKeyEvent) and event.key() in DELETE_KEYS
        if is_delete and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # here it deletes pictures, and not a card
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        label = class_of_key(event, len(self.members.collection.pictures.classes))
        if event.key() in DELETE_KEYS:
            self.commands.delete(self.selected)
        elif label is not None and self.selected:
            self.commands.move(self.selected, label)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not (rows := self.selected):
            return
        pictures, menu = self.members.collection.pictures, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for place, name in enumerate(pictures.classes):
            if place != pictures.labels[rows[0]]:
                key = f"\t{place + 1}" if place < 9 else ""
                move = partial(self.commands.move, rows, place)
                menu.addAction(f"Move to {menu_text(name)}{key}", move)
        menu.addSeparator()
        menu.addAction("Follow it through the network", self._follow)
        delete = partial(self.commands.delete, rows)
        menu.addAction(f"Delete {counted(len(rows), 'picture')}\tDel", delete)
        menu.popup(event.globalPos())

    def startDrag(self, actions: Qt.DropAction) -> None:
        data, drag = QMimeData(), QDrag(self)
        data.setData(DRAGGED, b"")
        drag.setMimeData(data)
        first = picture_image(self.members.collection.pictures.pixels[self.selected[0]])
        drag.setPixmap(QPixmap.fromImage(first.scaled(TILE, TILE)))
        drag.setHotSpot(QPoint(TILE // 2, TILE // 2))
        drag.exec(Qt.DropAction.MoveAction)


class ClassCard(QWidget):
    chosen = Signal()

    def __init__(self, commands: Collecting, place: int) -> None:
        super().__init__()
        self.commands, self.place = commands, place
        self.radio = QRadioButton(str(place + 1))
        self.radio.setAutoExclusive(False)
        self.radio.setAccessibleName(f"Add to class {place + 1}")
        self.radio.setToolTip(tip("Drawn and pasted pictures go to this class"))
        self.name = text_field(f"Name of class {place + 1}", self._rename, maxLength=LONGEST_NAME)
        self.name.setAcceptDrops(False)  # or a dropped file's address would become the name
        self.count, self.tiles = label(style="muted"), Tiles(commands)
        self.files = button("Files…", self._ask_for_files, "small", "Add pictures from files")
        self.remove = button(
            "×",
            partial(commands.remove_class, place),
            "small",
            "Remove this class and its pictures",
        )
        top = row(self.radio, self.name, self.count, self.files, self.remove, gap=6, grow=self.name)
        self.setLayout(layout := column(top, self.tiles, gap=4))
        layout.setContentsMargins(8, 6, 8, 6)
        self.setAcceptDrops(True)
        for signal in (self.radio.clicked, self.tiles.pressed, self.name.textEdited):
            signal.connect(self.chosen)

    def show_class(self, collection: Collection) -> None:
        self._own_name = name = collection.pictures.classes[self.place]
        if not self.name.isModified():
            self.name.setText(name)
            self.name.setCursorPosition(0)
        before = len(self.tiles.members.rows)
        scrolled = self.tiles.verticalScrollBar().value()
        self.tiles.members.show_class(collection, self.place)
        self.tiles.setAccessibleName(f"Pictures of {name}")
        self.tiles.fit_height()
        self.tiles.doItemsLayout()
        bar, shown = self.tiles.verticalScrollBar(), len(self.tiles.members.rows)
        bar.setValue(bar.maximum() if shown > before > 0 else scrolled)
        sealed = int((collection.pictures.labels == self.place).sum()) - shown
        self.count.setText(counted(shown, "picture") + f", {sealed} sealed" * bool(sealed))

    def set_chosen(self, is_chosen: bool) -> None:
        self.radio.setChecked(is_chosen)
        if not is_chosen:
            self.tiles.clearSelection()
        self.update()

    def _rename(self, name: str) -> None:
        self.commands.rename(self.place, name)
        self.name.setText(self._own_name)  # which is the old one, if the new one was refused

    def _ask_for_files(self) -> None:
        self.chosen.emit()
        if paths := ask_for_files(self, "Add pictures", "Pictures", list(PICTURE_SUFFIXES)):
            self.commands.add(paths, self.place)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, is_chosen = look.colours, self.radio.isChecked()
        with smooth_painter(self) as painter:
            outline = pen(colours.accent if is_chosen else colours.edge)
            box = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            draw_box(painter, box, colours.tint if is_chosen else colours.well, 8, outline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.tiles.setFocus()
        self.chosen.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if isinstance(event.source(), Tiles):
            event.acceptProposedAction()
        elif holds_pictures(event.mimeData()):
            accept_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        edit: Callable[[], None]
        if isinstance(tiles := event.source(), Tiles):
            edit = partial(self.commands.move, tiles.selected, self.place)
            event.acceptProposedAction()
        else:
            edit = partial(self.commands.add, pictures_in(event.mimeData()), self.place)
            accept_copy(event)
        self.chosen.emit()
        QTimer.singleShot(0, self, edit)  # the other program is frozen until this returns
