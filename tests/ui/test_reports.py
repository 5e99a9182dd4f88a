import html
import re

import pytest

from labapp.data.kinds import proposed
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import ReadOptions
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.teaching.handouts import report as report_module
from labapp.teaching.handouts.plain_text import plain_text
from labapp.teaching.handouts.report_tables import settings_tables
from labapp.ui.drawing.theme import DARK, look
from labapp.ui.handouts.report_dialog import ReportDialog
from tests.ui.test_worksheets import text_of

MARKUP = '<img src="other.png"> & <i>co</i>'


def written(student, path, name="Student A", notes=""):
    student.window.write_report()
    dialog = student.window.findChildren(ReportDialog)[-1]
    dialog.student.setText(name)
    dialog.notes.setPlainText(notes)
    student.will_name(path)
    (dialog.as_pdf if path.suffix == ".pdf" else dialog.as_html).click()
    return text_of(path.read_bytes()) if path.suffix == ".pdf" else path.read_text("utf-8")


def test_a_report_holds_the_scores_the_runs_and_every_line_of_long_notes(student, tmp_path):
    look.choose("dark")
    student.train()
    notes = "\n".join(f"Line {number}." for number in range(120))
    text = written(student, tmp_path / "report.pdf", notes=notes)
    work = student.window.document.whole_work()
    score = evaluate(work.network(), work.task, work.dataset.split.held_out).score
    for words in ("Student A", "Palmer", f"Accuracy {score:.1%}", "linear model", "Run 1"):
        assert words in text
    assert len(re.findall(r"Line \d+\.", text)) == 120
    assert (work.journal.record.student, work.journal.record.notes) == ("Student A", notes)
    assert look.colours is DARK


def test_users_text_stays_text_and_the_page_loads_nothing(student, tmp_path):
    rows = "\n".join(f"{n % 7},{n * 3 % 11},<u>{'ab'[n % 2]}</u>" for n in range(40))
    table = read_text(f"<s>x</s>,y,<q>kind</q>\n{rows}", "<em>data</em>", ReadOptions())
    student.window.document.open(Work.start(table, proposed(table, "<q>kind</q>")), None)
    student.train()
    runs = student.window.document.runs
    runs.change(runs.log.runs[0].facts.id, name="<var>run</var>")
    page = written(student, tmp_path / "report.html", MARKUP, MARKUP)
    paper = written(student, tmp_path / "report.pdf", MARKUP, MARKUP)
    for text in (MARKUP, "<s>x</s>", "<u>a</u>", "<q>kind</q>", "<em>data</em>", "<var>run</var>"):
        assert html.escape(text) in page and text not in page
        assert text in paper
    assert {source[:22] for source in re.findall(r'src="([^"]*)', page)} == {
        "data:image/png;base64,"
    }
    assert not re.search(r"href=|url\(|@import|<script|<link", page)


def test_sealed_rows_are_never_scored(student, tmp_path, monkeypatch):
    document, scored_rows = student.window.document, set()
    choice = document.project.data
    document.edit_data("Seal", choice.changed(split=choice.split.changed(sealed=True)))

    def watched(network, task, rows):
        scored_rows.update(rows.tolist())
        return evaluate(network, task, rows)

    monkeypatch.setattr(report_module, "evaluate", watched)
    assert "is sealed" in written(student, tmp_path / "report.html")
    assert scored_rows == set(document.work.dataset.split.held_out.tolist())


@pytest.mark.parametrize(
    "sample",
    ["by-hand", "curve", *(pytest.param(n, marks=pytest.mark.slow) for n in ("mnist", "names"))],
)
@pytest.mark.slow
def test_untrained_and_broken_networks_say_so(student, tmp_path, sample):
    document = student.window.document
    document.open(Work.of_sample(sample), None)
    assert "not been trained" in written(student, tmp_path / "untrained.pdf")
    graph = document.project.graph
    document.edit("Cut", document.project.with_graph(graph.disconnect(graph.wires[-1:])))
    assert "cannot run" in written(student, tmp_path / "broken.pdf")


def test_a_diverged_run_says_so(student, tmp_path):
    document = student.window.document
    document.open(Work.of_sample("curve"), None)
    settings = document.project.training.changed(optimizer="sgd", learning_rate=1000)
    document.edit("Rate", document.project.changed(training=settings))
    student.train()
    assert "Training diverged" in written(student, tmp_path / "report.pdf")


def test_a_lesson_s_checks_predictions_and_answers_are_reported(student, tmp_path):
    lesson = tmp_path / "own.lesson"
    lesson.write_text(
        'title = "Own"\n[[step]]\ntext = "Go."\npredict = "Is $W_1$ <b>big</b>?"\n'
        'choices = ["Yes", "No"]\ncorrect = 2\nask = "Why {parameters}?"\n'
        'check = ["parameters at least 1", "parameters at most 1"]\n'
    )
    panel = student.window.show_lessons()
    panel.open(lesson)
    panel.tutor.note(prediction=0, answer="Because.", was_shown=True)
    text = html.unescape(written(student, tmp_path / "report.html"))
    for words in (
        "Step 1 (not done; used “Show me”)",
        "Is W₁ <b>big</b>?",
        "Prediction: Yes (wrong)",
        "Not passed: The number of parameters is in the right range (now 67)",
        "Question: Why 67?",
        "Answer: Because.",
    ):
        assert words in text


def test_a_lesson_s_maths_is_spelled_out():
    assert plain_text(r"*So* $\eta = \frac{1}{2} X_1^2$") == "So η = (1/2)X₁²"
    assert plain_text(r"**$\eta$** in $$X_1$$ is 1e\-3") == "η in X₁ is 1e-3"


def test_settings_that_have_no_effect_are_left_out():
    def listed(work):
        tables = [*settings_tables(work, of_data=True), *settings_tables(work, of_data=False)]
        return {cell for table in tables for row in table.rows for cell in row}

    assert {"Threshold", "Held-out share"} <= listed(Work.of_sample("pass-fail"))
    work = Work.of_sample("iris")
    data = work.project.data.changed(split=work.project.data.split.changed(held_out_from=120))
    cells = listed(work.edited(work.project.changed(data=data)))
    assert "The data's own test part" in cells and not {"Threshold", "Held-out share"} & cells
