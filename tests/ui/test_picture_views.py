import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.engine.graph import INPUT
from labapp.project.work import Work
from labapp.ui.drawing.maps import picture_image
from labapp.ui.kinds.pictures.feature_maps import FeatureMapsView
from labapp.ui.pages.build import VIEWS
from labapp.ui.views.curves import ScoreView
from tests.ui.walk import settle


@pytest.fixture(scope="module")
def samples():
    return {name: Work.of_sample(name) for name in ("mnist", "shapes")}


@pytest.fixture
def open_sample(student, samples):
    def open_(name, template):
        student.document.open(samples[name].with_template(template), None)
        QApplication.processEvents()
        return [pane.view for pane in student.window.build.panes]

    return open_


def pixel_of(tile, shape, y, x):
    across, down = (x + 0.5) / shape[1] * tile.width(), (y + 0.5) / shape[0] * tile.height()
    return tile.topLeft() + QPointF(across, down)


def test_pictures_bring_their_own_views(open_sample):
    titles = [view.title for view in open_sample("mnist", "lenet")]
    assert titles == ["Loss", "Filters", "Softmax outputs", "Feature maps"]


@pytest.mark.parametrize("template", ["lenet", "residual", "mnist-mlp"])
@pytest.mark.slow
def test_every_offered_view_works_and_no_label_covers_a_card(student, open_sample, template):
    open_sample("shapes", template)
    student.press("F6")
    student.wait_for_the_end()
    pane = student.window.build.panes[0]
    for kind in (each for each in VIEWS if each.suits(student.document.work)):
        student.choose_in(pane.menu, kind.heading(student.document.work))
        student.sees_drawing(pane.view)
        pane.view.describe(QRectF(pane.view.rect()).center(), student.document.moment)
    bodies = [card.body.translated(card.pos()) for card in student.board.cards.values()]
    labels = [place for wire in student.board.wires.values() for place, _ in wire.labels]
    assert len(labels) >= len(student.board.wires)
    assert not any(label.intersects(body) for label in labels for body in bodies)
    assert student.board.card_size.width > 100


def test_hovering_outlines_the_receptive_field(student, open_sample):
    view = open_sample("mnist", "lenet")[3]
    student.window.build.panes[3].toggle_size()
    settle(student.window)
    view.grab()  # the tiles get their places as they are drawn
    point = pixel_of(view.tiles["convolution2"][3], (10, 10), 2, 4)
    QTest.mouseMove(view, point.toPoint())
    assert view.hovered == ("convolution2", (2, 4, 3))
    assert "sees 196 pixels" in view.describe(point, student.document.moment)
    picture = view.tiles[INPUT][0]
    pixel = picture.width() / 28
    top = picture.topLeft() + QPointF(6 * pixel, 2 * pixel)
    assert any(
        line.p1() == top and line.dx() == pytest.approx(14 * pixel) for line in view.outlines
    )
    # Four sides: on the picture, on two layers of six maps, and around the pixel itself.
    assert len(view.outlines) == 4 * (1 + 6 + 6 + 1)
    student.click(view, point.toPoint())
    assert student.document.layer_id == "convolution2"


@pytest.mark.parametrize(("template", "id"), [("lenet", "convolution1"), ("mnist-mlp", "dense1")])
def test_weights_on_a_colour_picture_are_drawn_in_colour(student, open_sample, template, id):
    view, document = open_sample("shapes", template)[1], student.document
    W = np.zeros_like(student.checkpoint.weights[id]["W"])
    W[1].reshape(-1, 3)[:] = (1, -1, -1)
    weights = student.checkpoint.weights | {id: student.checkpoint.weights[id] | {"W": W}}
    document.replace("Type", document.work.set_by_hand(weights))
    image, middle = view.grab().toImage(), view.sheets[0].tiles[1].center()
    assert image.pixelColor(middle.toPoint()) == QColor("red")
    assert "red 1, green -1, blue -1" in view.describe(middle, document.moment)


def test_stepping_through_the_held_out_pictures(student, open_sample):
    view = open_sample("shapes", "lenet")[3]
    assert isinstance(view, FeatureMapsView)
    rows, before = student.document.work.dataset.split.held_out, view.grab().toImage()
    student.click(student.window.build.canvas_panel.next)
    assert student.document.example.row == rows[1]
    assert view.grab().toImage() != before
    student.press("[")
    student.press("[")
    assert student.document.example.row == rows[-1]


@pytest.mark.slow
def test_the_status_line_and_the_curve_give_one_score(student, open_sample):
    outputs = open_sample("mnist", "mnist-mlp")[2]
    pane, score = student.window.build.panes[0], student.window.status.score
    pane.choose(ScoreView)
    for key, is_whole in (("F6", False), ("Shift+F6", True), ("Alt+Left", False)):
        student.press(key)
        student.wait_for_the_end()
        student.qtbot.waitUntil(lambda: score.text().startswith("Held-out"))
        figure = pane.view.plot.key[1][0].removeprefix("held out")
        assert figure in score.text()
        assert figure or not is_whole
        assert outputs.note.endswith("of 10,000 shown")


def test_a_long_run_shows_the_time_left(student, open_sample):
    open_sample("shapes", "lenet")
    student.window.transport.pace.setValue(20)
    time_left = student.window.status.time_left
    student.start_training()
    student.qtbot.waitUntil(lambda: time_left.isVisible() and time_left.text().endswith(" left"))
    student.press("F5")
    assert not time_left.isVisible()


@pytest.mark.parametrize("channels", [1, 3])
def test_a_picture_looks_the_same_from_bytes_and_from_shares(app, channels):
    picture = np.random.default_rng(0).integers(0, 256, (5, 7, channels), np.uint8)[::-1]
    expected = picture_image(picture / 255)
    assert picture_image(picture).convertToFormat(expected.format()) == expected


@pytest.mark.slow
def test_within_a_long_epoch_the_status_line_says_how_old_its_score_is(student, open_sample):
    open_sample("mnist", "mnist-mlp")
    student.window.transport.pace.setValue(40)
    student.start_training()
    score = student.window.status.score
    student.qtbot.waitUntil(lambda: score.text().endswith(" at epoch 0"), timeout=30_000)
    student.press("F5")
    student.qtbot.waitUntil(lambda: score.text().endswith("%"), timeout=30_000)
