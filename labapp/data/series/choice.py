"""What the student has chosen to forecast."""

from typing import Annotated, Literal

from pydantic import Field

from labapp.data.split import SplitChoice
from labapp.data.tables import advice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.series import time_column
from labapp.data.tables.table import Table
from labapp.engine.settings import Control

HELD_OUT = 0.2


class SeriesChoice(TableChoice):
    """`features` are other columns, whose past is in the window beside the target's."""

    kind: Literal["series"] = "series"  # type: ignore[assignment]
    time: str | None = None  # None takes the rows in the file's order, as equal steps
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


def as_forecast(table: Table, choice: TableChoice) -> SeriesChoice:
    """The same target, from its own past alone."""
    if isinstance(choice, SeriesChoice):
        return choice
    time = time_column(choice.extended(table), choice.column(table, choice.target))
    kept = ("sample", "target", "types", "missing_values", "formulas")
    return SeriesChoice(
        **{name: getattr(choice, name) for name in kept},
        task="regression",
        features=(),
        time=time and time.name,
        split=SplitChoice(method="order", held_out=HELD_OUT, seed=choice.split.seed),
    )


def is_bare_series(table: Table, choice: TableChoice) -> bool:
    """Whether the table has nothing but the time to predict a number from."""
    target = table.column(choice.target)
    time = time_column(table, target)
    if time is None or target.type != "number" or advice.propose_task(target) != "regression":
        return False
    return set(choice.features) <= {time.name}
