import csv
import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from labapp.engine.graph import OUTPUT
from labapp.tasks.scoring import evaluate
from labapp.ui.kinds.sentences.editor import MOST_WORDS
from labapp.ui.kinds.sentences.entities import ByTypeView
from labapp.ui.kinds.sentences.neighbours import NeighboursView
from labapp.ui.kinds.sentences.unrolled import UnrolledView
from labapp.ui.kinds.sentences.words import SentenceView
from labapp.ui.pages.build import VIEWS, BuildPage
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.test import page as test_page
from labapp.ui.widgets.room import reveal

PEOPLE, PLACES = ("Ana", "Ravi", "Mei", "Omar", "Zoe"), ("Lima", "Oslo", "Cairo", "Hanoi")
AWKWARD = (
    "",
    "qqq zzz xxx",
    "Ана встретила 李雷 في",
    "<b>Ana</b> & <img src=x>",
    "Ana saw " * 2500,
)


@pytest.fixture
def tagger(student, tmp_path):
    path = tmp_path / "trips.conll"
    trips = itertools.product(PEOPLE, ("saw", "left", "likes"), PLACES)
    path.write_text("".join(f"{a} B-PER\n{b} O\n{c} B-LOC\ntoday O\n\n" for a, b, c in trips))
    student.window.files.open(path)
    return student


@pytest.fixture
def classifier(student, tmp_path):
    path = tmp_path / "reviews.csv"
    moods = {"great": "good", "lovely": "good", "awful": "bad", "dull": "bad"}
    reviews = itertools.product(
        ("film", "book", "play", "meal", "song"), ("so", "very", "rather"), moods
    )
    path.write_text(
        "text,mood\n" + "".join(f"the {a} was {b} {c},{moods[c]}\n" for a, b, c in reviews)
    )
    student.window.files.open(path)
    return student


def view(student, kind):
    found = next(p.view for p in student.window.show_page(BuildPage).panes if type(p.view) is kind)
    student.window.grab()
    return found


def train(student, epochs=12):
    project = student.document.project
    training = project.training.changed(epochs=epochs, learning_rate=0.02)
    student.document.edit("Shorten", project.changed(training=training))
    student.train()


def paste(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QApplication.clipboard().setText(text)
    field.paste()


def bench_of(student):
    bench = student.window.show_page(test_page.TestPage).bench
    student.qtbot.waitUntil(
        lambda: bench.examiner.report.is_current and bench.examiner.baselines.is_current
    )
    student.window.grab()
    return bench


def test_each_keystroke_is_read_even_during_training(student):
    student.window.files.open_sample("names")
    sentence, unrolled = view(student, SentenceView), view(student, UnrolledView)
    student.start_training()
    student.type(sentence.editor, "the zq", enter=False)
    assert student.document.example.raw == ("the", "zq")
    QTest.keyClicks(sentence.editor, " [x]")
    assert sentence.editor.text() == "the zq [x]"
    assert unrolled.editor.text() == "the zq [ x ]"
    assert student.runner.is_running
    student.qtbot.waitUntil(lambda: sentence.note.startswith("Tₓ = 5"))


@pytest.mark.slow
def test_a_trained_tagger_tags_what_is_typed(tagger):
    train(tagger)
    sentence = view(tagger, SentenceView)
    tagger.type(sentence.editor, "Mei left Oslo today")
    assert sentence.answer == "B-PER O B-LOC O"
    assert tagger.window.status.score.text() == "Held-out entity F1 100.0%"
    assert tagger.window.build.panes[0].chooser.text() == "Entity F1"
    tagger.type(sentence.editor, "Mei left Quito")
    tagger.window.grab()
    assert "not in the vocabulary" in sentence.describe(
        sentence.boxes[2].center(), tagger.document.moment
    )
    tagger.click(sentence, sentence.boxes[0].center().toPoint())
    words = [word for word, _ in view(tagger, NeighboursView).words]
    assert set(words[:5]) == {name.lower() for name in PEOPLE}


@pytest.mark.slow
def test_the_unrolled_view_shows_each_gate_in_both_directions(tagger):
    unrolled, moment = view(tagger, UnrolledView), tagger.document.moment
    tagger.window.build.panes[2].toggle_size()
    QApplication.processEvents()
    tagger.window.grab()
    assert len(unrolled.bands) == 12
    point = QPointF(unrolled.boxes[1].center().x(), unrolled.bands["forget_gate", 1].top() + 0.01)
    value = moment.trace(tagger.document.example)["lstm1"]["forget_gate"][0, 1, 1, 0]
    assert unrolled.describe(point, moment).endswith(
        f"right to left\nforget gate of unit 1 = {value:.3f}"
    )


@pytest.mark.parametrize("kind", ["tagger", "classifier"])
@pytest.mark.slow
def test_awkward_lines_get_a_result_on_every_page(request, kind):
    student = request.getfixturevalue(kind)
    for text, length in zip(AWKWARD, (0, 3, 5, 15, MOST_WORDS), strict=True):
        sentence = view(student, SentenceView)
        paste(sentence.editor, text)
        assert sentence.note.startswith(f"Tₓ = {length}")
        assert len(sentence.answer.split()) == (length if kind == "tagger" else min(length, 1))
        assert np.isfinite(
            student.document.moment.trace(student.document.example)[OUTPUT]["output"]
        ).all()
        for page in (DataPage, test_page.TestPage, BuildPage):
            student.window.show_page(page).grab()
    assert "of these 5,000 words" in student.status
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        sentence, QWheelEvent(QPointF(), QPointF(), QPoint(), QPoint(0, -120), *still, False)
    )
    assert sentence.first > 0


