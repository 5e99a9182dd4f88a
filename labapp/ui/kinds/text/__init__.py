"""Text, whose next token is to be predicted."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.samples import Sample
from labapp.ui.drawing.painting import SMALL, draw_text, text_width
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Tile, Views
from labapp.ui.kinds.text.bars import NextTokenView
from labapp.ui.kinds.text.bench import TextBench
from labapp.ui.kinds.text.cards import CARDS, input_summary
from labapp.ui.kinds.text.editor import PromptEditor
from labapp.ui.kinds.text.sample import SampleView
from labapp.ui.kinds.text.workspace import TextWorkspace


def _tile(sample: Sample) -> Tile:
    """The text's first three words. The last is still being written."""
    first, second, third = sample.load()[0].text[:200].split()[:3]

    def draw(painter: QPainter, rect: QRectF) -> None:
        line, begun = QRectF(4, 3, rect.width() - 4, 14), third[: len(third) * 2 // 3]
        for place, word in enumerate((first, second, begun)):
            draw_text(painter, line.translated(0, 14 * place), word, size=SMALL)
        painter.fillRect(QRectF(5 + text_width(begun, SMALL), 32, 5, 12), look.colours.accent)

    return draw


TEXT = Kind(
    workspace=TextWorkspace,
    bench=TextBench,
    editor=PromptEditor,
    views=Views(outputs=[NextTokenView], data=[SampleView]),
    input_summary=input_summary,
    cards=CARDS,
    tile=_tile,
)
