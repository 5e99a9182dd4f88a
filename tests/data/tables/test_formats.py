import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labapp.cli.main import main
from labapp.data.sources import read_source
from labapp.data.tables import storage
from labapp.data.tables.table import ReadOptions
from labapp.errors import LabError
from tests.tools.small_files import (
    PIXELS,
    REVIEWS,
    TAGGED,
    npy,
    npz,
    picture,
    tarred,
    workbooks,
    zipped,
)

NAMES = ["width", "height", "kind"]
ROWS = [
    [i * 7 % 11 + 0.25, 10.5 + i * 3 % 17, ["short", "tall"][i * 3 % 17 > 8]] for i in range(40)
]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
BODY = CSV.partition("\n")[2]
ARFF = (
    "@relation p\n@attribute width numeric\n@attribute height REAL\n"
    "@attribute kind {short,tall}\n@data\n"
)
SPARSE = "".join(f"{{0 {w}, 1 {h}{', 2 tall' * (kind == 'tall')}}}\n" for w, h, kind in ROWS)
RECORDS = FRAME.to_dict("records")
CLUTTER = {
    "README.txt": b"About, it\n" * 999,
    "p.names": b"a,b\n" * 999,
    "__MACOSX/p.csv": b"\0" * 9999,
}
DECLARING = {
    "plants.arff": ARFF + BODY,
    "commented.arff": "% notes\n%  bed 3:  12  4.5\n" * 300
    + ARFF
    + BODY.replace("\n", " % it's\n"),
    "spaced.arff": ARFF.upper()
    .replace("WIDTH", "'width'")
    .replace("HEIGHT", "height")
    .replace("KIND ", "kind")
    + BODY.replace(",", "\t"),
    "sparse.arff": ARFF + SPARSE,
    "utf-16.arff": (ARFF + BODY).replace("\n", "\r\n").encode("utf-16"),
    "arff.csv.gz": gzip.compress((ARFF + BODY).encode()),
    "three-lines.tab": ("width,height,kind\nc,c,d\n,,class\n" + BODY).replace(",", "\t"),
    "flags.csv": "C#width,height,cD#kind\n" + BODY,
}
OTHERS = {
    "records.json": json.dumps({"count": 40, "data": RECORDS}, indent=1),
    "paged.json": json.dumps([{"page": 1}, RECORDS]),
    "fenced.json": f"```json\n// exported\n{json.dumps(RECORDS, indent=1)}\n```",
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "rows.json": json.dumps([NAMES, *ROWS]),
    "json.txt": json.dumps(RECORDS).encode("utf-8-sig"),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    **{f"{each}.json": FRAME.to_json(orient=each) for each in ("columns", "index", "split")},
    "table.json": FRAME.to_json(orient="table", index=False),
    "fields.npy": npy(
        np.array(list(map(tuple, ROWS)), {"names": NAMES, "formats": ["f4", "f8", "S5"]})
    ),
    "columns.npz": npz({"width": FRAME.width, "height": FRAME.height, "kind": list(FRAME.kind)}),
    "table.zip": zipped({"plants.csv": CSV, "figure.png": picture(0)} | CLUTTER),
    "table.tar.gz": tarred({"./data/plants": CSV.encode()} | CLUTTER),
    "gz.zip": zipped({"plants.json.gz": gzip.compress(json.dumps(RECORDS).encode())}),
    "csv.zip": CSV,
    "csv.json": CSV,
}
fuzzed = settings(
    max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def save(tmp_path):
    def saved(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


@pytest.mark.parametrize("name", DECLARING | OTHERS)
def test_every_format_gives_the_same_table_and_keeps_it(name, save, grid):
    table = storage.unpack(*storage.pack(read_source(save((DECLARING | OTHERS)[name], name))))
    assert grid(table) == [NAMES, *([str(cell) for cell in row] for row in ROWS)]
    assert [column.type for column in table.columns] == ["number", "number", "category"]
    assert table.declared_target == ("kind" if name in DECLARING else None)
    assert table.notes == ()


def test_the_command_line_trains_on_one_format_and_predicts_the_others(save, tmp_path, capsys):
    lab = str(tmp_path / "plants.lab")
    assert main(["train", str(save(ARFF + BODY, "a.arff")), "--epochs", "3", "--out", lab]) == 0
    capsys.readouterr()
    answers = set()
    bare = {"bare.npy": npy(FRAME[NAMES[:2]].to_numpy())}
    for name, content in (DECLARING | OTHERS | bare).items():
        assert main(["predict", lab, str(save(content, name))]) == 0
        answers.add(tuple(line.split(",")[-1] for line in capsys.readouterr().out.splitlines()))
    assert [len(each) for each in answers] == [41]


@pytest.mark.parametrize(
    "name", ["plants.arff", "three-lines.tab", "records.json", "columns.npz", "table.tar.gz"]
)
def test_gaps_and_typos_are_treated_as_in_a_csv(name, read):
    rows = [["?", "1o.5", "Tall"], *([str(cell) for cell in row] for row in ROWS)]
    body = "".join(",".join(row) + "\n" for row in rows)
    content = {
        "plants.arff": ARFF + body,
        "three-lines.tab": "width,height,kind\nc,c,d\n,,class\n" + body,
        "records.json": json.dumps([dict(zip(NAMES, row, strict=True)) for row in rows]),
        "columns.npz": npz(dict(zip(NAMES, np.array(rows).T, strict=True))),
        "table.tar.gz": tarred({"a.csv": f"width,height,kind\n{body}".encode()}),
    }[name]
    table, plain = read(content, name), read("width,height,kind\n" + body)
    assert len(plain.notes) == 2 and table.notes == plain.notes
    assert [column.missing for column in table.columns] == [1, 1, 0]


def test_arff_declarations(read, grid):
    table = read(
        "@relation 'a, b'\n@attribute Class {hid, hId, NA}\n@attribute 'it\\'s legs' {2,4}\n"
        '@attribute seen date "dd/MM/yyyy HH:mm"\n@attribute code integer [0,9]\n'
        "@attribute note string\n@data\n"
        "hid, 2, '01/02/2020 10:30', 00123, 'a, 5% \\'b\\''\nhId,4,?,00124,'', {3}\n"
        "{0 NA, 2 '03/02/2020 00:00', 3 00125}\n"
    )
    assert grid(table) == [
        ["Class", "it's legs", "seen", "code", "note"],
        ["hid", "2", "2020-02-01 10:30:00", "00123", "a, 5% 'b'"],
        ["hId", "4", "?", "00124", ""],
        ["NA", "2", "2020-02-03", "00125", ""],
    ]
    assert [each.type for each in table.columns[:4]] == ["category", "category", "date", "number"]
    assert table.declared_target == "Class"
    assert set(storage.unpack(*storage.pack(table)).columns[0].labels) == {"hid", "hId", "NA"}


def test_the_last_attribute_is_no_target_if_it_has_gaps_or_is_a_number_after_a_class(read):
    assert read(ARFF + BODY + "1,2,?").declared_target is None
    assert read("@attribute y {a,b}\n@attribute x real\n@data\na,1\nb,2").declared_target is None


def test_orange_keeps_meta_columns_from_the_features(read):
    table = read("kind\tcluster\tlegs\nd\tc\t2 4\nclass\tmeta\n" + "a\t1.5\t2\nb\t2.5\t4\n" * 3)
    assert [column.type for column in table.columns] == ["category", "text", "category"]
    assert (table.rows, table.declared_target) == (6, "kind")


@pytest.mark.parametrize(
    "text",
    ["a,b\nd,s\nm,c\nd,s\ns,c\n", "C#4,D#4\n1,2\n3,4\n5,6\n7,8\n", "[1],[2]\n1,2\n3,4\n5,6\n7,8\n"],
)
def test_a_csv_that_resembles_another_format_stays_a_csv(text, read):
    table = read(text)
    assert (table.rows, table.options.separator) == (4, ",")


def test_json_is_flattened_and_no_record_is_taken_for_a_footer(read, grid):
    records = [
        {"a": {"b": 1, "c": True}, "xy": [1, 2.5], "tags": [1, 234]},
        {"a": None, "xy": [3, 4], "tags": [5], "note": "half \ud83d"},
        {"note": "Source: a long remark"},
    ]
    assert grid(read(json.dumps(records))) == [
        ["a.b", "a.c", "xy.1", "xy.2", "tags", "note"],
        ["1", "true", "1", "2.5", "[1, 234]", ""],
        ["", "", "3", "4", "[5]", "half \ufffd"],
        ["", "", "", "", "", "Source: a long remark"],
    ]


def test_texts_and_tagged_words_are_found_in_any_format(save):
    texts = [
        dict(zip(["text", "mood"], line.split(","), strict=True))
        for line in REVIEWS.split("\n")[1:-1]
    ]
    path = save("\n".join(map(json.dumps, texts * 5)), "texts.txt")
    source = read_source(path)
    assert (source.rows, source.word_column, source.tag_column) == (40, "text", "mood")
    assert read_source(path, like=source).table.cells_of(0) == tuple(texts[0].values())
    assert read_source(save(zipped({"train.conll": TAGGED}), "tagged.zip")).per_word


def test_inputs_and_answers_in_arrays(read, grid):
    inputs, labels = np.float32([[0.1, 2], [3, np.nan], [5, 6]]), np.eye(3)[[2, 0, 1]]
    table = read(npz({"y": labels, "X": inputs, "feature_names": ["a", "b"]}))
    assert grid(table) == [["a", "b", "y"], ["0.1", "2", "2"], ["3", "nan", "0"], ["5", "6", "1"]]
    assert table.declared_target == "y"
    assert not read(npz({"arr_0": inputs, "arr_1": [1, 2, 3]})).has_header


@pytest.mark.parametrize(
    "arrays",
    [
        {"x_test": PIXELS[4:], "x_train": PIXELS[:4], "y_train": [0, 1, 1, 0], "y_test": [1, 0]},
        {
            "train_images": PIXELS[:2, None] / 255,
            "val_images": PIXELS[2:4, None] / 255,
            "test_images": PIXELS[4:, None] / 255,
            **{"train_labels": [[0], [1]], "val_labels": [[1], [0]], "test_labels": [[1], [0]]},
        },
    ],
)
def test_pictures_in_arrays_keep_their_test_part(arrays, save):
    pictures = read_source(save(npz(arrays), "set.npz"))
    assert np.array_equal(pictures.pixels[..., 0], PIXELS)
    assert (pictures.labels.tolist(), pictures.test_from) == ([0, 1, 1, 0, 1, 0], 4)
    assert read_source(save(npy(PIXELS), "new.npy"), like=pictures).rows == 6


def test_pictures_and_texts_in_a_tar(save):
    members = {f"set/{'ab'[i % 2]}/{i}.png": picture(i) for i in range(6)}
    pictures = read_source(save(tarred(members), "set.tar.gz"))
    assert (pictures.name, pictures.rows, pictures.classes) == ("set", 6, ("a", "b"))
    members = {f"{'ab'[i % 2]}/{i}.txt": b"It was a very good film." for i in range(6)}
    assert read_source(save(tarred(members), "texts.tgz")).rows == 6


def test_of_several_tables_one_is_chosen_and_the_others_are_offered(save):
    short = "".join(CSV.splitlines(True)[:11])
    members = {"test.csv": CSV, "train.csv": short, "more.xlsx": workbooks()["book.xlsx"]}
    path = save(zipped(members), "contest.zip")
    table = read_source(path)
    assert (table.rows, table.sheets) == (10, ("more.xlsx", "test.csv", "train.csv"))
    assert "test.csv" in table.notes[0]
    assert read_source(path, like=table).options.sheet == "test.csv"
    book = read_source(path, ReadOptions(sheet="more.xlsx"))
    assert read_source(path, ReadOptions(sheet=book.sheets[0])).options.sheet == "more.xlsx/Sheet1"
    with pytest.raises(LabError, match="no table “other”"):
        read_source(path, ReadOptions(sheet="other"))


def test_a_workbook_named_csv(save):
    assert read_source(save(workbooks()["book.xlsx"])).rows == 12


PAGE = "\n<!DOCTYPE html>\n<html><title>404</title>"
REFUSED = [
    ("page.csv", PAGE, "a web page"),
    ("page.zip", PAGE, "a web page"),
    ("page-in.zip", zipped({"a.csv": PAGE}), "a.csv in page-in.zip is a web page"),
    ("two.zip", zipped({"train.csv": "a,b", "more.csv": CSV}), "no rows.* also holds “more.csv”"),
    ("gone.csv", "404: Not Found", "error message"),
    ("lfs.npz", "version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 9\n", "Git LFS"),
    ("paper.csv", b"%PDF-1.7\n\xe2\xe3", "a PDF"),
    ("frame.csv.gz", gzip.compress(pickle.dumps(RECORDS)), "pickle"),
    ("frame.csv", b"PAR1\x15\x04", "Parquet"),
    ("letter.csv", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word"),
    ("objects.npz", npz({"X": np.array([{}], object)}), "pickled objects in “X”"),
    ("short.npz", npz({"X": np.ones((4, 2)), "y": [1, 2]}), "differ in their number"),
    ("cube.npy", npy(np.ones((4, 3, 2))), r"shape \(4, 3, 2\)"),
    ("cut.npz", npz({"X": np.ones((4, 2))})[:-30], "damaged"),
    ("cut.tar.gz", tarred({"a.csv": CSV.encode()})[:-9], "damaged"),
    ("cut.json", json.dumps(RECORDS)[:-9], "cut short"),
    ("error.json", '{"message": "Not Found"}', "no list of records, only “message”"),
    ("notebook.json", '{"cells": [{"a": 1}], "nbformat": 4}', "notebook"),
    ("row.arff", ARFF + "1,2\n", "Line 6 .* 3 attributes"),
    ("far.arff", ARFF + "{3 1}\n", "Line 6 .* 3 attributes"),
    ("bag.arff", "@relation r\n@attribute bag relational\n", "Line 2 .* declares no"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[each[0] for each in REFUSED])
def test_a_refusal_speaks_of_what_is_in_the_file(name, content, cause, save):
    with pytest.raises(LabError, match=cause):
        read_source(save(content, name))


TEXTS = st.lists(
    st.lists(st.text("ab ,'\"%{}\\\té", max_size=6).map("x{}x".format), min_size=2, max_size=2),
    min_size=1,
    max_size=5,
)


def arff_of(rows, is_sparse):
    def cell(position, text):
        return (
            f"{position} " * is_sparse + "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        )

    lines = (", ".join(map(cell, range(2), row)) for row in rows)
    body = "\n".join(f"{{{line}}}" if is_sparse else line for line in lines)
    return f"@relation r\n@attribute a string\n@attribute b string\n@data\n{body}"


WRITERS = {
    "arff": lambda rows: arff_of(rows, False),
    "sparse arff": lambda rows: arff_of(rows, True),
    "orange": lambda rows: (
        "S#a\tS#b\n" + pd.DataFrame(rows).to_csv(sep="\t", header=False, index=False)
    ),
    "json": lambda rows: json.dumps([{"a": a, "b": b} for a, b in rows]),
    "npz": lambda rows: npz(dict(zip("ab", np.array(rows).T, strict=True))),
    "tar": lambda rows: tarred({"t.arff": arff_of(rows, False).encode()}),
}


@pytest.mark.parametrize("format", WRITERS)
@fuzzed
@given(rows=TEXTS)
def test_any_text_comes_back_as_it_was_written(format, read, grid, rows):
    assert grid(read(WRITERS[format](rows), encoding="utf-8")) == [["a", "b"], *rows]


@pytest.mark.slow
@settings(fuzzed, max_examples=150)
@given(
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.text(max_size=3),
        lambda inner: (
            st.lists(inner, max_size=4)
            | st.dictionaries(st.sampled_from(["", "0", "1", "a", "data", "columns"]), inner)
        ),
    )
)
def test_any_json_is_a_table_that_can_be_saved_or_is_refused(read, grid, value):
    try:
        table = read(json.dumps({"data": value}))
    except LabError as error:
        assert "\n" not in str(error)
    else:
        assert grid(storage.unpack(*storage.pack(table))) == grid(table)
