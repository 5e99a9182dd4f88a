"""A .lesson file is TOML, or a zip of that and the project that it starts from."""

import re
import tomllib
import zipfile
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from labapp import limits
from labapp.data.tables.files import detect_encoding
from labapp.errors import LabError
from labapp.files import replacing
from labapp.project import array_archive, lab_file
from labapp.shipped import shipped
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.lesson import FORMAT, Lesson, Script, Step
from labapp.teaching.lessons.mistakes import Mistakes, mistakes
from labapp.teaching.lessons.names import did_you_mean

LARGEST_SCRIPT = 1_000_000
MOST_BAD_LINES = 20
PLAINER = {
    "missing": "this is needed.",
    "extra_forbidden": "a lesson has no such key.",
    "string_type": "this should be text, in straight quotes.",
    "tuple_type": "this should be a list, in square brackets.",
    "int_parsing": "this should be a whole number.",
}
ONE_LINE = re.compile(r"""\s*\w+\s*=(?!.*('''|"{3}))(?!\s*\[[^\]]*$).*""")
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
        described, lines = _parsed(data.decode(encoding or "utf-8").lstrip("\ufeff"), path.name)
    except OSError as error:
        raise LabError(f"{path.name} could not be opened: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path.name}: {error}. Text needs straight quotes round it.") from error
    if isinstance(version := described.get("format"), int) and version > FORMAT:
        raise LabError(f"{path.name} was written for a newer Layer Lab. Update to open it.")
    is_cut = bool(lines)
    for _ in range(4):  # taking one mistake out can bring another to light
        try:
            lesson = Lesson(path, Script.model_validate(described), project)
        except ValidationError as error:
            for each in error.errors():
                # The same mistake is not told twice, as a key that is missing or a list too short.
                is_echo = each["type"] == "too_short" or (is_cut and each["type"] == "missing")
                if not is_echo or (not lines and error.error_count() == 1):
                    lines.append(_in_words(each))
            for each in reversed(error.errors()):
                _take_out(described, each["loc"], each["type"])
            is_cut = True
            continue
        if not lines:
            return lesson
        lines += map(str, mistakes(lesson))
        break
    raise Mistakes(path.name, sorted(dict.fromkeys(lines), key=_step_number))


def _parsed(text: str, name: str) -> tuple[dict[str, Any], list[str]]:
    """What can be read of the TOML, and what is wrong with each line that cannot."""
    lines, faults = re.split(r"\r\n?|\n", text), list[str]()
    for _ in range(MOST_BAD_LINES):
        try:
            return tomllib.loads("\n".join(lines)), faults
        except tomllib.TOMLDecodeError as error:
            what, _, where = str(error).partition(" (at ")
            place = re.match(r"line (\d+)", where)
            advice = "Text needs straight quotes round it."
            if place and "\xa0" in lines[int(place[1]) - 1]:
                advice += " This line has a no-break space: type its spaces again."
            elif "statement" in what and "Invalid" in what:
                advice = "A line starts with a key, or is [[step]]."
            elif "escape" in what.lower() or "hex" in what:
                advice = "Put ''' quotes round text that has a backslash."
            elif "overwrite" in what or "twice" in what:
                advice = "A key comes once in a step, and each step starts with [[step]]."
            faults.append(f"{place[0] if place else 'at its end'}: {what}. {advice}")
            if not place or not ONE_LINE.fullmatch(lines[int(place[1]) - 1]):
                break
            lines[int(place[1]) - 1] = ""
    raise Mistakes(name, faults)


def _step_number(line: str) -> int:
    return int(match[1]) if (match := re.match(r"step (\d+)", line)) else 0


def _in_words(error: Any) -> str:
    place, kind = error["loc"], error["type"]
    parts = (f" {part + 1}" if isinstance(part, int) else f", {part}" for part in place)
    what = PLAINER.get(kind, error["msg"].removeprefix("Value error, "))
    if place == ("step",):
        what = "a lesson has 1 to 200 steps, and each starts with [[step]]."
    elif kind == "extra_forbidden":
        here, other = (Step, Script) if len(place) > 1 else (Script, Step)
        if place[-1] in other.model_fields:
            what = f"this belongs {'above the first' if here is Step else 'under a'} [[step]]."
        else:
            what += did_you_mean(place[-1], here.model_fields, 0.6)
    return f"{''.join(parts).lstrip(', ')}: {what}"


def _take_out(described: dict[str, Any], place: tuple[Any, ...], kind: str) -> None:
    """Removes a mistaken part, so that the names in the rest can be looked up."""
    owner, steps = described, described.get("step")
    if kind == "too_short":
        return
    if place[0] == "step" and len(place) > 1 and isinstance(steps, list):
        if not isinstance(owner := steps[place[1]], dict):
            steps[place[1]] = {"text": ""}
            return
        if not (place := place[2:]):
            owner.update(predict="", choices=[], correct=None)
            return
    key, *inner = place
    if inner and isinstance(inner[0], int) and isinstance(owner.get(key), list):
        del owner[key][inner[0]]
    elif key == "title" or (key == "text" and owner is not described):
        owner[key] = "?"
    else:
        owner.pop(key, None)


def shipped_lessons() -> list[Path]:
    return sorted(shipped("resources", "lessons").glob(f"*{SUFFIX}"))


def find_lesson(name: str) -> Lesson:
    """A file, or a shipped lesson by its number or its name."""
    for path in shipped_lessons() if not Path(name).exists() else ():
        number, _, rest = path.stem.partition("-")
        if name in (str(int(number)), rest, path.stem):
            return read_lesson(path)
    return read_lesson(Path(name))
