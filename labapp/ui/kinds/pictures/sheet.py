"""What is on the drawing pad. There is one sheet, however many pages show a pad."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPen

from labapp.data.dataset import Dataset, Example
from labapp.data.listing import Entry, file_entry
from labapp.data.pictures import digits
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.pictures.decoding import DETAIL, Unreadable, decoded
from labapp.data.pictures.drawings import centred_drawing
from labapp.data.pictures.pictures import Pictures, resized
from labapp.data.pictures.stacks import prepared_like
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import drawing_first, run_with_progress

SIDE = 224
PEN, FINE_PEN, ERASER = 13, 7, 34  # a digit needs less detail than a drawing


def holds_digits(dataset: Dataset) -> bool:
    return isinstance(dataset, PictureDataset) and dataset.source.are_digits


def takes_ink(dataset: Dataset) -> bool:
    return holds_digits(dataset) or (
        isinstance(dataset, PictureDataset) and dataset.choice.collecting
    )


class Sheet(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._dataset = document, document.work.dataset
        self._ink = np.zeros((SIDE, SIDE, 1), np.uint8)
        self._opened: Array | None = None
        self._chosen_before: Example | None = None
        self.example: Example | None = None  # None while the sheet is blank
        self.centres = True
        # Mouse moves that arrive together are answered once.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._answer_stroke)
        document.changed.connect(self._follow_selection)
        document.closing.connect(self._leave_project)

    @property
    def picture(self) -> Array:
        return self._ink if self._opened is None else self._opened

    @property
    def is_drawn(self) -> bool:
        return self._opened is None

    def to_collect(self) -> Array | None:
        """What is on the sheet, as the data would store it. None while it is blank."""
        dataset = self._dataset
        assert isinstance(dataset, PictureDataset)
        return self._stored(dataset.source, keeps_colour=True)

    def stroke(self, start: QPointF, end: QPointF, erases: bool, answers: bool = True) -> None:
        """The points run from 0 to 1."""
        if self._opened is not None and self.example:  # draw on it as the network received it
            self._ink[:] = resized(self.example.raw[None], SIDE, SIDE, 1)[0]
        self._opened = None
        image = QImage(self._ink.data, SIDE, SIDE, SIDE, QImage.Format.Format_Grayscale8)
        pen = QPen(Qt.GlobalColor.black if erases else Qt.GlobalColor.white)
        pen.setWidth(ERASER if erases else PEN if holds_digits(self._dataset) else FINE_PEN)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not erases)
            painter.setPen(pen)
            painter.drawPoint(end * SIDE)
            painter.drawLine(QLineF(start * SIDE, end * SIDE))
        if answers:
            self.answer_soon()

    def answer_soon(self) -> None:
        self._timer.start()

    def clear(self) -> None:
        self._wipe()
        self._choose()

    def set_centring(self, centres: bool) -> None:
        self.centres = centres
        self._choose()

    def open(self, path: Path | Entry) -> None:
        entry = file_entry(path) if isinstance(path, Path) else path
        detail = digits.DETAIL if holds_digits(self._dataset) else DETAIL
        try:
            opened = run_with_progress(f"Reading {path.name}…", lambda: decoded(entry, detail))
        except Unreadable as reason:
            raise LabError(f"{path.name} is {reason}.") from reason
        except OSError as error:
            raise LabError(f"{path.name} cannot be opened: {error.strerror}.") from error
        dataset = self._dataset
        if isinstance(dataset, PictureDataset) and prepared_like(dataset.source, opened) is None:
            raise LabError(f"{path.name} is blank.")
        self._wipe()
        self._opened = opened
        self._choose()

    def _answer_stroke(self) -> None:
        with drawing_first():
            self._choose()

    def _wipe(self) -> None:
        self._ink[:], self._opened = 0, None

    def _stored(self, like: Pictures, keeps_colour: bool = False) -> Array | None:
        if not self.is_drawn or like.are_digits:
            return prepared_like(like, self.picture, keeps_colour)
        if not (strokes := self._ink[..., 0] > 100).any():
            return None
        _, height, width, _ = like.pixels.shape
        return resized(centred_drawing(strokes)[None], height, width, 1)[0]

    def _prepared(self, dataset: PictureDataset) -> Array | None:
        picture = self.picture
        if self._opened is None and not picture.any():
            return None
        if self.centres or not dataset.source.are_digits:
            return self._stored(dataset.source)
        grey = resized(picture[None], picture.shape[0], picture.shape[1], 1)[0, :, :, 0]
        digit = digits.as_mnist(grey, centre=False)
        return None if digit is None else digit[..., None]

    def _choose(self) -> None:
        """Makes the sheet the chosen example. If it is blank, the example before is chosen again."""
        document, dataset = self._document, self._document.work.dataset
        if not isinstance(dataset, PictureDataset):
            return
        prepared, was_chosen = self._prepared(dataset), document.example is self.example
        if not was_chosen:
            self._chosen_before = document.example if document.example.row is not None else None
        self.example = None if prepared is None else dataset.typed_example(prepared)
        if self.example or was_chosen:
            document.choose_example(self.example or self._chosen_before or dataset.first_example())
        self.changed.emit()

    def _leave_project(self) -> None:
        """A digit suits any digit network. Other pictures mean nothing in the next project."""
        if not holds_digits(self._dataset):
            self._wipe()

    def _follow_selection(self) -> None:
        document, dataset = self._document, self._document.work.dataset
        was_digits, is_other_data = holds_digits(self._dataset), dataset is not self._dataset
        self._dataset = dataset
        if is_other_data or (self.example and document.example is not self.example):
            self.example = None
            # A drawing stays while networks are swapped or a class is renamed.
            suits = takes_ink(dataset) and holds_digits(dataset) == was_digits
            if (
                is_other_data
                and suits
                and (document.example.row is not None or dataset.why_no_rows)
            ):
                self._timer.start()
            else:
                self._wipe()
            self.changed.emit()
