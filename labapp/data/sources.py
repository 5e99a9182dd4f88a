"""Opens whatever a user names as data."""

from pathlib import Path

from labapp.data.samples import SAMPLES
from labapp.data.table_choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Table


def open_source(name: str) -> tuple[Table, TableChoice | None]:
    """A file, or failing that a sample, which also says what to predict from what."""
    if name in SAMPLES and not Path(name).is_file():
        return SAMPLES[name].load()
    return read_table(Path(name)), None
