"""Scores in plain words."""

import math

from labapp.data.dataset import Dataset
from labapp.data.kinds import leaks
from labapp.data.tables.names import spoken
from labapp.training.uncertainty import Estimate, Scored
from labapp.words import brief, counted

UNTRAINED = "The network is untrained, so this is guesswork. Press Train."


def score_text(value: float, is_share: bool, decimals: int = 1) -> str:
    """An accuracy as a percentage, or an R² with as many figures."""
    if not math.isfinite(value):
        return "–"
    if is_share:
        return f"{value:.{decimals}%}"
    text = f"{round(value, decimals + 2) + 0.0:.{decimals + 2}f}" if value > -10 else brief(value)
    return text.replace("-", "−")


def range_text(score: Estimate, is_share: bool) -> str:
    """A narrow range needs more decimals to be seen as a range at all."""
    width = score.high - score.low
    if width > 0.04:
        decimals = 0
    elif width > 0.002:
        decimals = 1
    else:
        decimals = 2
    return " to ".join(score_text(end, is_share, decimals) for end in (score.low, score.high))


def amount(value: float, dataset: Dataset) -> str:
    """In the target's own units."""
    return f"{brief(value)} {spoken(dataset.target.name)[1]}".strip()


def headline(result: Scored) -> str:
    is_share = result.predictions.are_classes
    text = score_text(result.score.value, is_share)
    if result.predictions.entities:
        return f"Entity F1 {text}"
    return f"{text} right" if is_share else f"R² {text}"


def tally_text(result: Scored) -> str:
    assert result.predictions.entities is not None
    right, called, truly = result.predictions.entities.total
    return (
        f"It found {right:,} of {counted(truly, 'entity', 'entities')}, each from its first word "
        f"to its last, and called {called - right:,} wrongly."
    )


def explanation(result: Scored, dataset: Dataset) -> str:
    predictions, score, rmse = result
    if predictions.entities:
        expected = f" On new sentences like these, expect about {range_text(score, True)}."
        return tally_text(result) + expected if score.has_range else tally_text(result)
    if rmse is None:
        return (
            f"{int(predictions.right.sum()):,} of {len(predictions.rows):,}. On new examples like "
            f"these, expect about {range_text(score, True)}."
        )
    error = f"A typical error (RMSE) is {amount(rmse.value, dataset)}"
    if not score.has_range:
        return f"{error}. These rows are too few, or too alike, to say how sure that is."
    return (
        f"{error}. On new examples like these, expect about {brief(rmse.low)} to "
        f"{amount(rmse.high, dataset)}, and an R² of {range_text(score, False)}."
    )


def leakage_text(dataset: Dataset) -> str:
    reasons = dict.fromkeys(finding.leak for finding in leaks(dataset))
    return f"Leakage may make this too good: {'; '.join(reasons)}." if reasons else ""


def verdict(network: Scored, baselines: dict[str, Scored]) -> str:
    if not baselines:
        return "Fitting the baselines…"
    name = max(reversed(baselines), key=lambda each: baselines[each].score.value)
    ours, best = network.score, baselines[name].score
    if not (ours.has_range and best.has_range):
        return ""
    if ours.overlaps(best):
        return f"Its range overlaps the best baseline's ({name}), so any gap may be luck."
    if ours.value > best.value:
        return "It is clearly ahead of every baseline."
    return f"It is clearly behind the best baseline ({name})."
