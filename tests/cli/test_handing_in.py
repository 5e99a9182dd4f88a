import csv
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from labapp.cli.main import main
from labapp.data.kinds import proposed
from labapp.data.pictures.pictures import Pictures
from labapp.data.sentences.reading import as_sentences
from labapp.data.tables.identifier import id_column
from labapp.data.tables.reading import read_text
from labapp.project.predicting import Predicted
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate

NEW = "Id,size,note,prediction\n007,1.5,=1+1,a\n892,9.5,é,b\n1e3,,,c\n0.50,8,x,d\n"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    rows = [f"{n + 1},{n * 37 % 101 / 10},{int(n * 37 % 101 > 50)}\n" for n in range(100)]
    (folder / "train.csv").write_text("Id,size,Sold\n" + "".join(rows))
    (folder / "new.csv").write_text(NEW, "utf-8")
    data, out = str(folder / "train.csv"), str(folder / "a.lab")
    assert main(["train", data, "--target", "Sold", "--out", out]) == 0
    return folder


@pytest.fixture
def predict(made, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))
    capsys.readouterr()
    return lambda line: (main(["predict", "a.lab", *shlex.split(line)]), *capsys.readouterr())


def test_a_submission_has_each_id_as_written_and_an_answer_in_every_row(predict):
    _, out, err = predict("new.csv --submission")
    header, *rows = csv.reader(out.splitlines())
    assert header == ["Id", "Sold"]
    assert [id for id, _ in rows] == ["007", "892", "1e3", "0.50"]
    assert [answer for _, answer in rows] in (list("0101"), list("0111"))
    assert "Only a guess for 1 row" in err and "No prediction" not in err and "Scored" not in err


def test_kept_columns_stay_text_and_never_hide_an_answer(predict):
    header, first, _, empty, _ = csv.reader(
        predict("new.csv --keep id,3,prediction")[1].splitlines()
    )
    assert header == ["Id", "note", "prediction (kept)", "prediction", "P(0)", "P(1)"]
    assert first[:4] == ["007", "'=1+1", "a", "0"]
    assert empty == ["1e3", "", "c", "", "", ""]


def test_only_a_file_for_a_spreadsheet_has_a_byte_order_mark(predict):
    predict("new.csv --keep note --out kept.csv")
    err = predict("new.csv --keep note --submission --out sent.csv")[2]
    assert Path("kept.csv").read_bytes().startswith(b"\xef\xbb\xbfnote")
    assert Path("sent.csv").read_bytes().startswith(b"note,Sold\n'=1+1,0\n")
    assert "gaps or repeats" in err and "apostrophe" in err


def test_without_an_id_column_one_can_be_chosen(predict):
    Path("bare.csv").write_text("size\n1\n9\n")
    status, _, err = predict("bare.csv --submission")
    assert status == 2 and "no ID column" in err
    assert predict("bare.csv --submission --keep row")[1] == "row,Sold\n1,0\n2,1\n"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("new.csv --keep colour", "no column “colour”"),
        ("new.csv --submission --keep Id,note", "only one"),
        ("train.csv --submission --keep Sold", "is the target"),
    ],
)
def test_a_bad_choice_of_columns_is_one_line(predict, line, says):
    status, out, err = predict(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1) and says in err


@pytest.mark.parametrize("option", ["--submission", "--keep Id"])
def test_out_replaces_its_own_file_but_not_one_that_looks_the_same(predict, option):
    line = f"new.csv {option} --out"
    assert [predict(f"{line} mine.csv")[0] for _ in range(2)] == [0, 0]
    shutil.copy("mine.csv", "sample.csv")
    assert predict(f"{line} sample.csv")[0] == 2
    Path("mine.csv").write_text(edited := Path("mine.csv").read_text().replace("007", "008"))
    assert predict(f"{line} mine.csv")[0] == 2 and Path("mine.csv").read_text() == edited


def test_a_file_with_the_target_is_scored_on_the_rows_that_have_it(predict):
    Path("more.csv").write_text("size,sold\n0.55,0\n9.55,1\n9.45,0\n1.55,\n0.15,0\n")
    err = predict("more.csv")[2]
    assert "Scored on 4 of 5 rows" in err and "accuracy 75.0% (30% to 95%)" in err
    assert "trained on" not in err
    assert "trained on 70 of these rows" in predict("train.csv")[2]


@pytest.mark.parametrize("text", ["size,Sold\n1,?\n9,?\n", "1,1.5\n0,9.5\n1,2.5\n"])
def test_a_file_without_answers_is_not_scored(predict, text):
    Path("more.csv").write_text(text)
    status, _, err = predict("more.csv")
    assert status == 0 and "cored" not in err


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("x,PassengerId\n1.5,0013_01\n2.5,0018_01", "PassengerId"),
        ("shop_id,n,x\n" + "".join(f"{n % 2},{n + 7},1.5\n" for n in range(6)), "n"),
        ("datetime,x\n2011-01-20,1.5\n2011-01-21,2.5", "datetime"),
        ("x,humid\n1.5,3\n2.5,7", None),
    ],
)
def test_the_id_column_is_found(text, found):
    column = id_column(read_text(text, "new"), None, "y")
    assert (column and column.name) == found


def test_pictures_go_by_their_files_and_score_as_held_out_ones_do():
    pixels = np.random.default_rng(0).integers(256, size=(40, 8, 8, 1), dtype=np.uint8)
    labels, files = np.arange(40, dtype=np.int32) % 2, tuple(f"{n}.png" for n in range(40))
    pictures = Pictures("p", pixels, labels, ("a", "b"), files)
    work = Work.start(pictures, proposed(pictures))
    rows = work.dataset.split.held_out
    new = replace(pictures, pixels=pixels[rows], labels=labels[rows], files=files[: len(rows)])
    predicted, score = Predicted(work, new), evaluate(work.network(), work.task, rows).score
    assert list(predicted.submission()) == ["file", "class"]
    assert f"accuracy {score:.1%}" in predicted.score[0] and "of the 6 cases" in predicted.score[1]
    assert "trained on 28 of" in Predicted(work, pictures).score[-1]


def test_texts_keep_their_id_and_another_column_is_not_taken_for_their_label():
    def texts(label):
        rows = [f"{n + 1},the film number {n} was long and slow,{n % 2}" for n in range(30)]
        return as_sentences(read_text("\n".join([f"id,text,{label}", *rows]), "t"), "text", label)

    work = Work.start(texts("liked"), proposed(texts("liked")))
    predicted = Predicted(work, texts("is_long"))
    assert list(predicted.submission()) == ["id", "liked"] and not predicted.score
    assert Predicted(work, texts("liked")).score[0].startswith("Scored on 30 sentences")
