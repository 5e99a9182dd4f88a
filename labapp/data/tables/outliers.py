"""Tells a mistyped number from the end of a long tail, so that one cell cannot spoil a model."""

import re

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.settings import Settings

TAIL = 20  # this many of the farthest values show how long the tail is
FALSE_ALARM = 0.005  # the chance that a true tail, however long, makes a jump that counts as a typo
LEAST_JUMP = 4  # a typo is at least this many times as far from the median as any other value
LONGEST_JUMP_AMONG_FEW = 25
NO_TAIL = 6  # in a bell curve, the farthest value is under this many times as far as a typical one
FEWEST_FOR_SHAPE = 15  # fewer values cannot show that there is no tail
FEW = 5  # more far-out cells than this are a group of their own, and may mean something
MARGIN = 1.0  # a value may lie this many training ranges outside the training range
NARROW_MARGIN = 0.25  # where training rows are clipped too, so that their inputs stay small


class Limits(Settings):
    """A value is clipped to `low` and `high`. Beyond the typo limits it counts as a gap instead."""

    low: float
    high: float
    typo_below: float | None = None
    typo_above: float | None = None

    def is_typo(self, values: Array) -> Array:
        if self.typo_below is None or self.typo_above is None:
            return np.zeros(np.shape(values), bool)
        return (values < self.typo_below) | (values > self.typo_above)

    def is_outside(self, values: Array) -> Array:
        return (values < self.low) | (values > self.high)

    def learned_outside(self, training: Array) -> list[float]:
        """Far values, such as 999 for "never", that enough training rows had to learn them."""
        values, counts = np.unique(training[self.is_outside(training)], return_counts=True)
        return [float(value) for value in values[counts > FEW]]


def fit_limits(values: Array, few: int = FEW) -> Limits:
    """`values` are one column's training cells, without the gaps."""
    values = np.clip(values, -1e150, 1e150)
    mark = frequent_far_value(values)
    mark = mark if np.count_nonzero(values == mark) > FEW else None
    usual = values if mark is None else values[values != mark]
    median = float(np.median(usual))
    reach = _reach(np.abs(usual - median))
    if _wanders(usual):  # later rows may go on far beyond these
        reach *= 3
    is_far = np.abs(usual - median) > reach
    low, high = float(usual[~is_far].min()), float(usual[~is_far].max())
    has_far_group = mark is not None or is_far.sum() > few
    margin = (high - low) * (NARROW_MARGIN if has_far_group else MARGIN)
    ends = {"low": low - margin, "high": high + margin}
    if not has_far_group and reach < np.inf:
        below, above = median - reach, median + reach
        ends = {"low": max(ends["low"], below), "high": min(ends["high"], above)}
        ends |= {"typo_below": below, "typo_above": above}
    # Rounded, to be short on screen and in exports. It moves no limit into the training range.
    digits = 4 - int(np.floor(np.log10(high - low))) if high > low else None
    return Limits(
        **{name: round(end, digits) if digits is not None else end for name, end in ends.items()}
    )


def unusable_answers(values: Array) -> Array:
    """Which of these numbers to predict are typos, or a mark such as −999 for "missing"."""
    mark = frequent_far_value(values)
    is_mark = (values == mark) & (mark is not None and _looks_like_mark(mark, values))
    return is_mark | fit_limits(values[~is_mark], max(FEW, len(values) // 50)).is_typo(values)


def _wanders(values: Array) -> bool:
    """Whether each value lies close to the one before it, as in a series, without being sorted."""
    steps = np.diff(values)
    if len(values) < 50 or min(np.mean(steps > 0), np.mean(steps < 0)) < 0.1:
        return False
    return bool(2 * np.median(np.abs(steps)) < np.median(np.abs(values - np.median(values))))


def _reach(distances: Array) -> float:
    """How far from the median a true value can lie. It is infinite if too few values tell."""
    logs = np.log(np.sort(distances[distances > 0])[::-1])
    tail = int(np.clip(len(logs) // 4, 3, TAIL))
    most = min(max(len(logs) // 50, min(FEW, len(logs) // 10), 1), len(logs) - tail - 1)
    if most < 0:
        return np.inf
    # Leave out the farthest 0, 1, 2… values in turn. Hill's estimator says how long the tail of the
    # rest is, and so how large a jump beyond it is still likely.
    windows = np.lib.stride_tricks.sliding_window_view(logs[: most + tail + 1], tail + 1)
    length = windows[:, :-1].mean(axis=1) - windows[:, -1]
    jump = np.maximum(length * tail * (FALSE_ALARM ** (-1 / tail) - 1), np.log(LEAST_JUMP))
    # That asks too much of a few rows. Where there is plainly no tail, a smaller jump is enough.
    middles = logs[(np.arange(most + 1) + len(logs)) // 2]
    has_no_tail = (windows[:, 0] - middles <= np.log(NO_TAIL)) & (len(logs) >= FEWEST_FOR_SHAPE)
    jump[has_no_tail] = np.log(min(LEAST_JUMP, 3 + 30 / len(logs)))
    if tail < TAIL:
        jump = np.minimum(jump, np.log(LONGEST_JUMP_AMONG_FEW))
    reaches = windows[:, 0] + jump
    left_out = np.flatnonzero(logs[:most] > reaches[1:]) + 1
    reach = reaches[left_out[-1] if len(left_out) else 0]
    return float(np.exp(reach)) if reach < 700 else np.inf


def frequent_far_value(cells: Array) -> float | None:
    """A frequent value far from all others, such as −999, which often stands for "missing"."""
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    if len(values) < 4:
        return None
    for end, rest in ((0, values[1:]), (-1, values[-2::-1])):
        value, gap = values[end], abs(rest[0] - values[end])
        # A small value such as 0 is usually real, unless it stands among years or the like.
        is_plausible = abs(value) < 9 and gap / 10 < abs(rest[-1] - rest[0])
        if counts[end] < max(3, len(cells) / 500) or is_plausible:
            continue
        lone_negative = value < 0 <= rest[0] and gap > abs(rest[len(rest) // 10] - rest[0])
        enough = 1 if _is_nines(value) or len(rest) > 20 else 10
        if lone_negative or gap / enough > abs(rest[-1] - rest[0]):
            return float(value)
    return None


def _is_nines(value: float) -> bool:
    return bool(re.fullmatch(r"-?99+(\.9*0?)?", str(value)))


def _looks_like_mark(value: float, values: Array) -> bool:
    return _is_nines(value) or value < 0 <= values[values != value].min()
