import pytest

from labapp.data.tables.reading import read_table
from labapp.data.tables.table import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes as a file and reads it back."""

    def save_and_read(content, name="pets.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return save_and_read


@pytest.fixture
def grid():
    """A table's names and cells, as lists."""

    def as_lists(table):
        rows = [[column.cell(row) for column in table.columns] for row in range(table.rows)]
        return [[column.name for column in table.columns], *rows]

    return as_lists
