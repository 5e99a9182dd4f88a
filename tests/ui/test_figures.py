"""Saved pictures, and the figures of a report."""

import io
import re

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage

from labapp.project import lab_file
from labapp.project.experiments.folding import cross_validate
from labapp.project.work import Work
from labapp.teaching.handouts.report import report
from labapp.ui.drawing.painting import without_hints
from labapp.ui.drawing.theme import DARK, LIGHT, look
from labapp.ui.handouts.report_dialog import ReportDialog
from labapp.ui.handouts.report_figures import draw_figures, offers
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.views.pane import Pane
from tests.training.runs import trained
from tests.ui.test_compare import run_with, start_sweep
from tests.ui.test_reports import written


def words_in(pane, path):
    pane.save_picture(path)
    return " ".join(re.findall(r">([^<]*)</text>", path.read_text("utf-8")))


def test_a_saved_plot_stands_alone_and_leaves_the_screen_as_it_was(student, tmp_path):
    look.choose("dark")
    student.document.open(trained(Work.of_sample(), steps=30), None)
    loss, *_, decisions = student.window.build.panes
    size = decisions.view.size()
    decisions.save_picture(tmp_path / "map.png")
    image = QImage(tmp_path / "map.png")
    assert round(image.dotsPerMeterX() * 0.0254) == 300 and image.width() == 6.5 * 300
    assert image.pixelColor(50, image.height() - 50).name() == LIGHT.panel
    words = words_in(decisions, tmp_path / "map.svg")
    for each in ("Decision map", "Penguins", "102 held-out", "a slice", "(mm)", "■ Gentoo", "◆"):
        assert each in words
    drawing = (tmp_path / "map.svg").read_text("utf-8")
    assert drawing.count("<image") == 1  # the shading
    assert not re.search("<(path|polyline)[^>]*non-scaling", drawing.rpartition("</clipPath>")[2])
    assert "loss (cross-entropy)" in words_in(loss, tmp_path / "loss.svg")
    assert look.colours is DARK and decisions.view.size() == size
    assert decisions.view.plot.backgroundBrush().color().name() == DARK.panel


def test_an_empty_view_is_not_copied(student):
    page, notices = student.window.show_page(ComparePage), []
    student.document.noticed.connect(lambda text, _: notices.append(text))
    QGuiApplication.clipboard().setText("kept")
    next(each for each in page.findChildren(Pane) if each.view is page.overlay).copy_picture()
    assert notices == ["There is no picture yet. No runs yet."]
    assert QGuiApplication.clipboard().text() == "kept"


def test_paper_has_no_hints_for_the_mouse():
    assert without_hints("click a cell to list its examples") == ""
    assert without_hints("5 of 30; enlarge for more") == "5 of 30"
    assert without_hints("click rate · hover for values · row 2") == "click rate · row 2"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "wanted", "unwanted"),
    [
        ("pass-fail", ["Confusion matrix", "the network says", "Scores by class"], "Residuals"),
        ("penguin-mass", ["Residuals", "true body mass (g)", "MAE", "is shuffled"], "Confusion"),
    ],
)
def test_a_report_has_the_task_s_figures_as_text_and_lines(
    student, tmp_path, sample, wanted, unwanted
):
    student.document.open(trained(Work.of_sample(sample), steps=30), None)
    text = written(student, tmp_path / "report.pdf")
    assert all(each in text for each in wanted) and unwanted not in text
    assert "Split seed" in text and "Initialisation" in text
    pages = PdfReader(io.BytesIO((tmp_path / "report.pdf").read_bytes())).pages
    assert sum(each.image.width > 1 for page in pages for each in page.images) == 1  # the network


def test_a_report_states_the_threshold_and_scores_with_it():
    work = trained(Work.of_sample("pass-fail"), steps=30)
    work = work.edited(work.project.changed(threshold=0.0))
    blocks = report(work, None, None).blocks
    assert any("from a probability of 0." in getattr(each, "text", "") for each in blocks)
    by_class = next(each for each in blocks if getattr(each, "title", "") == "Scores by class")
    assert sorted(row[2] for row in by_class.rows) == ["0.0%", "100.0%"]


@pytest.mark.slow
def test_a_report_has_runs_sweeps_and_folds_and_says_if_the_folds_are_old(student, tmp_path):
    run_with(student, learning_rate=0.01)
    run_with(student, learning_rate=0.1)
    document = student.document
    start_sweep(student, "0.01 0.1")
    student.qtbot.waitUntil(
        lambda: any(len(each.trials) == each.planned for each in document.runs.log.sweeps),
        timeout=60_000,
    )
    folds = cross_validate(document.work, 3)
    document.runs.take(document.runs.log.with_cross_validation(folds))
    text = written(student, tmp_path / "report.pdf")
    assert text.count("Curves of the runs") == 2 and "■ Run 2" in text
    assert document.runs.log.sweeps[0].conclusion() in text
    assert folds.summary("network", folds.metric) in text and "other settings" not in text
    run_with(student, learning_rate=0.3)
    assert "other settings" in written(student, tmp_path / "later.pdf")


@pytest.mark.slow
def test_ticks_and_words_are_kept_in_the_project(student, tmp_path):
    student.document.open(trained(Work.of_sample(), steps=30), None)
    student.window.write_report()
    dialog = student.window.findChild(ReportDialog)
    dialog.aim.setPlainText("To tell penguins apart.")
    dialog.ticks["Confusion matrix"].setCheckState(Qt.CheckState.Unchecked)
    dialog.ticks["Decision map"].setCheckState(Qt.CheckState.Checked)
    dialog.reject()
    lab_file.save(student.document.whole_work(), tmp_path / "a.lab")
    student.document.open(lab_file.load(tmp_path / "a.lab"), None)
    page = written(student, tmp_path / "report.html")
    assert "To tell penguins apart." in page and "Decision map" in page
    assert "Confusion matrix" not in page


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["xor", "curve", "shapes", "names"])
def test_every_view_that_is_offered_can_be_a_figure(student, sample):
    work = trained(Work.of_sample(sample), steps=3)
    chosen = offers(work)
    assert len({each.key for each in chosen}) == len(chosen)
    figures, empty = draw_figures(chosen, work, None, student.window, is_vector=False)
    drawn = [each for section in figures.values() for each in section]
    assert len(drawn) + len(empty) == len(chosen) and len(drawn) > 8
    for each in drawn:
        image = each.drawing.image()
        assert len(np.unique(np.frombuffer(image.constBits(), np.uint32))) > 20, each.title
