"""Each student's progress through each lesson, kept on this computer."""

import hashlib
import json
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.journal import identity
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

    @classmethod
    def of(cls, lesson: Lesson, student: str) -> "KeptProgress":
        return cls(lesson.script.title, student)

    @property
    def steps_done(self) -> int | None:
        """None if it was never begun."""
        done = str(QSettings().value(self.setting))
        return int(done) if done.isdigit() and self.path.exists() else None

    def load(self) -> Work | None:
        if self.steps_done is None:
            return None
        try:
            return run_with_progress("Opening the lesson…", lambda: lab_file.load(self.path))
        except LabError:  # rename the damaged file, and let the student start again
            with suppress(OSError):
                self.path.replace(self.path.with_suffix(f".unreadable{lab_file.SUFFIX}"))
            return None

    def save(self, work: Work, steps_done: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        run_with_progress(
            "Keeping your progress…", lambda: lab_file.save(work, self.path), can_cancel=False
        )
        QSettings().setValue(self.setting, steps_done)

    def delete(self) -> None:
        QSettings().remove(self.setting)
        with suppress(OSError):
            self.path.unlink()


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
