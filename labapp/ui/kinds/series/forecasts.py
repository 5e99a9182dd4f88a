"""Forecasts over the truth: for all the held-out windows, and for the chosen one."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.plane import padded
from labapp.engine.arrays import Array
from labapp.project.naming import row_name
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.series.editor import with_value
from labapp.ui.kinds.series.frame import Frame
from labapp.ui.kinds.series.time_view import TimeView, end_of
from labapp.ui.state.baselines import Baselines
from labapp.ui.state.document import Document
from labapp.ui.state.moment import MOST_ROWS, Moment
from labapp.words import brief, counted

STEPS_AT_FIRST, STEPS_OFFERED, ROWS_IN_TRAINING = 120, 24, 1000
NONE_HELD_OUT = "Nothing is held out. Hold some out on the Data page."


class HeldOutView(TimeView):
    """Each forecast is drawn at the time that it is for."""

    title = "Held-out forecasts"
    rows_shown = "held_out"
    zooms = True
    ahead = 1
    baseline: str | None = None  # None is the first that there is, and "" is none

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._baselines = document.shared(Baselines)
        self._baselines.changed.connect(self._show_at_once)

    def why_empty(self, moment: Moment) -> str | None:
        return None if len(self.dataset.split.held_out) else NONE_HELD_OUT

    def rebuild(self, moment: Moment) -> None:
        dataset = self.dataset
        ends = dataset.grid.step_of[dataset.split.held_out]
        self._order = np.argsort(ends)
        self._ends, self._ahead = ends[self._order], min(self.ahead, dataset.choice.horizon)
        self.start_plot()
        last = int(self._ends[-1]) + dataset.choice.horizon
        self.set_whole(int(self._ends[0]), last, STEPS_AT_FIRST)

    def choices(self) -> Array:
        return self._ends

    def _rival(self) -> str:
        names = [*(self._baselines.result or ()), ""]
        return self.baseline if self.baseline is not None and self.baseline in names else names[0]

    def refresh(self, moment: Moment) -> None:
        dataset, colours, ahead = self.dataset, look.colours, self._ahead
        self._baselines.catch_up()
        self.follow_example()
        self._steps = steps = self.steps_in_sight
        inside = slice(*np.searchsorted(self._ends + ahead, (steps[0], steps[-1] + 1)))
        places = self._order[inside]

        def by_step(rows: Array, values: Array) -> Array:
            line = np.full(len(steps), np.nan)
            line[dataset.grid.step_of[rows] + ahead - steps[0]] = values[:, ahead - 1]
            return np.where(np.isfinite(line), line, np.nan)

        rows, self._is_sampled = dataset.split.held_out[places], False
        self._lines = {"true": (self.past.values[steps], colours.ink)}
        if name := self._rival():
            rival = (self._baselines.result or {})[name]
            self._lines[name] = by_step(rows, rival.values[places]), colours.warning
        if len(rows):
            most = ROWS_IN_TRAINING if self.document.is_training else MOST_ROWS
            result = moment.predictions(rows, most)
            self._lines["network"] = by_step(result.rows, result.values), colours.held_out
            self._is_sampled = len(result.rows) < len(rows)
        self.plot.key = [(f"— {name}", colour) for name, (_, colour) in self._lines.items()]
        self.note = f"{counted(ahead, dataset.grid.unit)} ahead"
        self.note += " · a sample of them" * self._is_sampled
        self.note += " · scroll to zoom" * (not self.is_exporting)
        self.show_steps(padded(np.concatenate([line for line, _ in self._lines.values()])))

    def draw_marks(self, frame: Frame) -> None:
        end = end_of(self.dataset, self.document.example)
        if end is not None and not self.is_exporting:
            frame.shade(end + self._ahead, end + self._ahead, look.colours.accent, 0.3)
        for name in sorted(self._lines, key=lambda name: (name == "network", name == "true")):
            (values, colour), steps = self._lines[name], self._steps
            if name == "network" and self._is_sampled:
                steps, values = steps[~np.isnan(values)], values[~np.isnan(values)]
            frame.line(steps, values, colour, 1.6 if name in ("network", "true") else 1)

    def press(self, at: QPointF, is_drag: bool) -> None:
        super().press(at - QPointF(self._ahead - 1, 0), is_drag)

    def describe_place(self, at: QPointF) -> str:
        place = int(np.abs(self._steps - at.x()).argmin())
        said = ((name, values[place]) for name, (values, _) in self._lines.items())
        known = (f"{name}: {brief(value, 5)}" for name, value in said if not np.isnan(value))
        return "\n".join([self.dataset.grid.text(int(self._steps[place])), *known])

    def add_options(self, menu: QMenu) -> None:
        horizon, unit = self.dataset.choice.horizon, self.dataset.grid.unit
        if horizon > 1:
            steps = menu.addMenu("How far ahead")
            for n in np.unique(np.linspace(1, horizon, STEPS_OFFERED).round().astype(int)).tolist():
                self.add_option(steps, counted(n, unit), n == min(self.ahead, horizon), "ahead", n)
        rivals = menu.addMenu("Compare with")
        for name in [*(self._baselines.result or ()), ""]:
            self.add_option(rivals, name or "nothing", name == self._rival(), "baseline", name)
        super().add_options(menu)


def draw_window(frame: Frame, example: Example, forecast: Array | None, end: int = 0) -> None:
    """Its values up to `end`, and then the true answers and the forecast."""
    colours, values = look.colours, example.raw[:, 0]
    frame.line(end + np.arange(1 - len(values), 1), values, colours.accent)
    for after, colour in ((example.answer, colours.ink), (forecast, colours.held_out)):
        if after is not None:
            line, is_true = np.append(values[-1], after), after is not forecast
            frame.line(end + np.arange(len(line)), line, colour)
            if len(line) <= 4:
                frame.dots(
                    end + np.arange(1, len(line)), line[1:], colour, 3 + is_true / 2, is_true
                )


def window_heights(example: Example, forecast: Array | None) -> tuple[float, float]:
    after = (each for each in (example.answer, forecast) if each is not None)
    return padded(np.concatenate([example.raw[:, 0], *after]))


def window_name(dataset: SeriesDataset, example: Example) -> str:
    row = example.copy_of if example.row is None else example.row
    return "typed in" if row is None else "edited " * (example.row is None) + row_name(dataset, row)


class WindowView(TimeView):
    """Dragging a value up or down makes an edited window the chosen example."""

    title = "This window"
    changes_slowly = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._held: int | None = None  # the place in the window that is being dragged

    def rebuild(self, moment: Moment) -> None:
        self.start_plot()

    def refresh(self, moment: Moment) -> None:
        dataset, colours = self.dataset, look.colours
        self._example = example = self.document.example
        end = end_of(dataset, example)
        self.is_dated, self._end = end is not None, end or 0
        self.forecast = moment.answer_to(example)
        self.span = self._end + 0.5 - len(example.raw), self._end + len(self.forecast) + 0.5
        self.span = self.span[0], self.span[1] + len(example.raw) / 50
        self.plot.key = [("— window", colours.accent), ("— forecast", colours.held_out)]
        self.plot.key += [("— true", colours.ink)] * (example.answer is not None)
        self.note = f"forecast {self.task.value_text(self.forecast)}"
        self.note += f" · {window_name(dataset, example)}"
        self.note += " · drag a value to change it" * (not self.is_exporting)
        if self._held is None:  # or the scale would run away from the mouse
            self._up = window_heights(example, self.forecast)
        self.show_steps(self._up)

    def draw_marks(self, frame: Frame) -> None:
        frame.shade(self._end + 1, self._end + len(self.forecast), look.colours.warning, 0.12)
        draw_window(frame, self._example, self.forecast, self._end)

    def press(self, at: QPointF, is_drag: bool) -> None:
        example = self.document.example
        if not is_drag:
            place = round(at.x()) - self._end + len(example.raw) - 1
            self._held = place if 0 <= place < len(example.raw) else None
        elif self._held is not None and self._held < len(example.raw):
            edited = with_value(self.dataset, example, (self._held, 0), at.y())
            self.document.choose_example(edited)

    def mouseReleaseEvent(self, event: object) -> None:
        self._held = None
        self._show_at_once()

    def describe_place(self, at: QPointF) -> str:
        example = self._example
        ahead = min(max(round(at.x()) - self._end, 1 - len(example.raw)), len(self.forecast))
        when = self.dataset.grid.text(self._end + ahead) if self.is_dated else f"t{ahead:+}"
        if ahead <= 0:
            return f"{when}: {brief(example.raw[ahead - 1, 0], 5)}"
        truth = "" if example.answer is None else f"\ntrue: {brief(example.answer[ahead - 1], 5)}"
        return f"{when}\nforecast: {brief(self.forecast[ahead - 1], 5)}{truth}"
