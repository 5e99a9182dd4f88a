"""Augmentation, with a preview of what it does to a training picture."""

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.dataset import PictureDataset
from labapp.engine.arrays import Array
from labapp.ui.drawing.maps import draw_tiles, picture_pixels
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import STRETCH, Line, Panel, column, label, row

VERSIONS = 6
INTERVAL_MS = 900


class Preview(QWidget):
    """New versions keep coming, as they do in training."""

    def __init__(self) -> None:
        super().__init__()
        self.versions: Array = np.zeros((1, 1, 1, 1), np.float32)
        self._shown: tuple[PictureDataset, Array] | None = None
        self._random = np.random.default_rng()
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._vary)
        self.setMinimumSize(50, 70)
        self.setAccessibleName("Augmented versions of a training picture")

    def show_picture(self, dataset: PictureDataset, picture: int) -> None:
        self._shown = dataset, dataset.inputs(np.full(VERSIONS, picture))
        self._vary()

    def _vary(self) -> None:
        if self._shown:
            dataset, copies = self._shown
            self.versions = dataset.varied(copies, self._random)
            self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_tiles(painter, QRectF(self.rect()), picture_pixels(self.versions))


class AugmentationPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.form, self.preview, self.note = Form(Augmentation()), Preview(), Line("muted")
        for field in self.form.fields.values():
            field.setFixedWidth(76)
        self.form.edited.connect(self._edit)
        self.note.setText("Training pictures only: held-out ones are never changed.")
        body = row(column(self.form, STRETCH), self.preview, grow=self.preview)
        self.hold(
            column(label("Augmentation", "heading"), self.note, body, gap=3, grow=body), down=9
        )

    def show_example(self, dataset: PictureDataset, example: Example) -> None:
        """If the example is not a training picture, one of its class stands in for it."""
        train = dataset.split.train
        alike = (
            train[train == example.row],
            train[dataset.answers[train] == example.answer],
            train,
        )
        self.preview.show_picture(dataset, next(int(rows[0]) for rows in alike if len(rows)))

    def _edit(self, augmentation: Augmentation, title: str) -> None:
        choice = self.document.project.data.changed(augmentation=augmentation)
        self.document.edit_data(f"Change {title}", choice)
