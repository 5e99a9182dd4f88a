from itertools import pairwise
from threading import current_thread, main_thread

import pytest
from PySide6.QtCore import QPoint

from labapp.project.journal import seed_of
from labapp.project.work import Work
from labapp.teaching.lessons.checks import check
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.states import judged_steps
from labapp.ui.views.pane import Pane
from tests.teaching.test_lesson_files import SMALL

QUICK = ("01", "03")


def begin(student, number):
    panel = student.window.show_lessons()
    student.click(panel.entries[number - 1])
    return panel


def rings_a_control_in_view(window):
    """The middle of the control is on the screen, and inside the ring."""
    ring, target = window.pointer, window.pointer.target()
    if not (target and ring.isVisible()):
        return False
    middle = target.rect.center()
    is_ringed = ring.geometry().contains(target.widget.mapTo(ring.parentWidget(), middle))
    return is_ringed and target.widget.visibleRegion().boundingRect().contains(middle)


def views_on_show(window):
    return {f"{pane.title} view" for pane in window.findChildren(Pane) if pane.isVisible()}


def do_step(student, panel):
    tutor, card = panel.tutor, panel.card
    step, index = tutor.step, tutor.index
    if step.predict:
        assert not card.text.isVisible()
        student.click(card.choices[0])
    if step.point:
        student.qtbot.waitUntil(lambda: rings_a_control_in_view(student.window), timeout=20_000)
    if step.check:
        student.qtbot.waitUntil(lambda: tutor.seen is not None, timeout=20_000)
        assert not tutor.is_done(index), f"step {index + 1} passes before it is done"
    if step.show:
        student.click(card.show_me)
        student.wait_for_the_end(120)
    student.qtbot.waitUntil(lambda: tutor.is_met, timeout=20_000)
    if step.predict and not step.check:
        assert not card.then.isVisible()
        student.click(card.next)
        assert card.then.isVisible() and tutor.index == index
    views = {words for words in step.point if words.endswith(" view")}
    student.qtbot.waitUntil(lambda: views <= views_on_show(student.window))
    if step.ask:
        assert not tutor.is_done(index)
        card.answer.setPlainText("My answer.")
    student.qtbot.waitUntil(lambda: tutor.seen is not None, timeout=20_000)
    assert "{" not in card.then.toPlainText()
    assert card.then.toPlainText().count("…") == step.then.count("…")
    if step.check and (ending := card.answer if step.ask else step.then and card.then):
        student.qtbot.waitUntil(lambda: ending.visibleRegion().boundingRect() == ending.rect())
    assert [claim for claim in step.expect if not check(Measures(tutor.seen), claim).passed] == []
    assert student.window.minimumSizeHint().width() <= 1366
    student.click(card.next)


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(each, id=each.stem, marks=[] if each.stem[:2] in QUICK else [pytest.mark.slow])
        for each in shipped_lessons()
    ],
)
def test_a_lesson_plays_to_its_end_and_its_hand_in_gets_full_marks(student, path):
    student.window.resize(1280, 695)  # a screen of 1280 × 720, less the title bar
    student.window.transport.pace.setValue(100)
    panel, lesson = begin(student, int(path.stem[:2])), read_lesson(path)
    for _ in lesson.steps:
        do_step(student, panel)
    assert panel.summary.text() == "You have done every step."
    marked = judged_steps(lesson, lesson.starting_work(0), student.document.whole_work())
    assert all(each.passed for step in marked for each in step.outcomes)


def test_own_work_comes_back_and_progress_is_remembered(student):
    student.train()
    mine = student.checkpoint
    panel = begin(student, 1)
    fields = student.window.page.example.editor.fields
    student.type(fields[0].box, "35")
    student.type(fields[1].box, "67")
    student.qtbot.waitUntil(lambda: panel.tutor.is_done(0))
    student.click(panel.card.next)
    student.choose_in(panel.options.menu(), "Leave, and go back to my own work")
    assert student.checkpoint is mine and student.window.isWindowModified()
    begin(student, 1)
    student.click(panel.same_student)
    assert panel.card.count.text().startswith("2 of") and student.document.example.raw == (35, 67)
    assert not panel.tutor.journal.entry(0).was_shown

    student.will_answer("Cancel")  # quitting asks about the work that was set aside
    assert not student.window.close() and student.checkpoint is mine


def test_a_teachers_lesson_limits_the_palette_and_locks_settings(student, tmp_path):
    text = 'palette = ["Dense"]' + SMALL.replace(
        "Shrink it.", "<b>Shrink</b> $W_1$ ![](/etc/passwd)"
    )
    (tmp_path / "mine.lesson").write_text(text)
    student.drop_file(tmp_path / "mine.lesson")
    student.qtbot.waitUntil(lambda: student.widths() == [4, 32, 3])
    student.qtbot.waitUntil(lambda: not student.training_field("epochs").isEnabled())
    assert student.window.lessons.card.text.toPlainText().startswith("<b>Shrink</b>")
    assert student.window.build.palette_panel.layers.count() == 2  # Dense, under its heading
    student.choose_in(student.window.build.canvas_panel.templates, "Linear: no hidden layer")
    assert "locks epochs" in student.status and student.widths() == [4, 32, 3]
    student.window.lessons.tutor.leave()
    student.qtbot.waitUntil(lambda: student.training_field("epochs").isEnabled())
    student.drop_layer("Dropout", student.wire("dense1", "dense2") + QPoint(0, 2))
    assert "dropout1" in student.chain()


def test_a_name_sets_the_seed(student):
    panel = student.window.show_lessons()
    student.type(panel.student, "student  seven")
    assert student.document.project.seed == seed_of("Student Seven") != 0
    begin(student, 1)
    assert student.document.project.seed == seed_of("Student Seven")


