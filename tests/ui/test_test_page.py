import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from labapp.data.split import Split
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import make_table
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.ui.files.predict_dialog import PredictDialog
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.pages.test import page as module
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import reveal
from tests.training.runs import trained, with_settings
from tests.ui.legibility import faults, texts_in
from tests.ui.test_views import TABLES


def settle(student, page):
    examiner = page.examiner
    student.qtbot.waitUntil(lambda: examiner.report.is_current and examiner.baselines.is_current)


def visit(student, work=None, epochs=3):
    work = work or student.document.work
    student.document.open(trained(with_settings(work, epochs=epochs)) if epochs else work, None)
    page = student.window.show_page(module.TestPage).bench
    settle(student, page)
    return page


def work_on(cells, **split):
    table = make_table("table", cells)
    choice = TableChoice.proposed(table, "y").with_features(table, set(cells))
    return Work.start(table, choice.changed(split=choice.split.changed(**split)))


def held_out(work):
    return evaluate(work.network(), work.task, work.dataset.split.held_out)


def test_the_score_follows_training_and_stands_beside_the_baselines(student):
    page = visit(student, epochs=0)
    view = page.scores.view
    assert "untrained" in view.words
    student.start_training()
    student.qtbot.waitUntil(lambda: "untrained" not in view.words)
    assert student.runner.is_running
    student.runner.pause()
    settle(student, page)
    assert view.words.startswith(f"{held_out(student.document.work).right.sum()} of 102.")
    assert {"commonest class", "nearest class average", "linear model"} < set(view.lines)


def test_a_cell_lists_its_examples_and_a_click_chooses_one_everywhere(student):
    page = visit(student, epochs=0)
    dataset, result = student.document.work.dataset, held_out(student.document.work)
    true, said = result.answers[~result.right][0], result.guesses[~result.right][0]
    view, table, model = page.overview.view, page.examples.table, page.examples.model
    student.click(view, view.grid(dataset).cell(true, said).center().toPoint())
    assert set(model.rows) == set(result.rows[(result.answers == true) & (result.guesses == said)])
    student.click(table.viewport(), table.visualRect(model.index(0, 1)).center())
    assert student.document.example.row == model.rows[0]
    bill = dataset.columns[0].cell(model.rows[0])
    assert model.index(0, 4).data() == page.try_it.editor.fields[0].box.text() == bill

    student.choose(page.examples.lists, "Disagrees with commonest class")
    assert set(model.rows) == set(result.rows[result.guesses != 0])


def test_the_list_keeps_its_place_while_the_weights_change(student):
    page = visit(student, work_on(TABLES["a curve"]))
    reveal(page.examples)
    bar = page.examples.table.verticalScrollBar()
    student.qtbot.waitUntil(lambda: bar.maximum() > 10)
    bar.setValue(10)
    student.press("F6")
    student.wait_for_the_end()
    settle(student, page)
    student.glance()
    assert bar.value() == 10


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.slow
def test_every_pane_draws_for_any_table(student, name):
    page = visit(student, work_on(TABLES[name]))
    for pane in filter(Pane.offered, page.findChildren(Pane)):
        reveal(pane)
        student.qtbot.waitUntil(lambda view=pane.view: view.reason is None)
        picture = pane.picture()
        assert len(np.unique(np.frombuffer(picture.constBits(), np.uint32))) > 20
        pane.view.describe(QPointF(pane.view.rect().center()), student.document.moment)


def test_a_class_that_training_never_met_has_a_row_but_no_column(student):
    cells = {"a": np.arange(40) / 3, "y": ["x", "z"] * 18 + ["late"] * 4}
    page = visit(student, work_on(cells, method="order"))
    reveal(page.overview)
    grid = page.overview.view.grid(student.document.work.dataset)
    assert (len(grid.down), len(grid.across)) == (3, 2)
    assert "never met late" in page.overview.view.describe(
        grid.cell(2, 0).center(), student.document.moment
    )


def test_it_says_why_there_is_no_score(student):
    page = visit(student)
    student.document.open(work_on(TABLES["a curve"], held_out=0), None)
    assert "No rows are held out" in page.scores.view.reason
    project = student.document.project
    student.document.edit("Break", project.with_graph(project.graph.changed(wires=())))
    reveal(page.examples)
    assert "cannot run" in page.examples.reason.text()
    assert not page.predict.button.isEnabled()


def test_typing_sliding_and_picking_make_the_chosen_example(student):
    editor = visit(student, work_on(TABLES["categories"])).try_it.editor
    student.type(editor.fields[0].box, "1,5")
    student.choose(editor.fields[1].box, "green")
    QTest.keyClick(editor.fields[2].slider, Qt.Key.Key_End)
    example, dataset = student.document.example, student.document.work.dataset
    assert example.row is None and example.raw[:2] == (1.5, "green")
    highest = dataset.columns[2].numbers[dataset.split.train].max()
    assert example.raw[2] == pytest.approx(highest, abs=0.1)
    student.type(editor.fields[0].box, "tall")
    assert editor.error.text() == "“tall” is not a number."
    assert student.document.example is example


