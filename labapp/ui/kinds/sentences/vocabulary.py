"""The words that the network knows, each with its index and its one-hot vector."""

import numpy as np
from PySide6.QtCore import Qt

from labapp.data.sentences.encoder import SentenceEncoder
from labapp.engine.arrays import UNKNOWN
from labapp.ui.kinds.sentences.listing import plain_table, search_field
from labapp.ui.pages.test.examples import ExampleModel, ListColumn
from labapp.ui.widgets.parts import Line, Panel, column, label, row
from labapp.words import counted


def one_hot_text(index: int, size: int) -> str:
    """Such as (0 × 57, 1, 0 × 942)."""

    def zeros(count: int) -> list[str]:
        return ["0"] * count if count <= 3 else [f"0 × {count}"]

    return f"({', '.join([*zeros(index), '1', *zeros(size - index - 1)])})"


class VocabularyPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.search, self.about = search_field("Search the vocabulary"), Line("muted")
        self.model = ExampleModel()
        self.table = plain_table(self.model, "Vocabulary")
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setHighlightSections(False)
        heading = row(label("Vocabulary", "heading"), self.search, grow=self.search)
        self.hold(column(heading, self.about, self.table, gap=3, grow=self.table), down=7)
        self.search.textChanged.connect(self._fill)

    def show_encoder(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._fill()

    def _fill(self) -> None:
        encoder, text = self._encoder, self.search.text()
        size = len(encoder.vocabulary)
        found = [each.place for each in encoder.search(text)] if text else range(size)
        self.about.setText(
            f"{counted(size, 'entry', 'entries')}, from the training sentences only."
            if found
            else "Training never met this word, so it is read as:"
        )
        columns = [
            ListColumn("index", str),
            ListColumn("word", lambda index: encoder.vocabulary[index]),
            ListColumn(
                "count", lambda index: f"{encoder.at(index).times:,}" if index > UNKNOWN else ""
            ),
            ListColumn("one-hot vector", lambda index: one_hot_text(index, size)),
        ]
        self.model.show_rows(np.array(found or [UNKNOWN]), columns)
        for place, width in enumerate((50, 92, 50)):
            self.table.setColumnWidth(place, width)
