"""The next token's softmax, and the chances that temperature and top-k make of it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.engine.arrays import UNKNOWN, Array
from labapp.project.naming import caption
from labapp.project.work import Work
from labapp.tasks.passages import OVERFLOWED
from labapp.tasks.writing import Sampling
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    SMALL,
    draw_bar,
    draw_box,
    draw_note,
    draw_text,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.text.editor import PromptField
from labapp.ui.kinds.text.passage import Passage
from labapp.ui.kinds.text.prompt import Prompt
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, row

LINE, LEAST_BAR, FIELD_HEIGHT = 15, 44, 52
MOST_BARS = 20


class Series(NamedTuple):
    name: str
    values: Array  # by class
    colour: str


def share_text(share: float) -> str:
    """A small chance is not written as none."""
    return "<0.01" if 0 < share < 0.005 else f"{share:.2f}"


def likeliest(shares: Array, count: int, truth: int | None = None) -> list[int]:
    """The true class is always among them, if need be in the last place."""
    classes: list[int] = np.argsort(-shares, kind="stable")[:count].tolist()
    is_left_out = truth is not None and truth not in classes and len(classes) > 1
    return [*classes[:-1], truth] if is_left_out and truth is not None else classes


def truth_of(example: Example) -> int | None:
    return example.tags[-1] if example.tags else None


def label_of(names: Sequence[str], k: int, truth: int | None) -> str:
    return f"{names[k]} ✓" if k == truth else names[k]


def draw_token_bars(
    painter: QPainter,
    rows: dict[int, QRectF],
    names: Sequence[str],
    series: Sequence[Series],
    truth: int | None,
    size: int,
    number_width: float,
) -> None:
    """Each class has a row, with a bar and a number for each series."""
    labels = {k: label_of(names, k, truth) for k in rows}
    label_width = max(widest(labels.values(), size, True), 2 * size) + 5
    for k, line in rows.items():
        words = line.adjusted(0, 0, -number_width * len(series), 0)
        if words.width() - label_width >= LEAST_BAR:
            margin = line.height() * 0.2
            bars = words.adjusted(label_width, margin, 0, -margin)
        else:  # the bars go below a long word
            bars = QRectF(line.left(), line.bottom() - 1 - 2 * len(series), line.width(), 0)
            bars.setBottom(line.bottom() - 1)
            words.setBottom(bars.top())
        name = QRectF(words)
        if text_width(labels[k], size, True) >= words.width():  # it has a line of its own
            name = QRectF(line.left(), line.top(), line.width(), words.height() / 2)
            words.setTop(name.bottom())
        draw_text(painter, name, labels[k], size=size, bold=k == truth)
        height = bars.height() / len(series)
        for place, (_, values, colour) in enumerate(series):
            track = QRectF(bars.left(), bars.top() + place * height, bars.width(), height)
            share = float(values[k])
            draw_bar(painter, track, share and max(1.5, share * track.width()), colour)
            number = QRectF(words.right() + place * number_width, words.top(), 0, words.height())
            number.setWidth(number_width)
            ink = look.colours.ink if place == len(series) - 1 and share else look.colours.muted
            draw_text(painter, number, share_text(share), ink, size, align=RIGHT)


class NextTokenView(View):
    title = "Next token"
    needs = (TextDataset,)
    dataset: TextDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prompt = document.shared(Prompt)
        self.rows: dict[int, QRectF] = {}  # of the classes on show
        self._hovered = QPointF()
        self.controls = self._make_controls()
        self.setLayout(column(self.controls, STRETCH))

    def _make_controls(self) -> QWidget:
        self.field = PromptField(self.document)
        self.field.setFixedHeight(FIELD_HEIGHT)
        turners = (
            button(text, partial(self.document.step_example, by), "small", help)
            for text, by, help in (("‹", -1, "The example before"), ("›", 1, "The next example"))
        )
        return Panel("section").hold(row(self.field, column(*turners, gap=2), gap=4), 0, 0)

    @classmethod
    def heading(cls, work: Work) -> str:
        return f"Next {work.task.answered}"

    def why_empty(self, moment: Moment) -> str | None:
        return None if np.isfinite(moment.answer_to(self.document.example)).all() else OVERFLOWED

    def refresh(self, moment: Moment) -> None:
        example = self.document.example
        self.series = self._series(moment, moment.answer_to(example)[-1])
        self.note = caption(moment.dataset, example)
        if not self.document.is_training:
            names, shares = self.dataset.classes, self.series[-1].values
            said = (f"{names[k]} {shares[k]:.2f}" for k in likeliest(shares, 5))
            self.setAccessibleDescription(", ".join(said))

    def _series(self, moment: Moment, softmax: Array) -> list[Series]:
        return [Series("softmax", softmax, look.colours.accent)]

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect, truth = rect.adjusted(4, 0, -4, 0), truth_of(self.document.example)
        rect.setTop(self._draw_prompt(painter, rect) if self.is_exporting else self._below_controls)
        size = int(min(max(min(rect.width() / 26, rect.height() / 20), 12), 22))
        number_width = max(text_width("<0.01", size), text_width("softmax", SMALL, True)) + size / 2
        self._draw_heading(painter, QRectF(rect.x(), rect.y(), rect.width(), LINE), number_width)
        self._lay_out(rect.adjusted(0, LINE, 0, 0), size, number_width, truth)
        is_hovered = self.underMouse() and not self.is_exporting
        if is_hovered and (k := self._class_at(self._hovered)) is not None:
            draw_box(painter, self.rows[k].adjusted(-3, 0, 3, 0), look.colours.tint, 4)
        names = self.dataset.classes
        draw_token_bars(painter, self.rows, names, self.series, truth, size, number_width)

    def _lay_out(self, rect: QRectF, size: int, number_width: float, truth: int | None) -> None:
        """As many rows as fit. A word that leaves no room for its numbers gets two lines."""
        room = rect.width() - number_width * len(self.series)
        usual = (1.1 + 0.4 * len(self.series)) * size

        def height_of(k: int) -> float:
            is_long = text_width(label_of(self.dataset.classes, k, truth), size, True) >= room
            return usual + 1.2 * size * is_long

        self.rows, top = {}, rect.top()
        for count in range(min(int(rect.height() // usual), MOST_BARS), 0, -1):
            classes = likeliest(self.series[0].values, count, truth)
            if sum(map(height_of, classes)) <= rect.height():
                for k in classes:
                    self.rows[k] = QRectF(rect.left(), top, rect.width(), height_of(k))
                    top = self.rows[k].bottom()
                break

    @property
    def _below_controls(self) -> float:
        return self.controls.geometry().bottom() + 4

    def _draw_prompt(self, painter: QPainter, rect: QRectF) -> float:
        """On paper, in place of the controls. Returns where it ends."""
        passage = Passage(self.dataset, self.document.example.raw, rect.width(), 13, True)
        room = QRectF(rect.x(), rect.y(), rect.width(), passage.height * min(len(passage.lines), 5))
        passage.draw(painter, room, {}, passage.last_page(room))
        return room.bottom() + 6

    def _draw_heading(self, painter: QPainter, line: QRectF, number_width: float) -> None:
        for name, _, colour in reversed(self.series):
            ink = look.colours.muted if colour == look.colours.faint else colour
            draw_text(painter, line, name, ink, SMALL, True, RIGHT)
            line = line.adjusted(0, 0, -number_width, 0)
        hints = ("click a bar to choose it", "click a bar")
        fitting = (hint for hint in hints if text_width(hint, SMALL) < line.width())
        draw_note(painter, line, "" if self.is_exporting else next(fitting, ""), LEFT)

    def _class_at(self, point: QPointF) -> int | None:
        return next((k for k, line in self.rows.items() if line.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = event.position()
        is_on_bar = not self.reason and self._class_at(self._hovered) is not None
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if is_on_bar else Qt.CursorShape.ArrowCursor
        )
        self.update()
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: object) -> None:
        self.update()

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (k := self._class_at(point)) is None or k >= len(self.dataset.classes):
            return None
        lines = [f"{name} {values[k]:.3g}" for name, values, _ in self.series]
        is_true = k == truth_of(self.document.example)
        return "\n".join([f"“{self.dataset.classes[k]}”{', the true one' * is_true}", *lines])

    def click(self, point: QPointF, moment: Moment) -> None:
        k, vocabulary = self._class_at(point), self.dataset.encoder.vocabulary
        if k == UNKNOWN - FIRST_CLASS:
            unit = self.dataset.choice.unit
            self.document.tell(f"That stands for any {unit} outside the vocabulary. Type one.")
        elif k is not None and k < len(self.dataset.classes):
            self.prompt.add(vocabulary[k + FIRST_CLASS])


class ChancesView(NextTokenView):
    title = "What comes next"
    sampling = Sampling()

    def _make_controls(self) -> QWidget:
        self.form = Form(self.sampling, field_width=76)
        self.form.edited.connect(self._sample_with)
        return self.form

    @classmethod
    def heading(cls, work: Work) -> str:
        return cls.title

    def _sample_with(self, sampling: Sampling, _: str) -> None:
        self.prompt.sampling = sampling
        self.form.show_settings(sampling)
        self.set_option("sampling", sampling)

    def _series(self, moment: Moment, softmax: Array) -> list[Series]:
        (last,) = moment.network.plan[-1].sources
        scores = moment.trace(self.document.example)[last]["output"][0, -1]
        chances = self.sampling.chances(np.nan_to_num(scores))
        colours = look.colours
        return [Series("softmax", softmax, colours.faint), Series("drawn", chances, colours.accent)]

    def origin(self) -> list[str]:
        top_k = [f"top-k {self.sampling.top_k}"] if self.sampling.top_k else []
        return [*super().origin(), f"drawn at temperature {self.sampling.temperature:g}", *top_k]
