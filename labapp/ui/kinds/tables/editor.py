"""The chosen example's features, to type over or slide. Any change is chosen everywhere."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from labapp.data.dataset import Example
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.dates import to_days
from labapp.data.tables.encoder import CategoryFeature, Cell, NumberFeature, match_categories
from labapp.data.tables.names import with_unit
from labapp.data.tables.table import Column, Table, quoted
from labapp.data.tables.typed_rows import following, in_step, may_contradict
from labapp.data.tables.writing import written_in
from labapp.engine.arrays import Array
from labapp.ui.drawing.painting import text_width
from labapp.ui.drawing.theme import TEXT_SIZE
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice, text_field
from labapp.ui.widgets.parts import (
    STRETCH,
    Message,
    Panel,
    Sentence,
    column,
    label,
    row,
    scrolling,
    tip,
)
from labapp.words import typed_number

AT_ONCE = 20  # features on show; a wider table is shown a page at a time
NOTCHES = 200
ROWS_LOOKED_AT = 20_000
FIELD_WIDTH = 104
SECONDS_A_DAY = 86_400


def changes_text(dataset: TableDataset, example: Example) -> str:
    """Why the network does not get the example's numbers as they are written."""
    changes = [
        f"{quoted([feature.name])}: {change}"
        for feature, cell in zip(dataset.encoder.features, example.raw, strict=True)
        if isinstance(feature, NumberFeature) and (change := feature.why_changed(cell))
    ]
    return " ".join(changes[:2])


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a feature must not change it


class NumberField(QWidget):
    """The slider covers the training rows' range. Any number can be typed; none is a gap."""

    edited = Signal(object)
    refused = Signal(str)

    def __init__(self, feature: NumberFeature, table: Table, source: Column, train: Array) -> None:
        super().__init__()
        self._is_date = source.type == "date"
        self._day_first = written_in(table, source).day_first if self._is_date else None
        values = feature.usual(source.numbers[train])
        if len(values) and values.min() < values.max():
            self._low, self._high = float(values.min()), float(values.max())
            are_whole = bool((values == values.round()).all())
        else:
            reach = 3 * feature.scale
            self._low, self._high, are_whole = feature.fill - reach, feature.fill + reach, False
        span = self._high - self._low
        self._decimals = 0 if are_whole else math.ceil(-math.log10(span / NOTCHES))
        self._fill = feature.fill
        name = Sentence()
        name.setText(with_unit(feature.name))
        self.box = text_field(name.text(), self._take_typed, placeholderText="missing")
        self.box.setFixedWidth(FIELD_WIDTH)
        self.box.setToolTip(tip(f"Left empty, it is filled with {self._text(feature.fill)}."))
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(name.text())
        self.slider.setMaximum(int(min(span, NOTCHES)) if are_whole else NOTCHES)
        self.slider.valueChanged.connect(self._take_slid)
        named = column(name, self.slider, gap=0)
        self.setLayout(row(named, self.box, grow=named))

    def show_cell(self, cell: Cell) -> None:
        value = self._fill if cell is None else float(cell)
        self.box.setText("" if cell is None else self._text(value))
        self.box.setCursorPosition(0)
        # It never narrows again, or the slider beside it would move while it is dragged.
        needed = min(text_width(self.box.text(), TEXT_SIZE) + 24, 2 * FIELD_WIDTH)
        self.box.setFixedWidth(max(self.box.minimumWidth(), needed))
        share = min(max((value - self._low) / (self._high - self._low), 0), 1)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(share * self.slider.maximum()))

    def _text(self, value: float) -> str:
        if self._is_date:
            moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
            return str(moment).removesuffix("T00:00:00").replace("T", " ")
        return f"{value:.10g}"

    def _take_slid(self, notch: int) -> None:
        value = self._low + (self._high - self._low) * notch / self.slider.maximum()
        self.edited.emit(round(value, self._decimals))

    def _take_typed(self, text: str) -> None:
        if not (text := text.strip()):
            self.edited.emit(None)
            return
        value = to_days([text], self._day_first)[0] if self._is_date else typed_number(text)
        if isinstance(value, str) or not math.isfinite(value):
            wanted = "a date such as 2024-03-31" if self._is_date else "a number"
            self.refused.emit(f"{quoted([text])} is not {wanted}.")
        else:
            self.edited.emit(float(value))


