"""One example's whole forward and backward pass, recorded from the code that trains."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from labapp.data.dataset import Example
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Context, Dense, Dropout, Layer
from labapp.engine.losses import as_vectors
from labapp.engine.network import Network
from labapp.engine.plan import Stage
from labapp.errors import LabError
from labapp.project.work import Work


class Focus(NamedTuple):
    """One number of a layer's output, and one weight behind it; with no source, the bias.

    Both are counted through their arrays from start to end, so they serve for maps too.
    """

    layer_id: str
    unit: int
    source: int | None = None

    def name_in(self, arrays: NetworkWeights) -> str:
        weight, bias = ("gamma", "beta") if "gamma" in arrays[self.layer_id] else ("W", "b")
        return bias if self.source is None else weight

    def place_in(self, arrays: NetworkWeights) -> tuple[int, ...]:
        shape = arrays[self.layer_id][self.name_in(arrays)].shape
        within = (
            np.unravel_index(self.source, shape[1:])
            if self.source is not None and shape[1:]
            else ()
        )
        return (self.unit % shape[0], *map(int, within))

    def of(self, arrays: NetworkWeights) -> float:
        return float(arrays[self.layer_id][self.name_in(arrays)][self.place_in(arrays)])

    def set_in(self, arrays: NetworkWeights, value: float) -> NetworkWeights:
        name = self.name_in(arrays)
        array = arrays[self.layer_id][name].copy()
        array[self.place_in(arrays)] = value
        return arrays | {self.layer_id: arrays[self.layer_id] | {name: array}}


def units_off(layer: Layer) -> list[int]:
    """Only a Dense layer's units can be switched off."""
    return layer.units_off if isinstance(layer, Dense) else []


class Worked:
    """In float64 and with dropout off, so that a calculator agrees.

    With no true answer there is only the forward pass, and T and the loss are NaN.
    """

    most_in_batch = 32

    def __init__(self, work: Work, example: Example, weights: NetworkWeights | None = None) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset = work, work.dataset
        self.example = example
        self.rate = work.project.training.learning_rate
        self.plan = work.analysis.plan()
        self.network = Network(self.plan, weights or work.checkpoint.weights, np.float64)
        self.weights, self.gradients = self.network.weights, self.network.gradients

        X = self._inputs()
        self.trace: NetworkWeights = {INPUT: {"output": X}}
        with np.errstate(all="ignore"):
            scores, backward = self.network.forward(X, Context(trace=self.trace))
            self.trace[OUTPUT] = {"a": scores}
            self.loss, targets = np.nan, np.full(scores.shape, np.nan)
            if self.has_answer:
                targets = as_vectors(self.work.task.encode(self._answers()), scores.shape[-1])
                self.loss, delta = self.network.loss.mean(scores, targets)
                backward(delta)
                self.trace[OUTPUT]["delta"] = delta
            self.outputs, self.targets = self.network.loss.predict(scores)[0], targets[0]

    @property
    def has_answer(self) -> bool:
        return (self.example.tags if self.dataset.per_word else self.example.answer) is not None

    def _inputs(self) -> Array:
        return self.example.inputs.astype(np.float64)

    def _answers(self) -> Array:
        return np.array([self.example.answer])

    @property
    def Y(self) -> Array:
        return self.outputs

    @property
    def T(self) -> Array:
        return self.targets

    def when(self, id: str) -> str:
        """⟨t⟩ in LaTeX, if this layer has values for each word of a sentence."""
        return ""

    def own_names(self, id: str) -> list[str] | None:
        """For a layer's outputs, if this kind of example has better ones than "unit 1"."""
        return None

    def fitted(self, focus: Focus) -> Focus:
        """As the kind of Focus that finds this layer's weights."""
        return focus

    def value(self, id: str, name: str = "output") -> Array:
        return self.trace[id][name][0]

    def stage(self, id: str) -> Stage:
        return self.work.analysis.stages[id]

    def arriving(self, id: str) -> Array:
        return self.value(self.stage(id).sources[0])

    @cached_property
    def dense(self) -> list[str]:
        return [stage.id for stage in self.plan if isinstance(stage.layer, Dense)]

    @cached_property
    def weighted(self) -> list[str]:
        return [stage.id for stage in self.plan if stage.parameters]

    def before(self, id: str) -> Stage:
        """What feeds this layer. Dropout is off, so it is looked straight through."""
        source = self.stage(self.stage(id).sources[0])
        return self.before(source.id) if isinstance(source.layer, Dropout) else source

    def after(self, id: str) -> Stage | None:
        """What this layer feeds, if that is one layer."""
        fed = [stage for stage in self.plan if id in stage.sources]
        if len(fed) != 1:
            return None
        return self.after(fed[0].id) if isinstance(fed[0].layer, Dropout) else fed[0]

    def is_frozen(self, id: str) -> bool:
        return not self.stage(id).layer.learns

    @property
    def is_kept_from_training(self) -> bool:
        """If so, this example must never change a weight."""
        row = self.example.copy_of if self.example.row is None else self.example.row
        return row is not None and row not in self.dataset.split.train

    @cached_property
    def updated(self) -> NetworkWeights:
        """After one step of plain SGD on this example alone."""
        if not self.has_answer:
            raise LabError("This example has no true answer to learn from. Set one first.")
        with np.errstate(all="ignore"):
            return {
                id: {
                    name: array
                    if self.is_frozen(id)
                    else array - self.rate * self.gradients[id][name]
                    for name, array in arrays.items()
                }
                for id, arrays in self.weights.items()
            }

    def with_weights(self, weights: NetworkWeights) -> Self:
        return type(self)(self.work, self.example, weights)

    @cached_property
    def afterwards(self) -> Self:
        return self.with_weights(self.updated)

    def nudged(self, focus: Focus, by: float) -> Self:
        return self.with_weights(focus.set_in(self.weights, focus.of(self.weights) + by))

    @cached_property
    def batch(self) -> list[Example]:
        """This example, if it may train, and other training rows to make up a batch."""
        train = self.dataset.split.train
        affordable = max(2, 4_000_000 // sum(stage.work for stage in self.plan))
        size = min(
            self.work.project.training.batch_rows(len(train)), self.most_in_batch, affordable
        )
        some = np.random.default_rng(0).choice(train, min(size + 1, len(train)), replace=False)
        others = [self.dataset.example(int(row)) for row in some if row != self.example.row]
        return (others if self.is_kept_from_training else [self.example, *others])[:size]
