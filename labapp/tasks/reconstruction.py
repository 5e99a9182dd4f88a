"""Reconstruction: the answer is the input itself, which must pass through a few numbers, the code."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from labapp.background import pause_point
from labapp.data.dataset import Dataset, Example, Piece, in_pieces
from labapp.data.split import spread_sample
from labapp.design.analysis import Analysis
from labapp.design.goal import Goal
from labapp.engine.arrays import Array
from labapp.engine.halves import code_of, encoder_of
from labapp.engine.losses import LossName
from labapp.engine.network import Network
from labapp.tasks.base import Columns, Predictions, Task, rounded
from labapp.tasks.baselines import MEAN
from labapp.tasks.metrics import Metric, Terms
from labapp.words import brief, counted

PCA = "PCA"
PCA_BUDGET = 2e10  # multiplications; with more rows than that allows, a sample is used
FOR_PICTURES: tuple[LossName, ...] = ("sigmoid-squared", "sigmoid", "linear")


def _errors(predictions: Predictions) -> Terms:
    return predictions.values.astype(np.float64), np.ones(len(predictions.rows))


MSE = Metric("mse", "MSE", _errors, lambda total, count: total / count, "amount", False)


def flat_inputs(dataset: Dataset, rows: Array) -> Array:
    return dataset.inputs(rows).reshape(len(rows), math.prod(dataset.input_shape))


def principal_components(dataset: Dataset, count: int) -> tuple[Array, Array]:
    """The training rows' mean, and as rows the `count` directions in which they vary most."""
    width = math.prod(dataset.input_shape)
    most = max(int(PCA_BUDGET / width**2), int(math.sqrt(PCA_BUDGET / width)))
    X = flat_inputs(dataset, spread_sample(dataset.split.train, most))
    X -= (mean := X.mean(axis=0, dtype=np.float64).astype(np.float32))
    pause_point()
    is_tall = len(X) >= width  # the smaller of the two products has the same eigenvalues
    variances, vectors = np.linalg.eigh((X.T @ X if is_tall else X @ X.T).astype(np.float64))
    largest = vectors[:, variances > 1e-9 * variances.max()][:, ::-1][:, :count].T
    directions = largest if is_tall else largest @ X
    return mean, (directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype(np.float32)


class Reconstruction(Task):
    """`decode` gives the whole reconstruction, but `Predictions` keep only each one's error.

    Labels, if the data has any, are never learned from. They only colour the views.
    """

    name = "reconstruction"
    metrics = (MSE,)
    worst_title = "Odd ones out"

    def for_network(self, analysis: Analysis) -> Self:
        code = None if analysis.obstacle else code_of(analysis.plan())
        return self.with_policy(code_size=math.prod(code.shape) if code else 0)

    @property
    def goal(self) -> Goal:
        shape = self.dataset.input_shape
        functions = FOR_PICTURES if shape.is_maps else ("linear",)
        return Goal(
            shape,
            numbers=math.prod(shape),
            functions=functions,
            reconstructs=True,
            denoises=bool(self.dataset.noise),
        )

    def output_names(self, outputs: int) -> list[str]:
        return self.dataset.input_names or [f"pixel {n + 1}" for n in range(outputs)]

    def encode(self, answers: Array) -> Array:
        return answers.reshape(len(answers), math.prod(answers.shape[1:]))

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        return flat_inputs(self.dataset, rows), None

    def example_targets(self, example: Example) -> Array:
        return self.encode(example.inputs if example.clean is None else example.clean)

    def decode(self, outputs: Array) -> Array:
        return outputs

    def kept(self, values: Array, rows: Array) -> Array:
        return np.mean((values - flat_inputs(self.dataset, rows)) ** 2, axis=1)

    @cached_property
    def components(self) -> tuple[Array, Array]:
        """PCA's mean, and as many directions as the code has numbers."""
        return principal_components(self.dataset, self.policy.code_size)

    def through(self, components: tuple[Array, Array], X: Array) -> Array:
        """PCA's reconstruction of these inputs."""
        mean, directions = components
        return (self.encode(X) - mean) @ directions.T @ directions + mean

    def baselines(self, rows: Array) -> dict[str, Array]:
        """PCA has as many numbers as the code, and gets the same noisy inputs as the network."""
        errors: dict[str, list[Array]] = {MEAN: [], PCA: []}
        for places, X in in_pieces(len(rows), lambda at: self.dataset.given(rows[at])):
            errors[MEAN].append(self.kept(self.components[0], rows[places]))
            errors[PCA].append(self.kept(self.through(self.components, X), rows[places]))
        names = [MEAN, PCA] if self.policy.code_size else [MEAN]
        return {name: np.concatenate(errors[name]) for name in names}

    def mistakes(self, predictions: Predictions) -> Array:
        return predictions.values

    def disagreements(self, predictions: Predictions, other: Predictions) -> Array:
        return np.abs(predictions.values - other.values)

    def answer_text(self, answer: Any) -> str:
        """Its label, if it has one."""
        classes = self.dataset.classes
        return classes[int(answer)] if 0 <= answer < len(classes) else ""

    def value_text(self, value: Array) -> str:
        return f"error {brief(float(value))}" if np.ndim(value) == 0 else "its reconstruction"

    def verdict(self, example: Example, value: Array) -> str:
        return self.value_text(np.mean((value - self.example_targets(example)[0]) ** 2))

    def outputs_text(self, outputs: int) -> str:
        return "one per input"

    def remark(self, value: Array, answer: Any) -> str:
        return brief(float(value))

    def explanation(self, predictions: Predictions) -> str:
        is_picture, size = self.dataset.input_shape.is_maps, self.policy.code_size
        each = "a pixel from 0 to 1" if is_picture else "a scaled input"
        through = f", through a code of {counted(size, 'number')}" if size else ""
        return f"The mean squared error of {each}{through}. {super().explanation(predictions)}"

    def self_scored(self, network: Network, pieces: Iterable[Piece]) -> tuple[Array, Columns]:
        code, codes, errors = code_of(network.plan), [], []
        encoder = encoder_of(network, code) if code else None
        with np.errstate(all="ignore"):
            for _, X in pieces:
                outputs = network.loss.predict(network.scores(X))
                errors.append(np.mean((outputs - self.encode(X)) ** 2, axis=1))
                codes.append(self.encode(encoder.scores(X)) if encoder else np.zeros((len(X), 0)))
        columns: Columns = {
            f"z{place}": rounded(numbers)
            for place, numbers in enumerate(np.concatenate(codes).T, 1)
        }
        values = np.concatenate(errors)
        return values, columns | self.columns(values, values)

    def columns(self, values: Array, guesses: Array) -> Columns:
        return {"error": rounded(values)}
