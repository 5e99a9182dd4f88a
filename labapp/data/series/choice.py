"""What the student has chosen to forecast."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import Role, TableChoice
from labapp.data.tables.encoder import match_categories
from labapp.data.tables.table import Table, quoted
from labapp.engine.arrays import Array
from labapp.engine.settings import Control
from labapp.errors import LabError

IN_ORDER = SplitChoice(method="order", held_out=0.2)
ONLY_IN_ORDER = "A forecast is always split in time order, or it would learn from its own future."


class SeriesChoice(TableChoice):
    """`features` are other columns, whose past is in the window beside the target's."""

    kind: Literal["series"] = "series"  # type: ignore[assignment]
    split: SplitChoice = IN_ORDER
    time: str | None = None  # None takes the rows in the file's order, as equal steps
    time_parts: tuple[str, ...] = ()  # finer ones, such as the hour of a date
    only: tuple[str, str] | None = None  # a column and its value, if the table has several series
    repeats: Annotated[Literal["mean", "sum"], Control({"mean": "Mean", "sum": "Sum"})] = Field(
        default="mean", title="Rows of one time", description="How they make one value."
    )
    window: Annotated[int | None, Control({None: "To suit"}, (1, 4, 7, 12, 24, 52, 168))] = Field(
        default=None, ge=1, le=2000, description="How many past time steps the network sees."
    )
    horizon: Annotated[int, Control(suggestions=(1, 3, 7, 12, 24))] = Field(
        default=1, ge=1, le=400, description="How many time steps ahead it predicts."
    )
    as_changes: Annotated[bool, Control()] = Field(
        default=True,
        title="Predict the change",
        description="Inputs and answers are measured from the window's last value. Without this, a "
        "series that rises leaves the range that the network has learned.",
    )

    @property
    def time_columns(self) -> tuple[str, ...]:
        return () if self.time is None else (self.time, *self.time_parts)

    @property
    def columns_read(self) -> tuple[str, ...]:
        """Besides the target."""
        return tuple(dict.fromkeys([*self.features, *self.time_columns, *(self.only or ())[:1]]))

    def rows_in(self, table: Table) -> Array:
        if self.only is None:
            return np.arange(table.rows)
        column = self.column(table, self.only[0])
        (code,) = match_categories([self.only[1]], column.labels)
        if code < 0:
            raise LabError(f"No row has {quoted([self.only[1]])} in {quoted([column.name])}.")
        return np.flatnonzero(column.codes == code)

    def require_usable(self) -> None:
        """Refuses the choices that a table has, but that would do nothing here."""
        if self.split.method != "order":
            raise LabError(ONLY_IN_ORDER)
        if self.more_targets:
            raise LabError("A forecast has one target. Other columns can be its features.")
        if self.fills:
            raise LabError("In a forecast, a gap always takes the last value before it.")
        if self.scaling != "standard" or self.noise:
            raise LabError("A forecast always has standard scaling, and no added noise.")
        if self.target in self.time_columns:
            raise LabError(f"“{self.target}” is the time, so it cannot also be the target.")

    def role(self, name: str) -> Role:
        is_time = name in self.time_columns and name not in self.features
        return "time" if is_time else super().role(name)

    def with_target(self, table: Table, name: str) -> Self:
        choice = self.changed(target=name, log_target=self.log_target and name == self.target)
        return choice.with_features(table, set(self.features))

    def split_column(self, table: Table, method: str, name: str = "") -> str | None:
        if method != "order" or (name and self.column(table, name).name != self.time):
            raise LabError(ONLY_IN_ORDER)
        return None

    def described(self, table: Table) -> dict[str, Any]:
        return super().described(table) | {"task": "forecast", "time": list(self.time_columns)}
