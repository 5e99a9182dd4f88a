"""No data at all: only what a network takes in and gives out, to explore with typed numbers."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from labapp.data.tables.table import Table, make_table, quoted
from labapp.data.targets import ClassTarget, NumberTarget, Target
from labapp.engine.settings import Control, Settings
from labapp.errors import LabError

NAME, ANSWER = "by-hand", "answer"
MOST = 10  # inputs, and classes
INPUTS = Control({count: str(count) for count in range(1, MOST + 1)})
ANSWERS = Control({None: "A number"} | {count: f"{count} classes" for count in range(2, MOST + 1)})


class ByHand(Settings):
    inputs: Annotated[int, INPUTS] = Field(
        default=1, ge=1, le=MOST, description="How many numbers go into the network."
    )
    classes: Annotated[int | None, ANSWERS] = Field(
        default=None,
        ge=2,
        le=MOST,
        title="Answer",
        description="Whether the network predicts a number, or chooses among classes.",
    )
    names: tuple[str, ...] = Field(default=("",) * MOST, min_length=MOST, max_length=MOST)

    @property
    def input_names(self) -> tuple[str, ...]:
        usual = ["x"] if self.inputs == 1 else [f"x{n + 1}" for n in range(self.inputs)]
        return tuple(given or name for given, name in zip(self.names, usual, strict=False))

    def renamed(self, index: int, name: str) -> Self:
        """An empty name brings back the usual one."""
        name = " ".join(name.split())
        return self.changed(names=(*self.names[:index], name, *self.names[index + 1 :]))

    @property
    def target(self) -> Target:
        if self.classes is None:
            return NumberTarget(name=ANSWER)
        return ClassTarget(
            name=ANSWER, classes=tuple(f"class {k + 1}" for k in range(self.classes))
        )

    def table(self) -> Table:
        """Columns, but no rows."""
        names = [*self.input_names, ANSWER]
        if twice := [name for name in names if names.count(name) > 1]:
            raise LabError(f"The name {quoted(twice[:1])} is taken. Give each input its own.")
        return make_table(NAME, {name: np.zeros(0) for name in names})
