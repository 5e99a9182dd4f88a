"""A network is a plan of layers plus their weights. Backpropagation is one walk back through it."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from labapp.engine.analysis import Plan
from labapp.engine.arrays import Array, NetworkWeights, blank
from labapp.engine.graph import INPUT
from labapp.engine.layers import Context, Output
from labapp.engine.losses import LOSSES
from labapp.engine.streams import Stream

VALUES_AT_ONCE = 2_000_000  # bounds the memory that predicting many examples takes


def initial_weights(plan: Plan, seed: int) -> NetworkWeights:
    random = Stream.INITIALISATION.seeded(seed)
    return {
        stage.id: stage.layer.initial_weights(stage.input_shapes, random)
        for stage in plan
        if stage.parameter_shapes
    }


class Network:
    """All parameters lie in one flat array, so that an optimizer can treat them as one.

    `weights[layer id][name]` is a view into `parameters`, and `gradients` likewise of `gradient`.
    """

    def __init__(self, plan: Plan, weights: NetworkWeights, dtype: DTypeLike = np.float32) -> None:
        self.plan = plan
        output = plan[-1].layer
        assert isinstance(output, Output)
        self.loss = LOSSES[output.function]

        slots = [(stage, name) for stage in plan for name in stage.array_shapes]
        changing = [(stage, name) for stage, name in slots if stage.layer.learns]
        learning = [(stage, name) for stage, name in changing if name in stage.parameter_shapes]
        penalised = [(stage, name) for stage, name in learning if name in stage.layer.penalised]
        # State and frozen weights come last, so the optimizer works on one slice without them.
        groups = (penalised, learning, changing)
        self._slots = sorted(slots, key=lambda slot: [slot not in group for group in groups])
        ends = [sum(weights[stage.id][name].size for stage, name in group) for group in groups]
        self.penalised, self.learning = slice(ends[0]), slice(ends[1])
        self.frozen = slice(ends[2], None)

        flat = self.flatten(weights)
        self.parameters, self.gradient = blank(flat.shape, dtype), blank(flat.shape, dtype, 0)
        self.parameters[:] = flat
        self.weights = self.unflatten(self.parameters)
        self.gradients = self.unflatten(self.gradient)
        self._after_weights: set[str] = set()  # the layers with any weights earlier on their way
        for stage in plan:
            if any(id in self.weights or id in self._after_weights for id in stage.sources):
                self._after_weights.add(stage.id)
        self._layers = [
            (stage.id, stage.layer.forward, self.weights.get(stage.id, {}), stage.sources)
            for stage in plan[1:-1]
        ]

    def forward(self, X: Array, context: Context) -> tuple[Array, Callable[[Array], None]]:
        """The scores for a batch, and a function that fills `gradient` from ∂L/∂scores."""
        tracing = context.trace is not None
        outputs = {INPUT: X}
        passes = []
        for id, layer_forward, weights, sources in self._layers:
            context.layer_id = id
            inputs = [*map(outputs.__getitem__, sources)]
            outputs[id], layer_backward = layer_forward(weights, inputs, context)
            passes.append((id, layer_backward, sources))
            if tracing:
                context.record("output", outputs[id])
        last = id

        def backward(delta: Array) -> None:
            upstream = {last: delta}
            for id, layer_backward, sources in reversed(passes):
                if id not in upstream:
                    continue
                context.layer_id = id
                # The data cannot be changed, so the walk ends at the first weights.
                context.needs_input_gradient = tracing or id in self._after_weights
                if tracing:
                    context.record("upstream", upstream[id])
                handed_down = layer_backward(upstream.pop(id), self.gradients.get(id, {}))
                for index, gradient in enumerate(handed_down):
                    source = sources[index]
                    # A layer that feeds several others is to blame through each of them.
                    upstream[source] = (
                        upstream[source] + gradient if source in upstream else gradient
                    )

        return outputs[last], backward

    def scores(self, X: Array) -> Array:
        """The last layer's output for any number of examples, with dropout off."""
        size = max(1, VALUES_AT_ONCE // sum(stage.values_held for stage in self.plan))
        with np.errstate(all="ignore"):
            starts = range(0, max(len(X), 1), size)
            return np.concatenate([self.forward(X[at : at + size], Context())[0] for at in starts])

    def predict(self, X: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.loss.predict(self.scores(X))

    def flatten(self, weights: NetworkWeights) -> Array:
        return np.concatenate(
            [weights[stage.id][name].ravel() for stage, name in self._slots],
        )

    def unflatten(self, flat: Array) -> NetworkWeights:
        views: NetworkWeights = {}
        start = 0
        for stage, name in self._slots:
            shape = stage.array_shapes[name]
            end = start + math.prod(shape)
            views.setdefault(stage.id, {})[name] = flat[start:end].reshape(shape)
            start = end
        return views