@pytest.mark.parametrize(
    ("kind", "template"), [("tagger", "rnn-tagger"), ("classifier", "starter")]
)
@pytest.mark.slow
def test_every_view_on_offer_draws(request, kind, template):
    student = request.getfixturevalue(kind)
    pane = student.window.show_page(BuildPage).panes[0]
    student.window.build.canvas_panel.use_template(template)
    for each in VIEWS:
        if each.suits(student.document.work):
            pane.choose(each)
            student.window.grab()
            assert not pane.view.reason or (
                kind == "classifier" and "Add an RNN" in pane.view.reason
            )


@pytest.mark.slow
def test_searching_sentences_and_the_vocabulary(tagger):
    page, encoder = tagger.window.page.workspace, tagger.document.work.dataset.encoder
    tagger.type(page.sentences.search, "osl ravi")
    assert page.sentences.title.text() == "trips: 3 of 60 sentences"
    tagger.click(page.sentences.list.viewport(), QPoint(200, 30))
    assert tagger.document.example.raw == ("Ravi", "left", "Oslo", "today")
    model = page.vocabulary.model
    tagger.type(page.vocabulary.search, "Today")
    cells = [model.index(0, place).data() for place in range(4)]
    assert cells == ["2", "today", "(0, 0, 1, 0×14, 1, 0×5)", str(encoder.counts[0])]
    tagger.type(page.vocabulary.search, "Toda")
    assert [model.index(row, 1).data() for row in range(2)] == ["⟨unknown⟩", "today"]
    assert (
        page.vocabulary.about.text() == "It is unknown. The second 1 is the shape, “Capitalised”."
    )


def test_pointing_at_a_word_tells_its_index_and_shape(tagger):
    tagging = tagger.window.page.workspace.tagging
    tagger.type(tagging.editor, "Ana left QUITO")
    at, no_button = tagging.words.boxes[2].center(), Qt.MouseButton.NoButton
    move = QMouseEvent(QMouseEvent.Type.MouseMove, at, at, no_button, no_button, Qt.NoModifier)
    QApplication.sendEvent(tagging.words, move)
    assert "not in the vocabulary, so index 1<br>shape: CAPITALS" in QToolTip.text()
    QToolTip.hideText()


