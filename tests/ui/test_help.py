import numpy as np
import pytest

from labapp.teaching.examples import EXAMPLES


def test_f1_opens_at_the_card_the_page_or_the_lessons(student):
    window, manual = student.window, student.window.manual
    student.press("F1")
    student.qtbot.waitUntil(lambda: manual.text.textCursor().block().text() == "Dense")
    manual.close()
    student.press("Ctrl+5")
    student.press("F1")
    assert manual.topic == "compare"
    manual.close()
    window.show_lessons().student.setFocus()
    student.press("F1")
    assert manual.topic == "lessons"


def test_search_goes_across_pages_and_pictures_fit(student):
    manual, seen = student.window.manual, set()
    manual.show_topic("getting-started")
    student.type(manual.search, "basis function", enter=False)
    for _ in range(30):
        assert manual.text.textCursor().selectedText().lower() == "basis function"
        seen.add(manual.topic)
        manual.search.returnPressed.emit()
    assert {"glossary", "layers-and-settings"} <= seen
    student.type(manual.search, "zzzz")
    assert manual.found.text() == "No page has that."
    for name in ("getting-started", "build-and-train"):
        manual.show_topic(name)
        student.glance()
        assert manual.text.horizontalScrollBar().maximum() == 0


def test_the_topics_stand_under_the_headings_of_the_contents(student):
    manual = student.window.manual
    manual.show_topic("getting-started")
    student.type(manual.search, "import-linter", enter=False)
    shown = [
        each for each in map(manual.list.item, range(manual.list.count())) if not each.isHidden()
    ]
    assert [each.text()[:6] for each in shown] == ["FOR DE", "Archit", "Checks"]
    for entry, topic in zip(shown[::-1], ("checks", "architecture", "architecture"), strict=True):
        student.click(manual.list.viewport(), manual.list.visualItemRect(entry).center())
        assert manual.topic == topic


def opened(student, title):
    student.choose_in(student.window.menuBar().actions()[0].menu(), "Examples", title)
    assert student.window.page.title == EXAMPLES[title].page
    assert student.document.path is None
    return student.document


@pytest.mark.parametrize(
    ("title", "outputs"),
    [
        ("One neuron", [1 / (1 + np.exp(-0.85))]),
        ("Composing layers", [3]),
        ("Backpropagation", [0.2, 0.4, 0.1, 0.3]),
    ],
)
def test_an_example_gives_the_numbers_of_the_course(student, title, outputs):
    opened(student, title)
    trace = student.window.page.stepper.trace
    assert list(trace.Y) == pytest.approx(outputs, abs=0.005)
    if title == "Backpropagation":
        assert list(trace.T) == [0, 0, 1, 0]


def test_the_penguin_of_row_58_is_held_out_from_twelve_rows(student):
    document = opened(student, "Penguins from 12 rows")
    split = document.work.dataset.split
    assert (len(split.train), len(split.held_out)) == (12, 102)
    assert document.example.row in split.held_out
    assert list(document.example.raw) == pytest.approx([40.6, 193])
    assert student.checkpoint.step


def test_the_trained_tagger_finds_the_names_in_the_sentence_of_the_course(student):
    document = opened(student, "Finding names")
    student.press("Ctrl+3")
    trace = student.window.page.stepper.trace
    assert " ".join(document.example.raw).startswith("Harry Potter and Hermione")
    said = [trace.at(word).Y for word in range(9)]
    assert [int(Y[-1] > 0.5) for Y in said] == [1, 1, 0, 1, 1, 0, 0, 0, 0]
