"""A reader can tell which network each experiment was made with."""

import pytest
from PySide6.QtCore import QSizeF

from labapp.data.kinds import proposed
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions
from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.folds import NETWORK
from labapp.project.work import Work
from labapp.tasks.regression import RMSE
from labapp.teaching.handouts.blocks import Handout, Table, Text
from labapp.ui.handouts.pdf import _pages
from labapp.ui.kinds.tables.groups import GroupsPane
from labapp.ui.pages.compare.fold_panel import FoldConclusion
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.views.scatter import PredictedView
from labapp.ui.widgets.room import reveal
from tests.ui.test_compare import run_with, set_training, start_sweep
from tests.ui.test_figures import words_in
from tests.ui.test_reports import written


@pytest.mark.slow
def test_a_report_compares_every_cross_validation_and_names_other_settings(student, tmp_path):
    document = student.document
    document.open(Work.of_sample("penguin-mass"), None)
    set_training(student, epochs=2, batch_size=50)
    page = start_sweep(student, "0.01 0.1")
    student.qtbot.waitUntil(page.vary.start.isVisible)
    results = []
    for size in (50, 70):
        set_training(student, batch_size=size)
        results.append(cross_validate(document.work, 2))
        document.runs.take(document.runs.log.with_cross_validation(results[-1]))
    assert "RMSE" in page.findChild(FoldConclusion).text.text()
    assert "Validation MAE" in document.runs.log.sweeps[0].csv()
    text = written(student, tmp_path / "report.html")
    for words in (*(each.summary(NETWORK, RMSE) for each in results), "Batch size: 70"):
        assert words in text
    assert "network (Batch size: 50)." in text and "Mean RMSE" in text
    for words in ("One per class", "Class weights", "Threshold"):
        assert words not in text


@pytest.mark.slow
def test_the_loss_of_a_logarithm_is_marked_as_another_kind(student):
    document = student.document
    document.open(Work.of_sample("penguin-mass"), None)
    run_with(student)
    document.edit_data("Logarithm", document.project.data.changed(log_target=True))
    run_with(student)
    overlay = student.window.show_page(ComparePage).overlay
    names = {text for text, _ in overlay.plot.key}
    assert names == {"Run 1 (another kind of loss)", "Run 2"}


def test_a_long_table_fills_its_page_and_goes_on_overleaf(qapp):
    rows = [[f"row{number}."] for number in range(30)]
    blocks = [*[Text("A line.")] * 20, Table(["Heading"], rows, "Long")]
    pages = _pages(Handout("", blocks), QSizeF(680, 900))
    first, second = (" ".join(part.toPlainText() for part, _ in page) for page in pages)
    assert "row0." in first and "Long, continued" in second and "Heading" in second
    assert all((first + second).count(text) == 1 for (text,) in rows)


@pytest.mark.slow
def test_a_saved_picture_leaves_out_no_prediction_and_names_the_curve(student, tmp_path):
    rows = "\n".join(f"{n * 37 % 4001 / 7},{n * 37 % 4001 / 3 + n % 11}" for n in range(4000))
    table = read_text(f"area,price\n{rows}", "houses", ReadOptions())
    student.document.open(Work.start(table, proposed(table, "price")), None)
    panes = {pane.view.title: pane for pane in student.window.build.panes}
    predicted = panes[PredictedView.title]
    student.qtbot.waitUntil(lambda: "1,000 of 1,200" in predicted.view.note)
    assert "of them drawn" not in words_in(predicted, tmp_path / "predicted.svg")
    assert "— network" in words_in(panes["Fit"], tmp_path / "fit.svg")


@pytest.mark.slow
def test_a_report_has_every_grouping_that_was_looked_at(student, tmp_path):
    student.train()
    student.press("Ctrl+4")
    reveal(pane := student.window.page.findChild(GroupsPane))
    student.qtbot.waitUntil(lambda: pane.view.has_scores)
    student.choose(pane.column, "By year")
    text = written(student, tmp_path / "report.html")
    assert text.count("Scores by group") >= 2 and len(pane.view.versions()) == 2
