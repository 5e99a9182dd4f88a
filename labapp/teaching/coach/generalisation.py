"""Why the held-out score is too good, or far below the training score."""

from collections.abc import Callable

import numpy as np

from labapp.data.kinds import leaks
from labapp.data.report import FEW_ROWS
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.tables.table import quoted
from labapp.teaching.coach import fixes
from labapp.teaching.coach.baselines import Baseline
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict
from labapp.words import brief, counted

OVERFITTING_RISE = 0.15  # in units of the guessing loss
GLARING_RISE, GLARING_GAP = 3, 1.6  # in multiples of a clear one
ROWS_PER_PARAMETER = 15  # with this many, a network cannot memorise its rows
FIRMEST_PENALTY = 0.02
CLEAR_SHIFT = 0.5  # of a column's mean, in standard deviations


def leakage(case: Case) -> Verdict | None:
    found = leaks(case.dataset) if case.checkpoint.step else []
    if not found or (case.has_settled and case.only_guesses):
        return None
    first = found[0]
    fix = None
    if fixed := first.fixed:
        fix = Fix(first.fix_label, lambda project: project.changed(data=fixed), aims_higher=False)
    why = "New data would not give the network this help, so the honest score is likely lower."
    evidence = (*(finding.text for finding in found[:3]), why)
    return Verdict("leakage", "Leakage inflates the score.", evidence, fix)


def drift(case: Case) -> Verdict | None:
    """Overfitting hurts only a model that can memorise rows. Drift hurts the baselines too."""
    if len(case.dataset.split.held_out) < FEW_ROWS:
        return None
    if not (_is_far_behind(case) or (case.has_settled and _gap(case) > 1)) or _wild_row(case):
        return None
    if case.only_guesses:
        return None  # it has learnt nothing that could stop being true

    def fall(baseline: Baseline) -> float:
        return case.gain(baseline.score, baseline.held_out)

    half = case.gap / 2
    best, worst = case.best_baseline, max(case.baselines, key=fall)
    fallen = None
    if fall(best) > max(half, case.held_out_margin):
        fallen = best
    elif fall(worst) > case.held_out_margin and case.gain(case.train_score, best.score) < half:
        fallen = worst  # and the training score is too near a baseline's to come from memorising
    if _is_too_small_to_memorise(case):
        why = f"{_size(case)}, it is too small to memorise them, so this is not overfitting."
    elif fallen:
        why = (
            f"The baseline “{fallen.name}” falls too: from {case.metric.named(fallen.score)} on "
            f"training {case.noun}s that it was not fitted to, to "
            f"{case.metric.named(fallen.held_out)}. Overfitting alone would not cause that."
        )
    else:
        return None
    shift = SHIFTS.get(case.dataset.choice.kind)
    advice = (
        "The held-out score is the better guide for data like the held-out part. Training data "
        "that is more like it would help; a penalty or stopping early is no cure."
    )
    return Verdict(
        "drift",
        f"Drift: the held-out {case.noun}s are unlike the training {case.noun}s.",
        (_scores(case), why, *(shift(case) if shift else ()), advice),
    )


def overfitting(case: Case) -> Verdict | None:
    if not _is_far_behind(case) or _is_too_small_to_memorise(case) or _wild_row(case):
        return None
    evidence = [_scores(case), f"{_size(case)}, it has room to memorise them."]
    if _rise(case) > 0:
        points = case.whole_epochs
        lowest, last = points[points["held_out_loss"].argmin()], points[-1]
        evidence += [
            f"Since epoch {lowest['epoch']:.0f} the training loss went from "
            f"{brief(lowest['train_loss'])} to {brief(last['train_loss'])}, while the held-out "
            f"loss rose from {brief(lowest['held_out_loss'])} to {brief(last['held_out_loss'])}.",
            "Stopping at the held-out curve's lowest point would spoil the held-out score as a "
            "fair test, so no fix is taken from that curve.",
        ]
    if not (fix := _regularisation(case)):
        evidence.append(f"More training {case.noun}s are the surest cure.")
    headline = f"Overfitting: the network is memorising its training {case.noun}s."
    return Verdict("overfitting", headline, tuple(evidence), fix)


def unexplained_gap(case: Case) -> tuple[str, str] | None:
    """A headline and its evidence, for a gap that was not called drift or overfitting."""
    if not _gap(case) > 1:
        return None
    if wild := _wild_row(case):
        return "One held-out row makes most of the error.", f"{_scores(case)} {wild}"
    if case.task.policy.is_precomputed and not _is_too_small_to_memorise(case):
        why = f"{_size(case)}, it can fit them all. More of them, and more varied, would help."
        return "A gap between the scores is usual with few pictures.", f"{_scores(case)} {why}"
    return "The held-out score is worse than the training score, for no clear cause.", _scores(case)


