"""Two students, Ada and Ben, take turns at one window."""

import zlib
from dataclasses import replace

import pytest
from PySide6.QtCore import QSettings

from labapp.project import lab_file
from labapp.project.journal import Journal, Record, seed_of
from labapp.teaching.lessons.class_words import marks_csv
from labapp.teaching.lessons.lesson_file import read_lesson
from labapp.ui.handouts.report_dialog import ReportDialog
from labapp.ui.lessons.names import NameDialog
from labapp.ui.lessons.progress import KeptProgress
from tests.ui.test_reports import written

LESSON = 'title = "Why?"\n[[step]]\ntext = "Look."\nask = "Why?"\n[[step]]\ntext = "Done."\n'


class Desk:
    def __init__(self, student, path):
        self.student, self.path = student, path
        path.write_text(LESSON)
        self.lesson = read_lesson(path)

    @property
    def panel(self):
        return self.student.window.show_lessons()

    @property
    def shown(self):
        """The name and the answer on the screen."""
        panel = self.panel
        assert panel.owner.isVisible() and panel.card.answer.isVisible()
        return panel.owner.text(), panel.card.answer.toPlainText()

    def begin(self, name=None, answer=None):
        self.panel.tutor.leave()
        if name is not None:
            self.student.type(self.panel.student, name, enter=False)
        self.student.window.files.open(self.path)
        if answer:
            self.panel.card.answer.setPlainText(answer)

    def will_give(self, name, is_mine=None, then=None):
        def answer(dialog):
            assert not dialog.ok.isEnabled()
            self.student.type(dialog.field, name, enter=False)
            if is_mine is not None:
                dialog.is_mine.setChecked(is_mine)
            if then:
                self.student.will_answer(then)
            dialog.ok.click()

        self.student.when_asked(NameDialog, answer)

    def change_name(self, *answers, **more):
        self.will_give(*answers, **more)
        self.student.click(self.panel.change_name)

    def hand_in(self):
        self.student.choose_in(self.panel.options.menu(), "Save as a hand-in…")

    def kept(self, name):
        work = KeptProgress.of(self.lesson, name).load()
        return work and (work.journal.record.student, work.journal.entry(0).answer)


@pytest.fixture
def desk(student, tmp_path, monkeypatch):
    monkeypatch.setattr("labapp.ui.lessons.progress._folder", lambda: tmp_path / "kept")
    return Desk(student, tmp_path / "why.lesson")


def test_each_name_has_its_own_progress_and_hand_in(desk, student, tmp_path):
    desk.begin("Ada Lee", "Ada's.")
    desk.begin("Ben")
    assert desk.shown == ("Ben", "") and student.document.project.seed == seed_of("Ben")
    student.will_name(tmp_path / "in.lab")
    desk.hand_in()
    assert lab_file.load(tmp_path / "in.lab").journal.record.student == "Ben"
    desk.begin(" ada   LEE")
    assert desk.shown == ("ada LEE", "Ada's.") and student.document.path is None


@pytest.mark.slow
def test_a_name_counts_without_enter(desk, student):
    student.type(desk.panel.student, "Ada", enter=False)
    student.click(desk.panel.entries[0])
    assert student.document.journal.record.student == "Ada"


@pytest.mark.slow
def test_another_student_takes_over_in_the_middle_of_a_lesson(desk):
    desk.begin("Ada", "Ada's.")
    desk.change_name("Ben")
    assert desk.shown == ("Ben", "")
    desk.change_name("Ada")
    assert desk.shown == ("Ada", "Ada's.")


@pytest.mark.slow
def test_a_misspelt_name_is_corrected(desk):
    desk.begin("Adda", "Ada's.")
    desk.change_name("Ada", is_mine=True)
    assert desk.shown == desk.kept("Ada") == ("Ada", "Ada's.") and desk.kept("Adda") is None


@pytest.mark.parametrize("pause", ["leaving", "a break"])
@pytest.mark.slow
def test_whoever_sits_down_next_is_asked(desk, student, pause):
    desk.begin("Ada", "Ada's.")
    panel = desk.panel
    wait = desk.begin if pause == "leaving" else panel.seat.break_timer.timeout.emit
    wait()
    assert panel.question.isVisible() and panel.question.text() == "Are you Ada?"
    assert not panel.card.isVisible()
    student.click(panel.same_student)
    assert desk.shown == ("Ada", "Ada's.")
    wait()
    desk.will_give("Ben")
    student.click(panel.other_student)
    assert desk.shown == ("Ben", "") and desk.kept("Ada") == ("Ada", "Ada's.")


