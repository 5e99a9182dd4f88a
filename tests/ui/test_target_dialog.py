import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.data.tables.table import make_table
from labapp.ui.files.target_dialog import SUMMARY, TargetDialog

Key = Qt.Key


def cells(*headings):
    rows = [f"{2700 + i * 37 % 61 * 60},{'abc'[i % 3]},{i * 5 % 31}.5" for i in range(61)]
    return "\n".join([",".join(headings), *rows])


@pytest.fixture
def unclear(tmp_path):
    (tmp_path / "t.csv").write_text(cells("mass", "island", "depth"), "utf-8")
    return tmp_path / "t.csv"


def will_press(student, *keys):
    """Returns a list that gets the candidates, if the question comes."""
    seen = []

    def answer(dialog):
        items = map(dialog.list.item, range(dialog.list.count()))
        seen.extend((item.text(), item.data(SUMMARY)) for item in items)
        for key in keys:
            QTest.keyClick(dialog.focusWidget(), key)

    student.answer_on_target = answer
    return seen


def test_enter_takes_the_likeliest(student, unclear):
    seen = will_press(student, Key.Key_Return)
    student.window.files.open(unclear)
    assert seen == [
        ("depth", "a number from 0.5 to 30.5"),
        ("island", "3 classes: a, b, c"),
        ("mass", "a number from 2,700 to 6,300"),
    ]
    assert student.document.project.data.target == "depth"


def test_pasted_cells_ask_too_and_another_can_be_chosen(student):
    will_press(student, Key.Key_Down, Key.Key_Return)
    QApplication.clipboard().setText(cells("mass", "island", "depth"))
    student.press("Ctrl+Shift+V")
    choice = student.document.project.data
    assert (choice.target, choice.task) == ("island", "classification")
    assert choice.features == ("mass", "depth")


def test_escape_leaves_the_open_work(student, unclear):
    student.type(student.layer_field("units"), "5")
    work, seen = student.document.work, will_press(student, Key.Key_Escape)
    student.window.files.open(unclear)
    assert seen and student.document.work is work
    assert QApplication.activeModalWidget() is None and not student.window.files.recent()


def test_a_clear_table_and_a_sample_ask_nothing(student, unclear):
    seen = will_press(student)
    unclear.write_text(cells("mass", "label", "depth"), "utf-8")
    student.window.files.open(unclear)
    assert student.document.project.data.target == "label"
    student.window.files.open_sample("penguins")
    assert not seen


def test_a_kept_network_keeps_its_target(student, unclear):
    seen, target = will_press(student), student.document.project.data.target
    unclear.write_text(cells("mass", target, "label"), "utf-8")
    student.window.files.open_data(unclear, keeps_network=True)
    assert not seen and student.document.work.dataset.name == "t"
    assert student.document.project.data.target == target


def test_a_long_name_is_whole_and_one_of_a_thousand_is_found(student):
    names = ["<b>" + "long_" * 40, *(f"gene {i}" for i in range(999, 0, -1))]
    table = make_table("t", dict.fromkeys(names, np.arange(20) / 3))
    dialog = TargetDialog(student.window, "t", list(table.columns))
    dialog.show()
    assert dialog.list.sizeHintForRow(0) > 1.5 * dialog.list.sizeHintForRow(1)
    QTest.keyClicks(dialog.search, "GENE 77")
    assert dialog.list.currentItem().text() == "gene 77"
    QTest.keyClicks(dialog.search, "?")
    QTest.keyClick(dialog.search, Key.Key_Return)
    assert dialog.isVisible()
    QTest.keyClick(dialog.search, Key.Key_Backspace)
    QTest.keyClick(dialog.search, Key.Key_Return)
    assert dialog.result() == dialog.DialogCode.Accepted
