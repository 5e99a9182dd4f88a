"""A table in memory: typed columns that remember how each cell was written."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from labapp.data.tables.numbers import to_numbers
from labapp.errors import LabError

ColumnType = Literal["number", "category", "date", "text", "empty"]
STRINGS = np.dtypes.StringDType()
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")

# The choices of a preview dialog, as (value, what to show).
SEPARATORS = (
    ("\t", "Tab"),
    (";", "Semicolon"),
    ("|", "Vertical bar"),
    (",", "Comma"),
    (" ", "Spaces"),
    ("", "None (one column)"),
)
QUOTES = (('"', 'Enclose "cells"'), ("'", "Enclose 'cells'"), ("", "Are part of the text"))
MOST_HEADER_ROWS = 5
DECIMALS = ((".", "Point (1,234.5)"), (",", "Comma (1.234,5)"))
ENCODINGS = (
    ("utf-8", "UTF-8"),
    ("utf-16", "UTF-16"),
    ("cp1252", "Western European (Windows-1252)"),
    ("mac-roman", "Western European (Mac)"),
    ("cp850", "Western European (DOS)"),
    ("cp1250", "Central European (Windows-1250)"),
    ("iso8859-2", "Central European (ISO 8859-2)"),
    ("cp1257", "Baltic (Windows-1257)"),
    ("cp1251", "Cyrillic (Windows-1251)"),
    ("koi8-r", "Cyrillic (KOI8-R)"),
    ("cp866", "Cyrillic (DOS)"),
    ("cp1253", "Greek (Windows-1253)"),
    ("cp1254", "Turkish (Windows-1254)"),
    ("cp1255", "Hebrew (Windows-1255)"),
    ("cp1256", "Arabic (Windows-1256)"),
    ("cp874", "Thai (Windows-874)"),
    ("cp1258", "Vietnamese (Windows-1258)"),
    ("cp932", "Japanese (Shift-JIS)"),
    ("euc_jp", "Japanese (EUC-JP)"),
    ("gbk", "Simplified Chinese (GBK)"),
    ("gb18030", "Simplified Chinese (GB18030)"),
    ("cp950", "Traditional Chinese (Big5)"),
    ("cp949", "Korean (EUC-KR)"),
)


class ReadOptions(BaseModel):
    """How to read a file. Whatever is None is detected."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    separator: str | None = Field(None, pattern=r'^[^"\r\n]?$')
    header_row: int | None = Field(None, ge=0, description="Line number from 1; 0 for no header")
    header_height: int | None = Field(None, ge=1, le=MOST_HEADER_ROWS, description="In rows")
    quote: str | None = Field(None, pattern=r"^[\"']?$")
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    as_text: bool | None = Field(None, exclude=True, description="For a language model")

    @property
    def may_be_text(self) -> bool:
        """Only a table has separators, headers and numbers, so choosing one asks for a table."""
        of_tables = (self.separator, self.header_row, self.header_height, self.quote, self.decimal)
        return set(of_tables) == {None} if self.as_text is None else self.as_text


def category_key(text: str) -> str:
    """Two spellings are the same category when their keys are equal."""
    key = " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).split())
    if whole := re.fullmatch(r"(-?\d+)(?:\.0*|,00?)", key):
        return whole[1]
    key = key.rstrip(".") or key
    return key if len(key) == 1 else key.casefold()  # `a` and `A` are often different codes


def natural_order(text: str) -> list[str | tuple[int, str]]:
    """Puts "room 2" before "room 10"."""
    parts = re.split(r"(\d+)", text.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)]


