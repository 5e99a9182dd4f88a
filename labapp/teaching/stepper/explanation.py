"""What one step shows: words, a formula, that formula in numbers, and a grid of all the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.stepper.worked import Focus

MOST_TERMS = 8  # a longer sum shows its largest terms, and the rest as one
LARGEST_TERMS = 5


class Piece(NamedTuple):
    """A line may wrap between pieces. Only the lab's own symbols are ever LaTeX."""

    text: str
    caption: str = ""
    style: Literal["latex", "plain", "lit", "result"] = "plain"


Line = list[Piece]


@dataclass(frozen=True, eq=False)
class Grid:
    values: Array  # (rows, columns)
    rows: Sequence[str]
    columns: Sequence[str]
    current: tuple[int, int | None] | None = None  # the cell in focus, or its whole row
    focus_at: Callable[[int, int], Focus] | None = None  # what choosing a cell chooses
    title: str = ""
    is_editable: bool = False
    is_tinted: bool = False
    has_word_rows: bool = False  # if so, choosing a row chooses that word


@dataclass(frozen=True, eq=False)
class Explanation:
    title: str
    words: str
    formulas: Sequence[str] = ()
    lines: list[Line] = field(default_factory=list)
    grid: Grid | None = None


def number(value: float, digits: int = 4) -> str:
    """Enough figures to check with a calculator, and no more than it takes to write 2 or 0.5."""
    value = float(value) + 0.0
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"
    return text.replace("-", "−")


def factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def product(*values: float) -> str:
    return " · ".join(map(factor, values))


def math(latex: str) -> Piece:
    return Piece(latex, style="latex")


def result(value: float, caption: str = "") -> Piece:
    return Piece(f"= {number(value)}", caption, "result")


def summed(
    terms: Array, write: Callable[[int], str], names: Sequence[str], lit: int | None = None
) -> Line:
    """The terms with plus signs between. The one that is `lit` is always among those shown."""
    shown = list(range(len(terms)))
    if len(terms) > MOST_TERMS:
        largest = np.argsort(-np.abs(terms), kind="stable")[:LARGEST_TERMS].tolist()
        shown = sorted({*largest, *([] if lit is None else [lit])})
    line = [
        Piece(("+ " if place > 0 else "") + write(j), names[j], "lit" if j == lit else "plain")
        for place, j in enumerate(shown)
    ]
    if rest := len(terms) - len(shown):
        line.append(Piece(f"+ {factor(np.delete(terms, shown).sum())}", f"the other {rest:,}"))
    return line


def bracketed(line: Line) -> Line:
    if len(line) == 1:
        return line
    first, *middle, last = line
    return [first._replace(text=f"[{first.text}"), *middle, last._replace(text=f"{last.text}]")]


def subscript(*indices: int) -> str:
    """Counted from 1, as on paper."""
    return ("," if max(indices) >= 9 or len(indices) > 2 else "").join(
        str(index + 1) for index in indices
    )


def superscript(r: int) -> str:
    """For where there is no typesetting: 2 gives ⁽²⁾."""
    return f"({r})".translate(str.maketrans("()0123456789", "⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹"))
