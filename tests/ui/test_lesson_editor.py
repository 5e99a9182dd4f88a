"""A teacher writes lessons in the window, with no text editor."""

import zipfile
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from labapp.project import lab_file
from labapp.project.journal import Record
from labapp.project.work import Work
from labapp.teaching.lessons.draft import Draft, copies_at
from labapp.teaching.lessons.lesson import Step
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons, write_lesson
from labapp.teaching.lessons.trial import trial
from labapp.ui.lessons.editor.keeping import KeptDraft, kept_drafts
from tests.teaching.classroom import lesson_in

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_kept_drafts(student):
    yield
    if student.window.is_writing:
        student.window.editor.preview.end()
        student.window.editor.writer.close(keeps=False)
    for kept in kept_drafts():
        kept.delete()


def open_editor(student):
    student.choose_in(student.window.menuBar().actions()[0].menu(), "Write a lesson…")
    return student.window.editor


def add_step(student, text):
    editor = student.window.editor
    student.click(editor.add)
    QTest.keyClicks(editor.step.boxes["text"], text)
    return editor.step


def wait_for_recording(student):
    student.qtbot.waitUntil(
        lambda: not student.window.editor.writer.recorder.is_behind, timeout=30_000
    )


def set_units(student, units):
    student.click_card(student.chain()[1])
    student.type(student.layer_field("units"), str(units))
    wait_for_recording(student)


def choose_step(student, number):
    steps = student.window.editor.steps
    steps.scrollToItem(steps.item(number))
    student.click(steps.viewport(), steps.visualItemRect(steps.item(number)).center())


def plants(folder):
    random = np.random.default_rng(0)
    rows = [f"{h:.2f},{w:.2f},{'fern' if h > w else 'moss'}" for h, w in random.random((120, 2))]
    (path := folder / "plants.csv").write_text("\n".join(["height,width,kind", *rows]))
    return path


def test_a_lesson_on_own_data_is_written_saved_and_taken(student, tmp_path):
    window = student.window
    student.document.write(replace(student.document.journal, record=Record(student="Zyx Teacher")))
    student.click(window.show_lessons().write)
    editor = window.editor
    assert editor.isVisible() and not window.lessons.isVisible()
    student.drop_file(data := plants(tmp_path))
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == "plants")
    student.type(editor.title, "Ferns")
    student.train()
    student.document.count_look()
    form = add_step(student, "Use 3 units.")
    assert student.checkpoint.step == 0
    set_units(student, 3)
    assert "Set Dense 1 units to 3" in form.recorded.text()
    add_step(student, "Train.")
    student.train()
    wait_for_recording(student)
    student.click(form.folds["ask", "answer"].opener)
    QTest.keyClicks(form.boxes["ask"], "Why?")
    QTest.keyClicks(form.boxes["answer"], "A secret.")
    student.will_name(tmp_path / "Ferns")
    student.press("Ctrl+S")
    data.unlink()

    teachers = read_lesson(tmp_path / "Ferns - teacher.lesson")
    students = read_lesson(tmp_path / "Ferns - students.lesson")
    assert "Ferns - students.lesson" in editor.saved.text()
    assert teachers.steps[1].answer == "A secret."
    assert b"secret" not in students.path.read_bytes()
    first, second = students.steps
    assert (first.page, first.point) == ("Build & train", ("Dense 1 units",))
    assert (first.check, second.show) == (("Dense 1 units is 3",), ("train",))
    assert list(trial(students, 5)) == []
    start = lab_file.from_bytes(students.project, "start")
    assert (start.runs.runs, start.runs.looks, start.checkpoint.step) == ((), {}, 0)
    assert b"Zyx" not in zipfile.ZipFile(BytesIO(students.project)).read("project.json")

    student.click(editor.to_lessons)
    assert student.document.work.dataset.name == "penguins" and not kept_drafts()
    student.click(window.lessons.recent.entries[0])
    assert window.lessons.tutor.lesson.path == students.path.resolve()


