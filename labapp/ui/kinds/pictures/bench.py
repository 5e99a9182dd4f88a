"""The Test page for pictures: the pad above, and the held-out pictures below."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from labapp.data.pictures.decoding import PICTURE_SUFFIXES
from labapp.data.tables.reading import TABLE_SUFFIXES
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.files.file_dialogs import ask_for_folder, ask_what_to_open
from labapp.ui.kinds.pictures.feature_maps import FeatureMapsView
from labapp.ui.kinds.pictures.moving import RotationView, ShiftView
from labapp.ui.kinds.pictures.pad import Pad
from labapp.ui.kinds.pictures.saliency import SaliencyView
from labapp.ui.pages.test.bench import Bench
from labapp.ui.pages.test.classes import ConfusionView, PerClassView
from labapp.ui.pages.test.examples import ExampleList, Index
from labapp.ui.pages.test.new_files import PredictButton
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import STRETCH, Panel, aside, column, label, row, splitter

SIDE, LINE = 56, 14


class _Tile(QStyledItemDelegate):
    def __init__(self, examples: "PictureList") -> None:
        super().__init__(examples)
        self._examples = examples

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        classes = self._examples.document.work.dataset.classes
        # Qt also asks while the list is put away, when the data may have no classes.
        width = SIDE + 12 if max(map(len, classes), default=0) <= 3 else 98
        return QSize(width, SIDE + 8 + LINE * len(self._examples.lines(index.row())))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        examples, cell = self._examples, QRectF(option.rect)
        example = examples.document.work.dataset.example(int(examples.model.rows[index.row()]))
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            draw_box(painter, cell, look.colours.tint, 5)
        draw_picture(painter, QRectF(cell.x(), cell.y() + 4, cell.width(), SIDE), example.raw)
        for number, (text, colour) in enumerate(examples.lines(index.row())):
            line = QRectF(cell.x(), cell.y() + SIDE + 6 + number * LINE, cell.width(), LINE)
            draw_text(painter, line, text, colour, 11, align=CENTRE, is_name=True)
        painter.restore()


class PictureList(ExampleList):
    def __init__(self, document: Document) -> None:
        tiles = QListView()
        tiles.setFlow(QListView.Flow.LeftToRight)
        tiles.setWrapping(True)
        tiles.setUniformItemSizes(True)
        tiles.setResizeMode(QListView.ResizeMode.Adjust)
        tiles.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        super().__init__(document, tiles)
        tiles.setItemDelegate(_Tile(self))
        self.lists.setFixedWidth(190)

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
        self.predict_folder = PredictButton(
            document, "A folder…", help, lambda parent: ask_for_folder(parent, "Predict a folder")
        )
        self.predict_file = PredictButton(
            document,
            "A file…",
            help,
            lambda parent: ask_what_to_open(parent, "Predict a file", "Pictures", suffixes),
        )

        try_it = Panel().hold(
            column(label("Try a picture", "heading"), self.pad, gap=5, grow=self.pad), down=8
        )
        predict = Panel().hold(
            row(label("Predict", "heading"), self.predict_folder, self.predict_file, STRETCH),
            down=6,
        )
        above = splitter(
            (try_it, 365), (self.layers, 480), (self.answer, 235), (self.saliency, 240)
        )
        below = splitter(
            (self.scores, 320), (self.overview, 300), (self.examples, 380), (self.moved, 320)
        )
        findings = splitter((above, 285), (below, 290), vertical=True)
        aside(self.saliency, below, predict)
        self.setLayout(column(findings, row(self.seal, predict, grow=self.seal), grow=findings))