def test_the_ring_moves_on_and_show_me_opens_the_step_of_look_inside(student):
    panel = begin(student, 1)
    box = student.window.page.example.editor.fields[0].box
    assert student.window.pointer.target()[0] is box
    panel.tutor.go_to(2)
    student.click(panel.card.choices[0])
    assert student.window.pointer.target()[0].text() == "Y"
    student.click(panel.card.show_me)
    assert student.window.page.stepper.step.label == "Y"
    assert student.window.pointer.target()[0].accessibleName() == "hours studied"


def test_the_coach_offers_no_cure_for_a_fault_that_a_lesson_plants(student):
    student.window.transport.pace.setValue(100)
    panel, status = begin(student, 4), student.window.status
    do_step(student, panel)
    student.qtbot.waitUntil(lambda: "Underfitting" in student.status)
    assert not status.fix.isVisible()


def test_a_lesson_starts_the_same_whatever_was_open_before(student):
    window = student.window
    window.resize(1280, 700)
    student.document.open(Work.of_sample("mnist"), None)
    student.press("Ctrl+3")
    student.qtbot.waitUntil(lambda: bool(window.page.bar.chips))
    student.click(window.page.bar.chips[-2])
    begin(student, 1)
    student.qtbot.waitUntil(window.pointer.isVisible)
    page = window.page
    assert page.stepper.step.label == "Raw"
    assert page.example.isVisible() and page.pane.isVisible() and page.working.isVisible()


def test_the_ring_stays_on_its_control_when_the_window_is_resized(student, monkeypatch):
    monkeypatch.setattr("labapp.ui.lessons.pointer.FOLLOW_MS", 1_000_000)
    panel, window = begin(student, 1), student.window
    box, ring = window.page.example.editor.fields[0].box, window.pointer

    def is_ringed():
        place = box.rect().translated(box.mapTo(ring.parentWidget(), QPoint()))
        return ring.isVisible() and box.isVisible() and ring.geometry().center() == place.center()

    for width in (1700, 1000, 1366):  # at 1000, the page would fold the example away
        window.resize(width, 700)
        student.qtbot.waitUntil(
            lambda width=width: panel.geometry().right() in range(width - 20, width)
        )
        student.qtbot.waitUntil(is_ringed)


def test_a_narrow_window_unfolds_what_each_step_of_a_lesson_needs(student):
    student.window.resize(1000, 700)
    panel = begin(student, 1)
    page = student.window.page
    student.qtbot.waitUntil(lambda: page.example.isVisible() and not page.working.isVisible())
    panel.tutor.go_to(1)
    student.qtbot.waitUntil(page.working.isVisible)


@pytest.mark.slow
def test_a_step_opens_its_plots_after_the_prediction_and_puts_them_back(student):
    panel, window = begin(student, 6), student.window
    student.qtbot.waitUntil(lambda: "Loss surface view" in views_on_show(window))
    panel.tutor.go_to(2)
    assert "Loss surface view" not in views_on_show(window)
    student.click(panel.card.choices[0])
    student.qtbot.waitUntil(lambda: {"Loss view", "Loss surface view"} <= views_on_show(window))
    assert window.pointer.target().widget is student.training_field("learning_rate")
    student.type(student.training_field("learning_rate"), "1.25")
    batch_size = student.training_field("batch_size")
    student.qtbot.waitUntil(lambda: window.pointer.target().widget is batch_size)
    panel.tutor.leave()
    assert "Loss surface view" not in views_on_show(window)


@pytest.mark.slow
def test_rewind_reaches_every_jump_across_the_valley(student):
    student.window.transport.pace.setValue(100)
    panel = begin(student, 6)
    panel.tutor.go_to(2)
    do_step(student, panel)
    kept = student.document.work.timeline.checkpoints
    assert [each.step for each in kept] == list(range(31))
    weights = [each.weights["dense1"]["W"].sum() for each in kept]
    jumps = [after - before for before, after in pairwise(weights)]
    assert all(second / first < -1 for first, second in pairwise(jumps))


@pytest.mark.slow
def test_other_data_opens_at_the_first_step_of_look_inside(student):
    document = student.document
    document.open(Work.of_sample("reverse-digits"), None)
    student.press("Ctrl+3")
    stepper = student.window.page.stepper
    for change in (
        lambda: document.open(Work.of_sample("iris"), None),
        lambda: document.replace("Open data", Work.of_sample("xor")),  # as within a lesson
    ):
        student.qtbot.waitUntil(lambda: bool(stepper.steps))
        stepper.go_to(3)
        change()
        student.qtbot.waitUntil(lambda: stepper.trace.work is document.work)
        assert stepper.step.label == "Raw"


@pytest.mark.slow
def test_closing_figures_are_worked_out_in_a_job_and_kept_for_a_return(student, monkeypatch):
    threads, text = [], Measures.text

    def noting_the_thread(measures, words):
        if words == "training loss":  # a lesson's locks are cheap, and are checked at each edit
            threads.append(current_thread())
        return text(measures, words)

    monkeypatch.setattr(Measures, "text", noting_the_thread)
    student.window.transport.pace.setValue(100)
    panel = begin(student, 6)
    student.click(panel.card.show_me)
    student.qtbot.waitUntil(lambda: panel.tutor.is_met, timeout=20_000)
    closing = panel.card.then.toPlainText()
    assert "fell to 0.1" in closing
    student.click(panel.card.next)
    panel.tutor.runner.reset()
    student.click(panel.card.back)
    student.qtbot.waitUntil(lambda: panel.card.then.toPlainText() == closing, timeout=20_000)
    assert threads and main_thread() not in threads
