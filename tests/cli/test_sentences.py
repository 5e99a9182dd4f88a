import csv
import io
import json
import random
import shlex
from pathlib import Path

import pytest

from labapp.cli.main import main
from labapp.shipped import shipped

AWKWARD = ["Ana met Omar, twice.", "", "zzz qqq", "Анна живёт в Москве", "word " * 5000]


@pytest.fixture
def labapp(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of small files of sentences."""
    monkeypatch.chdir(tmp_path)
    sentences = shipped("sample_data", "names", "train.conll").read_text("utf-8").split("\n\n")
    Path("some.txt").write_text("\n\n".join(sentences[:100]), "utf-8")
    Path("more.conll").write_text("\n\n".join(sentences[100:130]), "utf-8")
    Path("awkward.txt").write_text("\n".join(AWKWARD) + "\n", "utf-8")
    pick = random.Random(0).choice
    moods = {"good": ["great", "lovely", "fine"], "bad": ["dull", "awful", "poor"]}
    rows = [
        f'"Well, the {pick(["film", "book", "meal"])} on day {n} was {pick(moods[mood])}",{mood}'
        for n, mood in enumerate(["good", "bad"] * 60)
    ]
    Path("reviews.csv").write_text(
        "\n".join(["review,mood", rows[0], "no label here,", ",good", *rows[1:]])
    )

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out) if "--json" in line else out

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_inspect(labapp):
    found = labapp("inspect some.txt --json")
    assert (found["kind"], found["rows"]) == ("sentences", 100)
    assert found["entity_types"] == ["LOC", "ORG", "PER"]
    assert labapp("inspect names --json")["classes"] == ["0", "1"]
    assert "100 sentences" in labapp("inspect some.txt")


def test_train_scores_entities(labapp):
    result = labapp("train some.txt --epochs 2 --held-out more.conll --json")
    assert (result["train_examples"], result["held_out_examples"]) == (100, 30)
    assert set(result["metrics"]["entity_f1_by_type"]) == {"LOC", "ORG", "PER"}
    assert list(result["baselines"]) == ["no_word_is_a_name", "every_capitalised_word_is"]
    people = labapp("train some.txt --epochs 2 --entity per --json")["metrics"]
    assert people["entity_f1_by_type"] == {"PER": people["entity_f1"]}
    assert "“LOC”, “ORG”, “PER”" in labapp("train some.txt --entity cats", status=2)
    assert "a tag for each word" in labapp("train some.txt --held-out reviews.csv", status=2)


def test_a_tagger_predicts_a_row_for_each_word(labapp):
    labapp("train some.txt --epochs 1 --entity PER --out a.lab")
    rows = rows_of(labapp("predict a.lab awkward.txt"))
    assert [row["word"] for row in rows[:6]] == ["Ana", "met", "Omar", ",", "twice", "."]
    assert [row["sentence"] for row in rows] == [*"111111334444", *"5" * 5000]
    assert all(float(row["P(0)"]) + float(row["P(1)"]) == pytest.approx(1, 1e-5) for row in rows)
    words = len(Path("more.conll").read_text("utf-8").split()) // 2
    assert len(rows_of(labapp("predict a.lab more.conll"))) == words


@pytest.mark.parametrize("template", ["starter", "sentence-classifier"])
def test_texts_and_labels_train_a_classifier(labapp, template):
    result = labapp(f"train reviews.csv --template {template} --out a.lab --json")
    assert result["train_examples"] + result["held_out_examples"] == 120
    assert result["metrics"]["accuracy"] == result["baselines"]["bag_of_words"]["accuracy"] == 1
    assert result["baselines"]["commonest_class"]["accuracy"] == 0.5
    said = [row["prediction"] for row in rows_of(labapp("predict a.lab reviews.csv"))]
    assert len(said) == 122 and said[:1] + said[3:] == ["good", "bad"] * 60
    rows = rows_of(labapp("predict a.lab awkward.txt"))
    assert len(rows) == len(AWKWARD) and all(0 <= float(row["P(good)"]) <= 1 for row in rows)
