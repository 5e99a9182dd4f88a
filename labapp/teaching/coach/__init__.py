"""Says in one line how training is going, with the evidence and a fix."""

import numpy as np

from labapp.engine.arrays import is_words
from labapp.project.work import Work
from labapp.teaching.coach import curves, design, fit, signals
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Verdict

# One fault brings on others, so causes come before their symptoms and the first found is named.
CHECKS = (
    design.unscaled_inputs,
    curves.divergence,
    design.identical_weights,
    design.stacked_linear_layers,
    fit.crushed_by_penalty,
    signals.dead_relus,
    signals.vanishing_gradients,
    curves.small_learning_rate,
    curves.overfitting,
    fit.underfitting,
    fit.no_better_than_baseline,
)


# The others reason about chains of Dense layers, and penalties that suit tables.
SENTENCE_CHECKS = (
    curves.divergence,
    design.identical_weights,
    curves.small_learning_rate,
    fit.no_better_than_baseline,
)


def judge(work: Work) -> Verdict | None:
    """None if there is nothing to say, as of a sound network that is not yet trained."""
    if work.checkpoint is None or not len(work.dataset.split.train):
        return None
    case = Case(work)
    if case.is_held_back and work.checkpoint.ending != "diverged":
        return None
    with np.errstate(all="ignore"):  # a run that has blown up is full of infinities
        for check in SENTENCE_CHECKS if is_words(work.dataset.input_shape) else CHECKS:
            if verdict := check(case):
                return verdict
        return curves.all_is_well(case) if work.checkpoint.step else None
