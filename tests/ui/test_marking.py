"""A teacher marks a class in the window."""

from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QProgressDialog, QPushButton

from labapp.background import pause_point
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.class_words import marks_csv
from labapp.teaching.lessons.hand_ins import HandIn
from labapp.ui.lessons.progress import KeptProgress
from labapp.ui.lessons.prose import Prose
from labapp.ui.running.runner import FLAT_OUT
from tests.teaching.classroom import LESSON, LONG, hand_in, lesson_in, renamed, taken

pytestmark = pytest.mark.slow


@pytest.fixture
def lesson(tmp_path):
    return lesson_in(tmp_path)


@pytest.fixture
def folder(lesson, tmp_path):
    ada = taken(lesson, "Ada", shown=[0], answer=f"<b>{LONG}")
    return hand_in(tmp_path / "in", taken(lesson, "Ben", 1), ada, renamed(ada, "Cy"))


def marks_of(student):
    marking = student.window.marking
    student.qtbot.waitUntil(lambda: bool(marking.dialog and marking.dialog.isVisible()))
    return marking.dialog


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, n).data() for n in columns] for row in range(model.rowCount())]


def click_cell(student, table, row, column):
    student.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def words(widget):
    labels = [each.text() for each in widget.findChildren(QLabel)]
    return "\n".join(labels + [each.toPlainText() for each in widget.findChildren(Prose)])


def test_a_dropped_folder_is_marked_with_no_question(student, lesson, folder, tmp_path):
    student.drop_file(folder)
    dialog = marks_of(student)
    assert cells(dialog.table) == [
        ["Ada", "2", "1", "1", "✓ S", "✓ P+", "Has work in common with Cy."],
        ["Ben", "1", "0", "0", "✓", "✗", ""],
        ["Cy", "2", "1", "1", "✓ S", "✓ P+", "Has work in common with Ada."],
    ]
    heading = dialog.table.horizontalHeader()
    student.click(heading.viewport(), QPoint(heading.sectionViewportPosition(5) + 20, 10))
    assert cells(dialog.table)[0][0] == "Ben"
    expected = (
        ["Each step goes downhill.", f"<b>{LONG}", "No answer from Ben."],
        ["3 reached it · 3 did it · 2 used Show me", "2 said: Fall ✓", "untrained"],
        ["The trained weights are the same"],
    )
    for tab, texts in zip(dialog.tabs[1:], expected, strict=True):
        student.click(tab)
        assert [each for each in texts if each not in words(dialog.pages.currentWidget())] == []
    student.will_name(tmp_path / "marks.csv")
    student.click(dialog.export)
    assert (tmp_path / "marks.csv").read_text("utf-8-sig") == marks_csv(lesson, folder)


def test_a_cell_opens_a_copy_and_the_teachers_work_comes_back(student, lesson, folder):
    document, panel = student.document, student.window.marking.panel
    document.edit("Change seed", document.project.changed(seed=7))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    lessons = student.window.show_lessons()
    student.drop_file(folder)
    click_cell(student, marks_of(student).table, 0, 4)
    assert panel.isVisible() and not lessons.isVisible() and "Show me" in words(panel)
    assert (student.widths()[1], student.checkpoint.step, document.path) == (3, 0, None)
    student.choose(panel.step, "✓  Step 2")
    assert student.checkpoint.step and student.window.page.title == "Test"
    student.click(panel.next)
    assert panel.student.currentText() == "Ben" and not student.checkpoint.step
    student.train()
    student.click(panel.back)
    assert marks_of(student) and not panel.isVisible()
    assert document.project.seed == 7 and document.is_modified and lessons.seat.name == ""
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
    assert KeptProgress.of(lesson, "Ben").steps_done is None


def test_lessons_and_visits_never_lose_the_teachers_work(student, lesson, folder):
    document, window = student.document, student.window
    document.edit("Change seed", document.project.changed(seed=7))
    window.files.open(lesson.path)
    student.drop_file(folder)
    dialog = marks_of(student)
    dialog.table.setCurrentIndex(dialog.table.model().index(0, 5))
    student.qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
    assert window.lessons.tutor.lesson is None and student.checkpoint.step
    window.files.open(lesson.path)
    assert not window.marking.panel.isVisible()
    window.lessons.tutor.leave()
    assert document.project.seed == 7
    student.drop_file(folder)
    click_cell(student, marks_of(student).table, 0, 4)
    student.will_answer("Cancel")
    window.files.new()
    assert document.project.seed == 7 and document.set_aside is None


