"""The part of the Data page that shows pictures."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.collection import can_edit
from labapp.data.pictures.dataset import PictureDataset
from labapp.engine.arrays import Array
from labapp.ui.drawing.maps import draw_tiles, picture_pixels
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.pictures.collect.commands import Collecting
from labapp.ui.kinds.pictures.grid import PicturesPanel
from labapp.ui.kinds.pictures.pixels import PixelsPanel
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import STRETCH, Message, Panel, button, column, label, row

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

    def show_nothing(self) -> None:
        self._shown, self.versions = None, np.zeros((1, 1, 1, 1), np.float32)
        self.update()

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
        self.form = Form(Augmentation(), field_width=76)
        self.preview, self.note = Preview(), Message("muted")
        self.form.edited.connect(self._edit)
        self.heading = label("Augmentation", "heading")
        body = row(column(self.form, STRETCH), self.preview, grow=self.preview)
        self.hold(column(self.heading, self.note, body, gap=3, grow=body), down=9)

    def show_choice(self, choice: PictureChoice) -> None:
        """A moved picture would not match its target, so a reconstruction has noise instead."""
        rebuilds = choice.task == "reconstruction"
        self.form.show_settings(choice.augmentation)
        self.form.setVisible(not rebuilds)
        self.heading.setText("With input noise" if rebuilds else "Augmentation")
        self.setWindowTitle(self.heading.text())
        if not rebuilds:
            self.note.setText("Training pictures only: held-out ones are never changed.")
        elif choice.noise:
            self.note.setText(
                "Training draws new noise each time. The target is the clean picture."
            )
        else:
            self.note.setText(
                "Input noise is off. Switch it on, and the network learns to remove it."
            )

    def show_example(self, dataset: PictureDataset, example: Example) -> None:
        """Only training pictures are augmented, so one of its class may stand in for the example."""
        if dataset.choice.task == "reconstruction" and example.row is not None:
            self.preview.show_picture(dataset, example.row)
            return
        if not len(train := dataset.split.train):
            self.preview.show_nothing()
            return
        alike = (
            train[train == example.row],
            train[dataset.answers[train] == example.answer],
            train,
        )
        self.preview.show_picture(dataset, next(int(rows[0]) for rows in alike if len(rows)))

    def _edit(self, augmentation: Augmentation, title: str) -> None:
        choice = self.document.project.data.changed(augmentation=augmentation)
        self.document.edit_data(f"Change {title}", choice)


class PictureWorkspace(SourceWorkspace):
    dataset: PictureDataset

    def __init__(self, document: Document, files: FileCommands, pictures: Any = None) -> None:
        """`pictures` is a panel to show them in place of the grid, with a `show_data` like its own."""
        super().__init__(document, files)
        self.pictures, self.pixels = pictures or PicturesPanel(document), PixelsPanel()
        self.augmentation = AugmentationPanel(document)
        self.form = Form(PictureChoice(), ["task", "noise", "size", "colour", "as_digits"])
        self.stored = label(style="muted")
        self.form.edited.connect(self.edit)
        self.editing = button("Add or delete pictures", document.shared(Collecting).start, "small")
        sizing = column(label("Pictures", "heading"), self.stored, self.form, self.editing, gap=5)
        below = (self.pixels, 410), (self.augmentation, 395)
        self.lay_out((self.pictures, 370), *below, choices=sizing, height=462)

    def show_choices(self) -> None:
        choice = self.dataset.choice
        self.form.show_settings(choice)
        self.form.show_field("noise", choice.task == "reconstruction")
        self.editing.setVisible(not choice.collecting and can_edit(self.dataset.source))
        self.augmentation.show_choice(choice)
        self.split.show_split(choice.split, self.dataset.split, [])

    def show_data(self) -> None:
        _, height, width, channels = self.dataset.source.pixels.shape
        self.stored.setText(f"Stored as {height}×{width}, {'grey' if channels == 1 else 'colour'}")
        self.pictures.show_data(self.dataset)

    def show_example(self, example: Example) -> None:
        self.pixels.show_example(self.dataset, example)
        self.augmentation.show_example(self.dataset, example)
        self.pictures.update()
