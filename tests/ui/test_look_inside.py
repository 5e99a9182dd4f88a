"""The numbers are read from the widgets, and checked against plain NumPy written out here."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Activation, Basis, Dense, Dropout, Output
from labapp.project import editing
from labapp.project.work import Work
from labapp.teaching.explainers.explanation import Focus
from labapp.ui.pages.inside import InsidePage
from tests.ui.student import assert_painted


class Reader:
    def __init__(self, student):
        self.student, self.page = student, student.window.show_page(InsidePage)

    def go(self, label):
        self.student.click(next(chip for chip in self.page.bar.chips if chip.text() == label))
        return self

    def grid(self):
        model = self.page.working.grid.model()
        rows, columns = range(model.rowCount()), range(model.columnCount())
        return np.array([[as_float(model.index(r, c).data()) for c in columns] for r in rows])

    def results(self):
        pieces = (piece for line in self.page.working.equations.lines for piece in line)
        return [as_float(piece.text) for piece in pieces if piece.style == "result"]

    def retyped_on_a_calculator(self):
        """Each line of working as (what its figures come to, the result that it shows)."""
        return retyped(self.page.working.equations.lines)

    def set_weight(self, focus, value):
        self.page.stepper.choose(focus)
        self.student.type(self.page.detail.value, str(value))


def retyped(lines):
    for line in lines:
        text = " ".join(piece.text for piece in line[:-1] if piece.style != "latex")
        if line[-1].style == "result" and text and "GELU" not in text:
            for old, new in zip(
                "−·[]²½=σ∞", ("-", "*", "(", ")", "**2", "0.5", "", "sig", "inf"), strict=True
            ):
                text = text.replace(old, new)
            known = {name: getattr(np, name) for name in ("exp", "tanh", "sin", "cos", "inf")}
            yield eval(text, known | {"ln": np.log, "sig": sigmoid}), as_float(line[-1].text)


def as_float(text):
    return float(text.replace("−", "-").replace("=", "").replace("∞", "inf") or "nan")


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def close(shown, expected):
    return np.allclose(shown, expected, rtol=6e-4, atol=1e-9)


def redesign(student, *layers, output=None, work=None):
    work = work or student.document.work
    graph = Graph.chain(*layers, output=output or work.task.goal.usual_output)
    student.document.open(work.edited(work.project.with_graph(graph)), None)


@pytest.mark.parametrize(
    ("function", "target"),
    [
        ("softmax", "species"),
        ("sigmoid", "sex"),
        ("sigmoid-squared", "sex"),
        ("linear", "body_mass_g"),
    ],
)
def test_every_displayed_number_of_a_penguin_through_to_the_update(student, function, target):
    work = student.document.work
    choice = work.project.data.with_target(work.dataset.table, target)
    work = work.with_data(
        choice.with_features(work.dataset.table, {*choice.features} - {"species"})
    )
    redesign(
        student,
        Dense(units=3, activation="tanh"),
        LAST_DENSE,
        output=Output(function=function),
        work=work,
    )
    dataset, train = work.dataset, work.dataset.split.train
    student.document.choose_row(row := int(train[7]))
    first, second = (student.checkpoint.weights[id] for id in ("dense1", "dense2"))
    W1, b1, W2, b2 = (each[name].astype(float) for each in (first, second) for name in "Wb")

    table = np.column_stack(
        [dataset.table.column(name).numbers for name in dataset.choice.features]
    )
    X = (table[row] - table[train].mean(axis=0)) / table[train].std(axis=0)
    a1 = W1 @ X + b1
    Z1 = np.tanh(a1)
    a2 = W2 @ Z1 + b2
    answers = dataset.table.column(target)
    if function == "softmax":
        Y, T = np.exp(a2) / np.exp(a2).sum(), np.eye(3)[answers.codes[row]]
        loss = -np.log(Y @ T)
    elif function == "linear":
        Y, T = (
            a2,
            (answers.numbers[[row]] - answers.numbers[train].mean()) / answers.numbers[train].std(),
        )
    else:
        Y, T = sigmoid(a2), answers.codes[[row]]
        loss = -np.log(np.where(T, Y, 1 - Y))
    if function in ("linear", "sigmoid-squared"):
        loss = (Y - T) ** 2 / 2
    delta2 = (Y - T) * (Y * (1 - Y) if function == "sigmoid-squared" else 1)
    delta1 = (1 - Z1**2) * (W2.T @ delta2)
    gradient1, gradient2 = np.outer(delta1, [*X, 1]), np.outer(delta2, [*Z1, 1])
    new1, new2 = np.c_[W1, b1] - 0.03 * gradient1, np.c_[W2, b2] - 0.03 * gradient2

    reader = Reader(student)
    assert close(reader.go("Raw").grid()[:, 0], table[row])
    assert close(reader.go("X").grid()[:, -1], X)
    assert close(reader.go("a⁽¹⁾").grid(), np.c_[W1, b1])
    assert close(reader.go("Z⁽¹⁾").grid(), np.c_[a1, Z1])
    assert close(reader.go("Y").grid()[:, [0, -1]], np.c_[a2, Y])
    assert close(reader.go("Loss").results()[-1], loss)
    assert close(reader.go("δ⁽²⁾").grid(), np.c_[Y, T, delta2])
    assert close(reader.go("∂W⁽²⁾").grid(), gradient2)
    assert close(reader.go("Update").grid(), new2)
    assert close(reader.go("δ⁽¹⁾").grid()[:, -1], delta1)
    assert close(reader.go("∂W⁽¹⁾").grid(), gradient1)
    assert close(reader.go("Update").grid(), new1)

    before = student.checkpoint
    student.click(reader.page.working.applying.apply)
    assert close(reader.go("a⁽¹⁾").grid(), new1) and close(reader.go("a⁽²⁾").grid(), new2)
    student.press("Ctrl+Z")
    assert student.checkpoint is before
    for chip in reader.page.bar.chips:
        for worked_out, shown in reader.go(chip.text()).retyped_on_a_calculator():
            assert worked_out == pytest.approx(shown, rel=2e-3, abs=1e-3)


@pytest.mark.parametrize(
    "layers",
    [
        [
            Dense(units=40, activation="sigmoid"),
            Dropout(),
            Dense(units=12, activation="leaky-relu"),
        ],
        [
            Activation(),
            Dense(activation="none"),
            Activation(activation="tanh"),
            Dense(activation="none"),
        ],
        [
            Basis(),
            Dense(units=3, bias=False, off=(1,)),
            Basis(),
            Dense(activation="gelu", frozen=True),
        ],
    ],
)
@pytest.mark.slow
def test_the_working_adds_up_for_other_networks(student, layers):
    redesign(student, *layers, LAST_DENSE)
    reader, lines = Reader(student), 0
    while reader.page.bar.next.isEnabled():
        student.press("Right")
        assert_painted(reader.page.diagram.picture)
        for worked_out, shown in reader.retyped_on_a_calculator():
            assert worked_out == pytest.approx(shown, rel=2e-3, abs=2e-3)
            lines += 1
    assert lines > 10


def test_a_held_out_row_never_changes_a_weight(student):
    applying = Reader(student).go("Update").page.working.applying
    assert not applying.apply.isVisible()
    student.click(applying.other_row)
    assert student.document.example.row in student.document.work.dataset.split.train
    assert applying.apply.isVisible()


def test_a_held_out_row_stays_held_out_with_another_answer(student):
    reader = Reader(student)
    reader.page.example.true_class.chosen.emit(2)
    assert student.document.example.answer == 2
    assert not reader.go("Update").page.working.applying.apply.isVisible()


def test_a_batch_is_the_mean_of_its_examples(student):
    reader = Reader(student).go("Batch")
    assert len(reader.grid()) == 16
    assert reader.results() == [pytest.approx(reader.grid()[:, 1].mean(), abs=1e-4)]


def test_dragging_a_line_changes_its_weight_as_one_step_to_undo(student):
    picture = Reader(student).page.diagram.picture
    picture.grab()
    before = student.checkpoint
    start = picture.diagram.lines[0].center().toPoint()
    student.drag(start, start - QPoint(0, 80), picture)
    change = student.checkpoint.weights["dense1"]["W"] - before.weights["dense1"]["W"]
    assert change[0, 0] == pytest.approx(1, abs=0.01) and np.count_nonzero(change) == 1
    student.press("Ctrl+Z")
    assert student.checkpoint is before


def test_weights_set_by_hand_are_not_called_random(student):
    Reader(student).set_weight(Focus("dense1", 0, 0), 1.5)
    assert "weights that you have set" in student.window.status.message.text()


def test_the_biases_of_the_first_network_are_not_cut_off(student):
    grid = Reader(student).go("Update").page.working.grid
    grid.setFixedWidth(grid.verticalHeader().width() + 400)
    assert grid.model().columnCount() == 5
    assert grid.horizontalHeader().length() <= grid.viewport().width()


def test_one_neuron_with_hours_and_marks(student):
    work = Work.of_sample("pass-fail")
    work = work.with_data(work.project.data.changed(scaling="none"))
    redesign(student, LAST_DENSE, output=Output(function="sigmoid"), work=work)
    reader = Reader(student)
    for index, value in enumerate(("35", "67")):
        student.type(reader.page.example.editor.fields[index].box, value)
    for source, value in ((None, -6), (0, 0.1), (1, 0.05)):
        reader.set_weight(Focus("dense1", 0, source), value)
    assert reader.go("a⁽¹⁾").results() == [0.85]
    assert close(reader.go("Y").results(), sigmoid(0.85))
    student.choose(reader.page.example.true_class, student.document.work.dataset.classes[1])
    student.click(reader.page.detail.check)
    assert "They agree" in reader.page.detail.checked.text()


def test_composed_relus_give_two_and_then_three(student):
    student.document.open(Work.of_sample("by-hand"), None)
    reader = Reader(student)
    student.type(reader.page.example.editor.fields[0].box, "2")
    for id, weight, bias in (("dense1", 1, 0), ("dense2", 2, -1)):
        reader.set_weight(Focus(id, 0, 0), weight)
        reader.set_weight(Focus(id, 0), bias)
    student.choose(reader.page.detail.activation, "ReLU")  # the typed weights outlast this
    assert (reader.go("Z⁽¹⁾").results(), reader.go("Z⁽²⁾").results()) == ([2], [3])

    student.type(reader.page.example.editor.fields[0].box, "0.5")
    student.type(reader.page.example.true_number, "1")
    student.click(reader.page.detail.check)
    assert "kink" in reader.page.detail.checked.text()


def test_repeated_steps_move_four_outputs_toward_the_target(student):
    table = make_table(
        "four", {"a": np.arange(40.0) % 7, "b": np.arange(40.0) % 3, "y": list("wxyz") * 10}
    )
    work = Work.start(table, TableChoice.proposed(table, "y"), "tiny")
    student.document.open(work, None)
    student.document.choose_example(work.dataset.typed_example((1.0, 2.0), answer=2))
    reader = Reader(student).go("Update")
    applying = reader.page.working.applying
    student.type(applying.rate.fields["learning_rate"], "0.3")
    for _ in range(4):
        student.click(applying.apply)
    losses = [float(each) for each in re.findall(r"\d+\.\d+", applying.losses.text())]
    assert len(losses) == 6 and losses == sorted(losses, reverse=True)
    Y, T = reader.go("Loss").grid().T
    assert list(T) == [0, 0, 1, 0] and Y[2] > 0.8


def test_arrows_do_nothing_while_the_network_cannot_run(student):
    document = student.document
    document.edit(
        "Delete", editing.delete(document.project, [], list(document.project.graph.wires))
    )
    page = student.window.show_page(InsidePage)
    page.setFocus()
    student.press("Left")
    assert page.stepper.steps == []
