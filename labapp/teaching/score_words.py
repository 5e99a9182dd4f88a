"""Scores in plain words."""

from labapp.data.dataset import Dataset
from labapp.data.kinds import leaks
from labapp.tasks.base import Predictions, Task
from labapp.tasks.class_scores import positive_tally
from labapp.tasks.intervals import wilson
from labapp.tasks.next_token import NGRAMS

UNTRAINED = "The network is untrained, so this is guesswork. Press Train."
# For a baseline that a student should not expect to beat.
STRONG_BASELINES = {
    NGRAMS[5]: "The 5-gram often wins at this size: it counts every run of five {unit}s in "
    "training. To beat that takes a larger network, more text, or longer training."
}


def leakage_text(dataset: Dataset) -> str:
    reasons = dict.fromkeys(finding.leak for finding in leaks(dataset))
    return f"Leakage may make this too good: {'; '.join(reasons)}." if reasons else ""


def threshold_origin(task: Task) -> str:
    """How the threshold was chosen. Empty if none is set."""
    if task.cut is None:
        return ""
    is_fair = task.policy.threshold_source == "validation"
    return "picked on validation rows" if is_fair else "set by looking at held-out rows"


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


def verdict(network: Predictions, baselines: dict[str, Predictions]) -> str:
    if not baselines:
        return "Fitting the baselines…"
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
