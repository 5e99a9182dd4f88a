import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import (
    Add,
    BatchNormalisation,
    Concatenate,
    Convolution,
    Dense,
    Flatten,
    Pooling,
)
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import Focus
from labapp.teaching.filters import KERNELS
from tests.ui.student import assert_painted
from tests.ui.test_look_inside import Reader, close, redesign

NETWORKS = {
    "plain": [
        Convolution(filters=3, size=5, padding=2),
        Pooling(),
        Convolution(filters=2, stride=2),
        Flatten(),
    ],
    "overlapping": [
        Convolution(filters=2, activation="tanh", bias=False),
        Pooling(mode="average", size=3),
        BatchNormalisation(),
        Convolution(filters=4, padding=1, stride=2),
        Pooling(is_global=True),
    ],
    "dense": [Flatten(), Dense(units=20)],
}


def walk(student, reader):
    """Through every step, clicking on everything that the picture offers."""
    picture, lines = reader.page.diagram.picture, 0
    for index in range(len(reader.page.stepper.steps)):
        for target in (None, -1, -3):
            reader.page.stepper.go_to(index)
            assert_painted(picture)
            if target:
                student.click(picture, picture.targets[target][0].center().toPoint())
            for worked_out, shown in reader.retyped_on_a_calculator():
                assert worked_out == pytest.approx(shown, rel=2e-3, abs=2e-3)
                lines += 1
    return lines


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.slow
def test_the_working_adds_up_for_pictures(student, name):
    redesign(student, *NETWORKS[name], LAST_DENSE, work=Work.of_sample("shapes"))
    assert walk(student, Reader(student)) > 20


@pytest.mark.parametrize("join", [Add(), Concatenate()])
@pytest.mark.slow
def test_and_for_branches(student, join):
    graph = Graph.chain(Flatten(), Dense(), Dense(), join, LAST_DENSE)
    work, graph = Work.of_sample("shapes"), graph.connect("dense1", f"{join.kind}1")
    student.document.open(work.edited(work.project.with_graph(graph)), None)
    assert walk(student, Reader(student)) > 20


def test_a_classic_filter_is_multiplied_out_and_its_gradient_checks(student):
    layers = (Convolution(filters=2, activation="tanh"), Flatten(), LAST_DENSE)
    redesign(student, *layers, work=Work.of_sample("shapes"))
    reader = Reader(student).go("a⁽¹⁾")
    reader.page.stepper.choose(Focus("convolution1", (9 * 22 + 7) * 2 + 1, 4))
    student.choose_in(reader.page.detail.kernel.menu(), "Sharpen")
    assert close(reader.grid(), np.array(KERNELS["Sharpen"]) / 3)
    grey = student.document.example.raw[9:12, 7:10].mean(axis=-1) / 255
    assert close(reader.results(), (grey * KERNELS["Sharpen"]).sum())
    student.click(reader.page.detail.check)
    assert "They agree" in reader.page.detail.checked.text()


def test_the_filter_slides(student):
    redesign(student, *NETWORKS["plain"], LAST_DENSE, work=Work.of_sample("shapes"))
    reader = Reader(student).go("a⁽¹⁾")
    student.click(reader.page.diagram.picture.slide)
    first = reader.page.stepper.focus.unit
    student.qtbot.waitUntil(lambda: reader.page.stepper.focus.unit > first + 6)
    assert reader.page.stepper.focus.unit % 3 == first % 3
