"""A language model's writing, prompts and surprise, through the real window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, shown
from labapp.project import lab_file
from labapp.project.experiments.folding import cross_validate
from labapp.project.naming import caption
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.teaching.handouts import report
from labapp.teaching.heads import heads_of, toggled
from labapp.ui.files.predict_dialog import PredictDialog
from labapp.ui.handouts.report_figures import draw_figures, offers
from labapp.ui.kinds.text.editor import PromptEditor
from labapp.ui.kinds.text.sample import SampleView
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.test.page import TestPage as Page
from labapp.ui.running.status import StatusLine
from labapp.ui.widgets.room import reveal
from tests.training.runs import trained
from tests.ui.legibility import texts_in
from tests.ui.walk import settle

LINE = "abcdefghijklmnopqrstuvwxyz <0123456789>\n"  # each character settles the next


def alphabet(steps=30, text=LINE * 60, **choices):
    source = Text("alphabet", text)
    choice = TextChoice.proposed(source).with_lines(False).changed(context=8, **choices)
    work = Work.start(source, choice, "bigram")
    work = work.edited(
        work.project.changed(training=work.project.training.changed(learning_rate=1))
    )
    return trained(work, steps=steps) if steps else work


def bench_of(student, work):
    student.document.open(work, None)
    bench = student.window.show_page(Page).bench
    settle(student.window)
    return bench


def marked(field):
    return [each.cursor.selectedText() for each in field.extraSelections()]


def test_a_prompt_is_typed_and_goes_on_by_a_click(student):
    bench = bench_of(student, alphabet())
    page, bars = bench.page.view, bench.answer.view
    student.click(page.clear)
    QTest.keyClicks(page.field, "x!")
    QTest.keyClick(page.field, Qt.Key.Key_Return)
    QTest.keyClicks(page.field, "abcdef")
    assert marked(page.field) == ["f", "!"]  # what a bigram sees, and what is unknown
    student.type(bars.form.fields["top_k"], "1")
    softmax, chances = (each.values for each in bars.series)
    assert softmax.max() < 1 and np.count_nonzero(chances) == 1
    bars.grab()
    student.click(bars, bars.rows[chances.argmax()].center().toPoint())
    assert page.field.toPlainText() == "x!\nabcdefg"
    assert student.document.example.raw == tuple("\nabcdefg")
    graph = TEMPLATES["transformer"].build(student.document.work.dataset)[0]
    student.document.edit("Attend", student.document.project.with_graph(graph))
    assert marked(page.field)[0] == "\u2029abcdefg"


@pytest.mark.slow
def test_it_writes_until_stopped_and_the_writing_is_kept(student, tmp_path):
    bench = bench_of(student, alphabet())
    page, document = bench.page.view, student.document
    student.type(bench.answer.view.form.fields["temperature"], "0")
    student.click(page.clear)
    student.click(page.go)
    student.qtbot.waitUntil(lambda: len(page.field.toPlainText()) > len(LINE))
    if page.prompt.is_writing:
        student.click(page.go)
    text = page.field.toPlainText()
    settle(student.window)
    assert page.go.text() == "Write" and text.startswith(LINE) and page.prompt.text == text
    assert marked(page.field)[1] == text.replace("\n", "\u2029")  # all of it is copied
    student.click(page.copy)
    student.will_name(tmp_path / "out.txt")
    student.click(page.save)
    assert QGuiApplication.clipboard().text() == (tmp_path / "out.txt").read_text() == text

    student.click(bench.seal.seal)
    assert page.field.toPlainText() == text
    student.train()
    student.click(bench.seal.reveal)
    assert bench.seal.words.text().startswith("Perplexity 1.")
    chosen = [each for each in offers(document.work) if ".kinds.text" in each.kind.__module__]
    figures, empty = draw_figures(chosen, document.work, None, student.window, True)
    assert sum(map(len, figures.values())) == 5 and not empty

    document.step_example(1)
    assert len(page.field.toPlainText()) <= 8
    page.field.undo()
    assert page.prompt.text == text
    student.click(page.go)
    document.open(Work.of_sample(), None)
    assert not page.prompt.is_writing


@pytest.mark.slow
def test_the_sample_follows_rewind_and_the_curves_have_baselines(student):
    student.document.open(alphabet(steps=0), None)
    sample, loss = student.window.findChild(SampleView), student.window.build.panes[0].view
    reveal(sample)
    settle(student.window)
    noise = sample.text
    assert noise and not sample.result.is_copied.any()
    student.train()
    settle(student.window)
    assert LINE in sample.text and sample.result.is_copied.any()
    assert [name.split()[0] for name, _ in loss.plot.key[-2:]] == ["bigram", "5-gram"]
    student.document.rewind(student.document.work.timeline.checkpoints[0])
    settle(student.window)
    assert sample.text == noise and sample.note.startswith("untrained")


@pytest.mark.slow
def test_surprise_has_its_numbers_and_the_score_card_both_scores(student):
    bench = bench_of(student, alphabet())
    view = bench.surprise.view
    words = " ".join(each.words for each in texts_in(bench.scores.view))
    assert "perplexity" in words and "often wins" in bench.scores.view.words
    reveal(view)
    student.click(view.own)
    view.prompt.type("ab<0")
    settle(student.window)
    assert view.result.probabilities.argmin() == 2
    view.grab()
    said = view.describe(view._set[2].boxes[2][1].center(), view.moment())
    assert said.startswith("“<”\nprobability") and "likeliest here: “c”" in said


@pytest.mark.slow
def test_words_are_spaced_and_a_typed_prompt_can_have_a_true_answer(student):
    bench = bench_of(student, alphabet(text="one two, three four.\n" * 60, unit="word"))
    prompt, document = bench.page.view.prompt, student.document
    assert caption(document.work.dataset, document.example).startswith("from word ")
    prompt.type("one")
    for token in ("two", ","):
        prompt.add(token)
    editor = student.window.show_page(InsidePage).findChild(PromptEditor)
    reveal(editor)
    assert editor.field.toPlainText() == "one two,"
    student.choose(editor.answer, "three")
    assert caption(document.work.dataset, document.example) == "typed in · then “three”"


@pytest.mark.slow
def test_a_saved_project_keeps_the_whole_prompt(student, tmp_path):
    document, path = student.document, tmp_path / "saved.lab"
    bench_of(student, alphabet()).page.view.field.setPlainText(LINE + "abc")
    lab_file.save(replace(document.work, example=document.example), path)
    page = bench_of(student, lab_file.load(path)).page.view
    assert page.field.toPlainText() == LINE + "abc" and len(document.example.raw) == 8
    document.edit_data("Change context", document.project.data.changed(context=4))
    settle(student.window)
    assert page.prompt.text == LINE + "abc" and len(document.example.raw) == 4


@pytest.mark.slow
def test_undo_takes_back_the_writing_and_leaves_the_prompt(student):
    page = bench_of(student, alphabet()).page.view
    student.click(page.clear)
    QTest.keyClicks(page.field, "abc")
    student.click(page.go)
    student.qtbot.waitUntil(lambda: len(page.field.toPlainText()) > 3 * len(LINE))
    page.prompt.stop()
    settle(student.window)
    page.field.undo()
    assert page.prompt.text == "abc"


@pytest.mark.slow
def test_every_page_says_that_a_head_is_off(student):
    bench_of(student, trained(alphabet(steps=0).with_template("transformer"), steps=2))
    document, status = student.document, student.window.findChild(StatusLine)
    for is_off in (True, False):
        document.edit("Switch", toggled(document.project, heads_of(document.work.plan)[0]))
        settle(student.window)
        assert ("1 head switched off" in status.message.text()) == is_off
    said = " ".join(str(block) for block in report._training(document.work))
    assert "At step 2 the network was changed by hand" in said and "weights were set" not in said


@pytest.mark.slow
def test_the_preview_of_predictions_shows_white_space(student, tmp_path):
    bench_of(student, alphabet())
    (path := tmp_path / "other.txt").write_text("a b\n" * 20)
    dialog = PredictDialog(student.window, student.document, path)
    dialog.read()
    student.qtbot.waitUntil(lambda: dialog.model.rowCount() > 0)
    assert [dialog.model.index(row, 1).data() for row in range(4)] == [*map(shown, "a b\n")]


@pytest.mark.slow
def test_cross_validation_saves_the_loss_once():
    work = alphabet(steps=0)
    work = work.edited(work.project.changed(training=work.project.training.changed(epochs=1)))
    headings, first = cross_validate(work, 2).csv().splitlines()[:2]
    assert headings.split(",").count("Loss") == 1 and headings.count(",") == first.count(",")
