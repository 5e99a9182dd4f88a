"""What is kept, put off or made early for the sake of speed must never be out of date."""

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from labapp.data.samples import OFFERED
from labapp.project.work import Work
from labapp.ui.pages.data.page import DataPage
from labapp.ui.state.pacing import Paced


def test_newer_weights_may_wait_but_a_choice_does_not(student, monkeypatch):
    monkeypatch.setattr("labapp.ui.state.pacing.SPACING", 1000)
    document, calls = student.window.document, []
    paced = Paced(student.window, document, lambda: calls.append(document.example))
    document.is_hurrying = True
    for _ in range(3):
        paced.ask()
    assert len(calls) == 1
    student.qtbot.waitUntil(lambda: len(calls) == 2)
    document.choose_row(5)
    paced.ask()
    assert [each.row for each in calls[2:]] == [5]
    document.is_hurrying = False
    paced.ask()
    assert len(calls) == 4


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["penguins", "names"])
def test_the_screen_after_many_frames_is_as_if_drawn_afresh(student, sample):
    window, document = student.window, student.window.document
    document.open(Work.of_sample(sample), None)
    trainer, views = document.work.trainer(), [pane.view for pane in window.build.panes]
    for _ in range(12):
        trainer.run(steps=3)
        document.advance(trainer.checkpoint())
        for _ in range(3):
            QApplication.processEvents()
    for view in views:
        at = view.mapTo(window, view.rect().topLeft())
        area = at.x(), at.y(), view.width(), view.height()
        on_screen = window.screen().grabWindow(window.winId(), *area).toImage()
        if hasattr(view, "_still"):
            view._still = type(view._still)(view)
        afresh = view.grab().toImage()
        assert difference(on_screen, afresh) <= 3, view.title


def difference(first, second):
    """The most by which one colour of one pixel differs, out of 255."""
    images = [each.convertToFormat(QImage.Format.Format_RGB32) for each in (first, second)]
    ours, theirs = (np.frombuffer(each.constBits(), np.uint8).astype(int) for each in images)
    return np.abs(ours - theirs).max()


@pytest.mark.slow
def test_pages_that_are_made_early_outlast_other_data(student):
    window = student.window
    for name in {each.kind: name for name, each in reversed(OFFERED.items())}.values():
        window.document.open(Work.of_sample("shapes" if name == "mnist" else name), None)
        assert len(list(window._stack.prepare())) >= 2 * (len(window.pages) - 1)
        assert window.page is window.build
        window.document.edit("Seed", window.document.project.changed(seed=7))
        window.runner.step_batch()
        window.runner.pause()
    window.document.open(Work.of_sample(), None)
    for page in window.pages:
        assert window.show_page(page).isVisible()
    assert window.show_page(DataPage).workspace.isVisible()
