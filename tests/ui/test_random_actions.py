import pytest
from PySide6.QtCore import QSignalBlocker

from labapp.engine.graph import Graph
from labapp.engine.layers import Pooling
from labapp.project import lab_file
from labapp.ui.drawing.theme import TEXT_SIZE, font, look
from labapp.ui.kinds.pictures.bench import PictureList
from labapp.ui.kinds.tables.points import PointsView
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.test import page as testing
from labapp.ui.widgets.room import reveal
from tests.tools.small_projects import KEPT
from tests.ui.random_actions.__main__ import faults_of


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "actions"), [(0, 60), (1, 700)])
def test_nothing_that_a_student_does_breaks_the_window(seed, actions):
    faults = faults_of(seed, actions)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", ["reconstructed-rows", "several-numbers"])
def test_the_scatter_plot_shows_any_tasks_data_while_the_network_is_broken(student, name):
    work = lab_file.load(KEPT / f"{name}.lab")
    student.document.open(work.edited(work.project.with_graph(Graph.chain(Pooling()))), None)
    assert student.checkpoint is None
    reveal(view := student.window.show_page(DataPage).findChild(PointsView))
    student.sees_drawing(view)


@pytest.mark.slow
def test_menus_keep_the_labs_font_through_a_change_of_theme(student):
    menu, preference = student.window.build.canvas_panel.templates, look.preference
    for name in ("dark", "light", preference):
        look.choose(name)
        assert (menu.font().family(), menu.font().pixelSize()) == (font().family(), TEXT_SIZE)


@pytest.mark.slow
def test_a_list_of_pictures_that_is_put_away_survives_data_without_classes(student):
    window = student.window
    window.files.open_sample("shapes")
    tiles = window.show_page(testing.TestPage).findChild(PictureList)
    reveal(tiles)
    student.qtbot.waitUntil(lambda: tiles.model.rowCount() > 0, timeout=30_000)
    window.files.open_sample("curve")
    student.press("F11")
    assert window.presentation.magnifier
    student.press("F11")
    assert not window.presentation.magnifier
    student.press("Ctrl+2")
    student.type(student.training_field("epochs"), "7")  # the fields outlive the magnifier
    assert student.document.project.training.epochs == 7


def test_the_canvas_can_be_resized_before_it_hears_of_an_edit(student):
    document = student.document
    with QSignalBlocker(document):
        document.edit("Pool", document.project.with_graph(Graph.chain(Pooling())))
        student.canvas.fit()
    document.edited.emit()
    assert student.board.cards.keys() == document.project.graph.layers.keys()
