"""What every kind of layer provides. A layer holds settings and maths, but never weights."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from labapp.engine.activations import ACTIVATIONS, ActivationKind
from labapp.engine.arrays import Array, NetworkWeights, Sizes, Weights
from labapp.engine.settings import Control, Settings
from labapp.engine.shapes import Holds, Shape, Vocabulary

# Takes `upstream`, which is ∂L/∂output, and fills in the gradients of the layer's own weights.
# Returns ∂L/∂input for each input, or nothing if that is not wanted.
Backward = Callable[[Array, Weights], list[Array]]
Pass = tuple[Array, Backward]


@dataclass(slots=True)
class Context:
    """What a layer may know about the pass that it is part of."""

    random: np.random.Generator | None = None  # given only in training
    mask: Array | None = None  # False where an example is padding
    trace: NetworkWeights | None = None  # if given, named intermediates are kept here
    # The network sets these as it goes from layer to layer.
    vocabulary: Vocabulary | None = None
    layer_id: str = ""
    needs_input_gradient: bool = True
    is_slow: bool = False  # if so, each loop needs a pause point

    def mask_for(self, X: Array) -> Array | None:
        """There is none once a sentence has become a single vector."""
        return self.mask if self.mask is not None and X.ndim > self.mask.ndim else None

    def real_words(self, X: Array) -> Array:
        """(batch, T): False for padding."""
        return np.ones(X.shape[:2], bool) if self.mask is None else self.mask

    def record(self, name: str, value: Array) -> None:
        if self.trace is not None:
            self.trace.setdefault(self.layer_id, {})[name] = value.copy()

    def record_all(self, **values: Array) -> None:
        for name, value in values.items():
            self.record(name, value)


@dataclass(frozen=True)
class Part:
    """One of the layers that a single card stands for."""

    INPUT: ClassVar[str] = ""  # as a source, it is what the card gets

    name: str
    layer: "Layer"
    sources: tuple[str, ...]  # the names of earlier parts


class Layer(Settings):
    """A subclass's docstring is its help in the window."""

    title: ClassVar[str]
    short_title: ClassVar[str] = ""  # for a card that is too narrow for the title
    takes: ClassVar[Holds]  # what may be wired into it
    group: ClassVar[str | None] = "Basics"  # its heading in the palette
    max_inputs: ClassVar[int] = 1
    penalised: ClassVar[tuple[str, ...]] = ("W",)  # what L1, L2 and decay act on: never biases
    switches: ClassVar[set[str]] = set()  # settings that can change while the weights are kept
    mixes_steps: ClassVar[bool] = False  # whether its output at one step depends on other steps
    ignores_order: ClassVar[bool] = False  # whether it mixes them without knowing their order
    marks_order: ClassVar[bool] = False  # whether its output tells later layers that order
    is_precomputed: ClassVar[bool] = False  # whether a dataset can give its output beforehand

    kind: str

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if hasattr(cls, "title") and not hasattr(cls, "takes"):
            raise TypeError(f"{cls.__name__} must declare what it takes, such as Holds.FLAT.")

    def accepts(self, shape: Shape) -> bool:
        return shape.holds in self.takes

    def objection(self, inputs: list[Shape]) -> str | None:
        """Why it cannot work on inputs that it accepts one by one, such as maps that are too small."""
        return None

    def can_take(self, inputs: list[Shape]) -> bool:
        return all(map(self.accepts, inputs)) and not self.objection(inputs)

    def alternatives(self, inputs: list[Shape]) -> Mapping[str, "Layer"]:
        """Other settings that may mend a wrong shape here or later, under the labels of their fixes."""
        return {}

    def looking_back(self) -> tuple[str, "Layer"] | None:
        """If a step's output depends on later steps: a fix's label, and settings where it does not."""
        return None

    def parts(self, inputs: list[Shape]) -> list[Part]:
        """The layers that run in its place, if it only stands for others. The last gives its output."""
        return []

    @property
    def keeps_shape(self) -> bool:
        """Whether it has one input, and always puts out the same shape."""
        return self.max_inputs == 1 and type(self).output_shape is Layer.output_shape

    @property
    def learns(self) -> bool:
        """Whether training may change its weights."""
        return False

    @property
    def mixes_examples(self) -> bool:
        """Whether, in training, one example's output depends on the others in its batch."""
        return False

    @property
    def activation_kind(self) -> ActivationKind | None:
        """The activation that it ends with, if it has a setting named `activation`."""
        name = vars(self).get("activation")
        return None if name is None else ACTIVATIONS[name]

    @property
    def units_off(self) -> list[int]:
        """The units that the student has switched off."""
        return []

    def structure(self) -> dict[str, Any]:
        """The settings that a set of weights belongs to."""
        return self.model_dump(exclude=self.switches)

    def switched(self) -> list[str]:
        """The switches that are on, such as "frozen"."""
        return []

    def sized_for(self, outputs: int) -> Self:
        """This layer with any size that follows the data filled in."""
        return self

    def output_shape(self, inputs: list[Shape]) -> Shape:
        return inputs[0]

    def parameter_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        return {}

    def state_shapes(self, inputs: list[Shape]) -> dict[str, Sizes]:
        """Arrays that are kept with the weights, but that `forward` updates, not the optimizer."""
        return {}

    def tables(self, inputs: list[Shape]) -> dict[str, int]:
        """The parameters that words are looked up in, each with its axis that counts the words.

        `backward` adds to a table's gradient, which the network has cleared.
        """
        return {}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        """The parameters and any state."""
        return {}

    def awaits_measuring(self, weights: Weights) -> bool:
        """Whether its state has yet to be set from the training rows, by `measure`."""
        return False

    def measure(self, weights: Weights, pieces: Iterable[Array]) -> None:
        """Sets its state from all that it gets for the training rows."""

    def work(self, inputs: list[Shape]) -> int:
        """About how many multiplications one example takes."""
        return math.prod(self.output_shape(inputs))

    def values_held(self, inputs: list[Shape]) -> int:
        """About how many numbers a pass keeps for one example."""
        return math.prod(self.output_shape(inputs))

    def forward(self, weights: Weights, inputs: list[Array], context: Context) -> Pass:
        """The output, and the function that backpropagates through this very pass."""
        return inputs[0], lambda upstream, gradients: [upstream]

    def summary(self) -> str:
        """The settings that matter most, in a few words."""
        return ""

    def formulas(self) -> tuple[str, ...]:
        """What the layer computes, in LaTeX."""
        return ()


class WeightedLayer(Layer):
    """Every kind of layer that has weights is one of these, and so can be frozen."""

    switches: ClassVar[set[str]] = {"frozen"}

    frozen: Annotated[bool, Control(advanced=True)] = Field(
        default=False,
        description="Training leaves this layer's weights alone. Gradients still pass through it.",
    )

    @classmethod
    def controls(cls) -> dict[str, Control]:
        """A kind's own settings come first."""
        controls = super().controls()
        controls["frozen"] = controls.pop("frozen")
        return controls

    @property
    def learns(self) -> bool:
        return not self.frozen

    def switched(self) -> list[str]:
        return ["frozen"] if self.frozen else []
