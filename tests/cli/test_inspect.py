import json

import pytest

from labapp.cli.main import main


def inspect(capsys, *words):
    assert main(["inspect", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_penguins(capsys):
    found = inspect(capsys, "penguins")
    assert (found["kind"], found["rows"], found["task"]) == ("table", 344, "classification")
    assert found["classes"] == ["Adelie", "Chinstrap", "Gentoo"]
    mean = pytest.approx(43.92193)
    expected = {"name": "bill_length_mm", "type": "number", "role": "feature", "missing": 2}
    assert found["columns"][2] == expected | {"mean": mean}
    assert any("2 rows" in note for note in found["notes"])


def test_repeated_rows_and_lopsided_classes_are_flagged(capsys, tmp_path):
    rows = [
        f"{n % 10 * 1.5},{n % 5 * 0.7},{'rare' if n % 10 == 3 else 'usual'}" for n in range(200)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,kind", *rows]))
    notes = " ".join(inspect(capsys, tmp_path / "t.csv", "--target", "3")["notes"])
    assert "not treated as copies" in notes
    assert "would score 90%" in notes


def test_a_table_that_cannot_train_is_still_described(capsys, tmp_path):
    (tmp_path / "t.csv").write_text("a,kind\n1.5,x\n2.5,x\n9,x\n")
    found = inspect(capsys, tmp_path / "t.csv", "--target", "kind")
    assert found["rows"] == 3 and "one class" in found["notes"][0]