def test_looks_are_counted_saved_and_never_taken_back(student, tmp_path):
    document, seal = student.document, visit(student).seal
    student.click(seal.seal)
    assert len(document.work.dataset.split.sealed) and not seal.reveal.isEnabled()
    student.train()
    document.mark_saved(document.work, tmp_path / "a.lab")
    assert "%" not in seal.words.text()
    student.click(seal.reveal)
    assert "of 51." in seal.words.text() and document.is_modified
    student.press("F6")
    student.wait_for_the_end()
    assert "%" not in seal.words.text()
    student.click(seal.reveal)
    student.runner.reset()
    student.click(seal.seal)
    student.click(seal.seal)
    assert seal.looks.text() == "2 looks so far"
    while document.history.canUndo():
        document.history.undo()
    lab_file.save(document.whole_work(), tmp_path / "a.lab")
    assert lab_file.load(tmp_path / "a.lab").runs.looks_at(document.work.dataset) == 2
    document.replace("Open data", work_on(TABLES["a curve"]))
    assert document.runs.log.looks_at(document.work.dataset) == 0
    document.replace("Open sample", Work.of_sample())
    assert document.runs.log.looks_at(document.work.dataset) == 2


@pytest.mark.parametrize("name", ["out.csv", "new.csv"])
def test_predicting_a_file_shows_its_notes_and_spares_the_input(student, tmp_path, name):
    page = visit(student, work_on(TABLES["categories"]))
    source, text = tmp_path / "new.csv", "a,colour,c\n1,red,1\n2,pink,8\n"
    source.write_text(text)

    def save(dialog):
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / name))
        dialog.accept()

    said = []

    def confirm(dialog):
        student.when_asked(QFileDialog, save)
        student.click(dialog.save)
        said.append(student.read_message() if dialog.isVisible() else dialog.notes.text())
        dialog.reject()

    student.will_name(source)
    student.when_asked(PredictDialog, confirm)
    student.click(page.predict.button)
    (message,) = said
    assert source.read_text() == text
    if name == source.name:
        assert "would overwrite new.csv" in message
    else:
        assert "training never met" in message
        assert len(list(csv.reader((tmp_path / name).read_text().splitlines()))) == 3


def test_dragging_a_slider_moves_the_answer(student):
    slider = visit(student).try_it.editor.fields[0].slider
    document = student.document
    before = document.moment.answer_to(document.example)
    handle = QPoint(8 + (slider.width() - 16) * slider.value() // 200, slider.height() // 2)
    student.drag(handle, handle + QPoint(70, 0), slider)
    assert document.example.raw[0] > 48
    assert not np.allclose(document.moment.answer_to(document.example), before)


def test_the_row_editor_needs_no_rows(student):
    page, document = visit(student), student.document
    old, none = document.work.dataset, np.zeros(0, int)
    table = make_table("empty", {each.name: np.zeros(0) for each in old.table.columns})
    page.hide()
    dataset = TableDataset(table, old.choice, Split(*[none] * 5), old.encoder)
    document.work = replace(document.work, dataset=dataset)
    document.example = dataset.typed_example([None] * 4)
    editor = RowEditor(document)
    editor.show()
    editor.fields[0].slider.setValue(150)
    editor.hide()
    assert document.example.raw[0] > old.encoder.features[0].fill


def test_the_score_and_the_trial_stay_while_the_details_take_turns(student):
    page = visit(student, epochs=0)
    student.window.resize(1280, 640)
    for detail in (each for each in page.details() if each is not page.by_target):
        reveal(detail)
        student.qtbot.waitUntil(lambda shown=detail: shown.height() > 380)
        assert [each for each in page.details() if each.isVisible()] == [detail]
        assert page.scores.isVisible() and page.try_it.isVisible() and page.answer.isVisible()
    student.window.resize(1920, 1040)
    student.qtbot.waitUntil(lambda: sum(each.isVisible() for each in page.details()) == 4)


def test_the_decision_map_comes_first_when_it_is_the_whole_picture(student):
    page = visit(student, epochs=0)
    assert page.overview.isVisible() and not page.map.isVisible()
    visit(student, work_on({"a": np.arange(40) / 3, "b": np.arange(40) % 7, "y": ["x", "z"] * 20}))
    student.qtbot.waitUntil(page.map.isVisible)


def test_thirty_long_class_names_stay_whole_and_get_a_key(student):
    names = [f"Penguin of the colony at cape {k}" for k in range(30)]
    page = visit(student, work_on({"a": np.arange(300) / 3, "y": names * 10}), epochs=0)
    for pane in (page.overview, page.detail, page.examples):
        reveal(pane)
        student.glance()
        assert not faults(pane, names)
    reveal(page.overview)
    written = {text.words for text in texts_in(page.overview)}
    first = page.overview.view.grid(student.document.work.dataset).down[0]
    assert f"[{first + 1}]" in written
