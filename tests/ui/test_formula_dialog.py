import pytest
from PySide6.QtWidgets import QInputDialog

from labapp.project import lab_file
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.kinds.tables.formula_dialog import FormulaDialog

pytestmark = pytest.mark.slow


@pytest.fixture
def page(student):
    student.press("Ctrl+1")
    return student.window.page.workspace


def opened(student, page, title):
    student.choose_in(page.table.formulas, title)
    (dialog,) = (each for each in page.findChildren(FormulaDialog) if each.isVisible())
    return dialog


def test_a_column_is_added_followed_saved_removed_and_undone(student, page, tmp_path):
    document, dialog = student.document, opened(student, page, "From a formula…")
    student.type(dialog.text, "bill lenght / ")
    assert dialog.isVisible() and "no column" in dialog.error.text()
    student.type(dialog.text, "bill length / ", enter=False)
    names = [dialog.columns.item(n).text() for n in range(dialog.columns.count())]
    depth = dialog.columns.item(names.index("bill_depth_mm"))
    student.click(dialog.columns.viewport(), dialog.columns.visualItemRect(depth).center())
    student.qtbot.waitUntil(lambda: dialog.preview.topLevelItemCount() > 0)
    made, length, depth = (float(dialog.preview.topLevelItem(0).text(n)) for n in (1, 2, 3))
    assert made == pytest.approx(length / depth)
    student.type(dialog.name, "shape")
    assert document.work.dataset.input_names[-1] == "shape"
    student.qtbot.waitUntil(lambda: page.target.findText("shape") >= 0)
    assert page.table.grid.cells.table.columns[-1].name == "shape"

    editor = RowEditor(document)
    student.qtbot.addWidget(editor)
    editor.sync()
    student.type(editor.fields[0].box, "60")
    raw = document.example.raw
    assert raw[-1] == pytest.approx(60 / raw[1]) and not editor.fields[4].isEnabled()

    lab_file.save(document.work, tmp_path / "a.lab")
    assert lab_file.load(tmp_path / "a.lab").dataset.encoder == document.work.dataset.encoder
    student.click(opened(student, page, "Edit or remove “shape”…").remove)
    assert not document.project.data.formulas
    student.press("Ctrl+Z")
    assert document.work.dataset.input_names[-1] == "shape"


def test_gaps_get_a_typed_value(student, page):
    names = [each.name for each in page.table.grid.cells.table.columns]
    page.table.grid.selectColumn(names.index("bill_length_mm"))
    student.when_asked(QInputDialog, lambda box: (box.setTextValue("40,5"), box.accept()))
    student.choose_in(page.table.gaps, "Fill with another number…")
    assert student.document.work.dataset.encoder.features[0].fill == 40.5
    student.choose_in(page.table.gaps, "Fill with the median")
    assert student.document.project.data.fills == {}
