"""What a student should know about a text before training on it."""

from labapp.data.report import Finding, copies, held_out_part, warnings_first
from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import UNKNOWN
from labapp.words import counted

MANY_REPEATED = 0.2


def text_report(dataset: TextDataset) -> list[Finding]:
    choice, windows = dataset.choice, dataset.windows
    unit, findings = choice.unit, [*held_out_part(dataset)]
    if choice.by_line:
        findings += copies(dataset)
    elif (share := dataset.share_trained_on(dataset)) >= MANY_REPEATED:
        text = f"About {share:.0%} of the held-out text is also in the training text."
        leak = "passages repeated from training"
        findings.append(
            Finding(f"{text} Remembering is enough to get that right.", True, leak=leak)
        )
    if choice.by_line and (long := windows.long_items):
        findings.append(
            Finding(
                f"Longer than the context: {counted(long, 'item')}. Each is learned whole, in several "
                f"windows, but the network sees only the last {counted(choice.context, unit)}."
            )
        )
    training = counted(int(windows.lengths(dataset.split.train).sum()), unit)
    findings.append(
        Finding(f"Training has {training}, and a vocabulary of {len(dataset.encoder.tokens):,}.")
    )
    counts = windows.counts(dataset.split.held_out)
    if unknown := int(counts[dataset.encoder.encode(windows.spellings) == UNKNOWN].sum()):
        some = f"{unknown:,} of {counted(int(counts.sum()), f'held-out {unit}')}"
        text = f"Not in the vocabulary, and predicted as “unknown”: {some}."
        findings.append(Finding(text, changes_data=True))
    return warnings_first([*findings, *map(Finding, dataset.source.notes)])
