"""A score is mostly the common classes' score, so it can hide that a rare one is missed."""

from labapp.data.tables.table import quoted
from labapp.tasks.base import USUAL_THRESHOLD
from labapp.tasks.intervals import wilson
from labapp.tasks.metrics import Tally
from labapp.tasks.ranking import AUC
from labapp.teaching.coach import fixes
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Fix, Verdict

RARE = 1 / 3  # of the commonest class's size
HIDDEN = 0.25  # how far a class's recall lies below the score
FEWEST = 5  # held-out examples of a class; with fewer, its recall says nothing


def rare(case: Case) -> list[str]:
    """The rare classes, or types of entity, going by the training rows."""
    sizes = case.traits.counting.sizes(case.task) if case.traits.counting else {}
    largest = max(sizes.values(), default=0)
    return [name for name, size in sizes.items() if 0 < size <= RARE * largest]


def _tallies(case: Case) -> dict[str, Tally]:
    """Of each rare class on the held-out rows."""
    names, counting = rare(case), case.traits.counting
    if not (names and counting and len(case.dataset.split.held_out)):
        return {}
    tallies = counting.tallies(case.decided)
    return {name: tallies.get(name, Tally(0, 0, 0)) for name in names}


def _misses(tally: Tally) -> int:
    return tally.truly - tally.right


def _things(case: Case) -> str:
    return (case.traits.counting and case.traits.counting.things) or f"{case.noun}s"


def _most_missed(case: Case, tallies: dict[str, Tally]) -> tuple[str, str]:
    """The class with the most misses, and a sentence on it."""
    name = max(tallies, key=lambda name: _misses(tallies[name]))
    share = f"{_misses(tallies[name]):,} of {tallies[name].truly:,}"
    return name, f"Rare class: it misses {share} held-out {quoted([name])} {_things(case)}."


def too_few(case: Case) -> str | None:
    for name, tally in _tallies(case).items():
        if tally.truly < FEWEST:
            return f"too few held-out {_things(case)} are {quoted([name])}"
    return None


def missed_text(case: Case) -> list[str]:
    """A sentence on the rare class with the most misses, if there is a rare class."""
    tallies = {name: tally for name, tally in _tallies(case).items() if tally.truly}
    return [_most_missed(case, tallies)[1]] if tallies else []


def missed(case: Case) -> Verdict | None:
    if not case.has_settled:
        return None
    policy = case.work.task.policy
    score = case.decided.score if policy.has_threshold else case.held_out_score
    # A recall can be set beside a share of right answers, but not beside a loss or an error.
    is_hiding = case.metric.higher_is_better and not policy.balances_score
    share = score if is_hiding else float(case.decided.right.mean())
    hidden = {
        name: tally
        for name, tally in _tallies(case).items()
        if tally.recall < share - HIDDEN and wilson(tally.right, tally.truly).high < share
        if _misses(tally) > 1
    }
    if not hidden:
        return None
    name, headline = _most_missed(case, hidden)
    tally, guess = hidden[name], case.baselines[0]
    guessing = f" The baseline “{guess.name}” scores {case.metric.named(guess.held_out)}."
    if case.gain(score, guess.held_out) < 0.01:
        guessing += " The network does little or no better."
    hiding = f"The held-out score of {case.metric.named(score)} hides this"
    if policy.balances_score:
        hiding = f"It has {case.metric.named(score)}. Its accuracy of {share:.1%} would hide this"
    advice, fix = _remedy(case)
    evidence = [
        f"It finds {tally.right:,} of the {tally.truly:,}, a recall of {tally.recall:.0%}. "
        f"False positives: {tally.called - tally.right:,}.",
        f"{hiding}, since most {_things(case)} are of other classes."
        f"{guessing if guess.held_out else ''}",
        advice,
    ]
    if others := [each for each in hidden if each != name]:
        evidence.insert(1, f"It also misses much of {quoted(others)}.")
    return Verdict("rare class", headline, tuple(evidence), fix)


def _remedy(case: Case) -> tuple[str, Fix | None]:
    policy = case.work.task.policy
    lower = "A lower threshold, on the Test page, finds more of it, with more false positives. "
    lower = lower if AUC in case.task.metrics else ""
    if policy.threshold > USUAL_THRESHOLD:
        return f"The threshold is {policy.threshold:g}. {lower}".strip(), None
    if policy.balances_loss:
        return f"{lower}More examples of it, or inputs that set it apart, would help.", None
    why = "Class weights make a miss of the rare class cost more in training."
    weigh = fixes.training(class_weights="balanced")
    # Plain accuracy is expected to fall when a rare class is found more often.
    fix = Fix("Weight the classes", weigh, aims_higher=policy.balances_score)
    return f"{why} {lower}".strip(), fix
