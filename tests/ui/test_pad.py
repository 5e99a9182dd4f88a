import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labapp.project import lab_file
from labapp.shipped import shipped
from labapp.tasks.scoring import evaluate
from labapp.ui.pages.test import page as module
from labapp.ui.widgets.room import reveal
from tests.ui.handwriting import draw, written_digits

SEVEN_IN_A_CORNER = [[(0.06, 0.08), (0.3, 0.08), (0.16, 0.42)]]


def open_example(student, title="Digits with LeNet"):
    student.choose_in(student.window.menuBar().actions()[0].menu(), "Examples", title)
    return student.window.show_page(module.TestPage).bench


@pytest.mark.slow
def test_the_shipped_lenet_reads_drawn_digits(student):
    pad, right = open_example(student).pad, []
    assert student.document.path is None
    for digit, strokes in written_digits():
        student.click(pad.clear)
        draw(pad.surface, strokes)
        right.append(pad.verdict.text().startswith(f"{digit} ·"))
    print(sum(right), np.flatnonzero(~np.array(right)))
    assert len(right) == 30
    assert sum(right) >= 27


def test_a_stroke_is_chosen_before_the_button_is_let_go_and_a_blank_is_not(student):
    pad, document = open_example(student).pad, student.document
    before = document.example
    draw(pad.surface, SEVEN_IN_A_CORNER, lift=False)
    assert document.example.row is None
    assert document.example.raw[14:, 10:].any()
    QTest.mouseRelease(pad.surface, Qt.MouseButton.LeftButton)
    student.click(pad.centring, pad.centring.rect().topLeft() + pad.centring.rect().center() / 4)
    assert document.example.raw.any()
    assert not document.example.raw[14:, 10:].any()

    student.click(pad.erase)
    draw(pad.surface, SEVEN_IN_A_CORNER)
    assert (document.example, pad.origin.text()) == (before, "From the data")
    student.click(pad.draw)
    draw(pad.surface, SEVEN_IN_A_CORNER)
    document.choose_row(3)
    assert not pad.sheet.picture.any()


def test_dark_ink_on_paper_is_read_and_a_damaged_file_is_named(student, tmp_path):
    pad, photo = open_example(student).pad, Image.new("RGB", (600, 400), "#e8e2d0")
    ImageDraw.Draw(photo).line([(380, 80), (500, 80), (430, 280)], "navy", 12)
    photo.save(tmp_path / "seven.jpg")
    student.will_name(tmp_path / "seven.jpg")
    student.click(pad.open)
    assert pad.verdict.text().startswith("7 ·")
    (tmp_path / "torn.png").write_bytes(b"not a picture")
    student.will_name(tmp_path / "torn.png")
    student.click(pad.open)
    assert "torn.png is damaged" in student.read_message()
    assert pad.verdict.text().startswith("7 ·")


def test_an_untrained_pad_offers_the_trained_network_and_keeps_the_drawing(student):
    student.window.files.open_sample("mnist")
    pad = student.window.show_page(module.TestPage).bench.pad
    draw(pad.surface, SEVEN_IN_A_CORNER)
    student.will_answer("Discard")
    student.click(pad.trained)
    student.qtbot.waitUntil(lambda: pad.verdict.text().startswith("7 ·"))
    assert not pad.trained.isVisible()


@pytest.mark.slow
def test_a_convolution_is_seen_to_bear_shifts_better_than_the_network_before(student):
    view = open_example(student, "Digits with a dense network").moved.view
    reveal(view)
    student.qtbot.waitUntil(lambda: "now: dense" in view.lines, timeout=60_000)
    open_example(student)
    student.qtbot.waitUntil(lambda: "now: convolutional" in view.lines, timeout=60_000)
    (shifts, dense), (_, convolutional) = view.lines.values()
    assert (convolutional > dense + 0.1)[abs(shifts) == 3].all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "accuracy"), [("Digits with LeNet", 0.992), ("Digits with a dense network", 0.982)]
)
def test_the_digit_examples_are_small_and_accurate(title, accuracy):
    path = shipped("resources", "examples", f"{title}.lab")
    work = lab_file.load(path)
    assert path.stat().st_size < 2_000_000
    assert evaluate(work.network(), work.task, work.dataset.split.held_out).right.mean() >= accuracy


@pytest.mark.slow
def test_the_example_without_optimizer_memory_trains_on(student):
    open_example(student, "Digits with a dense network")
    step, document = student.checkpoint.step, student.document
    student.runner.step_epoch()
    student.wait_for_the_end(120)
    assert student.checkpoint.step > step
    assert document.moment.held_out.right.mean() > 0.97
