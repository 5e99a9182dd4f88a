"""The held-out score and both kinds of error, for each group of any column."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QPainter

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.grouping import MOST_GROUPS, groups_of
from labapp.tasks import Classification, Regression
from labapp.tasks.groups import GroupScores, Scored, rarest_class, score_groups, subset
from labapp.tasks.intervals import Estimate
from labapp.tasks.metrics import Metric
from labapp.tasks.mistakes import worst_mistakes
from labapp.ui.drawing.painting import (
    LEFT,
    RIGHT,
    SMALL,
    TOP_LEFT,
    broken_lines,
    draw_box,
    draw_dot,
    draw_note,
    draw_paragraph,
    draw_text,
    paragraph_height,
    pen,
    round_up,
    short_names,
    text_width,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView
from labapp.ui.pages.test.examples import GroupOpener, RowGroup
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.state.moment import Moment
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import row
from labapp.words import brief, counted

TEXT, LOWEST_LINE, HIGHEST_LINE, BETWEEN = 14, 28, 44, 12
MOST_IN_REPORT = 4
AROUND_LINES = 170  # pixels: enough for the sentence, the headings and the legend


def column_names(dataset: TableDataset) -> list[str]:
    names = (each.name for each in dataset.choice.columns(dataset.table))
    return [name for name in names if name != dataset.choice.target]


def _likeliest_column(dataset: TableDataset) -> str:
    """The category with the fewest groups, if it has two of some size; or else the first feature."""
    columns = (c for c in dataset.choice.columns(dataset.table) if c.name != dataset.choice.target)
    sizes = {
        each.name: len(each.labels)
        for each in columns
        if each.type == "category" and np.bincount(each.codes + 1).max() < 0.9 * len(each.codes)
    }
    few = [name for name, size in sizes.items() if 2 <= size <= MOST_GROUPS]
    return min(few, key=sizes.__getitem__, default=dataset.choice.features[0])


class GroupsView(GrowingView):
    title = "Scores by group"
    needs = (TableDataset, Classification | Regression)
    rows_shown = "held_out"
    dataset: TableDataset
    scored = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.wanted_column: str | None = None
        self.wanted_class: str | None = None
        self.viewed: list[str] = []  # the columns that the student has looked at
        self.scores: GroupScores | None = None
        self.column = ""  # this and the next are what `scores` are about
        self.positive: int | None = None
        self.lines: list[Scored] = []
        self._watcher = Watcher(self)
        self._asked: object = None
        self._places: list[tuple[QRectF, Scored]] = []

    def choose_column(self, name: str) -> None:
        self.viewed = [*dict.fromkeys([*self.viewed, self.column, name])]
        self.set_option("wanted_column", name)

    def versions(self) -> list[dict[str, object]]:
        """One for each of the last few columns that were looked at."""
        dataset = self.document.work.dataset
        assert isinstance(dataset, TableDataset)
        names = [name for name in self.viewed if name in column_names(dataset)]
        wanted = [self.options | {"wanted_column": name} for name in names[-MOST_IN_REPORT:]]
        return wanted or super().versions()

    def why_empty(self, moment: Moment) -> str | None:
        if reason := super().why_empty(moment):
            return reason
        if not self.report.is_trained:
            return "Train the network to see whether it does worse for some groups."
        self._catch_up()
        return None if self.has_scores else "Scoring each group…"

    @property
    def has_scores(self) -> bool:
        """They may be a few steps of training behind, but are never about other data."""
        return self.scores is not None and self.scores.predictions.task.dataset is self.dataset

    def _catch_up(self) -> None:
        dataset, predictions = self.dataset, self.report.network
        name, wanted = self.wanted_column, self.wanted_class
        if self._asked == (predictions, name, wanted) or self._watcher.is_busy:
            return
        self._asked = predictions, name, wanted

        def work_out() -> tuple[str, int | None, GroupScores]:
            by = name if name and name in column_names(dataset) else _likeliest_column(dataset)
            classes, positive = dataset.classes, None
            if classes:
                positive = (
                    classes.index(wanted) if wanted in classes else rarest_class(predictions.task)
                )
            groups = groups_of(dataset.choice.column(dataset.table, by), predictions.rows)
            return by, positive, score_groups(predictions, groups, positive)

        def take(result: tuple[str, int | None, GroupScores]) -> None:
            self.column, self.positive, self.scores = result
            self.scored.emit()
            self.renew()

        self._watcher.ask(work_out, take)

    def refresh(self, moment: Moment) -> None:
        assert self.scores is not None
        scores, metric = self.scores, self.scores.predictions.task.metric
        self.lines = [scores.whole, *scores.groups]
        self.headings = [metric.label, *(error.name for error in scores.errors)]
        self.styles = [metric, *(error.style for error in scores.errors)]
        self.words, self._gap = scores.verdict(self.column), scores.clear_gap
        self.note = counted(len(scores.groups), "group")
        self.setAccessibleDescription(self.words)

    @property
    def zoom(self) -> float:
        """Room for every group comes before larger words."""
        needed = AROUND_LINES + LOWEST_LINE * len(self.lines)
        return max(1, min(super().zoom, self.height() / needed))

    def height_on_paper(self, usual: int) -> int:
        return AROUND_LINES + HIGHEST_LINE * len(self.lines)

    def _class_name(self) -> str:
        return "" if self.positive is None else self.dataset.classes[self.positive]

    @property
    def legend(self) -> str:
        marks, target = "Bars are 95% ranges, and ticks mark all rows.", self.dataset.target.name
        if self.positive is None:
            return f"Mean error of {target}: too high above 0, too low below. {marks}"
        yes = self._class_name()
        others = [name for name in self.dataset.classes if name != yes]
        no = others[0] if len(others) == 1 else "another class"
        return (
            f"False positive: {target} is {no}, called {yes}. "
            f"False negative: it is {yes}, called {no}. {marks}"
        )

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, rect = look.colours, rect.adjusted(4, 2, -4, 0)
        draw_paragraph(painter, rect, self.words, colours.ink, TOP_LEFT)
        names = [line.group.name for line in self.lines]
        sizes = [counted(len(line.group.places), "row") for line in self.lines]
        left = min(widest([*names, *sizes, self.column], SMALL, True) + BETWEEN, 0.4 * rect.width())
        width = (rect.width() - left + BETWEEN) / len(self.headings)
        headings = [broken_lines(each, int(width - BETWEEN)) for each in self.headings]
        top = paragraph_height(self.words, rect) + 8 + TEXT * max(map(len, headings))
        legend = self.legend
        room = rect.height() - top - TEXT - 4 - paragraph_height(legend, rect, SMALL)
        if room < LOWEST_LINE * len(self.lines):
            room -= TEXT
        lines = self.lines[: max(2, int(room // LOWEST_LINE))]
        if hidden := len(self.lines) - len(lines):
            legend = f"Enlarge for {counted(hidden, 'more group')}.\n{legend}"
        height = min(max(room / len(lines), LOWEST_LINE), HIGHEST_LINE)
        first = QRectF(rect.left(), top, rect.width(), height)
        self._places = [(first.translated(0, i * height), line) for i, line in enumerate(lines)]

        draw_box(painter, first.adjusted(-3, 0, 3, 0), colours.well, 4)
        draw_note(painter, QRectF(rect.left(), top - TEXT - 2, left - 4, TEXT), self.column, LEFT)
        names = short_names(names, left - 4, SMALL, True)
        for (place, _), name, size in zip(self._places, names, sizes, strict=False):
            words = QRectF(place.left(), place.center().y() - TEXT, left - 4, TEXT)
            draw_text(painter, words, name, size=SMALL, bold=True)
            draw_note(painter, words.translated(0, TEXT - 1), size, LEFT)
        figures = (
            f"{style.text(score.value)}    {style.range_text(score)}"
            for line in lines
            for style, score in zip(self.styles, line.scores, strict=True)
        )
        writes_ranges = widest(figures, SMALL) < width - BETWEEN
        for index, heading in enumerate(headings):
            area = QRectF(rect.left() + left + index * width, top, width - BETWEEN, 0)
            area.setHeight(height * len(lines))
            for up, text in enumerate(reversed(heading), 1):
                above = QRectF(area.left(), top - 2 - up * TEXT, width - BETWEEN / 2, TEXT)
                draw_note(painter, above, text, LEFT)
            self._draw_measure(painter, area, index, writes_ranges)
        below = rect.adjusted(0, top + height * len(lines) + TEXT + 2, 0, 0)
        draw_paragraph(painter, below, legend, colours.muted, TOP_LEFT, SMALL)

    def _draw_measure(
        self, painter: QPainter, area: QRectF, index: int, writes_ranges: bool
    ) -> None:
        """One column of the chart, on an axis of its own."""
        colours, style = look.colours, self.styles[index]
        low, high = _span(style, [line.scores[index] for line in self.lines])

        def x(value: float) -> float:
            return area.left() + area.width() * (min(max(value, low), high) - low) / (high - low)

        axis = QRectF(area.left(), area.bottom(), area.width(), TEXT)
        ends = [(_tick(style, low), LEFT), (_tick(style, high), RIGHT)]
        fits = sum(text_width(text, SMALL) + 2 for text, _ in ends) <= area.width()
        for text, side in ends if fits else ends[1:]:
            draw_note(painter, axis, text, side)
        whole, gap = self.lines[0].scores[index].value, self._gap
        for place, line in self._places:
            score, y = line.scores[index], place.center().y() + 7
            is_gap = bool(
                gap and gap.group is line.group and gap.error.name == self.headings[index]
            )
            words = QRectF(area.left(), place.center().y() - TEXT + 1, area.width(), TEXT)
            figure = style.text(score.value)
            draw_text(painter, words, figure, colours.warning if is_gap else None, SMALL, is_gap)
            if score.has_range and writes_ranges:
                draw_note(painter, words, style.range_text(score), RIGHT)
            painter.fillRect(QRectF(area.left(), y - 0.5, area.width(), 1), colours.edge)
            colour = colours.warning if is_gap else colours.accent
            if score.has_range:
                bar = QRectF(x(score.low), y - 2, x(score.high) - x(score.low), 4)
                draw_box(painter, bar, colour, 2)
            if np.isfinite(whole):
                painter.setPen(pen(colours.ink))
                painter.drawLine(QPointF(x(whole), y - 5), QPointF(x(whole), y + 5))
            if low <= score.value <= high:
                draw_dot(painter, QPointF(x(score.value), y), 3.5, colour, pen(colours.panel))

    def _line_at(self, point: QPointF) -> Scored | None:
        return next((line for at, line in self._places if at.contains(point / self.zoom)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if not (line := self._line_at(point)) or not self.scores:
            return None
        places = line.group.places
        counts = [len(places), *(len(error.among(places)) for error in self.scores.errors)]
        parts = zip(self.headings, self.styles, line.scores, counts, strict=True)
        figures = [
            f"{name} {style.text(score.value)} ({style.range_text(score)}), on {counted(n, 'row')}"
            for name, style, score, n in parts
        ]
        return "\n".join([line.group.name, *figures, "Click to list its rows, mistakes first."])

    def click(self, point: QPointF, moment: Moment) -> None:
        if (line := self._line_at(point)) and self.scores:
            part = subset(self.scores.predictions, line.group.places)
            for place in worst_mistakes(part).places[:1]:
                self.document.choose_row(int(part.rows[place]))
            is_whole = line is self.scores.whole
            title = "All rows" if is_whole else f"{self.column} is {line.group.name}"
            group = RowGroup(f"{title}, mistakes first", self.dataset, tuple(part.rows.tolist()))
            self.document.shared(GroupOpener).opened.emit(group)


def _span(style: Metric, scores: Sequence[Estimate]) -> tuple[float, float]:
    if style.style == "percent":
        return 0, 1
    low, high = style.span(np.ravel(scores))
    return -round_up(-low) if low < 0 else low, round_up(high) if high > 0 else high


def _tick(style: Metric, value: float) -> str:
    return (brief(value) if style.style == "amount" else style.tick(value)).replace("-", "−")


class GroupsPane(Pane):
    """With the choice of a column and of the positive class, which a saved picture leaves out."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, [GroupsView])
        view = self.view_of(GroupsView)
        assert isinstance(view, GroupsView)
        self._groups = view
        self.column, self.positive = Choice("Column to group by"), Choice("Positive class")
        self.column.chosen.connect(view.choose_column)
        self.positive.chosen.connect(lambda name: view.set_option("wanted_class", name))
        self.add_controls(row(self.column, self.positive, gap=6))
        self._offered_for: object = None
        view.scored.connect(self._offer)
        document.edited.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        view = self._groups
        self.column.setVisible(view.has_scores)
        self.positive.setVisible(view.has_scores and view.positive is not None)
        if not view.has_scores:
            return
        if view.dataset is not self._offered_for:
            self._offered_for = view.dataset
            self.column.offer((name, f"By {name}") for name in column_names(view.dataset))
            self.positive.offer((name, f"Positive: {name}") for name in view.dataset.classes)
        if not (self.column.view().isVisible() or self.positive.view().isVisible()):
            self.column.show_value(view.column)
            self.positive.setCurrentIndex(view.positive or 0)
