"""Finds columns that hold the answer in disguise, and so make any score too good."""

from collections.abc import Sequence

import numpy as np

from labapp.data.tables.table import Column, quoted
from labapp.data.targets import TaskName

JUDGED_ROWS = 2000
FEWEST_TELLING = 6  # rows


def giveaways(
    features: Sequence[Column], target: Column, task: TaskName, rows: np.ndarray
) -> list[tuple[str, list[str]]]:
    """Sentences about columns from which the answer can simply be read off, and those columns."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    flags = _telling_flags(features, target, rows) if task == "classification" else []
    if len(rows) > JUDGED_ROWS:
        rows = np.random.default_rng(0).choice(rows, JUDGED_ROWS, replace=False)
    answers = _sample(target, rows, as_codes=task == "classification")
    rows, answers = rows[~np.isnan(answers)], answers[~np.isnan(answers)]
    if len(rows) < 10 or answers.min() == answers.max():
        return []

    found, by_gaps, numeric = [], [], {}
    for column in features:
        as_codes = column.type not in ("number", "date")
        values = _sample(column, rows, as_codes)
        known = ~np.isnan(values)
        if _gaps_tell(known, answers, task):
            by_gaps.append(column.name)
            continue
        if known.sum() < max(10, len(rows) / 2) or np.ptp(answers[known]) == 0:
            continue
        if _tells(values[known], answers[known], as_codes, task):
            found.append(column.name)
        elif not as_codes and known.mean() > 0.9:
            numeric[column.name] = values

    advice = "If that would not be known when predicting, leave it out."
    name = quoted([target.name])
    sentences = [(f"{quoted([each])} gives {name} away. {advice}", [each]) for each in found[:3]]
    if len(found) > 3:
        sentences.append((f"{name} is also given away by {quoted(found[3:])}.", found[3:]))
    if by_gaps:
        which = f"{quoted(by_gaps)} {'gives' if len(by_gaps) == 1 else 'give'} {name} away"
        text = f"{which}: whether a cell is filled in depends on the answer. {advice}"
        sentences.append((text, by_gaps))
    if flags and not sentences:
        text = f"The flags {quoted(flags)} together give {name} away. {advice}"
        sentences.append((text, flags))
    if target.type == "number" and (formula := _formula(numeric, _sample(target, rows, False))):
        sentences.append((f"{name} can be worked out from {formula[0]}. {advice}", formula[1]))
    return sentences


def _telling_flags(features: Sequence[Column], target: Column, rows: np.ndarray) -> list[str]:
    """Yes-or-no columns that are set only for a rare class, and between them for most of it."""
    sizes = np.bincount(target.codes[rows] + 1)[1:]
    if len(sizes) != 2 or sizes.min() > len(rows) / 4:
        return []
    is_rare, flags = target.codes[rows] == sizes.argmin(), {}
    for column in (each for each in features if len(each.spellings) <= 4):
        codes = column.codes[rows]
        for is_set in (codes == code for code in range(2) if len(column.labels) == 2):
            if is_set.sum() >= FEWEST_TELLING and is_rare[is_set].mean() >= 0.97:
                flags[column.name] = is_set
    covered = np.any([*flags.values()], axis=0)[is_rare].mean() if flags else 0
    return list(flags) if covered >= 0.7 else []


def _formula(columns: dict[str, np.ndarray], answers: np.ndarray) -> tuple[str, list[str]] | None:
    """Such as “a” + “b”, and the columns in it. A product is a sum of logarithms."""
    signs, terms = ("+", "−"), _sum_of(columns, answers)
    if terms is None and (answers[~np.isnan(answers)] > 0).all():
        logs = {name: np.log(each) for name, each in columns.items() if np.nanmin(each) > 0}
        signs, terms = ("×", "÷"), _sum_of(logs, np.log(answers))
    if terms is None:
        return None
    ordered = sorted(terms, key=lambda name: terms[name] < 0)
    text = " ".join(f"{signs[terms[name] < 0]} {quoted([name])}" for name in ordered)
    return text.removeprefix(f"{signs[0]} "), ordered


def _gaps_tell(is_filled: np.ndarray, answers: np.ndarray, task: TaskName) -> bool:
    """Whether the cell is filled in, or left empty, for some answers only."""
    if min(is_filled.sum(), (~is_filled).sum()) < FEWEST_TELLING:
        return False
    if task == "regression":  # are the answers with a gap nearly all above the others, or below?
        filled, empty = np.sort(answers[is_filled]), answers[~is_filled]
        above = sum(np.searchsorted(filled, empty, side).mean() for side in ("left", "right")) / 2
        return bool(abs(above / len(filled) - 0.5) > 0.48)
    _, classes, sizes = np.unique(answers, return_inverse=True, return_counts=True)
    for side in (is_filled, ~is_filled):
        shares = np.bincount(classes, side) / sizes
        hardly_ever, mostly = shares <= 0.03, (shares >= 0.4) & (sizes >= FEWEST_TELLING)
        others = sizes[hardly_ever].sum()
        if mostly.any() and others * side.mean() >= FEWEST_TELLING and others >= len(answers) / 10:
            return True
    return False


def _sample(column: Column, rows: np.ndarray, as_codes: bool) -> np.ndarray:
    cells = column.cells[rows]
    if as_codes:
        codes = column.categories[0][cells]
        return np.where(codes < 0, np.nan, codes)
    values = column.values[cells]
    return np.where(np.abs(values) < 1e100, values, np.nan)  # beyond this, squares overflow


def _tells(values: np.ndarray, answers: np.ndarray, as_codes: bool, task: TaskName) -> bool:
    if values.min() == values.max():
        return False
    if task == "regression" and not as_codes:
        ranks = [np.searchsorted(np.sort(each), each) for each in (values, answers)]
        # Ranks also find a curve, such as litres a kilometre for miles a gallon.
        pairs = [(values, answers), ranks] if len(values) >= 50 else [(values, answers)]
        return any(abs(np.corrcoef(x, y)[0, 1]) > 0.999 for x, y in pairs)
    # In the column's order, does the answer change only where one class ends and the next begins?
    order = np.argsort(values, kind="stable")
    changes, same_value = np.diff(answers[order]) != 0, np.diff(values[order]) == 0
    by_chance = 1 - np.sum((np.unique(answers, return_counts=True)[1] / len(answers)) ** 2)
    if as_codes:
        repeats = same_value.mean() > 0.5 and same_value.sum() * by_chance >= 4
        return bool(repeats and changes[same_value].mean() <= 0.01 * by_chance)
    boundaries = len(np.unique(answers)) - 1
    expected = by_chance * len(answers)
    return bool(expected >= 5 * boundaries and changes.sum() <= boundaries + 0.01 * expected)


def _sum_of(columns: dict[str, np.ndarray], answers: np.ndarray) -> dict[str, float] | None:
    """Each term's weight, if the answers are a sum, a difference or a mean of some columns."""
    if len(columns) < 2:
        return None
    names, inputs = list(columns), np.array(list(columns.values()))
    complete = ~np.isnan(inputs).any(0) & ~np.isnan(answers)
    inputs, answers = inputs[:, complete], answers[complete]
    if len(answers) < 10:
        return None
    inputs, answers = inputs - inputs.mean(1, keepdims=True), answers - answers.mean()

    # Keep taking the column that explains most of what is still unexplained.
    chosen, unexplained, fresh = [], answers, inputs.copy()
    floor = 1e-12 * np.einsum("ij,ij->i", inputs, inputs) + 1e-300
    for _ in range(min(len(names), len(answers) // 3, 20)):
        sizes = np.einsum("ij,ij->i", fresh, fresh)
        directions = np.where(sizes > floor, sizes, np.inf) ** -0.5
        best = int(np.argmax(np.abs(fresh @ unexplained) * directions))
        chosen.append(best)
        unit = fresh[best] * directions[best]
        unexplained = unexplained - unit * (unit @ unexplained)
        fresh -= np.outer(fresh @ unit, unit)
        if unexplained @ unexplained < 1e-4 * (answers @ answers):
            break
    else:
        return None
    weights = np.linalg.lstsq(inputs[chosen].T, answers)[0]
    matters = np.abs(weights) * inputs[chosen].std(1) > 0.01 * answers.std()
    terms = sorted((i, w) for i, w, keep in zip(chosen, weights, matters, strict=True) if keep)
    if len(terms) < 2 or not np.allclose([abs(w) for _, w in terms], abs(terms[0][1]), 0.05, 0):
        return None
    return {names[i]: float(w) for i, w in terms}
