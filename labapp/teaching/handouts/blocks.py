"""The parts of a handout. All text is shown as it is; only `Maths` is ever read as LaTeX."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from labapp.engine.arrays import Array
from labapp.tasks import Metric


class Text(NamedTuple):
    text: str
    style: Literal["title", "heading", "strong", "plain", "muted", "working"] = "plain"


class Maths(NamedTuple):
    formulas: Sequence[str]


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    kind: Literal["words", "given", "answers"] = "words"  # the last two hold numbers


class Diagram(NamedTuple):
    """Columns of units, each joined to all of the next."""

    captions: tuple[str, ...]
    units: tuple[tuple[str, ...], ...]


class Chart(NamedTuple):
    title: str
    epochs: Array
    curves: dict[str, Array]
    metric: Metric | None = None  # None for a loss


class Picture(NamedTuple):
    png: bytes
    description: str


class Beside(NamedTuple):
    parts: Sequence[Table | Chart]


Block = Text | Maths | Table | Diagram | Chart | Picture | Beside


class Handout(NamedTuple):
    """It starts on a new page, and counts its own pages."""

    title: str
    blocks: Sequence[Block]
