"""For each kind of data: the code that prepares raw input, and that loads the examples."""

from labapp.data.dataset import Dataset
from labapp.export.data import pictures, sentences, series, tables, text
from labapp.export.data.base import DataCode
from labapp.export.listing import mapped

DATA_CODES = {
    "table": tables.CODE,
    "images": pictures.CODE,
    "sentences": sentences.CODE,
    "series": series.CODE,
    "text": text.CODE,
}


def data_code(dataset: Dataset) -> DataCode:
    return mapped(DATA_CODES, dataset.choice.kind, "This kind of data")
