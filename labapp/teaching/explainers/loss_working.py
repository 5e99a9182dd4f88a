"""The working behind each output function and loss, for one answer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.teaching.explainers.explanation import (
    Line,
    Piece,
    bracketed,
    equation,
    factor,
    number,
    summed,
)


class Outputs(NamedTuple):
    a: Array
    Y: Array
    T: Array
    names: Sequence[str]
    k: int  # the one in focus


OutputWorking = tuple[str, list[Line], dict[str, Array]]  # words, lines, and columns to add


def softmax_working(out: Outputs, total: str, share: str) -> OutputWorking:
    """`total` and `share` are the two lines' symbols. A score of −∞ is left out of the sum."""
    a, k, words = out.a, out.k, ""
    counted = np.flatnonzero(a != -np.inf).tolist()
    if shift := a.max() if np.abs(a[counted]).max(initial=0) > 20 else 0:
        words = (
            f" These are large, so {number(shift)} is first taken from each, which changes nothing."
        )
    powers, names = np.exp(a - shift), [out.names[each] for each in counted]
    terms = summed([powers[counted]], names, counted.index(k) if k in counted else None)
    divided = [
        Piece(f"exp({number(a[k] - shift)})", out.names[k]),
        Piece(f"/ {number(powers.sum())}"),
    ]
    lines = [
        equation(rf"\textstyle{total}", terms, powers.sum()),
        equation(share, divided, out.Y[k]),
    ]
    return words, lines, {"exp": powers}


def _softmax(out: Outputs) -> OutputWorking:
    words = "Softmax makes every score positive, then shares out a total of 1 among the classes."
    note, lines, columns = softmax_working(out, r"\sum_i \exp(a_i)", f"Y_{{{out.k + 1}}}")
    return words + note, lines, columns


def indexed(letter: str, k: int, outputs: int) -> str:
    """A lone output needs no index."""
    return f"{letter}_{{{k + 1}}}" if outputs > 1 else letter


def _output_line(out: Outputs, working: Line | str) -> Line:
    name = out.names[out.k] if len(out.Y) > 1 else ""
    return equation(indexed("Y", out.k, len(out.Y)), working, out.Y[out.k], name)


def _sigmoid(out: Outputs) -> OutputWorking:
    words = f"The sigmoid turns the score into the probability of {out.names[out.k]}."
    power = f"exp({number(out.a[out.k])})"
    return words, [_output_line(out, f"{power} / (1 + {power})")], {}


def _bare(out: Outputs, words: str = "") -> OutputWorking:
    return words, [_output_line(out, [])], {}


_linear = partial(_bare, words="The last sum is the prediction itself.")


def _cross_entropy(out: Outputs) -> tuple[str, Line]:
    k = int(out.T.argmax())
    words = (
        "T is 1 for the true class and 0 for the rest, so only the true class's probability counts."
    )
    return words, [Piece(f"−ln({number(out.Y[k], 6)})", out.names[k])]


def _binary_cross_entropy(out: Outputs) -> tuple[str, Line]:
    if out.T.tolist() not in ([0], [1]):
        terms = np.logaddexp(0, out.a) - out.T * out.a
        return "Each output adds its own two terms to the loss.", summed([terms], out.names, out.k)
    Y = number(out.Y[0], 6)
    words = f"T is {out.T[0]:g} here, so only one of the two terms counts."
    return words, [Piece(f"−ln({Y})" if out.T[0] else f"−ln(1 − {Y})")]


def _squared_error(out: Outputs) -> tuple[str, Line]:
    words = "The further Y is from the true answer T, the larger the loss."
    if len(out.Y) == 1:
        return words, [Piece(f"½ · ({number(out.Y[0])} − {factor(out.T[0])})²")]
    return words, [Piece("½ ·"), *bracketed(summed([(out.Y - out.T) ** 2], out.names, out.k))]


def _difference(Y: float, T: float) -> tuple[str, str]:
    return "Y_k - T_k", f"{number(Y)} − {factor(T)}"


def _difference_times_slope(Y: float, T: float) -> tuple[str, str]:
    working = f"({number(Y)} − {factor(T)}) · {number(Y)} · (1 − {number(Y)})"
    return "(Y_k - T_k) Y_k (1 - Y_k)", working


class LossWorking(NamedTuple):
    """The defaults serve a loss that is not listed below: they show results with no working."""

    output: Callable[[Outputs], OutputWorking] = _bare
    loss: Callable[[Outputs], tuple[str, Line]] = lambda out: ("", [])  # words, and the working
    delta: Callable[[float, float], tuple[str, str]] | None = None  # in LaTeX, and in numbers
    summed_formula: str = ""  # of the loss, if it is another one with several outputs


SQUARES = r"L = \tfrac{1}{2} \sum_k (Y_k - T_k)^2"
ENTROPIES = r"L = -\sum_k [T_k \ln Y_k + (1 - T_k) \ln(1 - Y_k)]"
LOSS_WORKINGS: dict[str, LossWorking] = {
    "softmax": LossWorking(_softmax, _cross_entropy, _difference),
    "sigmoid": LossWorking(_sigmoid, _binary_cross_entropy, _difference, ENTROPIES),
    "sigmoid-squared": LossWorking(_sigmoid, _squared_error, _difference_times_slope, SQUARES),
    "linear": LossWorking(_linear, _squared_error, _difference, SQUARES),
}
