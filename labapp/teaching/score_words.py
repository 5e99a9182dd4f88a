"""Scores in plain words."""

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.kinds import leaks
from labapp.tasks.base import Predictions, Task
from labapp.tasks.class_scores import positive_tally
from labapp.tasks.forecast import SAME_AS_LAST
from labapp.tasks.intervals import FEWEST_TO_RESAMPLE, wilson
from labapp.tasks.next_token import NGRAMS

UNTRAINED = "The network is untrained, so this is guesswork. Press Train."
SMALLEST_GAIN = 0.02  # of the error of "same as last"
# For a baseline that a student should not expect to beat.
STRONG_BASELINES = {
    NGRAMS[5]: "The 5-gram often wins at this size: it counts every run of five {unit}s in "
    "training. To beat that takes a larger network, more text, or longer training."
}

PICKED = "picked on validation rows"


def leakage_text(dataset: Dataset) -> str:
    reasons = dict.fromkeys(finding.leak for finding in leaks(dataset))
    return f"Leakage may make this too good: {'; '.join(reasons)}." if reasons else ""


def threshold_origin(task: Task) -> str:
    """How the threshold was chosen. Empty if none is set."""
    if task.cut is None:
        return ""
    is_fair = task.policy.threshold_source == "validation"
    return PICKED if is_fair else "set by looking at held-out rows"


def threshold_text(network: Predictions) -> str:
    task = network.task
    if not (origin := threshold_origin(task)):
        return ""
    is_kind = (
        task.policy.threshold_source == "held_out" and network.rows is task.dataset.split.held_out
    )
    flatters = ", which flatters this score" if is_kind else ""
    return f"The threshold of {task.policy.threshold:g} was {origin}{flatters}."


def picked_text(validation: Predictions) -> str:
    """A rare class has few validation rows, so a threshold picked on them promises little."""
    tally = positive_tally(validation)
    recall = wilson(tally.right, tally.truly)
    return (
        f"It finds {tally.right:,} of the {tally.truly:,} cases in the validation rows. "
        f"On new rows, expect a recall of about {recall.low:.0%} to {recall.high:.0%}."
    )


def meaning(network: Predictions, judgement: str = "") -> str:
    """With leakage, nothing follows about new examples or about the baselines."""
    said = leakage_text(network.task.dataset) or f"{network.explanation} {judgement}".strip()
    return f"{said} {threshold_text(network)}".strip()


def on_baselines(task: Task, baselines: dict[str, Predictions]) -> str:
    said = (STRONG_BASELINES[name] for name in baselines if name in STRONG_BASELINES)
    return " ".join(said).format(unit=task.answered)


def against_same_as_last(network: Predictions, same: Predictions) -> str:
    """Empty if the forecast is clearly better.

    The two are compared stretch by stretch, since a hard stretch of time is hard for both.
    """
    ours, theirs = (np.mean((e.values - e.answers) ** 2, axis=1) for e in (network, same))
    if not np.sqrt(ours.mean()) < (1 - SMALLEST_GAIN) * np.sqrt(theirs.mean()):
        return f"It is no better than “{SAME_AS_LAST}”, which only repeats the last value."
    if len(ours) >= FEWEST_TO_RESAMPLE and ours.max() < theirs.min():
        return ""  # its worst window beats the other's best, however few the stretches are
    groups = np.unique(network.task.dataset.groups(network.rows), return_inverse=True)[1]
    gains = np.bincount(groups, theirs - ours)
    if len(gains) < 2 or gains.mean() <= 2 * gains.std(ddof=1) / np.sqrt(len(gains)):
        return f"It is not clearly better than “{SAME_AS_LAST}”: the gap may be luck."
    return ""


def verdict(network: Predictions, baselines: dict[str, Predictions]) -> str:
    if not baselines:
        return "Fitting the baselines…"
    same = baselines.get(SAME_AS_LAST)
    if same is not None and (doubt := against_same_as_last(network, same)):
        return doubt
    lead = "" if same is None else f"It beats “{SAME_AS_LAST}”. "
    rest = {name: each for name, each in baselines.items() if each is not same}
    return f"{lead}{_against_the_best(network, rest) if rest else ''}".strip()


def _against_the_best(network: Predictions, baselines: dict[str, Predictions]) -> str:
    gain = network.task.metric.gain
    name = max(reversed(baselines), key=lambda each: gain(baselines[each].estimate().value, 0))
    ours, best = network.estimate(), baselines[name].estimate()
    if not (ours.has_range and best.has_range):
        return ""
    if ours.overlaps(best):
        return f"Its range overlaps the best baseline's ({name}), so any gap may be luck."
    if gain(ours.value, best.value) > 0:
        return "It is clearly ahead of every baseline."
    return f"It is clearly behind the best baseline ({name})."
