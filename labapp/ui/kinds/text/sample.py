"""A sample of the network's writing, which renews as it trains and follows Rewind."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QGuiApplication, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu

from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import BREAK, spaced
from labapp.engine.arrays import Array
from labapp.tasks.copying import SHORTEST_COPY, copied
from labapp.tasks.writing import Sampling, written
from labapp.ui.drawing.painting import draw_paragraph
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.text.job_view import JobView
from labapp.ui.kinds.text.passage import (
    KEY_LINE,
    LETTER_WIDTH,
    Passage,
    column_letters,
    copied_colour,
    draw_key,
    line_height,
    size_for,
)
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.widgets.parts import button

MOST_TOKENS = 1500


class Sample(NamedTuple):
    tokens: list[str]
    is_copied: Array


def copy_meaning(dataset: TextDataset) -> str:
    unit = dataset.choice.unit
    if dataset.choice.by_line:
        return "This item is in the training list."
    return f"At least {SHORTEST_COPY[unit]} {unit}s in a row are as in the training text."


def _page_of(tokens: Iterator[str], dataset: TextDataset, lines: int, letters: int) -> list[str]:
    """Enough to fill this many lines, of about this many letters."""
    page, used, gap = [], 0, int(dataset.choice.unit == "word")
    stop = (
        letters // max(letters // column_letters(dataset), 1) if dataset.choice.by_line else letters
    )
    for token in islice(tokens, MOST_TOKENS):
        page.append(token)
        used = (used // stop + 1) * stop if token == BREAK else used + len(token) + gap
        if used >= lines * letters:
            break
    return page


class SampleView(JobView[Sample]):
    title = "Writing"
    shows_example = False
    sampling = Sampling()
    seed = 0  # the same at every step, so that the writing changes only because the weights do

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.switch = button("Another", self._another, "switch", "Draw with other random numbers")
        self._set: tuple[object, Sample, Passage] | None = None

    @property
    def text(self) -> str:
        return "".join(spaced(self.result.tokens, self.dataset.choice.unit)) if self.result else ""

    def _another(self) -> None:
        self.set_option("seed", self.seed + 1)

    def _page(self) -> tuple[QRectF, int]:
        page = QRectF(self.rect()).adjusted(4, 1, -4, -KEY_LINE - 1)
        return page, size_for(page.width(), page.height())

    def _room(self) -> tuple[int, int]:
        page, size = self._page()
        letters = math.ceil(page.width() / (LETTER_WIDTH * size))
        return max(int(page.height() + 1) // line_height(size), 1), max(letters, 1)

    def question(self) -> object:
        return self.sampling, self.seed, self._room()

    def job(self, moment: Moment) -> Callable[[], Sample]:
        dataset, room = self.dataset, self._room()
        tokens = written(moment.network, dataset, "", self.sampling, self.seed)

        def write() -> Sample:
            page = _page_of(tokens, dataset, *room)
            if dataset.choice.by_line and BREAK in page:  # half an item would pass for a whole one
                page = page[: len(page) - page[::-1].index(BREAK)]
            return Sample(page, copied(dataset, page))

        return write

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.renew()

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        when = f"step {self.result_step:,}" if self.result_step else "untrained"
        self.note = f"{when} · temperature {self.sampling.temperature:g}" if self.result else ""

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        if (sample := self.result) is None:
            draw_paragraph(painter, rect, "Writing…", look.colours.muted)
            return
        page, size = self._page()
        if self._set is None or self._set[0] != page or self._set[1] is not sample:
            self._set = page, sample, Passage(self.dataset, sample.tokens, page.width(), size)
            self.setAccessibleDescription(self.text)
        passage, colour = self._set[2], copied_colour()
        passage.draw(
            painter, page, dict.fromkeys(np.flatnonzero(sample.is_copied).tolist(), colour)
        )
        count = passage.tokens_on(passage.lines_in(page))
        line = QRectF(page.left(), rect.bottom() - KEY_LINE, page.width(), KEY_LINE)
        draw_key(
            painter, line, colour, *self._tally(sample.tokens[:count], sample.is_copied[:count])
        )

    def _tally(self, tokens: list[str], is_copied: Array) -> tuple[str, str]:
        if self.dataset.choice.by_line:
            items = is_copied[[token == BREAK for token in tokens]] if tokens else is_copied
            share = f"{items.sum()} of {len(items)}"
            return f"in the training list: {share}", f"copied: {share}"
        share = f"{is_copied.mean():.0%}" if is_copied.any() else "none"
        return f"copied from the training text: {share}", f"copied: {share}"

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        is_marked = self._set is not None and self._set[2].token_at(point) is not None
        return copy_meaning(self.dataset) if is_marked else None

    def add_options(self, menu: QMenu) -> None:
        menu.addAction("Another sample", self._another)
        temperatures = menu.addMenu("Temperature")
        for value in self.sampling.control_of("temperature").suggestions:
            is_on = value == self.sampling.temperature
            self.add_option(
                temperatures, f"{value:g}", is_on, "sampling", Sampling(temperature=value)
            )
        menu.addAction("Copy text", lambda: QGuiApplication.clipboard().setText(self.text))
