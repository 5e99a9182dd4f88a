"""Several targets, and a table's reconstruction, through the window."""

import numpy as np
import pytest

from labapp.project.work import Work
from labapp.ui.pages.data.page import DataPage
from labapp.ui.widgets.room import reveal

pytestmark = pytest.mark.slow


def trained_bench(student):
    project = student.document.project
    student.document.edit("Epochs", project.changed(training=project.training.changed(epochs=3)))
    student.train()
    student.press("Ctrl+4")
    return student.window.page.bench


def test_a_second_target_comes_and_goes(student):
    student.document.open(Work.of_sample("penguin-mass"), None)
    page, first = student.window.show_page(DataPage).workspace, student.document.project.data.target
    second = next(each.name for each in page.dataset.columns if each.type == "number")
    student.choose_in(page.more_targets, second)
    student.qtbot.waitUntil(lambda: page.dataset.choice.targets == (first, second))

    bench = trained_bench(student)
    reveal(bench.by_target)
    student.sees_drawing(scores := bench.by_target.view)
    errors = (scores.report.network.values - scores.report.network.answers)[:, 1]
    assert float(scores.cells(second)[2][1]) == pytest.approx(np.abs(errors).mean(), rel=0.01)
    reveal(bench.detail)
    student.choose_in(bench.detail.menu, second)
    student.sees_drawing(residuals := bench.detail.view)
    assert np.sort(residuals.points.data["y"]) == pytest.approx(np.sort(errors), abs=1e-3)
    assert bench.groups.isHidden()

    student.window.show_page(DataPage)
    student.choose_in(page.more_targets, first)
    student.qtbot.waitUntil(lambda: page.dataset.choice.targets == (second,))
    reveal(trained_bench(student).groups)
    student.sees_drawing(bench.groups.view)
    assert bench.by_target.isHidden()


def test_a_table_is_reconstructed_with_or_without_a_label(student):
    page = student.window.show_page(DataPage).workspace
    student.choose(page.task, "The input itself")
    assert page.colour_by.currentText() == "species"
    assert len(page.points.view.plot.key) == 3
    student.choose(page.colour_by, "Nothing")
    student.choose(page.scaling.fields["noise"], "0.2")
    assert (page.dataset.classes, page.dataset.noise) == ((), 0.2)

    bench = trained_bench(student)
    for pane in (bench.answer, bench.overview, bench.detail):
        reveal(pane)
        student.sees_drawing(pane.view)

    student.window.show_page(DataPage)
    student.choose(page.task, "A class")
    assert page.dataset.choice.target == "species"
    assert student.checkpoint is not None
