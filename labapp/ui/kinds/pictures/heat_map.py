"""Where in the chosen picture the network finds its reasons for a class."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from labapp.data.pictures.dataset import PictureDataset
from labapp.project.work import Work
from labapp.tasks import Classification
from labapp.teaching.grad_cam import grad_cam, last_map_maker
from labapp.ui.drawing.heat import HEAT_COLOURS, draw_over
from labapp.ui.drawing.maps import draw_picture
from labapp.ui.drawing.painting import cell_at, draw_colour_bar, draw_paragraph, paragraph_height
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.form import Choice

LEGEND_HEIGHT, LEGEND_WIDTH, GAP = 20, 260, 6
ITS_ANSWER = "Its answer"


class GradCamView(View):
    title = "Heat map"
    needs = (PictureDataset, Classification)
    changes_slowly = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.wanted: str | None = None  # a class; by default, the network's own answer
        self.switch = self.classes = Choice("Class to explain", [(None, ITS_ANSWER)], width=110)
        self.classes.chosen.connect(partial(self.set_option, "wanted"))
        self._place = QRectF()

    @classmethod
    def suits(cls, work: Work) -> bool:
        return super().suits(work) and bool(work.plan and last_map_maker(work.plan))

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        return work.project.graph.has_pretrained

    def rebuild(self, moment: Moment) -> None:
        names = moment.dataset.classes
        self.wanted = self.wanted if self.wanted in names else None
        self.classes.offer([(None, ITS_ANSWER), *((name, name) for name in names)])
        self.classes.show_value(self.wanted)

    def refresh(self, moment: Moment) -> None:
        example, names = self.document.example, moment.dataset.classes
        shares = moment.answer_to(example)
        said = int(moment.task.guesses(shares))
        self.explained = said if self.wanted is None else names.index(self.wanted)
        self.picture, self.heat = (
            example.raw,
            grad_cam(moment.network, example.inputs, self.explained),
        )
        name = f"“{names[self.explained]}” (probability {shares[self.explained]:.2f})"
        self.words = f"{'Bright parts speak' if self.heat.any() else 'No part speaks'} for {name}."
        if not moment.checkpoint.step:
            self.words += " It is not trained yet."
        self.note = "Grad-CAM"

    def add_options(self, menu: QMenu) -> None:
        classes = menu.addMenu("Class to explain")
        for value, text in self.classes.options:
            self.add_option(classes, text, value == self.wanted, "wanted", value)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect = rect.adjusted(2, 0, -2, 0)
        words = paragraph_height(self.words, rect) + 2
        room = rect.adjusted(0, 0, 0, -words - LEGEND_HEIGHT)
        beside = min(room.height(), (room.width() - GAP) / 2)
        below = min(room.width(), (room.height() - GAP) / 2)
        side = max(beside, below, 1)
        step = QPointF(side + GAP, 0) if beside >= below else QPointF(0, side + GAP)
        first = QRectF(0, 0, side, side)
        first.moveCenter(room.center() - step / 2)
        draw_picture(painter, first, self.picture)
        self._place = draw_over(painter, first.translated(step), self.picture, self.heat)
        width = min(LEGEND_WIDTH, rect.width())
        legend = QRectF(rect.center().x() - width / 2, self._place.bottom(), width, LEGEND_HEIGHT)
        draw_colour_bar(painter, legend, HEAT_COLOURS, "not at all", "most")
        line = QRectF(rect.left(), legend.bottom(), rect.width(), words)
        draw_paragraph(painter, line, self.words, look.colours.muted)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if not self._place.contains(point):
            return None
        height, width = self.heat.shape
        return (
            f"{self.heat[cell_at(self._place, self.heat.shape, point)]:.0%} of the strongest place.\n"
            f"It is made from the last maps, so it has only {height}×{width} places.\n"
            "Even an unlikely class has a strongest place: look at its probability too."
        )
