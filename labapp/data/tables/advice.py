"""Which task a column sets, what to leave out, and what to be suspicious of."""

import re

import numpy as np

from labapp.data.tables.table import Column, Table
from labapp.data.targets import TaskName

MOST_NUMBERED_CLASSES = 10
FEWEST_GROUPS = 10
COUNTS_ROWS = "it counts the rows"
# customer_id, "ID number" and PassengerId, but not "humid".
ID_HEADING = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)($|[\W_]))|[a-z](Id|ID)$")
_ROW_HEADING = re.compile(r"index|idx|row|key|n[or]\.?|#|unnamed: \d+|.*[\W_]n[or]\.?", re.I)


def _distinct(column: Column) -> np.ndarray:
    return np.unique(column.values[~np.isnan(column.values)])


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def propose_task(column: Column) -> TaskName:
    if column.type not in ("number", "date"):
        return "classification"
    values = _distinct(column)
    few = len(values) <= MOST_NUMBERED_CLASSES and _are_whole(values)
    never_repeat = len(values) == len(column.cells) - column.missing >= 5
    return (
        "classification" if few and not never_repeat and column.type == "number" else "regression"
    )


def reason_to_ignore(column: Column) -> str | None:
    present = len(column.cells) - column.missing
    if column.type == "empty" or not present:
        return "it is empty"
    if column.type == "date":
        return "it holds dates or times"
    if column.type == "text":
        return "it holds names or free text, which hardly repeat"
    kinds = len(_distinct(column) if column.type == "number" else column.labels)
    # A lone category beside blanks, such as a tick, still tells rows apart.
    if kinds == 1 and (column.type == "number" or not column.missing):
        return "it is the same in every row"
    if column.type == "category":
        if kinds == present >= 5 or (ID_HEADING.search(column.name) and kinds > present / 2):
            return "it names the rows"
        return None
    values = _distinct(column)
    if not _are_whole(values):
        return None
    if kinds == present >= 5:
        in_order = np.mean(np.diff(column.numbers) == 1) >= 0.9
        shuffled = kinds >= 20 and values[0] in (0, 1) and values[-1] - values[0] == kinds - 1
        if in_order or shuffled:
            return COUNTS_ROWS
    if ID_HEADING.search(column.name) or (_ROW_HEADING.fullmatch(column.name) and kinds == present):
        return "its heading says that it is an ID"
    return None


def useful_features(table: Table, target: Column) -> list[Column]:
    """With nothing else to go by, a column that counts up is the x of a curve, and no row number."""
    reasons = [(each, reason_to_ignore(each)) for each in table.columns if each is not target]
    counting = [each for each, reason in reasons if reason == COUNTS_ROWS]
    return [each for each, reason in reasons if reason is None] or [
        each for each in counting if not ID_HEADING.search(each.name)
    ][-1:]


def group_column(table: Table, target: Column) -> Column | None:
    """An ID that several rows share, such as a patient's. Those rows are alike, as copies are."""
    for column in table.columns:
        if column is target or column.missing or not ID_HEADING.search(column.name):
            continue
        groups = len(column.labels)
        if not FEWEST_GROUPS <= groups <= table.rows / 2:
            continue
        # A shop's ID can be a fair feature. One that settles the answer only names the row's owner.
        pairs = column.codes.astype(np.int64) * (len(target.labels) + 1) + target.codes
        if reason_to_ignore(column) or len(np.unique(pairs)) == groups:
            return column
    return None


def is_truth_table(features: list[Column]) -> bool:
    """Up to four yes-or-no columns, with one row for each of their combinations."""
    if not 2 <= len(features) <= 4 or len(features[0].cells) != 2 ** len(features):
        return False
    rows = set(zip(*(each.codes.tolist() for each in features), strict=True))
    return all(len(each.labels) == 2 for each in features) and len(rows) == 2 ** len(features)
