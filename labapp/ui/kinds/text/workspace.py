"""The part of the Data page that shows a text."""

from functools import partial

from labapp.data.dataset import Example
from labapp.data.samples import sample_of
from labapp.data.text.choice import TextChoice
from labapp.data.text.dataset import TextDataset
from labapp.project.other_data import with_text
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.files.text_dialog import TextDialog, why_not_editable
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.kinds.text.token_panels import TokenList, WindowPanel
from labapp.ui.kinds.text.whole_text import WholeText
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.parts import Line, Panel, button, column, label, row, tip
from labapp.ui.widgets.table_grid import PARTS
from labapp.words import counted


def split_in_words(dataset: TextDataset) -> str:
    choice, split = dataset.choice, dataset.choice.split
    if split.held_out_from is not None:
        how = ""
    elif split.method == "order":
        how = "The end is held out" + (", before the sealed part." if split.sealed else ".")
    else:
        how = f"Whole {dataset.noun}s are held out at random."
    if choice.by_line and not dataset.windows.long_items:
        return f"{how} A row is one item.".strip()
    fewer = " Fewer training rows are picked at random." if split.training_rows else ""
    counts = "These counts are" if choice.by_line else "A row is one window, so these are"
    return f"{how} {counts} windows of up to {counted(choice.context, choice.unit)}.{fewer}".strip()


class TextWorkspace(SourceWorkspace):
    dataset: TextDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self._files = files
        self.title, self.about, self.text = Line("heading"), Line("muted"), WholeText()
        self.part = Choice("Part to go to", width=104)
        self.editing = button("Edit…", self._edit_text, "quiet")
        self.reading = button("How it was read…", files.read_again, "quiet", "Change the encoding")
        heading = row(self.title, self.editing, self.reading, self.part, gap=6, grow=self.title)
        whole = Panel().hold(column(heading, self.about, self.text, gap=3, grow=self.text), down=7)
        self.tokens, self.vocabulary = WindowPanel(), TokenList()
        self.form, self.read_as = Form(TextChoice()), ReadAs(document, files)
        choices = column(label("Text", "heading"), self.read_as, self.form, gap=5)
        self.lay_out((whole, 340), (self.tokens, 470), (self.vocabulary, 335), choices=choices)
        self.form.edited.connect(self._change)
        self.text.chosen.connect(self._choose)
        self.part.chosen.connect(self._go_to)

    def show_data(self) -> None:
        dataset, sample = self.dataset, sample_of(self.dataset.choice)
        size = counted(len(dataset.indices) - 1, dataset.choice.unit)
        if dataset.choice.by_line:
            size = counted(len(dataset.windows.breaks) - 1, "item")
        self.title.setText(f"{sample.title if sample else dataset.name}: {size}")
        hint = f"Each shaded stretch is one {dataset.noun}. Click one to see its tokens below."
        self.about.setText(f"{hint} {sample.credit}" if sample else hint)
        self.reading.setVisible(self._files.can_read_again())
        refusal = why_not_editable(dataset.source.text)
        self.editing.setEnabled(not refusal)
        self.editing.setToolTip(tip(refusal or "Change the text, or add to it"))
        parts = [each for each in PARTS if len(dataset.split.part(each))]
        self.part.offer([(None, "Go to…"), *((each, PARTS[each].capitalize()) for each in parts)])
        self.text.show_data(dataset)
        self.vocabulary.show_data(dataset)

    def show_example(self, example: Example) -> None:
        self.text.show_row(example.row)
        self.tokens.grid.show_example(self.dataset, example)

    def show_choices(self) -> None:
        dataset, split = self.dataset, self.dataset.choice.split
        self.form.show_settings(dataset.choice)
        self.read_as.sync()
        self.split.show_split(split, dataset.split, [], split_in_words(dataset))
        is_random = split.method == "random" and split.held_out_from is None
        self.split.form.show_field("seed", is_random or split.training_rows is not None)
        self.split.form.show_field("copies_together", is_random and dataset.choice.by_line)

    def _choose(self, row: int) -> None:
        if row in self.dataset.split.sealed:
            self.document.tell("That part is sealed for the final test, so it cannot be chosen.")
        else:
            self.document.choose_row(row)

    def _go_to(self, part: str | None) -> None:
        self.part.show_value(None)
        if part:
            row = int(self.dataset.split.part(part)[0])
            self.text.go_to(row)
            self._choose(row)

    def _change(self, choice: TextChoice, title: str) -> None:
        """The chosen window is not kept, as the text is now cut at other places."""
        dataset, old = self.dataset, self.dataset.choice
        if choice.by_line != old.by_line:
            choice = choice.with_lines(choice.by_line)

        def choose() -> TextChoice:
            return choice if choice.unit == old.unit else choice.fitted_to(dataset.source)

        self.document.rework_data(f"Change {title}", choose)
        if self.dataset is not dataset and choice.vocabulary_size == old.vocabulary_size:
            self.document.choose_example(self.dataset.first_example())

    def _edit_text(self) -> None:
        dataset = self.dataset
        words = dataset.source.text[: dataset.choice.split.held_out_from]
        dialog = TextDialog(self, partial(with_text, self.document.work), words)
        if dialog.exec() and dialog.work:
            self.document.replace("Edit the text", dialog.work)
        dialog.deleteLater()
