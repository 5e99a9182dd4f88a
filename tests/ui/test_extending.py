"""A new task or a new layer needs no change in the window."""

from typing import Literal

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import GRU, Dense, Embedding, Flatten, Layer, MeanOverWords, Output
from labapp.engine.shapes import Holds
from labapp.project.work import Work
from labapp.tasks import METRICS, TASKS, Metric, Task
from labapp.ui.kinds.tables.neurons import NeuronView
from labapp.ui.pages.build import VIEWS, BuildPage
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import reveal
from tests.ui.student import assert_painted
from tests.ui.test_compare import start_sweep


def distances(predictions):
    return np.linalg.norm(predictions.values - predictions.answers, axis=1)


DISTANCE = Metric(
    "distance",
    "mean distance",
    lambda predictions: (distances(predictions), np.ones(len(predictions.rows))),
    lambda total, count: total / count,
    style="amount",
    higher_is_better=False,
)


class Locating(Task):
    """The answer is a point, so it is neither a class nor one number."""

    name = "locating"
    metrics = (DISTANCE,)

    @property
    def goal(self):
        return Goal(self.dataset.input_shape, numbers=2)

    def output_names(self, outputs):
        return ["east", "north"]

    def answers(self, rows):
        return np.column_stack([rows % 7, 9 + rows % 3]).astype(float)

    def encode(self, answers):
        return answers.astype(np.float32)

    def example_targets(self, example):
        return None if example.row is None else self.targets(np.array([example.row]))[0]

    def decode(self, outputs):
        return outputs

    def baselines(self, rows):
        return {"the origin": np.zeros((len(rows), 2))}

    def mistakes(self, predictions):
        return distances(predictions)

    def disagreements(self, predictions, other):
        return np.linalg.norm(predictions.values - other.values, axis=1)

    def answer_text(self, answer):
        return "({:.1f}, {:.1f})".format(*answer)

    def remark(self, value, answer):
        return f"{np.linalg.norm(value - answer):.1f} away"

    def columns(self, values, guesses):
        return dict(zip(self.output_names(2), values.T.tolist(), strict=True))


def locate(student, monkeypatch, sample, *layers):
    """Opens a sample with the new task in place of its own, and trains."""
    work = Work.of_sample(sample)
    monkeypatch.setitem(TASKS, work.dataset.task_name, Locating)
    monkeypatch.setitem(METRICS, DISTANCE.key, DISTANCE)
    project = work.project.changed(
        graph=Graph.chain(*layers, LAST_DENSE, output=Output(function="linear")),
        training=work.project.training.changed(epochs=3, optimizer="adam", learning_rate=0.03),
    )
    student.document.open(Work(project, work.dataset).reset(), None)
    student.train()


def see_every_view(student, but=()):
    student.window.show_page(BuildPage)
    pane, work = student.window.build.panes[0], student.document.work
    offered = [kind for kind in VIEWS if kind.suits(work) and kind not in but]
    for kind in offered:
        student.choose_in(pane.menu, kind.heading(work))
        student.sees_drawing(pane.view)
        pane.view.describe(QPointF(pane.view.rect().center()), student.document.moment)
    return {kind.heading(work) for kind in offered}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "layers"),
    [
        ("curve", [Dense()]),
        pytest.param("penguins", [Dense()], marks=pytest.mark.slow),
        pytest.param("shapes", [Flatten(), Dense()], marks=pytest.mark.slow),
        pytest.param(
            "names", [Embedding(), GRU(), MeanOverWords(), Dense()], marks=pytest.mark.slow
        ),
    ],
)
def test_every_page_opens_with_a_new_task(student, monkeypatch, sample, layers):
    locate(student, monkeypatch, sample, *layers)
    assert {"Loss", "Mean distance", "Weight histograms"} <= see_every_view(student)
    if not student.document.work.dataset.input_shape.is_sequence:  # those have views for any task
        assert "suits this data and task" in student.window.build.panes[2].view.reason
    for kind in student.window.pages:
        page = student.window.show_page(kind)
        for pane in page.findChildren(Pane):
            if pane.isVisible() and pane.title == "Held-out score":
                student.sees_drawing(pane.view)
        assert_painted(page)


