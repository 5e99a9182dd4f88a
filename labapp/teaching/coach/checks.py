"""What the coach looks for, in order, and what can keep it from telling."""

from collections.abc import Callable
from typing import NamedTuple

from labapp.data.report import FEW_ROWS
from labapp.teaching.coach import curves, design, fit, generalisation, rare_classes, signals
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Verdict
from labapp.words import counted


class Check(NamedTuple):
    name: str
    find: Callable[[Case], Verdict | None]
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
CHECKS = (
    Check("unscaled inputs", design.unscaled_inputs, lambda case: case.table),
    Check("divergence", curves.divergence),
    Check("identical weights", design.identical_weights, lambda case: case.hidden),
    Check("missing activations", design.stacked_linear_layers, lambda case: case.hidden),
    Check("a heavy penalty", fit.crushed_by_penalty, lambda case: case.is_penalised),
    Check("dead ReLUs", signals.dead_relus, lambda case: case.relus),
    Check("vanishing gradients", signals.vanishing_gradients, lambda case: len(case.hidden) > 1),
    Check("a small learning rate", curves.small_learning_rate),
    Check("drift", generalisation.drift, lambda case: case.can_drift, _few_held_out_rows),
    Check("overfitting", generalisation.overfitting, doubt=_few_held_out_rows),
    Check("underfitting", fit.underfitting, doubt=_few_training_rows),
    Check("leakage", generalisation.leakage),  # late, as it is always shown beside the score too
    Check("missed rare classes", rare_classes.missed, rare_classes.rare, _few_rare_rows),
    Check("a baseline that does as well", fit.no_better_than_baseline, doubt=_few_held_out_rows),
)
