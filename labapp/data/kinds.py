"""Every kind of data. Past this point, only readers and the widgets that show an example differ."""

from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, NamedTuple
from weakref import WeakKeyDictionary

from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.dataset import Dataset, Source
from labapp.data.pictures import pictures
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.dataset import PictureDataset, with_test_part
from labapp.data.pictures.pictures import Pictures
from labapp.data.report import Finding, general_report
from labapp.data.sentences import editing, sentences
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.report import sentence_report
from labapp.data.sentences.sentences import Sentences
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.dataset import SeriesDataset
from labapp.data.series.proposal import as_forecast, as_table, is_bare_series
from labapp.data.series.report import series_report
from labapp.data.tables import storage
from labapp.data.tables.choice import TableChoice, target_names
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.new_rows import with_rows_of
from labapp.data.tables.report import table_report
from labapp.data.tables.table import Table
from labapp.data.text import text
from labapp.data.text.choice import TextChoice
from labapp.data.text.dataset import TextDataset
from labapp.data.text.report import text_report
from labapp.engine.arrays import Array
from labapp.errors import LabError

AnyChoice = Annotated[
    TableChoice | PictureChoice | SentenceChoice | TextChoice | SeriesChoice,
    Field(discriminator="kind"),
]


class Kind(NamedTuple):
    source: type
    choice: type[DataChoice]
    dataset: type[Dataset]
    joined: Callable[[Any, Any, Any], Source]  # from a source, more of it, and the choice
    report: Callable[[Any], list[Finding]]
    storage: ModuleType  # its `pack` and `unpack` turn a source into JSON and arrays, and back


def _with_later_rows(table: Table, more: Table, choice: SeriesChoice) -> Table:
    return with_rows_of(table, more, choice.changed(features=choice.columns_read))


KINDS = {
    "table": Kind(Table, TableChoice, TableDataset, with_rows_of, table_report, storage),
    "images": Kind(
        Pictures, PictureChoice, PictureDataset, with_test_part, general_report, pictures
    ),
    "sentences": Kind(
        Sentences,
        SentenceChoice,
        SentenceDataset,
        editing.with_test_part,
        sentence_report,
        sentences,
    ),
    "text": Kind(text.Text, TextChoice, TextDataset, text.with_test_part, text_report, text),
    "series": Kind(Table, SeriesChoice, SeriesDataset, _with_later_rows, series_report, storage),
}
_FINDINGS: WeakKeyDictionary[Dataset, list[Finding]] = WeakKeyDictionary()


def proposed(source: Source, target: str | None = None) -> DataChoice:
    kind = next(each for each in KINDS.values() if isinstance(source, each.source))
    choice = kind.choice.proposed(source, target)
    if (
        isinstance(source, Table)
        and isinstance(choice, TableChoice)
        and is_bare_series(source, choice)
    ):
        series = as_forecast(source, choice)
        if not choice.features or _can_be_split(source, series):
            return series
    return choice


def _can_be_split(table: Table, series: SeriesChoice) -> bool:
    try:
        return len(SeriesDataset.divide(table, series, 0, False).held_out) > 0
    except LabError:
        return False


def with_options(choice: DataChoice, source: Source, options: Options) -> DataChoice:
    """A task that a command names may make a table a forecast, or the other way."""
    sizes = {name: n for name in ("window", "horizon") if (n := getattr(options, name)) is not None}
    # A table that only looks like a forecast stays a table for one who names its features.
    is_timed = isinstance(choice, SeriesChoice) and not options.task
    if isinstance(choice, SeriesChoice) and not sizes and isinstance(source, Table):
        named = {choice.column(source, name).name for name in options.features or ()}
        is_timed &= not (named and named <= set(choice.time_columns))
    if options.task == "forecast" or is_timed:
        if not (isinstance(source, Table) and isinstance(choice, TableChoice)):
            raise LabError(f"--task forecast is for a table, and {source.name} is not one.")
        if options.target:
            choice = choice.with_targets(
                source, target_names(choice.extended(source), options.target)[:1]
            )
        series = as_forecast(source, choice).with_options(source, options._replace(task=None))
        return series.changed(**sizes)
    if sizes:
        raise LabError("--window and --horizon are for --task forecast.")
    if isinstance(source, Table) and isinstance(choice, SeriesChoice):
        choice = as_table(source, choice)
    return choice.with_options(source, options)


def fit_dataset(source: Source, choice: DataChoice, seed: int, validation: bool = False) -> Dataset:
    return KINDS[choice.kind].dataset.fit(source, choice, seed, validation)


def joined(source: Source, more: Source, choice: DataChoice) -> Source:
    """One source with another's examples after its own."""
    if not isinstance(more, KINDS[choice.kind].source):
        raise LabError(f"{more.name} is another kind of data than {source.name}.")
    return KINDS[choice.kind].joined(source, more, choice)


def packed_source(dataset: Dataset) -> tuple[dict[str, Any], dict[str, Array]]:
    return KINDS[dataset.choice.kind].storage.pack(dataset.source)


def leaks(dataset: Dataset) -> list[Finding]:
    """The reasons why a held-out score on this data is too good to be true."""
    return [finding for finding in findings(dataset) if finding.leak]


def findings(dataset: Dataset) -> list[Finding]:
    """Worked out once for each dataset. On large data the first call can take a second."""
    if dataset not in _FINDINGS:
        _FINDINGS[dataset] = KINDS[dataset.choice.kind].report(dataset)
    return _FINDINGS[dataset]
