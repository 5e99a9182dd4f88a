"""A loss turns "how wrong is the network?" into one number that training can push down.

Each loss takes the last layer's scores a and the true answers T, both (rows, outputs). It returns
each row's loss L, and δ = ∂L/∂a. Taking the output function and the loss together keeps huge scores
from overflowing, and three of the four then have the same δ = Y − T.
"""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.activations import sigmoid
from labapp.engine.arrays import Array, as_rows, from_rows
from labapp.engine.fast import ones, row_maxima, scalar


@cache
def _identity(size: int) -> Array:
    return np.eye(size, dtype=np.float32)


def one_hot(classes: Array, count: int) -> Array:
    """A 1 for the true class and 0 for the rest."""
    if count <= 256:  # picking rows of a small table is quicker than comparing
        return _identity(count).take(classes, axis=0, mode="clip")
    return (classes[..., None] == np.arange(count)).astype(np.float32)


def as_vectors(targets: Array, outputs: int) -> Array:
    """T, from targets that may be the indices of classes. A lone output stands for class 1."""
    if targets.dtype.kind != "i":
        return targets
    return one_hot(targets, outputs) if outputs > 1 else targets[..., None].astype(np.float32)


def _softmax_parts(a: Array) -> tuple[Array, Array, Array]:
    # Taking the same amount from every score changes no probability, and e^0 cannot overflow.
    a = a - row_maxima(a)
    e = np.exp(a)
    totals = e.dot(ones(a.shape[-1]))  # Σ_i exp(a_i)
    return e / totals[..., None], a, totals


def softmax(a: Array) -> Array:
    return _softmax_parts(a)[0]


def softmax_cross_entropy(a: Array, T: Array) -> tuple[Array, Array]:
    Y, a, totals = _softmax_parts(a)
    # −Σ_k T_k ln Y_k, with ln Y_k = a_k − ln Σ_i exp(a_i), which is safe even if Y_k rounds to 0
    return np.log(totals) - np.vecdot(T, a), Y - T


def sigmoid_cross_entropy(a: Array, T: Array) -> tuple[Array, Array]:
    Y, _ = sigmoid(a)
    # −T log Y − (1 − T) log(1 − Y), without ever taking the log of a Y that rounded to 0 or 1
    return (np.logaddexp(0, a) - T * a).sum(axis=-1), Y - T


def sigmoid_squared_error(a: Array, T: Array) -> tuple[Array, Array]:
    Y, slope = sigmoid(a)
    loss, error = squared_error(Y, T)
    return loss, error * slope()


def squared_error(Y: Array, T: Array) -> tuple[Array, Array]:
    error = Y - T
    return 0.5 * np.vecdot(error, error), error


class Loss(NamedTuple):
    function_name: str
    loss_name: str
    predict: Callable[[Array], Array]  # scores a -> outputs Y
    by_row: Callable[[Array, Array], tuple[Array, Array]]
    formulas: tuple[str, str]  # of Y and L, in LaTeX

    def mean(
        self, scores: Array, targets: Array, weights: Array | None = None
    ) -> tuple[float, Array]:
        """A batch's mean loss and its gradient. `weights` says how much each target counts."""
        T = as_vectors(targets, scores.shape[-1])
        if weights is None:
            losses, delta = self.by_row(as_rows(scores), as_rows(T))
            count = len(losses) or 1
            delta /= scalar(count)
            return float(losses.dot(ones(len(losses)))) / count, from_rows(delta, like=scores)
        if weights.ndim == 1 and weights.all():  # nothing to leave out, which is slow
            w = weights.astype(scores.dtype)
            (losses, delta), total = self.by_row(scores, T), float(w.sum()) or 1
            return float(losses @ w) / total, delta * w[:, None] / total
        counts = weights > 0  # padding has no loss at all
        w = weights[counts].astype(scores.dtype)
        total = float(w.sum()) or 1
        losses, counted_delta = self.by_row(scores[counts], T[counts])
        delta = np.zeros_like(scores)
        delta[counts] = counted_delta * w[:, None] / total
        return float(losses @ w) / total, delta


SIGMOID_FORMULA = r"Y = \sigma(a) = \frac{e^a}{1 + e^a}"
SQUARED_FORMULA = r"L = \tfrac{1}{2}(Y - T)^2"

LossName = Literal["softmax", "sigmoid", "sigmoid-squared", "linear"]
LOSSES: dict[LossName, Loss] = {
    "softmax": Loss(
        "Softmax",
        "cross-entropy",
        softmax,
        softmax_cross_entropy,
        (r"Y_k = \frac{\exp(a_k)}{\sum_i \exp(a_i)}", r"L = -\sum_k T_k \ln Y_k"),
    ),
    "sigmoid": Loss(
        "Sigmoid",
        "cross-entropy",
        lambda a: sigmoid(a)[0],
        sigmoid_cross_entropy,
        (SIGMOID_FORMULA, r"L = -T \ln Y - (1 - T) \ln(1 - Y)"),
    ),
    "sigmoid-squared": Loss(
        "Sigmoid",
        "squared error",
        lambda a: sigmoid(a)[0],
        sigmoid_squared_error,
        (SIGMOID_FORMULA, SQUARED_FORMULA),
    ),
    "linear": Loss(
        "Linear", "squared error", lambda a: a, squared_error, ("Y = a", SQUARED_FORMULA)
    ),
}
