"""Views of a network that predicts several numbers: each one's scores, and its points."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from labapp.data.dataset import Dataset
from labapp.data.tables.names import with_unit
from labapp.engine.arrays import Array
from labapp.tasks.baselines import LINEAR
from labapp.tasks.regression import Regression
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.ui.drawing.painting import LEFT, RIGHT, draw_caption, draw_name, draw_note, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView
from labapp.ui.pages.test.numbers import ResidualsView
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Span, View
from labapp.ui.views.scatter import PredictedView

LINE, NAME, CAPTION = 18, 26, 16  # heights
COLUMN_ENDS = (0.33, 0.76, 1.0)  # as shares of the width


class TargetScoresView(GrowingView):
    """If they do not all fit, its menu chooses which target comes first."""

    title = "Scores by target"
    needs = (SeveralNumbers,)
    first = 0

    def refresh(self, moment: Moment) -> None:
        network, linear = self.report.network, (self.examiner.baselines.result or {}).get(LINEAR)
        self.parts = network.task.by_target(network)
        self.rivals = linear.task.by_target(linear) if linear else {}
        self.note = "each in its own units"
        self.setAccessibleDescription(
            " ".join(
                f"{name}: {'; '.join(' '.join(cells) for cells in self.cells(name))}."
                for name in self.parts
            )
        )

    def cells(self, name: str) -> list[tuple[str, ...]]:
        """For each metric: its label, the score, its range, and the linear model's score."""
        ours, rival = self.parts[name], self.rivals.get(name)
        return [
            (
                metric.label,
                metric.text(ours.estimate(metric).value),
                metric.range_text(ours.estimate(metric)),
                metric.text(rival.estimate(metric).value) if rival else "",
            )
            for metric in ours.task.metrics
        ]

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect, names = rect.adjusted(5, 0, -5, 0), [*self.parts]
        block = NAME + LINE * len(Regression.metrics)
        room = max(1, int((rect.height() - LINE - CAPTION) // block))
        shown = names[max(0, min(self.first, len(names) - room)) :][:room]

        def cell(top: float, place: int) -> QRectF:
            return QRectF(rect.left(), top, rect.width() * COLUMN_ENDS[place], LINE)

        for place, heading in enumerate(("network", "95% range", LINEAR)):
            draw_note(painter, cell(0, place), heading, RIGHT)
        for index, name in enumerate(shown):
            top = LINE + index * block
            painter.fillRect(QRectF(rect.left(), top + 1, rect.width(), 1), look.colours.line)
            line = QRectF(rect.left(), top + 3, rect.width(), NAME - 3)
            draw_name(painter, line, with_unit(name), LEFT, 12, look.colours.accent)
            for row, (label, *figures) in enumerate(self.cells(name)):
                down = top + NAME + row * LINE
                draw_text(painter, cell(down, 0), label)
                for place, figure in enumerate(figures):
                    colour = look.colours.muted if place else None
                    draw_text(painter, cell(down, place), figure, colour, 12, not place, RIGHT)
        if len(shown) < len(names):
            draw_caption(painter, rect, f"{len(shown)} of {len(names)} targets · the menu has more")

    def height_on_paper(self, usual: int) -> int:
        return max(usual, 2 * LINE + len(_names(self)) * (NAME + LINE * len(Regression.metrics)))

    def add_options(self, menu: QMenu) -> None:
        for place, name in enumerate(_names(self)):
            self.add_option(menu, f"Start at {name}", place == self.first, "first", place)


def _names(view: View) -> list[str]:
    return view.task.output_names(0)


class TargetPredictedView(PredictedView):
    """For one of the targets, which its menu chooses."""

    title = PredictedView.title  # a report offers only the views that have their own
    needs = (SeveralNumbers,)
    wanted_target = ""

    @property
    def _place(self) -> int:
        names = _names(self)
        return names.index(self.wanted_target) if self.wanted_target in names else 0

    @property
    def dataset(self) -> Dataset:
        task = self.task
        return task.alone(self._place).dataset if isinstance(task, SeveralNumbers) else task.dataset

    def _own(self, values: Array) -> Array:
        return values[:, self._place] if values.ndim > 1 else values

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self.note = f"target {self._place + 1} of {len(_names(self))} · {self.note}".rstrip(" ·")

    def add_points(
        self, dataset: Dataset, rows: Array, x: Array, y: Array, coloured: bool = True
    ) -> None:
        super().add_points(self.dataset, rows, self._own(x), self._own(y), coloured)

    def place(self, answers: Array, predicted: Array) -> tuple[Array, Array]:
        return super().place(self._own(answers), self._own(predicted))

    def spans(self, answers: Array, predicted: Array) -> tuple[Span, Span]:
        return super().spans(self._own(answers), self._own(predicted))

    def versions(self) -> list[dict[str, object]]:
        return [self.options | {"wanted_target": name} for name in _names(self)]

    def add_options(self, menu: QMenu) -> None:
        for place, name in enumerate(_names(self)):
            self.add_option(menu, name, place == self._place, "wanted_target", name)


class TargetResidualsView(TargetPredictedView, ResidualsView):
    title = ResidualsView.title
