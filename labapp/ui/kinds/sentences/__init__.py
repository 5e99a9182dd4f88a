"""Sentences, with a tag for each word or a label for each sentence."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.ui.drawing.painting import SMALL, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Views
from labapp.ui.kinds.sentences.bench import SentenceBench
from labapp.ui.kinds.sentences.cards import CARDS, input_summary
from labapp.ui.kinds.sentences.distance import DistanceView
from labapp.ui.kinds.sentences.drawing import draw_tagged
from labapp.ui.kinds.sentences.editor import WholeSentenceEditor
from labapp.ui.kinds.sentences.neighbours import NeighboursView
from labapp.ui.kinds.sentences.unrolled import UnrolledView
from labapp.ui.kinds.sentences.words import SentenceView
from labapp.ui.kinds.sentences.workspace import SentenceWorkspace

NAMES = (("Ana", 1), ("met", 0), ("Ravi", 1))
TILES = {"reverse-digits": (("1", 3), ("2", 2), ("3", 1))}  # words and tags, by sample


def _draw_tile(tagged: Sequence[tuple[str, int]], painter: QPainter, rect: QRectF) -> None:
    for place, (word, tag) in enumerate(tagged):
        line = QRectF(3, 3 + 14.5 * place, 30, 13)
        draw_tagged(painter, line, word, look.class_colour(tag) if tag else None, SMALL)
        draw_text(painter, line.translated(34, 0), str(tag), look.colours.muted, SMALL, True)


SENTENCES = Kind(
    workspace=SentenceWorkspace,
    bench=SentenceBench,
    editor=WholeSentenceEditor,
    views=Views(
        training=[DistanceView],
        weights=[NeighboursView],
        outputs=[UnrolledView],
        data=[SentenceView],
        inside=[DistanceView],
    ),
    input_summary=input_summary,
    cards=CARDS,
    tile=lambda sample: partial(_draw_tile, TILES.get(sample.name, NAMES)),
)
