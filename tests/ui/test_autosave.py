import errno
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from labapp.project import lab_file
from labapp.ui.files.drafts import Drafts, Unsaved, abandoned_drafts
from tests.project.every_kind import TRAINABLE, folder_of, part_trained
from tests.training.runs import assert_same_run, trained

Answer = QMessageBox.StandardButton
OTHER_WINDOW = """
import sys
from pathlib import Path
from labapp.project import lab_file
from labapp.ui.files import drafts, own_folders
own_folders.writable_folder = lambda _: Path(sys.argv[1])
held = drafts.Drafts()
held.match({"open": drafts.Unsaved(lab_file.load(Path(sys.argv[2])), None)})
print(flush=True)
input()
"""


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """The data folder, and the temporary one."""
    both = [tmp_path / "data" / "autosave", tmp_path / "temporary"]
    for module in ("own_folders", "drafts"):
        monkeypatch.setattr(f"labapp.ui.files.{module}.own_folders", lambda _: both)
    return both


@pytest.fixture
def student(student):
    student.window.autosave.timer.start()
    return student


def kept(folder):
    return sorted(folder.glob("*/first.lab"))


def settle(student):
    student.qtbot.waitUntil(lambda: not student.window.autosave.watcher.is_busy, timeout=20_000)


def autosave(student):
    student.window.autosave.timer.timeout.emit()
    settle(student)


def crash(student, folder):
    """Leaves copies of the window's drafts that no window holds, and starts afresh."""
    settle(student)
    for first in kept(folder):
        shutil.copytree(first.parent, folder / f"crashed{first.parent.name}")
    student.will_answer("Discard")
    student.press("Ctrl+N")
    settle(student)


def launch(student, *answers):
    """Returns the questions that were asked."""
    asked, left = [], list(answers)

    def answer(box):
        asked.append(box.text())
        name = left.pop(0)
        if left:
            student.when_asked(QMessageBox, answer)
        if name == "Escape":
            QTest.keyClick(box, Qt.Key.Key_Escape)
        else:
            box.button(Answer[name]).click()

    if answers:
        student.when_asked(QMessageBox, answer)
    student.window.offer_recovery()
    settle(student)
    return asked


def edit(student, units=5):
    student.type(student.layer_field("units"), str(units))
    autosave(student)


def test_nothing_is_written_or_asked_until_something_changes(student, folders):
    autosave(student)
    assert launch(student) == [] and not folders[0].exists()
    edit(student)
    student.document.choose_row(3)
    autosave(student)
    assert len(kept(folders[0])) == 1 and not list(folders[0].glob("*/latest.zip"))
    assert launch(student) == []


def test_a_run_is_recovered_under_its_name_and_counts_as_unsaved(student, folders, tmp_path):
    student.window.files.save_to(path := tmp_path / "mine.lab")
    edit(student)
    student.start_training()
    step = student.checkpoint.step
    autosave(student)
    assert student.runner.is_running
    crash(student, folders[0])
    assert launch(student, "Open") == ["Recover “mine.lab”?"]
    assert student.widths() == [4, 5, 3] and student.checkpoint.step >= step
    assert student.document.path == path and student.window.isWindowModified()
    assert len(kept(folders[0])) == 1
    student.qtbot.waitUntil(
        lambda: None not in student.document.runs.log.runs[0].facts.held_out_score
    )
    student.press("Ctrl+S")
    settle(student)
    assert lab_file.load(path).checkpoint.step >= step and not list(folders[0].iterdir())


def test_quitting_without_saving_removes_it_but_cancelling_does_not(student, folders):
    edit(student)
    student.will_answer("Cancel")
    student.window.close()
    assert kept(folders[0])
    student.will_answer("Discard")
    student.window.close()
    assert not list(folders[0].iterdir())


def test_only_a_confirmed_delete_throws_it_away(student, folders):
    edit(student)
    crash(student, folders[0])
    launch(student, "Escape")
    launch(student, "Discard", "Escape", "Cancel")
    assert kept(folders[0])
    launch(student, "Discard", "Discard")
    assert not list(folders[0].iterdir())


@pytest.mark.slow
def test_another_windows_work_is_offered_only_once_it_is_killed(student, folders):
    folders[0].mkdir(parents=True)
    command = [sys.executable, "-c", OTHER_WINDOW, folders[0], folder_of(1) / "pictures.lab"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert kept(folders[0]) and abandoned_drafts() == []
        other.kill()
    assert launch(student, "Open") == ["Recover “Untitled (bars)”?"]
    assert student.checkpoint.step == 11


def test_work_set_aside_by_a_lesson_is_recovered(student, folders):
    edit(student)
    panel = student.window.show_lessons()
    student.click(panel.entries[0])
    crash(student, folders[0])
    assert launch(student, "Open") == ["Recover “Untitled (penguins)”?"]
    assert student.widths() == [4, 5, 3]


def test_damage_is_admitted_and_an_earlier_copy_is_used(student, folders):
    edit(student, 5)
    edit(student, 6)
    crash(student, folders[0])
    (first,) = kept(folders[0])
    whole = first.read_bytes()
    first.write_bytes(whole[:100])
    assert "could not be recovered" in launch(student, "Open", "Ok")[1]
    first.write_bytes(whole)
    first.with_name("latest.zip").write_bytes(bytes(500))
    assert "damaged" in launch(student, "Open", "Ok")[1]
    assert student.widths() == [4, 5, 3]


def test_a_locked_data_folder_is_no_obstacle(student, folders):
    folders[0].parent.touch()  # no folder can be made there, even by an administrator
    edit(student)
    crash(student, folders[1])
    launch(student, "Open")
    assert student.widths() == [4, 5, 3]


def test_a_full_disk_is_reported_and_autosave_tries_again(student, folders, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr("os.fsync", full_disk)
        edit(student)
    assert "Autosave failed" in student.status and not list(folders[0].iterdir())
    autosave(student)
    assert kept(folders[0])


@pytest.mark.parametrize("make", TRAINABLE)
def test_own_data_is_written_once_and_comes_back(make, folders, monkeypatch):
    drafts, work = Drafts(), make()
    drafts.match({"open": Unsaved(work, None)})
    with monkeypatch.context() as later:
        later.setattr("labapp.data.tables.storage.pack", None)
        drafts.match({"open": Unsaved(work := part_trained(work), None)})
    shutil.copytree(kept(folders[0])[0].parent, folders[0] / "crashed")
    (draft,) = abandoned_drafts()
    assert_same_run(trained(draft.read()), trained(work))


def test_recovered_work_does_not_replace_a_file_saved_since(student, folders, tmp_path):
    student.window.files.save_to(path := tmp_path / "mine.lab")
    edit(student, 5)
    crash(student, folders[0])
    student.window.files.open(path)
    edit(student, 6)
    student.press("Ctrl+S")
    later = path.read_bytes()
    launch(student, "Open")
    student.will_answer("Cancel")
    student.press("Ctrl+S")
    assert student.widths() == [4, 5, 3] and path.read_bytes() == later


def test_any_failure_to_autosave_is_a_notice(student, monkeypatch):
    def no_memory(*_):
        raise MemoryError

    monkeypatch.setattr(lab_file, "save", no_memory)
    edit(student)
    assert "Autosave failed" in student.status and "memory" in student.status