def _gap(case: Case) -> float:
    """Between the two scores, in multiples of a clear one. NaN if nothing is held out."""
    return case.gap / case.held_out_margin


def _rise(case: Case) -> float:
    """Of the held-out loss since its lowest point, in multiples of a clear one."""
    points = case.whole_epochs
    if len(points) < 6:
        return 0
    losses = points["held_out_loss"]
    if not points["train_loss"][-1] < points["train_loss"][losses.argmin()]:
        return 0
    clear = max(OVERFITTING_RISE, case.held_out_margin) * case.guessing_loss
    return float(losses[-3:].min() - losses.min()) / clear


def _is_far_behind(case: Case) -> bool:
    """A rise in the held-out loss and a gap in the scores: both clear, or one of them glaring."""
    has_run = case.checkpoint.step and len(case.history)
    if not has_run or len(case.dataset.split.held_out) < FEW_ROWS:
        return False
    rise, gap, last = _rise(case), _gap(case), case.history[-1]
    if case.is_over and gap > GLARING_GAP:
        return True
    is_apart = last["train_loss"] < 0.6 * last["held_out_loss"]
    is_clear = (rise > 1 and gap > 1) or rise > GLARING_RISE or gap > GLARING_GAP
    return bool(is_apart and rise > 0 and is_clear)


def _is_too_small_to_memorise(case: Case) -> bool:
    return ROWS_PER_PARAMETER * case.work.analysis.parameters <= len(case.dataset.split.train)


def _wild_row(case: Case) -> str | None:
    """R² squares the errors, so a single row can open the whole gap."""
    if not case.traits.predicts_number:
        return None
    said = case.held_out
    errors = (said.values - said.answers) ** 2
    worst = int(errors.argmax())
    share = errors[worst] / errors.sum()
    without = 1 - (errors.sum() - errors[worst]) / (len(errors) * said.answers.var())
    if not (share > 0.5 and case.train_score - without < case.held_out_margin):
        return None
    return f"Row {said.rows[worst] + 1:,} alone makes {share:.0%} of the squared error."


def _scores(case: Case) -> str:
    return (
        f"The network scores {case.metric.named(case.train_score)} on training {case.noun}s and "
        f"{case.metric.named(case.held_out_score)} on held-out {case.noun}s."
    )


def _size(case: Case) -> str:
    rows = counted(len(case.dataset.split.train), f"training {case.noun}")
    return f"With {counted(case.work.analysis.parameters, 'parameter')} for {rows}"


def _new_words(case: Case) -> list[str]:
    assert isinstance(case.dataset, SentenceDataset)
    words, split = case.dataset.words, case.dataset.split
    known, asked = (words.cells[words.places(rows)] for rows in (split.train, split.held_out))
    # The share of words met only once is how often more text of the same kind brings a new one.
    expected = np.count_nonzero(np.bincount(known) == 1) / len(known)
    new = 1 - np.isin(asked, known).mean()
    sentence = (
        f"{new:.0%} of the held-out words are new. In more text like the training text, "
        f"about {expected:.0%} would be."
    )
    return [sentence] if new > 1.5 * expected + 0.01 else []


def _shifted_column(case: Case) -> list[str]:
    assert case.table
    columns = {each.name: each.numbers for each in case.table.columns if each.type == "number"}
    largest, sentences = CLEAR_SHIFT, []
    for name, numbers in (columns | case.number_target).items():
        before, after = (
            values[~np.isnan(values)]
            for values in (numbers[case.rows], numbers[case.held_out.rows])
        )
        if not (len(before) and len(after) and before.std()):
            continue
        if (shift := abs(after.mean() - before.mean()) / before.std()) > largest:
            largest = shift
            sentences = [
                f"{quoted([name])} averages {brief(before.mean())} in the training rows and "
                f"{brief(after.mean())} in the held-out rows."
            ]
    return sentences


# For each kind of data: a sentence on what differs most in the held-out part, if anything does.
SHIFTS: dict[str, Callable[[Case], list[str]]] = {"table": _shifted_column, "sentences": _new_words}


def _regularisation(case: Case) -> Fix | None:
    usual = min(case.usual_penalty, FIRMEST_PENALTY)  # from the number of rows alone
    if case.table and case.settings.l2 < usual:
        return Fix(f"Add an L2 penalty of {usual:g}", fixes.training(l2=usual))
    if _rise(case) > 1 and case.traits.may_stop_early and not case.settings.keep_best:
        return Fix("Stop early, on validation rows", fixes.training(patience=10, keep_best=True))
    return None
