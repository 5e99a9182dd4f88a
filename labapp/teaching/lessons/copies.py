"""What hand-ins have in common that separate work would not. It reports facts, and judges nobody.

The same seed and settings give the same weights. So equal weights count only if they were trained,
and from a seed that two students would not both get or choose.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from labapp.project.journal import identity, seed_of
from labapp.project.work import Work
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.marking import work_at_step
from labapp.words import counted, listed

FEWEST_PHRASES = 12  # of three words each; a shorter answer may well be the same by chance
SHARED_PHRASES = 0.8
LARGEST_TYPED_SEED = 2100  # people choose small numbers and years


class Traces(NamedTuple):
    """The parts of a hand-in that are compared."""

    student: str = ""
    seeds: frozenset[int] = frozenset()
    weights: tuple[tuple[int | None, int, str], ...] = ()  # step (None at the end), seed, digest
    runs: frozenset[str] = frozenset()  # each run gets a random id when it starts
    answers: tuple[str, ...] = ()  # by step


class Likeness(NamedTuple):
    places: tuple[int, ...]  # of the hand-ins, in the class's list
    evidence: tuple[str, ...]


def traces_of(lesson: Lesson, work: Work) -> Traces:
    journal, steps = work.journal, range(len(lesson.steps))
    moments: dict[int | None, Work] = {
        index: work_at_step(lesson, index, work) for index in steps if index in journal.evidence
    }
    moments[None] = work
    weights = ((step, each.project.seed, _trained_digest(each)) for step, each in moments.items())
    return Traces(
        journal.record.student,
        frozenset(each.project.seed for each in moments.values()),
        tuple(each for each in weights if each[2]),
        frozenset(run.facts.id for run in work.runs.runs),
        tuple(journal.entry(index).answer for index in steps),
    )


def _trained_digest(work: Work) -> str:
    """Empty unless the weights were trained. A run that diverged may end alike for anyone."""
    checkpoint = work.checkpoint
    if checkpoint is None or not checkpoint.step or checkpoint.ending == "diverged":
        return ""
    digest = hashlib.sha256()
    for arrays in checkpoint.weights.values():
        for name in sorted(arrays):
            digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def likenesses(lesson: Lesson, start: Work, everyone: Sequence[Traces]) -> list[Likeness]:
    told = lesson.script.for_students().model_dump_json().replace("\\n", " ")
    # Seeds that anyone may have: a nameless start's, the project's, and those that the lesson names.
    common = {0, start.project.seed, *map(int, re.findall(r"(?i)seed\D{1,20}(\d{1,10})", told))}
    found: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for places, sentence in (
        *_same_weights(everyone, common),
        *_same_runs(everyone, start),
        *_classmates_seeds(everyone, common),
        *_same_answers(everyone, _phrases(told)),
    ):
        # One student's two files are a problem of another kind. Nameless files could be anyone's.
        if len({identity(everyone[place].student) or place for place in places}) > 1:
            found[tuple(sorted(places))].append(sentence)
    alike = (Likeness(places, tuple(dict.fromkeys(said))) for places, said in found.items())
    return sorted(alike, key=lambda each: (-len(each.evidence), each.places))


Findings = Iterator[tuple[frozenset[int], str]]


def _is_easy_to_choose(seed: int) -> bool:
    digits = str(seed)
    return seed <= LARGEST_TYPED_SEED or len(set(digits)) < 3 or digits in "1234567890987654321"


def _same_weights(everyone: Sequence[Traces], common: set[int]) -> Findings:
    holders: dict[tuple[int | None, int, str], set[int]] = defaultdict(set)
    for place, traces in enumerate(everyone):
        for key in traces.weights:
            holders[key].add(place)
    steps: dict[frozenset[int], list[int | None]] = defaultdict(list)
    for (step, seed, _), places in holders.items():
        is_own = [seed_of(everyone[place].student) == seed for place in places]
        is_personal = seed not in common and (any(is_own) or not _is_easy_to_choose(seed))
        if is_personal and not all(is_own):  # two names can give one seed
            steps[frozenset(places)].append(step)
    for group, shared in steps.items():
        numbers = [str(step + 1) for step in shared if step is not None]
        where = f"at step{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else "at the end"
        yield group, f"The trained weights are the same, to the last digit, {where}."


def _same_runs(everyone: Sequence[Traces], start: Work) -> Findings:
    given = {start.run_id, *(run.facts.id for run in start.runs.runs)}
    holders: dict[str, set[int]] = defaultdict(set)
    for place, traces in enumerate(everyone):
        for run in traces.runs - given:
            holders[run].add(place)
    groups = [frozenset(places) for places in holders.values() if len(places) > 1]
    for group in dict.fromkeys(groups):
        runs = counted(groups.count(group), "training run")
        yield group, f"They hold the same record of {runs}, so they were once one project."


def _classmates_seeds(everyone: Sequence[Traces], common: set[int]) -> Findings:
    for place, traces in enumerate(everyone):
        foreign = traces.seeds - common - {seed_of(traces.student)}
        for other, owner in enumerate(each.student for each in everyone):
            if (seed := seed_of(owner)) in foreign and seed > 100:
                whose = f"{traces.student}'s" if traces.student else "The nameless"
                said = f"{whose} work uses seed {seed}, which the lab gives to the name {owner}."
                yield frozenset((place, other)), said


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", identity(text))
    if len(text) > 30 * len(words):  # a script that puts no spaces between words
        words = list("".join(words))
    return set(zip(words, words[1:], words[2:], strict=False))


def _same_answers(everyone: Sequence[Traces], told: set[tuple[str, ...]]) -> Findings:
    """Phrases from the lesson itself do not count."""
    by_step: dict[int, dict[int, set[tuple[str, ...]]]] = defaultdict(dict)
    for place, traces in enumerate(everyone):
        for step, answer in enumerate(traces.answers):
            if len(own := _phrases(answer) - told) >= FEWEST_PHRASES:
                by_step[step][place] = own
    for step, phrases in sorted(by_step.items()):
        groups = {place: frozenset([place]) for place in phrases}
        for (a, first), (b, second) in combinations(phrases.items(), 2):
            if len(first & second) >= SHARED_PHRASES * max(len(first), len(second)):
                joined = groups[a] | groups[b]
                groups |= dict.fromkeys(joined, joined)
        for group in dict.fromkeys(groups.values()):
            texts = {identity(everyone[place].answers[step]) for place in group}
            how = "the same, word for word" if len(texts) == 1 else "nearly the same"
            yield group, f"The written answers to step {step + 1} are {how}."
