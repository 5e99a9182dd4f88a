"""Which pixels of the chosen picture most affect the network's answer."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.pictures.dataset import PictureDataset
from labapp.project.work import Work
from labapp.tasks import Classification
from labapp.training.probing import saliency
from labapp.ui.drawing.maps import draw_maps, draw_picture
from labapp.ui.drawing.painting import draw_paragraph, draw_scale, limit_of, paragraph_height
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View

SCALE_HEIGHT = 16
WORDS = (
    "∂score/∂pixel. The score of “{}” rises if a purple pixel is brightened, or a brown one dimmed."
)


class SaliencyView(View):
    title = "Saliency"
    needs = (PictureDataset, Classification)

    @classmethod
    def suits(cls, work: Work) -> bool:
        """No gradient goes back through a pretrained network to the pixels."""
        return super().suits(work) and not work.project.graph.has_pretrained

    def refresh(self, moment: Moment) -> None:
        example = self.document.example
        self.said = int(moment.answer_to(example).argmax())
        gradient = saliency(moment.network, example.inputs, self.said)[0]
        # Brightening a pixel raises all of its channels.
        self.map = np.nan_to_num(gradient.sum(axis=-1, keepdims=True))
        self.picture = example.raw
        self.words = WORDS.format(moment.dataset.classes[self.said])

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        words_height = paragraph_height(self.words, rect.adjusted(2, 0, -2, 0)) + 4
        room = rect.adjusted(2, 0, -2, -words_height - SCALE_HEIGHT)
        half, limit = room.width() / 2 + 2, limit_of(self.map)
        draw_picture(painter, room.adjusted(0, 0, -half, 0), self.picture)
        (tile,) = draw_maps(painter, room.adjusted(half, 0, 0, 0), self.map, limit)
        scale = QRectF(room.left(), tile.bottom() + 2, room.width(), SCALE_HEIGHT)
        draw_scale(painter, scale, limit)
        below = QRectF(room.left(), scale.bottom(), room.width(), words_height)
        draw_paragraph(painter, below, self.words, look.colours.muted)
