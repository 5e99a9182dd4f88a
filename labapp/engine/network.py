"""A network is a plan of layers plus their weights. Backpropagation is one walk back through it."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import DTypeLike

from labapp.background import pause_point
from labapp.engine.arrays import PADDING, Array, NetworkWeights, holds_indices
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Context, Output
from labapp.engine.losses import LOSSES
from labapp.engine.parameters import Parameters
from labapp.engine.plan import Plan, after_weights, examples_at_once, largest_quick_input
from labapp.engine.streams import Stream


def initial_weights(plan: Plan, seed: int) -> NetworkWeights:
    random = Stream.INITIALISATION.seeded(seed)
    return {
        stage.id: stage.layer.initial_weights(stage.input_shapes, random)
        for stage in plan
        if stage.array_shapes
    }


class Network(Parameters):
    """`weights[layer id]["W"]` is a layer's W, and `gradients[layer id]["W"]` is its ∂L/∂W."""

    def __init__(self, plan: Plan, weights: NetworkWeights, dtype: DTypeLike = np.float32) -> None:
        super().__init__(plan, weights, dtype)
        output = plan[-1].layer
        assert isinstance(output, Output)
        self.loss = LOSSES[output.function]
        self._layers = [  # those between the Input and the Output
            (stage.id, stage.layer.forward, self.weights.get(stage.id, {}), stage.sources)
            for stage in plan[1:-1]
        ]
        self._after_weights = after_weights(plan)
        self._quick_size = largest_quick_input(plan)

    def forward(self, X: Array, context: Context) -> tuple[Array, Callable[[Array], None]]:
        """The scores for a batch, and a function that fills `gradients` from ∂L/∂scores."""
        tracing = context.trace is not None
        is_slow = context.is_slow = X.size > self._quick_size
        if holds_indices(X):  # sentences
            context.vocabulary, context.mask = self.plan[0].shape.vocabulary, X[..., 0] != PADDING
        outputs, passes = {INPUT: X}, []
        for id, layer_forward, weights, sources in self._layers:
            if is_slow:
                pause_point()
            context.layer_id = id
            inputs = [outputs[source] for source in sources]
            outputs[id], layer_backward = layer_forward(weights, inputs, context)
            passes.append((id, layer_backward, sources))
            if tracing:
                context.record("output", outputs[id])
        last = id

        def backward(delta: Array) -> None:
            self.clear_table_gradients(X)
            upstream = {last: delta}  # ∂L/∂output, for each layer that the walk has reached
            for id, layer_backward, sources in reversed(passes):
                if id not in upstream:
                    continue
                if is_slow:
                    pause_point()
                context.layer_id = id
                # The data cannot be changed, so the walk ends at the first weights.
                context.needs_input_gradient = tracing or id in self._after_weights
                if tracing:
                    context.record("upstream", upstream[id])
                input_gradients = layer_backward(upstream.pop(id), self.gradients.get(id, {}))
                for index, gradient in enumerate(input_gradients):
                    source = sources[index]
                    if source in upstream:  # it feeds several layers, so their gradients add up
                        gradient = upstream[source] + gradient
                    upstream[source] = gradient
            if tracing and INPUT in upstream:
                context.layer_id = INPUT
                context.record("upstream", upstream[INPUT])

        return outputs[last], backward

    def scores(self, X: Array) -> Array:
        """The last layer's output for any number of examples, with dropout off."""
        size, pieces = examples_at_once(self.plan, X), []
        for start in range(0, max(len(X), 1), size):
            pause_point()
            with np.errstate(all="ignore"):
                pieces.append(self.forward(X[start : start + size], Context())[0])
        return np.concatenate(pieces)

    def measure(self, pieces: Callable[[], Iterable[Array]]) -> None:
        """Shows the training rows to each layer that waits for them, such as Standardise."""

        def arriving_from(source: str) -> Iterator[Array]:
            for X in pieces():
                size = examples_at_once(self.plan, X)
                for start in range(0, len(X), size):
                    pause_point()
                    yield self.trace(X[start : start + size])[source]["output"]

        for stage in self.plan:
            if stage.layer.awaits_measuring(weights := self.weights.get(stage.id, {})):
                stage.layer.measure(weights, arriving_from(stage.sources[0]))

    def predict(self, X: Array) -> Array:
        """The outputs Y."""
        with np.errstate(all="ignore"):
            return self.loss.predict(self.scores(X))

    def trace(self, X: Array) -> NetworkWeights:
        """Each layer's named intermediates, from the inputs to the outputs Y, with dropout off."""
        X = X if holds_indices(X) else X.astype(self.parameters.dtype)
        trace: NetworkWeights = {INPUT: {"output": X}}
        with np.errstate(all="ignore"):
            scores, _ = self.forward(X, Context(trace=trace))
            trace[OUTPUT] = {"output": self.loss.predict(scores)}
        return trace
