import csv
import io
import json
import re

import numpy as np
import pytest

from labapp.cli.main import main
from labapp.project import lab_file
from labapp.project.work import Work
from tests.tools.small_files import STORY

OTHER = 'The "miller" said, a = b - c @\n\n\tand went home.\n'


def run(capsys, *words, status=0):
    assert main([*map(str, words)]) == status
    return capsys.readouterr()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    (folder / "story.txt").write_text(STORY)
    (folder / "other.txt").write_text(OTHER)
    words = ["train", folder / "story.txt", "--template", "bigram", "--out", folder / "w.lab"]
    assert main([*map(str, words)]) == 0
    return folder


def test_inspect_counts_the_tokens(capsys, folder):
    found = json.loads(run(capsys, "inspect", folder / "story.txt", "--json").out)
    assert (found["kind"], found["task"], found["tokens"]) == ("text", "next-character", len(STORY))
    out = run(capsys, "inspect", folder / "other.txt", "--task", "next-word").out
    assert "a text of 3 lines, with 19 words" in out


def test_predict_gives_back_every_token_and_scores_as_train_does(capsys, folder):
    out, err = run(capsys, "predict", folder / "w.lab", folder / "other.txt")
    rows = list(csv.DictReader(io.StringIO(out)))
    assert "".join(row["token"] for row in rows) == OTHER
    assert [int(row["position"]) for row in rows] == list(range(1, len(OTHER) + 1))
    loss = -np.log([float(row["probability"]) for row in rows]).mean()
    assert float(re.search(r"loss (\d\.\d+)", err)[1]) == pytest.approx(loss, abs=0.01)
    assert "fair test" not in err
    assert "fair test" in run(capsys, "predict", folder / "w.lab", folder / "story.txt").err

    both = "train", folder / "story.txt", "--held-out", folder / "other.txt", "--template", "bigram"
    run(capsys, *both, "--out", folder / "both.lab")
    trained = json.loads(run(capsys, "train", folder / "both.lab", "--resume", "--json").out)
    rows = csv.DictReader(
        io.StringIO(run(capsys, "predict", folder / "both.lab", folder / "other.txt").out)
    )
    loss = -np.log([float(row["probability"]) for row in rows]).mean()
    assert trained["metrics"]["loss"] == pytest.approx(loss, rel=1e-4)
    assert {"bigram", "5_gram"} <= set(trained["baselines"])


def test_words_can_be_cross_validated(capsys, folder):
    words = "--task", "next-word", "--template", "bigram", "--epochs", 1, "--folds", 2, "--json"
    folds = json.loads(run(capsys, "train", folder / "story.txt", *words).out)["folds"]
    assert len(folds) == 2 and all(fold["perplexity"] > 1 for fold in folds)


def test_generate_writes_the_same_for_the_same_seed(capsys, folder):
    words = "generate", folder / "w.lab", "--prompt", "The §", "--length", 40, "--seed"
    first, again, other = (run(capsys, *words, seed) for seed in (1, 1, 2))
    assert first == again != other and "“§”" in first.err
    assert first.out.startswith("The §") and len(first.out) == 45


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("generate birds.lab", "not trained on a text"),
        ("generate w.lab --temperature -1", "(?i)temperature"),
        ("generate w.lab --length -1", "--length"),
        ("predict w.lab other.txt --submission", "submission"),
        ("train penguins --task next-word", "is for a text"),
        ("train story.txt --target 2", "read as a text"),
    ],
)
def test_what_does_not_fit_is_refused(capsys, folder, monkeypatch, words, cause):
    monkeypatch.chdir(folder)
    if "birds" in words:
        lab_file.save(Work.of_sample(), folder / "birds.lab")
    assert re.search(cause, run(capsys, *words.split(), status=2).err)