@pytest.mark.slow
def test_nameless_work_goes_only_to_the_student_who_claims_it(desk, student):
    desk.begin(answer="Ada's.")
    student.will_answer("No")
    desk.begin("Ben")
    assert desk.shown == ("Ben", "")
    student.will_answer("Yes")
    desk.begin("Ada")
    assert desk.shown == ("Ada", "Ada's.") and desk.kept("") is None


@pytest.mark.parametrize(("replaces", "answer"), [("No", "Earlier."), ("Yes", "Later.")])
@pytest.mark.slow
def test_a_claim_asks_before_it_replaces_earlier_work(desk, student, replaces, answer):
    desk.begin("Ada", "Earlier.")
    desk.panel.tutor.leave()
    desk.panel.student.clear()
    desk.begin(answer="Later.")
    desk.change_name("Ada", then=replaces)
    assert desk.shown == ("Ada", answer)
    assert desk.kept("") == (("", "Later.") if replaces == "No" else None)


@pytest.mark.slow
def test_a_hand_in_asks_for_a_missing_name(desk, student, tmp_path):
    desk.begin(answer="Ada's.")
    student.when_asked(NameDialog, NameDialog.reject)
    desk.hand_in()
    assert student.document.path is None
    desk.will_give("Ada")
    student.will_name(tmp_path / "in.lab")
    desk.hand_in()
    journal = lab_file.load(tmp_path / "in.lab").journal
    assert (journal.record.student, journal.entry(0).answer) == ("Ada", "Ada's.")


@pytest.mark.slow
def test_a_report_names_nameless_work_and_cannot_rename_it(desk, student, tmp_path):
    desk.begin(answer="Because.")
    for typed in ("Ada Lee", "Ben Roy"):
        text = written(student, tmp_path / f"{typed}.html", name=typed)
        assert "Ada Lee" in text and "Because." in text and "Ben Roy" not in text
    assert desk.kept("Ada Lee") == ("Ada Lee", "Because.")


def saved_work(desk, name, path):
    journal = Journal(Record(student=name, lesson="Why?")).with_entry(0, answer="Saved.")
    path.parent.mkdir(exist_ok=True)
    lab_file.save(replace(desk.lesson.starting_work(0), journal=journal), path)
    return path


@pytest.mark.slow
def test_an_open_hand_in_stays_its_owners(desk, student, tmp_path):
    student.window.files.open(saved_work(desk, "Ada", tmp_path / "ada.lab"))
    desk.begin()
    assert desk.panel.question.isVisible() and desk.panel.question.text() == "Are you Ada?"
    desk.begin("Ben")
    assert desk.shown == ("Ben", "")
    desk.panel.tutor.leave()
    assert student.document.journal.record.student == "Ada" and not student.document.is_modified


@pytest.mark.slow
def test_progress_from_the_first_version_goes_to_the_name_in_it(desk, tmp_path):
    key = f"{zlib.crc32(b'Why?'):08x}"
    saved_work(desk, "Ada", tmp_path / "kept" / f"{key}.lab")
    (tmp_path / "kept" / "00000000.lab").write_bytes(b"damaged")
    QSettings().setValue(f"lessons/{key}", 1)
    desk.begin("Ben")
    assert desk.shown == ("Ben", "")
    desk.begin("ADA")
    assert desk.shown == ("ADA", "Saved.")


@pytest.mark.slow
def test_unreadable_progress_is_not_written_over(desk, tmp_path):
    desk.begin("Ada", "Ada's.")
    desk.panel.tutor.leave()
    KeptProgress.of(desk.lesson, "Ada").path.write_bytes(b"damaged")
    desk.begin("Ada")
    assert desk.shown == ("Ada", "")
    desk.panel.tutor.leave()
    assert b"damaged" in [path.read_bytes() for path in (tmp_path / "kept").iterdir()]


@pytest.mark.slow
def test_marking_points_out_a_nameless_file(desk, tmp_path):
    path = saved_work(desk, "", tmp_path / "in" / "old.lab")
    assert "old.lab,,It has no name." in marks_csv(desk.lesson, path.parent)


@pytest.mark.slow
def test_save_and_the_report_need_a_name_too(desk, student, tmp_path):
    desk.begin(answer="Ada's.")
    student.window.write_report()
    dialog = student.window.findChild(ReportDialog)
    assert not dialog.as_pdf.isEnabled() and not dialog.as_html.isEnabled()
    dialog.reject()
    desk.will_give("Ada")
    student.will_name(tmp_path / "in.lab")
    student.press("Ctrl+S")
    assert lab_file.load(tmp_path / "in.lab").journal.record.student == "Ada"
    assert "Ada" in student.window.windowTitle()


@pytest.mark.slow
def test_kept_work_comes_back_when_the_settings_are_lost(desk):
    desk.begin("Ana", "Because.")
    desk.panel.tutor.leave()
    QSettings().remove("lessons")
    assert desk.kept("Ana") == ("Ana", "Because.")
