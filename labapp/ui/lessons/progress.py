"""Each student's progress through each lesson, kept on this computer."""

import hashlib
import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.journal import Entry, Journal, identity
from labapp.project.work import Work
from labapp.teaching.lessons.lesson import Lesson
from labapp.ui.state.jobs import run_with_progress


def _folder() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppDataLocation)
    return Path(data, "lessons")


class KeptProgress:
    """One student's file for one lesson. Work with no name is kept under the empty name."""

    def __init__(self, title: str, student: str) -> None:
        lesson = zlib.crc32(title.encode("utf-8", "replace"))
        name = hashlib.sha256(identity(student).encode("utf-8", "replace")).hexdigest()[:16]
        self.path = _folder() / f"{lesson:08x}-{name}{lab_file.SUFFIX}"
        self.setting = f"lessons/{self.path.stem}"
        # The file as this window last knew it. Another window may have written it since.
        self._stamp, self._journal = self._stamp_now(), Journal()

    def _stamp_now(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def joined(self, ours: Journal) -> Journal:
        """With all that another window has kept under this name in the meantime."""
        before = self._journal
        if self._stamp_now() in (None, self._stamp) or (work := self.load()) is None:
            return ours
        theirs = work.journal
        entries = {
            step: _joined(before.entry(step), ours.entry(step), theirs.entry(step))
            for step in ours.record.entries | theirs.record.entries
        }
        texts = {
            name: _joined_text(*(getattr(each.record, name) for each in (before, ours, theirs)))
            for name in ("aim", "notes")
        }
        record = ours.record.changed(entries=entries, **texts)
        if record == ours.record:
            return ours
        return replace(ours, record=record, evidence=theirs.evidence | ours.evidence)

    @classmethod
    def of(cls, lesson: Lesson, student: str) -> "KeptProgress":
        kept = [cls(title, student) for title in lesson.script.titles]
        return next((each for each in kept if each.path.exists()), kept[0])

    @property
    def steps_done(self) -> int | None:
        """None if it was never begun."""
        if not self.path.exists():
            return None
        done = str(QSettings().value(self.setting))
        return int(done) if done.isdigit() else 0  # the file can outlast the settings

    def load(self) -> Work | None:
        if self.steps_done is None:
            return None
        try:
            stamp = self._stamp_now()
            work = run_with_progress("Opening the lesson…", lambda: lab_file.load(self.path))
        except LabError:  # rename the damaged file, and let the student start again
            with suppress(OSError):
                self.path.replace(self.path.with_suffix(f".unreadable{lab_file.SUFFIX}"))
            return None
        self._stamp, self._journal = stamp, work.journal
        return work

    def save(self, work: Work, steps_done: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        run_with_progress(
            "Keeping your progress…", lambda: lab_file.save(work, self.path), can_cancel=False
        )
        QSettings().setValue(self.setting, steps_done)
        self._stamp, self._journal = self._stamp_now(), work.journal

    def delete(self) -> None:
        QSettings().remove(self.setting)
        with suppress(OSError):
            self.path.unlink()


def _joined_text(before: str, ours: str, theirs: str) -> str:
    """If both windows changed it, both texts are kept."""
    if theirs == before or theirs in ours:
        return ours
    return theirs if ours == before or ours in theirs else f"{theirs}\n{ours}"


def _joined(before: Entry, ours: Entry, theirs: Entry) -> Entry:
    flags = {name: True for name, value in theirs if value is True}
    return ours.changed(
        **flags,
        prediction=ours.prediction if theirs.prediction is None else theirs.prediction,
        answer=_joined_text(before.answer, ours.answer, theirs.answer),
    )


def sort_shared_progress() -> None:
    """Version 0.1.0 kept one file for each lesson. Each goes to the student who is named in it."""
    settings = QSettings()
    for path in _folder().glob("?" * 8 + lab_file.SUFFIX):
        with suppress(OSError, *lab_file.DAMAGE):
            with zipfile.ZipFile(path) as archive:
                record = json.loads(archive.read("project.json"))["journal"]
            kept = KeptProgress(record["lesson"], record["student"])
            if kept.steps_done is None:
                settings.setValue(kept.setting, settings.value(f"lessons/{path.stem}", 0))
                path.replace(kept.path)
