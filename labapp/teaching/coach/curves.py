"""What the shape of the loss curves says."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.optimizers import RULES
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.training.checkpoint import divergence_message
from labapp.words import brief, counted

# Losses are measured in units of the guessing loss, so the same limits suit any data.
BLOWN_UP = 3
JUMPS, JUMPS_SHARE = (0.03, 0.15), 0.2
CLIMB, CLIMB_READINGS = 0.05, 8
# In units of the loss. With a very rare class the guessing loss is tiny, and any wobble is a jump.
SMALLEST_JUMP = 0.01


def divergence(case: Case) -> Verdict | None:
    if case.checkpoint.ending == "diverged":
        headline = "Training diverged: the numbers overflowed."
        return _overshooting(case, headline, divergence_message(case.checkpoint))
    losses = case.curve["train_loss"]
    if not len(losses):
        return None
    recent = losses[len(losses) // 2 :]
    is_far_up = min(case.now.loss, np.median(recent)) > BLOWN_UP * max(
        losses[0], case.guessing_loss
    )
    if is_far_up or _climbs(losses, case.guessing_loss):
        seen = f"The training loss went from {brief(losses.min())} up to {brief(case.now.loss)}."
    else:
        # A loss that is already low swings in smaller jumps.
        least = np.clip(0.4 * recent[:-1], *np.multiply(JUMPS, case.guessing_loss))
        jumps = np.count_nonzero(np.diff(recent) > np.maximum(least, SMALLEST_JUMP))
        if jumps < max(3, JUMPS_SHARE * len(recent)):
            return None
        seen = (
            f"The training loss jumped up at {jumps} of its last {len(recent)} readings, "
            f"swinging between {brief(recent.min())} and {brief(recent.max())}."
        )
    return _overshooting(case, "Diverging: the steps are too long for the loss to settle.", seen)


def _climbs(losses: Array, guessing_loss: float) -> bool:
    """Steps that are only just too long raise the loss a little each time, with no jump."""
    last = losses[-CLIMB_READINGS:]
    is_steady = len(last) == CLIMB_READINGS and (np.diff(last) > 0).all()
    return bool(is_steady and last[-1] - losses.min() > max(CLIMB * guessing_loss, SMALLEST_JUMP))


def _overshooting(case: Case, headline: str, seen: str) -> Verdict:
    rate = case.calmer_rate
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
