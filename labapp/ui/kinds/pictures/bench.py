"""The Test page for pictures: the pad above, and the held-out pictures below."""

from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView

from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_name
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open
from labapp.ui.kinds.pictures.feature_maps import FeatureMapsView
from labapp.ui.kinds.pictures.moving import RotationView, ShiftView
from labapp.ui.kinds.pictures.pad import Pad
from labapp.ui.kinds.pictures.saliency import SaliencyView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleList
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import STRETCH, Panel, aside, column, label, row
from labapp.ui.widgets.room import Place, Room
from labapp.ui.widgets.tables import Index, ItemPainter, State

SIDE, LINE = 56, 14


class PictureList(ExampleList):
    def __init__(self, document: Document) -> None:
        tiles = QListView()
        tiles.setFlow(QListView.Flow.LeftToRight)
        tiles.setWrapping(True)
        tiles.setUniformItemSizes(True)
        tiles.setResizeMode(QListView.ResizeMode.Adjust)
        tiles.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        super().__init__(document, tiles, lists_width=190)
        ItemPainter(tiles, self._draw_tile, self._tile_size)

    def _tile_size(self, index: Index) -> QSize:
        # Qt also asks while the list is hidden, when the data may have no classes.
        width = SIDE + 12 if max(map(len, self.dataset.classes), default=0) <= 3 else 98
        return QSize(width, SIDE + 8 + LINE * len(self.lines(index.row())))

    def _draw_tile(self, painter: QPainter, cell: QRectF, index: Index, state: State) -> None:
        example = self.dataset.example(int(self.model.rows[index.row()]))
        if state & State.State_Selected:
            draw_box(painter, cell, look.colours.tint, 5)
        draw_picture(painter, QRectF(cell.x(), cell.y() + 4, cell.width(), SIDE), example.raw)
        for number, (text, colour) in enumerate(self.lines(index.row())):
            line = QRectF(cell.x(), cell.y() + SIDE + 6 + number * LINE, cell.width(), LINE)
            draw_name(painter, line, text, CENTRE, colour=colour)

    def lines(self, place: int) -> list[tuple[str, str]]:
        """The words below a picture, each with its colour."""
        picture, colours = int(self.model.rows[place]), look.colours
        _, truth, said, _, *rivals = (each.text(picture) for each in self.model.columns)
        return [
            (f"truly {truth}", colours.ink),
            (f"called {said}", colours.muted if said == truth else colours.bad),
            *((f"baseline {rival}", colours.muted) for rival in rivals),
        ]


class PictureBench(Bench):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pad = Pad(document)
        self.layers = Pane(document, [FeatureMapsView])
        self.saliency = Pane(document, [SaliencyView])
        self.overview = Pane(document, [ConfusionView, PerClassView])
        self.examples = PictureList(document)
        self.moved = Pane(document, [ShiftView, RotationView])
        help = "Saves a prediction for each picture, as a CSV table."
        suffixes = [*PICTURE_SUFFIXES, *TABLE_SUFFIXES]
        folder = partial(ask_for_folder, self, "Predict a folder")
        file = partial(ask_what_to_open, self, "Predict a file", "Pictures", suffixes)
        self.predict_folder = PredictButton(document, "A folder…", help, folder)
        self.predict_file = PredictButton(document, "A file…", help, file)

        try_it = Panel().hold(
            column(label("Try a picture", "heading"), self.pad, gap=5, grow=self.pad), down=8
        )
        buttons = row(label("Predict", "heading"), self.predict_folder, self.predict_file, STRETCH)
        predict = Panel().hold(buttons, down=6)
        above = Room(
            Place(try_it, 365),
            Place(self.answer, 235, least=220),
            Place(self.layers, 480, least=400, folds=1),
            Place(self.saliency, 240, least=240, folds=2, aside=True),
        )
        below = Room(
            Place(self.scores, 320, least=380, folds=1),
            Place(self.overview, 300, least=320, folds=2),
            Place(self.examples, 380, "Examples", least=380, folds=3),
            Place(self.moved, 320, least=320, folds=4),
            tabs=True,
        )
        findings = Room(Place(above, 285), Place(below, 290, "Scores", aside=True), vertical=True)
        aside(predict)
        self.setLayout(column(findings, row(self.seal, predict, grow=self.seal), grow=findings))
