"""The pad and the classes, side by side."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent, QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.project.picture_edits import collection_of
from labapp.ui.drawing.painting import cut_short, pen
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.pictures.collect.classes import ClassCard, class_of_key
from labapp.ui.kinds.pictures.collect.commands import (
    Collecting,
    accept_copy,
    holds_pictures,
    pictures_in,
)
from labapp.ui.kinds.pictures.pad import Surface
from labapp.ui.kinds.pictures.sheet import Sheet
from labapp.ui.kinds.pictures.workspace import PictureWorkspace
from labapp.ui.state.document import Document
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import (
    STRETCH,
    Line,
    Panel,
    button,
    column,
    label,
    menu_text,
    row,
    scrolling,
)
from labapp.words import counted

PAD_SIDE = 240
KEYS = (
    "Enter adds the drawing. 1 to 9 add it to that class. The right button erases.\n\n"
    "Drag pictures to another class, or press Delete. Ctrl+V pastes a picture."
)
READY = "Ready to train. Ten or more of each class work best. Then try a new one on Test."


def draw_collecting(painter: QPainter, rect: QRectF) -> None:
    """For the gallery: a circle and a square, as if just drawn."""
    painter.setPen(pen(look.class_colour(0), 2.5))
    painter.drawEllipse(rect.adjusted(8, 8, -20, -20))
    painter.setPen(pen(look.class_colour(1), 2.5))
    painter.drawRect(rect.adjusted(23, 23, -8, -8))


class Collector(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.commands = document, document.shared(Collecting)
        self.cards: list[ClassCard] = []
        self.place = 0  # of the class that drawn and pasted pictures go to
        sheet = document.shared(Sheet)
        self.surface = Surface(sheet, is_live=False)
        self.surface.hint = "Draw here"
        self.surface.setFixedSize(PAD_SIDE, PAD_SIDE)
        sheet.changed.connect(self.surface.update)
        self.title, self.key = Line("heading"), Line("muted", fits_text=True)
        self.advice = label(wrap=True)
        self.add = button("Add", lambda: self.commands.add_sheet(self.place), "primary")
        self.clear = button("Clear", sheet.clear, help="Wipe the pad (Esc)")
        self.new_class = button("Add a class", self._add_class)
        keys = label(with_native_keys(KEYS), "muted", wrap=True)
        buttons = row(self.add, self.clear, gap=6, grow=self.add)
        pad = Panel("section").hold(column(self.surface, buttons, keys, STRETCH, gap=7), 0, 0)
        pad.setFixedWidth(PAD_SIDE)
        self._list = column(gap=6)
        self._area = scrolling(column(self._list, row(self.new_class, STRETCH), STRETCH, gap=6))
        body = row(pad, self._area, grow=self._area)
        heading = row(self.title, self.key, grow=self.title)
        self.hold(column(heading, self.advice, body, gap=5, grow=body), down=7)
        self.setAcceptDrops(True)

    def show_data(self, dataset: PictureDataset) -> None:
        collection, classes = collection_of(self.document.work), dataset.source.classes
        while len(self.cards) > len(classes):
            card = self.cards.pop()
            card.name.setModified(False)
            card.hide()
            card.deleteLater()
        for place in range(len(self.cards), len(classes)):
            self.cards.append(card := ClassCard(self.commands, place))
            card.chosen.connect(partial(self.choose, place))
            # Later, or the same Enter would reach the pad and add its drawing.
            card.name.returnPressed.connect(
                lambda: QTimer.singleShot(0, self, self.surface.setFocus)
            )
            self._list.addWidget(card)
        for card in self.cards:
            card.show_class(collection)
        size = counted(dataset.source.rows, "picture"), counted(len(classes), "class", "classes")
        self.title.setText(f"{dataset.name}: {', '.join(size)}")
        self.key.setText("pink bar: held out" if dataset.source.rows else "")
        first = "" if dataset.source.rows else "Name your classes. "
        lacking = dataset.why_no_rows.replace(", on the Data page", "")
        self.advice.setText(first + lacking if lacking else READY)
        self.choose(min(self.place, len(classes) - 1))

    def choose(self, place: int) -> None:
        self.place = place
        for card in self.cards:
            card.set_chosen(card.place == place)
        name = collection_of(self.document.work).pictures.classes[place]
        self.add.setText(menu_text(f"Add to {cut_short(name, 100, 13, True)}"))

    def _add_class(self) -> None:
        if self.commands.add_class():
            card = self.cards[-1]
            self.choose(card.place)
            card.show()
            card.name.setFocus()
            card.name.selectAll()
            QTimer.singleShot(20, self, partial(self._area.ensureWidgetVisible, self.new_class))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = class_of_key(event, len(self.cards))
        if not self.surface.hasFocus():  # Enter in a class's name also arrives here
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear.click()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or place is not None:
            self.choose(self.place if place is None else place)
            self._area.ensureWidgetVisible(self.cards[self.place])
            self.add.click()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if holds_pictures(event.mimeData()):
            accept_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Outside any class, each folder is a class of its own."""
        accept_copy(event)
        offered = pictures_in(event.mimeData())
        QTimer.singleShot(0, self, partial(self.commands.add, offered, self.place, True))


class CollectWorkspace(PictureWorkspace):
    pictures: Collector
    least_height = 430

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files, Collector(document))

    def paste(self) -> bool:
        """Copied text is left to be opened as other data."""
        data = QGuiApplication.clipboard().mimeData()
        if data is not None and holds_pictures(data):
            self.pictures.commands.add(pictures_in(data), self.pictures.place)
        elif data is not None and data.text().strip():
            return False
        else:
            self.document.tell("Copy a picture first, or some picture files.")
        return True