def test_the_teachers_copy_opens_in_the_editor_and_a_new_title_keeps_the_work(student, tmp_path):
    window, lesson = student.window, lesson_in(tmp_path)
    teachers, students = copies_at(lesson.path)
    for path in (teachers, students):
        write_lesson(lesson, path)
    student.drop_file(students)
    student.qtbot.waitUntil(lambda: window.lessons.tutor.lesson is not None)
    window.lessons.tutor.note(answer="Mine.")
    student.drop_file(teachers)
    student.qtbot.waitUntil(lambda: window.is_writing)
    assert window.files.recent()[0] == teachers.resolve()
    student.type(window.editor.title, "Two epochs", enter=False)
    student.press("Ctrl+S")
    assert read_lesson(students).script.titles == ("Two epochs", "Few epochs")

    student.type(window.editor.title, "Next week", enter=False)
    student.will_name(tmp_path / "next")
    window.editor.save(asks_where=True)
    assert read_lesson(tmp_path / "next - students.lesson").script.titles == ("Next week",)

    window.show_lessons().open(students)
    journal = student.document.journal
    assert (journal.record.lesson, journal.entry(0).answer) == ("Two epochs", "Mine.")


def test_a_check_is_adjusted_and_a_broken_step_says_so(student):
    editor = open_editor(student)
    form = add_step(student, "Fewer units.")
    set_units(student, 3)
    (row,) = (each for each in form.checks.rows if each.tick.isChecked())
    student.click(row.change)
    student.choose(row.verb, "at most")
    student.type(row.value, "many")
    assert row.error.isVisible()
    student.type(row.value, "4")
    assert editor.writer.step.check == ("Dense 1 units at most 4",)
    add_step(student, "Fewer still.")
    assert student.widths()[1] == 3
    set_units(student, 2)
    student.click(editor.up)
    student.qtbot.waitUntil(lambda: editor.steps.item(2).text().startswith("⚠"))
    choose_step(student, 2)
    assert student.widths()[1] == 2 and "before the student" in editor.faults.text()
    student.click(editor.delete)
    assert [step.text for step in editor.writer.draft.steps] == ["Fewer still."]
    student.click(editor.undo)
    student.click(editor.undo)
    assert [step.text for step in editor.writer.draft.steps] == ["Fewer units.", "Fewer still."]


def test_optional_parts_are_chosen_from_lists(student):
    editor = open_editor(student)
    student.choose_in(editor.start.lock_menu, "Training", "epochs")
    student.choose_in(editor.start.layer_menu, "Dropout")
    form = add_step(student, "Fewer units.")
    set_units(student, 3)
    student.choose_in(form.checks.another.menu(), "Scores", "Held-out accuracy")
    (row,) = (each for each in form.checks.rows if "held-out accuracy" in each.sentence)
    student.type(row.value, "150%")
    assert "never" in row.error.text()
    student.type(row.value, "90")
    student.choose_in(form.figures.menu(), "Network", "Parameters")
    student.click(form.folds["predict", "choices"].opener)
    form.choices.insertPlainText("Up\nDown")
    student.choose(form.correct, "Right: Down")
    form.choices.setPlainText("Level\nUp\nDown")
    script, step = editor.writer.draft.script, editor.writer.step
    assert (script.locked, script.palette) == (("epochs",), ("Dropout",))
    assert "held-out accuracy at least 90%" in step.check
    assert (step.then, step.correct) == ("{parameters}", 3)


def test_saving_lists_every_gap_at_once(student):
    editor = open_editor(student)
    student.click(editor.add)
    QTest.keyClicks(editor.step.boxes["predict"], "Which?")
    said = []
    student.when_asked(QMessageBox, lambda box: (said.append(box.informativeText()), box.reject()))
    student.click(editor.save_button)
    assert all(word in said[0] for word in ("title", "Step 1: Write", "two or more choices"))


def test_a_preview_keeps_nothing_and_own_work_comes_back(student):
    student.train()
    mine = student.checkpoint
    editor = open_editor(student)
    add_step(student, "Fewer units.")
    set_units(student, 3)
    draft = editor.writer.draft
    student.click(editor.preview_button)
    assert student.widths()[1] != 3
    student.click(editor.preview.card.show_me)
    student.qtbot.waitUntil(lambda: editor.preview.tutor.is_done(0))
    student.click(editor.preview.card.next)
    assert editor.add.isVisible() and editor.writer.draft == draft
    assert not [key for key in QSettings().allKeys() if key.startswith("lessons/")]
    student.will_answer("Discard")
    student.click(editor.close_button)
    assert student.checkpoint is mine and not student.document.is_in_lesson


