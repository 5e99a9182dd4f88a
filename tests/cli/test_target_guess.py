import json

import pytest

from labapp.cli.main import main


@pytest.fixture
def labapp(tmp_path, capsys):
    rows = [f"{'big' if i < 30 else 'small'},{i * 7 % 23}.5,{i * 5 % 31}.5" for i in range(60)]
    (tmp_path / "t.csv").write_text("\n".join(["kind,a,b", *rows]), "utf-8")

    def run(command, *options):
        assert main([command, str(tmp_path / "t.csv"), "--json", *options]) == 0
        out, error = capsys.readouterr()
        return json.loads(out), error

    return run


def test_a_guess_is_named_with_its_runners_up(labapp):
    result, error = labapp("train", "--epochs", "1")
    note = result["notes"][0]
    assert note in error and all(part in note for part in ("is “kind”", "“b”, “a”", "--target"))
    found, _ = labapp("inspect")
    assert note in found["notes"] and found["likely_targets"] == ["kind", "b", "a"]


def test_a_named_target_is_no_guess(labapp):
    assert "guess" not in labapp("train", "--epochs", "1", "--target", "a")[1]
    assert "likely_targets" not in labapp("inspect", "--target", "a")[0]


def test_a_named_feature_is_never_guessed(labapp):
    assert "The target is “b”" in labapp("train", "--epochs", "1", "--features", "kind,a")[1]
