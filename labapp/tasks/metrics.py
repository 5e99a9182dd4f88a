"""A metric says how a score is measured and written. Window, report and commands all ask it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from labapp.engine.arrays import Array
from labapp.tasks.intervals import Estimate, Term, bootstrap, wilson_in_groups
from labapp.words import brief

Terms = Sequence[Term]


@dataclass(frozen=True)
class Metric:
    """Its value is a function of sums over the answers, so any of them can be resampled alike.

    A `Binned` term has a sum for each class or rank, which `of_sums` gets along the last axis.
    """

    key: str  # in JSON and in saved files
    label: str
    terms: Callable[[Any], Terms]  # from predictions: what each answer adds to each sum
    of_sums: Callable[..., Array]
    style: Literal["percent", "decimal", "amount"] = "percent"
    higher_is_better: bool = True
    interval: Callable[[Callable[..., Array], Any, Array], Estimate] = bootstrap
    headline_form: str = ""  # by default the label, then the value
    at_most_one: bool = False  # whether 1 is a perfect score

    def value(self, predictions: Any) -> float:
        if not len(predictions.rows):
            return math.nan
        with np.errstate(all="ignore"):
            return float(self.of_sums(*(each.sum() for each in self.terms(predictions))))

    def estimate(self, predictions: Any) -> Estimate:
        if not len(predictions.rows):
            return Estimate(math.nan)
        groups = predictions.task.dataset.groups(predictions.rows)
        with np.errstate(all="ignore"):
            return self.interval(self.of_sums, self.terms(predictions), groups)

    def text(self, value: float | None, decimals: int = 1) -> str:
        """A share as a percentage with these decimals, or another score with as many figures."""
        if value is None or not math.isfinite(value):
            return "–"
        if self.style == "percent":
            return f"{value:z.{decimals}%}".replace("-", "−")
        is_short = self.style == "decimal" and abs(value) < 10
        text = f"{round(value, decimals + 2) + 0.0:.{decimals + 2}f}" if is_short else brief(value)
        return text.replace("-", "−")

    def tick(self, value: float) -> str:
        """For an axis."""
        return f"{100 * value:.4g}%" if self.style == "percent" else f"{value + 0.0:.6g}"

    def span(self, values: Array, lowest: float = -1) -> tuple[float, float]:
        """The ends of an axis for these scores. One that ends at 1 goes no lower than `lowest`."""
        values = values[np.isfinite(values)]
        if self.at_most_one:
            return max(lowest, math.floor(5 * values.min(initial=0.8) + 0.04) / 5), 1
        low, high = float(values.min(initial=0)), float(values.max(initial=0))
        return low, high if high > low else 1

    def named(self, value: float, decimals: int = 1) -> str:
        return f"{self.label} {self.text(value, decimals)}"

    def headline(self, value: float) -> str:
        if self.headline_form:
            return self.headline_form.format(self.text(value))
        return f"{self.title} {self.text(value)}"

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def range_text(self, score: Estimate) -> str:
        """A narrow range needs more decimals to be seen as a range at all."""
        if not score.has_range:
            return "–"
        decimals = sum(score.high - score.low <= width for width in (0.04, 0.002))
        return " to ".join(self.text(end, decimals) for end in (score.low, score.high))

    def gain(self, new: float, old: float) -> float:
        """Above zero if the new score is the better one."""
        return new - old if self.higher_is_better else old - new


def share(part: Array | int, whole: Array | int) -> Any:
    """A share of nothing is 0."""
    return part / np.maximum(whole, 1)


class Tally(NamedTuple):
    """Numbers of entities, or of one class's examples. In a bootstrap they are arrays."""

    right: int
    called: int
    truly: int

    @property
    def precision(self) -> Any:
        return share(self.right, self.called)

    @property
    def recall(self) -> Any:
        return share(self.right, self.truly)

    @property
    def f1(self) -> Any:
        """The harmonic mean of precision and recall."""
        return share(2 * self.right, self.called + self.truly)


ACCURACY = Metric(
    "accuracy",
    "accuracy",
    lambda predictions: (predictions.right, np.ones(len(predictions.rows))),
    share,
    interval=wilson_in_groups,
    headline_form="{} right",
    at_most_one=True,
)
