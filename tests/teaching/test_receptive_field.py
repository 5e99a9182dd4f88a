import numpy as np
import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, Graph
from labapp.engine.layers import (
    Add,
    BatchNormalisation,
    Concatenate,
    Context,
    Convolution,
    Dense,
    Flatten,
    Pooling,
)
from labapp.engine.network import initial_weights
from labapp.engine.shapes import Shape
from labapp.teaching.receptive_field import outline, receptive_field


def convolution(**settings):
    return Convolution(filters=2, activation="none", **settings)


def chain(*layers):
    return Graph.chain(*layers, LAST_DENSE)


GRAPHS = {
    "padding and strides": chain(
        convolution(size=5, padding=2, stride=2),
        Pooling(mode="average", size=3, stride=2),
        convolution(size=2, padding=3),
        Flatten(),
        Dense(activation="none"),
    ),
    "strides that skip pixels": chain(
        convolution(size=2, stride=3), Pooling(mode="sum", size=1), convolution(size=2), Flatten()
    ),
    "a skip connection": chain(
        convolution(stride=2),
        convolution(size=3, padding=1),
        BatchNormalisation(),
        Add(),
        Pooling(mode="average", is_global=True),
    ).connect("convolution1", "add1"),
    "stacked branches": chain(
        convolution(padding=1), Concatenate(), Pooling(mode="sum"), Flatten()
    ).connect(INPUT, "concatenate1"),
}


def gradients_of(plan, id, unit):
    """∂(one unit)/∂(each layer's output), by the layers' own backward passes."""
    weights, random = initial_weights(plan, 0), np.random.default_rng(0)
    outputs, passes = {INPUT: random.normal(size=(1, *plan[0].shape)).astype(np.float32)}, {}
    for stage in plan[1:]:
        inputs = [outputs[source] for source in stage.sources]
        outputs[stage.id], passes[stage.id] = stage.layer.forward(
            weights.get(stage.id, {}), inputs, Context()
        )
    found = {each: np.zeros(output.shape, np.float32) for each, output in outputs.items()}
    found[id][(0, *unit)] = 1
    for stage in reversed(plan[1:]):
        spare = {name: each.copy() for name, each in weights.get(stage.id, {}).items()}
        for source, part in zip(
            stage.sources, passes[stage.id](found[stage.id], spare), strict=True
        ):
            found[source] += part
    return found


@pytest.mark.parametrize("name", GRAPHS)
def test_the_field_is_what_has_a_gradient(name):
    plan, random = (
        analyse(GRAPHS[name], Goal(Shape.maps(15, 13, 3), 4)).plan(),
        np.random.default_rng(1),
    )
    for stage in plan:
        corners = [(0,) * len(stage.shape), tuple(side - 1 for side in stage.shape)]
        for unit in (*corners, *(tuple(random.integers(stage.shape)) for _ in range(3))):
            masks = receptive_field(plan, stage.id, unit)
            for id, gradient in gradients_of(plan, stage.id, unit).items():
                assert np.all(masks.get(id, False) == (gradient[0] != 0)), (stage.id, unit, id)


def test_max_pooling_sees_its_whole_window_though_one_pixel_wins():
    plan = analyse(chain(Pooling(), Flatten()), Goal(Shape.maps(4, 4, 1), 2)).plan()
    seen = receptive_field(plan, "pooling1", (1, 0, 0))[INPUT]
    assert np.argwhere(seen[:, :, 0]).tolist() == [[2, 0], [2, 1], [3, 0], [3, 1]]


def test_a_block_is_outlined_by_four_lines():
    mask = np.zeros((4, 5), bool)
    mask[1:4, 0:2] = True
    lines = {(0, 1, 2, 1), (0, 4, 2, 4), (0, 1, 0, 4), (2, 1, 2, 4)}
    assert set(map(tuple, outline(mask).tolist())) == lines
