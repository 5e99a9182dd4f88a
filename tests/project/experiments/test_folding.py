import json
from dataclasses import replace

import numpy as np
import pytest

from labapp import parallel
from labapp.cli.main import main
from labapp.data.kinds import proposed
from labapp.data.sources import read_source
from labapp.data.split import Fold
from labapp.project import lab_file
from labapp.project.experiments.folding import (
    FoldRun,
    cross_validate,
    current_among,
    fold_split,
    fold_work,
)
from labapp.project.experiments.recording import record
from labapp.project.experiments.run_table import run_table, runs_csv
from labapp.project.work import Work
from tests.project import every_kind
from tests.project.experiments.test_sweeps import short, swept
from tests.training.runs import trained, with_settings


def numbers(folder, changed):
    lines = ["size,soil,crop"]
    for row, (size, crop) in enumerate(np.random.default_rng(0).normal(size=(60, 2))):
        usual = f"{size if row > 2 else ''},{'abc'[row % 3]},{crop}"
        lines.append(f"{size + 50},new,{crop + 3}" if row in changed else usual)
    (folder / "farm.csv").write_text("\n".join(lines))
    return read_source(folder / "farm.csv")


def texts(folder, changed):
    words = ("quite new words" if row in changed else "it is as usual" for row in range(60))
    lines = [f"{text} on day {row},{'ab'[row % 2]}" for row, text in enumerate(words)]
    (folder / "notes.csv").write_text("\n".join(["text,label", *lines]))
    return read_source(folder / "notes.csv")


def pictures(_, changed):
    source = every_kind.pictures().dataset.source
    pixels = source.pixels.copy()
    pixels[changed] = 255 - pixels[changed]
    return replace(source, pixels=pixels)


@pytest.mark.parametrize("make", [numbers, texts, pictures])
def test_a_folds_own_rows_fit_nothing(make, tmp_path):
    source = make(tmp_path, [])
    project = with_settings(Work.start(source, proposed(source)), epochs=2, patience=1).project

    def fitted(changed, fold):
        source = make(tmp_path, changed)
        split = fold_split(source, project, fold)
        assert len(split.validation)
        work = trained(fold_work(source, FoldRun(project, fold, 0), split))
        return split, (work.dataset.encoder, work.network().parameters.tobytes())

    for fold in (Fold(0, 2), Fold(1, 2)):
        split, usual = fitted([], fold)
        assert fitted(split.held_out, fold)[1] == usual
    assert fitted(split.train, fold)[1] != usual


def test_the_command_reports_folds_and_saves_them(tmp_path, capsys):
    out = tmp_path / "mass.lab"
    command = ["train", "penguin-mass", "--epochs", "2", "--folds"]
    assert main([*command, "3", "--json", "--out", str(out)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [fold.keys() for fold in printed["folds"]] == [printed["metrics"].keys()] * 3
    work = lab_file.load(out)
    (result,) = current_among(work.runs.cross_validations, work)
    assert [fold.loss for fold in result.folds] == [fold["loss"] for fold in printed["folds"]]
    assert len(result.csv().splitlines()) == 1 + 3 * len(result.models)
    assert not current_among([result], with_settings(work, epochs=3))

    assert main([*command, "3"]) == 0
    assert result.summary("network", result.metrics[1]) in capsys.readouterr().out
    for count, message in (("1", "at least 2"), ("999", "too few for 999 folds")):
        assert main([*command, count]) == 2
        assert message in capsys.readouterr().err


def test_a_fold_that_diverges_is_named():
    result = cross_validate(short(learning_rate=1e6), 2)
    assert result.conclusion(result.metric) == "No score for folds 1 and 2: Training diverged."


def test_the_table_of_runs_has_the_other_scores():
    run = record(trained(short("penguin-mass")))
    run = run.scored(run.scoring())
    headings, cells = run_table([run]).texts()
    assert headings.index("MAE") - headings.index("RMSE") in (-1, 1)
    assert cells[headings.index("MAE")] != "–"
    assert str(run.facts.other_scores["mae"]) in runs_csv([run])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["table", "pictures", "tagged_sentences", "sentence_classes"])
def test_processes_give_the_same_bits(kind, monkeypatch):
    work = getattr(every_kind, kind)()

    def results():
        return cross_validate(work, 3), swept(work, "Learning rate", (0.01, 0.1), 1, 3)

    monkeypatch.setattr(parallel, "spare_cores", lambda: 0)
    in_turn = results()
    assert not any(fold.failure for fold in in_turn[0].folds)

    def never_here(self, may_stop):
        assert may_stop, "a process failed"

    monkeypatch.setattr(parallel, "spare_cores", lambda: 2)
    monkeypatch.setattr(parallel.Tasks, "_run_in_turn", never_here)
    assert results() == in_turn
