"""Every kind of data. Past this point, only readers and the widgets that show an example differ."""

from typing import Annotated
from weakref import WeakKeyDictionary

from pydantic import Field

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset, Source
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.dataset import PictureDataset, with_test_part
from labapp.data.pictures.pictures import Pictures
from labapp.data.report import Finding, general_report
from labapp.data.sentences import editing
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.report import sentence_report
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.new_rows import with_rows_of
from labapp.data.tables.report import table_report
from labapp.data.tables.table import Table
from labapp.errors import LabError

AnyChoice = Annotated[TableChoice | PictureChoice | SentenceChoice, Field(discriminator="kind")]
DATASETS: dict[str, type[Dataset]] = {
    "table": TableDataset,
    "images": PictureDataset,
    "sentences": SentenceDataset,
}


def proposed(source: Source, target: str | None = None) -> DataChoice:
    if isinstance(source, Pictures):
        return PictureChoice.proposed(source)
    if isinstance(source, Sentences):
        return SentenceChoice.proposed(source).with_columns(source, tags=target)
    assert isinstance(source, Table)
    return TableChoice.proposed(source, target)


def fit_dataset(source: Source, choice: DataChoice, seed: int, validation: bool = False) -> Dataset:
    return DATASETS[choice.kind].fit(source, choice, seed, validation)


def joined(source: Source, more: Source, choice: DataChoice) -> Source:
    """One source with another's examples after its own."""
    if isinstance(source, Table) and isinstance(more, Table) and isinstance(choice, TableChoice):
        return with_rows_of(source, more, [*choice.features, choice.target], choice.target)
    if isinstance(source, Pictures) and isinstance(more, Pictures):
        return with_test_part(source, more)
    if isinstance(source, Sentences) and isinstance(more, Sentences):
        assert isinstance(choice, SentenceChoice)
        return editing.with_test_part(source, more, choice)
    raise LabError(f"{more.name} is another kind of data than {source.name}.")


_FINDINGS: WeakKeyDictionary[Dataset, list[Finding]] = WeakKeyDictionary()


def leaks(dataset: Dataset) -> list[Finding]:
    """The reasons why a held-out score on this data is too good to be true."""
    return [finding for finding in findings(dataset) if finding.leak]


def findings(dataset: Dataset) -> list[Finding]:
    """Worked out once for each dataset. On large data the first call can take a second."""
    if dataset not in _FINDINGS:
        _FINDINGS[dataset] = _report(dataset)
    return _FINDINGS[dataset]


def _report(dataset: Dataset) -> list[Finding]:
    if isinstance(dataset, SentenceDataset):
        return sentence_report(dataset)
    return table_report(dataset) if isinstance(dataset, TableDataset) else general_report(dataset)
