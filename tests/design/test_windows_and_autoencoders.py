import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    GRU,
    Convolution,
    Dense,
    Embedding,
    Flatten,
    MeanOverWords,
    Output,
    Positions,
    Reshape,
)
from labapp.engine.shapes import Shape, Steps
from tests.design.test_sentence_problems import LABELS, tangles

WINDOW = Goal(Shape.vectors(12, 1, Steps("time step", "window", 12, is_fixed=True)), numbers=3)
PICTURE = Goal(Shape.maps(8, 8, 1), numbers=64, functions=("sigmoid-squared",), reconstructs=True)
LAST, CODE = Dense(units=None, activation="none"), Dense(units=2, activation="none")
ENCODER = Flatten(), CODE
ONE_MAP = Convolution(filters=1, size=1, activation="none")


def chain(goal, layers):
    return Graph.chain(*layers).with_layer("output", Output(function=goal.suitable_functions[0]))


@pytest.mark.parametrize(
    ("goal", "layers", "says", "fix"),
    [
        (WINDOW, [Dense(), LAST], "Dense sees each time step by itself", "Insert Flatten"),
        (WINDOW, [GRU(), LAST], "one for each time step", "Give the last step"),
        (WINDOW, [Embedding(), Flatten(), LAST], "numbers already", "Remove it"),
        (
            WINDOW,
            [Flatten(), MeanOverWords(), LAST],
            "Mean over time steps",
            "Remove it",
        ),
        (LABELS, [Embedding(), GRU(), Positions(), LAST], "one answer", "Insert Mean over words"),
        (PICTURE, [Flatten(), Dense(units=64), LAST], "just copy", "Insert a code of 2"),
        (PICTURE, [Flatten(), Dense(units=2), LAST], "ReLU makes the code", "Remove ReLU"),
        (PICTURE, [*ENCODER, Dense(units=None)], "darker than 0.5", "Remove ReLU"),
        (PICTURE, [*ENCODER, LAST, Reshape()], "flat list as it is", "Remove it"),
        (PICTURE, [*ENCODER, LAST, Reshape(), ONE_MAP], "needs a flat list", "Insert Flatten"),
        (PICTURE, [*ENCODER, Reshape(), Flatten(), LAST], "cannot fill", "Insert Dense of 4"),
        (
            PICTURE,
            [*ENCODER, Dense(units=16), Reshape(), ONE_MAP, Flatten()],
            "ends in 1 map of 4×4",
            "Insert Upsample",
        ),
        (
            PICTURE,
            [*ENCODER, Dense(units=128), Reshape(channels=2), Flatten()],
            "ends in 2 maps of 8×8",
            "Insert a last Convolution",
        ),
    ],
)
def test_each_mistake_is_explained_and_its_fix_works(goal, layers, says, fix):
    (problem,) = analyse(chain(goal, layers), goal).problems
    assert says in problem.message
    assert problem.fix_label == fix
    assert analyse(problem.fix(), goal).problems == []


def test_flatten_goes_before_the_first_dense_and_the_wires_give_the_window():
    (problem,) = analyse(chain(WINDOW, [Dense(), LAST]), WINDOW).problems
    plan = analyse(problem.fix(), WINDOW).plan()
    assert [stage.shape.label for stage in plan[:-1]] == ["12×1", "12", "8", "3"]


@pytest.mark.slow
@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(tangles(), st.sampled_from([WINDOW, PICTURE]))
def test_fixes_mend_any_tangle_without_speaking_of_sentences(graph, goal):
    for _ in range(40):
        if not (problems := analyse(graph, goal).problems):
            break
        if goal is WINDOW:
            said = problems[0].message + problems[0].fix_label
            assert "word" not in said and "sentence" not in said
        graph = problems[0].fix()
    assert not problems
