"""Look inside is complete for a layer and a task that it has never heard of."""

from itertools import pairwise
from typing import Literal

import numpy as np
import pytest

from labapp.design.goal import Goal
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Context, Dense, Embedding, Flatten, Input, Output, Pooling
from labapp.engine.layers.base import WeightedLayer
from labapp.engine.network import Network
from labapp.engine.shapes import Holds
from labapp.project.work import Work
from labapp.tasks import TASKS, Regression
from labapp.teaching.explainers import OUTPUTS
from tests.ui.student import assert_painted
from tests.ui.test_look_inside import Reader, close, redesign
from tests.ui.test_look_inside_sentences import names


class Attention(WeightedLayer):
    """Each word, pixel or feature takes a weighted mean of all of them."""

    title = "Attention"
    takes = Holds.NUMBERS
    kind: Literal["attention"] = "attention"

    def parameter_shapes(self, inputs):
        width = inputs[0][-1] if len(inputs[0]) > 1 else 1
        heads = (2, 2, width)
        return {"Wq": heads, "Wk": heads, "Wv": (width, width), "out_bias": (width,)}

    def initial_weights(self, inputs, random):
        shapes = self.parameter_shapes(inputs).items()
        return {name: random.standard_normal(shape, np.float32) for name, shape in shapes}

    def forward(self, weights, inputs, context):
        shape, width = inputs[0].shape, len(weights["Wv"])
        X = inputs[0].reshape(shape[0], -1, width)
        W = {name: weights[name].reshape(-1, width) for name in ("Wq", "Wk", "Wv")}
        Q, K, V = (X @ each.T for each in W.values())
        shares = np.exp(Q @ K.mT)
        shares /= shares.sum(axis=-1, keepdims=True)
        context.record("shares", shares)

        def backward(upstream, gradients):
            dZ = upstream.reshape(X.shape)
            d_shares = dZ @ V.mT
            d_scores = shares * (d_shares - (shares * d_shares).sum(axis=-1, keepdims=True))
            context.record("score_gradient", d_scores)
            d = {"Wq": d_scores @ K, "Wk": d_scores.mT @ Q, "Wv": shares.mT @ dZ}
            for name in W:
                gradients[name][:] = (d[name].mT @ X).sum(axis=0).reshape(weights[name].shape)
            gradients["out_bias"][:] = dZ.sum(axis=(0, 1))
            return [sum(d[name] @ W[name] for name in W).reshape(shape)]

        return (shares @ V + weights["out_bias"]).reshape(shape), backward

    def formulas(self):
        return (r"Z = \mathrm{softmax}(Q K^T) V + b",)


NETWORKS = {
    "penguins": ([Dense(units=3, activation="tanh")], []),
    "shapes": ([Pooling(mode="average", size=8, stride=8)], [Flatten()]),
    "names": ([Embedding(size=2)], []),
}


def open_with_attention(student, sample):
    """A graph refuses a kind of layer that is not registered, so this one is built unchecked."""
    work, (before, after) = (
        names() if sample == "names" else Work.of_sample(sample),
        NETWORKS[sample],
    )
    layers = {INPUT: Input(), "below": before[0], "attention": Attention()}
    layers |= {each.kind: each for each in (*after, LAST_DENSE)} | {OUTPUT: Output()}
    graph = Graph.model_construct(layers=layers, wires=tuple(Wire(*p) for p in pairwise(layers)))
    student.document.open(work.edited(work.project.with_graph(graph)), None)
    student.document.choose_row(int(work.dataset.split.train[0]))
    return student.document.work, student.document.example


def slopes(loss, array):
    """By finite differences, for each number of an array that `loss` reads."""
    found = np.zeros(array.shape)
    for index in np.ndindex(array.shape):
        for by in (1e-6, -1e-6):
            array[index] += by
            found[index] += loss() / (2 * by)
            array[index] -= by
    return found


def flat(array):
    return array.reshape(-1, array.shape[-1])


