"""An example that the student makes has no true answer until they give one."""

import numpy as np
import pytest

from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.trace import trace_of
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.test import page as testing
from labapp.ui.widgets.room import reveal
from tests.ui.test_pad import SEVEN_IN_A_CORNER, draw


def look_inside(student, work):
    student.document.open(work, None)
    page = student.window.show_page(InsidePage)
    page.stepper.go_to_nearest(lambda step: step.kind == "update")
    return page


def assert_stops_at_the_loss(page):
    stepper = page.stepper
    assert page.working.title.text().endswith("No true answer yet")
    assert {step.phase for step in stepper.steps} == {"Forward"}
    assert not page.working.applying.isVisible() and not page.detail.check.isEnabled()
    assert "∂L" not in page.detail.figures.text()
    for index in range(len(stepper.steps)):
        stepper.go_to(index)
        page.diagram.grab()


def test_a_drawing_is_learnt_from_only_once_its_answer_is_picked(student):
    page = look_inside(student, Work.of_sample("mnist"))
    pad = page.example.editor
    draw(pad.surface, SEVEN_IN_A_CORNER)
    student.qtbot.waitUntil(lambda: student.document.example.row is None)
    assert page.example.true_class.currentIndex() == -1
    assert_stops_at_the_loss(page)
    student.choose(page.example.true_class, "7")
    assert page.stepper.trace.T.argmax() == 7 and pad.sheet.picture.any()
    assert "update" in [step.kind for step in page.stepper.steps]


@pytest.mark.parametrize("sample", ["penguins", "curve"])
@pytest.mark.slow
def test_a_changed_row_does_not_keep_the_rows_answer(student, sample):
    page = look_inside(student, Work.of_sample(sample))
    student.type(page.example.editor.fields[0].box, "0.55")
    fields = page.example.true_number, page.example.true_class
    assert [field.currentText() for field in fields if field.isVisible()] == [""]
    assert_stops_at_the_loss(page)
    with pytest.raises(LabError, match="no true answer"):
        _ = trace_of(student.document.work, student.document.example).updated


@pytest.mark.parametrize("template", ["rnn-tagger", "lstm-tagger"])
@pytest.mark.slow
def test_a_typed_sentence_has_no_tags_until_one_is_clicked(student, template):
    page = look_inside(student, Work.of_sample("names").with_template(template))
    student.type(page.example.editor.line, "Ana met Ravi", enter=False)
    assert_stops_at_the_loss(page)
    page.stepper.change_tag(0)
    assert student.document.example.tags == (1, 0, 0) and page.stepper.trace.loss > 0


@pytest.mark.slow
def test_residuals_and_the_list_both_take_the_truth_from_the_prediction(student):
    student.window.files.open_sample("penguin-mass")
    student.press("F6")
    student.wait_for_the_end()
    bench = student.window.show_page(testing.TestPage).bench
    model, view = bench.examples.model, bench.detail.view
    reveal(bench.detail)
    student.qtbot.waitUntil(lambda: view.reason is None, timeout=20_000)
    reveal(bench.examples)
    student.qtbot.waitUntil(lambda: len(model.rows) > 0, timeout=20_000)
    row, column = int(model.rows[0]), model.columns[3]
    result = student.document.moment.predictions(np.array([row]))
    residual = (result.values - result.answers).item()
    assert view.points.data["y"][view.rows == row] == pytest.approx([residual], rel=1e-3)
    listed = float(column.text(row).replace("−", "-").replace(",", ""))
    assert listed == pytest.approx(residual, rel=1e-3)
    assert (column.heading, view.plot.left.title) == ("predicted − true", "predicted − true (g)")
