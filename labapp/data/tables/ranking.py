"""Ranks a table's columns by how likely each is to be the target.

Each column gets points from its heading, its place and its own cells. No model is fitted.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from labapp.data.tables import advice
from labapp.data.tables.table import Column, Table, quoted

CLEAR_POINTS = 4  # a clear target has this many points,
CLEAR_LEAD = 3  # and this many more than any other column
MOST_USUAL_CLASSES = 30

# The points of a heading that is just this word. One that only contains the word gets fewer.
_WORDS = {
    8: "target label outcome response y ziel zielvariable cible objetivo etiqueta",
    6: "class classe clase klasse",  # but a ticket or a pupil has a class too
    4: "category species variety genre diagnosis disease result output decision sentiment "
    "survived churn default fraud spam approved passed price cost wage sales profit "
    "revenue grade quality risk yield value close",
    2: "type kind status total count score rating salary",  # as often features as targets
    -2: "year month day weekday hour time date age sex gender name number code comment note "
    "country state region city latitude longitude min max",
}
_WORD_POINTS = {word: points for points, words in _WORDS.items() for word in words.split()}


class Ranking(NamedTuple):
    columns: list[Column]  # the likeliest first
    is_clear: bool
    is_declared: bool
    has_names: bool  # without a header, the columns only have numbers

    @property
    def best(self) -> str:
        return self.columns[0].name

    @property
    def named(self) -> list[Column]:
        """The best and its runners-up."""
        return self.columns[:4]

    def note(self) -> str:
        """For the command line."""
        others = [each.name for each in self.named[1:]]
        why = "as the file declares" if self.is_declared else "which is a guess"
        return (
            f"The target is {quoted([self.best])}, {why}. "
            + (f"Next likeliest: {quoted(others)}. " if others else "")
            + "Choose another with --target COLUMN."
        )


def rank_targets(table: Table, features: Collection[Column] = ()) -> Ranking:
    """The `features` are known not to be the target."""
    others = [each for each in table.columns if each not in features] or list(table.columns)
    usable = [each for each in others if advice.reason_to_ignore(each) is None]
    columns = usable or ([each for each in others if each.type != "empty"] or others)[-1:]
    by_heading = _heading_points(table, columns)
    points = by_heading + _layout_points(table, columns, bool(features))
    order = np.argsort(-points, kind="stable")
    ranked = [columns[i] for i in order]
    for declared in others:
        if declared.name == table.declared_target:
            rest = [each for each in ranked if each is not declared]
            return Ranking([declared, *rest], True, True, table.has_header)
    best, *rivals = points[order[:2]].tolist()
    is_clear = all(best >= max(CLEAR_POINTS, rival + CLEAR_LEAD) for rival in rivals)
    # A heading that stands out settles it. Without one, only the custom of the last column does.
    heading = by_heading[order[0]]
    is_named = heading >= CLEAR_POINTS or len(ranked) == 1
    is_backed = heading == by_heading.max() and (is_named or ranked[0] is others[-1])
    return Ranking(ranked, is_clear and bool(is_backed), False, table.has_header)


def _words(name: str) -> list[str]:
    """Of "HousePrices_2", they are house and price."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return [
        next((w for w in (word, word[:-1], word[:-2]) if w in _WORD_POINTS), word)
        if word.endswith("s") and len(word) > 4
        else word
        for word in words
    ]


def _heading_points(table: Table, columns: list[Column]) -> np.ndarray:
    points = np.zeros(len(columns))
    if not table.has_header:
        return points
    headings = [_words(each.name) for each in columns]
    uses = Counter(word for words in headings for word in set(words))
    title = {word for word in _words(table.name) if len(word) > 3 and uses[word] == 1}
    has_x = any(each.name.casefold() == "x" for each in table.columns)
    for i, words in enumerate(headings):
        # Beside x or in a longer heading, y is a direction.
        known = [w for w in words if w != "y" or (len(words) == 1 and not has_x)]
        found = [_WORD_POINTS[word] for word in known if word in _WORD_POINTS] or [0]
        points[i] = min(found) if min(found) < 0 else max(found)
        if len(words) > 1:
            points[i] *= 0.9 if words[-1] in _WORD_POINTS else 0.5  # a "sale price" is a price
        points[i] += 2 * bool(title.intersection(words))  # a file is often named for its target
    return points


def _layout_points(table: Table, columns: list[Column], has_features: bool) -> np.ndarray:
    is_classes = np.array([advice.propose_task(each) == "classification" for each in columns])
    is_words = np.array([each.type != "number" for each in columns])
    points = np.array([_flaw_points(each) for each in columns], float)
    # Years, remarks and the like at either end do not count as the first or last column.
    sound = np.flatnonzero(points > -3) if points.max() > -3 else np.arange(len(columns))
    first, last = sound[0], sound[-1]
    points[last] += 3 if table.has_header else 4
    if len(sound) > 2 or has_features:
        points[first] += 1.75 if is_classes[first] else 1
    else:
        points[last] += 1  # one input and one answer
    odd_ones = [kind for kind in (is_words, is_classes) if kind[sound].sum() == 1]
    if odd_ones and len(sound) > 2:
        points[odd_ones[0]] += 1
    if is_classes[last] and table.has_header:  # a category may have been added after the answer
        points[sound[~is_classes[sound]][-1:]] += 1
    if len(sound) > 100 and is_classes[first] and not is_words[last]:  # a label before its pixels
        points[first] += 2
    for i in np.flatnonzero(is_classes):
        points[i] += (1 if len(columns[i].labels) == 2 else 0.5) + _is_sorted_by(columns[i])
    return points


def holds_years(column: Column) -> bool:
    if column.type != "number":
        return False
    ends = np.nanpercentile(column.numbers, [5, 95], method="nearest")
    return all(1900 <= end <= 2100 and end.is_integer() for end in ends.tolist())


def _flaw_points(column: Column) -> float:
    """0 or less. Everything goes by shares of the rows, so that one odd cell changes nothing."""
    rows = len(column.cells)
    gaps = column.missing / max(rows, 1)
    points = -5.0 if gaps > 0.5 else -1.5 if gaps > 0.01 else 0.0
    if gaps == 1 or not rows:
        return points
    if holds_years(column):
        return points - 5
    if advice.propose_task(column) == "regression":
        return points
    sizes = np.sort(np.bincount(column.codes[column.codes >= 0]))[::-1]
    usual_classes = np.searchsorted(np.cumsum(sizes), 0.98 * sizes.sum()) + 1
    if usual_classes > MOST_USUAL_CLASSES:
        return points - 3
    return points - (usual_classes == 1)  # nearly always the same


def _is_sorted_by(column: Column) -> bool:
    """Whether each class comes in one block, or nearly so."""
    codes = column.codes[column.codes >= 0]
    sizes = np.bincount(codes)
    codes = codes[sizes[codes] > len(codes) / 100]
    blocks, classes = np.count_nonzero(np.diff(codes)) + 1, len(np.unique(codes))
    return bool(classes > 1 and blocks <= 1.5 * classes and len(codes) >= 5 * blocks)
