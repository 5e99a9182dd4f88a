"""What the student has chosen to do with a table."""

from typing import Annotated, Literal

from pydantic import Field

from labapp.data.split import SplitChoice
from labapp.data.tables import advice
from labapp.data.tables.table import Column, ColumnType, Table
from labapp.data.targets import TaskName
from labapp.engine.settings import Control, Settings

Scaling = Literal["standard", "min-max", "none"]
SCALINGS = {"standard": "Standard", "min-max": "Min–max", "none": "None"}
Role = Literal["feature", "target", "ignored"]


class TableChoice(Settings):
    kind: Literal["table"] = "table"
    sample: str | None = None  # a shipped table goes by name; any other is kept in the project
    target: str
    task: TaskName
    features: tuple[str, ...]
    types: dict[str, ColumnType] = Field(default_factory=dict)  # where the reader is overruled
    missing_values: dict[str, tuple[float, ...]] = Field(default_factory=dict)  # such as −999
    scaling: Annotated[Scaling, Control(SCALINGS)] = Field(
        default="standard",
        description="Standard gives each number a mean of 0 and a spread of 1 on the training "
        "rows; min–max puts it between 0 and 1.",
    )
    split: SplitChoice = Field(default_factory=SplitChoice)

    @classmethod
    def proposed(cls, table: Table, target: str | None = None) -> "TableChoice":
        answer = advice.propose_target(table) if target is None else table.column(target)
        useful = [each for each in table.columns if advice.reason_to_ignore(each) is None]
        return cls(
            target=answer.name,
            task=advice.propose_task(answer),
            features=tuple(each.name for each in useful if each is not answer),
        )

    def role(self, name: str) -> Role:
        return (
            "target" if name == self.target else "feature" if name in self.features else "ignored"
        )

    def column(self, table: Table, name: str) -> Column:
        """The column with the student's corrections."""
        column = table.column(name)
        if name in self.missing_values:
            column = column.without(self.missing_values[name])
        return column.as_type(self.types[name]) if name in self.types else column

    def with_target(self, table: Table, name: str) -> "TableChoice":
        """The old target is not made a feature: it may well give the new one away."""
        features = tuple(each for each in self.features if each != name)
        task = advice.propose_task(self.column(table, name))
        return self.changed(target=name, task=task, features=features)

    def with_features(self, table: Table, names: set[str]) -> "TableChoice":
        in_order = (each.name for each in table.columns if each.name in names - {self.target})
        return self.changed(features=tuple(in_order))
