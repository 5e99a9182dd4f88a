"""Orange's tables: lines of types and roles under the names, or flags in them, as in `cD#kind`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from labapp.data.tables.delimited import Row, Splitter
from labapp.data.tables.records import DeclaredType, Records, in_blocks, listed_type
from labapp.errors import LabError

_TYPES: dict[str, DeclaredType | None] = {
    **dict.fromkeys(["c", "continuous", "numeric", "real"], "number"),
    **dict.fromkeys(["d", "discrete", "categorical"], "category"),
    **dict.fromkeys(["s", "string", "text", "basket"], "text"),
    **dict.fromkeys(["t", "time", ""], None),
}
_ROLES = re.compile(r"(class|meta|ignore|weight|[cmiw])?(?:(?:^| +)(?:-dc .*|[^=]+=.*))?")
_FLAGGED = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(.+)")

_Declaration = tuple[str, DeclaredType | None, str]  # a name, a type and the role's first letter


def read_orange(name: str, lines: Iterator[str], height: int) -> Records | None:
    """None if the first lines are not Orange's."""
    head = list(islice(lines, 20))
    separator = "\t" if "\t" in "".join(head[:1]) else ","
    top = [[cell.strip().strip('"') for cell in line.split(separator)] for line in head]
    declared, skipped = _three_lines(top), 3
    if not declared:
        declared, skipped = _flagged_names(top), 1
    if not declared:
        return None
    targets = [i for i, (_, _, role) in enumerate(declared) if role == "c"]
    types: dict[int, DeclaredType] = {}
    for i, (_, type, role) in enumerate(declared):
        if role and i not in targets[:1]:
            types[i] = "unused"
        elif type:
            types[i] = type
    rows = islice(Splitter(chain(head, lines), separator), skipped, None)
    blocks = in_blocks(_fitted(name, rows, len(declared)), len(declared))
    return Records([each[0] for each in declared], blocks, height, types, next(iter(targets), None))


def _three_lines(top: list[list[str]]) -> list[_Declaration]:
    if len(top) < 3 or any(any(row[len(top[0]) :]) for row in top[1:3]):
        return []
    declared: list[_Declaration] = []
    for heading, type, flags in zip_longest(*top[:3], fillvalue=""):
        role = _ROLES.fullmatch(flags)
        if not role or not (type in _TYPES or " " in type):  # the categories may be listed
            return []
        declared.append((heading, _TYPES.get(type, listed_type(type.split())), (role[1] or "")[:1]))
    named = [(i, type) for i, type in enumerate(top[1]) if type and type in _TYPES]
    # In an ordinary table of one-letter codes, the same letters come again further down.
    again = sum(any(row[i : i + 1] == [type] for row in top[3:]) for i, type in named)
    is_orange = again < len(named) / 2 or "class" in top[2]
    return declared[: len(top[0])] if is_orange else []


def _flagged_names(top: list[list[str]]) -> list[_Declaration]:
    headings = top[0] if top else []
    flagged = [_FLAGGED.fullmatch(heading) for heading in headings]
    # A note of music, such as C#4, is not a flag and a name.
    if not any(match and (len(match[1]) > 1 or match[2][0].isalpha()) for match in flagged):
        return []
    return [
        (match[2], _TYPES[re.sub("[a-z]", "", match[1]).lower()], re.sub("[A-Z]", "", match[1]))
        if match
        else (heading, None, "")
        for heading, match in zip(headings, flagged, strict=True)
    ]


def _fitted(name: str, rows: Iterable[Row], width: int) -> Iterator[list[str]]:
    for line, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise LabError(f"Line {line} of {name} has {len(cells)} cells, but {width} columns.")
        if any(map(str.strip, cells)):
            yield cells if len(cells) == width else (cells + [""] * width)[:width]
