"""A word's nearest neighbours among the embeddings."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit

from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import tokenise
from labapp.engine.arrays import UNKNOWN
from labapp.teaching.neighbours import nearest, word_table, word_vectors
from labapp.ui.drawing.painting import (
    RIGHT,
    draw_bar,
    draw_caption,
    draw_heat_map,
    draw_note,
    draw_text,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.words import FOOTER
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.parts import STRETCH, column

MOST_LISTED = 24


class NeighboursView(View):
    title = "Nearest words"
    changes_slowly = True
    needs = (SentenceDataset,)
    dataset: SentenceDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.field = QLineEdit(placeholderText="Type a word, or click one in the sentence")
        self.field.setAccessibleName("Word to find the neighbours of")
        self.field.textChanged.connect(lambda text: self.set_option("_typed", text))
        document.word_clicked.connect(self.field.setText)
        self.setLayout(column(self.field, STRETCH))
        self._typed = ""
        self._lines: list[tuple[QRectF, str]] = []

    def why_empty(self, moment: Moment) -> str | None:
        return (
            None
            if word_table(moment.network.plan)
            else "Add an Embedding to give each word a vector."
        )

    def refresh(self, moment: Moment) -> None:
        encoder, stage = self.dataset.encoder, word_table(moment.network.plan)
        assert stage is not None
        example = self.document.example
        named = [word for word, tag in zip(example.raw, example.tags or (), strict=False) if tag]
        known = (word for word in (*named, *example.raw) if encoder.index(word) != UNKNOWN)
        word = next(iter(tokenise(self._typed[:200])), None) or next(known, encoder.words[0])
        index = encoder.index(word)
        vectors = word_vectors(stage, moment.checkpoint.weights[stage.id], len(encoder.vocabulary))
        found = [(index, 1.0), *nearest(vectors, index, MOST_LISTED)]
        self.words = [(encoder.vocabulary[each], cosine) for each, cosine in found]
        self._vectors = vectors[[each for each, _ in found]]
        self.note = f"“{word}” is unknown" if index == UNKNOWN else f"to “{word}”"

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, room = look.colours, rect.adjusted(4, self.field.height() + 5, -4, -FOOTER - 2)
        count = max(1, min(len(self.words), int(room.height() // 17)))
        height, names = min(room.height() / count, 30), min(room.width() * 0.3, 170)
        bars = min(room.width() * 0.3, 240)
        maps = QRectF(
            room.left() + names, room.top(), room.width() - names - bars - 8, height * count
        )
        draw_heat_map(painter, maps, self._vectors[:count])
        self._lines = []
        for place, (word, cosine) in enumerate(self.words[:count]):
            line = QRectF(room.left(), room.top() + place * height, room.width(), height)
            self._lines.append((line, word))
            painter.fillRect(
                QRectF(maps.left(), round(line.top()) - 1, maps.width() + 1, 3), colours.panel
            )
            draw_text(painter, QRectF(line.x(), line.y(), names - 4, height), word, bold=not place)
            if place:
                draw_note(painter, line, f"{cosine:.2f}", RIGHT)
                bar = QRectF(line.right() - bars, line.center().y() - 4, bars - 32, 8)
                draw_bar(painter, bar, bar.width() * cosine, colours.accent)
        draw_caption(painter, rect, "each word's vector, and its cosine with the first", FOOTER)

    def click(self, point: QPointF, moment: Moment) -> None:
        for line, word in self._lines[1:]:
            if line.contains(point):
                self.field.setText(word)
