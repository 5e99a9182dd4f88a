"""What to say when no fault is found. It claims no more than was checked."""

import math

import numpy as np

from labapp.teaching.coach.case import Case
from labapp.teaching.coach.checks import Check
from labapp.teaching.coach.generalisation import unexplained_gap
from labapp.teaching.coach.verdict import Verdict
from labapp.words import brief


def no_fault_found(case: Case, checks: list[Check]) -> Verdict:
    history = case.history
    evidence = [
        f"The {name} loss went from {brief(history[key][0])} to {brief(history[key][-1])}."
        for name, key in (("training", "train_loss"), ("held-out", "held_out_loss"))
        if len(history) > 1 and not np.isnan(history[key][-1])
    ]
    evidence.append(case.comparison())
    if not case.is_over:
        return Verdict(None, _progress(case), (*evidence, "Some checks wait for the run to end."))

    doubts = {check.name: doubt for check in checks if (doubt := check.doubt(case))}
    reservation = None
    if doubts:
        reservation = f"The coach cannot check everything: {next(iter(doubts.values()))}."
    elif gap := unexplained_gap(case):
        reservation, why = gap
        evidence.append(why)
        doubts = dict.fromkeys(("drift", "overfitting"), "the gap has no clear cause")
    elif math.isnan(case.held_out_score):
        reservation = "The held-out answers are all the same, so there is no score to judge."
    elif case.now.loss > 0.95 * case.guessing_loss:
        reservation = "The loss is not clearly below that of guessing."

    passed = ", ".join(check.name for check in checks if check.name not in doubts)
    evidence.append(f"Looked for and not found: {passed}.")
    for doubt in dict.fromkeys(doubts.values()):
        names = ", ".join(check.name for check in checks if doubts.get(check.name) == doubt)
        evidence.append(f"Not ruled out ({doubt}): {names}.")
    if others := [case.names[s.id] for s in case.plan if s.parameters and s not in case.dense]:
        evidence.append(f"Weights and gradients were not checked in: {', '.join(others)}.")
    headline = reservation or "The coach's checks find nothing wrong."
    return Verdict(None, headline, tuple(evidence), is_sound=reservation is None)


def _progress(case: Case) -> str:
    history = case.history
    if case.now.loss > 0.95 * case.guessing_loss:
        return "The loss is not yet clearly below that of guessing."
    if len(history) < 2:
        return "Learning. The loss is below that of guessing."
    then, now = history[(len(history) - 1) // 2], history[-1]
    if now["train_loss"] > 0.98 * then["train_loss"]:
        return "The training loss has levelled off."
    if now["held_out_loss"] < then["held_out_loss"]:
        return "Learning well. Training and held-out loss are falling together."
    return "Learning. The training loss is falling."
