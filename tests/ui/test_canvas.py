import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.ui.canvas.portrait import canvas_for_paper
from tests.ui.legibility import texts_in

START = ["input", "dense1", "dense2", "output"]


def test_a_layer_dropped_on_a_wire_goes_into_it_and_deleting_it_heals_the_chain(student):
    student.drop_layer("Dropout", student.wire("dense1", "dense2"))
    assert student.chain() == ["input", "dense1", "dropout1", "dense2", "output"]
    student.press("Del")
    assert student.chain() == START
    student.press("Ctrl+Z")
    assert "dropout1" in student.chain() and "dropout1" in student.board.cards


def test_a_dense_dropped_last_takes_over_one_per_class(student):
    student.drop_layer("Dense", student.wire("dense2", "output"))
    assert student.widths() == [4, 8, 8, 3]


def test_the_keyboard_is_enough_to_insert_a_layer(student):
    student.canvas.setFocus()
    student.press("Left")
    student.type(student.window.build.palette_panel.search, "drop")
    assert student.chain()[:2] == ["input", "dropout1"]


def test_a_loose_card_leaves_the_run_alone_until_it_is_dragged_into_a_wire(student):
    student.train()
    student.drop_layer("Activation", student.card("input") + QPoint(-20, 225))
    assert student.checkpoint.step > 0
    assert "takes no part" in student.board.cards["activation1"].problem.message
    middle = student.port("activation1", False).y() - student.card("activation1").y()
    student.drag(student.card("activation1"), student.wire("input", "dense1") - QPoint(0, middle))
    assert student.chain()[1] == "activation1"
    assert student.checkpoint.step == 0


def test_a_cut_wire_is_explained_and_mended_with_one_click(student):
    student.drag(student.port("dense2", False), QPoint(5, 5))
    assert "No wire leads into Dense" in student.status
    assert "No wire" in student.window.transport.train.toolTip()
    student.click_fix("dense2")
    assert student.chain() == START and student.window.transport.train.isEnabled()


def test_a_wrong_width_is_mended_from_the_status_line(student):
    student.click_card("dense2")
    student.type(student.layer_field("units"), "5")
    assert "needs 3 numbers" in student.status
    student.click(student.window.status.fix)
    assert student.widths() == [4, 8, 3]


def test_add_takes_a_second_wire_from_either_end(student):
    student.drop_layer("Dense", student.wire("dense1", "dense2"))
    student.drop_layer("Add", student.wire("dense3", "dense2"))
    assert "has one input" in student.board.cards["add1"].problem.message
    student.drag(student.port("add1", False), student.card("dense1"))
    assert student.document.project.graph.sources("add1") == ["dense3", "dense1"]
    student.drag(student.port("input", True), student.card("add1"))
    assert "a flat list of 8 and a flat list of 4" in student.status
    student.click_fix("add1")
    student.train()
    assert student.checkpoint.step > 0


def test_templates_for_other_data_are_greyed_and_say_why(student):
    suited = student.window.build.canvas_panel.templates.actions()
    assert all(action.isEnabled() for action in suited)
    (actions,) = (each.menu().actions() for each in suited if each.text() == "For other data")
    (lenet,) = (action for action in actions if action.text().startswith("LeNet"))
    assert not lenet.isEnabled() and "for pictures" in lenet.toolTip()


def test_a_loop_is_refused(student):
    student.drag(student.port("dense2", True), student.card("dense1"))
    assert "loop" in student.status and student.chain() == START


def test_several_cards_copy_and_paste_with_their_wire(student):
    student.click_card("dense1")
    student.click_card("dense2", Qt.KeyboardModifier.ShiftModifier)
    student.press("Ctrl+C")
    student.press("Ctrl+V")
    assert sorted(student.board.selected_cards()) == ["dense3", "dense4"]
    assert student.document.project.graph.sources("dense4") == ["dense3"]


def test_moving_a_card_keeps_the_run_going_and_undoes(student):
    student.start_training()
    before = student.board.cards["dense1"].pos()
    student.drag(student.card("dense1"), student.card("dense1") + QPoint(0, 30))
    assert student.board.cards["dense1"].pos() != before
    step = student.checkpoint.step
    student.press("Ctrl+Z")
    assert student.board.cards["dense1"].pos() == before
    assert student.runner.is_running and student.checkpoint.step >= step


@pytest.mark.parametrize("typed", ["0", "many", "5000", "2.5"])
def test_a_bad_setting_is_refused_and_changes_nothing(student, typed):
    student.type(student.layer_field("units"), typed)
    assert student.widths() == [4, 8, 3]
    assert student.layer_field("units").currentText() == "8"


