"""A score is mostly the common classes' score, so it can hide that a rare one is missed."""

import numpy as np

from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.tasks.entities import Tally
from labapp.tasks.intervals import wilson
from labapp.tasks.tagging import EntityTagging, entities_of
from labapp.teaching.coach.case import Case
from labapp.teaching.coach.verdict import Verdict

RARE = 1 / 3  # of the commonest class's size
HIDDEN = 0.25  # how far a class's recall lies below the score
FEWEST = 5  # held-out examples of a class; with fewer, its recall says nothing


def rare(case: Case) -> list[str]:
    """The rare classes, or types of entity, going by the training rows."""
    dataset = case.dataset
    if not dataset.classes:
        return []
    names, answers = dataset.classes, dataset.answers_of(dataset.split.train)
    if isinstance(dataset, SentenceDataset) and dataset.scheme:
        types: Array = dataset.scheme.type_of[answers]
        names, answers = dataset.scheme.types, types[types >= 0]
    sizes = np.bincount(answers, minlength=len(names))
    return [names[k] for k in np.flatnonzero((sizes > 0) & (sizes <= RARE * sizes.max()))]


def _tallies(case: Case) -> dict[str, Tally]:
    """Of each rare class on the held-out rows."""
    names = rare(case)
    if not names or not len(case.dataset.split.held_out):
        return {}
    said = case.held_out
    if isinstance(said.task, EntityTagging):
        return {name: entities_of(said).by_type.get(name, Tally(0, 0, 0)) for name in names}
    classes = case.dataset.classes
    counts = [
        np.bincount(each, minlength=len(classes)).tolist()
        for each in (said.answers[said.right], said.guesses, said.answers)
    ]
    by_class = dict(zip(classes, map(Tally, *counts), strict=True))
    return {name: by_class[name] for name in names}


def _misses(tally: Tally) -> int:
    return tally.truly - tally.right


def _things(case: Case) -> str:
    if isinstance(case.work.task, EntityTagging):
        return "entities"
    return "words" if case.dataset.per_word else f"{case.noun}s"


def _share_missed(case: Case, name: str, tally: Tally) -> str:
    return f"{_misses(tally):,} of {tally.truly:,} held-out {quoted([name])} {_things(case)}"


def too_few(case: Case) -> str | None:
    for name, tally in _tallies(case).items():
        if tally.truly < FEWEST:
            return f"too few held-out {_things(case)} are {quoted([name])}"
    return None


def missed_text(case: Case) -> list[str]:
    """A sentence on the rare class with the most misses, if there is a rare class."""
    tallies = {name: tally for name, tally in _tallies(case).items() if tally.truly}
    if not tallies:
        return []
    name = max(tallies, key=lambda name: _misses(tallies[name]))
    return [f"Rare class: it misses {_share_missed(case, name, tallies[name])}."]


def missed(case: Case) -> Verdict | None:
    if not case.has_settled:
        return None
    score = case.held_out_score
    hidden = {
        name: tally
        for name, tally in _tallies(case).items()
        if tally.recall < score - HIDDEN and wilson(tally.right, tally.truly).high < score
        if _misses(tally) > 1
    }
    if not hidden:
        return None
    name = max(hidden, key=lambda name: _misses(hidden[name]))
    tally, guess = hidden[name], case.baselines[0]
    evidence = [
        f"It finds {tally.right:,} of the {tally.truly:,}, a recall of {tally.recall:.0%}. "
        f"False positives: {tally.called - tally.right:,}.",
        f"The held-out score of {case.score_text(score)} hides this, since most {_things(case)} "
        "are of other classes."
        + (
            f" The baseline “{guess.name}” scores {case.score_text(guess.held_out)}."
            if guess.held_out
            else ""
        ),
        "Judge it by each class's recall, on the Test page. More examples of the rare class, or "
        "inputs that set it apart, would help.",
    ]
    if others := [each for each in hidden if each != name]:
        evidence.insert(1, f"It also misses much of {quoted(others)}.")
    headline = f"Rare class: it misses {_share_missed(case, name, tally)}."
    return Verdict("rare class", headline, tuple(evidence))
