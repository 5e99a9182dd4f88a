import numpy as np
import pytest

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import make_table
from labapp.errors import LabError
from labapp.tasks import task_of

COLUMNS = {
    "size": np.array([1, 3, np.nan, 8, 1000, np.nan]),
    "colour": ["red", "blue", "red", "", "green", "red"],
    "kind": ["a", "b", "a", "b", "a", "c"],
}


def dataset_of(columns=COLUMNS, **changes):
    """The last two rows are held out."""
    split = SplitChoice(held_out_from=4)
    choice = TableChoice(
        target="kind", task="classification", features=("size", "colour"), split=split
    )
    return TableDataset.fit(make_table("toy", columns), choice.changed(**changes), 0, False)


def test_held_out_rows_set_no_scale_fill_category_or_class():
    dataset = dataset_of(scaling="min-max", limit_outliers=False)
    assert dataset.input_names == ["size", "colour: blue", "colour: red", "colour: missing"]
    held_out = dataset.inputs(dataset.split.held_out)
    assert np.allclose(held_out, [[999 / 7, 0, 0, 0], [2 / 7, 0, 1, 0]])
    assert (dataset.target.classes, dataset.classes) == (("a", "b"), ("a", "b", "c"))


def test_one_example_is_encoded_like_its_row():
    dataset = dataset_of()
    one_by_one = np.concatenate([dataset.example(row).inputs for row in range(6)])
    assert np.allclose(one_by_one, dataset.inputs(np.arange(6)))


def test_a_number_target_is_scaled_and_comes_back_in_its_own_units():
    task = task_of(dataset_of(target="size", task="regression", features=("kind",)))
    T = task.encode(np.array([1.0, 3, 8]))
    assert [T.mean(), T.std(), *task.decode(T)] == pytest.approx([0, 1, 1, 3, 8], abs=1e-5)


def test_new_rows_are_matched_by_name_and_gaps_are_reported():
    dataset = dataset_of()
    new = make_table("new", {"Colour": COLUMNS["colour"], "SIZE": COLUMNS["size"]})
    prepared = dataset.new_examples(new)
    ((_, inputs),), notes = prepared.pieces, prepared.notes
    assert np.array_equal(inputs, dataset.inputs(np.arange(6)))
    assert notes == [
        "“SIZE”: 2 gaps filled with 3.",
        "“Colour”: 1 row with a value that training never met.",
        "Far outside the training range: 1 row, such as row 5 in “SIZE”. Do not rely on those "
        "predictions.",
    ]


@pytest.mark.parametrize(
    ("columns", "changes", "says"),
    [
        ({}, {"features": ()}, "no feature"),
        ({}, {"task": "regression"}, "holds no numbers"),
        ({"kind": ["a"] * 5 + ["b"]}, {}, "only one class"),
        ({"kind": np.ones(6)}, {"task": "regression"}, "nothing to learn"),
    ],
)
def test_data_with_nothing_to_learn_is_explained(columns, changes, says):
    with pytest.raises(LabError, match=says):
        dataset_of(COLUMNS | columns, **changes)