class CategoryField(QWidget):
    edited = Signal(object)

    def __init__(self, feature: CategoryFeature) -> None:
        super().__init__()
        self._categories, self._fill = feature.categories, feature.fill
        name = with_unit(feature.name)
        self.box = Choice(name, [(each, each or "missing") for each in feature.categories])
        self.box.chosen.connect(self.edited)
        self.setLayout(column(label(name, wrap=True), self.box, gap=2))

    def show_cell(self, cell: Cell) -> None:
        (place,) = match_categories([None if cell is None else str(cell)], self._categories)
        stand_in = self._fill if cell is None and self._fill else "new"
        self.box.setPlaceholderText(f"{cell or 'missing'} ({stand_in})")  # if it has no place
        self.box.setCurrentIndex(int(place))


class RowEditor(ExampleEditor):
    dataset: TableDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.fields: dict[int, NumberField | CategoryField] = {}  # by the feature's place
        self._dataset: TableDataset | None = None
        self._shown: Example | None = None
        self.pages = Choice("Features on show")
        self.pages.chosen.connect(self._turn_to)
        self.error = Message("error")
        self._area = scrolling(column())
        self.setLayout(column(self.pages, self._area, self.error, gap=5, grow=self._area))

    def sync(self) -> None:
        if not isinstance(self.dataset, TableDataset):
            return
        dataset = self.dataset
        if dataset is not self._dataset:
            self._dataset, count = dataset, len(dataset.encoder.features)
            self.pages.offer(
                (first, f"Features {first + 1} to {min(first + AT_ONCE, count)} of {count:,}")
                for first in range(0, count, AT_ONCE)
            )
            self.pages.setVisible(count > AT_ONCE)
            self._turn_to(0)
        elif self.document.example is not self._shown:
            self._show_example()

    def _turn_to(self, first: int) -> None:
        dataset = self.dataset
        train = spread_sample(dataset.split.train, ROWS_LOOKED_AT)
        self.fields, parts, followers = {}, list[QWidget](), following(dataset)
        for index, feature in enumerate(dataset.encoder.features[first : first + AT_ONCE], first):
            field: NumberField | CategoryField
            if isinstance(feature, NumberFeature):
                field = NumberField(feature, dataset.table, dataset.columns[index], train)
                field.refused.connect(self._refuse)
            else:
                field = CategoryField(feature)
            field.edited.connect(partial(self._set_cell, index))
            self.fields[index] = field
            parts.append(field)
            if formula := dataset.choice.formula_of(feature.name):
                how = "Worked out as" if feature.name in followers else "In the table it is"
                parts.append(label(f"{how} {formula}", "muted", wrap=True))
            if feature.name in followers:
                field.setEnabled(False)
                field.setToolTip(tip("It follows its formula. Change the features in that."))
        fields = column(*parts, STRETCH, gap=7)
        self._area.setWidget(Panel("contents").hold(fields, 2, 0))
        self._show_example()

    def _show_example(self) -> None:
        self._shown = example = self.document.example
        for index, field in self.fields.items():
            field.show_cell(example.raw[index])
        assert self._dataset is not None
        notes = [changes_text(self._dataset, example)]
        if example.row is None and (apart := may_contradict(self._dataset)):
            name, others = next(iter(apart.items()))
            notes.append(
                f"{quoted([name])} does not follow {quoted(others, 3)}, because its formula also "
                "needs an ignored column. Keep them in step yourself."
            )
        self.error.setText(" ".join(notes).strip())

    def _refuse(self, reason: str) -> None:
        self._show_example()
        self.error.setText(reason)

    def _set_cell(self, index: int, cell: Cell) -> None:
        dataset = self.document.work.dataset
        if dataset is self._dataset:  # a field that is being replaced may still finish its edit
            cells = list(self.document.example.raw)
            cells[index] = cell
            # A changed row's answer is unknown, but one that was typed in still stands.
            example = self.document.example
            answer = example.answer if example.row is None else None
            self.document.choose_example(dataset.typed_example(in_step(dataset, cells), answer))
