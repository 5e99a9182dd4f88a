"""The softmax outputs: for the chosen example, and for all held-out examples at once."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from labapp.data.split import spread_sample
from labapp.project.naming import caption, class_names, spelled_out
from labapp.project.work import Work
from labapp.tasks import Classification
from labapp.tasks.base import Predictions
from labapp.ui.drawing.class_bars import draw_class_bars
from labapp.ui.drawing.painting import (
    SMALL,
    as_image,
    draw_paragraph,
    packed,
    paragraph_height,
    rgb,
    text_width,
)
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import MOST_ROWS, Moment
from labapp.ui.state.threshold import Threshold
from labapp.ui.views.base import View
from labapp.ui.views.plot import Backdrop, PlotView

MOST_BARS = 300
HEIGHTS = 0, 1.03
LEVELS = 160  # pixels of the picture, from probability 0 to 1


class ExampleBarsView(View):
    title = "This example"
    needs = (Classification,)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._threshold = document.shared(Threshold)
        self._threshold.changed.connect(self.renew)

    def refresh(self, moment: Moment) -> None:
        self.note = caption(moment.dataset, self.document.example)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        example, names = self.document.example, class_names(moment.dataset)
        shares, words = moment.answer_to(example), "the probability of each class"
        if cut := (task := self._threshold.task).cut:  # the longer bar may not be the answer
            words = f"answer at threshold {cut[1]:g}: {names[task.guesses(shares)]}"
        inside = rect.adjusted(4, 0, -4, 0)
        bars = inside.adjusted(0, 0, 0, -max(paragraph_height(words, inside, SMALL), 18))
        draw_class_bars(painter, bars, names, shares, example.answer, 48)
        inside.setTop(bars.bottom())
        ink = look.colours.ink if cut else look.colours.muted
        draw_paragraph(painter, inside, words, ink, size=SMALL)


class _Stacks(Backdrop):
    """The stacked bars as one picture."""

    def __init__(self, width: int) -> None:
        super().__init__((0, width), HEIGHTS)
        self.chosen: int | None = None

    def paint(self, painter: QPainter, *_: object) -> None:
        area = painter.transform().mapRect(QRectF(0, 0, self._rect.width(), 1))
        painter.save()
        painter.resetTransform()
        painter.drawImage(area, self.image)
        bar = area.width() / self._rect.width()
        if self.chosen is not None:
            x = area.left() + bar * (self.chosen + 0.5)
            painter.fillRect(QRectF(x - 1, area.top() - 5, 2, area.height() + 5), look.colours.ink)
        painter.restore()


class AllOutputsView(PlotView):
    title = "Softmax outputs"
    changes_slowly = True
    needs = (Classification,)
    needs_rows = True

    @classmethod
    def heading(cls, work: Work) -> str:
        return cls.title if work.project.graph.output.function == "softmax" else "Sigmoid output"

    def rebuild(self, moment: Moment) -> None:
        dataset = moment.dataset
        self._part = "held-out" if len(dataset.split.held_out) else "training"
        self._all_rows = dataset.split.held_out if self._part == "held-out" else dataset.split.train
        count = len(self._all_rows)
        self._is_sampled = moment.affordable(min(count, MOST_ROWS)) < count
        self.plot.start(f"{self._part} {dataset.noun}s, by true class", "probability")
        self.plot.left.setTicks([[(0, "0"), (1, "1")]])
        answers = self._predictions(moment).answers
        self._shown = spread_sample(np.argsort(answers, kind="stable"), MOST_BARS)
        classes, firsts, sizes = np.unique(
            answers[self._shown], return_index=True, return_counts=True
        )
        gap = max(1, round(len(self._shown) / 20 / len(classes)))
        self._places = np.arange(len(self._shown)) + gap * np.repeat(np.arange(len(classes)), sizes)
        self._width = int(self._places[-1]) + 1
        names = [spelled_out(dataset, name) for name in dataset.classes]
        colours = [look.class_colour(k) for k in range(len(names))]
        self._palette = packed(np.array([*map(rgb, colours)]))
        self._groups = [
            (start + size / 2, size + gap, names[k], colours[k].name())
            for start, size, k in zip(self._places[firsts], sizes, classes, strict=True)
        ]
        self.stacks = self.plot.add(_Stacks(self._width))
        self._name_groups()
        self.plot.show_range((0, self._width), HEIGHTS)

    def _name_groups(self) -> None:
        """Below their bars if every name fits there, or else in a legend. Paper has both."""
        bar = (self.width() - 53) / self._width
        fits = all(text_width(name, 13) <= size * bar for _, size, name, _ in self._groups)
        self.plot.bottom.setTicks([[(at, name) for at, _, name, _ in self._groups if fits]])
        needs_key = self.is_exporting or not fits
        self.plot.key = [(name, colour) for *_, name, colour in self._groups if needs_key]

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.reason:
            self._name_groups()
            self.redraw()

    def _predictions(self, moment: Moment) -> Predictions:
        if self._is_sampled:
            return moment.predictions(
                self._all_rows, max(30, moment.affordable(6 * MOST_BARS) // 6)
            )
        return moment.held_out if self._part == "held-out" else moment.predictions(self._all_rows)

    def refresh(self, moment: Moment) -> None:
        result = self._predictions(moment)
        values, answers = np.nan_to_num(result.values[self._shown]), result.answers[self._shown]
        bars, classes = values.shape
        # Each bar starts with its own class, so its height there is how sure the network is.
        layers = (answers[:, None] + np.arange(classes)) % classes
        stacked = values[np.arange(bars)[:, None], layers]
        order = np.lexsort((-stacked[:, 0], answers))
        tops = np.minimum(np.rint(stacked[order].cumsum(axis=1) * LEVELS), LEVELS).astype(np.intp)
        tops[:, -1] = LEVELS
        heights = np.diff(tops, axis=1, prepend=0)
        pixels = np.full((self._width, LEVELS), packed(rgb(look.colours.panel)), np.uint32)
        pixels[self._places] = (
            self._palette[layers[order]].repeat(heights.ravel()).reshape(bars, LEVELS)
        )
        self.stacks.image = as_image(pixels.T[::-1])
        self._rows, self._values = result.rows[self._shown][order], values[order]
        chosen = self._places[self._rows == self.document.example.row]
        self.stacks.chosen = int(chosen[0]) if len(chosen) and not self.is_exporting else None
        count = len(self._all_rows)
        self.note = f"{bars} of {count:,} shown" if bars < count else ""

    def _bar_at(self, at: QPointF) -> int:
        return int(np.abs(self._places + 0.5 - at.x()).argmin())

    def describe_place(self, at: QPointF) -> str:
        dataset, bar = self.dataset, self._bar_at(at)
        values = self._values[bar]
        likeliest = [f"{dataset.classes[k]} {values[k]:.3f}" for k in np.argsort(-values)[:5]]
        return "\n".join([caption(dataset, dataset.example(int(self._rows[bar]))), *likeliest])

    def click(self, point: QPointF, moment: Moment) -> None:
        if (at := self.plot.value_at(point)) is not None:
            self.document.choose_row(int(self._rows[self._bar_at(at)]))
