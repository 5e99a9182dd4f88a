"""A transformer block has no maths of its own. It is one card that stands for seven layers.

Attention moves information between the steps, and two Dense layers then work on each step alone.
Both halves only add to what comes in, so the gradient has a direct way back through every block.
"""

from typing import Annotated, Literal

from pydantic import Field

from labapp.engine.activations import ACTIVATION_LABELS, ActivationName
from labapp.engine.layers.attention import Attending, SelfAttention
from labapp.engine.layers.base import Part
from labapp.engine.layers.combine import Add
from labapp.engine.layers.dense import MOST_UNITS, Dense
from labapp.engine.layers.dropout import Dropout
from labapp.engine.layers.layer_normalisation import LayerNormalisation
from labapp.engine.settings import Control
from labapp.engine.shapes import Shape


class TransformerBlock(Attending):
    """Self-attention, then two Dense layers; each half has a layer norm and a skip connection."""

    title = "Transformer block"
    short_title = "Block"
    kind: Literal["block"] = "block"

    widening: Annotated[int, Control(suggestions=(1, 2, 4))] = Field(
        default=4, ge=1, le=16, description="How many times wider the first Dense layer is."
    )
    hidden_activation: Annotated[ActivationName, Control(ACTIVATION_LABELS, advanced=True)] = Field(
        default="relu", title="Activation", description="Of the first Dense layer."
    )
    dropout: Annotated[float, Control({0: "Off"}, (0.1, 0.2, 0.3), advanced=True)] = Field(
        default=0, ge=0, lt=1, description="The share of each half's output dropped in training."
    )

    def parts(self, inputs: list[Shape]) -> list[Part]:
        width, frozen = inputs[0][-1], self.frozen
        norm = LayerNormalisation(frozen=frozen)
        attention = SelfAttention(heads=self.heads, causal=self.causal, off=self.off, frozen=frozen)
        hidden = min(self.widening * width, MOST_UNITS)
        widen = Dense(units=hidden, activation=self.hidden_activation, frozen=frozen)
        narrow = Dense(units=width, activation="none", frozen=frozen)
        return [
            Part("norm 1", norm, (Part.INPUT,)),
            Part("attention", attention, ("norm 1",)),
            *self._added(1, "attention", to=Part.INPUT),
            Part("norm 2", norm, ("skip 1",)),
            Part("dense 1", widen, ("norm 2",)),
            Part("dense 2", narrow, ("dense 1",)),
            *self._added(2, "dense 2", to="skip 1"),
        ]

    def _added(self, half: int, output: str, to: str) -> list[Part]:
        """The end of a half: any dropout, and the skip connection."""
        if not self.dropout:
            return [Part(f"skip {half}", Add(), (to, output))]
        dropout = Part(f"dropout {half}", Dropout(rate=self.dropout), (output,))
        return [dropout, Part(f"skip {half}", Add(), (to, dropout.name))]

    def objection(self, inputs: list[Shape]) -> str | None:
        if inputs[0][-1] > MOST_UNITS:
            return f"A block can be at most {MOST_UNITS:,} wide, but gets {inputs[0].description}."
        return super().objection(inputs)

    def formulas(self) -> tuple[str, ...]:
        return (
            r"H = X + \mathrm{Attention}(\mathrm{Norm}(X))",
            r"Z = H + \mathrm{Dense}(\mathrm{Dense}(\mathrm{Norm}(H)))",
        )
