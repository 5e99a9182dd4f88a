import io
import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from labapp.data.tables.storage import pack, unpack
from labapp.data.tables.table import make_table

TEXT = "Pets\npet;mass;day;none\nchât;4,5;2020-01-02;\nCHÂT;big;;\ndog;3;2020-01-03;\ndog;3;;\n"


def test_a_table_survives_json_and_npz(read, grid):
    table, file = read(TEXT), io.BytesIO()
    description, arrays = pack(table)
    np.savez(file, allow_pickle=False, **arrays)
    file.seek(0)
    again = unpack(json.loads(json.dumps(description)), dict(np.load(file)))
    assert (grid(again), again.notes, again.options) == (grid(table), table.notes, table.options)
    for a, b in zip(again.columns, table.columns, strict=True):
        assert (a.type, a.labels, a.missing) == (b.type, b.labels, b.missing)
        assert_array_equal(a.numbers, b.numbers)


@pytest.mark.parametrize("data", [{}, {"x": np.empty(0), "y": []}])
def test_tables_without_rows(data):
    table = unpack(*pack(make_table("nothing", data)))
    assert (table.rows, [column.labels for column in table.columns]) == (0, [()] * len(data))


@pytest.mark.parametrize(
    "damage",
    [
        lambda description, arrays: description.update(rows=9),
        lambda description, arrays: description.pop("columns"),
        lambda description, arrays: description["columns"][0].update(name="mass"),
        lambda description, arrays: description["columns"][0].update(type="colour"),
        lambda description, arrays: arrays.pop("values"),
        lambda description, arrays: arrays.update(cells=arrays["cells"] + 50),
        lambda description, arrays: arrays.update(text=arrays["text"][:-1]),
        lambda description, arrays: arrays.update(absent=arrays["values"]),
    ],
)
def test_inconsistent_content_is_refused(read, damage):
    packed = pack(read(TEXT))
    damage(*packed)
    with pytest.raises(ValueError):
        unpack(*packed)
