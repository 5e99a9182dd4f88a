import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import (
    Activation,
    Add,
    BatchNormalisation,
    Concatenate,
    Convolution,
    Dense,
    Dropout,
    Flatten,
    Output,
    Pooling,
)
from labapp.engine.losses import LOSSES
from labapp.engine.network import Network, initial_weights
from labapp.engine.shapes import Shape
from labapp.errors import LabError

PENGUINS = Goal(Shape.flat(4), 3)
GOOD = Graph.chain(Dense(), LAST_DENSE)


def assert_runs(graph, goal):
    plan = analyse(graph, goal).plan()
    X = np.ones((2, *goal.input_shape), np.float32)
    predicted = Network(plan, initial_weights(plan, seed=0)).predict(X)
    assert predicted.shape == (len(X), goal.outputs(graph.output.function))


def test_shapes_and_parameters_of_the_digit_network():
    graph = Graph.chain(Dense(units=300), Dense(units=100), LAST_DENSE)
    analysis = analyse(graph, Goal(Shape.flat(784), 10))
    assert [stage.shape[0] for stage in analysis.plan()] == [784, 300, 100, 10, 10]
    assert (analysis.parameters, analysis.problems) == (266_610, [])


@pytest.mark.parametrize(
    ("graph", "says", "blocks"),
    [
        (GOOD.disconnect([Wire("dense1", "dense2")]), "No wire leads into Dense", True),
        (GOOD.disconnect([Wire("dense2", OUTPUT)]), "No wire leads into Output", True),
        (Graph.chain(), "no weights to learn", True),
        (Graph.chain(Dense()), "needs 3 numbers, one per class, but gets 8", True),
        (Graph.chain(Dense(activation="none")), "needs 3 numbers", True),
        (GOOD.with_layer(OUTPUT, Output(function="linear")), "predicts a number", True),
        (GOOD.with_layer(OUTPUT, Output(function="sigmoid")), "tells two classes apart", True),
        (Graph.chain(*[Dense(units=4096)] * 4, LAST_DENSE), "past the limit", True),
        (Graph.chain(Dense(units=3)), "ReLU here limits the scores", False),
        (Graph.chain(LAST_DENSE, Activation()), "ReLU here limits the scores", False),
        (Graph.chain(LAST_DENSE, Dropout()), "throws away the scores", False),
        (GOOD.add(Dropout())[0], "takes no part", False),
        (GOOD.add(Dropout())[0].connect("dense1", "dropout1"), "takes no part", False),
    ],
)
def test_each_problem_is_explained_and_its_fix_works(graph, says, blocks):
    (problem,) = analyse(graph, PENGUINS).problems
    assert says in problem.message
    assert problem.blocks == blocks
    assert problem.layer_id in graph.layers
    assert analyse(problem.fix(), PENGUINS).problems == []
    if "limit" not in says:  # that network is still too large for a quick test
        assert_runs(problem.fix(), PENGUINS)


def picture_chain(*layers):
    return Graph.chain(*layers, Flatten(), LAST_DENSE)


def skipping(layer, join):
    return picture_chain(layer, join).connect(INPUT, f"{join.kind}1")


@pytest.mark.parametrize(
    ("graph", "card", "says", "fix"),
    [
        (
            Graph.chain(Convolution(filters=16, size=4), LAST_DENSE),
            "dense1",
            "Dense needs a flat list, but gets 16 maps of 5×5.",
            "Insert Flatten",
        ),
        (
            Graph.chain(Convolution(filters=3, size=8, activation="none")),
            OUTPUT,
            "gets 3 maps of 1×1",
            "Insert Flatten",
        ),
        (
            picture_chain(Convolution(size=11, padding=1)),
            "convolution1",
            "even with the padding",
            "Make it 10×10",
        ),
        (
            picture_chain(Pooling(size=9)),
            "pooling1",
            "9×9 window does not fit in 1 map of 8×8",
            "Make it 8×8",
        ),
        (picture_chain(*[Pooling()] * 4), "pooling4", "1 map of 1×1", "Remove it"),
        (
            Graph.chain(Flatten(), Dense(), Convolution(), LAST_DENSE),
            "convolution1",
            "gets a flat list of 8",
            "Move it before Flatten",
        ),
        (
            skipping(Convolution(padding=1, stride=2), Add()),
            "add1",
            "8 maps of 4×4 and 1 map of 8×8",
            "Insert a 1×1 Convolution",
        ),
        (
            skipping(Convolution(), Concatenate()),
            "concatenate1",
            "maps of one size",
            "Pad the convolution",
        ),
        (skipping(Pooling(size=3), Add()), "add1", "inputs of one shape", "Cut the odd wire"),
        (
            picture_chain(Convolution(padding=1), Convolution(padding=1), Add()),
            "add1",
            "has one input",
            "Add a skip wire",
        ),
    ],
)
def test_a_wrong_shape_is_shown_on_its_card_and_mended(graph, card, says, fix):
    goal = Goal(Shape.maps(8, 8, 1), 3)
    (problem,) = analyse(graph, goal).problems
    assert (problem.layer_id, problem.fix_label) == (card, fix)
    assert says in problem.message
    assert_runs(problem.fix(), goal)


def test_a_convolution_on_a_table_can_only_be_removed():
    (problem,) = analyse(Graph.chain(Convolution(), Dense(), LAST_DENSE), PENGUINS).problems
    assert "This data has no pictures" in problem.message
    assert set(problem.fix().wires) == set(GOOD.wires)


def test_removing_or_splicing_keeps_the_main_path_and_the_order_of_inputs():
    graph = skipping(Convolution(padding=1), Concatenate())
    assert graph.remove("concatenate1").sources("flatten1") == ["convolution1"]
    assert graph.remove("convolution1").sources("concatenate1") == [INPUT]
    spliced = graph.insert(Dropout(), Wire("convolution1", "concatenate1"))
    assert spliced.sources("concatenate1") == ["dropout1", INPUT]


@st.composite
def tangles(draw):
    flat = [Dense(), Dense(units=3), LAST_DENSE, Activation(), Dropout(), BatchNormalisation()]
    maps = [Convolution(), Convolution(size=5, stride=2), Pooling(), Pooling(is_global=True)]
    kinds = st.sampled_from([*flat, *maps, Flatten(), Add(), Add(), Concatenate()])
    output = Output(function=draw(st.sampled_from(list(LOSSES))))
    graph = Graph.chain(*draw(st.lists(kinds, max_size=7)), output=output)
    graph = graph.disconnect(draw(st.sets(st.sampled_from(graph.wires))))
    ids = st.sampled_from(list(graph.layers))
    for source, target in draw(st.lists(st.tuples(ids, ids), max_size=5)):
        if source != OUTPUT and target not in (INPUT, *graph.leading_to(source)):
            graph = graph.connect(source, target)
    return graph


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    tangles(), st.sampled_from([None, 2, 3]), st.sampled_from([Shape.flat(4), Shape.maps(7, 6, 2)])
)
def test_clicking_fix_after_fix_mends_any_tangle(graph, classes, shape):
    goal = Goal(shape, classes)
    for _ in range(40):
        if problems := analyse(graph, goal).problems:
            graph = problems[0].fix()
    assert not problems
    assert_runs(graph, goal)


@pytest.mark.parametrize(
    "wire", [("dense2", "dense1"), ("dense1", "dense1"), (OUTPUT, "dense1"), ("dense1", INPUT)]
)
def test_loops_and_backward_wires_are_refused(wire):
    with pytest.raises(LabError, match=r"loop|not the other way"):
        GOOD.connect(*wire)
