import json
import os

import pytest

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.project.work import Work


@pytest.fixture
def export(tmp_path):
    lab_file.save(Work.of_sample(), tmp_path / "birds.lab")
    project = str(tmp_path / "birds.lab")
    return lambda to, out, *more: main(
        ["export", project, "--to", to, "--out", str(tmp_path / out), *more]
    )


def test_the_suffix_chooses_a_script_or_a_notebook(export, tmp_path, capsys):
    assert export("pytorch", "a.py") == export("numpy", "b.ipynb", "--afresh") == 0
    assert export("onnx", "") == 0
    assert capsys.readouterr().out.replace(f"{tmp_path}{os.sep}", "").split() == [
        *("a.py", "a-weights.npz", "a-reading.py", "a-examples.csv"),
        *("b.ipynb", "b-reading.py", "b-examples.csv", "penguins.onnx"),
    ]
    assert json.loads((tmp_path / "b.ipynb").read_text())["nbformat"] == 4


def test_an_edited_file_is_replaced_only_on_request(export, tmp_path, capsys):
    assert export("numpy", "a.py") == export("numpy", "a.py") == 0
    (tmp_path / "a.py").write_text("mine")
    assert export("numpy", "a.py") == 2
    assert "would replace a.py." in capsys.readouterr().err
    assert (tmp_path / "a.py").read_text() == "mine"
    assert export("numpy", "a.py", "--overwrite") == 0
    assert "def backpropagate" in (tmp_path / "a.py").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("onnx", "a.ipynb"), "must end in .onnx"),
        (("numpy", "birds.lab", "--overwrite"), "must end in .py or .ipynb"),
        (("onnx", "a.onnx", "--afresh"), "cannot train afresh"),
        (("pytorch", "torch.py"), "mistake torch.py for a library"),
        (("numpy", "nowhere/a.py"), "could not be exported"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(export, words, cause, tmp_path, capsys):
    assert export(*words) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["birds.lab"]
