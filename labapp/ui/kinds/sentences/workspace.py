"""The part of the Data page that shows sentences."""

from functools import partial

from labapp.data.kinds import findings
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tags import UNTYPED
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.kinds.sentences.listing import SentencesPanel
from labapp.ui.kinds.sentences.tagging import TaggingPanel
from labapp.ui.kinds.sentences.vocabulary import VocabularyPanel
from labapp.ui.pages.data.findings import ReportPanel
from labapp.ui.pages.data.split import SplitSection, titled
from labapp.ui.state.document import Document
from labapp.ui.views.base import ShowsData
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.parts import STRETCH, Panel, aside, column, label, rule, scrolling, splitter


class SentenceChoices(ShowsData, Panel):
    dataset: SentenceDataset

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.read_as, self.split = ReadAs(document), SplitSection(document)
        self.words, self.tags = Choice("Column of words"), Choice("Column of answers")
        self.entity = Choice("Entities to find")
        self.form = Form(
            SentenceChoice(word_column="", tag_column=None), ["vocabulary_size", "word_shapes"]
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
        self.hold(column(scrolling(column(reading, rule(), self.split, STRETCH), 12, 9)), 1, 1)
        self.setMinimumWidth(264)
        self.words.chosen.connect(lambda name: self._choose_columns(name, None))
        self.tags.chosen.connect(lambda name: self._choose_columns(None, name))
        self.entity.chosen.connect(self._choose_entity)
        self.form.edited.connect(
            lambda choice, title: document.edit_data(f"Change {title}", choice)
        )

    def show_data(self, dataset: SentenceDataset) -> None:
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
        self.split.show_split(choice.split, dataset.split, [])

    def _choose_columns(self, words: str | None, tags: str | None) -> None:
        dataset = self.dataset
        self.document.rework_data(
            "Change column", lambda: dataset.choice.with_columns(dataset.source, words, tags)
        )

    def _choose_entity(self, entity: str | None) -> None:
        self.document.edit_data(
            "Change what to find", self.document.project.data.changed(entity=entity)
        )


class SentenceWorkspace(Workspace):
    dataset: SentenceDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.sentences, self.tagging = SentencesPanel(document, files), TaggingPanel(document)
        self.vocabulary, self.report = VocabularyPanel(), ReportPanel(document)
        self.choices = SentenceChoices(document)
        below = splitter((self.tagging, 405), (self.vocabulary, 400))
        middle = splitter((self.sentences, 360), (below, 262), vertical=True)
        right = splitter((self.choices, 400), (self.report, 222), vertical=True)
        self.setLayout(column(splitter((middle, 814), (right, 272), grow=0)))
        aside(right)
        self._dataset: object = None
        self._example: object = None

    def sync(self) -> None:
        dataset, example = self.dataset, self.document.example
        self.choices.show_data(
            dataset
        )  # even a refused edit leaves a control showing the wrong thing
        if dataset is not self._dataset:
            self._dataset, self._example = dataset, None
            self.sentences.show_data(dataset)
            self.vocabulary.show_encoder(dataset.encoder)
            self.report.ask(partial(findings, dataset))
        if example is not self._example:
            self._example = example
            self.sentences.show_row(example.row)
            self.tagging.show_example(dataset, example)
