"""Each layer, known or new, either runs on what arrives or shows a problem whose fix works."""

from itertools import combinations

import numpy as np
import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import LAYER_KINDS, Activation, Dense, Embedding, OneHot
from labapp.engine.network import Network, initial_weights
from labapp.engine.shapes import Holds, Shape
from tests.engine.test_sentences import goal, sentences

SOURCES = [  # a goal, the layers before the one under test, and what they put out
    (Goal(Shape.flat(4), 3), [], Holds.FLAT),
    (Goal(Shape.maps(8, 8, 1), 3), [], Holds.MAPS),
    (Goal(Shape.vectors(5, 4), numbers=4), [], Holds.VECTORS),
    *(
        (goal(per_word), before, holds)
        for per_word in (False, True)
        for before, holds in [
            ([], Holds.WORDS),
            ([OneHot()], Holds.ONE_HOT),
            ([Embedding()], Holds.VECTORS),
        ]
    ),
]


def strangers():
    """Layers that `design` has never heard of. A graph holds only known kinds, hence the base."""
    kinds = (Holds.FLAT, Holds.MAPS, Holds.VECTORS)
    for one, other in combinations((Holds(0), *kinds), 2):

        class Stranger(Activation):
            title = "Stranger"
            takes = one | other

        yield pytest.param(Stranger, id=f"stranger-{Stranger.takes.name}")


def mended(graph, goal):
    for _ in range(10):
        if not (problems := analyse(graph, goal).problems):
            return graph
        if problems[0].data_changes:  # test_pretrained.py has those
            return graph
        graph = problems[0].fix()
    pytest.fail(f"The fixes go round in a circle: {problems[0].message}")


def assert_runs(graph, goal):
    plan, shape = analyse(graph, goal).plan(), goal.input_shape
    X = sentences([shape[0], 2]) if shape.is_words else np.ones((2, *shape), np.float32)
    assert Network(plan, initial_weights(plan, 0)).predict(X).shape == (2, *goal.output_shape)


@pytest.mark.parametrize("kind", [*(kind for kind in LAYER_KINDS if kind.group), *strangers()])
def test_a_layer_is_refused_on_its_card_unless_it_accepts_what_arrives(kind, pretrained):
    for wanted, before, holds in SOURCES:
        graph = Graph.chain(*before, kind(), LAST_DENSE, output=wanted.usual_output)
        id, analysis = graph.sources(graph.sources("output")[0])[0], analyse(graph, wanted)
        if holds not in kind.takes:
            assert analysis.obstacle.layer_id == id
            assert analysis.obstacle.message.startswith(f"{kind.title} needs ")
        elif not wanted.per_word:
            assert id in analysis.stages
        assert_runs(mended(graph, wanted), wanted)


def test_a_layers_own_objection_and_alternative_become_a_problem_and_its_fix():
    class Even(Activation):
        def objection(self, inputs):
            return "ReLU needs an even width." if self.activation == "relu" else None

        def alternatives(self, inputs):
            return {"Use tanh": self.changed(activation="tanh")}

    table = Goal(Shape.flat(3), 3)
    (problem,) = analyse(Graph.chain(Even(), LAST_DENSE), table).problems
    assert (problem.message, problem.fix_label) == ("ReLU needs an even width.", "Use tanh")
    assert_runs(problem.fix(), table)


def test_a_goal_may_ask_for_many_numbers_and_choose_its_output_functions():
    copy = Goal(Shape.flat(6), numbers=6, functions=("sigmoid", "linear"))
    graph = Graph.chain(Dense(units=2), LAST_DENSE)
    (problem,) = analyse(graph, copy).problems
    assert problem.message.endswith("but the answer is 6 numbers.")
    assert problem.fix().output.function == "sigmoid"
    assert_runs(problem.fix(), copy)
