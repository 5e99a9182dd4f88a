import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.engine.graph import INPUT, OUTPUT, Graph
from labapp.engine.layers import (
    GRU,
    LAYER_KINDS,
    LSTM,
    RNN,
    Concatenate,
    Convolution,
    Dense,
    Dropout,
    Embedding,
    Flatten,
    MeanOverWords,
    OneHot,
)
from labapp.engine.network import Network, initial_weights
from labapp.engine.shapes import Shape
from tests.engine.test_sentences import CLASSES, chain, goal, sentences

TAGS, LABELS = goal(per_word=True), goal(per_word=False)
TABLE, PICTURES = Goal(Shape.flat(4), 3), Goal(Shape.maps(8, 8, 1), 3)
LAST = GRU(gives="last")


def assert_runs(graph, goal):
    plan = analyse(graph, goal).plan()
    if goal in (TAGS, LABELS):
        predicted = Network(plan, initial_weights(plan, seed=0)).predict(sentences([5, 2]))
        assert predicted.shape == ((2, 5, CLASSES) if goal.per_word else (2, CLASSES))


def test_wires_are_labelled_with_the_axis_that_varies():
    plan = analyse(chain(OneHot(), LSTM(bidirectional=True), MeanOverWords()), LABELS).plan()
    labels = [stage.shape.label for stage in plan[:-1]]
    assert labels == ["Tₓ words", "Tₓ×12", "Tₓ×64", "64", "3"]


@pytest.mark.parametrize(
    ("graph", "goal", "says", "fix"),
    [
        (chain(), TAGS, "but gets word indices", "Insert Embedding"),
        (chain(RNN()), TAGS, "RNN needs a vector for each word", "Insert Embedding"),
        (chain(Embedding()), TABLE, "This data has no sentences", "Remove it"),
        (chain(LSTM(), Flatten()), PICTURES, "This data has no sentences", "Remove it"),
        (chain(Embedding(), Embedding()), TAGS, "but gets 32 numbers a word", "Remove it"),
        (chain(OneHot(), Dropout()), TAGS, "but gets one-hot words", "Use an Embedding"),
        (chain(Embedding(), LAST), TAGS, "Each word needs its own answer", "Give every step"),
        (chain(Embedding(), MeanOverWords()), TAGS, "Each word needs", "Remove it"),
        (chain(Embedding(), GRU(), Dense()), LABELS, "needs one answer", "Give the last step"),
        (chain(Embedding()), LABELS, "needs one answer", "Insert Mean over words"),
        (chain(Embedding(), LAST, LAST), LABELS, "Change the GRU before it", "Give every step"),
        (chain(Embedding(), Convolution()), TAGS, "This data has no pictures", "Remove it"),
        (chain(Embedding(), Flatten()), TAGS, "needs a flat list or maps", "Remove it"),
        (
            chain(Embedding(), LAST, Concatenate()).connect("embedding1", "concatenate1"),
            LABELS,
            "inputs of one kind",
            "Insert Mean over words",
        ),
    ],
)
def test_each_wrong_wiring_is_explained_and_its_fix_works(graph, goal, says, fix):
    (problem,) = analyse(graph, goal).problems
    assert says in problem.message
    assert (problem.fix_label, problem.blocks) == (fix, True)
    assert analyse(problem.fix(), goal).problems == []
    assert_runs(problem.fix(), goal)


@st.composite
def tangles(draw):
    kinds = st.sampled_from([LAST, *(kind() for kind in LAYER_KINDS if kind.group)])
    graph = Graph.chain(*draw(st.lists(kinds, max_size=6)))
    graph = graph.disconnect(draw(st.sets(st.sampled_from(graph.wires), max_size=1)))
    ids = st.sampled_from(list(graph.layers))
    for source, target in draw(st.lists(st.tuples(ids, ids), max_size=5)):
        if source != OUTPUT and target not in (INPUT, *graph.leading_to(source)):
            graph = graph.connect(source, target)
    return graph


@pytest.mark.slow
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(tangles(), st.sampled_from([TAGS, LABELS, TABLE]))
def test_clicking_fix_after_fix_mends_any_tangle(graph, goal):
    for _ in range(40):
        if not (problems := analyse(graph, goal).problems):
            break
        graph = problems[0].fix()
    assert not problems
    assert_runs(graph, goal)
