"""Edits that give a table other rows, such as painting points or making more of them."""

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.tables.table import Table
from labapp.project.work import Work


def with_table(work: Work, table: Table, choice: DataChoice) -> Work:
    """Sealed rows stay sealed. They are found by their cells, since their numbers may change."""
    old = work.dataset.source
    assert isinstance(old, Table)
    sealed = {old.cells_of(row) for row in work.dataset.split.sealed.tolist()}
    rows = [row for row in range(table.rows if sealed else 0) if table.cells_of(row) in sealed]
    return work.with_source(table, choice, np.array(rows, int))
