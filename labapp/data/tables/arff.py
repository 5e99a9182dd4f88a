"""ARFF, the format of Weka and OpenML: declared attributes, then dense or sparse rows.

SciPy's reader refuses strings and sparse rows, and liac-arff refuses dates, so neither is used.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from labapp.data.tables.files import require_cells
from labapp.data.tables.foreign import as_utf8
from labapp.data.tables.records import DeclaredType, Records, in_blocks, listed_type
from labapp.data.tables.table import quoted
from labapp.errors import LabError

LONGEST_COMMENT = 500_000  # bytes above the first declaration
_START = re.compile(rb"(?i)(\s|[%#][^\r\n]*+)*+@(relation|attribute)(\s|$)")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%\s,]++%*+|[\s,])*+")
_VALUE = re.compile(rf"(?:^|,)\s*+({_QUOTED}(?=\s*+(?:,|$))|[^,]*+)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r",\s*+\{[\d.\s]++\}$")
_NEEDS_CARE = re.compile(r"""['"%{]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES: dict[str, DeclaredType | None] = {
    **dict.fromkeys(["numeric", "real", "integer"], "number"),
    **{"{": "category", "string": "text", "date": None},
}
# Java's letters for the parts of a date, and Python's.
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d"}
_DATE_PARTS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z"}


class _Attribute(NamedTuple):
    name: str
    type: DeclaredType | None
    zero: str  # what a sparse row means by leaving it out
    date_format: str


def is_arff(data: bytes) -> bool:
    return bool(_START.match(as_utf8(data[:LONGEST_COMMENT])))


def read_arff(name: str, lines: Iterable[str], height: int) -> Records:
    numbered = (
        (number, line)
        for number, line in enumerate(map(str.strip, lines), 1)
        if line and line[0] != "%"
    )
    attributes, outputs = [], ["class", "@@class@@", "target"]
    for number, line in numbered:
        keyword = line.split()[0].lower()
        if keyword == "@data":
            break
        if keyword == "@attribute":
            attributes.append(_attribute(f"Line {number} of {name}", line))
            require_cells(name, 1, len(attributes))
        elif keyword in ("@output", "@outputs"):  # KEEL's dialect
            outputs = _WORD.findall(line.lower())[1:]
    else:
        raise LabError(f"{name} is an ARFF file without a @data line, so it has no rows.")
    if not attributes:
        raise LabError(f"{name} is an ARFF file that declares no @attribute.")

    named = [i for i, each in enumerate(attributes) if each.name.lower() in outputs]
    # Weka predicts the last attribute, but files from elsewhere do not always keep that custom.
    types = [each.type for each in attributes]
    is_last = types[-1] in ("category", "exact category") or set(types) == {"number"}
    notes: list[str] = []
    return Records(
        [each.name for each in attributes],
        in_blocks(_rows(name, numbered, attributes, notes), len(attributes)),
        height,
        {i: each.type for i, each in enumerate(attributes) if each.type},
        named[-1] if named else len(attributes) - 1 if is_last else None,
        notes,
        is_target_by_custom=not named,
    )


def _attribute(where: str, line: str) -> _Attribute:
    if not (match := _ATTRIBUTE.match(line)) or (kind := match[2].lower()) not in _TYPES:
        raise LabError(
            f"{where}, {quoted([line])}, declares no numeric, nominal, string or date attribute."
        )
    if kind == "{":
        listed = match[3].rpartition("}")[0]
        values = _dense(listed, listed.count(",") + 1 if "," in listed else 0)
        return _Attribute(_unquoted(match[1]), listed_type(values), next(iter(values), ""), "")
    first = _WORD.search(match[3])
    detail = _unquoted(first[0]) if first and first[0][0] != "%" else ""
    zero = "0" if _TYPES[kind] == "number" else ""
    date_format = _date_format(detail) if kind == "date" else ""
    return _Attribute(_unquoted(match[1]), _TYPES[kind], zero, date_format)


def _date_format(java: str) -> str:
    def translated(part: re.Match[str]) -> str:
        return part[1] or _DATE_PARTS.get(part[0]) or _DATE_PARTS.get(part[2], part[0])

    return re.sub(r"'([^']+)'|([a-zA-Z])\2*", translated, java)


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    if "\\" not in value:
        return value[1:-1]
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def _rows(
    name: str, lines: Iterator[tuple[int, str]], attributes: list[_Attribute], notes: list[str]
) -> Iterator[list[str]]:
    zeros, width = [each.zero for each in attributes], len(attributes)
    dates = [(i, each.date_format) for i, each in enumerate(attributes) if each.date_format]
    for number, line in lines:
        if _NEEDS_CARE.search(line) or len(cells := line.split(",")) != width:
            if "%" in line and (code := _BEFORE_COMMENT.match(line)):
                line = code[0].strip()
            if line.endswith("}") and (weight := _WEIGHT.search(line)):
                line, notes[:] = line[: weight.start()], ["The rows' weights were left out."]
            cells = _sparse(line, zeros) if line.startswith("{") else _dense(line, width)
            if len(cells) != width:
                raise LabError(
                    f"Line {number} of {name} does not fit the {width:,} attributes that the file "
                    f"declares: {quoted([line])}."
                )
        for i, date_format in dates:
            with suppress(ValueError, re.error):  # it stays as written, and is judged as any cell
                moment = datetime.strptime(cells[i].strip(), date_format)
                cells[i] = moment.isoformat(" ").removesuffix(" 00:00:00")
        yield cells


def _dense(line: str, width: int) -> list[str]:
    values = _VALUE.findall(" " + line)
    if len(values) != width:  # spaces or tabs can part the values too
        values = _WORD.findall(line)
    return list(map(_unquoted, values))


def _sparse(line: str, zeros: list[str]) -> list[str]:
    """Empty if the row is not pairs of a position and a value."""
    words, cells = _WORD.findall(line[1:-1]), zeros.copy()
    if len(words) % 2 or not line.endswith("}"):
        return []
    for position, value in zip(words[::2], words[1::2], strict=True):
        if not (position.isdecimal() and len(position) < 10 and int(position) < len(cells)):
            return []
        cells[int(position)] = _unquoted(value)
    return cells
