"""Which example goes through the network, and what its true answer is."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QSizePolicy

from labapp.engine.settings import Control
from labapp.project.naming import row_name
from labapp.ui.drawing.painting import widest
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.kinds.by_kind import ByKind
from labapp.ui.pages.base import Page
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Choice, NumberChoice
from labapp.ui.widgets.parts import Panel, Sentence, button, column, label, row

UNKNOWN = "not known"


class ExamplePanel(Panel):
    def __init__(self, page: Page, stepper: Stepper) -> None:
        super().__init__()
        self.stepper, self.document = stepper, stepper.document
        self.title = Sentence("heading")
        self.editors = ByKind[ExampleEditor](page, lambda kind: kind.editor)
        self.turners = [
            button(text, partial(self._turn, by), "small", help)
            for text, by, help in (("‹", -1, "The example before"), ("›", 1, "The next example"))
        ]
        self.true_class = Choice("True class")
        self.true_number = NumberChoice("True answer", Control(suggestions=(0, 1)), whole=False)
        self.true_class.setPlaceholderText(UNKNOWN)
        if line := self.true_number.lineEdit():
            line.setPlaceholderText(UNKNOWN)
        for field in (self.true_class, self.true_number):
            field.setMinimumWidth(104)
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            field.chosen.connect(self._set_answer)
        heading = row(self.title, *self.turners, gap=3, grow=self.title)
        answer = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows)
        answer.setSpacing(4)
        answer.addRow(label("True answer T"), row(self.true_class, self.true_number))
        self._answer = Panel("contents").hold(answer, 0, 0)
        self.hold(column(heading, self.editors, self._answer, gap=4, grow=self.editors), 8, 6)
        self._shown: object = None
        stepper.changed.connect(self._sync)

    def _sync(self) -> None:
        dataset, example = self.stepper.trace.dataset, self.stepper.trace.example
        self.editor = self.editors.suited()
        if self.document.example is self._shown:
            return
        self._shown, number = self.document.example, example.row
        parts = (name for name, rows in vars(dataset.split).items() if number in rows)
        part = "" if number is None else next(parts, "left out")
        part = {"train": "training", "held_out": "held out"}.get(part, part)
        self.title.setText(
            "Your own" if number is None else f"{row_name(dataset, number).capitalize()} · {part}"
        )
        for turner in self.turners:
            turner.setVisible(dataset.split.rows > 0)
        output = self.stepper.output
        choices = output.answer_choices
        self._answer.setVisible(bool(choices) or output.asks_for_number)
        self.true_class.setVisible(bool(choices))
        self.true_number.setVisible(output.asks_for_number)
        self.true_class.offer(enumerate(choices))
        self.true_class.setMinimumWidth(min(max(widest(choices, 13) + 36, 104), 208))
        field = self.true_class if choices else self.true_number
        if example.answer is None:
            field.setCurrentIndex(-1)
            field.clearEditText()
        elif choices or output.asks_for_number:
            field.show_value(example.answer)

    def _turn(self, by: int) -> None:
        dataset, here = self.document.work.dataset, self.document.example.row
        rows = np.union1d(dataset.split.train, dataset.split.held_out)
        rows = rows[np.argsort(dataset.order_of(rows))]
        if here is None:
            place = 0
        else:
            (now,), places = dataset.order_of(np.array([here])), dataset.order_of(rows)
            place = int(np.searchsorted(places, now + (by > 0))) - (by < 0)
        self.document.choose_row(int(rows[place % len(rows)]))

    def _set_answer(self, answer: float | str) -> None:
        example = self.document.example
        if isinstance(answer, str) or not math.isfinite(answer):
            self._shown = None
            self.stepper.refuse("The true answer should be a number.")
        elif answer != example.answer:
            was = example.copy_of if example.row is None else example.row
            answered = replace(example, answer=answer, row=None, copy_of=was)
            self.editor.choose_with_answer(answered)
