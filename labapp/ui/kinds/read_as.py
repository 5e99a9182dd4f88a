"""A file with a column of text can be taken as a table, or as texts with labels."""

from labapp.data.kinds import proposed
from labapp.data.sentences.reading import as_sentences, typical_words
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import Table
from labapp.project.work import Work
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import FIELD_WIDTH, Choice
from labapp.ui.widgets.parts import Panel, label, row

COLUMNS_JUDGED = 50


def _as_table(sentences: Sentences) -> TableChoice:
    """With nothing else to predict from, each whole text counts as a category."""
    table, text = sentences.table, [sentences.word_column]
    choice = TableChoice.proposed(table, sentences.tag_column)
    if choice.features:
        return choice
    return choice.with_type(table, text, "category").with_role(table, text, "feature")


class ReadAs(Panel):
    """It shows only for a student's own file that could be either."""

    def __init__(self, document: Document) -> None:
        super().__init__("section")
        self.document = document
        self.kind = Choice("Read as", [("table", "A table"), ("sentences", "Texts with labels")])
        self.kind.keep_width(FIELD_WIDTH)
        self.kind.chosen.connect(self._switch)
        title = label("Read as")
        self.hold(row(title, self.kind, grow=title), 0, 0)

    def sync(self) -> None:
        source, choice = self.document.work.dataset.source, self.document.project.data
        self.kind.show_value(choice.kind)
        if isinstance(source, Table) and not choice.sample:
            columns = source.columns[:COLUMNS_JUDGED]
            self.setVisible(
                any(each.type == "text" or typical_words(each) >= 2 for each in columns)
            )
        else:
            self.setVisible(isinstance(source, Sentences) and not source.per_word)

    def _switch(self, kind: str) -> None:
        old, project = self.document.work.dataset.source, self.document.project

        def start() -> Work:
            if isinstance(old, Sentences):
                return Work.start(old.table, _as_table(old), seed=project.seed)
            assert isinstance(old, Table)
            sentences = as_sentences(old)
            return Work.start(sentences, proposed(sentences), seed=project.seed)

        if kind != project.data.kind:
            self.document.rework(f"Read as {self.kind.currentText().lower()}", start)
