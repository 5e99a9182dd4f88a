"""What a student should know about a series before trusting a forecast of it."""

import numpy as np

from labapp.data.report import Finding, held_out_part, warnings_first
from labapp.data.series.dataset import SeriesDataset
from labapp.words import counted


def series_report(dataset: SeriesDataset) -> list[Finding]:
    grid, findings = dataset.grid, [*held_out_part(dataset)]
    if gaps := int(np.isnan(dataset.values).sum()):
        text = f"{counted(gaps, grid.unit)} without a value. Each takes the last value before it."
        findings.append(Finding(text, changes_data=True))
    return warnings_first([*findings, *map(Finding, dataset.source.notes)])