def test_a_new_task_is_scored_by_its_own_metric(student, monkeypatch):
    locate(student, monkeypatch, "curve", Dense())
    score = student.checkpoint.history["held_out_score"][-1]
    assert student.window.status.score.text() == f"Held-out mean distance {DISTANCE.text(score)}"
    pane = student.window.build.panes[0]
    student.choose_in(pane.menu, "Mean distance")
    low, high = pane.view.plot.box.viewRange()[1]
    assert low < score < student.checkpoint.history["held_out_score"][0] < high

    student.press("Ctrl+4")
    bench = student.window.page.bench
    student.qtbot.waitUntil(lambda: "the origin" in bench.scores.view.lines)
    assert bench.scores.view.figure == f"Mean distance {DISTANCE.text(score)}"
    assert "clearly ahead" in bench.scores.view.words
    reveal(bench.examples)
    rows, (_, truly, _, error, *_) = bench.examples.model.rows, bench.examples.model.columns
    assert truly.text(rows[0]) == f"({rows[0] % 7}.0, {9 + rows[0] % 3}.0)"
    assert float(error.text(rows[0]).split()[0]) > float(error.text(rows[-1]).split()[0])

    page = student.window.show_page(ComparePage)
    student.click(page.chips["score"])
    student.sees_drawing(page.overlay)
    assert page.runs.grid.cells.table.rows[0][1].text == DISTANCE.text(score)
    start_sweep(student, "0,00001 0,1")
    student.qtbot.waitUntil(lambda: page.vary.sweeper.worker is None, timeout=20_000)
    student.sees_drawing(page.spread)
    assert page.conclusion.text.text().startswith("0.1 did best")


class Scale(Layer):
    title = "Scale"
    takes = Holds.FLAT
    group = "New things"
    kind: Literal["scale"] = "scale"

    def parameter_shapes(self, inputs):
        return {"W": (inputs[0][-1],)}

    def initial_weights(self, inputs, random):
        return {"W": np.ones(inputs[0][-1], np.float32)}

    def forward(self, weights, inputs, context):
        def backward(upstream, gradients):
            gradients["W"][:] = (upstream * inputs[0]).sum(axis=0)
            return [upstream * weights["W"]]

        return inputs[0] * weights["W"], backward


class Product(Scale):
    def parameter_shapes(self, inputs):
        return dict.fromkeys(("Wq", "Wk"), (inputs[0][-1],))

    def initial_weights(self, inputs, random):
        return {"Wq": np.full(5, 2, np.float32), "Wk": np.full(5, 3, np.float32)}

    def forward(self, weights, inputs, context):
        def backward(upstream, gradients):
            gradients["Wq"][:], gradients["Wk"][:] = 1, 7
            return [upstream]

        return inputs[0] * weights["Wq"] * weights["Wk"], backward


def open_with_layer(student, layer):
    work, known = student.document.work, Graph.chain(Dense(units=5), Flatten(), LAST_DENSE)
    # A project refuses a layer that is not registered, and these copies are not checked.
    graph = known.model_copy(update={"layers": {**known.layers, "flatten1": layer}})
    project = work.project.model_copy(update={"graph": graph})
    student.document.open(Work(project, work.dataset).reset(), None)


def test_the_weight_and_gradient_views_cover_every_weight_array(student):
    open_with_layer(student, Product())
    pane = student.window.build.panes[0]
    student.choose_in(pane.menu, "Weight maps")
    view, moment = pane.view, student.document.moment
    points = (QPointF(x, y) for x in range(0, view.width(), 9) for y in range(0, view.height(), 9))
    assert {"Scale: Wq = 2", "Scale: Wk = 3"} <= {view.describe(each, moment) for each in points}
    student.choose_in(pane.menu, "Weight histograms")
    assert len(pane.view.bars) == 4
    student.choose_in(pane.menu, "Gradient sizes")
    student.qtbot.waitUntil(lambda: not pane.view.is_working)
    assert 10 ** pane.view.curves["flatten1"].getData()[1][0] == pytest.approx(5)


def test_a_new_layer_has_a_card_and_an_inspector(student):
    open_with_layer(student, Scale())
    student.press("F6")
    student.wait_for_the_end()
    student.click_card("flatten1")
    card, section = student.board.cards["flatten1"], student.window.build.inspector.layer
    assert (card.name, card.summary) == ("Scale", "a flat list of 5")
    picture = student.canvas.mapFromScene(card.picture.sceneBoundingRect()).boundingRect()
    assert_painted(student.canvas.viewport().grab(picture).toImage())
    assert (section.heading.text(), section.help.text()) == ("Scale", "")
    assert section.count.isVisible() and section.count.text() == "5 weights = 5"
    assert "Weight maps" in see_every_view(student, but=[NeuronView])
