import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

from labapp.data.pictures.sketches import SHAPES, sheet, stroke
from labapp.project.work import Work
from labapp.ui.kinds.pictures.sheet import Sheet
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.test.page import TestPage as TryingPage
from tests.data.pictures.collected import collected

pytestmark = pytest.mark.slow
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def draw(surface, shape, random):
    square = surface.square()
    points = [
        QPoint(int(square.left() + x * square.width()), int(y * square.width()))
        for x, y in stroke(shape, random)
    ]
    QTest.mousePress(surface, LEFT, PLAIN, points[0])
    for point in points:
        QTest.mouseMove(surface, point)
    QTest.mouseRelease(surface, LEFT, PLAIN, points[-1])
    QApplication.processEvents()


def collector(student, work):
    student.document.open(work, None)
    workspace = student.window.show_page(DataPage).workspace
    QApplication.processEvents()
    return workspace.pictures


def counts(student):
    source = student.document.work.dataset.source
    return np.bincount(source.labels, minlength=len(source.classes)).tolist()


def test_drawings_are_collected_trained_and_tried(student):
    student.choose_in(student.window.menuBar().actions()[0].menu(), "Collect your own pictures")
    page, random = student.window.findChild(DataPage), np.random.default_rng(0)
    assert page.isVisible()
    panel = page.workspace.pictures
    student.click(panel.new_class)
    for card, shape in zip(panel.cards, SHAPES, strict=True):
        student.type(card.name, shape)
        for _ in range(10):
            draw(panel.surface, shape, random)
            student.press("Return")
    assert counts(student) == [10, 10, 10]
    student.train()
    trained = student.checkpoint

    student.window.show_page(DataPage)
    student.type(panel.cards[0].name, "round")
    assert student.document.work.dataset.classes[0] == "round" and student.checkpoint is trained
    student.press("Ctrl+Z")
    student.type(panel.cards[0].name, "square")
    assert panel.cards[0].name.text() != "square" and student.checkpoint is trained

    pad = student.window.show_page(TryingPage).bench.pad
    for shape in ("triangle", "square"):
        student.click(pad.clear)
        draw(pad.surface, shape, random)
        assert pad.verdict.text().startswith(shape)
    tried = student.document.example.raw
    student.choose_in(pad.collect.menu(), "square")
    dataset = student.document.work.dataset
    assert counts(student) == [10, 10, 11] and 30 in dataset.split.train
    assert np.array_equal(dataset.pixels[30], tried) and not pad.sheet.picture.any()
    student.document.history.undo()
    assert student.checkpoint is trained


@pytest.mark.parametrize("each", [0, 4])
def test_a_drawing_does_not_follow_into_another_collection(student, each):
    draw(collector(student, collected(5)).surface, "circle", np.random.default_rng(0))
    pad = student.document.shared(Sheet)
    assert student.document.example is pad.example
    collector(student, collected(each))
    assert not pad.picture.any() and pad.example is None


def test_pictures_are_moved_deleted_dropped_and_pasted(student, tmp_path):
    panel = collector(student, collected(4))

    def select(card, *places):
        for place in places:
            at = card.tiles.visualRect(card.tiles.model().index(place, 0)).center()
            student.click(card.tiles.viewport(), at, Qt.KeyboardModifier.ControlModifier)

    select(panel.cards[0], 0, 1)
    student.press("3")
    assert counts(student) == [2, 4, 6]
    select(panel.cards[1], 0, 2, 3)
    tiles = panel.cards[1].tiles
    QApplication.sendEvent(
        tiles.viewport(),
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9)),
    )
    (menu := tiles.findChild(QMenu)).hide()
    student.choose_in(menu, "Move to circle\t1")
    assert counts(student) == [5, 1, 6]
    student.document.history.undo()
    select(panel.cards[1], 0, 2, 3)
    student.press("Del")
    assert counts(student) == [2, 1, 6] and not student.window.transport.train.isEnabled()

    sheet("circle", np.random.default_rng(9), paper=255).save(path := tmp_path / "a.png")
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    student._drop(panel.cards[0], data, QPoint(5, 5))
    student.qtbot.waitUntil(lambda: counts(student) == [3, 1, 6])
    QGuiApplication.clipboard().setImage(QImage(path))
    student.press("Ctrl+V")
    QGuiApplication.clipboard().clear()
    student.click(panel.cards[1].remove)
    assert counts(student) == [4, 6]
    for _ in range(5):
        student.document.history.undo()
    assert counts(student) == [4, 4, 4] and len(panel.cards) == 3


@pytest.mark.parametrize("each", [0, 1])
def test_every_page_survives_too_few_pictures(student, each):
    collector(student, collected(each))
    for page in range(1, 7):
        student.press(f"Ctrl+{page}")
        student.window.grab()
        assert "Add at least 3 pictures" in student.status
    student.press("Ctrl+5")
    for start in student.window.findChild(ComparePage).findChildren(QPushButton):
        if start.text() == "Start":
            student.click(start)
    assert not student.document.runs.log.runs


def test_other_pictures_can_be_edited_and_keep_their_split(student):
    work = Work.of_sample("shapes")
    collector(student, work)
    page = student.window.show_page(DataPage)
    student.click(page.workspace.editing)
    assert student.checkpoint is work.checkpoint
    student.click(page.workspace.pictures.new_class)
    assert np.array_equal(student.document.work.dataset.split.held_out, work.dataset.split.held_out)
