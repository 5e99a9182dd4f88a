"""A loss turns "how wrong is the network?" into one number that training can push down.

Each loss takes the last layer's scores a and the true answers T, both (rows, outputs). It returns
the loss added up over the rows, and δ = ∂L/∂a. Taking the output function and the loss together
keeps huge scores from overflowing, and three of the four then have the same δ = Y − T.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from labapp.engine.activations import sigmoid
from labapp.engine.arrays import Array, as_rows, ones


def log_softmax(a: Array) -> Array:
    # Taking the same amount from every score changes no probability, and e^0 cannot overflow.
    shifted = a - np.maximum.reduce(a, axis=-1, keepdims=True)
    totals = np.exp(shifted).dot(ones(a.shape[-1], a.dtype))
    shifted -= np.log(totals)[..., None]
    return shifted


def softmax_cross_entropy(a: Array, T: Array) -> tuple[float, Array]:
    log_Y = log_softmax(a)
    return -float(np.vdot(T, log_Y)), np.exp(log_Y) - T


def sigmoid_cross_entropy(a: Array, T: Array) -> tuple[float, Array]:
    Y, _ = sigmoid(a)
    # −T log Y − (1 − T) log(1 − Y), without ever taking the log of a Y that rounded to 0 or 1
    return float((np.logaddexp(0, a) - T * a).sum()), Y - T


def sigmoid_squared_error(a: Array, T: Array) -> tuple[float, Array]:
    Y, slope = sigmoid(a)
    loss, error = squared_error(Y, T)
    return loss, error * slope()


def squared_error(Y: Array, T: Array) -> tuple[float, Array]:
    error = Y - T
    return 0.5 * float(np.vdot(error, error)), error


class Loss(NamedTuple):
    function_name: str
    loss_name: str
    predict: Callable[[Array], Array]  # scores a -> outputs Y
    total: Callable[[Array, Array], tuple[float, Array]]
    formulas: tuple[str, str]  # of Y and L, in LaTeX

    def mean(self, scores: Array, targets: Array, mask: Array | None = None) -> tuple[float, Array]:
        """A batch's mean loss and its gradient. Positions where `mask` is False do not count."""
        if mask is None:
            rows = as_rows(scores)
            loss, delta = self.total(rows, as_rows(targets))
            share = 1 / max(len(rows), 1)
            delta *= share
            return loss * share, delta if rows is scores else delta.reshape(scores.shape)
        delta = np.zeros_like(scores)
        loss, delta[mask] = self.mean(scores[mask], targets[mask])
        return loss, delta


SIGMOID_FORMULA = r"Y = \sigma(a) = \frac{e^a}{1 + e^a}"
SQUARED_FORMULA = r"L = \tfrac{1}{2}(Y - T)^2"

LossName = Literal["softmax", "sigmoid", "sigmoid-squared", "linear"]
LOSSES: dict[LossName, Loss] = {
    "softmax": Loss(
        "Softmax",
        "cross-entropy",
        lambda a: np.exp(log_softmax(a)),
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