def test_one_dialog_takes_a_folder_and_several_files_can_be_dropped(student, folder):
    student.will_name(folder)
    student.click(student.window.show_lessons().mark)
    assert len(cells(marks_of(student).table)) == 3
    marks_of(student).reject()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder / name) for name in ("0.lab", "1.lab")])
    lesson_in(folder)
    student._drop(student.window, data, QPoint(20, 20))
    assert len(cells(marks_of(student).table)) == 2


def test_the_next_dialog_opens_in_the_folder_that_was_marked(student, folder):
    def use_folder(dialog):
        opened_in.append(dialog.directory().absolutePath())
        dialog.setDirectory(str(folder))
        next(b for b in dialog.findChildren(QPushButton) if b.text() == "Use this folder").click()

    opened_in = []
    for _ in range(2):
        student.when_asked(QFileDialog, use_folder)
        student.click(student.window.show_lessons().mark)
        marks_of(student).reject()
    assert Path(opened_in[1]) == folder


def test_it_asks_when_two_lessons_of_one_title_differ(student, folder):
    lesson_in(folder, LESSON.replace("is 3", "is 4"))
    offered = []

    def answer(dialog):
        offered.extend(dialog.comboBoxItems())
        dialog.setTextValue(offered[1])
        dialog.accept()

    student.when_asked(QInputDialog, answer)
    student.will_name(folder)
    student.choose_in(student.window.menuBar().actions()[0].menu(), "Mark hand-ins…")
    assert len(offered) == 3 and cells(marks_of(student).table)[1][4] == "✓"


def test_a_folder_of_pictures_with_a_project_in_it_is_still_data(student, tmp_path):
    picture = QImage(16, 16, QImage.Format.Format_RGB32)
    for number in range(12):
        (place := tmp_path / "pets" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        picture.fill(QColor(20 * number, 0, 0))
        picture.save(str(place / f"{number}.png"))
    lab_file.save(Work.of_sample(), tmp_path / "pets" / "mine.lab")
    student.drop_file(tmp_path / "pets")
    student.qtbot.waitUntil(lambda: student.document.project.data.kind == "images")
    assert student.window.marking.dialog is None


def test_two_students_at_one_computer_differ_but_a_renamed_file_does_not(student, lesson, tmp_path):
    """Both start with no name and use Show me, so their weights are equal."""
    panel, works = student.window.show_lessons(), []
    student.window.transport.pace.setValue(FLAT_OUT)
    for name in ("Ada", "Ben"):
        panel.tutor.begin(lesson, "", afresh=True)
        panel.seat.confirm()
        for index in range(2):
            panel.tutor.go_to(index)
            panel.tutor.note(prediction=0)
            panel.tutor.show_me()
            student.qtbot.waitUntil(lambda i=index: panel.tutor.journal.entry(i).is_done)
        works.append(renamed(student.document.whole_work(), name))
    student.drop_file(hand_in(tmp_path / "in", *works, renamed(works[1], "Cy")))
    marks = marks_of(student).marks
    assert len({each.traces.weights for each in marks.students}) == 1
    ((places, (evidence,)),) = marks.likenesses
    assert places == (1, 2) and "the same record of 1 training run" in evidence


def test_the_editor_and_visits_never_lose_the_teachers_work(student, lesson, folder):
    document, window = student.document, student.window
    document.edit("Change seed", document.project.changed(seed=7))
    window.editor.write()
    student.drop_file(folder)
    click_cell(student, marks_of(student).table, 0, 5)
    assert window.marking.panel.isVisible() and not window.is_writing
    window.editor.write()
    assert window.is_writing and not window.marking.panel.isVisible()
    window.editor.writer.close(keeps=False)
    assert document.project.seed == 7


def test_cancel_shows_no_marks(student, folder, monkeypatch):
    def until_cancelled(*_):
        while True:
            pause_point(0.01)

    monkeypatch.setattr(HandIn, "load", until_cancelled)
    cancelled = []

    def cancel(dialog):
        if dialog.labelText() == "Marking 3 hand-ins…":
            student.click(dialog.findChild(QPushButton))
            cancelled.append(True)
        else:
            student.when_asked(QProgressDialog, cancel)

    student.when_asked(QProgressDialog, cancel)
    assert student.window.marking.takes([folder])
    assert cancelled and student.window.marking.dialog is None
