from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from labapp.project.work import Work
from labapp.tasks.class_scores import F1
from labapp.tasks.scoring import evaluate
from labapp.ui.kinds.tables.importance import ImportanceView
from labapp.ui.pages.test import examiner, page
from labapp.ui.pages.test.ranking import PrecisionRecallView, RocView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import is_within_reach, reveal
from tests.tasks.rare import rare_work, trained
from tests.ui.student import LEFT, PLAIN


def open_threshold(student, work):
    student.document.open(work, None)
    bench = student.window.show_page(page.TestPage).bench
    reveal(bench.threshold)
    student.qtbot.waitUntil(lambda: bench.threshold.view.reason is None)
    QApplication.processEvents()
    return bench, bench.threshold.view


def place_of(view, value):
    return view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(value, 0)))


def scored(work, part="held_out"):
    return evaluate(work.network(), work.task, work.dataset.split.part(part))


def test_a_drag_is_followed_everywhere_and_undoes_in_one_step(student):
    work, document = trained(rare_work()), student.document
    bench, view = open_threshold(student, work)
    before = view.confusion.confusion.counts
    with mock.patch.object(examiner, "evaluate", side_effect=AssertionError):
        QTest.mousePress(view, LEFT, PLAIN, place_of(view, 0.5))
        for value in (0.6, 0.8):
            QTest.mouseMove(view, place_of(view, value))
        during = view.confusion.confusion.counts
        QTest.mouseRelease(view, LEFT, PLAIN, place_of(view, 0.8))
    said = scored(document.work)
    assert document.project.threshold == 0.8 and student.checkpoint is work.checkpoint
    assert during[:, 1].sum() == np.sum(said.values[:, 1] >= 0.8) < before[:, 1].sum()
    assert F1.named(F1.value(said)) in view.plot.key[0][0]
    assert student.window.status.score.text().endswith(f"balanced accuracy {said.score:.1%}")
    assert "held-out rows, which flatters" in bench.scores.view.words
    assert document.runs.log.scored().runs[-1].score.value == said.score
    document.history.undo()
    assert (view.confusion.confusion.counts == before).all() and not document.history.canUndo()
    assert document.runs.log.scored().runs[-1].score.value == scored(work).score


@pytest.mark.slow
def test_typing_keys_and_the_curves(student):
    bench, view = open_threshold(student, trained(rare_work()))
    document = student.document
    for typed in ("30%", "7", "high"):
        student.type(bench.threshold.field, typed)
        assert document.project.threshold == 0.3 and bench.threshold.field.currentText() == "0.3"
    view.setFocus()
    for keys in ("Right", "Right", "Shift+Left"):
        student.press(keys)
    assert document.project.threshold == 0.319 and document.history.count() == 2
    reveal(bench.ranking)
    said = scored(document.work)
    for kind, axis in ((RocView, 1), (PrecisionRecallView, 0)):
        student.click(bench.ranking.buttons[kind])
        student.sees_drawing(bench.ranking.view)
        assert bench.ranking.view.dot.getData()[axis] == said.right[said.answers == 1].mean()
    document.open(Work.of_sample(), None)
    assert not is_within_reach(bench.threshold) and not is_within_reach(bench.ranking)


@pytest.mark.slow
def test_picking_uses_validation_rows_and_asks_before_it_makes_them(student):
    work, document = trained(rare_work(rows=1000)), student.document
    bench, _ = open_threshold(student, work)
    student.choose_in(bench.threshold.picks, "Best F1")
    box = bench.threshold.findChild(QMessageBox)
    assert student.checkpoint is work.checkpoint
    student.click(next(each for each in box.buttons() if each.text() == "Set rows aside"))
    student.train()
    student.choose_in(bench.threshold.picks, "Best F1")
    said = scored(document.work, "validation")
    others = (said.decided_by(said.task.with_policy(threshold=t)) for t in said.values[:, 1])
    assert F1.value(said) == max(map(F1.value, others))
    assert bench.threshold.origin.text() == "Picked on validation rows"
    student.choose_in(bench.threshold.picks, "Recall of at least", "80%")
    said = scored(document.work, "validation")
    found = said.right[said.answers == 1]
    assert found.mean() >= 0.8 and document.project.threshold_source == "validation"
    assert f"finds {found.sum()} of the {len(found)} cases" in student.window.status.message.text()
    student.type(bench.threshold.field, "0.025041")
    QApplication.processEvents()
    field = bench.threshold.field.lineEdit()
    assert field.fontMetrics().horizontalAdvance(field.text()) < field.width()
    assert (
        f"{len(document.work.dataset.split.held_out)} held-out rows"
        in bench.threshold.view.origin()
    )


def test_another_setting_for_a_finished_run_points_to_reset(student):
    document, message = student.document, student.window.status.message
    document.open(trained(rare_work()), None)
    for change, is_told in (({"class_weights": "none"}, True), ({"epochs": 9}, False)):
        training = document.project.training.changed(**change)
        document.edit("Change", document.project.changed(training=training))
        assert ("Reset first" in message.text()) == is_told


@pytest.mark.slow
def test_feature_importance_follows_the_threshold(student):
    bench, _ = open_threshold(student, trained(rare_work()))
    (pane,) = (each for each in bench.findChildren(Pane) if type(each.view) is ImportanceView)
    reveal(pane)
    view = pane.view
    student.qtbot.waitUntil(lambda: view.falls.is_current)
    assert view.falls.result.any()
    bench.threshold.threshold.set(0)  # every row gets one answer, so no feature matters
    student.qtbot.waitUntil(lambda: view.falls.is_current)
    assert not view.falls.result.any()
