"""Opens whatever a user names as data."""

from collections.abc import Callable
from pathlib import Path

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import (
    PICTURE_SUFFIXES,
    is_pictures,
    pictures_from_table,
    read_pictures,
)
from labapp.data.samples import SAMPLES
from labapp.data.tables.reading import DETECT, TABLE_SUFFIXES, read_table
from labapp.data.tables.table import ReadOptions, Table

SUFFIXES = tuple(dict.fromkeys([*TABLE_SUFFIXES, ".zip", *PICTURE_SUFFIXES]))


def read_source(
    path: Path,
    options: ReadOptions = DETECT,
    progress: Callable[[float], None] | None = None,
    like: Source | None = None,
) -> Source:
    """With `like`, it is read as more of the same data."""
    if is_pictures(path):
        return read_pictures(path, progress, like if isinstance(like, Pictures) else None)
    table = read_table(path, options, progress)
    return table if isinstance(like, Table) else pictures_from_table(table) or table


def is_sample(name: str) -> bool:
    return name in SAMPLES and not Path(name).exists()


def open_source(name: str, like: Source | None = None) -> tuple[Source, DataChoice | None]:
    """A file or folder, or failing that a sample, which also says what to predict from what."""
    return SAMPLES[name].load() if is_sample(name) else (read_source(Path(name), like=like), None)
