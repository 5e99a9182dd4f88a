"""Faults in how the run was set up. They can be seen before its first step."""

import numpy as np

from labapp.engine.initialisation import INITIALISATION_LABELS
from labapp.engine.layers import Dense
from labapp.project import editing
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.words import brief

LARGE, SMALL = 10, 0.02  # initial weights and learning rates suit numbers between these


def unscaled_inputs(case: Case) -> Verdict | None:
    table = case.table
    if not table or table.choice.scaling != "none":
        return None
    targets = (numbers[case.rows] for numbers in case.number_target.values())
    values = np.column_stack([table.inputs(case.rows).astype(np.float64), *targets])
    names = [*table.input_names, *case.number_target]
    sizes = np.sqrt((values**2).mean(axis=0))
    worst = int(sizes.argmax())
    if SMALL < sizes[worst] < LARGE:
        return None
    low, high = values[:, worst].min(), values[:, worst].max()
    return Verdict(
        "unscaled inputs",
        "Training diverged, because the inputs are not scaled."
        if case.checkpoint.ending == "diverged"
        else "The inputs are not scaled, which makes them hard to learn from.",
        (
            f"“{names[worst]}” runs from {brief(low)} to {brief(high)} in the training rows, but "
            "initial weights and learning rates are made for numbers near 1.",
            "A weight's gradient is δ times its input. Large inputs make steps overshoot, and "
            "small ones have almost no effect.",
        ),
        Fix("Scale the inputs", fixes.data(scaling="standard")),
    )


def identical_weights(case: Case) -> Verdict | None:
    alike = {
        id: INITIALISATION_LABELS[layer.initialisation]
        for id, layer in case.layers(Dense).items()
        if layer.initialisation in ("equal", "zeros")
    }
    # The last layer's units each have their own target, which sets them apart at once.
    for stage in case.hidden:
        W = case.checkpoint.weights[stage.id]["W"]
        if stage.id in alike and len(W) > 1 and np.ptp(W, axis=0).max() <= 0.01 * np.abs(W).max():
            name = case.names[stage.id]
            return Verdict(
                "identical weights",
                f"The units of {name} have identical weights, so they act as one.",
                (
                    f"All {len(W)} units started from “{alike[stage.id]}”, and each now puts "
                    f"{brief(W[0, 0])} on its first input.",
                    "Equal units compute the same value. While the next layer treats them alike "
                    "they get the same gradient too, and stay copies of each other.",
                ),
                Fix("Start from random weights", fixes.layers(alike, initialisation="glorot")),
            )
    return None


def stacked_linear_layers(case: Case) -> Verdict | None:
    linear = [stage for stage in case.feature_layers if not case.nonlinearity_of(stage)]
    if not linear:
        return None
    first, second = linear[0], case.dense[case.dense.index(linear[0]) + 1]
    single = (first.input_shapes[0][-1] + 1) * second.shape[-1]
    return Verdict(
        "no activation",
        f"With no activation between them, {case.names[first.id]} and {case.names[second.id]} "
        "act as one layer.",
        (
            "A weighted sum of weighted sums is one weighted sum: W₂(W₁X) = (W₂W₁)X.",
            f"Their {first.parameters + second.parameters:,} parameters can do nothing that a "
            f"single layer of {single:,} could not.",
        ),
        Fix("Add ReLU", fixes.layers((stage.id for stage in linear), activation="relu")),
    )


def missing_positions(case: Case) -> Verdict | None:
    """The card has the warning and its fix. The coach names it as the cause of a poor score."""
    problems = case.work.analysis.problems
    problem = next((each for each in problems if each.fix_label == "Insert Positions"), None)
    if problem is None:
        return None
    step = case.dataset.input_shape.steps.noun
    return Verdict(
        "no positions",
        f"With no Positions, attention cannot tell the order of the {step}s.",
        (
            f"{case.names[problem.layer_id]} matches queries with keys, and those depend only on "
            f"what each {step} is. Two copies of a {step} look the same wherever they stand.",
            "Positions adds a different vector at each place, so that a query can ask for a place.",
        ),
        Fix(problem.fix_label, lambda project: editing.mend(project, problem)),
    )
