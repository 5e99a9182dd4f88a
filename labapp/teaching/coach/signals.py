"""Faults inside the network: values that cannot go forward, and gradients that cannot come back."""

import numpy as np

from labapp.data.split import spread_sample
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.training.health import gradient_sizes, unit_health
from labapp.words import brief, counted

MOSTLY, NEARLY_ALL = 0.6, 0.9
FADED, NEGLIGIBLE = 0.01, 1e-3  # a gradient's length beside the last layer's, and on its own
GRADIENT_ROWS = 32  # a batch's worth: over all rows, gradients cancel on any plateau


def dead_relus(case: Case) -> Verdict | None:
    relus = case.relus
    health = unit_health(case.network, case.task, case.rows)
    shares = {id: health[id].dead / health[id].units for id in relus if id in health}
    # A penalty switches off the units that a good network can spare, which does no harm.
    enough = MOSTLY if case.has_settled else NEARLY_ALL
    worst = next((id for id, share in shares.items() if share >= enough), None)
    if worst is None or not case.lags:
        return None
    evidence = [
        f"{health[worst].dead} of the {counted(health[worst].units, 'unit')} in "
        f"{case.names[worst]} gave 0 for each of {len(case.rows):,} training {case.noun}s.",
        "ReLU is flat below zero, so no gradient reaches such a unit to bring it back. Leaky "
        "ReLU keeps a small slope there.",
    ]
    fix = Fix("Use Leaky ReLU", fixes.layers(relus, activation="leaky-relu"))
    rate, calmer = case.settings.learning_rate, fixes.calmer_rate(case.settings)
    if case.checkpoint.step and fixes.is_hasty(case.settings):
        evidence.append(f"Steps as long as η = {rate:g} can throw a unit there for good.")
        slower = fixes.together(fix.change, fixes.training(learning_rate=calmer))
        fix = Fix(f"{fix.label} and η = {calmer:g}", slower)
    headline = f"Dead ReLUs: most units of {case.names[worst]} never switch on."
    return Verdict("dead ReLUs", headline, (*evidence, case.comparison()), fix)


def vanishing_gradients(case: Case) -> Verdict | None:
    # Gradients also shrink when there is little left to learn, and that is no fault.
    if case.now.loss < 0.8 * case.guessing_loss:
        return None
    sizes = gradient_sizes(case.network, case.task, spread_sample(case.rows, GRADIENT_ROWS))
    learning = [stage.id for stage in case.dense if sizes.get(stage.id)]
    if len(learning) < 2:
        return None
    first, last = sizes[learning[0]], sizes[learning[-1]]
    # A wide layer shares its gradient among many weights, so whole lengths are compared.
    lengths = [sizes[id] * case.checkpoint.weights[id]["W"].size ** 0.5 for id in learning]
    if lengths[0] > max(FADED * lengths[-1], NEGLIGIBLE):
        return None
    if case.checkpoint.step and not case.lags:
        return None
    steepest = {
        stage.id: float(activation.slope(np.linspace(-4, 4, 81)).max())
        for stage in filter(None, map(case.nonlinearity_of, case.hidden))
        if (activation := stage.layer.activation_kind)
    }
    flat = [id for id, slope in steepest.items() if slope < 0.5]
    cause = "Many small factors leave almost nothing."
    if flat:
        cause = f"In {case.names[flat[0]]} that slope is {steepest[flat[0]]:g} at most."
    redrawn = fixes.layers((stage.id for stage in case.dense), initialisation="he")
    return Verdict(
        "vanishing gradients",
        "Vanishing gradients: almost no signal gets back to the first layer.",
        (
            f"The gradient's size is {brief(last, 2)} in {case.names[learning[-1]]} and "
            f"{brief(first, 2)} in {case.names[learning[0]]}.",
            f"On its way back through {len(case.hidden)} hidden layers, δ is multiplied each time "
            f"by the weights and by the activation's slope. {cause}",
        ),
        Fix(
            "Use tanh and He weights" if flat else "Start from He weights",
            fixes.together(fixes.layers(flat, activation="tanh"), redrawn),
        ),
    )
