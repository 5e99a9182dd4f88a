"""The function after each layer, and each unit's map."""

from itertools import combinations

import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Basis, Dense, Flatten, Output, Reshape
from labapp.project.work import Work
from labapp.training.checkpoint import Checkpoint
from labapp.ui.drawing.painting import rgb
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.tables.by_unit import FunctionsView, UnitMapsView
from tests.ui.student import assert_painted


def show(student, kind, work):
    student.document.open(work, None)
    pane = student.window.build.panes[3]
    student.choose_in(pane.menu, kind.title)
    return pane.view


def designed(sample, *layers, output=None):
    work = Work.of_sample(sample)
    return work.edited(work.project.with_graph(Graph.chain(*layers, output=output)))


def test_two_composed_relus_show_two_and_then_three(student):
    work = designed("by-hand", Dense(units=1), Dense(units=1), output=Output(function="linear"))
    weights = {
        "dense1": {"W": np.float32([[1]]), "b": np.float32([0])},
        "dense2": {"W": np.float32([[2]]), "b": np.float32([-1])},
    }
    view = show(student, FunctionsView, work.at(Checkpoint(weights)))
    assert view.note == "at x = 2"
    assert [sweep.here.tolist() for sweep, _, _ in view.plots()] == [[2], [3]]
    (x,) = view.steps
    assert view.sweeps[1].values[:, 0] == pytest.approx(np.maximum(2 * x - 1, 0), abs=1e-5)

    student.document.choose_example(work.dataset.typed_example([35.0], 1.0))
    assert [sweep.here.tolist() for sweep in view.sweeps] == [[35], [69]]
    assert view.spans[0][1] > 35
    assert_painted(view, look.colours.accent)  # the curves


def test_the_last_function_is_in_the_answers_own_units(student):
    view = show(student, FunctionsView, Work.of_sample("curve"))
    answer = student.document.moment.answer_to(student.document.example)
    assert view.sweeps[-1].here[0] == pytest.approx(answer, abs=1e-5)


def test_the_maps_of_small_layers_fill_the_width_without_overlapping(student):
    view = show(student, UnitMapsView, designed("xor", Dense(units=2), LAST_DENSE))
    squares = [square for _, _, each in view.cells() for square in each]
    assert len(squares) == 8
    assert 0.85 * view.width() < max(square.right() for square in squares) <= view.width()
    assert max(square.bottom() for square in squares) <= view.height()
    assert not any(a.intersects(b) for a, b in combinations(squares, 2))


def test_each_unit_has_a_named_map_the_right_way_up(student):
    work = designed("xor", Basis(), Dense(units=100, off=(1,)), LAST_DENSE)
    view = show(student, UnitMapsView, work)
    student.document.choose_example(work.dataset.typed_example([0.0, 0.0]))
    rows = {sweep.id: squares for sweep, _, squares in view.cells()}
    moment = student.document.moment
    product = rows["basis1"][4]
    assert "x1·x2" in view.describe(product.center(), moment)
    assert "unit 2: switched off" in view.describe(rows["dense1"][1].center(), moment)
    assert 4 < len(rows["dense1"]) < 100

    picture, corners = view.grab().toImage(), product.adjusted(3, 3, -3, -3).toRect()
    ends = np.array([rgb(look.colours.negative), rgb(look.colours.positive)])
    for corner, is_positive in ((corners.topRight(), True), (corners.topLeft(), False)):
        red, _, blue = rgb(picture.pixelColor(corner))
        assert (blue > red) == (ends[int(is_positive), 2] > ends[int(is_positive), 0])


def test_a_layer_of_maps_shows_each_of_its_numbers_as_a_unit(student):
    layers = Dense(units=4), Reshape(), Flatten(), Dense(units=1)
    view = show(
        student, FunctionsView, designed("by-hand", *layers, output=Output(function="linear"))
    )
    flat, maps = view.sweeps[:2]
    assert maps.units == 4 and np.array_equal(maps.values, flat.values)
    assert_painted(view)
