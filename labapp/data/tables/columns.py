"""From a column's spellings to its type, its numbers and its missing cells."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from labapp import limits
from labapp.data.tables.dates import looks_like_date, order_shown, to_days, usual_order
from labapp.data.tables.numbers import decimal_shown, decimal_votes, to_numbers
from labapp.data.tables.table import STRINGS, Column, number_text, quoted

MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "?", "."])
# Among words, these may be real categories.
MISSING_AMONG_NUMBERS = re.compile(
    r"none|null|nil|missing|nan|nat|n[./]?a\.?|[-+]?inf(inity)?|[-–—.?…]+|#[\w/]+[!?]|#n/?[av]|\\N"
    r"|:( ?[a-z]{1,3})?",
    re.IGNORECASE,
)
_REGION = re.compile(r"amer|apac|apj|anz|emea|latam|mena|africa|asia|europe|oceania", re.IGNORECASE)
# Without a space, only well-known units count: 12B is more likely a seat than twelve bytes.
_WITH_UNIT = re.compile(
    r"(.*\d)(?:\s((?:[^\W\d]|[°/]){1,8}[23]?)"
    r"|([kcm]m|[km]?g|ml|lbs?|oz|ft|°[CF]?|[kKMGT]i?B|[kMG]?Hz|kWh?|mAh|hp|mph|km/h|min|ms|px))"
)
# Statistical offices write letters after a figure: p for provisional, e for estimated, and so on.
FLAGGED = re.compile(r"(-?\d[\d.,]*) ([bcdefinprsuz]{1,3})")
_WHOLE_WITH_EXPONENT = re.compile(r"-?\d\.\d{6,}e\+0\d")


@dataclass(frozen=True)
class Reading:
    """A column, and what its cells say about the decimal mark."""

    column: Column
    notes: list[str]
    decimal: str | None = None  # None when no cell decides
    ambiguous: bool = False  # the other mark would give other numbers


def read_column(name: str, words: list[str], cells: np.ndarray, decimal: str) -> Reading:
    """`decimal` is used only if the column's own cells do not decide."""
    words, flag_notes = _without_flags(name, _shortened(words))
    absent = np.fromiter(map(MISSING.__contains__, words), bool, len(words))
    values = np.full(len(words), np.nan)
    column = Column(name, "empty", np.array(words, STRINGS), values, absent, cells)
    if absent.all():
        return Reading(column, [])
    present = [word for word in words if word not in MISSING]
    present, units = _without_unit(present)
    votes = decimal_votes(present)
    decided = decimal_shown(votes)
    values[~absent] = to_numbers(present, decided or decimal)

    if numeric := _mostly(replace(column, type="number"), words):
        if _are_codes(present):
            note = f"{quoted([name])} has leading zeros, so it was read as codes, not amounts."
            return Reading(_as_words(column, words).column, [note])
        notes = flag_notes + stray_notes(numeric) + _mixed_mark_notes(name, votes)
        if len(units) == 1:
            notes.append(f"{quoted([name])} was read as numbers, in {quoted(units)}.")
        return Reading(numeric, notes, decided, ambiguous=not decided and votes["?"] > 0)

    sample = present[:: len(present) // 50 + 1]
    if sum(map(looks_like_date, sample)) * 2 >= len(sample):
        days = to_days(words)
        if dated := _mostly(replace(column, type="date", values=days), words):
            notes = stray_notes(dated)
            if order_shown(words) is None and (day_first := usual_order(words)) is not None:
                assumed = "day first" if day_first else "month first"
                notes.append(f"The dates in {quoted([name])} fit both orders; read {assumed}.")
            return Reading(dated, notes)
    if len(units) == 1:  # it was part of the words after all
        return _as_words(replace(column, values=to_numbers(words, decimal)), words)
    reading = _as_words(column, words)
    if 1 < len(units) <= 3:
        reading.notes.append(
            f"{quoted([name])} was not read as numbers, because it mixes {quoted(units)}."
        )
    return reading


def _shortened(words: list[str]) -> list[str]:
    """NumPy writes the class 1 as 1.000000000000000000e+00."""
    if all(_WHOLE_WITH_EXPONENT.fullmatch(word) and float(word).is_integer() for word in words):
        return [number_text(float(word)) for word in words]
    return words


def _without_flags(name: str, words: list[str]) -> tuple[list[str], list[str]]:
    """Letters that follow every number alike, or that could be seconds or days, are units."""
    if " " not in "".join(words) or not any(map(FLAGGED.fullmatch, words)):
        return words, []
    found = list(map(FLAGGED.fullmatch, words))
    flags = Counter(match[2] for match in found if match)
    bare = [match[1] if match else word for word, match in zip(words, found, strict=True)]
    filled = [word for word in bare if word and not MISSING_AMONG_NUMBERS.fullmatch(word)]
    is_unit = (
        bool(flags.keys() & {"in", "sec"})
        or flags.keys() <= {"s", "d"}
        or (len(flags) == 1 and flags.total() > len(filled) / 2)
    )
    has_colons = any(word.startswith(":") for word in words)
    if (is_unit and not has_colons) or np.isnan(to_numbers(filled, ".")).mean() > 0.05:
        return words, []
    return bare, [
        f"In {quoted([name])}, flags after numbers were dropped: {quoted(sorted(flags))}."
    ]


def split_unit(word: str) -> tuple[str, str]:
    """“12 kg” as its amount and its unit, which may be empty."""
    match = _WITH_UNIT.fullmatch(word)
    return (match[1], match[2] or match[3]) if match else (word, "")


def _without_unit(words: list[str]) -> tuple[list[str], list[str]]:
    """The units that follow most of these numbers. If there is just one, it is taken off."""
    sample = words[:: len(words) // 20 + 1]
    measures = [match for word in sample if (match := _WITH_UNIT.fullmatch(word))]
    amounts = to_numbers([match[1] for match in measures], ".")
    is_date = any(looks_like_date(match[0]) for match in measures)  # 12 Jan, or 3 pm
    if is_date or np.isfinite(amounts).sum() * 2 <= len(sample):
        return words, []
    pairs = list(map(split_unit, words))
    units = sorted({unit for _, unit in pairs if unit})
    return words if len(units) > 1 else [amount for amount, _ in pairs], units


def _mostly(column: Column, words: list[str]) -> Column | None:
    """The column, if all its cells have values but for one stray word, or 5% of them."""
    unread = np.isnan(column.values)
    read = column.counts[~unread].sum()
    if not read:
        return None
    absent = column.absent.copy()
    absent[unread] |= np.array(
        [bool(MISSING_AMONG_NUMBERS.fullmatch(words[i])) for i in np.flatnonzero(unread)], bool
    )
    strays = column.counts[unread & ~absent].sum()
    if strays < read and strays <= max(1, 0.05 * (read + strays)):
        return replace(column, absent=absent)
    return None


def _are_codes(words: list[str]) -> bool:
    """Such as the postcodes 08123 and 90210."""
    width = len(words[0])
    return (
        width >= 5
        and all(len(word) == width and word.isdecimal() for word in words)
        and any(word[0] == "0" for word in words)
    )


def _is_among_codes(words: list[str]) -> bool:
    """Whether NA is one of a set of codes, as North America is beside EU, or Namibia beside ZA."""
    others = {word for word in words if word not in MISSING}
    alike = sum(bool(re.fullmatch("[A-Z]{2}", w) or _REGION.fullmatch(w)) for w in others)
    is_yes_or_no = others <= {"YES", "NO", "OK"}
    return not is_yes_or_no and alike >= len(others) / 2


def _as_words(column: Column, words: list[str]) -> Reading:
    notes = []
    if "NA" in words and _is_among_codes(words):
        column = replace(column, absent=column.absent & (column.spellings != "NA"))
        notes.append(f"In {quoted([column.name])}, “NA” was read as a code like the others.")
    present = int(column.counts[~column.absent].sum())
    if len(set(words)) > 5 * limits.CLASSES:  # too many for merging spellings to matter
        return Reading(replace(column, type="text"), [])
    column = replace(column, type="category")
    codes, labels = column.categories
    kinds = len(labels)
    hardly_repeats = (kinds >= 10 and kinds > 0.9 * present) or (kinds > 50 and kinds > present / 2)
    if hardly_repeats or kinds > limits.CLASSES:
        return Reading(replace(column, type="text"), [])

    pairs = zip(words, codes.tolist(), strict=True)
    merged = {word: labels[code] for word, code in pairs if code >= 0 and word != labels[code]}
    if merged:
        notes.append(
            f"In {quoted([column.name])}, the spellings {quoted(list(merged))} were counted as "
            f"{quoted(list(dict.fromkeys(merged.values())))}."
        )
    if column.counts[~np.isnan(column.values)].sum() > present / 2:
        others = column.spellings[np.isnan(column.values) & ~column.absent].tolist()
        notes.append(
            f"{quoted([column.name])} was read as categories, because over 5% of its cells are "
            f"not numbers: {quoted(others)}."
        )
    return Reading(column, notes)


def stray_notes(column: Column) -> list[str]:
    stray = np.isnan(column.values) & ~column.absent
    if not stray.any():
        return []
    rows = np.flatnonzero(stray[column.cells])
    named = ", ".join(f"{quoted([column.cell(row)])} (row {row + 1})" for row in rows[:5])
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return [f"In {quoted([column.name])}, not a {column.type} and so missing: {named}{more}."]


def _mixed_mark_notes(name: str, votes: Counter[str]) -> list[str]:
    if votes["."] and votes[","]:
        return [f"{quoted([name])} mixes decimal points and decimal commas; both were read."]
    return []
