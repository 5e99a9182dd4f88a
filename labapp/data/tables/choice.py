"""What the student has chosen to do with a table."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.split import SplitChoice
from labapp.data.tables import advice
from labapp.data.tables.by_hand import ANSWER, NAME, ByHand
from labapp.data.tables.generated import Recipe
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.series import series_to_split_by, time_column
from labapp.data.tables.table import Column, ColumnType, Table
from labapp.data.targets import TaskName
from labapp.engine.settings import Control
from labapp.errors import LabError

Scaling = Literal["standard", "min-max", "none"]
SCALINGS = {"standard": "Standard", "min-max": "Min–max", "none": "None"}
Role = Literal["feature", "target", "ignored"]


class TableChoice(DataChoice):
    kind: Literal["table"] = "table"
    recipe: Recipe | None = None  # how the table was made, if the lab made it
    by_hand: ByHand | None = None  # given if there are no rows at all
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
    limit_outliers: Annotated[bool, Control()] = Field(
        default=True,
        description="A number far beyond all others counts as mistyped, and inputs far outside "
        "the training range are clipped. A long tail is kept.",
    )

    @classmethod
    def proposed(cls, table: Table, target: str | None = None) -> "TableChoice":
        answer = rank_targets(table).columns[0] if target is None else table.column(target)
        useful = advice.useful_features(table, answer)
        split = SplitChoice()
        if time := series_to_split_by(table, answer):
            split = SplitChoice(method="order", column=time.name)
        elif group := advice.group_column(table, answer):
            split = SplitChoice(method="group", column=group.name)
            useful = [each for each in useful if each is not group]
        elif advice.is_truth_table(useful):
            split = SplitChoice(
                held_out=0
            )  # every row is a case of its own, which no other teaches
        return cls(
            split=split,
            target=answer.name,
            task=advice.propose_task(answer),
            features=tuple(each.name for each in useful),
        )

    @classmethod
    def of_hand(cls, by_hand: ByHand) -> "TableChoice":
        return cls(
            sample=NAME,
            by_hand=by_hand,
            target=ANSWER,
            task=by_hand.target.task,
            features=by_hand.input_names,
            scaling="none",
        )

    @property
    def sample_name(self) -> str | None:
        return self.recipe.pattern if self.recipe else self.sample

    def made_source(self) -> Table | None:
        maker = self.by_hand or self.recipe
        return maker.table() if maker else None

    def with_options(self, table: Table, options: Options) -> Self:
        choice = super().with_options(table, Options(entity=options.entity))
        if options.target:
            choice = choice.with_target(table, table.column(options.target).name)
        if options.features is not None:
            names = [table.column(name).name for name in options.features]
            if choice.target in names:
                raise LabError(f"“{choice.target}” is the target, so it cannot also be a feature.")
            choice = choice.changed(features=tuple(dict.fromkeys(names)))
        return choice.changed(task=options.task or choice.task)

    def described(self, table: Table) -> dict[str, Any]:
        classes = table.column(self.target).labels if self.task == "classification" else None
        columns = [each.described() | {"role": self.role(each.name)} for each in table.columns]
        return {"task": self.task, "classes": classes, "columns": columns}

    def role(self, name: str) -> Role:
        if name == self.target:
            return "target"
        return "feature" if name in self.features else "ignored"

    def column(self, table: Table, name: str) -> Column:
        """The column with the student's corrections."""
        column = table.column(name)
        if name in self.missing_values:
            column = column.without(self.missing_values[name])
        return column.as_type(self.types[name]) if name in self.types else column

    def with_target(self, table: Table, name: str) -> Self:
        """The old target becomes a feature, as it would have been had this one been proposed."""
        if name == self.target:
            return self
        features = set(self.features) - {name}
        if not features or advice.reason_to_ignore(self.column(table, self.target)) is None:
            features.add(self.target)
        task = advice.propose_task(self.column(table, name))
        return self.changed(target=name, task=task).with_features(table, features)

    def with_features(self, table: Table, names: set[str]) -> Self:
        in_order = (each.name for each in table.columns if each.name in names - {self.target})
        return self.changed(features=tuple(in_order))

    def with_role(self, table: Table, names: list[str], role: Role) -> "TableChoice":
        if role == "target":
            if len(names) > 1:
                raise LabError("Only one column can be the target.")
            return self.with_target(table, names[0])
        if names == [self.target]:
            raise LabError(f"“{self.target}” is the target. Make another column the target first.")
        features = set(self.features)
        return self.with_features(
            table, features.union(names) if role == "feature" else features - set(names)
        )

    def with_type(self, table: Table, names: list[str], type: ColumnType | None) -> "TableChoice":
        """None goes back to the type that the reader found."""
        types = {name: each for name, each in self.types.items() if name not in names}
        for column in map(table.column, names):
            if type == "number" and np.isnan(column.values).all():
                raise LabError(f"“{column.name}” holds no numbers.")
            if type and type != column.type:
                types[column.name] = type
        retyped = self.changed(types=types)
        if self.target in names and types.get(self.target) != self.types.get(self.target):
            return retyped.changed(task=advice.propose_task(retyped.column(table, self.target)))
        return retyped

    def split_column(self, table: Table, method: str, name: str = "") -> str | None:
        """With no name: a date to order by, or a column that names few things many times."""
        if name:
            return table.column(name).name
        others = [each for each in table.columns if each.name != self.target]
        if method == "order":
            time = time_column(table, table.column(self.target))
            dates = [time] if time else [each for each in others if each.type == "date"]
            return dates[0].name if dates else None
        repeating = [each for each in others if 2 < len(each.spellings) <= table.rows / 2]
        named = [each for each in repeating if each.type in ("category", "text")]
        best = max(named or repeating or others, key=lambda each: len(each.spellings))
        return best.name if method == "group" else None
