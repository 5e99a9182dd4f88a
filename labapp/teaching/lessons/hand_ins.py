"""Finds a class's hand-ins in folders and zips, and the lesson that they were made in."""

import io
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from labapp import limits
from labapp.background import pause_point
from labapp.errors import LabError
from labapp.project import array_archive, lab_file
from labapp.project.journal import Record, identity
from labapp.project.work import Work
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons

ZIP = ".zip"
HIDDEN_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "AppData")
DEEPEST_ZIP = 2  # a student's own zip, inside the school's


@dataclass(frozen=True)
class HandIn:
    """A file among those handed in. It is only ever read."""

    name: str  # its place in the folder or the zip
    path: Path
    members: tuple[str, ...] = ()  # the way to it through zips

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def file(self) -> Path | io.BytesIO:
        file: Path | io.BytesIO = self.path
        try:
            for member in self.members:
                with zipfile.ZipFile(file) as archive:
                    array_archive.require_gradual(archive)
                    size = archive.getinfo(member).file_size
                    limits.require_memory(size, self.name, lab_file.LARGER_COMPUTER)
                    with archive.open(member) as packed:
                        file = io.BytesIO(packed.read(size))
        except lab_file.DAMAGE as error:
            raise LabError(f"{self.name} is damaged, or its zip needs a password.") from error
        return file

    def load(self) -> Work:
        file = self.file()
        if isinstance(file, Path):
            return lab_file.load(file)
        return lab_file.from_bytes(file.getvalue(), PurePosixPath(self.name).name)

    def record(self) -> Record:
        """Quick, since it reads no weights. A damaged file has an empty record."""
        pause_point()
        with suppress(LabError, *lab_file.DAMAGE):
            return lab_file.record_in(self.file())
        return Record()


@dataclass(frozen=True)
class Pile:
    """All that a teacher has dropped or chosen."""

    paths: tuple[Path, ...]
    hand_ins: tuple[HandIn, ...]
    others: tuple[str, ...]  # the names of the files that are not projects

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Pile":
        hand_ins, others = [], []
        for path in paths:
            for file in _files(path, is_alone=len(paths) == 1):
                for each in _unpacked(file):
                    if each.suffix in (lab_file.SUFFIX, ZIP):  # such a zip could not be opened
                        hand_ins.append(each)
                    elif each.suffix != SUFFIX:
                        others.append(each.name)
        hand_ins = sorted(set(hand_ins), key=lambda each: each.name)
        return cls(tuple(paths), tuple(hand_ins), tuple(sorted(others)))

    def require_hand_ins(self) -> None:
        first = self.paths[0]
        if not first.exists():
            raise LabError(f"There is no folder {first}.")
        if not self.hand_ins:
            raise LabError(f"There are no {lab_file.SUFFIX} files in {first}.")

    def is_from_a_class(self) -> bool:
        """False for a folder of pictures or texts, even if projects were saved among them."""
        projects = [each for each in self.hand_ins if each.suffix == lab_file.SUFFIX]
        if not projects or len(projects) >= len(self.others):
            return bool(projects)
        records = (each.record() for each in projects)
        return len({identity(each.student) for each in records if each.lesson}) > 1

    def lesson_title(self) -> str:
        """The lesson that most of them were made in, if there is one."""
        titles = Counter(filter(None, (each.record().lesson for each in self.hand_ins)))
        return titles.most_common(1)[0][0] if titles else ""

    def lessons_titled(self, title: str, recent: Sequence[Path] = ()) -> list[Lesson]:
        """One for each version that would mark differently: the teacher's copy, if it is there.

        A lesson in a zip or in a subfolder came from a student, so it is never looked at.
        """
        given = [path for path in self.paths if path.suffix.lower() == SUFFIX]
        if given:
            return [read_lesson(path) for path in given]
        places = [path for path in self.paths if path.is_dir()]
        places = [*dict.fromkeys([*places, *(path.resolve().parent for path in self.paths)])]
        if len(self.paths) > 1:  # several folders are several students'
            places = [place for place in places if place not in self.paths]
        near = [each for place in places for each in _lessons_in(place)]
        versions: dict[object, Lesson] = {}
        for path in (*recent, *shipped_lessons(), *near):
            pause_point()
            with suppress(LabError):
                if title not in (lesson := read_lesson(path)).script.titles:
                    continue
                for_students = lesson.script.for_students()
                known = versions.setdefault(key := for_students.model_dump_json(), lesson)
                if known.script == for_students and lesson.script != for_students:
                    # Of a file that may start from something else, only the notes are taken.
                    is_twin = lesson.project and lesson.project == known.project
                    versions[key] = lesson if is_twin else replace(known, script=lesson.script)
        return list(versions.values())


def _lessons_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        found = (each for each in folder.iterdir() if each.suffix.lower() == SUFFIX)
        return sorted(each for each in found if each.is_file())
    return []


def _is_hidden(folder: str) -> bool:
    """Such folders hold deleted files, and the lab's own copies of work in progress."""
    return (folder.startswith(".") and folder != "..") or folder in HIDDEN_FOLDERS


def _is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    is_hidden = path.name.startswith("._") or any(map(_is_hidden, path.parts[:-1]))
    return is_hidden or name.endswith((".DS_Store", "Thumbs.db", "desktop.ini"))


def _files(path: Path, is_alone: bool) -> Iterator[HandIn]:
    if path.is_file():
        yield HandIn(path.name, path)
    for folder, inner, names in os.walk(path):
        pause_point()
        inner[:] = [name for name in inner if not _is_hidden(name)]
        for file in (Path(folder, name) for name in names):
            name = file.relative_to(path if is_alone else path.parent).as_posix()
            if file.is_file() and not _is_clutter(name):
                yield HandIn(name, file)


def _unpacked(file: HandIn) -> Iterator[HandIn]:
    """What a zip holds, or else the file itself. Nothing is written to the disk."""
    names = None
    if file.suffix == ZIP and len(file.members) < DEEPEST_ZIP:
        pause_point()
        with suppress(LabError, *lab_file.DAMAGE), zipfile.ZipFile(file.file()) as archive:
            names = [each.filename for each in archive.infolist() if not each.is_dir()]
    if names is None or "project.json" in names:  # some browsers rename a project to .zip
        yield file
        return
    for name in names:
        if not _is_clutter(name):
            yield from _unpacked(HandIn(f"{file.name}/{name}", file.path, (*file.members, name)))
