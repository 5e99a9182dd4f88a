import sys

import numpy as np

from labapp.ui.widgets.tables import ExampleModel, ListColumn, RowTable


def test_an_error_in_a_cell_is_reported_and_the_table_is_still_drawn(qtbot, monkeypatch):
    caught = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: caught.append(kind))
    model = ExampleModel()
    qtbot.addWidget(table := RowTable("Rows", 23, model))
    model.show_rows(np.arange(2), [ListColumn("inverse", lambda row: str(1 / row))])
    table.grab()
    assert set(caught) == {ZeroDivisionError}
    assert [model.index(row, 0).data() for row in range(2)] == [None, "1.0"]
