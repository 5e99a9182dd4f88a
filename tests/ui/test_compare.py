import gc
import threading
import tracemalloc

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from labapp.background import Job
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.state import undo
from labapp.ui.views.curves import LossView


def set_training(student, **settings):
    project = student.document.project
    student.document.edit("Set", project.changed(training=project.training.changed(**settings)))


def run_with(student, **settings):
    student.runner.reset()
    set_training(student, **{"epochs": 3} | settings)
    student.train()


def runs(student):
    return student.document.runs.log.runs


def choose(student, page, title):
    grid = page.runs.grid
    row = [run.title for run in grid.cells.table.runs].index(title)
    student.click(grid.viewport(), grid.visualRect(grid.cells.index(row, 1)).center())


def start_sweep(student, values):
    page = student.window.show_page(ComparePage)
    student.choose(page.vary.seeds, "1 seed")
    student.type(page.vary.values, values, enter=False)
    student.click(page.vary.start)
    return page


def test_one_record_for_each_run_and_undo_loses_none(student):
    run_with(student)
    student.train()
    student.press("Alt+Left")
    student.train()
    assert [run.facts.epochs for run in runs(student)] == [6]
    student.runner.reset()
    loss = student.window.findChild(LossView)
    assert loss.faint_curves["train"].getData()[0][-1] == 6
    set_training(student, epochs=100_000)
    student.start_training()
    student.document.edit("Seed", student.document.project.changed(seed=1))
    assert len(runs(student)) == 2
    assert 0 < runs(student)[1].facts.epochs < 100_000
    while student.document.history.canUndo():
        student.press("Ctrl+Z")
    assert len(runs(student)) == 2


def test_runs_are_drawn_sorted_named_deleted_and_saved(student, tmp_path):
    page = student.window.show_page(ComparePage)
    assert "Press Train" in page.overlay.reason
    for rate in (0.3, 0.001):
        run_with(student, learning_rate=rate)
    grid = page.runs.grid
    assert len(page.overlay.curves) == 2
    heading = grid.horizontalHeader()
    student.click(heading.viewport(), QPoint(heading.sectionViewportPosition(3) + 20, 8))
    assert [row[3].text for row in grid.cells.table.rows] == ["0.3", "0.001"]
    student.click(page.chips["score"])
    first = runs(student)[0]
    assert np.array_equal(page.overlay.curves[first].getData()[1], first.curve("held_out_score"))
    grid.cells.setData(grid.cells.index(1, 0), 0, Qt.ItemDataRole.CheckStateRole)
    assert [text for text, _ in page.overlay.plot.key] == ["Run 1"]
    choose(student, page, "Run 1")
    student.click(page.runs.buttons["Rename"])
    student.type(grid.findChild(QLineEdit), "<b>fast")
    student.qtbot.waitUntil(lambda: grid.cells.table.runs[0].title == "<b>fast")
    student.click(page.runs.buttons["Pin"])
    student.click(page.runs.buttons["Delete"])
    assert len(runs(student)) == 1
    student.press("Ctrl+Z")
    student.will_name(tmp_path / "runs.csv")
    student.click(page.runs.save)
    assert "<b>fast,accuracy" in (tmp_path / "runs.csv").read_text("utf-8")
    assert student.window.files.save_to(tmp_path / "a.lab")
    student.window.files.open(tmp_path / "a.lab")
    assert [(run.title, run.facts.pinned) for run in runs(student)] == [
        ("<b>fast", True),
        ("Run 2", False),
    ]
    assert not student.document.is_modified
    student.train()
    assert len(runs(student)) == 2


