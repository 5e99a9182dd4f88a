"""A file can be taken as a table, as a forecast, as texts with labels, or as one text."""

from labapp.data.kinds import proposed
from labapp.data.sentences.reading import as_sentences, typical_words
from labapp.data.sentences.sentences import Sentences
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.proposal import as_forecast, as_table, can_be_forecast
from labapp.data.sources import table_of
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import Table
from labapp.data.text.text import Text
from labapp.project.work import Work
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import FIELD_WIDTH, Choice
from labapp.ui.widgets.parts import Panel, label, row

COLUMNS_JUDGED = 50
TITLES = {
    "table": "A table",
    "sentences": "Texts with labels",
    "text": "One text",
    "series": "A forecast",
}


def _as_table(sentences: Sentences) -> TableChoice:
    """With nothing else to predict from, each whole text counts as a category."""
    table, text = sentences.table, [sentences.word_column]
    choice = TableChoice.proposed(table, sentences.tag_column)
    if choice.features:
        return choice
    return choice.with_type(table, text, "category").with_role(table, text, "feature")


class ReadAs(Panel):
    """It shows only for data that could be more than one of them."""

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__("section")
        self.document, self._files = document, files
        self.kind = Choice("Read as")
        self.kind.keep_width(FIELD_WIDTH)
        self.kind.chosen.connect(self._switch)
        title = label("Read as")
        self.hold(row(title, self.kind, grow=title), 0, 0)

    def sync(self) -> None:
        kinds = self._possible()
        self.kind.offer((kind, TITLES[kind]) for kind in kinds)
        self.kind.show_value(self.document.project.data.kind)
        self.setVisible(len(kinds) > 1)

    def _possible(self) -> list[str]:
        source, choice = self.document.work.dataset.source, self.document.project.data
        if isinstance(choice, SeriesChoice):
            return ["table", "series"]
        kinds = self._possible_for_words()
        if (
            isinstance(choice, TableChoice)
            and isinstance(source, Table)
            and can_be_forecast(source, choice)
        ):
            return [*(kinds or ["table"]), "series"]
        return kinds

    def _possible_for_words(self) -> list[str]:
        source, choice = self.document.work.dataset.source, self.document.project.data
        has_file = self._files.can_read_again()
        if isinstance(source, Text):
            return ["table", "text"] if has_file else []
        if isinstance(source, Table) and not choice.sample:
            columns = source.columns[:COLUMNS_JUDGED]
            is_either = any(each.type == "text" or typical_words(each) >= 2 for each in columns)
        else:
            is_either = isinstance(source, Sentences) and not source.per_word
        table = table_of(source)
        is_plain = has_file and table is not None and table.options.encoding is not None
        return ["table", "sentences", *(["text"] if is_plain else [])] if is_either else []

    def _switch(self, kind: str) -> None:
        old, project = self.document.work.dataset.source, self.document.project

        def start() -> Work:
            if isinstance(old, Sentences):
                work = Work.start(old.table, _as_table(old), seed=project.seed)
            else:
                assert isinstance(old, Table)
                sentences = as_sentences(old)
                work = Work.start(sentences, proposed(sentences), seed=project.seed)
            self._files.note_same_file(old, work.dataset.source)
            return work

        if kind == project.data.kind:
            return
        title, choice = f"Read as {self.kind.currentText().lower()}", project.data
        if isinstance(old, Table) and isinstance(choice, SeriesChoice):
            self.document.rework_data(title, lambda: as_table(old, choice))
        elif isinstance(old, Table) and isinstance(choice, TableChoice) and kind == "series":
            self.document.rework_data(title, lambda: as_forecast(old, choice))
        elif "text" in (kind, project.data.kind):
            self._files.read_again(as_text=kind == "text")
            self.sync()
        else:
            self.document.rework(title, start)
