import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.project.work import Work
from labapp.ui.drawing.theme import look
from labapp.ui.pages.build import VIEWS
from labapp.ui.pages.data.page import DataPage
from labapp.ui.views.curves import ScoreView
from labapp.ui.views.health import GradientView
from labapp.ui.views.outputs import AllOutputsView
from labapp.ui.widgets.room import reveal

random = np.random.default_rng(0)
x = random.normal(size=120)
TABLES = {
    "thirty classes": {
        "a": x,
        "<b>long</b> " * 9: x**2,
        "y": [f"class {n % 30}" for n in range(120)],
    },
    "one feature": {"a": x, "y": ["yes" if each > 0 else "no" for each in x]},
    "a curve": {"a": x, "y": np.sin(x)},
    "categories": {"a": x, "colour": ["red", "green", "blue"] * 40, "c": x**3, "y": x * 1000},
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.slow
def test_every_view_draws_something_for_any_table(student, name):
    table = make_table(name, TABLES[name])
    choice = TableChoice.proposed(table, "y").with_features(table, set(TABLES[name]))
    student.document.open(Work.start(table, choice), None)
    student.train()
    look.choose("dark" if len(name) % 2 else "light")
    pane = student.window.build.panes[0]
    for kind in VIEWS:
        if kind.suits(student.document.work):
            student.choose_in(pane.menu, kind.heading(student.document.work))
            student.sees_drawing(pane.view)
            pane.view.describe(QPointF(pane.view.rect().center()), student.document.moment)


def test_hovering_over_a_line_names_its_weight(student):
    view = student.window.build.panes[1].view
    view.grab()
    before, after = view.diagram.columns[:2]
    middle = QPointF(before.x + after.x, before.ys[0] + after.ys[0]) / 2
    text = view.describe(middle, student.document.moment)
    assert "bill length → unit 1" in text
    assert f"{student.checkpoint.weights['dense1']['W'][0, 0]:.4g}" in text


def test_clicking_a_bar_or_a_point_chooses_that_example_everywhere(student):
    _, _, bars, map = (pane.view for pane in student.window.build.panes)
    first = student.document.example.row
    student.click(bars)
    assert student.document.example.row != first
    (x,), (y,) = map.marker.getData()
    assert (x, y) == tuple(student.document.example.raw[axis.index] for axis in map.axes)
    outlier = map.plot.mapFromScene(map.plot.box.mapViewToScene(QPointF(58.0, 181)))
    student.click(map, outlier)
    assert student.document.example.raw[0] == 58.0


def test_the_map_shows_any_two_features_and_the_loss_a_log_scale(student):
    loss, _, _, map = student.window.build.panes
    student.choose_in(map.menu, "Up", "body mass (g)")
    assert map.view.plot.left.title == "body mass (g)"
    student.train()
    student.choose_in(loss.menu, "Log scale")
    drawn = loss.view.curves["train"].getData()[1][-1]
    assert drawn == pytest.approx(np.log10(student.checkpoint.history["train_loss"][-1]))


def test_a_plot_fills_the_window_and_saves_as_png_and_svg(student, tmp_path):
    pane = student.window.build.panes[3]
    pane.toggle_size()
    student.qtbot.waitUntil(lambda: pane.width() > 1300 and pane.height() > 600)
    for name in ("map.png", "map.svg"):
        student.will_name(tmp_path / name)
        student.choose_in(pane.menu, "Save as PNG or SVG…")
    assert QImage(str(tmp_path / "map.png")).width() == 1950
    assert "flipper length" in (tmp_path / "map.svg").read_text("utf-8")
    pane.toggle_size()
    assert student.canvas.isVisible()


def test_the_score_curve_follows_the_tasks_metric(student):
    pane = student.window.build.panes[0]
    student.choose_in(pane.menu, "Accuracy")
    assert pane.view.plot.key[0][0].endswith("%")
    student.window.files.open_sample("curve")
    assert (type(pane.view), pane.chooser.text()) == (ScoreView, "R²")
    assert "%" not in pane.view.plot.key[0][0]


@pytest.mark.parametrize(("name", "across"), [("overview", "true y"), ("detail", "predicted y")])
def test_predictions_far_from_the_true_values_are_in_sight(student, name, across):
    table = make_table("rising", {"a": x, "y": np.arange(120.0)})
    choice = TableChoice.proposed(table, "y").with_features(table, {"a"})
    choice = choice.changed(split=choice.split.changed(method="order", column=None))
    student.document.open(Work.start(table, choice), None)
    student.press("Ctrl+4")
    view = getattr(student.window.page.bench, name).view
    reveal(view)
    view.plot.resize(view.plot.width() + 1, view.plot.height())
    for values, (low, high) in zip(view.points.getData(), view.plot.box.viewRange(), strict=True):
        assert low < values.min() <= values.max() < high
    assert view.plot.bottom.title == across


@pytest.mark.parametrize("kind", [AllOutputsView, GradientView])
def test_a_view_that_was_out_of_sight_is_resized_only_with_what_it_built_for_this_data(
    student, kind
):
    window = student.window
    pane = window.build.panes[0]
    pane.choose(kind)
    student.press("F6")
    student.wait_for_the_end()
    view = pane.view
    assert view.reason is None
    window.show_page(DataPage)
    student.document.open(Work.of_sample("penguin-mass"), None)
    assert view.reason
    window.resize(1280, 640)
    student.glance()
    window.show_page(type(window.build))
    assert pane.view.isVisible() and pane.view.suits(student.document.work)
