"""Weights alone draw only straight lines. Given x² as well as x, a straight line can be a circle."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, compress
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp import limits
from labapp.engine.arrays import Array, Weights, as_rows, from_rows
from labapp.engine.layers.base import Context, Layer, Pass
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted

REACH = 2.0  # scaled inputs mostly lie within this distance of zero
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Basis(Layer):
    """Passes its inputs on, and adds fixed functions Φ of them. It has nothing to learn."""

    title = "Basis functions"
    takes = Holds.FLAT | Holds.VECTORS
    kind: Literal["basis"] = "basis"

    squares: Annotated[bool, Control()] = Field(
        default=True, description="Adds the square of each input."
    )
    products: Annotated[bool, Control()] = Field(
        default=True, description="Adds the product of each pair of inputs."
    )
    sines: Annotated[bool, Control()] = Field(
        default=False, description="Adds the sine of each input."
    )
    bumps: Annotated[int, Control({0: "None"}, suggestions=(4, 8, 16, 32, 64))] = Field(
        default=0,
        ge=0,
        le=256,
        title="Radial bumps",
        description="Each is 1 at its own centre and fades to 0 around it. The centres are "
        "spread between −2 and 2, where scaled inputs lie.",
    )

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        X = as_rows(inputs[0])  # (rows, n)
        n = X.shape[1]
        parts = [X]
        if self.squares:
            parts.append(X * X)
        if self.products:
            first, second = _pairs(n)
            parts.append(X[:, first] * X[:, second])
        if self.sines:
            parts.append(np.sin(X))
        if self.bumps:
            centres, sharpness = bump_layout(self.bumps, n)
            C = centres.astype(X.dtype)  # (bumps, n)
            distances_squared = (X * X).sum(axis=1)[:, None] - 2 * X @ C.T + (C * C).sum(axis=1)
            bumps = np.exp(-sharpness * distances_squared)  # B_k = exp(−γ ‖X − c_k‖²)
            parts.append(bumps)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            if not context.needs_input_gradient:
                return []
            # An input gets a gradient from every output that was made from it.
            ends = np.cumsum([part.shape[1] for part in parts])
            gradients_by_part = iter(np.split(as_rows(upstream), ends[:-1], axis=1))
            dX = next(gradients_by_part).copy()
            if self.squares:
                dX += next(gradients_by_part) * 2 * X
            if self.products:
                d_part = next(gradients_by_part)
                np.add.at(dX.T, first, (d_part * X[:, second]).T)
                np.add.at(dX.T, second, (d_part * X[:, first]).T)
            if self.sines:
                dX += next(gradients_by_part) * np.cos(X)
            if self.bumps:
                # ∂B_k/∂X = 2γ B_k (c_k − X)
                pull = next(gradients_by_part) * bumps * (2 * sharpness)
                dX += pull @ C - pull.sum(axis=1)[:, None] * X
            return [dX.reshape(inputs[0].shape)]

        return from_rows(np.concatenate(parts, axis=1), like=inputs[0]), backward

    def output_shape(self, inputs: list[Shape]) -> Shape:
        n = inputs[0][-1]
        squares = n if self.squares else 0
        products = math.comb(n, 2) if self.products else 0
        sines = n if self.sines else 0
        return inputs[0].with_features(n + squares + products + sines + self.bumps)

    def objection(self, inputs: list[Shape]) -> str | None:
        if (width := self.output_shape(inputs)[-1]) > limits.BASIS_OUTPUTS:
            return f"Φ would put out {width:,} numbers. The limit is {limits.BASIS_OUTPUTS:,}."
        return None

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        """The number of products grows with the square of the number of inputs."""
        return {"Drop the products": self.changed(products=False)}

    def output_names(self, inputs: Sequence[str]) -> list[str]:
        """Such as x1, x2, x1², x2², x1·x2."""
        terms = [name if name.isidentifier() else f"({name})" for name in inputs]
        bumps = [f"bump {index + 1}" for index in range(self.bumps)]
        return [*inputs, *self._spelled(terms, "{}²", "{}·{}", "sin {}"), *bumps]

    def output_formulas(self, inputs: int) -> list[str]:
        """Each output in LaTeX, in terms of X_1, X_2 and so on."""
        terms = [f"X_{{{j}}}" if j > 9 else f"X_{j}" for j in range(1, inputs + 1)]
        formulas = [*terms, *self._spelled(terms, "{}^2", "{} {}", r"\sin({})")]
        if self.bumps:
            centres, sharpness = bump_layout(self.bumps, inputs)
            for centre in centres:
                gaps = [f"({term} {-at + 0:+g})^2" for term, at in zip(terms, centre, strict=True)]
                total = gaps[0] if inputs == 1 else f"[{' + '.join(gaps)}]"
                formulas.append(rf"\exp(-{sharpness:g} {total})")
        return formulas

    def _spelled(self, terms: list[str], square: str, product: str, sine: str) -> list[str]:
        return [
            *(square.format(term) for term in terms if self.squares),
            *(product.format(*pair) for pair in combinations(terms if self.products else (), 2)),
            *(sine.format(term) for term in terms if self.sines),
        ]

    def summary(self) -> str:
        added = self._chosen("x²", "x·x′", "sin", counted(self.bumps, "bump"))
        return f"Φ adds {', '.join(added) or 'nothing'}"

    def formulas(self) -> tuple[str, ...]:
        terms = ["X_i", *self._chosen("X_i^2", "X_i X_j", r"\sin X_i", "B_k")]
        phi = r"\Phi(X) = (" + r",\ ".join(terms) + ")"
        return (phi, r"B_k = \exp(-\gamma \|X - c_k\|^2)") if self.bumps else (phi,)

    def _chosen(self, square: str, product: str, sine: str, bump: str) -> list[str]:
        """Those of the four names whose setting is on."""
        settings = (self.squares, self.products, self.sines, self.bumps)
        return list(compress((square, product, sine, bump), settings))


@lru_cache(maxsize=16)
def _pairs(inputs: int) -> tuple[Array, ...]:
    return np.triu_indices(inputs, 1)


@lru_cache(maxsize=16)
def bump_layout(bumps: int, inputs: int) -> tuple[Array, float]:
    """The centres, as (bumps, inputs), and the sharpness γ at which neighbouring bumps overlap.

    Along the first input the centres are evenly spaced. Along the others they advance by
    irrational steps and wrap around, which spreads any number of them out without a grid. All is
    rounded, so that a formula on screen holds the very numbers that are used.
    """
    steps = GOLDEN_RATIO * np.sqrt(np.arange(inputs))
    steps[0] = 1 / bumps
    shares = (0.5 + np.outer(np.arange(bumps) - (bumps - 1) / 2, steps)) % 1
    spacing = 2 * REACH / bumps ** (1 / inputs)
    return (REACH * (2 * shares - 1)).round(2), float(f"{1 / (inputs * spacing**2):.2g}")
