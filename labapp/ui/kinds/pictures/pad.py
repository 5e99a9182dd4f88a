"""The drawing pad. What is drawn or opened on it is the chosen example everywhere."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QEnterEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShortcut,
)
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QMenu, QWidget

from labapp.data.dataset import Example
from labapp.data.listing import Entry
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.engine.arrays import Array
from labapp.tasks import ClassTask
from labapp.ui.drawing.maps import draw_picture, picture_image
from labapp.ui.drawing.painting import draw_paragraph, pen
from labapp.ui.drawing.theme import font, look
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.kinds.pictures.collect.commands import Collecting, accept_copy, one_picture_in
from labapp.ui.kinds.pictures.sheet import Sheet, holds_digits, takes_ink
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import (
    STRETCH,
    Panel,
    button,
    column,
    label,
    menu_text,
    one_of,
    row,
    tip,
)
from labapp.ui.widgets.room import ANY_SIZE

TRAINED_EXAMPLE = "Digits with LeNet"
RECEIVED_SIDE = 84
HINT_ON_BLACK = "#9ba7bd"
DROPS_MOVES = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents


class Surface(QWidget):
    def __init__(self, sheet: Sheet, is_live: bool = True) -> None:
        """Unless it `is_live`, a stroke goes through the network only when it is finished."""
        super().__init__()
        self._is_live, self._dropped_moves = is_live, False
        self._sheet = sheet
        self._last: QPointF | None = None
        self.takes_ink, self.erases = True, False
        self.hint = "Draw a digit here"
        self.chosen: Array = np.zeros((1, 1, 1), np.uint8)  # fills a pad that takes no ink
        self.setMinimumSize(100, 100)
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def sizeHint(self) -> QSize:
        return QSize(200, 200)

    def square(self) -> QRectF:
        side = min(self.width(), self.height())
        return QRectF((self.width() - side) // 2, 0, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        square, picture = self.square(), self._sheet.picture
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(square, "black" if self.takes_ink else look.colours.well)
            if picture.any():
                image = picture_image(picture)
                size = image.size().scaled(
                    square.size().toSize(), Qt.AspectRatioMode.KeepAspectRatio
                )
                place = QRectF(QPointF(), size.toSizeF())
                place.moveCenter(square.center())
                painter.drawImage(place, image)
            elif self.takes_ink:
                letters = max(12, int(square.width() / 16))
                draw_paragraph(painter, square, self.hint, HINT_ON_BLACK, size=letters)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
                draw_picture(painter, square.adjusted(8, 8, -8, -52), self.chosen)
                below = square.adjusted(4, square.height() - 50, -4, 0)
                draw_paragraph(painter, below, "Open, drop or paste a picture.", look.colours.muted)
            painter.setPen(pen(look.colours.edge))  # or the dark theme would hide where it ends
            painter.drawRect(square.adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.takes_ink and event.buttons():
            square = self.square()
            point = (event.position() - square.topLeft()) / square.width()
            erases = self.erases or bool(event.buttons() & Qt.MouseButton.RightButton)
            self._sheet.stroke(
                point if self._last is None else self._last, point, erases, self._is_live
            )
            self._last = point
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.takes_ink and not self._is_live:
            self._sheet.answer_soon()

    def enterEvent(self, event: QEnterEvent) -> None:
        """Qt drops mouse moves while the window is busy, which would turn a circle into a polygon."""
        self._dropped_moves |= QGuiApplication.testAttribute(DROPS_MOVES)
        QGuiApplication.setAttribute(DROPS_MOVES, False)

    def leaveEvent(self, event: QEvent) -> None:
        if self._dropped_moves:
            QGuiApplication.setAttribute(DROPS_MOVES, True)


class Received(QWidget):
    """The chosen example, which is a picture of the data while the pad is blank."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setFixedSize(RECEIVED_SIDE, RECEIVED_SIDE)
        self.setAccessibleName("What the network receives")

    def paintEvent(self, event: QPaintEvent) -> None:
        if isinstance(self._document.work.dataset, PictureDataset):
            with QPainter(self) as painter:
                draw_picture(painter, QRectF(self.rect()), self._document.example.inputs[0])


