import codecs
import json
from pathlib import Path

import pandas as pd
import pytest

from tests.cli.test_commands import labapp as labapp

WORDS = {
    "gbk": ("宽度", "矮", "高"),
    "shift-jis": ("高さ", "小さい", "大きい"),
    "cp1250": ("szerokość", "mały", "duży"),
    "cp1251": ("ширина", "низкий", "высокий"),
}


def plants(encoding):
    name, *classes = WORDS[encoding]
    return f"{name};kind\n" + "".join(f"{i % 9}.5;{classes[i % 2]}\n" for i in range(40))


@pytest.mark.parametrize("encoding", WORDS)
def test_an_assumed_encoding_is_named_and_another_can_be_chosen(labapp, encoding):
    Path("plants.csv").write_text(plants(encoding), encoding)
    _, out, err = labapp("inspect plants.csv")
    assert all(part in out + err for part in ("cp1252", "assumed", "came out as", "--encoding"))
    found = json.loads(labapp(f"inspect plants.csv --encoding {encoding} --json")[1])
    assert found["columns"][0]["name"] == WORDS[encoding][0]
    assert set(found["classes"]) == set(WORDS[encoding][1:])
    assert "assumed" not in str(found["notes"])


def test_tagged_and_plain_texts_name_their_encoding(labapp):
    Path("names.conll").write_text("Иван B-PER\nушёл O\n\nОн O\nспит O\n\n" * 6, "cp1251")
    Path("new.txt").write_text("Иван спит\n", "cp1251")
    assert "“Èâàí”" in labapp("train names.conll --epochs 1 --out names.lab")[2]
    assert "“Èâàí”" in labapp("predict names.lab new.txt")[2]
    assert "Иван" in labapp("predict names.lab new.txt --encoding cp1251")[1]


@pytest.mark.parametrize("encoding", ["shift-jis", "utf-8"])
def test_new_rows_are_in_the_training_encoding_unless_they_are_unicode(labapp, encoding):
    Path("plants.csv").write_text(plants("shift-jis"), "shift-jis")
    Path("new.csv").write_text(plants("shift-jis"), encoding)
    assert (
        labapp("train plants.csv --encoding sjis --held-out new.csv --epochs 1 --out p.lab")[0] == 0
    )
    status, out, _ = labapp("predict p.lab new.csv")
    assert (status, out[:10]) == (0, "prediction")
    for _ in range(2):  # the second time, it knows its own file
        assert labapp("predict p.lab new.csv --out answers.csv")[0] == 0
    assert Path("answers.csv").read_bytes() == codecs.BOM_UTF8 + out.encode()


def test_an_ascii_file_has_no_byte_order_mark(labapp):
    labapp("predict one.lab penguins --out answers.csv")
    assert Path("answers.csv").read_bytes().startswith(b"prediction")


def test_the_layout_can_be_chosen(labapp):
    Path("odd.txt").write_text("a^b\nsize^kind\n" + "1,250^x\n1,750^y\n" * 10)
    line = "inspect odd.txt --separator ^ --header-line 2 --header-rows 1 --quote none --decimal , --json"
    size = json.loads(labapp(line)[1])["columns"][0]
    assert (size["name"], size["mean"]) == ("size", 1.5)
    with pd.ExcelWriter("book.xlsx") as book:
        for rows in (30, 20):
            pd.DataFrame({"a": range(rows), "b": 1}).to_excel(book, sheet_name=f"s{rows}")
    assert json.loads(labapp("inspect book.xlsx --sheet s20 --json")[1])["rows"] == 20


def test_a_chosen_decimal_mark_holds_in_a_file_to_predict(labapp):
    Path("line.csv").write_text(
        "x,y\n" + "".join(f"{i * 7 % 30}.5,{i * 7 % 30}.25\n" for i in range(30))
    )
    labapp("train line.csv --target y --features x --epochs 1 --out line.lab")
    Path("point.csv").write_text("x;z\n1.25;a\n")
    Path("comma.csv").write_text("x;z\n1,250;a\n")
    assert (
        labapp("predict line.lab comma.csv --decimal ,")[1]
        == labapp("predict line.lab point.csv")[1]
    )


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("inspect birds.csv --encoding klingon", "no encoding “klingon”"),
        ("inspect birds.csv --encoding zip", "no encoding “zip”"),
        ("inspect birds.csv --encoding utf-32", "not utf-32 text"),
        ("inspect birds.csv --separator ab", "one character"),
        ("inspect birds.csv --header-line -1", "line number"),
        ("inspect penguins --decimal ,", "already read"),
        ("train one.lab --sheet a", "already read"),
    ],
)
def test_a_wrong_option_is_explained(labapp, line, says):
    status, _, err = labapp(line)
    assert status == 2 and says in err