@pytest.mark.slow
def test_clicking_tags_words_and_a_typed_sentence_joins_the_data(tagger):
    page, document = tagger.window.page.workspace, tagger.document
    tagging, row = page.tagging, document.example.row
    tagger.choose(page.entity, "PER as 1, 0")
    assert document.example.tags == (1, 0, 0, 0)
    tagger.click(tagging.words, tagging.words.boxes[2].center().toPoint())
    assert (document.example.row, document.example.tags) == (row, (1, 0, 1, 0))
    document.history.undo()
    assert document.work.dataset.example(row).tags == (1, 0, 0, 0)
    tagger.type(tagging.editor, "then Kofi")
    tagger.click(tagging.words, tagging.words.boxes[1].center().toPoint())
    tagging.editor.end(False)
    QTest.keyClicks(tagging.editor, " sang")
    tagger.click(tagging.add)
    assert (document.example.raw, document.example.tags) == (("then", "Kofi", "sang"), (0, 1, 0))
    assert document.example.row in document.work.dataset.split.train


@pytest.mark.slow
def test_choices_change_the_encoding_and_a_bad_one_is_refused(tagger):
    choices = tagger.window.page.workspace
    tagger.type(choices.form.fields["vocabulary_size"], "5")
    assert len(tagger.document.work.dataset.encoder.vocabulary) == 5
    before = choices.tags.currentText()
    tagger.choose(choices.tags, choices.words.currentText())
    assert "both the words and the answers" in tagger.status
    assert choices.tags.currentText() == before


@pytest.mark.slow
def test_the_test_page_leads_with_entities_and_lists_mistakes(tagger):
    bench, work = bench_of(tagger), tagger.document.work
    reveal(scores := bench.detail.view)
    total = evaluate(work.network(), work.task, work.dataset.split.held_out).total
    assert list(scores.table) == ["this network", "no word is a name", "every capitalised word is"]
    assert [each.value for each in scores.table["this network"][:2]] == [
        total.precision,
        total.recall,
    ]
    assert bench.scores.view.figure == f"Entity F1 {total.f1:.1%}"
    assert "gets 50% of the words right" in scores.caution
    bench.detail.choose(ByTypeView)
    assert {name[:3] for name in bench.detail.view.table} == {"PER", "LOC"}
    reveal(bench.words)
    rows = bench.words.model.rows.tolist()
    assert len(set(rows)) == len(rows) > 0
    tagger.click(bench.words.table.viewport(), QPoint(50, 10))
    assert tagger.document.example.row == rows[0]


@pytest.mark.slow
def test_sealing_and_predicting_a_text_file(tagger, tmp_path):
    bench = bench_of(tagger)
    tagger.click(bench.seal.seal)
    train(tagger)
    tagger.click(bench.seal.reveal)
    assert bench.seal.words.text().startswith("Entity F1 100.0%")
    (tmp_path / "new.txt").write_text("Zoe saw Lima today\n" + "Ana saw Oslo today " * 1250)
    tagger.will_save_predictions(tmp_path / "out.csv")
    bench.predict._predict(tmp_path / "new.txt")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["prediction"] for row in rows[:4]] == ["B-PER", "O", "B-LOC", "O"]
    assert len(rows) == 5004
    listed = tagger.window.show_page(DataPage).workspace.sentences.model.rows
    assert not set(listed) & set(tagger.document.work.dataset.split.sealed)


@pytest.mark.slow
def test_a_csv_is_texts_with_labels_or_a_table(classifier):
    page, document = classifier.window.page, classifier.document
    classifier.type(page.workspace.tagging.editor, "what a superb day")
    classifier.choose(page.workspace.tagging.answer, "good")
    classifier.click(page.workspace.tagging.add)
    assert (document.example.row, document.work.dataset.classes[document.example.answer]) == (
        60,
        "good",
    )
    classifier.choose(page.workspace.read_as.kind, "A table")
    assert document.project.data.kind == "table"
    classifier.choose(page.workspace.read_as.kind, "Texts with labels")
    train(classifier)
    bench = bench_of(classifier)
    assert bench.scores.view.figure == "100.0% right"
    classifier.type(bench.answer.view.editor, "an awful dull film")
    assert bench.answer.view.answer == "bad"
