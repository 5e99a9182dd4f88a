"""What a student should know about a text before training on it."""

import numpy as np

from labapp.data.report import Finding, copies, held_out_part, warnings_first
from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.engine.arrays import UNKNOWN
from labapp.words import counted


def text_report(dataset: TextDataset) -> list[Finding]:
    unit, findings = dataset.choice.unit, [*held_out_part(dataset)]
    findings += copies(dataset) if dataset.choice.by_line else []
    training = counted(int(dataset.windows.lengths(dataset.split.train).sum()), unit)
    findings.append(
        Finding(f"Training has {training}, and a vocabulary of {len(dataset.encoder.tokens):,}.")
    )
    answers = dataset.answers_of(dataset.split.held_out)
    if unknown := np.count_nonzero(answers == UNKNOWN - FIRST_CLASS):
        share = f"{unknown:,} of {counted(len(answers), f'held-out {unit}')}"
        findings.append(Finding(f"Not in the vocabulary, and predicted as “unknown”: {share}."))
    return warnings_first([*findings, *map(Finding, dataset.source.notes)])
