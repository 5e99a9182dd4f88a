"""What the coach looks for, in order, and what it says when it finds nothing."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from labapp.data.report import FEW_ROWS
from labapp.project.work import Work
from labapp.tasks import Forecast, NextToken, Reconstruction, Task
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.teaching.coach import (
    autoencoders,
    curves,
    design,
    fit,
    forecasts,
    generalisation,
    language,
    rare_classes,
    several_targets,
    signals,
)
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Verdict
from labapp.words import brief, counted


class Check(NamedTuple):
    name: str
    find: Callable[[Any], Verdict | None]
    applies: Callable[[Case], object] = lambda case: True  # what it needs of data, task or network
    # The reason why a fault may be there although none was found.
    doubt: Callable[[Case], str | None] = lambda case: None


def _few_training_rows(case: Case) -> str | None:
    count = len(case.dataset.split.train)
    return f"only {counted(count, f'training {case.noun}')}" if count < FEW_ROWS else None


def _few_held_out_rows(case: Case) -> str | None:
    count = len(case.dataset.split.held_out)
    if not count:
        return "nothing is held out"
    return f"only {counted(count, f'held-out {case.noun}')}" if count < FEW_ROWS else None


def _few_rare_rows(case: Case) -> str | None:
    return _few_held_out_rows(case) or rare_classes.too_few(case)


# One fault causes others, so causes come before their symptoms and the first found is named.
DESIGN_CHECKS = (
    Check("unscaled inputs", design.unscaled_inputs, lambda case: case.table),
    Check("divergence", curves.divergence),
    Check("identical weights", design.identical_weights, lambda case: case.hidden),
    Check("missing activations", design.stacked_linear_layers, lambda case: case.hidden),
    Check("missing Positions", design.missing_positions, lambda case: case.attends),
)
LEARNING_CHECKS = (
    Check("a heavy penalty", fit.crushed_by_penalty, lambda case: case.is_penalised),
    Check("dead ReLUs", signals.dead_relus, lambda case: case.relus),
    Check("vanishing gradients", signals.vanishing_gradients, lambda case: len(case.hidden) > 1),
    Check("a small learning rate", curves.small_learning_rate),
)
DRIFT = Check("drift", generalisation.drift, lambda case: case.can_drift, _few_held_out_rows)
FIT_CHECKS = (
    Check("overfitting", generalisation.overfitting, doubt=_few_held_out_rows),
    Check("underfitting", fit.underfitting, doubt=_few_training_rows),
    Check("leakage", generalisation.leakage),  # late, as it is always shown beside the score too
)
BASELINE = Check(
    "a baseline that does as well", fit.no_better_than_baseline, doubt=_few_held_out_rows
)
CHECKS = (
    *DESIGN_CHECKS,
    *LEARNING_CHECKS,
    DRIFT,
    *FIT_CHECKS,
    Check("missed rare classes", rare_classes.missed, rare_classes.rare, _few_rare_rows),
    BASELINE,
)
SEVERAL_TARGETS_CHECKS = (
    *DESIGN_CHECKS,
    *LEARNING_CHECKS,
    Check("a poorly predicted target", several_targets.poor_target, doubt=_few_held_out_rows),
    DRIFT,
    *FIT_CHECKS,
    BASELINE,
)
AUTOENCODER_CHECKS = (
    *DESIGN_CHECKS,
    # A denoiser cannot get by with copying, so it may be wide throughout.
    Check("no narrow layer", autoencoders.no_bottleneck, lambda case: not case.dataset.noise),
    *LEARNING_CHECKS,
    DRIFT,
    *FIT_CHECKS,
    Check("losing to PCA", autoencoders.beaten, doubt=_few_held_out_rows),
)
FORECAST_CHECKS = (
    *DESIGN_CHECKS,
    *LEARNING_CHECKS,
    Check("values out of range", forecasts.out_of_range),
    Check("a random walk", forecasts.unpredictable, doubt=_few_held_out_rows),
    *FIT_CHECKS,
    BASELINE._replace(find=forecasts.beaten),
)
LANGUAGE_CHECKS = (
    *DESIGN_CHECKS,
    Check("overfitting", language.overfitting, doubt=_few_held_out_rows),
    Check("a learning rate that is too large or too small", language.unsuited_rate),
    Check("too few epochs", language.too_few_epochs),
    Check("leakage", generalisation.leakage),
    Check("losing to the bigram", language.beaten_by_bigram, doubt=_few_held_out_rows),
)

# A task that is not listed gets the entry of its base class.
JUDGED: dict[type, tuple[type[Case], tuple[Check, ...]]] = {
    Task: (Case, CHECKS),
    SeveralNumbers: (several_targets.SeveralTargetsCase, SEVERAL_TARGETS_CHECKS),
    Reconstruction: (autoencoders.AutoencoderCase, AUTOENCODER_CHECKS),
    Forecast: (forecasts.ForecastCase, FORECAST_CHECKS),
    NextToken: (language.LanguageCase, LANGUAGE_CHECKS),
}


def _entry(task: Task) -> tuple[type[Case], tuple[Check, ...]]:
    return next(JUDGED[each] for each in type(task).__mro__ if each in JUDGED)


def case_of(work: Work, is_thorough: bool = False) -> Case:
    return _entry(work.task)[0](work, is_thorough)


def checks_for(case: Case) -> list[Check]:
    return [check for check in _entry(case.task)[1] if check.applies(case)]


def no_fault_found(case: Case, checks: list[Check]) -> Verdict:
    """It claims no more than was checked."""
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
    elif gap := generalisation.unexplained_gap(case):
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
    unchecked = (s.card for s in case.plan if s.parameters and s not in case.dense)
    if others := [case.names[id] for id in dict.fromkeys(unchecked)]:
        evidence.append(f"Weights and gradients were not checked in: {', '.join(others)}.")
    headline = reservation or case.all_clear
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
