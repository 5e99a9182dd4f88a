import numpy as np
import pytest
from PySide6.QtCore import Qt

from labapp.project.work import Work
from labapp.ui.files.predict_dialog import PredictDialog
from labapp.ui.pages.test.examples import ExampleTable
from labapp.ui.widgets.room import reveal
from tests.ui.student import painted
from tests.ui.test_test_page import held_out, visit, work_on

pytestmark = pytest.mark.slow
SIZES = np.arange(80) * 37 % 101 / 10
CELLS = {"size": SIZES, "y": (SIZES > 5).astype(int)}


def preview(student, path):
    visit(student, work_on(CELLS), epochs=50)
    dialog = PredictDialog(student.window, student.document, path)
    dialog.read()
    dialog.show()
    return dialog


def headings(dialog):
    return [each.heading for each in dialog.model.columns]


def test_a_workbooks_second_sheet_becomes_a_submission(student, tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for line in [("a", "b"), *((n, n / 7) for n in range(9))]:
        book.active.append(line)
    sheet = book.create_sheet("test")
    for line in [("Id", "size", "y"), (892.0, 0.55, 0), (893.0, 9.55, 1)]:
        sheet.append(line)
    book.save(tmp_path / "new.xlsx")
    dialog = preview(student, tmp_path / "new.xlsx")
    assert "no column “size”" in dialog.error.text() and not dialog.save.isEnabled()
    assert headings(dialog) == ["a", "b"]
    student.choose(dialog.reading.fields["sheet"], "test")
    assert headings(dialog) == ["Id", "prediction", "P(0)", "P(1)"]
    assert "accuracy 100.0%" in dialog.score.text()
    dialog.keep.item(1).setCheckState(Qt.CheckState.Checked)
    assert headings(dialog)[:3] == ["Id", "size", "prediction"]
    dialog.submission.click()
    student.will_name(tmp_path / "out.csv")
    student.click(dialog.save)
    assert (tmp_path / "out.csv").read_text() == "Id,y\n892,0\n893,1\n"


def test_a_submission_waits_for_an_id_column(student, tmp_path):
    (tmp_path / "new.csv").write_text("size\n1.5\n9.5\n")
    dialog = preview(student, tmp_path / "new.csv")
    dialog.submission.click()
    assert "no ID column" in dialog.error.text() and not dialog.save.isEnabled()
    student.choose(dialog.id, "row")
    assert headings(dialog) == ["row", "y"] and dialog.save.isEnabled()


def test_scores_by_group_follow_the_chosen_column_class_and_data(student):
    pane = visit(student, epochs=1).groups
    reveal(pane)
    view = pane.view
    student.sees_drawing(view)
    student.choose(pane.column, "By island")
    student.qtbot.waitUntil(lambda: view.column == "island")
    student.choose(pane.positive, "Positive: Gentoo")
    student.qtbot.waitUntil(lambda: "called Gentoo" in view.legend)
    assert [line.group.name for line in view.lines] == ["all", "Biscoe", "Dream", "Torgersen"]
    assert view.lines[0].scores[0].value == held_out(student.document.work).score
    assert painted(pane.picture()) > 20

    visit(student, Work.of_sample("penguin-mass"))
    reveal(pane)
    student.qtbot.waitUntil(lambda: view.reason is None and view.headings[-1] == "MAE")
    assert not pane.positive.isVisible()
    view.grab()
    place, line = view._places[1]
    student.click(view, (place.center() * view.zoom).toPoint())
    assert student.document.example.row in view.scores.predictions.rows[line.group.places]
    examples = student.window.findChild(ExampleTable)
    student.qtbot.waitUntil(lambda: line.group.name in examples.lists.currentText())
    assert examples.isVisible() and examples.model.rows[0] == student.document.example.row
    assert sorted(examples.model.rows) == sorted(view.scores.predictions.rows[line.group.places])
