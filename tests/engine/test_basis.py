"""The layer Φ. Its gradients are checked with every other layer's, in test_layers."""

import re

import numpy as np
import pytest

from labapp.design.analysis import analyse
from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Basis, Context
from labapp.engine.shapes import Shape
from labapp.project.work import Work
from tests.training.runs import trained

EVERYTHING = Basis(sines=True, bumps=4)


def test_each_output_is_what_its_name_and_its_formula_say():
    (outputs,), _ = EVERYTHING.forward({}, [np.array([[0.5, -1.5]])], Context())
    names, formulas = EVERYTHING.output_names(["x1", "x2"]), EVERYTHING.output_formulas(2)
    assert names[:8] == ["x1", "x2", "x1²", "x2²", "x1·x2", "sin x1", "sin x2", "bump 1"]
    assert formulas[2:6] == ["X_1^2", "X_2^2", "X_1 X_2", r"\sin(X_1)"]
    assert len(names) == len(formulas) == len(outputs)
    assert outputs[:7] == pytest.approx([0.5, -1.5, 0.25, 2.25, -0.75, np.sin(0.5), np.sin(-1.5)])
    for formula, bump in zip(formulas[7:], outputs[7:], strict=True):
        factor, first, second = map(float, re.findall(r"[-+][\d.]+", formula))
        assert bump == pytest.approx(np.exp(factor * ((0.5 + first) ** 2 + (second - 1.5) ** 2)))


def test_too_many_products_are_a_problem_with_a_fix():
    goal = Goal(Shape.flat(784), 10)
    problem = analyse(Graph.chain(Basis(), LAST_DENSE), goal).obstacle
    assert problem.layer_id == "basis1" and "308,504" in problem.message
    assert analyse(problem.fix(), goal).problems == []


def held_out_score(work):
    return trained(work).checkpoint.history["held_out_score"][-1]


@pytest.mark.parametrize("sample", ["circles", "xor"])
def test_it_solves_what_no_straight_line_can(sample):
    work = Work.of_sample(sample)
    assert held_out_score(work.with_template("basis")) > 0.95
    assert held_out_score(work.with_template("linear")) < 0.75


@pytest.mark.parametrize("sample", ["moons", "curve"])
def test_bumps_follow_a_winding_pattern(sample):
    work = Work.of_sample(sample).with_template("basis")
    graph = work.project.graph.with_layer("basis1", Basis(squares=False, products=False, bumps=16))
    assert held_out_score(work.edited(work.project.with_graph(graph))) > 0.9
