"""What a student should know about a set of sentences before training on it."""

import numpy as np

from labapp.data.report import Finding, general_report
from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import UNKNOWN
from labapp.words import counted


def sentence_report(dataset: SentenceDataset) -> list[Finding]:
    words, findings = dataset.words, general_report(dataset)
    longest = counted(int(words.lengths.max()), "word")
    findings.append(
        Finding(
            f"The longest sentence has {longest}, and a typical one {dataset.encoder.typical_length:,}."
        )
    )
    if invented := len(range(*dataset.source.invented)):
        findings.append(
            Finding(
                f"{counted(invented, 'sentence')} were written by a language model. They are only "
                "for training: the held-out, validation and sealed sentences are real."
            )
        )
    if len(indices := dataset.encoded[words.places(dataset.split.held_out), 0]):
        share = np.mean(indices == UNKNOWN)
        findings.append(Finding(f"{share:.0%} of the held-out words are not in the vocabulary."))
    return findings
