"""Which of a table's features the network depends on."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from labapp.background import report_progress
from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formulas import tied_features
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.project.work import Work
from labapp.tasks import Classification, Regression
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.training.probing import REPEATS, permutation_importance
from labapp.ui.drawing.painting import (
    RIGHT,
    draw_box,
    draw_caption,
    draw_text,
    short_names,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.moment import Moment

BUDGET = 1e10  # multiplications: about a second
FEWEST_ROWS, MOST_ROWS = 100, 2000
LINE = 17


def _rows(work: Work, dataset: TableDataset) -> Array:
    per_row = REPEATS * len(dataset.encoder.features) * max(work.analysis.parameters, 1)
    affordable = min(max(int(BUDGET / per_row), FEWEST_ROWS), MOST_ROWS)
    return spread_sample(dataset.split.held_out, affordable)


def _shuffle_features(work: Work) -> Array:
    dataset = work.dataset
    assert isinstance(dataset, TableDataset)
    return permutation_importance(work.network(), work.task, _rows(work, dataset), report_progress)


class ImportanceView(GrowingView):
    title = "Feature importance"
    needs = (TableDataset, Classification | Regression | SeveralNumbers)
    dataset: TableDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.falls = Finding(document, _shuffle_features, needs_threshold=True)
        self.falls.changed.connect(self.renew)

    def why_empty(self, moment: Moment) -> str | None:
        if reason := super().why_empty(moment):
            return reason
        if not moment.checkpoint.step:
            return "Train the network to see which features it depends on."
        self.falls.catch_up()
        if self.falls.result is None:
            return "Shuffling each feature in turn…"
        return None if np.isfinite(self.falls.result).all() else "These rows give no score."

    def refresh(self, moment: Moment) -> None:
        assert self.falls.result is not None
        self._falls = self.falls.result
        self.order = np.argsort(-self._falls.mean(axis=1), kind="stable").tolist()
        features = [each.name for each in self.dataset.encoder.features]
        ties = tied_features(self.dataset.extended, features)
        self.ties = {features.index(name): others for name, others in ties.items()}
        is_behind = not self.falls.is_current and not self.document.is_training
        self.note = "updating…" if is_behind else f"{len(_rows(moment.work, self.dataset)):,} rows"

    def _lines(self) -> list[tuple[int, QRectF]]:
        room = int(self.area.height()) - (47 if self.ties else 32)
        shown = self.order[: max(1, room // LINE)]
        first = QRectF(4, 0, self.area.width() - 8, min(room / len(shown), 40))
        return [(each, first.translated(0, i * first.height())) for i, each in enumerate(shown)]

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, lines, metric = look.colours, self._lines(), moment.task.metric
        shown = self._falls[[feature for feature, _ in lines]]
        low, high = min(shown.min(), 0), max(shown.max(), 0.01)
        names = [self.dataset.feature_names[at] + " *" * (at in self.ties) for at, _ in lines]
        left = min(rect.width() * 0.55, widest(names) + 14)
        names = short_names(names, left - 12, 12)
        scale = (rect.width() - left - 54) / (high - low)
        zero = left - low * scale
        painter.fillRect(QRectF(zero, 0, 1, lines[-1][1].bottom()), colours.edge)
        for (_, line), name, falls in zip(lines, names, shown, strict=True):
            middle = line.center().y()
            draw_text(painter, line, name)
            draw_text(painter, line, metric.text(falls.mean()), align=RIGHT)
            thickness = min(line.height() - 6, 16)
            bar = QRectF(zero, middle - thickness / 2, falls.mean() * scale, thickness)
            draw_box(painter, bar.normalized(), colours.accent, 2)
            spread = QRectF(zero + falls.min() * scale, middle - 0.75, np.ptp(falls) * scale, 1.5)
            painter.fillRect(spread, colours.ink)
        some = f"top {len(lines)} of {len(self.order):,} · " if len(lines) < len(self.order) else ""
        meaning = f"{metric.label} lost when a feature is shuffled"
        meaning = f"mean {meaning}" if self.dataset.choice.more_targets else meaning
        if self.ties:
            draw_caption(painter, rect, "* tied by a formula, but shuffled alone")
            rect = rect.adjusted(0, 0, 0, -15)
        draw_caption(painter, rect.adjusted(0, 0, 0, -15), meaning)
        draw_caption(painter, rect, f"{some}line: range of {REPEATS} shuffles")

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        for feature, line in self._lines():
            if line.contains(point / self.zoom):
                each = ", ".join(moment.task.metric.text(fall) for fall in self._falls[feature])
                if others := self.ties.get(feature):
                    each += (
                        f"\nA formula ties it to {quoted(others)}, which stayed in place. "
                        "It may matter more than it seems."
                    )
                return f"{self.dataset.feature_names[feature]}\nShuffling it cost {each}"
        return None
