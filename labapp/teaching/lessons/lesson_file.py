"""A .lesson file is TOML, or a zip of that and the project that it starts from."""

import tomllib
import zipfile
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from labapp import limits
from labapp.data.tables.files import detect_encoding
from labapp.errors import LabError
from labapp.files import replacing
from labapp.project import array_archive, lab_file
from labapp.shipped import shipped
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson import FORMAT, Lesson, Script

LARGEST_SCRIPT = 1_000_000
SCRIPT, PROJECT = "lesson.toml", "start.lab"


def write_lesson(lesson: Lesson, path: Path) -> None:
    described = lesson.script.model_dump(mode="json", exclude_defaults=True, exclude={"format"})
    text = tomli_w.dumps({"format": FORMAT} | described, multiline_strings=True).encode()
    with replacing(path) as file:
        if not lesson.project:
            file.write(text)
            return
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(SCRIPT, text)
            archive.writestr(PROJECT, lesson.project)


def _members(path: Path) -> tuple[bytes, bytes]:
    """The script, cut just past its limit, and any project."""
    if not zipfile.is_zipfile(path):
        with path.open("rb") as file:
            return file.read(LARGEST_SCRIPT + 1), b""
    try:
        with zipfile.ZipFile(path) as archive:
            array_archive.require_gradual(archive)
            size = archive.getinfo(PROJECT).file_size
            limits.require_memory(size, path.name, lab_file.LARGER_COMPUTER)
            with archive.open(SCRIPT) as script, archive.open(PROJECT) as project:
                return script.read(LARGEST_SCRIPT + 1), project.read(size)
    except lab_file.DAMAGE as error:
        raise LabError(f"{path.name} is damaged, or is not a lesson.") from error


def read_lesson(path: Path) -> Lesson:
    try:
        data, project = _members(path)
        if len(data) > LARGEST_SCRIPT:
            raise LabError(f"{path.name} is too large to be a lesson.")
        encoding = detect_encoding(data)
        described = tomllib.loads(data.decode(encoding or "utf-8").lstrip("\ufeff"))
    except OSError as error:
        raise LabError(f"{path.name} could not be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path.name}: {error}. Text needs straight quotes round it.") from error
    if isinstance(version := described.get("format"), int) and version > FORMAT:
        raise LabError(f"{path.name} was written for a newer Layer Lab. Update to open it.")
    try:
        return Lesson(path, Script.model_validate(described), project)
    except ValidationError as error:
        raise LabError(f"{path.name}, {_in_words(error)}") from None


def _in_words(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in first["loc"])
    plainer = {"missing": "this is needed.", "extra_forbidden": "a lesson has no such key."}
    what = plainer.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"{''.join(parts).lstrip(', ')}: {what}"


def shipped_lessons() -> list[Path]:
    return sorted(shipped("resources", "lessons").glob(f"*{SUFFIX}"))


def find_lesson(name: str) -> Lesson:
    """A file, or a shipped lesson by its number or its name."""
    for path in shipped_lessons() if not Path(name).exists() else ():
        number, _, rest = path.stem.partition("-")
        if name in (str(int(number)), rest, path.stem):
            return read_lesson(path)
    return read_lesson(Path(name))
