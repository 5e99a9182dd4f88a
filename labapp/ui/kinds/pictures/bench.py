"""The Test page for pictures: the pad, and the held-out pictures."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QWidget

from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.project.naming import row_name
from labapp.tasks.reconstruction import Reconstruction
from labapp.ui.drawing.maps import draw_picture, draw_tiles, picture_pixels
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_name, room_for_names
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open
from labapp.ui.kinds.pictures.feature_maps import FeatureMapsView
from labapp.ui.kinds.pictures.heat_map import GradCamView
from labapp.ui.kinds.pictures.moving import RotationView, ShiftView
from labapp.ui.kinds.pictures.pad import Pad
from labapp.ui.kinds.pictures.pretrained import PretrainedView
from labapp.ui.kinds.pictures.saliency import SaliencyView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleList
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.code_map import CodeMapView
from labapp.ui.views.decoder import DecoderView
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.pane import Pane
from labapp.ui.views.reconstructions import RebuiltView, ReconstructionsView
from labapp.ui.widgets.parts import Panel, column, label
from labapp.ui.widgets.room import Place, Room
from labapp.ui.widgets.tables import Index, ItemPainter, State

SIDE, WIDEST_TILE = 64, 140


class PictureList(ExampleList):
    def __init__(self, document: Document) -> None:
        tiles = QListView()
        tiles.setFlow(QListView.Flow.LeftToRight)
        tiles.setWrapping(True)
        tiles.setUniformItemSizes(True)
        tiles.setResizeMode(QListView.ResizeMode.Adjust)
        tiles.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        super().__init__(document, tiles)
        ItemPainter(tiles, self._draw_tile, self._tile_size)

    @property
    def _rebuilds(self) -> bool:
        return isinstance(self.document.work.task, Reconstruction)

    def _words_size(self) -> QSize:
        # Qt also asks while the list is hidden, when the data may have no classes.
        names = self.dataset.classes or [""]
        texts = [f"{'truly' if self._rebuilds else 'baseline'} {name}" for name in names]
        return room_for_names((*texts, *["baseline 0.00000"] * self._rebuilds), WIDEST_TILE)

    def _tile_size(self, index: Index) -> QSize:
        words = self._words_size()
        height = SIDE + 10 + words.height() * len(self.lines(index.row()))
        return QSize(max(2 * SIDE + 2 if self._rebuilds else SIDE, words.width()) + 8, height)

    def _draw_tile(self, painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
        example = self.dataset.example(int(self.model.rows[index.row()]))
        if state & State.State_Selected:
            draw_box(painter, cell, look.colours.tint, 5)
        above = QRectF(cell.x(), cell.y() + 4, cell.width(), SIDE)
        if self._rebuilds and (moment := self.document.moment):
            rebuilt = moment.network.predict(example.inputs.astype(np.float32))
            pair = [
                picture_pixels(each) for each in (example.raw, rebuilt.reshape(example.raw.shape))
            ]
            draw_tiles(painter, above.adjusted(3, 0, -3, 0), np.stack(pair), 2)
        else:
            draw_picture(painter, above, example.raw)
        line = QRectF(
            cell.x() + 4, cell.y() + SIDE + 6, cell.width() - 8, self._words_size().height()
        )
        for text, colour in self.lines(index.row()):
            draw_name(painter, line, text, CENTRE, colour=colour)
            line.translate(0, line.height())

    def lines(self, place: int) -> list[tuple[str, str]]:
        """The words below a picture, each with its colour."""
        picture, colours = int(self.model.rows[place]), look.colours
        texts = {each.heading: each.text(picture) for each in self.model.columns[1:]}
        if "network" not in texts:  # a reconstruction has errors, and no answers
            errors = [(f"{name} {text}" * bool(text), colours.ink) for name, text in texts.items()]
            return [(row_name(self.dataset, picture), colours.muted), *errors]
        _, truth, said, _, *rivals = (each.text(picture) for each in self.model.columns)
        return [
            (f"truly {truth}", colours.ink),
            (f"called {said}", colours.muted if said == truth else colours.bad),
            *((f"baseline {rival}", colours.muted) for rival in rivals),
        ]


class PictureBench(Bench):
    answer_views = (ExampleBarsView, RebuiltView)
    trial_width = 560

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pad = Pad(document)
        self.layers = Pane(document, [PretrainedView, FeatureMapsView])
        self.saliency = Pane(document, [SaliencyView, GradCamView, DecoderView])
        self.overview = Pane(document, [ConfusionView, PerClassView, ReconstructionsView])
        self.examples = PictureList(document)
        self.moved = Pane(document, [ShiftView, RotationView, CodeMapView])
        help = "Saves a prediction for each picture, as a CSV table."
        suffixes = [*PICTURE_SUFFIXES, *TABLE_SUFFIXES]
        folder = partial(ask_for_folder, self, "Predict a folder")
        file = partial(ask_what_to_open, self, "Predict a file", "Pictures", suffixes)
        self.predict_folder = PredictButton(document, "Predict a folder…", help, folder)
        self.predict_file = PredictButton(document, "A file…", help, file)
        pad = column(label("Try a picture", "heading"), self.pad, gap=5, grow=self.pad)
        self.answer.setObjectName("section")
        answer = column(self.pad.hand_over_side(), self.answer, gap=0, grow=self.answer)
        both = Room(
            Place(Panel("section").hold(pad, 0, 0), 320, least=280, folds=1),
            Place(Panel("section").hold(answer, 0, 0), 210, "The answer", least=210, folds=2),
        )
        trial = Panel().hold(column(both), 10, 8)
        self.lay_out(trial, self.examples, self.predict_folder, self.predict_file)

    def details(self) -> list[QWidget]:
        if isinstance(self.document.work.task, Reconstruction):
            return [self.examples, self.overview, self.moved, self.saliency, self.layers]
        if self.document.project.graph.has_pretrained:
            return [self.saliency, self.examples, self.overview, self.layers, self.moved]
        return [self.layers, self.overview, self.examples, self.moved, self.saliency]