@dataclass(frozen=True, eq=False)
class Column:
    """Each spelling is stored and understood once, and `cells` says which one each row holds."""

    name: str
    type: ColumnType
    spellings: np.ndarray = field(repr=False)
    values: np.ndarray = field(repr=False)  # each spelling as a number, or NaN
    absent: np.ndarray = field(repr=False)  # whether each spelling stands for "missing"
    cells: np.ndarray = field(repr=False)
    is_exact: bool = False  # the file declares categories as alike as `hid` and `hId`: none merge
    tree: Any = field(default=None, repr=False)  # its parsed formula, if it is not from the file

    @cached_property
    def numbers(self) -> np.ndarray:
        """One per row: NaN where missing or not a number; dates as days since 1970."""
        return self.values[self.cells]

    @cached_property
    def codes(self) -> np.ndarray:
        """One per row: a position in `labels`, or -1 where missing."""
        return self.categories[0][self.cells]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.categories[1]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each spelling."""
        return np.bincount(self.cells, minlength=len(self.spellings))

    @cached_property
    def missing(self) -> int:
        return int(self.counts[~self._usable].sum())

    @property
    def is_filled(self) -> np.ndarray:
        """One per row."""
        return self._usable[self.cells]

    def cell(self, row: int) -> str:
        return str(self.spellings[self.cells[row]])

    def described(self) -> dict[str, Any]:
        found = {"name": self.name, "type": self.type, "missing": self.missing}
        known = ~np.isnan(self.values) & (self.counts > 0)
        if self.type == "number" and known.any():
            found["mean"] = float(
                self.values[known] @ (self.counts[known] / self.counts[known].sum())
            )
        return found

    def as_type(self, type: ColumnType) -> "Column":
        return replace(self, type=type)

    def without(self, values: Sequence[float]) -> "Column":
        """The same column with these values treated as missing."""
        gone = np.isin(self.values, values)
        return replace(self, values=np.where(gone, np.nan, self.values), absent=self.absent | gone)

    @property
    def _usable(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.type in ("number", "date") else ~self.absent

    @cached_property
    def categories(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each spelling's code, and the labels: the commonest spelling of each category."""
        spellings, values = self.spellings.tolist(), self.values.tolist()
        commonest_first = np.argsort(-self.counts, kind="stable")
        groups: dict[float | str, list[int]] = {}
        for i in commonest_first[self._usable[commonest_first]].tolist():
            # Codes such as 007, and those too long for a float, are told apart by their digits.
            is_code = self.type in ("category", "text") and re.match(r"0\d+$", spellings[i])
            by_value = abs(values[i]) < 2**53 and not is_code
            key = values[i] if by_value else category_key(spellings[i])
            groups.setdefault(spellings[i] if self.is_exact else key, []).append(i)

        def order(group: list[int]) -> tuple:
            value, text = values[group[0]], spellings[group[0]]
            return (0, value, text) if value == value else (1, natural_order(text), text)

        ordered = sorted(groups.values(), key=order)
        codes = np.full(len(spellings), -1, np.int32)
        for code, group in enumerate(ordered):
            codes[group] = code
        return codes, tuple(spellings[group[0]] for group in ordered)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    rows: int
    notes: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    is_decimal_chosen: bool = False  # by the user, so it holds even in a file to predict
    declared_target: str | None = None  # the column that the file itself says to predict

    @property
    def has_header(self) -> bool:
        return self.options.header_row != 0

    def cells_of(self, row: int) -> tuple[str, ...]:
        return tuple(column.cell(row) for column in self.columns)

    def column(self, name_or_position: str) -> Column:
        names = [column.name for column in self.columns]
        if name_or_position in names:
            return self.columns[names.index(name_or_position)]
        wanted = name_or_position.strip().casefold()
        for column in self.columns:
            if column.name.strip().casefold() == wanted:
                return column
        if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
            return self.columns[int(wanted) - 1]
        raise LabError(
            f"{self.name} has no column {quoted([name_or_position])}. "
            f"Its columns are {quoted(names, most=30)}."
        )


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """The first few texts, cut short and on one line, for a note or a message."""
    lines = [" ".join(text.split()) for text in texts[:most]]
    shown = ", ".join(f"“{line if len(line) <= 60 else line[:57] + '…'}”" for line in lines)
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def number_text(value: float) -> str:
    return "" if value != value else f"{value + 0.0:.15g}"


def make_table(name: str, data: Mapping[str, np.ndarray | Sequence[str]]) -> Table:
    """A table built in code: arrays of numbers become numbers, and strings become categories."""
    columns = []
    for heading, content in data.items():
        if isinstance(content, np.ndarray) and content.dtype.kind in "biuf":
            finite = np.where(np.isfinite(content), content, np.nan).astype(np.float64)
            values, cells = np.unique(finite, return_inverse=True)
            spellings = np.array([number_text(value) for value in values.tolist()], STRINGS)
            column = Column(heading, "number", spellings, values, np.isnan(values), cells)
        else:
            # Not np.unique: NumPy's sort of these strings crashes on some orders.
            texts = np.asarray(content, STRINGS).tolist()
            places = {text: place for place, text in enumerate(sorted(set(texts)))}
            spellings = np.array(list(places), STRINGS)
            cells = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
            values = to_numbers(spellings.tolist(), ".")
            column = Column(heading, "category", spellings, values, spellings == "", cells)
        columns.append(column)
    lengths = {len(column.cells) for column in columns}
    if len(lengths) > 1:
        raise ValueError("The columns differ in length.")
    return Table(name, tuple(columns), max(lengths, default=0))
