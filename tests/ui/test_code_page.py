import runpy

import pytest
from PySide6.QtGui import QGuiApplication, QImage, QTextCursor

from labapp.engine.layers import LayerNormalisation
from labapp.project import editing
from labapp.ui.canvas.portrait import canvas_for_paper
from labapp.ui.pages.code.page import CodePage


def opened(student):
    page = student.window.show_page(CodePage)
    student.qtbot.waitUntil(lambda: not page.writer.is_busy)
    return page


def lit(page):
    return [mark.cursor.block().text().strip() for mark in page.code.extraSelections()]


def test_the_code_follows_the_canvas_and_lights_the_selected_card(student):
    student.type(student.layer_field("units"), "5")
    page = opened(student)
    assert lit(page) == ["self.dense1 = nn.Linear(4, 5)", "Z = F.relu(self.dense1(X))"]
    student.press("Ctrl+Z")
    assert lit(opened(student))[0] == "self.dense1 = nn.Linear(4, 8)"

    student.click(page.chips["numpy"])
    student.click(page.layers.viewport(), page.layers.visualItemRect(page.layers.item(2)).center())
    assert student.board.selected_cards() == ["dense2"]
    assert "dW2 = delta2.T @ Z[1]" in lit(opened(student))


def test_clicking_a_line_selects_its_card_and_copy_takes_it_all(student):
    page = opened(student)
    line = page.code.document().find("self.dense2 = ")
    student.click(page.code.viewport(), page.code.cursorRect(QTextCursor(line)).center())
    assert student.document.layer_id == "dense2"
    assert page.layers.currentItem().text() == "Dense 2"
    student.click(page.copy)
    assert "class Network(nn.Module):" in QGuiApplication.clipboard().text()


def test_it_says_why_there_is_no_code(student):
    student.canvas.commands.insert(LayerNormalisation())
    page = opened(student)
    student.click(page.chips["numpy"])
    assert opened(student).reason.isVisible() and "Layer norm cannot be" in page.reason.text()
    assert [each.isEnabled() for each in page.exports.values()] == [False, False, True]
    student.document.edit("Empty", editing.clear(student.document.project))
    assert "Mend the network" in opened(student).reason.text()
    assert not any(each.isEnabled() for each in page.exports.values())


def test_an_exported_script_trains_afresh(student, tmp_path):
    page = opened(student)
    student.click(page.chips["numpy"])
    student.choose(page.weights, "Train afresh")
    student.will_name(tmp_path / "birds")
    student.click(page.exports[".py"])
    assert student.status == "Exported birds.py, birds-reading.py, birds-examples.csv."
    assert runpy.run_path(str(tmp_path / "birds.py"))["accuracy"] > 0.95


@pytest.mark.parametrize(("answer", "files"), [("Cancel", 1), ("Yes", 4)])
def test_it_asks_before_replacing_a_file_beside_the_script(student, tmp_path, answer, files):
    (mine := tmp_path / "birds-examples.csv").write_text("mine")
    student.will_name(tmp_path / "birds")
    student.will_answer(answer)
    student.click(opened(student).exports[".ipynb"])
    assert len(list(tmp_path.iterdir())) == files
    assert (mine.read_bytes() == b"mine") == (answer == "Cancel")


def test_the_canvas_is_saved_whole_as_a_drawing_or_a_picture(student, tmp_path):
    student.canvas.zoom(3)
    for name in ("net.svg", "net.png"):
        student.will_name(tmp_path / name)
        student.choose_in(
            student.window.menuBar().actions()[0].menu(), "Save canvas as PNG or SVG…"
        )
    drawing = (tmp_path / "net.svg").read_text("utf-8")
    assert all(f">{name}</text>" in drawing for name in ("Input", "Dense 2", "Output"))
    saved, bare = QImage(tmp_path / "net.png"), canvas_for_paper(student.board)
    assert bare.width() < saved.width() < bare.width() + 100 and saved.height() > bare.height()
    assert QImage(tmp_path / "net.png").width() > 1600
    assert student.board.selected_cards() == [student.document.layer_id] == ["dense1"]
