"""The commonest tokens, placed so that those with like vectors lie close together."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QMenu

from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import shown
from labapp.engine.arrays import UNKNOWN, Array
from labapp.project.work import Work
from labapp.teaching.neighbours import nearest, word_table, word_vectors
from labapp.ui.drawing.legend import draw_lines, legend
from labapp.ui.drawing.painting import (
    CENTRE,
    SMALL,
    cut_short,
    draw_dot,
    draw_text,
    pen,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import View
from labapp.ui.views.scatter import principal_components

FIRST, MOST_TOKENS = UNKNOWN + 1, 150
WIDEST_LABEL, REACH, NEIGHBOURS = 110, 10, 5
# Where a label is tried, from its point, in its own width and height.
SHIFTS = [(0, 0), (0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, 1), (1, 1), (-1, -1)]


def sort_of(token: str, by_character: bool) -> str:
    if token[:1].isdigit():
        return "digits"
    if not token[:1].isalpha():
        return "signs"
    if token[0].isupper():
        return "capitals"
    if not by_character:
        return "words"
    return "vowels" if token in "aeiouàáâäåæèéêëìíîïòóôöøùúûü" else "letters"


def turned_toward(places: Array, before: Array) -> Array:
    """Principal components can flip or swap. This turns or mirrors them to move the least."""
    left, _, right = np.linalg.svd(places.T @ before)
    return places @ left @ right


def _learned_positions(moment: Moment) -> Array | None:
    return next((each["P"] for each in moment.checkpoint.weights.values() if "P" in each), None)


class EmbeddingMapView(View):
    title = "Embedding map"
    shows_example = False
    dataset: SentenceDataset | TextDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.shows_positions = False
        self.places = np.zeros((0, 2))
        self.labels: dict[int, QRectF] = {}
        self._shifts: dict[int, tuple[int, int]] = {}

    @classmethod
    def suits(cls, work: Work) -> bool:
        return word_table(work.analysis.stages.values()) is not None

    def why_empty(self, moment: Moment) -> str | None:
        has_table = word_table(moment.network.plan) is not None
        return None if has_table else "Wire the Embedding in to give each token a vector."

    def rebuild(self, moment: Moment) -> None:
        positions = _learned_positions(moment) if self.shows_positions else None
        self._is_path = positions is not None
        if positions is None:
            tokens = self.dataset.encoder.vocabulary[FIRST : FIRST + MOST_TOKENS]
            by_character = self.dataset.input_shape.steps.noun == "character"
            self._sorts = [sort_of(token, by_character) for token in tokens]
            self.tokens = [*map(shown, tokens)]
        else:
            self.tokens = [str(step + 1) for step in range(min(len(positions), MOST_TOKENS))]
            self._sorts = ["positions"] * len(self.tokens)

    def refresh(self, moment: Moment) -> None:
        vectors = _learned_positions(moment) if self._is_path else None
        if vectors is None:
            stage = word_table(moment.network.plan)
            assert stage is not None
            count = len(self.dataset.encoder.vocabulary)
            vectors = word_vectors(stage, moment.checkpoint.weights[stage.id], count)
        self._vectors, start = vectors, 0 if self._is_path else FIRST
        plotted = np.nan_to_num(vectors[start : start + len(self.tokens)]).astype(float)
        if plotted.shape[1] > 2:  # by direction alone, or a few long vectors would crowd the rest
            plotted /= np.linalg.norm(plotted, axis=1, keepdims=True) + 1e-12
        places, share = principal_components(plotted)
        is_same = places.shape == self.places.shape
        self.places = turned_toward(places, self.places) if is_same else places
        self.note = f"{share:.0%} of variance · first two principal components"
        if len(self.tokens) < len(vectors) - start:
            self.note = (
                f"{len(self.tokens)} {'first' if self._is_path else 'commonest'} · {self.note}"
            )

    def _colours(self) -> dict[str, str]:
        c = look.colours
        own = {"vowels": c.accent, "capitals": c.warning, "digits": c.good, "signs": c.held_out}
        return {sort: own.get(sort, c.ink) for sort in sorted({*self._sorts}, reverse=True)}

    def redraw(self) -> None:
        if not self.reason:
            self._lay_out()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def _lay_out(self) -> None:
        """The commonest tokens are named first. One with no free place near it stays a dot."""
        rect = QRectF(self.rect())
        self._key = legend([*self._colours().items()], (), QRectF(2, 0, rect.width(), 32), SMALL)
        rect.setTop(max((each.box.bottom() for each in self._key), default=0))
        self._size = 15 if min(rect.width(), rect.height()) > 380 else SMALL
        low, spread = self.places.min(axis=0), np.ptp(self.places, axis=0)
        shares = np.where(spread > 0, (self.places - low) / (spread + 1e-300), 0.5)
        self.points = shares * (rect.width() - 28, rect.height() - 20) + (14, rect.top() + 10)
        taken = np.zeros((self.height(), self.width()), bool)
        self.labels, high = {}, self._size + 1
        for index, (x, y) in enumerate(self.points.tolist()):
            wide = min(text_width(self.tokens[index], self._size, True), WIDEST_LABEL) + 3
            for shift in (self._shifts.get(index, SHIFTS[0]), *SHIFTS):  # its last place first
                left = int(min(max(x + (shift[0] - 0.5) * wide, 0), rect.right() - wide))
                top = int(min(max(y + (shift[1] - 0.5) * high, rect.top()), rect.bottom() - high))
                if not (box := taken[top : top + high, left : left + wide]).any():
                    box[:] = True
                    self.labels[index], self._shifts[index] = QRectF(left, top, wide, high), shift
                    break
        self._taken = taken

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, points = self._colours(), [QPointF(*each) for each in self.points.tolist()]
        for each in self._key:
            draw_lines(painter, each.box, each.lines, each.colour, SMALL, bold=True)
        if self._is_path:
            painter.setPen(pen(look.colours.line))
            painter.drawPolyline(QPolygonF(points))
        for index, point in enumerate(points):
            colour = colours[self._sorts[index]]
            if box := self.labels.get(index):
                text = cut_short(self.tokens[index], WIDEST_LABEL, self._size, True)
                room = box.adjusted(0, -2, 0, 2)  # for the tail of a g
                draw_text(painter, room, text, colour, self._size, True, CENTRE)
            elif not self._taken[int(point.y()), int(point.x())]:
                draw_dot(painter, point, 1.5, colour)

    def _token_at(self, point: QPointF) -> int | None:
        gaps = np.hypot(*(self.points - (point.x(), point.y())).T)
        near = int(gaps.argmin()) if gaps.min() <= REACH else None
        return next((index for index, box in self.labels.items() if box.contains(point)), near)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (index := self._token_at(point)) is None:
            return None
        if self._is_path:
            return f"position {self.tokens[index]}"
        names, found = (
            self.dataset.encoder.vocabulary,
            nearest(self._vectors, FIRST + index, NEIGHBOURS),
        )
        lines = [f"{shown(names[other])}   {cosine:.2f}" for other, cosine in found]
        return "\n".join([f"nearest to “{self.tokens[index]}”, by cosine", *lines])

    def click(self, point: QPointF, moment: Moment) -> None:
        if not self._is_path and (index := self._token_at(point)) is not None:
            self.document.word_clicked.emit(self.tokens[index])

    def add_options(self, menu: QMenu) -> None:
        if (moment := self._shown_moment()) and _learned_positions(moment) is not None:
            on = self.shows_positions
            self.add_option(menu, "Learned positions", on, "shows_positions", not on)
