"""A network is a plan of layers plus their weights. Backpropagation is one walk back through it."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from labapp.engine.arrays import PADDING, Array, NetworkWeights, blank, holds_indices
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Context, Output
from labapp.engine.lookup import Table, UsedRows, positions_of_ones
from labapp.engine.losses import LOSSES
from labapp.engine.plan import Plan, Stage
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
    The `learning` slice leaves out the tables that words are looked up in: see `used_rows`.
    """

    def __init__(self, plan: Plan, weights: NetworkWeights, dtype: DTypeLike = np.float32) -> None:
        self.plan = plan
        output = plan[-1].layer
        assert isinstance(output, Output)
        self.loss = LOSSES[output.function]

        slots = [(stage, name) for stage in plan for name in stage.array_shapes]
        changing = [(stage, name) for stage, name in slots if stage.layer.learns]
        learning = [(stage, name) for stage, name in changing if name in stage.parameter_shapes]
        learning = [(stage, name) for stage, name in learning if name not in stage.tables]
        penalised = [(stage, name) for stage, name in learning if name in stage.layer.penalised]
        # State and frozen weights come last, so the optimizer works on one slice without them.
        groups = [{(stage.id, name) for stage, name in g} for g in (penalised, learning, changing)]
        self._slots = sorted(slots, key=lambda s: [(s[0].id, s[1]) not in g for g in groups])
        ends = [sum(weights[id][name].size for id, name in group) for group in groups]
        self.penalised, self.learning = slice(ends[0]), slice(ends[1])
        self.frozen = slice(ends[2], None)

        size = sum(weights[stage.id][name].size for stage, name in slots)
        self.parameters = self.flatten(weights, out=blank((size,), dtype))
        self.weights = self.unflatten(self.parameters)
        self._vocabulary = plan[0].shape.vocabulary if plan[0].shape.is_words else None
        self.tables = [
            (Table(place, stage.array_shapes[name][stage.tables[name]]), stage.layer.learns)
            for stage, name, place in self._places()
            if name in stage.tables
        ]
        self._rows_used = np.empty(0, int)
        self._after_weights: set[str] = set()  # the layers with any weights earlier on their way
        for stage in plan:
            if any(id in self.weights or id in self._after_weights for id in stage.sources):
                self._after_weights.add(stage.id)
        self._layers = [
            (stage.id, stage.layer.forward, self.weights.get(stage.id, {}), stage.sources)
            for stage in plan[1:-1]
        ]

    @cached_property
    def gradient(self) -> Array:
        """Made when first needed: a network that is only looked at has no use for one."""
        return blank(self.parameters.shape, self.parameters.dtype, 0)

    @cached_property
    def gradients(self) -> NetworkWeights:
        return self.unflatten(self.gradient)

    def forward(self, X: Array, context: Context) -> tuple[Array, Callable[[Array], None]]:
        """The scores for a batch, and a function that fills `gradient` from ∂L/∂scores."""
        tracing = context.trace is not None
        if self._vocabulary:
            context.vocabulary, context.mask = self._vocabulary, X[..., 0] != PADDING
        outputs = {INPUT: X}
        passes = []
        for id, layer_forward, weights, sources in self._layers:
            context.layer_id = id
            inputs = [outputs[source] for source in sources]
            outputs[id], layer_backward = layer_forward(weights, inputs, context)
            passes.append((id, layer_backward, sources))
            if tracing:
                context.record("output", outputs[id])
        last = id

        def backward(delta: Array) -> None:
            if self.tables:
                self._clear_tables(X)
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
                    if source in upstream:
                        gradient = upstream[source] + gradient
                    upstream[source] = gradient
            if tracing and INPUT in upstream:
                context.layer_id = INPUT
                context.record("upstream", upstream[INPUT])

        return outputs[last], backward

    def _clear_tables(self, X: Array) -> None:
        """Only the rows that the batch before used have any gradient to clear."""
        assert self._vocabulary
        for table, _ in self.tables:
            table.within(self.gradient)[self._rows_used] = 0
        used = np.zeros(self._vocabulary.width, bool)
        used[positions_of_ones(X, self._vocabulary)] = True
        used[PADDING] = False
        self._rows_used = np.flatnonzero(used)

    def used_rows(self) -> list[UsedRows]:
        """Of each table that learns, the rows that the last backward pass reached."""
        rows, arrays = self._rows_used, (self.parameters, self.gradient)
        return [
            UsedRows(table, rows, *(table.within(each).take(rows, axis=0) for each in arrays))
            for table, learns in self.tables
            if learns
        ]

    def scores(self, X: Array) -> Array:
        """The last layer's output for any number of examples, with dropout off."""
        values = sum(stage.values_held for stage in self.plan)
        if self._vocabulary:  # that count is for a sentence of typical length
            values *= max(1, X.shape[1] // self.plan[0].shape[0])
        size = max(1, VALUES_AT_ONCE // values)
        with np.errstate(all="ignore"):
            starts = range(0, max(len(X), 1), size)
            return np.concatenate([self.forward(X[at : at + size], Context())[0] for at in starts])

    def predict(self, X: Array) -> Array:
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

    def flatten(self, weights: NetworkWeights, out: Array | None = None) -> Array:
        return np.concatenate(
            [
                np.moveaxis(weights[stage.id][name], stage.tables.get(name, 0), 0).ravel()
                for stage, name in self._slots
            ],
            out=out,
        )

    def unflatten(self, flat: Array) -> NetworkWeights:
        views: NetworkWeights = {}
        for stage, name, place in self._places():
            shape = stage.array_shapes[name]
            if stage.tables.get(name) == -1:  # in memory, each word's weights lie together
                view = np.moveaxis(flat[place].reshape(shape[-1], *shape[:-1]), 0, -1)
            else:
                view = flat[place].reshape(shape)
            views.setdefault(stage.id, {})[name] = view
        return views

    def _places(self) -> Iterator[tuple[Stage, str, slice]]:
        start = 0
        for stage, name in self._slots:
            end = start + math.prod(stage.array_shapes[name])
            yield stage, name, slice(start, end)
            start = end
