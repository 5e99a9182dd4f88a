"""The Data page when there is no data: what goes in, what comes out, and one typed example."""

import math
from functools import partial

from PySide6.QtWidgets import QGridLayout

from labapp.data.tables.by_hand import MOST, ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import quoted
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import FIELD_WIDTH, Choice, Form, text_field
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, row, rule
from labapp.ui.widgets.room import Place, Room
from labapp.words import typed_number

PURPOSE = (
    "There are no rows here, so there is nothing to train on. Say what goes into the network and "
    "what comes out, type an example, and follow it on the other pages. Nothing is scaled: the "
    "network sees your numbers as they are."
)


class ByHandWorkspace(Workspace):
    dataset: TableDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.form = Form(ByHand())
        self.form.edited.connect(self._edit)
        self.names = [
            text_field(f"Name of input {index + 1}", partial(self._rename, index), maxLength=40)
            for index in range(MOST)
        ]
        self._numbers = [label(f"Input {index + 1}") for index in range(MOST)]
        names = QGridLayout()
        names.setVerticalSpacing(5)
        for index, (number, box) in enumerate(zip(self._numbers, self.names, strict=True)):
            names.addWidget(number, index, 0)
            names.addWidget(box, index, 1)
        design = column(
            label("No data: by hand", "heading"),
            label(PURPOSE, "muted", wrap=True),
            self.form,
            rule(),
            label("Names", "heading"),
            names,
            STRETCH,
        )

        self.editor = RowEditor(document)
        self.true_class = Choice("True answer", width=FIELD_WIDTH)
        self.true_class.chosen.connect(self._set_answer)
        self.true_number = text_field("True answer", self._take_typed_answer)
        self.true_number.setFixedWidth(FIELD_WIDTH)
        example = column(
            label("The example", "heading"),
            label("The loss measures how far the network is from its true answer.", "muted", True),
            row(label("True answer T"), STRETCH, self.true_class, self.true_number),
            rule(),
            self.editor,
            grow=self.editor,
        )
        self.setLayout(
            column(Room(Place(Panel().hold(design), 480), Place(Panel().hold(example), 600)))
        )

    def sync(self) -> None:
        by_hand, answer = self.dataset.choice.by_hand, self.document.example.answer
        assert by_hand is not None
        self.form.show_settings(by_hand)
        for index, (number, box) in enumerate(zip(self._numbers, self.names, strict=True)):
            number.setVisible(index < by_hand.inputs)
            box.setVisible(index < by_hand.inputs)
        for box, name in zip(self.names, by_hand.input_names, strict=False):
            box.setText(name)
        classes = self.dataset.classes
        self.true_class.setVisible(bool(classes))
        self.true_class.offer(enumerate(classes))
        self.true_class.show_value(answer)
        self.true_number.setVisible(not classes)
        self.true_number.setText("" if answer is None else f"{answer:.10g}")

    def _edit(self, by_hand: ByHand, title: str) -> None:
        self.document.edit_data(f"Change {title}", TableChoice.of_hand(by_hand))

    def _rename(self, index: int, name: str) -> None:
        if by_hand := self.dataset.choice.by_hand:
            self._edit(by_hand.renamed(index, name), "name")

    def _take_typed_answer(self, text: str) -> None:
        value = typed_number(text)
        if isinstance(value, float) and math.isfinite(value):
            self._set_answer(value)
        else:
            self.document.noticed.emit(f"{quoted([text])} is not a number.", True)
            self.sync()

    def _set_answer(self, answer: float) -> None:
        document = self.document
        document.choose_example(self.dataset.typed_example(document.example.raw, answer))
