"""What the student has chosen to do with a table."""

import csv
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.noise import NoiseSetting
from labapp.data.split import SplitChoice
from labapp.data.tables import advice, formulas
from labapp.data.tables.by_hand import ANSWER, NAME, ByHand
from labapp.data.tables.formulas import Formula, made_from, related_to
from labapp.data.tables.generated import Recipe
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.series import series_to_split_by, time_column
from labapp.data.tables.table import Column, ColumnType, Table
from labapp.data.targets import TaskName
from labapp.engine.settings import Control
from labapp.errors import LabError

Scaling = Literal["standard", "min-max", "none"]
SCALINGS = {"standard": "Standard", "min-max": "Min–max", "none": "None"}
Role = Literal["feature", "target", "label", "ignored", "time"]
Fill = Literal["median", "mean", "commonest"] | float


class TableChoice(DataChoice):
    kind: Literal["table"] = "table"
    recipe: Recipe | None = None  # how the table was made, if the lab made it
    by_hand: ByHand | None = None  # given if there are no rows at all
    target: str  # in a reconstruction it is only a label to colour by, and may be ""
    more_targets: tuple[str, ...] = ()  # further numbers to predict
    task: TaskName
    noise: NoiseSetting = 0  # only for reconstruction
    features: tuple[str, ...]
    types: dict[str, ColumnType] = Field(default_factory=dict)  # where the reader is overruled
    missing_values: dict[str, tuple[float, ...]] = Field(default_factory=dict)  # such as −999
    formulas: tuple[Formula, ...] = ()  # each makes a column, and can use those before it
    fills: dict[str, Fill] = Field(
        default_factory=dict, title="Gaps filled with"
    )  # if not as usual
    log_target: Annotated[bool, Control()] = Field(
        default=False,
        title="Learn its logarithm",
        description="Suits a target with a long tail, such as prices: errors then count as "
        "percentages. Scores and predictions stay in the target's own units.",
    )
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
        related = related_to(table, answer.name)
        useful = [
            each for each in advice.useful_features(table, answer) if each.name not in related
        ]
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
    def targets(self) -> tuple[str, ...]:
        return (self.target, *self.more_targets) if self.target else ()

    @property
    def predicted(self) -> tuple[str, ...]:
        """The targets, but not a label that only colours the views."""
        return () if self.task == "reconstruction" else self.targets

    def with_targets(self, table: Table, names: Sequence[str]) -> Self:
        """Several must all be numbers."""
        first, *more = dict.fromkeys(self.extended(table).column(name).name for name in names)
        choice = self.with_target(table, first).changed(more_targets=tuple(more))
        if not more:
            return choice
        for name in choice.targets:
            if self.column(table, name).type != "number":
                raise LabError(f"Several targets must all be numbers, and “{name}” is not one.")
        whole, features = self.extended(table), set(choice.features) - set(more)
        fair = features.difference(*(related_to(whole, name) for name in more))
        features = fair or features - set(made_from(whole, more))
        return choice.changed(task="regression").with_features(table, features)

    def without_targets(self, names: Sequence[str]) -> Self:
        """They are ignored from then on: one answer as a feature would often give another away."""
        if self.task == "reconstruction":
            return self.changed(target="") if self.target in names else self
        if not (left := [each for each in self.targets if each not in names]):
            raise LabError(f"“{self.target}” is the target. Make another column the target first.")
        return self.changed(target=left[0], more_targets=tuple(left[1:]))

    def with_label(self, table: Table, name: str) -> Self:
        """For a reconstruction. A label is no input; with "", the old one stays ignored."""
        label = name and self.extended(table).column(name).name
        return self.changed(target=label).with_features(table, set(self.features))

    def with_task(self, table: Table, task: TaskName) -> Self:
        if task == "reconstruction":
            return self.reconstructing(table)
        choice = self if self.target else self.with_target(table, rank_targets(table).best)
        more = choice.more_targets if task == "regression" else ()
        return choice.changed(task=task, more_targets=more, noise=0)

    def reconstructing(self, table: Table) -> Self:
        """A target of classes stays, to colour the views. One of numbers joins the features."""
        if self.task != "regression":
            return self.changed(task="reconstruction")
        choice = self.changed(task="reconstruction", target="", more_targets=(), log_target=False)
        return choice.with_features(table, {*self.features, *self.targets})

    @property
    def sample_name(self) -> str | None:
        return self.recipe.pattern if self.recipe else self.sample

    def made_source(self) -> Table | None:
        maker = self.by_hand or self.recipe
        return maker.table() if maker else None

    def following(self, old: DataChoice, table: Table) -> Self:
        """An autoencoder stays one."""
        if isinstance(old, TableChoice) and old.kind == self.kind and not old.predicted:
            return self.reconstructing(table).changed(noise=old.noise)
        return self

    def with_options(self, table: Table, options: Options) -> Self:
        choice = super().with_options(table, Options(entity=options.entity))
        table = self.extended(table)
        targets = target_names(table, options.target) if options.target else []
        reconstructs = (options.task or self.task) == "reconstruction"
        if len(targets) > 1 and (reconstructs or options.task == "classification"):
            raise LabError("Several targets are for numbers to predict, with --task regression.")
        if reconstructs:
            choice = choice.reconstructing(table)
            choice = choice.with_label(table, targets[0]) if targets else choice
        elif targets:
            choice = choice.with_targets(table, targets)
        if options.task in ("classification", "regression"):
            choice = choice.with_task(table, options.task)  # type: ignore[arg-type]
        if options.features is not None:
            names = [table.column(name).name for name in options.features]
            if reconstructs and not targets:
                choice = choice.without_targets(names)
            if both := set(choice.targets) & set(names):
                raise LabError(f"“{both.pop()}” is the target, so it cannot also be a feature.")
            choice = choice.changed(features=tuple(dict.fromkeys(names)))
        choice = choice.changed(task=options.task or choice.task)
        if options.log_target and reconstructs:
            raise LabError("--log-target is for a number to predict, and not for a reconstruction.")
        if options.log_target and choice.task != "regression":
            raise LabError(
                f"--log-target is for a number to predict, and “{choice.target}” is read as "
                "classes. If it holds amounts, add --task regression."
            )
        return choice.changed(log_target=options.log_target or choice.log_target)

    def described(self, table: Table) -> dict[str, Any]:
        table = self.extended(table)
        classes = table.column(self.target).labels if self.task == "classification" else None
        columns = [each.described() | {"role": self.role(each.name)} for each in table.columns]
        return {"task": self.task, "classes": classes, "columns": columns}

    def role(self, name: str) -> Role:
        if name in self.targets:
            return "label" if self.task == "reconstruction" else "target"
        return "feature" if name in self.features else "ignored"

    def extended(self, table: Table) -> Table:
        """The file's columns, then those that formulas make, all without corrections."""
        return formulas.extended(table, self)

    def columns(self, table: Table) -> list[Column]:
        """Every column as the student has it. Use this wherever columns are listed."""
        return list(map(self.corrected, self.extended(table).columns))

    def column(self, table: Table, name: str) -> Column:
        """From the file or from a formula, with the student's corrections."""
        return self.corrected(self.extended(table).column(name))

    def formula_of(self, name: str) -> str:
        """Empty for a column of the file."""
        return next((each.text for each in self.formulas if each.name == name), "")

    def corrected(self, column: Column) -> Column:
        name = column.name
        if name in self.missing_values:
            column = column.without(self.missing_values[name])
        return column.as_type(self.types[name]) if name in self.types else column

    def with_target(self, table: Table, name: str) -> Self:
        """The old target becomes a feature, as it would have been had this one been proposed.

        Whatever the new target is made from, or is used to make, is left out.
        """
        if name == self.target and self.task != "reconstruction":
            return self
        features = set(self.features) - {name}
        for old in self.targets:
            if not features or advice.reason_to_ignore(self.column(table, old)) is None:
                features.add(old)
        task = advice.propose_task(self.column(table, name))
        whole = self.extended(table)
        fair = features - related_to(whole, name)
        features = fair or features - set(made_from(whole, [name]))
        return self.changed(
            target=name, more_targets=(), task=task, log_target=False
        ).with_features(table, features)

    def with_features(self, table: Table, names: set[str]) -> Self:
        names, columns = names - set(self.targets), self.extended(table).columns
        in_order = (each.name for each in columns if each.name in names)
        return self.changed(features=tuple(in_order))

    def with_role(self, table: Table, names: list[str], role: Role) -> "TableChoice":
        if role == "target":
            return self.with_targets(table, names)
        # A sweep over many columns passes over the targets, unless some of those would be left.
        is_sweep = {*self.targets} < {*names} and self.task != "reconstruction"
        features = set(self.features)
        return (self if is_sweep else self.without_targets(names)).with_features(
            table, features.union(names) if role == "feature" else features - set(names)
        )

    def with_type(self, table: Table, names: list[str], type: ColumnType | None) -> "TableChoice":
        """None goes back to the type that the reader found."""
        types = {name: each for name, each in self.types.items() if name not in names}
        for column in map(self.extended(table).column, names):
            if type == "number" and np.isnan(column.values).all():
                raise LabError(f"“{column.name}” holds no numbers.")
            if type and type != column.type:
                types[column.name] = type
        retyped = self.changed(types=types)
        if self.more_targets and any(
            retyped.column(table, name).type != "number" for name in self.targets
        ):
            raise LabError("Several targets must all be numbers. Take that one away first.")
        if self.more_targets or self.task == "reconstruction":
            return retyped
        if self.target in names and types.get(self.target) != self.types.get(self.target):
            return retyped.changed(task=advice.propose_task(retyped.column(table, self.target)))
        return retyped

    def with_fill(self, table: Table, names: list[str], fill: Fill | None) -> "TableChoice":
        """None goes back to the median for a number, and to a value of its own for a category."""
        fills = {name: each for name, each in self.fills.items() if name not in names}
        for name in names:
            if self.role(name) == "target":
                raise LabError(f"“{name}” is the target. A row without it is left out, not filled.")
            is_number = self.column(table, name).type not in ("category", "text")
            if fill not in (None, "commonest") and not is_number:
                raise LabError(f"“{name}” holds categories, so no number can fill its gaps.")
            if fill not in (None, "median"):
                fills[name] = fill
        return self.changed(fills=fills)

    def split_column(self, table: Table, method: str, name: str = "") -> str | None:
        """With no name: a date to order by, or a column that names few things many times."""
        table = self.extended(table)
        if name:
            return table.column(name).name
        others = [each for each in table.columns if each.name not in self.targets]
        if method == "order":
            time = time_column(table, table.column(self.target or self.features[0]))
            dates = [time] if time else [each for each in others if each.type == "date"]
            return dates[0].name if dates else None
        repeating = [each for each in others if 2 < len(each.spellings) <= table.rows / 2]
        named = [each for each in repeating if each.type in ("category", "text")]
        best = max(named or repeating or others, key=lambda each: len(each.spellings))
        return best.name if method == "group" else None


def target_names(table: Table, written: str) -> list[str]:
    """`--target` names one column, whose name may hold a comma, or several."""
    is_one = any(
        each.name.strip().casefold() == written.strip().casefold() for each in table.columns
    )
    return [written] if is_one else next(csv.reader([written], skipinitialspace=True))
