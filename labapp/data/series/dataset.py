"""A series cut into windows. A window's row number is that of its last time step.

Nothing later than that step reaches the window: a gap takes the last value before it, and every
scale comes from the training windows and their answers.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from labapp.data.dataset import ROWS_AT_ONCE, Dataset, Example, NewExamples, Piece
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.marks import Marks, with_marks
from labapp.data.series.report import series_findings
from labapp.data.series.series import Series, last_known
from labapp.data.series.windows import split_windows
from labapp.data.split import Split, spread_sample, stretches
from labapp.data.tables.encoder import Feature, fit_feature, fit_scale
from labapp.data.tables.new_rows import read_columns
from labapp.data.tables.table import Table
from labapp.data.targets import Logarithm, NumberTarget
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape, Steps
from labapp.errors import LabError
from labapp.limits import require_memory
from labapp.words import counted

STEPS_SAMPLED, VALUES_SAMPLED, VALUES_IN_PIECE = 20_000, 1_000_000, 500_000


class SeriesEncoder(Settings):
    target: NumberTarget  # its scale is that of the answers' distances from the origin
    input_scale: float = Field(gt=0)
    window: int = Field(ge=1)
    season: int = Field(ge=0)  # in steps; 0 if there is none
    features: tuple[Annotated[Feature, Field(discriminator="kind")], ...] = ()
    largest_jump: float | None = None  # a value that makes a larger one is taken as mistyped
    marks: Marks = Field(default_factory=dict)  # values that mean "missing" in the training part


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
        self.reading = with_marks(
            choice, encoder.marks
        )  # read columns with this, not with `choice`
        self.series = Series(table, self.reading)
        self.grid, self.values = self.series.grid, self.series.values(encoder.largest_jump)
        is_known = ~np.isnan(self.values)  # NaN is a gap
        self.filled, self.first_known = self.values[last_known(is_known)], int(is_known.argmax())
        self.input_names, columns = [choice.target], [self.filled[:, None]]
        size = max(len(self.values), table.rows) * sum(each.width for each in encoder.features)
        require_memory(16 * size, "This series", "Use fewer other columns.")
        for feature in encoder.features:
            column, rows = self.reading.column(table, feature.name), self.grid.row_of
            is_filled = (rows >= 0) & column.is_filled[rows]
            columns.append(feature.encode(column)[rows[last_known(is_filled)]])
            names: Sequence[str | None] = getattr(feature, "categories", ())
            self.input_names += [f"{feature.name}: {n or 'missing'}" for n in names] or [
                feature.name
            ]
        self._steps = np.hstack(columns, dtype=np.float64)
        steps = Steps("time step", "window", encoder.window, is_fixed=True)
        self.input_shape = Shape.vectors(encoder.window, self._steps.shape[1], steps)

    @classmethod
    def divide(cls, table: Table, choice: SeriesChoice, seed: int, validation: bool) -> Split:
        choice.require_usable()
        return split_windows(Series(table, choice), choice, seed, validation)

    @classmethod
    def fit_on(cls, table: Table, choice: SeriesChoice, split: Split) -> Self:
        series = Series(table, choice)
        window, ends = series.window_for(choice), series.grid.step_of[split.train]
        marks = series.marks(ends.max())
        series = series.without(marks)
        largest_jump = series.largest_jump(ends.max()) if choice.limit_outliers else None
        values = series.values(largest_jump)
        filled = values[last_known(~np.isnan(values))]
        seen = np.arange(ends.min() - window + 1, ends.max() + 1)
        rows = series.grid.row_of[seen]
        log = Logarithm.fit(choice.target, filled[seen]) if choice.log_target else None
        levels = log.of(filled) if log else filled
        centre, scale = fit_scale(levels[seen], "standard")
        input_scale = scale
        if choice.as_changes:
            some = spread_sample(np.sort(ends), VALUES_SAMPLED // (window + choice.horizon))[
                :, None
            ]
            changes = levels[some + np.arange(1 - window, choice.horizon + 1)] - levels[some]
            input_scale, scale = (_size(each) for each in np.split(changes, [window], axis=1))
        encoder = SeriesEncoder(
            target=NumberTarget(name=choice.target, centre=centre, scale=scale, log=log),
            input_scale=input_scale,
            window=window,
            season=series.grid.season or _season_of(filled[seen]),
            features=tuple(
                fit_feature(series.choice.column(table, name), rows[rows >= 0], choice)
                for name in choice.features
            ),
            largest_jump=largest_jump,
            marks=marks,
        )
        return cls(table, choice, split, encoder)

    def levels(self, values: Array) -> Array:
        """The target's values as the network measures them: their logarithms, if it learns those."""
        log = self.encoder.target.log
        return log.of(values) if log else values

    def from_levels(self, levels: Array) -> Array:
        log = self.encoder.target.log
        return log.undone(levels) if log else levels

    def pieces(self, rows: Array) -> Iterator[Piece]:
        """Fewer at a time where a window is long."""
        size = min(ROWS_AT_ONCE, VALUES_IN_PIECE // math.prod(self.input_shape) + 1)
        for start in range(0, max(len(rows), 1), size):
            places = np.arange(start, min(start + size, len(rows)))
            yield places, self.inputs(rows[places])

    def windows(self, rows: Array) -> Array:
        """(rows, window, inputs): the target's own values, then the other columns, encoded."""
        return self._steps[self.grid.step_of[rows][:, None] + np.arange(1 - self.encoder.window, 1)]

    def origin_of(self, windows: Array) -> Array:
        """(rows, 1): the level that each window's inputs and answers are measured from."""
        last = self.levels(windows[:, -1, :1])
        return last if self.choice.as_changes else np.full_like(last, self.encoder.target.centre)

    def origins(self, rows: Array) -> Array:
        return self.origin_of(self._steps[self.grid.step_of[rows], None])

    def encoded(self, windows: Array) -> Array:
        X = windows.copy()
        X[..., 0] = (self.levels(X[..., 0]) - self.origin_of(windows)) / self.encoder.input_scale
        return X

    def inputs(self, rows: Array) -> Array:
        return self.encoded(self.windows(rows)).astype(np.float32)

    def answers_of(self, rows: Array) -> Array:
        ahead = self.grid.step_of[rows][:, None] + np.arange(1, self.choice.horizon + 1)
        return np.where(ahead < len(self.values), self.values.take(ahead, mode="clip"), np.nan)

    def first_example(self, like: Example | None = None) -> Example:
        rows = self.split.held_out if len(self.split.held_out) else self.split.train
        return self.example(int(rows[self.grid.step_of[rows].argmin()]))

    @property
    def parts(self) -> Split:
        """The table's rows, by the part whose answers they hold. The first window's are training's."""
        step_of, rows = self.grid.step_of, dict[str, Array]()
        is_free = step_of >= 0
        for name in ("sealed", "held_out", "validation"):
            is_later = step_of > step_of[self.split.part(name)].min(initial=len(self.values))
            rows[name], is_free = np.flatnonzero(is_free & is_later), is_free & ~is_later
        return Split(train=np.flatnonzero(is_free), unused=np.zeros(0, int), **rows)

    def order_of(self, rows: Array) -> Array:
        return self.grid.step_of[rows]

    def copies(self) -> None:
        return None

    def groups(self, rows: Array) -> Array:
        """Windows less than a horizon apart share answers, so no stretch is shorter than that."""
        return stretches(self.grid.step_of[rows], shortest=self.choice.horizon)

    def example(self, row: int) -> Example:
        if row not in self.split.every_row:  # it was chosen with another window
            return self.first_example()
        rows = np.array([row])
        answer = tuple(self.answers_of(rows)[0].tolist())
        return replace(self.typed_example(self.windows(rows)[0], answer), row=row)

    def typed_example(self, raw: Any, answer: Any = None) -> Example:
        """`raw` is one of `windows`. The inputs stay in float64, to agree with a calculator."""
        window = np.array(raw, np.float64).reshape(self.input_shape.sizes)
        return Example(window, self.encoded(window[None]), answer)

    def new_examples(self, source: Table) -> NewExamples:
        """One example: the file's last window."""
        empty = Split.empty()
        names = [self.choice.target, *self.choice.columns_read]
        columns, notes = read_columns(self.source, self.reading, source, names)
        table = replace(source, columns=tuple(replace(each, tree=None) for each in columns))
        choice = self.choice.changed(sample=None, formulas=())
        if choice.only and len(labels := table.column(choice.only[0]).labels) == 1:
            choice = choice.changed(only=(choice.only[0], labels[0]))
        other = type(self)(table, choice, empty, self.encoder)
        if not other.grid.has_steps_of(self.grid):
            example = f"{self.grid.text(0)} to {self.grid.text(1)}"
            raise LabError(
                f"The network learned from steps such as {example}, and {source.name} has other steps."
            )
        last = int(np.flatnonzero(~np.isnan(other.values))[-1])
        if last - other.first_known + 1 < self.encoder.window:
            wanted = counted(self.encoder.window, "time step")
            raise LabError(f"{source.name} is shorter than the window of {wanted}.")
        other.split = replace(empty, held_out=other.grid.row_of[[last]])
        times = [other.grid.text(last + ahead + 1) for ahead in range(self.choice.horizon)]
        notes += [each.text for each in series_findings(other)]
        pieces = other.pieces(other.split.held_out)
        return NewExamples(
            pieces, [*source.notes, *notes], {self.choice.time or "row": times}, as_held_out=other
        )


def _size(changes: Array) -> float:
    """The root of the mean square: a change of 0 should stay 0."""
    return float(np.sqrt(np.mean(np.clip(changes, -1e150, 1e150) ** 2))) or 1.0


def _season_of(values: Array) -> int:
    """The lag at which the changes are most alike, if they clearly are."""
    changes = np.diff(np.clip(values[-STEPS_SAMPLED:], -1e150, 1e150))  # squares must not overflow
    changes = changes - changes.mean()
    lags = range(2, min(len(changes) // 3, 400))
    alike = np.array([changes[lag:] @ changes[:-lag] for lag in lags]) / (changes @ changes or 1)
    least = max(0.3, 4 / math.sqrt(len(changes) or 1))
    return lags[int(alike.argmax())] if alike.max(initial=0) > least else 0
