from dataclasses import replace

import numpy as np
import pytest

from labapp.data.sources import read_source
from labapp.data.tables.ranking import rank_targets
from labapp.data.tables.reading import read_text
from labapp.data.tables.table import make_table
from labapp.data.target_guess import guess_target
from labapp.shipped import shipped

ROWS = 200
A, B, C = np.random.default_rng(0).integers(0, 500, (3, ROWS))
PETS = ["cat" if a < 250 else "dog" for a in A]
PORTS = ["" if c < 50 else f"port {c % 3}" for c in C]


@pytest.mark.parametrize(
    ("data", "target", "is_clear"),
    [
        ({"a": A, "b": B}, "b", True),
        ({"a": A, "b": B, "c": C}, "c", False),
        ({"a": A, "Labels": B % 3, "c": C}, "Labels", True),
        ({"a": A, "SalePrice": B, "c": C}, "SalePrice", False),
        ({"CreditScore": A, "Salary": B, "left": C % 2}, "left", False),
        ({"a": A, "Rating": B, "c": C}, "c", False),
        ({"Score": A, "b": B, "c": C}, "Score", False),
        ({"Open": A, "Close": B, "Volume": C}, "Close", False),
        ({"x": A, "y": B, "pet": PETS}, "pet", True),
        ({"a": A, "b": B, "year": 2007 + C % 3, "row": np.arange(ROWS)}, "b", False),
        ({"pet": PETS, "a": A, "port": PORTS}, "pet", False),
        ({"pet": PETS, "price": A}, "price", True),
        ({"pet": sorted(PETS), "a": A, "b": B}, "pet", False),
        ({"a": A, "b": B, "sex": PETS, "c": C}, "c", False),
        ({"class": B % 3, "a": A, "label": PETS}, "label", True),
    ],
)
def test_the_best_column_and_whether_it_is_clear(data, target, is_clear):
    ranking = rank_targets(make_table("t", data))
    assert (ranking.best, ranking.is_clear) == (target, is_clear)


def test_one_misspelt_label_changes_nothing():
    a, b = np.random.default_rng(0).normal(size=(2, 3000))
    trees = ["oak", "elm", "ash"] * 1000
    for labels in (trees, ["oka", *trees[1:]]):
        ranking = rank_targets(make_table("t", {"a": a, "b": b, "tree": labels}))
        assert (ranking.best, ranking.is_clear) == ("tree", True)


def test_the_raw_penguins_predict_their_species():
    assert guess_target(read_source(shipped("sample_data", "penguins-raw.csv"))).best == "Species"


def test_without_a_header_the_last_column_is_clear():
    table = read_text("\n".join(f"{a},{b},{c}" for a, b, c in zip(A, B, C, strict=True)), "t")
    ranking = rank_targets(table)
    assert (ranking.best, ranking.is_clear) == ("column 3", True)


def test_a_declared_target_wins():
    table = replace(make_table("t", {"a": A, "b": B, "label": PETS}), declared_target="a")
    ranking = rank_targets(table)
    assert (ranking.best, ranking.is_clear) == ("a", True)
    assert "declares" in ranking.note()


def test_texts_rank_their_labels_alike(tmp_path):
    lines = [f"{pet},the film number {a} was a very long one,{a % 2}" for a, pet in enumerate(PETS)]
    (tmp_path / "t.csv").write_text("\n".join(["sentiment,text,verified", *lines]), "utf-8")
    texts = read_source(tmp_path / "t.csv")
    assert texts.tag_column == "sentiment"
    assert [each.name for each in guess_target(texts).columns] == ["sentiment", "verified"]
