"""The diagram is laid out from the graph, whatever its branches and layers."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, Graph
from labapp.engine.layers import (
    Activation,
    Add,
    BatchNormalisation,
    Concatenate,
    Dense,
    Dropout,
)
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import Focus
from labapp.ui.kinds.tables.diagram import Diagram
from labapp.ui.pages.inside.lit_diagram import LitDiagram
from tests.ui.student import assert_painted
from tests.ui.test_look_inside import Reader


def skipping():
    layers = (Dense(units=3), BatchNormalisation(), Activation(), Dropout(), Concatenate())
    return Graph.chain(*layers, LAST_DENSE).connect(INPUT, "concatenate1")


def forking():
    """The Activation has a column, because the Add takes the sums from before it too."""
    layers = (Dense(units=3, activation="none"), Activation(), Dense(units=3), Add(), LAST_DENSE)
    return Graph.chain(*layers).connect("dense1", "add1")


def work_with(graph):
    work = Work.of_sample()
    return work.edited(work.project.with_graph(graph))


@pytest.mark.parametrize(
    ("graph", "heights", "wires"),
    [
        (skipping, [4, 3, 3, 7, 3], 3 + 7 + 2 * 4),  # Batch norm, the join, and past two columns
        (forking, [4, 3, 3, 3, 3, 3], 3 + 6 + 2 * 3),  # the Activation, the Add, and past two
    ],
)
def test_every_weight_and_bias_has_a_line_and_no_units_overlap(qapp, graph, heights, wires):
    work = work_with(graph())
    diagram = Diagram(work, QRectF(0, 0, 700, 400))
    assert [len(each.units) for each in diagram.columns] == heights
    assert len(diagram.wires) == wires
    dense = {id: each for id, each in work.checkpoint.weights.items() if "W" in each}
    assert len(diagram.lines) == sum(each["W"].size + each["b"].size for each in dense.values())
    distinct = {id: {**each, "b": 1 + each["W"][:, 0]} for id, each in dense.items()}
    for (id, unit, source, _), value in zip(
        diagram.parameters, diagram.shown_weights(distinct), strict=True
    ):
        own = distinct[id]
        assert value == (own["b"][unit] if source is None else own["W"][unit, source])
    boxes = [diagram.box(each, n) for each in diagram.columns for n in range(len(each.units))]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("graph", [skipping, forking])
@pytest.mark.slow
def test_look_inside_steps_through_branches_in_the_diagram(student, graph):
    student.document.open(work_with(graph()), None)
    reader = Reader(student)
    picture = reader.page.diagram.picture
    assert isinstance(picture, LitDiagram)
    for chip in reader.page.bar.chips:
        student.click(chip)
        assert_painted(picture)
    for neurons in picture.diagram.columns:
        student.click(picture, (QPointF(neurons.x, neurons.ys[0]) * picture.zoom).toPoint())
        assert reader.page.working.title.text()


@pytest.mark.parametrize("size", [(1280, 640), (1920, 1040)])
def test_a_bias_is_chosen_and_dragged_by_its_line(student, size):
    student.window.resize(*size)
    student.document.open(Work.of_sample("by-hand"), None)
    page = Reader(student).go("X").page
    picture, before = page.diagram.picture, student.checkpoint.weights["dense2"]
    picture.grab()
    line = picture.diagram.lines[picture.diagram.parameters.index(Focus("dense2", 0))]
    start = (line.pointAt(0.3) * picture.zoom).toPoint()
    student.drag(start, start - QPoint(0, 80), picture)
    assert "the bias of" in page.detail.title.text()
    after = student.checkpoint.weights["dense2"]
    assert after["b"] - before["b"] == pytest.approx(1) and np.array_equal(after["W"], before["W"])


def test_the_current_step_stays_in_view(student):
    student.document.open(work_with(forking()), None)
    bar = Reader(student).go("Batch").page.bar
    bar.setFixedWidth(600)
    student.click(bar.back)
    chip = bar.chips[-2]
    assert chip.isChecked() and chip.visibleRegion().boundingRect() == chip.rect()
