"""Faults in the result: the network does worse than the baselines."""

from labapp.data.report import FEW_ROWS
from labapp.data.tables.choice import TableChoice
from labapp.engine.layers import Dense, Dropout
from labapp.project import editing
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.traits import held_out_rivals
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.words import counted

UNDERFITTING = "Underfitting: the network misses a pattern that is in its training data."
ROOMY = 32  # units
HEAVY_DROPOUT = 0.6
FEW_STEPS = 300


def crushed_by_penalty(case: Case) -> Verdict | None:
    """A heavy penalty also kills units and starves gradients, so it is looked for before those."""
    settings, usual = case.settings, case.usual_penalty
    if max(settings.l2, 5 * settings.l1) <= max(2 * usual, 0.01):
        return None
    if case.share_done < 0.1 or not case.lags:
        return None
    if not case.has_settled and case.recent_fall > 0.01 * case.guessing_loss:
        return None
    why, fix = _lighter_penalty(case)
    if case.only_guesses:
        return Verdict("baseline", case.guessing_headline, (case.comparison(), why), fix)
    return Verdict("underfitting", UNDERFITTING, (case.comparison(), why), fix)


def underfitting(case: Case) -> Verdict | None:
    if not case.has_settled or not case.lags:
        return None
    why, fix = _more_room(case)
    return Verdict("underfitting", UNDERFITTING, (case.comparison(), why), fix)


def no_better_than_baseline(case: Case) -> Verdict | None:
    if not case.has_settled:
        return None
    if not case.only_guesses:
        return _beaten_on_held_out_rows(case) if case.is_over else None
    if not case.table:
        return Verdict("baseline", case.guessing_headline, (case.comparison(),))
    choice = case.table.choice
    why = f"The chosen features may say next to nothing about “{choice.target}”."
    useful = TableChoice.proposed(case.table.extended, choice.target).features
    unused = [name for name in useful if name not in (*choice.features, choice.split.column)]
    label = f"Add {counted(len(unused), 'unused column')}"
    fix = Fix(label, fixes.data(features=(*choice.features, *unused))) if unused else None
    return Verdict("baseline", case.guessing_headline, (case.comparison(), why), fix)


def _beaten_on_held_out_rows(case: Case) -> Verdict | None:
    guess, best, score = case.baselines[0], case.best_baseline, case.held_out_score
    if len(case.dataset.split.held_out) < FEW_ROWS:
        return None
    where = ""
    # With no class weights, a good network may find a rare class only at a lower threshold.
    if (cut := case.work.task.cut) and case.gain(case.decided.score, score) > 0:
        score, where = case.decided.score, f" at the threshold of {cut[1]:g}"
    rivals, margin = {best.name: best.held_out}, max(case.margin, case.held_out_margin)
    if case.metric.style == "amount" or case.gain(1, score) > margin:  # else none can be far ahead
        rivals |= held_out_rivals(case.task)
    name, rival = max(rivals.items(), key=lambda each: case.gain(each[1], score))
    if case.gain(score, guess.held_out) <= 0:
        name, rival, headline = guess.name, guess.held_out, case.guessing_headline
    elif case.gain(rival, score) > margin:
        headline = f"The baseline “{name}” does clearly better than the network."
    else:
        return None
    seen = (
        f"On held-out {case.noun}s the network scores {case.metric.named(score)}{where}, "
        f"and the baseline “{name}” {case.metric.named(rival)}."
    )
    return Verdict("baseline", headline, (seen, case.comparison()))


def _lighter_penalty(case: Case) -> tuple[str, Fix]:
    settings = case.settings
    l2 = float(f"{min(settings.l2, case.usual_penalty) / 30:.1g}")
    named = (("L1", settings.l1), ("L2", settings.l2))
    penalties = " and ".join(f"{name} = {value:g}" for name, value in named if value)
    return (
        f"The penalty ({penalties}) pulls the weights toward zero harder than the data can resist.",
        Fix("Lighten the penalty", fixes.training(l1=0, l2=l2)),
    )


def heavy_dropout(case: Case) -> tuple[str, Fix] | None:
    heavy = [
        (stage, stage.layer.rate)
        for stage in case.plan
        if isinstance(stage.layer, Dropout) and stage.layer.rate >= HEAVY_DROPOUT
    ]
    if not heavy:
        return None
    lighter = fixes.together(
        fixes.layers((stage.id for stage, _ in heavy if not stage.part_of), rate=0.2),
        fixes.layers((stage.card for stage, _ in heavy if stage.part_of), dropout=0.2),
    )
    first, rate = heavy[0]
    why = f"{case.names[first.card]} drops {rate:.0%} of its numbers at each step."
    return why, Fix("Lower dropout to 20%", lighter)


def _more_room(case: Case) -> tuple[str, Fix]:
    """The likeliest thing to be holding the network back, and its remedy."""
    settings, steps = case.settings, case.checkpoint.step
    longer = Fix("Train for longer", fixes.training(epochs=5 * settings.epochs), restarts=False)
    layer = Dense(units=ROOMY)
    deeper = Fix("Add a hidden layer", lambda old: editing.insert_after(old, layer, None)[0])
    if case.recent_fall > (0.01 if steps < FEW_STEPS else 0.05) * case.guessing_loss:
        return f"The loss was still falling after {counted(steps, 'step')}.", longer
    is_all_dense = all(stage in case.dense for stage in case.plan if stage.parameters)
    if is_all_dense and not case.hidden:
        why = "With no hidden layer, the network is a linear model."
        return why, deeper
    if found := heavy_dropout(case):
        return found
    if fixes.is_hasty(settings):
        rate = fixes.calmer_rate(settings)
        why = f"Steps of η = {settings.learning_rate:g} are too coarse to settle on fine detail."
        return why, Fix(f"Lower the learning rate to {rate:g}", fixes.training(learning_rate=rate))
    if not (hidden := case.feature_layers):
        if case.is_penalised:
            return _lighter_penalty(case)
        return f"It has had {counted(steps, 'step')}. More, or wider layers, may help.", longer
    narrowest = min(hidden, key=lambda stage: stage.shape[-1])
    if narrowest.shape[-1] >= ROOMY / 4 and (settings.l1 or settings.l2 > 0.001):
        return _lighter_penalty(case)
    if narrow := [stage.id for stage in hidden if stage.shape[-1] < ROOMY]:
        units = counted(narrowest.shape[-1], "unit")
        why = f"All information has to pass through the {units} of {case.names[narrowest.id]}."
        return why, Fix(f"Widen to {ROOMY} units", fixes.layers(narrow, units=ROOMY))
    if len(hidden) == 1:
        why = "A second hidden layer could build on what the first has found."
        return why, deeper
    return f"It has enough units, but has had only {counted(steps, 'step')}.", longer
