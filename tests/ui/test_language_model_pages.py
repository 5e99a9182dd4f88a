"""A language model on the Code and Compare pages, and in the report."""

import pytest

from labapp.project.work import Work
from labapp.ui.pages.code.page import CodePage
from labapp.ui.pages.compare.page import ComparePage
from tests.project.every_kind import running_text
from tests.ui.test_compare import run_with
from tests.ui.test_reports import written

pytestmark = pytest.mark.slow


def test_choosing_a_block_lights_its_class(student):
    student.document.open(running_text(), None)
    page = student.window.show_page(CodePage)
    student.qtbot.waitUntil(lambda: "class Block" in page.code.toPlainText())
    student.document.choose_layer("block1")
    lit = [mark.cursor.block().text().strip() for mark in page.code.extraSelections()]
    assert {"class Block(nn.Module):", "class SelfAttention(nn.Module):"} <= set(lit)
    assert "class Positions(nn.Module):" not in lit


def test_slow_experiments_say_how_long_they_take(student):
    student.document.open(Work.of_sample("shakespeare").with_template("transformer"), None)
    page = student.window.show_page(ComparePage)
    assert (page.vary.seeds.value, page.vary.folds.value) == (1, 1)
    student.choose(page.vary.setting, "Context")
    student.type(page.vary.values, "8 64", enter=False)
    student.choose(page.vary.seeds, "3 seeds")
    assert page.vary.count.text().startswith("6 runs: roughly ")


def test_runs_by_other_tokens_are_marked_and_not_ranked_with_the_rest(student, tmp_path):
    document = student.document
    document.open(running_text(), None)
    for unit, rate in (("character", 1e-4), ("word", 0.01), ("character", 0.05)):
        document.replace(
            "Tokens", document.work.with_data(document.project.data.changed(unit=unit))
        )
        run_with(student, learning_rate=rate)
    document.runs.take(document.runs.log.scored())
    page = student.window.show_page(ComparePage)
    for _ in range(2):
        page.runs.grid.horizontalHeader().sectionClicked.emit(1)
        assert page.runs.grid.cells.table.runs[-1].title == "Run 2"
    assert "tokens differ" in page.overlay.note
    text = written(student, tmp_path / "report.html")
    for words in ("words, not characters", ". Writing", ". Surprise", ". Attention"):
        assert words in text
