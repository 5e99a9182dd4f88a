"""The pretrained card on every page, with random weights."""

import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressDialog

from labapp.background import pause_point
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.engine import mobilenet
from labapp.engine.mobilenet_pass import frozen_parameters
from labapp.project.work import Work
from labapp.teaching.explainers import explainer_of
from labapp.teaching.handouts.report_tables import layers_table
from labapp.teaching.stepper.slope_check import check_slope
from labapp.teaching.stepper.steps import explain, steps_through
from labapp.teaching.trace import trace_of
from labapp.ui.handouts.report_figures import offers
from labapp.ui.kinds.pictures.collect.commands import Collecting
from labapp.ui.kinds.pictures.heat_map import GradCamView
from labapp.ui.kinds.pictures.pad import Pad
from labapp.ui.kinds.pictures.pretrained import DEPTHS, PretrainedView
from labapp.ui.pages.build import VIEWS
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.test import page as test_page
from labapp.ui.widgets.room import reveal
from tests.ui.walk import SIZES, open_work, walk

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("pretrained")]


def photos(template="pretrained", seed=0):
    labels = np.arange(30) % 3
    pixels = np.random.default_rng(seed).integers(0, 120, (30, 64, 64, 3), np.uint8)
    pixels[np.arange(30), :, :, labels] += 120
    pictures = Pictures("photos", pixels, labels, ("red", "green", "blue"))
    return Work.start(pictures, PictureChoice.proposed(pictures), template)


@pytest.fixture
def passes(monkeypatch):
    """How many pictures each pass of the frozen network on the window's thread took."""
    counts, maps = [], mobilenet.maps

    def counting(weights, pictures):
        if threading.current_thread() is threading.main_thread():
            counts.append(len(pictures))
        return maps(weights, pictures)

    monkeypatch.setattr(mobilenet, "maps", counting)
    return counts


@pytest.mark.parametrize("is_augmented", [False, True])
def test_no_view_runs_the_frozen_network_again(student, passes, is_augmented):
    work, window = photos(seed=1), student.window
    data = work.project.data
    data = data.changed(augmentation=data.augmentation.changed(rotate=15 * is_augmented))
    training = work.project.training.changed(epochs=2)
    student.document.open(work.edited(work.project.changed(data=data, training=training)), None)
    student.train()
    pane = window.build.panes[0]
    for kind in (each for each in VIEWS if each.suits(student.document.work)):
        pane.choose(kind)
        pane.view.finish()
        window.grab()
    for page in (InsidePage, test_page.TestPage):
        window.show_page(page).grab()
    assert passes in ([], [1])  # the chosen example, unless it is remembered already


def test_cancel_leaves_the_network_as_it_was(student, monkeypatch):
    student.document.open(photos("small-cnn", seed=2), None)
    before = student.document.work
    with monkeypatch.context() as patch:
        patch.setattr(mobilenet, "maps", lambda *_: pause_point(60))
        student.when_asked(QProgressDialog, QProgressDialog.cancel)
        student.window.build.canvas_panel.use_template("pretrained")
    assert student.document.work is before
    assert not student.document.history.count()
    assert student.status.startswith("Cancelled")
    student.window.build.canvas_panel.use_template("pretrained")
    assert student.document.work.task.policy.is_precomputed


def test_a_double_click_opens_the_card_and_a_click_enlarges_a_map(student):
    student.document.open(photos(), None)
    student.click_card("pretrained1")
    viewport, pane = student.canvas.viewport(), student.window.build.panes[-1]
    QTest.mouseDClick(viewport, Qt.MouseButton.LeftButton, pos=student.card("pretrained1"))
    assert pane.is_enlarged
    view = pane.view
    assert isinstance(view, PretrainedView)
    student.sees_drawing(view)
    assert [len(view.maps[depth]) for depth in DEPTHS] == [80, 40, 20, 10, 5]
    last, tile = [*view.tiles.items()][-1]
    student.click(view, tile.center().toPoint())
    student.press("]")
    assert view.enlarged == last
    student.press("Esc")
    assert not pane.is_enlarged


