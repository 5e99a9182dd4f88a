"""What one step shows: words, a formula, that formula in numbers, and a grid of all the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array

MOST_TERMS = 8  # a longer sum shows its largest terms, and the rest as one
LARGEST_TERMS = 5
NOW = r"^{\langle t \rangle}"
DELTA = r"\delta"
GREEK = {"gamma": "γ", "beta": "β", "delta": "δ", "Phi": "Φ"}


class Focus(NamedTuple):
    """What the student has chosen in a layer: one number of its output, and one weight.

    `unit` counts through the output from start to end, so it serves for maps too. The layer's
    explainer says which weight `source` stands for. In attention, `key` is the position that is read.
    """

    layer_id: str
    unit: int
    source: int | None = None
    key: int | None = None


class Piece(NamedTuple):
    """A line may wrap between pieces. Only the lab's own symbols are ever LaTeX."""

    text: str
    caption: str = ""
    style: Literal["latex", "plain", "lit", "result"] = "plain"


Line = list[Piece]
Working = tuple[str, Line]  # one expression, in LaTeX and in numbers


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

    def adding(self, words: str, *formulas: str) -> "Explanation":
        return replace(self, words=f"{self.words} {words}", formulas=[*self.formulas, *formulas])


class Reading(NamedTuple):
    """How the position in play is linked to the others. Each array has a number for each."""

    symbol: str
    values: Array | None  # None until the pass has worked out any
    shares: Array | None  # the attention weights, likewise
    hidden: Array
    chosen: int
    is_read: bool  # whether the others read it, and not it them


StepKind = Literal[
    "raw", "inputs", "weights", "sum", "value", "output", "loss",  # forward
    "delta", "gradients",  # backward
    "update", "batch",
]  # fmt: skip


Explain = Callable[[Focus], Explanation]


class Step(NamedTuple):
    kind: StepKind
    layer_id: str | None  # None goes with whichever weight the student chose last
    label: str
    explain: Explain
    refocus: Callable[[Focus], Focus] | None = None  # into the part of its layer that it is about
    direction: int | None = None  # of a layer that reads a sequence
    sweep: int = 0  # ±1 if it is taken once for each word: toward the last word, or the first

    @property
    def is_backward(self) -> bool:
        return self.kind in ("delta", "gradients")

    @property
    def is_forward(self) -> bool:
        return self.layer_id is not None and not self.is_backward

    @property
    def phase(self) -> str:
        return "Forward" if self.is_forward else "Backward" if self.is_backward else "Learn"


def number(value: float, digits: int = 4) -> str:
    """Enough figures to check with a calculator, and no more than it takes to write 2 or 0.5."""
    value = float(value) + 0.0
    text = f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:.{digits}g}"
    return text.replace("-", "−").replace("inf", "∞")


def factor(value: float, digits: int = 4) -> str:
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def product(*values: float) -> str:
    return " · ".join(map(factor, values))


def math(latex: str) -> Piece:
    return Piece(latex, style="latex")


def result(value: float, caption: str = "", digits: int = 4) -> Piece:
    return Piece(f"= {number(value, digits)}", caption, "result")


def equation(latex: str, working: Line | str, value: float, caption: str = "") -> Line:
    """Such as a = 2 · 3 = 6. There may be no working."""
    pieces = [Piece(working)] if isinstance(working, str) else working
    return [math(f"{latex} =" if pieces else latex), *pieces, result(value, caption)]


def summed(factors: Sequence[Array], names: Sequence[str], lit: int | None = None) -> Line:
    """A sum of products: a term for each place in the arrays. The `lit` one is always shown."""
    columns = np.column_stack([np.ravel(each) for each in factors])
    terms = columns.prod(axis=1)
    shown = list(range(len(terms)))
    if len(terms) > MOST_TERMS:
        largest = np.argsort(-np.abs(terms), kind="stable")[:LARGEST_TERMS].tolist()
        shown = sorted({*largest, *([] if lit is None else [lit])})
    line = [
        Piece(
            ("+ " if place else "") + product(*columns[j]), names[j], "lit" if j == lit else "plain"
        )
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


def symbol(letter: str, index: str, r: int) -> str:
    return f"{letter}_{{{index}}}^{{({r})}}"


def slope_of(latex: str) -> str:
    return rf"\partial L / \partial {latex}"


def latex_name(name: str) -> str:
    """For an array that a layer has named, such as "W", "gamma" or "W_query"."""
    if name in GREEK:
        return f"\\{name}"
    return name if len(name) == 1 else rf"\text{{{name.replace('_', ' ')}}}"


def plain_name(name: str) -> str:
    return (GREEK | {"b_U": "b′"}).get(name, name.replace("_", " "))