def test_softmax_as_an_activation_leads_to_the_output_card(student):
    student.choose(student.layer_field("activation"), "Softmax…")
    assert student.board.selected_cards() == ["output"]
    assert student.document.project.graph.layers["dense1"].activation == "relu"


def canvas_texts(student):
    QApplication.processEvents()
    return texts_in(student.window.build.canvas_panel)


def squeeze(student, width=530, height=210):
    """The room that the canvas has in a window of 1280×640 with a lesson open."""
    student.canvas.setFixedSize(width, height)
    QApplication.processEvents()


def test_ten_cards_stay_readable_in_little_room_and_at_any_zoom(student):
    graph = Graph.chain(*[Dense()] * 7, LAST_DENSE)
    student.document.edit("", student.document.project.with_graph(graph))
    squeeze(student)
    seen = student.canvas.mapToScene(student.canvas.viewport().rect()).boundingRect()
    assert seen.contains(student.board.extent())
    words = {text.words for text in canvas_texts(student)}
    assert words >= {*student.document.work.analysis.names.values(), "Adelie"}
    assert any(each.startswith("8 units") for each in words)
    for _ in range(5):
        assert all(text.size >= 11 for text in canvas_texts(student))
        student.canvas.zoom(0.75)


def test_no_entry_of_the_palette_is_cut(student):
    student.window.resize(1280, 640)
    palette = student.window.build.palette_panel
    QApplication.processEvents()
    assert palette.layers.sizeHintForColumn(0) <= palette.layers.viewport().width()


def test_cards_grow_on_a_large_screen(student):
    student.window.resize(1920, 1040)
    assert {text.words: text.size for text in canvas_texts(student)}["40 parameters"] > 16


def test_a_saved_picture_has_cards_of_full_size_whatever_the_room(student):
    size = canvas_for_paper(student.board).size()
    squeeze(student)
    small = student.board.card_size
    assert canvas_for_paper(student.board).size() == size and student.board.card_size == small


def test_a_problem_that_does_not_fit_its_card_is_said_under_the_canvas(student):
    graph = Graph.chain(*[Dense()] * 7, Dense(units=5))
    student.document.edit("", student.document.project.with_graph(graph))
    squeeze(student, height=170)
    (problem,) = student.document.work.analysis.problems
    below = student.window.build.canvas_panel.problem
    student.qtbot.waitUntil(lambda: problem.message in below.text())
    student.click_fix(problem.layer_id)
    student.qtbot.waitUntil(below.isHidden)
    assert student.widths()[-1] == 3


def test_clicking_a_card_brings_its_settings_into_sight(student):
    inspector = student.window.build.inspector
    student.click(inspector.training.more)
    student.qtbot.waitUntil(lambda: inspector.layer.heading.visibleRegion().isEmpty())
    student.click_card("dense1")
    assert not student.layer_field("units").visibleRegion().isEmpty()


def test_the_canvas_pans_and_fits(student):
    before = student.card("input")
    student.drag(QPoint(50, 20), QPoint(120, 50), button=Qt.MouseButton.MiddleButton)
    assert student.card("input") == before + QPoint(70, 30)
    student.press("Ctrl+0")
    assert student.card("input") == before


def test_a_template_keeps_the_settings_that_were_chosen_and_names_those_it_changes(student):
    menu = student.window.build.canvas_panel.templates
    student.type(student.training_field("learning_rate"), "0.02")
    student.choose_in(menu, "Starter for this data")
    training = student.document.project.training
    assert (training.learning_rate, training.optimizer, training.batch_size) == (0.02, "sgd", 16)
    assert "Epochs 100 → " in student.status
    assert "Kept: Learning rate, Batch size, Optimizer." in student.status
    student.choose_in(menu, "Curves: two layers of 12, tanh")  # it suggests 0.02 too
    student.choose_in(menu, "Linear: no hidden layer")
    assert student.document.project.training.learning_rate == 0.02

    student.choose_in(menu, "Training settings", "Use the template's own")
    student.choose_in(menu, "Starter for this data")
    training = student.document.project.training
    assert (training.learning_rate, training.optimizer) == (0.01, "adam")
    student.choose_in(menu, "Training settings", "Keep all, to compare networks fairly")
    student.choose_in(menu, "Tiny: one layer of 8")
    assert student.document.project.training == training and "unchanged" in student.status