def test_the_heat_map_explains_any_class_of_a_dropped_photo(student, tmp_path):
    student.document.open(photos(), None)
    student.train()
    bench = student.window.show_page(test_page.TestPage).bench
    reveal(bench.saliency)
    view = bench.saliency.view
    assert isinstance(view, GradCamView)
    before = view.heat
    Image.fromarray(photos(seed=3).dataset.source.pixels[1]).save(tmp_path / "new.png")
    bench.pad.sheet.open(tmp_path / "new.png")
    assert student.document.example.row is None
    assert view.picture is student.document.example.raw
    assert view.heat is not before
    for index, name in enumerate(student.document.work.dataset.classes):
        student.choose(view.classes, name)
        assert view.explained == index
        assert f"“{name}”" in view.words


def test_compare_adds_a_run_from_scratch_and_leaves_the_network_alone(student):
    student.document.open(photos(), None)
    student.train()
    before, page = student.document.work, student.window.show_page(ComparePage)
    student.click(page.scratch)
    own, scratch = page.overlay.runs
    assert student.document.work is before
    assert (own.facts.id, scratch.title) == (before.run_id, "From scratch")
    assert not scratch.facts.project.graph.has_pretrained
    assert not scratch.why_not_comparable(own)
    assert page.overlay.measure == "score"


def test_the_walk_back_stops_at_the_card():
    work = photos()
    trace = trace_of(work, work.dataset.first_example())
    steps, shown = steps_through(trace), {}
    for step in steps:
        focus = explainer_of(trace, step.layer_id or trace.weighted[-1]).first_focus()
        shown[step] = explain(trace, step, focus)
    assert "stops here" in shown[[step for step in steps if step.is_backward][-1]].title
    assert not trace.handed_down("pretrained1", "input").any()
    for here in (explainer_of(trace, id) for id in trace.weighted):
        assert check_slope(trace, here.parameter(here.first_focus())).endswith("They agree.")


def test_every_screen_can_be_read(student):
    open_work(student.window, photos(), in_lesson=True)
    assert walk(student.window, SIZES[0], thorough=True) == {}


def test_a_report_starts_with_the_heat_map_and_without_the_slow_figures():
    moved = {"Accuracy when shifted", "Accuracy when rotated"}
    for template, wanted in (("pretrained", {"Heat map"}), ("small-cnn", moved)):
        ticked = {each.title for each in offers(photos(template)) if each.is_usual}
        assert ticked & {"Heat map", *moved} == wanted


@pytest.mark.parametrize("page", [test_page.TestPage, InsidePage])
def test_a_photo_is_pasted_without_a_click_on_the_pad(student, app, page):
    student.document.open(photos(), None)
    student.window.show_page(page)
    image = QImage(80, 60, QImage.Format.Format_RGB32)
    image.fill("red")
    app.clipboard().setImage(image)
    student.press("Ctrl+V")
    app.clipboard().clear()
    example = student.document.example
    assert example.row is None and example.raw[80, 80].tolist() == [255, 0, 0]


def test_editing_the_photos_does_not_bring_a_drawing_pad(student):
    student.document.open(photos(), None)
    student.document.shared(Collecting).start()
    student.window.show_page(test_page.TestPage)
    pad = student.window.findChild(Pad)
    student.qtbot.waitUntil(pad.collect.isVisible)
    assert not pad.surface.takes_ink and not pad.draw.isVisible()


def test_a_report_offers_the_maps_and_the_heat_map():
    titles = {each.title for each in offers(photos())}
    assert {"Inside Pretrained", "Heat map"} <= titles
    assert "Saliency" not in titles


def test_a_report_counts_the_frozen_parameters_as_the_card_does():
    counts = {row[0]: row[-1] for row in layers_table(photos()).rows}
    assert counts["Pretrained"] == f"{frozen_parameters():,} frozen"
    assert counts["In all"] == f"3,075 + {counts['Pretrained']}"
