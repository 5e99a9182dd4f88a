"""Looking further ahead: past the last row, and how the error grows with each step."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.plane import padded
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.continuing import COVERED, MOST_TRIED, Outlook, continue_series
from labapp.tasks.forecast import Forecast
from labapp.ui.drawing.painting import round_up
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.series.forecasts import NONE_HELD_OUT, ROWS_IN_TRAINING
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.kinds.series.saving import SAVE, save_forecast
from labapp.ui.kinds.series.time_view import Marks, TimeView
from labapp.ui.state.baselines import Baselines
from labapp.ui.state.document import Document
from labapp.ui.state.moment import MOST_ROWS, Moment
from labapp.ui.views.gradual import GradualView
from labapp.ui.views.plot import PlotView
from labapp.words import brief, counted

TRIED_IN_TRAINING = 60


class ContinuationView(TimeView, GradualView):
    title = "What comes next"
    shows_example = False
    changes_slowly = True
    task: Forecast

    def rebuild(self, moment: Moment) -> None:
        super().rebuild(moment)
        self.outlook: Outlook | None = None
        self.start_plot()

    def work_out(self, moment: Moment) -> Iterator[None]:
        most = moment.affordable(TRIED_IN_TRAINING if self.document.is_training else MOST_TRIED)
        self.outlook = outlook = yield from continue_series(moment.network, self.task, most)
        dataset, colours, reach = self.dataset, look.colours, len(outlook.values)
        before = max(2 * reach, 2 * dataset.encoder.window, 24)
        self.span = max(outlook.end - before, 0) - 0.5, outlook.end + reach + 0.5 + before / 50
        self.plot.key = [("— true", colours.ink), ("● forecast", colours.held_out)]
        if reach > dataset.choice.horizon:
            self.plot.key.append(("- - fed back in", colours.held_out))
        if np.isfinite(outlook.low).any():
            self.plot.key.append((f"■ {COVERED:.0%} of held-out errors", colours.accent))
        note = "from the last value that is not sealed" if len(dataset.split.sealed) else ""
        self.note = note or f"after {dataset.grid.text(outlook.end)}"
        self.noted.emit(self.note)
        shown = [self.past.values[self.steps_in_sight], *outlook[1:]]
        self.show_steps(padded(np.concatenate(shown)))

    def draw_marks(self, frame: Frame) -> None:
        if self.outlook is None:
            return
        colours, horizon, end = look.colours, self.dataset.choice.horizon, self.outlook.end
        values, low, high = (np.append(self.past.values[end], each) for each in self.outlook[1:])
        steps = end + np.arange(len(values))
        frame.band(steps, low, high, colours.accent)
        frame.line(self.steps_in_sight, self.past.values[self.steps_in_sight], colours.ink)
        frame.line(steps[horizon:], values[horizon:], colours.held_out, dashed=True)
        frame.line(steps[: horizon + 1], values[: horizon + 1], colours.held_out, 2)
        frame.dots(steps[[horizon]], values[[horizon]], colours.held_out, 3)

    def add_options(self, menu: QMenu) -> None:
        super().add_options(menu)
        menu.addAction(SAVE, lambda: save_forecast(self, self.document))

    def press(self, at: QPointF, is_drag: bool) -> None:
        """There is no window to choose here."""

    def describe_place(self, at: QPointF) -> str | None:
        outlook = self.outlook
        if outlook is None or not 0 < (ahead := round(at.x()) - outlook.end) <= len(outlook.values):
            return super().describe_place(at)
        value, low, high = (each[ahead - 1] for each in outlook[1:])
        said = [f"{self.dataset.grid.text(outlook.end + ahead)}: forecast {brief(value, 5)}"]
        if np.isfinite(low):
            said.append(f"Going by held-out errors, expect {brief(low, 5)} to {brief(high, 5)}.")
        if ahead > self.dataset.choice.horizon:
            said.append("Past the horizon: earlier forecasts stand in for true values.")
        return "\n".join(said)


class StepErrorView(PlotView):
    title = "Error by step ahead"
    needs = (SeriesDataset,)
    shows_example = False
    rows_shown = "held_out"
    dataset: SeriesDataset

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._baselines = document.shared(Baselines)
        self._baselines.changed.connect(self.renew)
        self.errors: dict[str, list[float]] = {}

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        return cls.suits(work) and work.task.goal.numbers > 1

    def why_empty(self, moment: Moment) -> str | None:
        return None if len(self.dataset.split.held_out) else NONE_HELD_OUT

    def rebuild(self, moment: Moment) -> None:
        self._horizon = horizon = self.dataset.choice.horizon
        self.plot.start(f"{self.dataset.grid.unit}s ahead", "held-out RMSE", grid=True)
        every = 1 if horizon <= 8 else int(round_up(horizon / 6) + 0.5)
        self.plot.bottom.setTicks([[(n, str(n)) for n in range(every, horizon + 1, every)]])
        self._marks = self.plot.add(Marks(self._draw_lines))

    def refresh(self, moment: Moment) -> None:
        self._baselines.catch_up()
        rows, colours = self.dataset.split.held_out, look.colours
        ours = moment.predictions(
            rows, ROWS_IN_TRAINING if self.document.is_training else MOST_ROWS
        )
        results = {"network": ours, **(self._baselines.result or {})}
        self.errors = {name: _rmse_by_step(each) for name, each in results.items()}
        shades = colours.held_out, colours.warning, colours.good, colours.accent, colours.muted
        self._colours = dict(zip(results, shades, strict=False))
        self.plot.key = [(f"— {name}", colour) for name, colour in self._colours.items()]
        self.note = "the horizon is set on Data" * (self._horizon == 1 and not self.is_exporting)
        if len(ours.rows) < len(rows):
            self.note = f"{len(ours.rows):,} of {counted(len(rows), 'window')}"
        highest = padded(np.concatenate([*self.errors.values()]))[1]
        spans = (0.5, self._horizon + 0.5), (0, round_up(highest))
        self._marks.cover(*spans)
        self.plot.show_range(*spans)

    def _draw_lines(self, frame: Frame) -> None:
        for name, colour in reversed(self._colours.items()):
            steps, errors = np.arange(1.0, self._horizon + 1), np.array(self.errors[name])
            if self._horizon == 1:  # a level is easier to read than a point
                steps, errors = np.array([0.7, 1.3]), errors.repeat(2)
            frame.line(steps, errors, colour, 2 if name == "network" else 1.4)

    def describe_place(self, at: QPointF) -> str:
        ahead = min(max(round(at.x()), 1), self._horizon)
        each = (f"{name}: {brief(errors[ahead - 1], 4)}" for name, errors in self.errors.items())
        return "\n".join([f"RMSE, {counted(ahead, self.dataset.grid.unit)} ahead", *each])


def _rmse_by_step(result: Predictions) -> list[float]:
    with np.errstate(all="ignore"):
        return [*np.sqrt(np.mean((result.values - result.answers) ** 2, axis=0))]
