"""What the shape of the loss curves says."""

import math

import numpy as np

from labapp.engine.optimizers import RULES
from labapp.project.templates import table_settings
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import CLEAR_GAP, Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.training.checkpoint import divergence_message
from labapp.words import brief, counted

# Losses are measured in units of the guessing loss, so the same limits suit any data.
BLOWN_UP = 3
JUMPS, JUMPS_SHARE = (0.03, 0.15), 0.2
OVERFITTING_RISE = 0.15
GLARING_RISE, GLARING_GAP = 3, 1.6  # in multiples of a clear one
FIRMEST_PENALTY = 0.02


def divergence(case: Case) -> Verdict | None:
    if case.checkpoint.ending == "diverged":
        headline = "Training diverged: the numbers overflowed."
        return _overshooting(case, headline, divergence_message(case.checkpoint))
    losses = case.curve["train_loss"]
    if not len(losses):
        return None
    recent = losses[len(losses) // 2 :]
    if min(case.now.loss, np.median(recent)) > BLOWN_UP * max(losses[0], case.guessing_loss):
        seen = f"The training loss went from {brief(losses[0])} up to {brief(case.now.loss)}."
    else:
        # A loss that is already low thrashes in smaller jumps.
        least = np.clip(0.4 * recent[:-1], *np.multiply(JUMPS, case.guessing_loss))
        jumps = np.count_nonzero(np.diff(recent) > least)
        if jumps < max(3, JUMPS_SHARE * len(recent)):
            return None
        seen = (
            f"The training loss jumped up at {jumps} of its last {len(recent)} readings, "
            f"swinging between {brief(recent.min())} and {brief(recent.max())}."
        )
    return _overshooting(case, "Diverging: the steps are too long for the loss to settle.", seen)


def _overshooting(case: Case, headline: str, seen: str) -> Verdict:
    rate = fixes.calmer_rate(case.settings)
    why = (
        f"A gradient only says which way is down nearby. With η = {case.settings.learning_rate:g} "
        "a step crosses the valley and lands high on its other side."
    )
    fix = Fix(f"Lower the learning rate to {rate:g}", fixes.training(learning_rate=rate))
    return Verdict("divergence", headline, (seen, why), fix)


def small_learning_rate(case: Case) -> Verdict | None:
    settings, curve = case.settings, case.curve
    usual = fixes.USUAL_RATES[settings.optimizer]
    if settings.learning_rate > usual / 5 or len(curve) < (2 if case.is_over else 6):
        return None
    losses, epochs = curve["train_loss"], curve["epoch"]
    if epochs[-1] < 2 * settings.warm_up:
        return None
    middle = (len(curve) - 1) // 2
    pace = (losses[middle] - losses[-1]) / (epochs[-1] - epochs[middle])
    at_best = losses[-1] - pace * (settings.epochs - epochs[-1])
    if at_best < 0.5 * case.guessing_loss or not (case.lags or at_best > case.guessing_loss):
        return None
    if settings.learning_rate > usual / 20 and pace * epochs[-1] < 0.01 * case.guessing_loss:
        return None  # it has come to rest, and longer steps would only get it there sooner
    return Verdict(
        "small learning rate",
        "The learning rate is too small: the loss is barely moving.",
        (
            f"In {counted(round(epochs[-1] - epochs[0]), 'epoch')} the training loss went from "
            f"{brief(losses[0])} to {brief(losses[-1])}. Guessing gives {brief(case.guessing_loss)}.",
            f"η is {settings.learning_rate:g}, where {RULES[settings.optimizer].label} usually "
            f"does well near {usual:g}.",
        ),
        Fix(f"Raise the learning rate to {usual:g}", fixes.training(learning_rate=usual), False),
    )


def overfitting(case: Case) -> Verdict | None:
    # Points within an epoch score only a sample of the rows, so they do not compare exactly.
    history, split = case.history[case.history["epoch"] % 1 == 0], case.dataset.split
    if len(history) < 6 or not len(split.held_out):
        return None
    held_out, last = history["held_out_loss"], history[-1]
    lowest = history[held_out.argmin()]
    rise = held_out[-3:].min() - lowest["held_out_loss"]
    luck = 1 / math.sqrt(len(split.held_out))  # a few unlucky rows can lift a small set's loss
    rise /= max(OVERFITTING_RISE, luck) * case.guessing_loss
    gap = (last["train_score"] - last["held_out_score"]) / max(CLEAR_GAP, luck)
    is_apart = last["train_loss"] < min(lowest["train_loss"], 0.6 * last["held_out_loss"])
    # A rise in the loss and a gap in the scores: both clear, or one of them glaring.
    is_clear = min(rise, gap) > 1 or rise > GLARING_RISE or gap > GLARING_GAP
    if not (is_apart and rise > 0 and is_clear):
        return None
    return Verdict(
        "overfitting",
        "Overfitting: the network is learning its training rows by heart.",
        (
            f"Since epoch {lowest['epoch']:.0f} the training loss fell from "
            f"{brief(lowest['train_loss'])} to {brief(last['train_loss'])}, while the held-out "
            f"loss rose from {brief(lowest['held_out_loss'])} to {brief(last['held_out_loss'])}.",
            f"With {case.work.analysis.parameters:,} parameters for {len(split.train):,} rows, it "
            f"scores {case.score_text(last['train_score'])} on those and "
            f"{case.score_text(last['held_out_score'])} on held-out rows.",
            "Stopping at the held-out curve's lowest point would spoil the held-out score as a "
            "fair test, so no fix is taken from that curve.",
        ),
        _restraint(case),
    )


def _restraint(case: Case) -> Fix | None:
    usual = min(table_settings(case.dataset).l2, FIRMEST_PENALTY)  # from the number of rows alone
    if case.settings.l2 < usual:
        return Fix(f"Add an L2 penalty of {usual:g}", fixes.training(l2=usual))
    if not case.settings.keep_best:
        return Fix("Stop early, on validation rows", fixes.training(patience=10, keep_best=True))
    return None


def all_is_well(case: Case) -> Verdict:
    history = case.history
    evidence = [
        f"The {name} loss went from {brief(history[key][0])} to {brief(history[key][-1])}."
        for name, key in (("training", "train_loss"), ("held-out", "held_out_loss"))
        if len(history) > 1 and not np.isnan(history[key][-1])
    ]
    return Verdict(None, _good_news(case), (*evidence, case.comparison()))


def _good_news(case: Case) -> str:
    history = case.history
    if case.now.loss > 0.95 * case.guessing_loss:
        return "The loss is not yet clearly below that of guessing."
    if case.is_over:
        return "The coach finds nothing wrong."
    if len(history) < 2:
        return "Learning. The loss is below that of guessing."
    then, now = history[(len(history) - 1) // 2], history[-1]
    if now["train_loss"] > 0.98 * then["train_loss"]:
        return "The training loss has levelled off."
    if now["held_out_loss"] < then["held_out_loss"]:
        return "Learning well. Training and held-out loss are falling together."
    return "Learning. The training loss is falling."
