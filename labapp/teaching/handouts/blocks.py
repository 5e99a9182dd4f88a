"""The parts of a handout. All text is shown as it is; only `Maths` is ever read as LaTeX."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple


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


class Figure(NamedTuple):
    drawing: Any  # only the window knows how to paint it
    width: int
    title: str
    about: str
    before: Sequence[Text | Table] = ()  # its numbers, and what they show


class Picture(NamedTuple):
    png: bytes
    description: str


class Beside(NamedTuple):
    parts: Sequence[Table | Figure]


Block = Text | Maths | Table | Diagram | Figure | Picture | Beside


class Handout(NamedTuple):
    """It starts on a new page, and counts its own pages."""

    title: str
    blocks: Sequence[Block]
