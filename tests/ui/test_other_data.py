"""Other data starts another project, and no save costs anyone their work."""

import errno

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMessageBox

from labapp.project import lab_file
from labapp.project.journal import Journal
from labapp.project.work import Work
from labapp.ui.files.reading_dialog import ReadingDialog
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.test import page as testing
from tests.ui.test_data_page import open_sample, press_button

CELLS = "a,b,cost\n" + "".join(f"{n % 7},{n * n % 11},{2.5 * n}\n" for n in range(40))


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "costs.csv").write_text(CELLS)
    return path


def from_file_menu(student, *titles):
    student.choose_in(student.window.menuBar().actions()[0].menu(), *titles)


def take_a_step(student):
    student.press("F6")
    student.wait_for_the_end()


def by_dialog(student, table):
    student.will_name(table)
    student.press("Ctrl+O")


def by_paste(student, table):
    QGuiApplication.clipboard().setText(CELLS)
    student.press("Ctrl+Shift+V")


def by_reading_another_way(student, table):
    table.write_text("x;y\n" * 60 + CELLS)  # these lines suggest the wrong separator

    def overrule(dialog):
        student.choose(dialog.fields["separator"], "Comma")
        student.choose(dialog.fields["header_row"], "No header")
        dialog.accept()

    student.when_asked(QMessageBox, lambda b: press_button(student, b, "Choose how to read it…"))
    student.when_asked(ReadingDialog, overrule)
    student.drop_file(table)


def by_gallery(student, table):
    open_sample(student, "xor")


def with_the_network(student, table):
    student.will_name(table)
    from_file_menu(student, "Use this network on other data", "A file…")


@pytest.mark.parametrize(
    "route", [by_dialog, by_paste, by_reading_another_way, by_gallery, with_the_network]
)
def test_other_data_leaves_the_saved_project_alone(student, table, tmp_path, route):
    document = student.document
    take_a_step(student)
    document.count_look()
    document.write(document.journal.changed(student="Ana", notes="About penguins"))
    student.window.files.save_to(first := tmp_path / "first.lab")
    saved = first.read_bytes()
    route(student, table)
    student.qtbot.waitUntil(lambda: document.work.dataset.name != "penguins")
    assert not document.history.canUndo()
    student.will_name(tmp_path / "second.lab")
    student.press("Ctrl+S")
    second = lab_file.load(tmp_path / "second.lab")
    assert first.read_bytes() == saved
    assert not (second.runs.runs or second.runs.looks) and second.journal == Journal()


def test_only_work_that_would_be_lost_is_asked_about(student, table):
    document, asked = student.document, []
    student.when_asked(QMessageBox, lambda box: (asked.append(box.text()), box.reject()))
    document.write(document.journal.changed(student="Ana"))
    document.edit("Change seed", document.project.changed(seed=7))
    open_sample(student, "xor")
    student.window.files.open(table)
    open_sample(student, "moons")
    assert not asked and (document.work.dataset.name, document.project.seed) == ("moons", 7)
    assert document.journal.record.student == "Ana"
    take_a_step(student)
    student.window.files.open(table)
    assert asked and document.work.dataset.name == "moons" and student.checkpoint.step == 1


def test_the_network_is_fitted_to_other_data_or_shows_why_not(student, table):
    document = student.document
    student.type(student.layer_field("units"), "5")
    student.type(student.training_field("epochs"), "7")
    student.will_answer("Discard")
    student.window.files.open_data(table, keeps_network=True)
    assert student.widths() == [2, 5, 1] and document.project.training.epochs == 7
    assert student.window.isWindowModified()
    student.will_answer("Discard")
    from_file_menu(student, "Use this network on other data", "Coloured shapes")
    assert isinstance(student.window.page, BuildPage)
    assert document.work.analysis.obstacle.message in student.status


