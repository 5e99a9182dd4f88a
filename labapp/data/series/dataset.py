"""A series cut into windows. A window's row number is that of its last time step.

Nothing later than that step reaches the window: a gap takes the last value before it, and every
scale comes from the training windows and their answers.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from labapp.data.dataset import Dataset, Example, NewExamples
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.grid import SEASONS, time_grid
from labapp.data.split import SEALED_SHARE, Split, split_rows, spread_sample
from labapp.data.tables.encoder import Feature, fit_feature, fit_scale
from labapp.data.tables.table import Table
from labapp.data.targets import NumberTarget
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape, Steps
from labapp.errors import LabError
from labapp.words import counted

USUAL_WINDOW, FEWEST_WINDOWS = 12, 4
WINDOWS_SAMPLED = 20_000


class SeriesEncoder(Settings):
    target: NumberTarget  # its scale is that of the answers' distances from the origin
    input_scale: float = Field(gt=0)
    window: int = Field(ge=1)
    season: int = Field(ge=0)  # in steps; 0 if there is none
    features: tuple[Annotated[Feature, Field(discriminator="kind")], ...] = ()


def last_known(is_known: Array) -> Array:
    """For each step, the latest step so far that is known. It is 0 before the first."""
    return np.maximum.accumulate(np.where(is_known, np.arange(len(is_known)), 0))


class Series:
    """The target's values, step by step."""

    def __init__(self, table: Table, choice: SeriesChoice) -> None:
        time = None if choice.time is None else choice.column(table, choice.time)
        self.grid, column = time_grid(time, table.rows), choice.column(table, choice.target)
        self.values = np.append(column.numbers, np.nan)[self.grid.row_of]  # NaN at a gap
        self.is_known = ~np.isnan(self.values)
        if not self.is_known.any():
            raise LabError(f"“{column.name}” holds no numbers to forecast. Choose another target.")
        self.first_known = int(self.is_known.argmax())
        self.filled = self.values[last_known(self.is_known)]

    def window_for(self, choice: SeriesChoice) -> int:
        """A whole season or two, if the series is long enough. Only the dates decide."""
        season = SEASONS.get(self.grid.unit, 0)
        usual = max(USUAL_WINDOW, 2 * season if season <= 12 else season)
        return choice.window or max(1, min(usual, len(self.values) // 5))


class SeriesDataset(Dataset):
    noun = "window"
    task_name = "forecast"
    encoder_type = SeriesEncoder
    classes = ()
    source: Table
    choice: SeriesChoice
    encoder: SeriesEncoder

    def __init__(
        self, table: Table, choice: SeriesChoice, split: Split, encoder: SeriesEncoder
    ) -> None:
        self.source, self.choice, self.split, self.encoder = table, choice, split, encoder
        self.name, self.target = table.name, encoder.target
        series = Series(table, choice)
        self.grid, self.values, self.filled = series.grid, series.values, series.filled
        self.first_known, self.input_names = series.first_known, [choice.target]
        columns = [self.filled[:, None]]
        for feature in encoder.features:
            column, rows = choice.column(table, feature.name), self.grid.row_of
            latest = rows[last_known((rows >= 0) & column.is_filled[rows])]
            columns.append(feature.encode(column)[latest])
            names: Sequence[str | None] = getattr(feature, "categories", ())
            self.input_names += [f"{feature.name}: {n or 'missing'}" for n in names] or [
                feature.name
            ]
        self._steps = np.hstack(columns, dtype=np.float64)
        steps = Steps("time step", "window", encoder.window, is_fixed=True)
        self.input_shape = Shape.vectors(encoder.window, self._steps.shape[1], steps)

    @classmethod
    def divide(cls, table: Table, choice: SeriesChoice, seed: int, validation: bool) -> Split:
        """The cuts depend on neither the window nor the horizon, so that runs can be compared."""
        series = Series(table, choice)
        grid, window, horizon = series.grid, series.window_for(choice), choice.horizon
        ends = np.flatnonzero(series.is_known)[:-1]
        kept = len(ends) - int(SEALED_SHARE * len(ends)) * choice.split.sealed
        how = choice.split.changed(method="order", sealed=False, sealed_rows="")
        if how.held_out_from is not None:
            first = grid.step_of[how.held_out_from :].min()
            how = how.changed(held_out_from=max(0, int(first) - 1))
        parts = vars(split_rows(ends[:kept], how, seed, validation)) | {"sealed": ends[kept:]}
        known = np.append(0, np.cumsum(np.append(series.is_known, np.zeros(horizon, bool))))
        limit = len(series.values)
        for name in ("sealed", "held_out", "validation", "train", "unused"):
            steps = parts[name]
            is_whole = known[steps + horizon + 1] - known[steps + 1] == horizon
            # No answer of one part may be an answer of a later part too.
            is_whole &= (steps - window + 1 >= series.first_known) & (steps + horizon <= limit)
            parts[name] = grid.row_of[steps[is_whole]]
            limit = int(steps.min(initial=limit)) if name != "train" else limit
        if len(parts["train"]) < FEWEST_WINDOWS:
            raise LabError(
                f"{counted(len(ends) + 1, 'value')} are too few to learn from, with a window of "
                f"{window:,} and a horizon of {horizon:,}. Make those shorter."
            )
        return Split(**parts)

    @classmethod
    def fit_on(cls, table: Table, choice: SeriesChoice, split: Split) -> Self:
        series = Series(table, choice)
        window, ends = series.window_for(choice), series.grid.step_of[split.train]
        seen = np.arange(ends.min() - window + 1, ends.max() + 1)
        rows = series.grid.row_of[seen]
        centre, scale = fit_scale(series.filled[seen], "standard")
        input_scale = scale
        if choice.as_changes:
            some = spread_sample(ends, WINDOWS_SAMPLED)[:, None]
            around = series.filled[some + np.arange(1 - window, choice.horizon + 1)]
            changes = around - series.filled[some]
            input_scale, scale = (_size(each) for each in np.split(changes, [window], axis=1))
        encoder = SeriesEncoder(
            target=NumberTarget(name=choice.target, centre=centre, scale=scale),
            input_scale=input_scale,
            window=window,
            season=SEASONS.get(series.grid.unit) or _season_of(series.filled[seen]),
            features=tuple(
                fit_feature(choice.column(table, name), rows[rows >= 0], choice)
                for name in choice.features
            ),
        )
        return cls(table, choice, split, encoder)

    def windows(self, rows: Array) -> Array:
        """(rows, window, inputs): the target's own values, then the other columns, encoded."""
        return self._steps[self.grid.step_of[rows][:, None] + np.arange(1 - self.encoder.window, 1)]

    def origin_of(self, windows: Array) -> Array:
        """(rows, 1): what each window's inputs and answers are measured from."""
        last = windows[:, -1, :1]
        return last if self.choice.as_changes else np.full_like(last, self.encoder.target.centre)

    def origins(self, rows: Array) -> Array:
        return self.origin_of(self._steps[self.grid.step_of[rows], None])

    def _encoded(self, windows: Array) -> Array:
        X = windows.copy()
        X[..., 0] = (X[..., 0] - self.origin_of(windows)) / self.encoder.input_scale
        return X

    def inputs(self, rows: Array) -> Array:
        return self._encoded(self.windows(rows)).astype(np.float32)

    def answers_of(self, rows: Array) -> Array:
        ahead = self.grid.step_of[rows][:, None] + np.arange(1, self.choice.horizon + 1)
        return np.append(self.values, np.nan).take(ahead, mode="clip")

    def copies(self) -> None:
        return None

    def groups(self, rows: Array) -> Array:
        """Each group is a stretch of time. There are about as many as each has windows."""
        steps = self.grid.step_of[rows]
        return np.searchsorted(np.sort(steps), steps) // max(1, math.isqrt(len(rows)))

    def example(self, row: int) -> Example:
        if row not in self.split.every_row:  # it was chosen with another window
            return self.first_example()
        rows = np.array([row])
        answer = tuple(self.answers_of(rows)[0].tolist())
        return replace(self.typed_example(self.windows(rows)[0], answer), row=row)

    def typed_example(self, raw: Any, answer: Any = None) -> Example:
        """`raw` is one of `windows`. The inputs stay in float64, to agree with a calculator."""
        window = np.array(raw, np.float64).reshape(self.input_shape.sizes)
        return Example(window, self._encoded(window[None]), answer)

    def new_examples(self, source: Table) -> NewExamples:
        """One example: the file's last window."""
        empty = Split(*np.zeros((5, 0), int))
        other = type(self)(source, self.choice.changed(sample=None), empty, self.encoder)
        last = int(np.flatnonzero(~np.isnan(other.values))[-1])
        if last - other.first_known + 1 < self.encoder.window:
            wanted = counted(self.encoder.window, "time step")
            raise LabError(f"{source.name} is shorter than the window of {wanted}.")
        other.split = replace(empty, held_out=other.grid.row_of[[last]])
        times = [other.grid.text(last + ahead + 1) for ahead in range(self.choice.horizon)]
        labels = {self.choice.time or "row": times}
        pieces = other.pieces(other.split.held_out)
        return NewExamples(pieces, [*source.notes], labels, as_held_out=other)


def _size(changes: Array) -> float:
    """The root of the mean square: a change of 0 should stay 0."""
    return float(np.sqrt(np.mean(np.clip(changes, -1e150, 1e150) ** 2))) or 1.0


def _season_of(values: Array) -> int:
    """The lag at which the changes are most alike, if they clearly are."""
    changes = np.diff(values[-WINDOWS_SAMPLED:])
    changes = changes - changes.mean()
    lags = range(2, min(len(changes) // 3, 400))
    alike = np.array([changes[lag:] @ changes[:-lag] for lag in lags]) / (changes @ changes or 1)
    least = max(0.3, 4 / math.sqrt(len(changes) or 1))
    return lags[int(alike.argmax())] if alike.max(initial=0) > least else 0
