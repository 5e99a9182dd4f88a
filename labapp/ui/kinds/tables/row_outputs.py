"""What a network with an output for each of several columns says about the chosen row."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.data.tables.names import with_unit
from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.tasks.reconstruction import Reconstruction
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    cut_short,
    draw_caption,
    draw_name,
    draw_note,
    draw_text,
    short_names,
    widest,
)
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.words import brief

LINE, TALLEST_LINE, BETWEEN = 16, 44, 12
Line = tuple[str, str, str]  # a column's name, what the network says, and the truth


class RowOutputsView(View):
    title = "This example"
    headings = ("", "")
    lines: list[Line]

    def fitted(self, names: list[str], width: float) -> list[str]:
        return names

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect = rect.adjusted(4, 0, -4, 0)
        room = int(rect.height() // LINE) - 1
        lines = self.lines if len(self.lines) <= room else self.lines[: max(1, room - 1)]
        names, *columns = zip(*lines, strict=True)
        said, true = (
            min(widest([heading, *cells], 12) + BETWEEN, rect.width() / 3)
            for heading, cells in zip(self.headings, columns, strict=True)
        )
        is_cut = len(lines) < len(self.lines)
        height = min(TALLEST_LINE, (rect.height() - LINE * (1 + is_cut)) / len(lines))
        top = QRectF(rect.left(), 0, rect.width(), LINE)
        draw_note(painter, top.adjusted(0, 0, -true, 0), self.headings[0], RIGHT)
        draw_note(painter, top, self.headings[1], RIGHT)
        for index, name in enumerate(self.fitted([*names], rect.width() - said - true - 4)):
            line = QRectF(rect.left(), LINE + index * height, rect.width(), height)
            output, truth = lines[index][1:]
            draw_name(painter, line.adjusted(0, 0, -said - true, 0), name, LEFT, 12)
            shown = cut_short(output, said - BETWEEN / 2, 12)
            draw_text(painter, line.adjusted(0, 0, -true, 0), shown, None, 12, True, RIGHT)
            draw_note(painter, line, cut_short(truth, true - 2, 12), RIGHT, 12)
        if is_cut:
            draw_caption(painter, rect, f"and {len(self.lines) - len(lines):,} more")


class TargetOutputsView(RowOutputsView):
    needs = (SeveralNumbers,)
    headings = ("predicted", "true")

    def refresh(self, moment: Moment) -> None:
        example = self.document.example
        self.note, values = caption(moment.dataset, example), moment.answer_to(example)
        names = map(with_unit, self.task.output_names(len(values)))
        truths = [brief(each, 4) for each in example.answer or ()] or ["–"] * len(values)
        self.lines = [*zip(names, (brief(each, 4) for each in values), truths, strict=True)]


class RebuiltRowView(RowOutputsView):
    """The features that came back worst are first."""

    needs = (TableDataset, Reconstruction)
    headings = ("rebuilt", "original")
    dataset: TableDataset

    def fitted(self, names: list[str], width: float) -> list[str]:
        return short_names(names, width, 12)

    def refresh(self, moment: Moment) -> None:
        example, encoder = self.document.example, self.dataset.encoder
        outputs, clean = moment.answer_to(example), self.task.example_targets(example)
        assert clean is not None
        errors = (outputs - clean[0]) ** 2
        self.note = f"error {brief(float(errors.mean()))} · worst first"
        order = np.argsort([-errors[place].sum() for place in encoder.places], kind="stable")
        self.lines = [self._line(index, outputs[encoder.places[index]]) for index in order]

    def _line(self, index: int, outputs: Array) -> Line:
        feature, cell = self.dataset.encoder.features[index], self.document.example.raw[index]
        if isinstance(feature, NumberFeature):
            rebuilt = brief(float(outputs[0]) * feature.scale + feature.centre, 4)
        else:
            rebuilt = feature.categories[int(outputs.argmax())] or "missing"
        original = "missing" if cell is None else cell if isinstance(cell, str) else brief(cell, 4)
        return self.dataset.feature_names[index], rebuilt, original
