"""Freezing, switching off, and exploring a network with no data, in the real window."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from labapp.ui.pages.build import VIEWS, BuildPage
from labapp.ui.pages.data.page import DataPage


def open_by_hand(student):
    page = student.window.show_page(DataPage)
    samples = page.gallery.samples
    entry = page.gallery._entries["by-hand"]
    samples.scrollToItem(entry)
    student.click(samples.viewport(), samples.visualItemRect(entry).center())
    student.qtbot.waitUntil(lambda: student.document.project.data.by_hand is not None)
    return page.workspace


def switch(student, id, **switches):
    project = student.document.project
    layer = project.graph.layers[id].changed(**switches)
    student.document.edit("Switch", project.with_graph(project.graph.with_layer(id, layer)))


def test_freezing_mid_run_holds_one_layer_while_the_run_goes_on(student):
    student.click(student.window.build.inspector.layer.more)
    student.start_training()
    student.layer_field("frozen").click()
    before = student.checkpoint
    assert before.step and student.runner.is_running
    student.qtbot.waitUntil(lambda: student.checkpoint.step > before.step + 3)
    np.testing.assert_equal(student.checkpoint.weights["dense1"], before.weights["dense1"])
    assert (student.checkpoint.weights["dense2"]["W"] != before.weights["dense2"]["W"]).any()
    assert student.board.cards["dense1"].summary.startswith("frozen")

    student.document.history.undo()
    assert student.checkpoint.step > before.step
    student.qtbot.waitUntil(
        lambda: bool(
            (student.checkpoint.weights["dense1"]["W"] != before.weights["dense1"]["W"]).any()
        )
    )
    switch(student, "dense1", off=(0, 3, 99), frozen=True)
    assert student.board.cards["dense1"].summary.startswith("frozen · 2 off")
    switch(student, "dense2", frozen=True)
    assert not student.runner.is_running and not student.window.transport.train.isEnabled()
    assert "frozen" in student.window.transport.train.toolTip()


@pytest.mark.slow
def test_with_no_data_every_page_and_view_works_or_says_why_not(student):
    workspace = open_by_hand(student)
    assert student.widths() == [1, 1, 1]
    assert not student.window.transport.train.isEnabled()
    assert "no data" in student.window.transport.train.toolTip()
    for inputs, answer in (
        ("1", "A number"),
        ("1", "2 classes"),
        ("2", "A number"),
        ("10", "4 classes"),
    ):
        student.window.show_page(DataPage)
        student.choose(workspace.form.fields["inputs"], inputs)
        student.choose(workspace.form.fields["classes"], answer)
        assert student.widths()[0] == len(student.document.example.raw) == int(inputs)
        assert student.document.example.answer is not None
        for kind in student.window.pages:
            page = student.window.show_page(kind)
            student.glance()
            page.grab()
            assert not [each.text() for each in page.findChildren(QLabel) if "nan" in each.text()]
        pane = student.window.show_page(BuildPage).panes[0]
        for kind in (each for each in VIEWS if each.suits(student.document.work)):
            pane.choose(kind)
            pane.view.grab()
            assert "Train" not in (pane.view.reason or "")


def test_a_typed_example_and_its_names_are_saved_and_reopened(student, tmp_path):
    workspace = open_by_hand(student)
    student.choose(workspace.form.fields["inputs"], "2")
    student.choose(workspace.form.fields["classes"], "3 classes")
    weights = student.checkpoint.weights
    student.type(workspace.names[0], "hours")
    assert student.checkpoint.weights is weights
    student.type(workspace.names[1], "hours")
    assert "is taken" in student.status and workspace.names[1].text() == "x2"
    student.choose(workspace.true_class, "class 3")
    student.type(workspace.editor.fields[0].box, "35")
    student.type(workspace.editor.fields[1].box, "67")

    files = student.window.files
    assert files.save_to(tmp_path / "mine.lab")
    files.new()
    files.open(tmp_path / "mine.lab")
    example = student.document.example
    assert (example.inputs.tolist(), example.answer) == ([[35, 67]], 2)
    assert student.document.work.dataset.input_names == ["hours", "x2"]
    np.testing.assert_equal(student.checkpoint.weights, weights)


def test_the_chosen_row_is_saved_too(student, tmp_path):
    student.document.choose_row(57)
    student.window.files.save_to(tmp_path / "penguins.lab")
    student.window.files.new()
    student.window.files.open(tmp_path / "penguins.lab")
    assert student.document.example.row == 57