def test_an_unsaved_lesson_outlasts_other_data_a_crash_and_closing(student, tmp_path):
    editor, window = open_editor(student), student.window
    student.drop_file(plants(tmp_path))
    student.qtbot.waitUntil(lambda: student.document.work.dataset.name == "plants")
    QTest.keyClicks(add_step(student, "Read this.").boxes["predict"], "Unfinished?")
    window.files.open_sample("xor")

    def is_on_disk():  # as the next window would find it after a crash
        kept = editor.writer._kept
        return bool(kept and kept.folder.joinpath("draft.json").exists()) and any(
            step.predict == "Unfinished?" for step in kept.read()[0].steps
        )

    student.qtbot.waitUntil(is_on_disk)
    student.will_answer("Cancel")
    assert not window.close()
    student.click(window.lessons_button)
    assert not editor.isVisible() and "is kept" in student.status
    student.will_answer("Open")
    student.click(window.lessons.write)
    assert editor.writer.draft.steps[0].text == "Read this."
    assert student.document.work.dataset.name == "plants" and editor.writer.is_modified


def test_a_lesson_that_a_crash_left_is_offered_at_the_next_start(student):
    draft = Draft.new(Work.of_sample("xor")).changed(title="Left behind").with_new_step(0)
    (kept := KeptDraft.new()).write(draft, None)
    kept.release()
    student.will_answer("Open")
    student.window.offer_recovery()
    assert student.window.editor.title.text() == "Left behind"
    assert student.document.work.dataset.name == "xor"


def test_data_opened_during_a_step_can_become_the_start(student, tmp_path):
    editor = open_editor(student)
    form = add_step(student, "Look.")
    student.window.files.open(plants(tmp_path))
    student.click(form.start_here)
    choose_step(student, 1)
    assert student.document.work.dataset.name == "plants" and editor.writer.step.text == "Look."


def test_a_shipped_lesson_is_a_starting_point(student):
    editor, lesson = open_editor(student), read_lesson(shipped_lessons()[1])
    student.choose_in(editor.menu, "Open a lesson", f"2. {lesson.script.title}")
    for number in range(1, len(lesson.steps) + 1):
        choose_step(student, number)
    assert student.checkpoint.step > 0 and not editor.writer.is_modified
    title = f"{lesson.script.title} (my version)"
    assert editor.writer.draft.lesson().script == lesson.script.changed(title=title)


def test_a_check_gets_own_words_and_a_preview_starts_at_the_chosen_step(student):
    editor = open_editor(student)
    add_step(student, "Fewer units.")
    set_units(student, 3)
    form = add_step(student, "Fewer still.")
    set_units(student, 2)
    (row,) = (each for each in form.checks.rows if each.tick.isChecked())
    student.click(row.change)
    QTest.keyClicks(row.wording, "Small enough")
    student.choose(row.verb, "at most")
    assert editor.writer.step.wording == {"Dense 1 units at most 2": "Small enough"}
    student.click(editor.preview_button)
    tutor = editor.preview.tutor
    assert (tutor.index, student.widths()[1], tutor.is_done(1)) == (1, 3, False)
    student.click(editor.preview.card.show_me)
    student.qtbot.waitUntil(lambda: tutor.is_done(1))


def test_a_student_who_has_begun_is_told_of_a_changed_lesson(student):
    lesson, panel = read_lesson(shipped_lessons()[0]), student.window.show_lessons()
    read, asked = Step(text="Read this."), Step(text="Think.", ask="Why?")
    panel.begin(replace(lesson, script=lesson.script.changed(step=(asked,))))
    panel.card.answer.setPlainText("Because.")
    panel.tutor.leave()
    panel.begin(replace(lesson, script=lesson.script.changed(step=(read, asked))))
    assert "has changed" in student.status
    assert (panel.tutor.index, panel.tutor.journal.entry(1).answer) == (1, "Because.")


@pytest.mark.slow
def test_a_check_on_a_number_that_is_now_all_starts_from_a_number(student):
    open_editor(student)
    form = add_step(student, "Fewer rows.")
    student.choose_in(form.checks.another.menu(), "Data", "Training rows")
    (row,) = (each for each in form.checks.rows if "training rows" in each.sentence)
    assert row.sentence.split()[-1].isdigit()
