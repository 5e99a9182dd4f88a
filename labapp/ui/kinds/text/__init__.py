"""Text, whose next token is to be predicted."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.ui.drawing.painting import CENTRE, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import Kind, Views
from labapp.ui.kinds.text.bench import TextBench
from labapp.ui.kinds.text.cards import CARDS, input_summary
from labapp.ui.kinds.text.editor import PromptEditor
from labapp.ui.kinds.text.workspace import TextWorkspace


def _draw_tile(painter: QPainter, rect: QRectF) -> None:
    draw_text(painter, rect, "abc…", look.colours.muted, 13, True, CENTRE)


TEXT = Kind(
    workspace=TextWorkspace,
    bench=TextBench,
    editor=PromptEditor,
    views=Views(),
    input_summary=input_summary,
    cards=CARDS,
    tile=lambda _: _draw_tile,
)
