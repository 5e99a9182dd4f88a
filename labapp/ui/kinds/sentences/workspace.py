"""The part of the Data page that shows sentences."""

from labapp.data.dataset import Example
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tags import UNTYPED
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.kinds.sentences.listing import SentencesPanel, VocabularyPanel
from labapp.ui.kinds.sentences.tagging import TaggingPanel
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.pages.data.split import titled
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.parts import column, label


class SentenceWorkspace(SourceWorkspace):
    dataset: SentenceDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.sentences, self.tagging = SentencesPanel(document, files), TaggingPanel(document)
        self.vocabulary, self.read_as = VocabularyPanel(), ReadAs(document, files)
        self.words, self.tags = Choice("Column of words"), Choice("Column of answers")
        self.entity = Choice("Entities to find")
        self.form = Form(
            SentenceChoice(word_column="", tag_column=None),
            ["vocabulary_size", "word_shapes", "name_list", "recased"],
        )
        self._entity_row = titled("Find", self.entity)
        reading = column(
            label("Sentences", "heading"),
            self.read_as,
            titled("Words from", self.words),
            titled("Answers from", self.tags),
            self._entity_row,
            self.form,
            gap=5,
        )
        below = (self.tagging, 405), (self.vocabulary, 400)
        self.lay_out((self.sentences, 360), *below, choices=reading)
        self.words.chosen.connect(lambda name: self._choose_columns(name, None))
        self.tags.chosen.connect(lambda name: self._choose_columns(None, name))
        self.entity.chosen.connect(self._choose_entity)
        self.form.edited.connect(self.edit)

    def show_data(self) -> None:
        self.sentences.show_data(self.dataset)
        self.vocabulary.show_encoder(self.dataset.encoder)

    def show_example(self, example: Example) -> None:
        self.sentences.show_row(example.row)
        self.tagging.show_example(self.dataset, example)

    def show_choices(self) -> None:
        dataset = self.dataset
        choice, source = dataset.choice, dataset.source
        for field, name in ((self.words, choice.word_column), (self.tags, choice.tag_column)):
            field.offer((each.name, each.name) for each in source.table.columns)
            field.show_value(name)
        types = choice.entity_types(source)
        self.entity.offer([(None, "All types"), *((each, f"{each} as 1, 0") for each in types)])
        self.entity.show_value(choice.entity)
        self._entity_row.setVisible(types not in ((), (UNTYPED,)))
        self.read_as.sync()
        self.form.show_settings(choice)
        self.form.show_field("name_list", choice.word_shapes)
        self.form.show_field("recased", choice.word_shapes)
        self.split.show_split(choice.split, dataset.split, [])

    def _choose_columns(self, words: str | None, tags: str | None) -> None:
        dataset = self.dataset
        self.document.rework_data(
            "Change column", lambda: dataset.choice.with_columns(dataset.source, words, tags)
        )

    def _choose_entity(self, entity: str | None) -> None:
        self.edit(self.dataset.choice.changed(entity=entity), "what to find")
