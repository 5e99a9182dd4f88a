"""What a report or a saved picture calls the data."""

from labapp.data.samples import sample_of
from labapp.project.work import Work


def data_title(work: Work) -> str:
    sample = sample_of(work.project.data)
    return sample.title if sample else work.dataset.name


def purpose(work: Work) -> str:
    return f"{data_title(work)}, predicting {work.dataset.target.name}"
