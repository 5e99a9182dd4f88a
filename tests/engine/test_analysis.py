import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.engine.analysis import analyse
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Activation, Dense, Dropout, Output
from labapp.engine.losses import LOSSES
from labapp.engine.network import Network, initial_weights
from labapp.engine.problems import LAST_DENSE, Goal
from labapp.errors import LabError
from tests.engine.test_network import X

PENGUINS = Goal((4,), 3)
GOOD = Graph.chain(Dense(), LAST_DENSE)


def assert_runs(graph, goal):
    plan = analyse(graph, goal).plan()
    predicted = Network(plan, initial_weights(plan, seed=0)).predict(X.astype("float32"))
    assert predicted.shape == (len(X), goal.outputs(graph.output.function))


def test_shapes_and_parameters_of_the_digit_network():
    graph = Graph.chain(Dense(units=300), Dense(units=100), LAST_DENSE)
    analysis = analyse(graph, Goal((784,), 10))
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


@st.composite
def tangles(draw):
    kinds = st.sampled_from([Dense(), Dense(units=3), LAST_DENSE, Activation(), Dropout()])
    output = Output(function=draw(st.sampled_from(list(LOSSES))))
    graph = Graph.chain(*draw(st.lists(kinds, max_size=5)), output=output)
    graph = graph.disconnect(draw(st.sets(st.sampled_from(graph.wires))))
    ids = st.sampled_from(list(graph.layers))
    for source, target in draw(st.lists(st.tuples(ids, ids), max_size=5)):
        if source != OUTPUT and target not in (INPUT, *graph.leading_to(source)):
            graph = graph.connect(source, target)
    return graph


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(tangles(), st.sampled_from([None, 2, 3]))
def test_clicking_fix_after_fix_mends_any_tangle(graph, classes):
    goal = Goal((4,), classes)
    for _ in range(20):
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