def test_a_lesson_goes_on_with_other_data_but_lets_go_of_its_file(student, tmp_path):
    panel = student.window.show_lessons()
    student.type(panel.student, "Ada", enter=False)
    panel.begin(panel.lessons[3])
    student.window.files.save_to(tmp_path / "hand-in.lab")
    open_sample(student, "circles")
    document = student.document
    assert panel.tutor.lesson and document.journal.record.lesson
    assert (document.work.dataset.name, document.path) == ("circles", None)
    student.press("Ctrl+Z")
    assert document.work.dataset.name == "xor"


def saved_then_changed_elsewhere(student, path):
    student.window.files.save_to(path)
    lab_file.save(Work.of_sample("xor"), path)
    student.type(student.layer_field("units"), "5")


def name_in(path):
    return lab_file.load(path).dataset.name


def test_a_file_that_changed_elsewhere_is_replaced_only_on_request(student, tmp_path):
    saved_then_changed_elsewhere(student, path := tmp_path / "ours.lab")
    student.will_answer("Cancel")
    student.press("Ctrl+S")
    assert name_in(path) == "xor" and student.window.isWindowModified()
    student.will_answer("Discard")
    student.press("Ctrl+S")
    assert name_in(path) == "penguins"
    path.write_bytes(path.read_bytes())  # a newer date alone is no change
    assert student.window.files.save()


def test_a_copy_is_the_default_also_after_a_lesson(student, tmp_path):
    saved_then_changed_elsewhere(student, path := tmp_path / "ours.lab")
    panel = student.window.show_lessons()
    panel.begin(panel.lessons[0])
    panel.tutor.leave()
    student.when_asked(QMessageBox, lambda box: box.defaultButton().click())
    student.will_name(copy := tmp_path / "copy.lab")
    student.press("Ctrl+S")
    assert (name_in(path), name_in(copy), student.document.path) == ("xor", "penguins", copy)


def test_a_hand_in_saved_over_the_work_set_aside_leaves_that_work_unsaved(student, tmp_path):
    student.window.files.save_to(path := tmp_path / "mine.lab")
    panel = student.window.show_lessons()
    student.type(panel.student, "Ada", enter=False)
    panel.begin(panel.lessons[0])
    student.window.files.save_to(path)
    panel.tutor.leave()
    assert student.document.path is None and student.window.isWindowModified()


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (MemoryError(), "memory"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space"),
        (KeyError("odd"), "odd"),
    ],
)
def test_a_save_that_fails_is_a_message_and_the_window_stays(
    student, tmp_path, monkeypatch, error, reason
):
    def fail(*_):
        raise error

    student.window.files.save_to(tmp_path / "mine.lab")
    student.type(student.layer_field("units"), "5")
    monkeypatch.setattr(lab_file, "save", fail)
    student.will_answer("Save")
    assert not student.window.close()
    assert reason in QApplication.activeModalWidget().informativeText()
    assert "not saved" in student.read_message()
    assert student.widths() == [4, 5, 3] and student.window.isWindowModified()


def test_predictions_never_replace_the_projects_data(student, table, tmp_path):
    student.window.files.open(table)
    (new := tmp_path / "new.csv").write_text(CELLS)
    predict = student.window.show_page(testing.TestPage).bench.predict
    said = []

    def confirm(box):  # the file dialog's own question comes first
        student.when_asked(QMessageBox, give_another_name)
        box.button(QMessageBox.StandardButton.Yes).click()

    def give_another_name(box):
        said.append(box.text())
        student.will_name(tmp_path / "answers.csv")
        box.accept()

    student.when_asked(QMessageBox, confirm)
    student.will_name(new)
    student.will_save_predictions(table)
    student.click(predict.button)
    assert "this project's data" in said[0]
    assert table.read_text() == CELLS and (tmp_path / "answers.csv").exists()


def test_a_typed_number_does_not_become_a_sentence(student):
    student.window.files.open_sample("by-hand")
    assert student.document.example.row is None
    student.document.replace("Open data", Work.of_sample("names"))
    assert student.document.example.row is not None
