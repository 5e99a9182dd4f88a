"""In self-attention, each step of a sequence chooses which steps to read from.

Every step puts out a query (what it looks for), a key (what it can be found by) and a value (what it
passes on). Step t reads the values, each weighted by how well its key matches t's query. Several
heads do this side by side, each with its own d numbers of the width.

    W    (3 × width, width)   the rows of W_Q, then of W_K, then of W_V; b likewise
    W_O  (width, width)       mixes what the heads have read; b_O is its bias

For the views, a trace keeps these, and their gradients under the same names with "_gradient":

    queries, keys, values, read   (batch, heads, T, d)
    scores, attention             (batch, heads, T, T): a row for each query, a column for each key
"""

import math
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp.engine.arrays import Array, Sizes, Weights, as_rows, from_rows
from labapp.engine.heads import hidden_keys, masked_softmax, split_heads, transposed
from labapp.engine.initialisation import InitialisationSetting, draw_weights
from labapp.engine.layers.base import Context, Layer, Pass, WeightedLayer
from labapp.engine.products import product, sum_outer_products, sum_rows, sums_back, weighted_sums
from labapp.engine.settings import Control
from labapp.engine.shapes import Holds, Shape
from labapp.words import counted


class Attending(WeightedLayer):
    """The settings that self-attention and a transformer block share."""

    group = "Attention"
    takes = Holds.VECTORS
    mixes_steps = ignores_order = True
    switches: ClassVar[set[str]] = {"frozen", "off"}

    heads: Annotated[int, Control(suggestions=(1, 2, 4, 8))] = Field(
        default=4,
        ge=1,
        le=64,
        description="How many things each step can look for at once. They share the width.",
    )
    causal: Annotated[bool, Control()] = Field(
        default=False,
        title="Causal mask",
        description="Each step sees only itself and earlier steps, as predicting the next one needs.",
    )
    off: tuple[NonNegativeInt, ...] = ()  # heads, counted from 0, that read nothing

    @property
    def heads_off(self) -> list[int]:
        return sorted({head for head in self.off if head < self.heads})

    def objection(self, inputs: list[Shape]) -> str | None:
        if (width := inputs[0][-1]) % self.heads:
            return f"{self.heads} heads cannot share {counted(width, 'number')} equally."
        return None

    def alternatives(self, inputs: list[Shape]) -> dict[str, Layer]:
        heads = max(count for count in range(1, self.heads + 1) if inputs[0][-1] % count == 0)
        return {f"Use {counted(heads, 'head')}": self.changed(heads=heads)}

    def looking_back(self) -> tuple[str, Layer] | None:
        return None if self.causal else ("Add the causal mask", self.changed(causal=True))

    def switched(self) -> list[str]:
        off = len(self.heads_off)
        return super().switched() + ([f"{off} off"] if off else [])

    def summary(self) -> str:
        return f"{counted(self.heads, 'head')} · {'causal' if self.causal else 'no mask'}"


class SelfAttention(Attending):
    """Each step takes a weighted mean of the steps' values, by how their keys match its query."""

    title = "Self-attention"
    short_title = "Attention"
    penalised = ("W", "W_O")
    kind: Literal["attention"] = "attention"

    initialisation: InitialisationSetting = "glorot"

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        X, batch = as_rows(inputs[0]), len(inputs[0])  # (batch × T, width)
        W, W_O = weights["W"], weights["W_O"]
        scale = 1 / math.sqrt(X.shape[1] // self.heads)  # 1 / √d keeps the scores' spread near 1

        def by_head(rows: Array, parts: int = 1) -> Array:
            return split_heads(rows, batch, self.heads, parts)  # each is (batch, heads, T, d)

        QKV = weighted_sums(W, X, weights["b"])
        Q, K, V = by_head(QKV, 3)  # q = W_Q x + b_Q, and likewise k and v
        S = product(Q, transposed(K))
        S *= scale  # S_ts = q⟨t⟩ · k⟨s⟩ / √d
        context.record("scores", S)  # only for the views
        hidden = hidden_keys(context.real_words(inputs[0]), self.causal)
        A = masked_softmax(S, hidden)  # A_ts = exp(S_ts) / Σ_u exp(S_tu), or 0 if s is hidden
        joined = np.empty_like(X, QKV.dtype)  # the heads' readings, end to end
        (R,) = by_head(joined)
        product(A, V, out=R)  # r⟨t⟩ = Σ_s A_ts v⟨s⟩
        R[:, self.heads_off] = 0
        Z = weighted_sums(W_O, joined, weights["b_O"])  # Z = W_O r + b_O
        context.record_all(queries=Q, keys=K, values=V, attention=A, read=R)

        def backward(upstream: Array, gradients: Weights) -> list[Array]:
            dZ, dQKV = as_rows(upstream), np.empty_like(QKV)
            sum_outer_products(dZ, joined, into=gradients["W_O"])  # ∂L/∂W_O = Σ ∂L/∂Z rᵀ
            sum_rows(dZ, into=gradients["b_O"])
            (dR,) = by_head(sums_back(W_O, dZ))  # ∂L/∂r = W_Oᵀ ∂L/∂Z
            dQ, dK, dV = by_head(dQKV, 3)
            dR[:, self.heads_off] = 0
            product(A.swapaxes(-1, -2), dR, out=dV)  # ∂L/∂v⟨s⟩ = Σ_t A_ts ∂L/∂r⟨t⟩
            dS = product(dR, transposed(V))  # so far ∂L/∂A_ts = ∂L/∂r⟨t⟩ · v⟨s⟩
            context.record("attention_gradient", dS)
            # Through softmax: ∂L/∂S_ts = A_ts (∂L/∂A_ts − Σ_u A_tu ∂L/∂A_tu). That sum is ∂L/∂r · r.
            dS -= np.einsum("bhtd,bhtd->bht", dR, R)[..., None]
            dS *= A
            context.record("scores_gradient", dS)
            dS *= scale
            product(dS, K, out=dQ)  # ∂L/∂q⟨t⟩ = Σ_s ∂L/∂S_ts k⟨s⟩ / √d
            product(dS.swapaxes(-1, -2), Q, out=dK)  # ∂L/∂k⟨s⟩ = Σ_t ∂L/∂S_ts q⟨t⟩ / √d
            context.record_all(
                queries_gradient=dQ, keys_gradient=dK, values_gradient=dV, read_gradient=dR
            )
            sum_outer_products(dQKV, X, into=gradients["W"])  # from here on, as in Dense
            sum_rows(dQKV, into=gradients["b"])
            return [from_rows(sums_back(W, dQKV), like=inputs[0])]

        return from_rows(Z, like=inputs[0]), backward

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        width = inputs[0][-1]
        return {"W": (3 * width, width), "b": (3 * width,), "W_O": (width, width), "b_O": (width,)}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        return {
            name: draw_weights(self.initialisation, shape, shape[1], shape[0], random)
            if name in self.penalised
            else np.zeros(shape, np.float32)
            for name, shape in self.parameter_shapes(inputs).items()
        }

    def work(self, inputs: list[Shape]) -> int:
        length, width = inputs[0]
        return length * width * (4 * width + 2 * length)

    def values_held(self, inputs: list[Shape]) -> int:
        length, width = inputs[0]
        return length * (5 * width + self.heads * length)

    def formulas(self) -> tuple[str, ...]:
        mask = " + M" if self.causal else ""
        return (
            r"Q, K, V = W X + b",
            rf"A = \mathrm{{softmax}}(Q K^{{\top}} / \sqrt{{d}}{mask})",
            r"Z = W_O (A V) + b_O",
        )
