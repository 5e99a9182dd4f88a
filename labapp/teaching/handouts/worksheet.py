"""What every kind of pencil exercise shares. A key is the same sheet, filled in."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.layers import Layer
from labapp.project.journal import seed_of
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import number
from labapp.teaching.handouts.blocks import Block, Handout, Table, Text

ROUNDING = (
    "Keep every digit in your calculator, and write each answer to 3 decimal places, rounding "
    "a final 5 away from zero. If you go on from rounded numbers, the last digit may be a little off."
)
ROUNDING_IN_KEY = (
    "The working shows rounded numbers, but each result comes from unrounded ones, so a "
    "student's last digit may differ."
)
Numbers = TypeVar("Numbers")
SomeLayer = TypeVar("SomeLayer", bound=Layer)


class Variant(NamedTuple):
    number: int
    student: str = ""


def class_variants(names: str) -> list[Variant]:
    """One name on each line."""
    tidied = (" ".join(line.split()) for line in names.splitlines())
    return [Variant(seed_of(name), name) for name in tidied if name]


def rounded(value: float) -> str:
    """As on paper: 0.0125 rounds up, even if the computer holds it as 0.01249999."""
    if value == -np.inf:
        return "−∞"
    exact = Decimal(f"{value:.10f}").quantize(Decimal("0.001"), ROUND_HALF_UP)
    return str(exact + 0).replace("-", "−")


def trimmed(value: float) -> str:
    """Rounded, without zeros at the end."""
    return rounded(value).rstrip("0").rstrip(".")


def factor(value: float) -> str:
    text = trimmed(value)
    return f"({text})" if text.startswith("−") else text


def products(first: Array, second: Array) -> str:
    return " + ".join(f"{factor(p)} · {factor(q)}" for p, q in zip(first, second, strict=True))


def lowered(letter: str, index: int) -> str:
    """x₁ for the index 0."""
    return letter + "₁₂₃₄₅₆₇₈₉"[index]


def signed(random: np.random.Generator, sizes: Sequence[float], *shape: int) -> Array:
    return random.choice(sizes, shape) * random.choice((-1, 1), shape)


def layers_of(work: Work, kind: type[SomeLayer]) -> dict[str, SomeLayer]:
    """In the order in which the data meets them. An unfinished network counts its loose cards."""
    graph, analysis = work.project.graph, work.analysis
    ids = graph.order() if analysis.obstacle else analysis.used
    return {id: layer for id in ids if isinstance(layer := graph.layers[id], kind)}


@dataclass(frozen=True)
class Sheet:
    """Makes the blocks that differ between a sheet and its key."""

    is_key: bool

    def task(self, text: str, needs_rounding: bool = True) -> list[Block]:
        if self.is_key:
            return [Text(ROUNDING_IN_KEY)] if needs_rounding else []
        return [Text(f"{text} {ROUNDING}" if needs_rounding else text)]

    def given(
        self, title: str, rows: Sequence[str], columns: Sequence[str], values: Array
    ) -> Table:
        cells = [[name, *map(number, row)] for name, row in zip(rows, values, strict=True)]
        return Table(["", *columns], cells, title, "given")

    def answers(
        self, title: str, rows: Sequence[str], columns: Sequence[str], values: Array
    ) -> Table:
        """Empty boxes on a sheet. A key gives a table of whole numbers no decimal places."""
        text = trimmed if np.array_equal(values, np.round(values)) else rounded
        cells = [
            [name, *(text(value) if self.is_key else "" for value in row)]
            for name, row in zip(rows, values, strict=True)
        ]
        return Table(["", *columns], cells, title, "answers")

    def working(self, lines: Iterable[str]) -> list[Block]:
        return [Text("\n".join(lines), "working")] if self.is_key else []


class Exercise(ABC, Generic[Numbers]):
    """A kind of worksheet, with its settings. `Numbers` holds one variant and its answers."""

    title: ClassVar[str]
    teaches: ClassVar[type[Layer]]  # it suits a network that has such a layer
    most_draws: ClassVar[int] = 5000

    @classmethod
    @abstractmethod
    def following(cls, work: Work) -> tuple[Self, str]:
        """As like the open network as a page allows, and a few sentences on how like it is."""

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def drawn(self, random: np.random.Generator) -> Numbers:
        """Round numbers at random, and what the engine makes of them."""

    @abstractmethod
    def faults(self, numbers: Numbers) -> tuple[int, ...]:
        """How often each thing is wrong with a variant, the gravest first."""

    @abstractmethod
    def blocks(self, numbers: Numbers, sheet: Sheet) -> Iterator[Block]: ...

    def variant(self, number: int) -> Numbers:
        """The same number always gives the same exercise."""
        random, drawn = np.random.default_rng(number), []
        for _ in range(self.most_draws):
            numbers = self.drawn(random)
            drawn.append((self.faults(numbers), numbers))
            if not any(drawn[-1][0]):
                break
        return min(drawn, key=lambda each: each[0])[1]

    def handout(self, variant: Variant, is_key: bool) -> Handout:
        title = f"{'Answer key' if is_key else 'Worksheet'}, variant {variant.number}"
        blocks: list[Block] = [Text(f"{title}: {self.title.lower()}", "title")]
        if variant.student or not is_key:
            blocks.append(Text(f"Name: {variant.student or '_' * 44}", "strong"))
        blocks += self.blocks(self.variant(variant.number), Sheet(is_key))
        return Handout(" · ".join(filter(None, [title, variant.student])), blocks)
