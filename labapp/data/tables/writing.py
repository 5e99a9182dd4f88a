"""How a training file wrote each column, so that a new file is read in the same way."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from labapp.data.tables.columns import MISSING, MISSING_AMONG_NUMBERS, split_unit, stray_notes
from labapp.data.tables.dates import to_days
from labapp.data.tables.names import spoken
from labapp.data.tables.numbers import OTHER_MARK, decimal_shown, decimal_votes, sign_of, to_numbers
from labapp.data.tables.table import Column, Table, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.words import counted

SPELLINGS_LOOKED_AT = 2000
ENOUGH_CELLS = 2
MARKS = {".": "point", ",": "comma"}
_BARE = "0123456789.,+-"  # a cell of these alone has no unit
# The decimal mark changes a value only if it could part thousands, or is in its wide form.
_MAY_BE_GROUPED = re.compile(r"[.,]\d{3}(?!\d)|[\uff0c\uff0e]")


class Written(NamedTuple):
    """What settles a cell that can be read in two ways."""

    decimal: str
    day_first: bool | None  # None if no date has its day and month before its year
    unit: str  # such as kg, $ or %; empty if there is none
    missing: frozenset[str]  # the spellings of a gap; "NA" is not one where it is a code


def written_in(table: Table, column: Column) -> Written:
    """Worked out from the cells themselves, so it also serves a project that was saved long ago."""
    spellings, decimal = column.spellings, str(table.options.decimal or ".")
    unread = np.isnan(column.values)
    missing = MISSING.difference(spellings[unread & ~column.absent].tolist())
    read = np.flatnonzero(~unread)[:SPELLINGS_LOOKED_AT]
    words, values = spellings[read].tolist(), column.values[read]
    if column.type == "date":
        fits = [(to_days(words, first) == values).sum() for first in (False, True)]
        day_first = None if fits[0] == fits[1] else bool(fits[1] > fits[0])
        return Written(decimal, day_first, "", missing)
    amounts = _amounts(words)
    telling = list(compress(range(len(amounts)), map(_MAY_BE_GROUPED.search, amounts)))
    grouped = [amounts[i] for i in telling]
    matches = {mark: (to_numbers(grouped, mark) == values[telling]).sum() for mark in ".,"}
    if matches["."] != matches[","]:
        decimal = max(matches, key=matches.__getitem__)
    else:
        decimal = decimal_shown(decimal_votes(amounts)) or decimal
    units = Counter(_units(words))
    return Written(decimal, None, units.most_common(1)[0][0] if len(units) == 1 else "", missing)


def read_like(new: Table, column: Column, known: Table, name: str) -> tuple[Column, list[str]]:
    """A column of a new file, read as the training file's was, and notes on how.

    A cell that cannot be read so is read in the other way. It takes several such cells, and none
    that agrees with the training file, to show that this whole file is written in the other way.
    """
    model = known.column(name)
    written, words = written_in(known, model), column.spellings.tolist()
    if model.type == "date":
        values, notes = _dates(column, written)
    else:
        values, notes = _numbers(new, column, known, model, written)
    absent = np.fromiter(map(written.missing.__contains__, words), bool, len(words))
    if model.type not in ("number", "date"):
        column = replace(column, type="category", is_exact=model.is_exact)
        return replace(column, values=values, absent=absent), notes
    for i in np.flatnonzero(np.isnan(values)).tolist():
        absent[i] |= bool(MISSING_AMONG_NUMBERS.fullmatch(words[i]))
    column = replace(column, type=model.type, values=values, absent=absent)
    return column, notes + stray_notes(column)


def _dates(column: Column, written: Written) -> tuple[Array, list[str]]:
    words, usual = column.spellings.tolist(), written.day_first
    if usual is None:
        return to_days(words), []
    values, others = to_days(words, usual), to_days(words, not usual)
    odd, agreeing = (
        column.counts[np.isnan(a) & ~np.isnan(b)].sum()
        for a, b in ((values, others), (others, values))
    )
    if not odd:
        return values, []
    is_whole_file = odd >= ENOUGH_CELLS and not agreeing
    which = "The dates" if is_whole_file else counted(odd, "date")
    first = "month" if usual else "day"
    note = f"{which} in {quoted([column.name])} had the {first} first, unlike in training."
    return others if is_whole_file else np.where(np.isnan(values), others, values), [note]


def _numbers(
    new: Table, column: Column, known: Table, model: Column, written: Written
) -> tuple[Array, list[str]]:
    amounts = words = column.spellings.tolist()
    notes = []
    if model.type == "number":
        amounts = _amounts(words)
        require_unit(column.name, words, expected := written.unit or spoken(model.name)[1])
        if not expected and (unit := next(_units(words[:SPELLINGS_LOOKED_AT]), "")):
            notes.append(
                f"{quoted([column.name])} is in {quoted([unit])} here, but had no unit in training. "
                "The predictions are wrong unless the units are the same."
            )
    votes, decimal = decimal_votes(amounts), written.decimal
    if new.is_decimal_chosen:
        decimal = str(new.options.decimal)
    elif not votes[decimal]:
        is_whole_file = votes[OTHER_MARK[decimal]] >= ENOUGH_CELLS
        decimal = (
            OTHER_MARK[decimal] if is_whole_file else _decimal_of_file(new, known, words) or decimal
        )
    if votes["?"] and model.type == "number" and (decimal != written.decimal or not votes[decimal]):
        notes.append(
            f"Numbers in {quoted([column.name])} can be read in two ways. The decimal {MARKS[decimal]} "
            f"was used, {'as' if decimal == written.decimal else 'unlike'} in training."
        )
    return to_numbers(amounts, decimal), notes


def _decimal_of_file(new: Table, known: Table, words: list[str]) -> str | None:
    """The mark that the new file's other columns show, if it is not the training file's."""
    if new.options.separator is None:  # true numbers, as in a workbook, arrive with a point
        return None if any("," in word for word in words) else "."
    numeric = (each for each in new.columns if each.type == "number")
    votes = sum(
        (decimal_votes(each.spellings[:SPELLINGS_LOOKED_AT].tolist()) for each in numeric),
        Counter(),
    )
    usual = known.options.decimal or "."
    return (
        OTHER_MARK[usual] if votes[OTHER_MARK[usual]] >= ENOUGH_CELLS and not votes[usual] else None
    )


def _amounts(words: list[str]) -> list[str]:
    return [split_unit(word)[0] if word.strip(_BARE) else word for word in words]


def _units(words: list[str]) -> Iterator[str]:
    return (unit for word in words if word.strip(_BARE) and (unit := _unit(word)))


def _unit(word: str) -> str:
    amount, unit = split_unit(word)
    return sign_of(word) or unit or sign_of(amount)


def require_unit(name: str, words: list[str], expected: str) -> None:
    def key(unit: str) -> str:
        return unit.casefold().removesuffix("s") or unit

    marked = [word for word in words if word.strip(_BARE)]
    for word in compress(marked, ~np.isnan(to_numbers(_amounts(marked), "."))):
        unit = _unit(word)
        expected = expected or unit
        if unit and key(unit) != key(expected):
            raise LabError(
                f"The unit differs: {quoted([name])} holds {quoted([word])}, but the network "
                f"expects {quoted([expected])}. Write every number of that column in one unit, "
                "as in the training file."
            )
