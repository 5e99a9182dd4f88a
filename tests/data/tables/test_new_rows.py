import numpy as np
import pytest

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.new_rows import with_rows_of
from labapp.data.tables.reading import read_table, read_text
from labapp.errors import LabError

PETS = read_text("size,coat,kind\n1.5,red,cat\n2.5,grey,dog\n4.5,red,dog\n0.5,grey,cat\n", "pets")
CHOICE = TableChoice.proposed(PETS, "kind").changed(split=SplitChoice(held_out=0))
DATASET = TableDataset.fit(PETS, CHOICE, 0, False)


def encode(text, dataset=DATASET):
    new = dataset.new_examples(read_text(text, "new"))
    return next(new.pieces)[1], new.notes


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("size,coat\n", ["1.5,red", "2.5,grey"]),
        ("COAT, Size\n", ["RED,1.5", "Grey ,2.5"]),
        ("owner,size,kind,coat\n", ["Al,1.5,,red", "Bo,2.5,,grey"]),
        ("size;coat\n", ["1,5;red", "2,5;grey"]),
        ("", ["1.5,red", "2.5,grey"]),
        ("", ["1.5,red,cat", "2.5,grey,dog"]),
        ("", ["1,5;red", "2,5;grey"]),
    ],
)
def test_new_rows_in_any_form_give_the_same_inputs(header, lines, rows):
    inputs, _ = encode(header + "\n".join(lines[:rows]))
    assert np.array_equal(inputs, DATASET.inputs(np.arange(rows)))


def test_an_unseen_category_switches_no_input_on():
    inputs, notes = encode("size,coat\n1.5,blue")
    assert not inputs[0, 1:].any()
    assert "never met" in notes[0]


def test_a_guess_about_the_new_file_is_passed_on():
    assert "can be read in two ways" in encode("size;coat\n1,500;red")[1][0]


def test_a_category_that_is_a_number_is_matched_by_its_value():
    table = read_text("dose,kind\n0.5,cat\n1.5,dog\n", "doses")
    choice = CHOICE.changed(features=("dose",), types={"dose": "category"})
    inputs, _ = encode("dose;x\n1,50;a\n0,5;b", TableDataset.fit(table, choice, 0, False))
    assert inputs.tolist() == [[0, 1], [1, 0]]


def held_out_file(text):
    joined = with_rows_of(PETS, read_text(text, "new"), CHOICE)
    return TableDataset.fit(joined, CHOICE.changed(split=SplitChoice(held_out_from=4)), 0, False)


@pytest.mark.parametrize("use", [encode, held_out_file])
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("size,kind\n1.5,cat", "no column “coat”"),
        ("size,coat,kind\nbig,red,cat", "should hold numbers, but holds “big”"),
        ("1,2,3,4\n5,6,7,8", "no header"),
    ],
)
def test_rows_that_do_not_fit_are_explained(use, text, says):
    with pytest.raises(LabError, match=says):
        use(text)


def test_a_held_out_file_is_lined_up_and_sets_nothing():
    dataset = held_out_file("Kind;Coat;Size\nCAT;RED;1,5\nnewt;blue;90,5")
    assert dataset.encoder == DATASET.encoder
    assert np.array_equal(dataset.inputs([4]), DATASET.inputs([0]))
    assert [dataset.classes[each] for each in dataset.answers[4:]] == ["cat", "newt"]


def test_a_far_value_that_training_often_met_is_not_marked():
    rows = "".join(f"{999 if n % 5 else n % 23},{'ab'[n % 2]}\n" for n in range(200))
    table = read_text("days,kind\n" + rows, "calls")
    dataset = TableDataset.fit(table, TableChoice.proposed(table, "kind"), 0, False)
    _, notes = encode("days\n999\n3\n500\n", dataset)
    assert "1 row, such as row 3" in notes[0]


def test_a_legend_below_new_rows_gets_no_prediction(tmp_path):
    path = tmp_path / "new.csv"
    rows = "cat,red,1,2\ndog,grey,3,4\n" * 4
    path.write_text(f"pet,coat,a,b\n{rows}Legend:,,,\ns:,Suppressed,,\n")
    assert read_table(path, keep_rows=True).rows == 8