class Pad(ExampleEditor):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sheet = document.shared(Sheet)
        self.surface, self.received = Surface(self.sheet), Received(document)
        self.draw = button("Draw", lambda: self._use_eraser(False), "small")
        self.erase = button(
            "Erase", lambda: self._use_eraser(True), "small", "Or drag with the right button"
        )
        one_of(self, self.draw, self.erase)
        self.clear = button("Clear", self.sheet.clear, "small")
        self.open = button("Open…", self._ask_and_open, "small", "Try a picture from a file")
        self.centring = QCheckBox("Centre it")
        self.centring.setToolTip(
            tip(
                "Crops, scales and centres the digit, as was done to all of MNIST. Switch it off "
                "and draw in a corner to see how much the network relies on that."
            )
        )
        self.centring.clicked.connect(self.sheet.set_centring)
        self.verdict = label(style="strong", wrap=True)
        self.trained = button(
            "Open a trained one", self._open_trained, "link", f"File › Examples › {TRAINED_EXAMPLE}"
        )
        self._classes = QMenu(self)
        self._classes.aboutToShow.connect(self._list_classes)
        self.collect = button(
            "Add it to",
            self._classes,
            "small",
            "Wrong? Add it to its true class, and train again",
        )
        self.origin = label(style="muted")
        words = column(self.origin, self.centring, self.collect, STRETCH, gap=3)
        self._picture = column(self.received, words, gap=6)
        parts = self._picture, self.verdict, self.trained
        self._side = Panel("section").hold(column(*parts, STRETCH, gap=3), 0, 0)
        self._side.setFixedWidth(128)
        above = row(self.surface, self._side, grow=self.surface)
        commands = row(self.draw, self.erase, self.clear, self.open, STRETCH, gap=4)
        self.setLayout(column(above, commands, gap=6, grow=above))
        self.setAcceptDrops(True)
        QShortcut(QKeySequence.StandardKey.Paste, self, self._paste)
        self.sheet.changed.connect(self.surface.update)
        self.sheet.changed.connect(self.sync_if_shown)

    def hand_over_side(self) -> QWidget:
        """The picture received and the verdict, in a wider form, for a page to place itself."""
        self._picture.setDirection(QBoxLayout.Direction.LeftToRight)
        self._side.setMaximumWidth(ANY_SIZE)
        self._side.setContentsMargins(12, 0, 0, 0)
        self.verdict.setFont(font(20, bold=True))
        return self._side

    def choose_with_answer(self, answered: Example) -> None:
        if self.sheet.example is self.document.example:
            self.sheet.example = answered  # or the pad would be wiped
        super().choose_with_answer(answered)

    def sync(self) -> None:
        work, example, moment = self.document.work, self.document.example, self.document.moment
        self.origin.setText("The network gets" if example.row is None else "From the data")
        self.received.update()
        are_photos = work.project.graph.has_pretrained and not work.dataset.is_drawn
        is_digit = holds_digits(work.dataset)
        can_draw = is_digit or (takes_ink(work.dataset) and not are_photos)
        self.surface.takes_ink = can_draw
        self.surface.hint = "Draw a digit here" if is_digit else "Draw here, or drop a picture"
        collecting = isinstance(work.dataset, PictureDataset) and work.dataset.choice.collecting
        self.collect.setVisible(collecting)
        self.collect.setEnabled(self.sheet.example is not None)
        if isinstance(work.dataset, PictureDataset) and self.surface.chosen is not example.raw:
            self.surface.chosen = example.raw
            self.surface.update()
        for part in (self.draw, self.erase):
            part.setVisible(can_draw)
        self.centring.setVisible(is_digit)
        self.surface.setCursor(
            Qt.CursorShape.CrossCursor if can_draw else Qt.CursorShape.ArrowCursor
        )
        self.centring.setChecked(self.sheet.centres)
        is_untrained = moment is None or not (moment.checkpoint.step or self.document.is_training)
        self.trained.setVisible(is_digit and is_untrained and isinstance(work.task, ClassTask))
        if moment is None or is_untrained:
            self.verdict.setText("Untrained network" if moment else "Broken network")
        else:
            self.verdict.setText(
                work.task.verdict(example, np.nan_to_num(moment.answer_to(example)))
            )

    def _use_eraser(self, erases: bool) -> None:
        self.surface.erases = erases

    def _ask_and_open(self) -> None:
        if path := ask_what_to_open(self, "Open a picture", "Pictures", list(PICTURE_SUFFIXES)):
            self._try(path)

    def _try(self, picture: Path | Entry) -> None:
        with explaining_errors(self):
            self.sheet.open(picture)

    def _list_classes(self) -> None:
        self._classes.clear()
        dataset, commands = self.dataset, self.document.shared(Collecting)
        assert isinstance(dataset, PictureDataset)
        for place, name in enumerate(dataset.source.classes):
            self._classes.addAction(menu_text(name), partial(commands.add_sheet, place, True))

    def _paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        if picture := data and one_picture_in(data):
            self._try(picture)
        else:
            self.document.tell("Copy a picture first, or a picture file.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.sheet.example:
            self.sheet.clear()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if one_picture_in(event.mimeData()):
            accept_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if picture := one_picture_in(event.mimeData()):
            accept_copy(event)
            QTimer.singleShot(0, self, partial(self._try, picture))

    def _open_trained(self) -> None:
        self.document.example_project_wanted.emit(TRAINED_EXAMPLE)