def test_restoring_trains_again_to_the_same_weights_and_undoes(student):
    run_with(student, learning_rate=0.2)
    weights = student.document.work.network().parameters
    for _ in range(5):
        run_with(student, learning_rate=0.01)
    page = student.window.show_page(ComparePage)
    page.runs.grid.scrollToBottom()
    choose(student, page, "Run 1")
    student.will_answer("Yes")
    student.click(page.runs.buttons["Restore"])
    assert np.array_equal(student.document.work.network().parameters, weights)
    assert len(runs(student)) == 6
    student.press("Ctrl+Z")
    assert student.document.project.training.learning_rate == 0.01


def test_a_sweep_offers_its_best_value(student):
    set_training(student, epochs=4)
    page = start_sweep(student, "0,00001 0,3 1000000")
    student.qtbot.waitUntil(lambda: page.vary.sweeper.worker is None, timeout=20_000)
    assert len(page.spread.dots.data) == 10
    assert page.conclusion.text.text().startswith("0.3 did best")
    student.click(page.conclusion.use)
    assert student.document.project.training.learning_rate == 0.3


def test_a_cancelled_sweep_keeps_its_runs_and_none_outlives_its_project(student):
    page = student.window.show_page(ComparePage)
    student.choose(page.vary.setting, "Epochs")
    start_sweep(student, "1 9000000")
    student.qtbot.waitUntil(lambda: page.spread.sweep is not None)
    student.click(page.vary.cancel)
    assert page.spread.sweep.extent() == "1 of 10 runs"
    start_sweep(student, "1 9000000")
    student.will_answer("Discard")
    student.window.files.new()
    student.qtbot.waitUntil(
        lambda: not any(isinstance(each, Job) for each in threading.enumerate())
    )
    assert page.spread.sweep is None
    start_sweep(student, "1 9000000")  # the fixture sees that closing the window ends it


def test_a_cross_validation_is_current_until_the_project_changes(student):
    set_training(student, epochs=2)
    page = student.window.show_page(ComparePage)
    student.choose(page.folds.count, "3 folds")
    student.click(page.folds.start)
    student.qtbot.waitUntil(page.fold_conclusion.isVisible, timeout=20_000)
    assert len(page.fold_view.dots["network"].data) == 4  # with the mean
    assert "linear model" in page.fold_view.dots
    assert page.fold_conclusion.text.text().startswith("Mean accuracy")
    assert not page.fold_conclusion.outdated.isVisible()
    set_training(student, epochs=9_000_000)
    student.qtbot.waitUntil(page.fold_conclusion.outdated.isVisible)
    student.click(page.folds.start)
    student.click(page.folds.cancel)
    student.document.history.undo()
    student.qtbot.waitUntil(page.fold_conclusion.outdated.isHidden)
    assert len(student.document.runs.log.cross_validations) == 1


def test_old_undo_steps_give_up_their_weights(student, monkeypatch):
    monkeypatch.setattr(undo, "UNDO_BYTES", 0)
    for _ in range(7):
        run_with(student)
    steps = []
    while student.document.history.canUndo():
        student.document.history.undo()
        steps.append(student.checkpoint.step)
    assert steps[0] > 0
    assert steps[-1] == 0
    assert len(runs(student)) == 7


@pytest.mark.slow
def test_a_hundred_mnist_runs_stay_small(student, tmp_path):
    document, sizes = student.document, []
    student.window.files.open_sample("mnist")
    document.replace("Template", document.work.with_template("mnist-mlp"))
    student.window.show_page(ComparePage)
    tracemalloc.start()
    for _ in range(2):
        for _ in range(50):
            student.runner.reset()
            trainer = document.work.trainer()
            trainer.run(1)
            document.advance(trainer.checkpoint())
        student.qtbot.waitUntil(lambda: not any(r.scoring for r in runs(student)), timeout=90_000)
        student.window.files.save_to(tmp_path / "a.lab")
        gc.collect()
        sizes.append((tracemalloc.get_traced_memory()[0], (tmp_path / "a.lab").stat().st_size))
    tracemalloc.stop()
    assert len(runs(student)) == 100
    assert (np.array(sizes[1]) < 1.1 * np.array(sizes[0])).all()
