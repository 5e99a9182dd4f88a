"""What a student should know about any data before trusting a score from it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset
from labapp.data.tables.table import quoted
from labapp.data.targets import InputTarget
from labapp.words import brief, counted

FEW_ROWS = 30
MOST_LISTED = 6


class Finding(NamedTuple):
    text: str
    is_warning: bool = False
    fix_label: str = ""
    fixed: DataChoice | None = None
    leak: str = ""  # if it makes the held-out score too good: a few words to put beside that score
    changes_data: bool = False  # something was left out, filled in or clipped


def general_report(dataset: Dataset) -> list[Finding]:
    if dataset.why_no_rows:
        return [Finding(f"There are too few {dataset.noun}s to split and train on yet.")]
    findings = [*copies(dataset), *held_out_part(dataset), *balance(dataset)]
    findings += map(Finding, dataset.source.notes)
    return warnings_first(findings)


def warnings_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: not finding.is_warning)


def copies(dataset: Dataset) -> Iterator[Finding]:
    split, choice, first = dataset.split, dataset.choice, dataset.copies()
    if first is None and split.rows:
        yield Finding(
            "Some rows have equal features. The features have so few values that this happens by "
            "chance, so those rows are not treated as copies."
        )
    if first is None:
        return
    noun, used = dataset.noun, split.every_row
    if seen := int(np.isin(first[split.held_out], first[split.train]).sum()):
        together = choice.changed(split=choice.split.changed(copies_together=True))
        can_mend = choice.split.method == "random" and choice.split.held_out_from is None
        yield Finding(
            f"{counted(seen, f'held-out {noun}')} of {len(split.held_out):,} "
            f"{'is a copy of a' if seen == 1 else 'are copies of'} training {noun}{'s' * (seen > 1)}. "
            "Remembering is enough to get those right.",
            True,
            "Keep copies together",
            together if can_mend and together != choice else None,
            leak=f"{counted(seen, 'copy', 'copies')} of training {noun}s",
        )
    elif (repeats := len(used) - len(np.unique(first[used]))) and len(split.held_out):
        yield Finding(
            f"{counted(repeats, noun)} {'repeats' if repeats == 1 else 'repeat'} another. Copies "
            "stay on one side of the split, so that remembering them cannot raise the score.",
            changes_data=True,
        )


def held_out_part(dataset: Dataset) -> Iterator[Finding]:
    split = dataset.split
    if 0 < len(split.held_out) < FEW_ROWS:
        yield Finding(
            f"With only {counted(len(split.held_out), f'held-out {dataset.noun}')}, the score is rough.",
            True,
        )
    if unmet := dataset.unmet_classes:
        yield Finding(
            f"No training {dataset.noun} is {quoted(unmet)}, so the network cannot predict that.",
            True,
        )


def balance(dataset: Dataset) -> Iterator[Finding]:
    answers = dataset.answers_of(dataset.split.train)
    if not len(answers) or isinstance(dataset.target, InputTarget):  # labels are not learned
        return
    if not dataset.classes:
        low, mean, high = map(brief, (answers.min(), answers.mean(), answers.max()))
        yield Finding(
            f"In training, “{dataset.target.name}” runs from {low} to {high}, with a mean of {mean}."
        )
        return
    counts = np.bincount(answers)
    largest = np.sort(np.argsort(-counts, kind="stable")[:MOST_LISTED])
    listed = ", ".join(f"{quoted([dataset.classes[k]])} {counts[k]:,}" for k in largest)
    more = f" and {len(counts) - MOST_LISTED} more classes" if len(counts) > MOST_LISTED else ""
    share = counts.max() / len(answers)
    if dataset.per_word:  # few words are names, and entity scores allow for that
        yield Finding(f"Training words by tag: {listed}{more}.")
        return
    lopsided = f" Always guessing the commonest would score {share:.0%}." if share >= 0.75 else ""
    yield Finding(
        f"Training {dataset.noun}s by class: {listed}{more}.{lopsided}", is_warning=bool(lopsided)
    )