@pytest.mark.parametrize("sample", NETWORKS)
@pytest.mark.slow
def test_an_unknown_layer_shows_all_that_it_holds(student, sample):
    work, example = open_with_attention(student, sample)
    network = Network(work.plan, work.checkpoint.weights, np.float64)
    inputs = example.inputs if sample == "names" else example.inputs.astype(float)
    T, weights, recorded = work.task.example_targets(example), network.weights["attention"], {}
    network.forward(inputs, Context(trace=recorded))
    X, Z = recorded["below"]["output"], recorded["attention"]["output"]

    def loss_from(Z):
        dense = network.weights["dense"]
        features = Z if sample == "names" else Z.reshape(1, -1)
        return network.loss.mean(features @ dense["W"].T + dense["b"], T)[0]

    def loss():
        return loss_from(Attention().forward(weights, [X], Context())[0])

    reader = Reader(student)
    page, r = reader.page, "⁽¹⁾" if sample == "shapes" else "⁽²⁾"

    def in_focus(array):
        """The part that a grid of units shows: one word, or one map."""
        if sample == "shapes":
            return array[0, ..., page.stepper.focus.unit % 3]
        return flat(array)[page.stepper.trace.word, :, None]

    assert close(reader.go("shares").grid(), recorded["attention"]["shares"][0])
    assert close(reader.go(f"Z{r}").grid(), in_focus(Z))
    assert page.working.formulas.formulas == Attention().formulas()
    assert close(reader.go(f"∂Z{r}").grid(), in_focus(slopes(lambda: loss_from(Z), Z)))
    assert reader.go("score gradient").grid().shape == recorded["attention"]["shares"][0].shape
    below = work.analysis.names["below"]
    assert close(reader.go(f"→ {below}").grid(), flat(slopes(loss, X)))

    for name, array in weights.items():
        label, gradient = name.replace("_", " "), slopes(loss, array)
        assert close(reader.go(label).grid(), flat(array))
        assert gradient.any() and close(reader.go(f"∂{label}").grid(), flat(gradient))
        grid = page.working.grid
        last = grid.model().index(*np.subtract(flat(array).shape, 1).tolist())
        student.click(grid.viewport(), grid.visualRect(last).center())
        assert close(reader.results(), gradient.flat[-1])
        student.click(page.detail.check)
        assert "They agree" in page.detail.checked.text()
        updated = array - work.project.training.learning_rate * gradient
        assert close(reader.go("Update").grid(), flat(updated))
        assert close(reader.go("Batch").grid()[0, -1], gradient.flat[-1])

    student.type(page.detail.value, "0.625")
    assert student.checkpoint.weights["attention"]["out_bias"][-1] == 0.625
    for chip in page.bar.chips:
        assert_painted(reader.go(chip.text()).page.diagram.picture)


class Copying(Regression):
    """The answer is the example itself, as in an autoencoder."""

    @property
    def goal(self):
        return Goal(self.dataset.input_shape, numbers=self.dataset.input_shape[0])

    def targets(self, rows):
        return self.dataset.inputs(rows), None

    def output_names(self, outputs):
        return self.dataset.input_names

    def example_targets(self, example):
        return example.inputs


def test_an_unknown_task_is_explained_through_its_loss(student, monkeypatch):
    work = Work.of_sample("penguin-mass")
    monkeypatch.delitem(OUTPUTS, Regression)
    monkeypatch.setitem(TASKS, Copying.name, Copying)
    reader = Reader(student)
    redesign(student, Dense(units=2, activation="tanh"), LAST_DENSE, work=work)
    Y, T = reader.go("Loss").grid().T
    assert len(T) > 1 and close(T, student.document.example.inputs[0])
    assert reader.results()[-1] == pytest.approx(((Y - T) ** 2).sum() / 2, rel=2e-3)
    assert not reader.page.example.true_number.isVisible()
    for chip in reader.page.bar.chips:
        assert_painted(reader.go(chip.text()).page)
        for worked_out, shown in reader.retyped_on_a_calculator():
            assert worked_out == pytest.approx(shown, rel=2e-3, abs=2e-3)
