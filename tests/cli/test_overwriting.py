import json
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from labapp.project import lab_file
from labapp.project.journal import Journal, Record
from labapp.training.trainer import Trainer
from tests.cli.test_commands import labapp as labapp
from tests.teaching.test_lesson_files import SMALL
from tests.training.runs import assert_same_run

TRAIN, PREDICT = "train birds.csv --epochs 1", "predict one.lab penguins"
CHECK = "check small.lesson ."


@pytest.fixture(autouse=True)
def files(labapp):
    Path("small.lesson").write_text(SMALL)
    Path("guesses.csv").write_text("height,prediction\n1,2\n")
    Path("graded.csv").write_text("file,student,grade\na.lab,Student A,1\n")
    Path("notes.lab").write_text("not a project")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (TRAIN, "one.lab"),
        (TRAIN, "notes.lab"),
        (PREDICT, "birds.csv"),
        (PREDICT, "guesses.csv"),
        (CHECK, "birds.csv"),
        (CHECK, "graded.csv"),
    ],
)
def test_other_files_are_replaced_only_with_overwrite(labapp, line, name):
    before = Path(name).read_bytes()
    status, out, err = labapp(f"{line} --out {name}")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert "--overwrite" in err and Path(name).read_bytes() == before
    assert labapp(f"{line} --out {name} --overwrite")[0] == 0
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize(
    "line", [f"{TRAIN} --out a.lab", *(f"{e} --out a.csv" for e in (PREDICT, CHECK))]
)
def test_a_command_replaces_what_it_wrote_before(labapp, line):
    assert [labapp(line)[0] for _ in range(2)] == [0, 0]


def test_predictions_never_take_a_project_by_accident(labapp):
    labapp(f"{TRAIN} --out two.lab")
    assert labapp(f"{PREDICT} --out two.lab")[0] == 2
    assert labapp(f"{PREDICT} --out ./one.lab --overwrite")[0] == 2
    assert lab_file.load(Path("one.lab")).checkpoint and lab_file.load(Path("two.lab")).checkpoint


def test_a_project_saved_from_the_window_is_replaced_only_if_it_is_the_one_given(labapp):
    path, journal = Path("one.lab"), Journal(Record(student="Student A"))
    lab_file.save(replace(lab_file.load(path), journal=journal), path)
    assert labapp("train penguins --epochs 2 --out one.lab")[0] == 2
    assert labapp("train one.lab --epochs 2 --out ./one.lab")[0] == 0
    opened = lab_file.load(path)
    assert (opened.checkpoint.epoch, opened.journal.record.student) == (2, "Student A")


@pytest.mark.parametrize(
    ("line", "suffix", "work"),
    [
        (TRAIN, ".lab", "train._prepare"),
        (PREDICT, ".csv", "predict.predictions_csv"),
        (CHECK, ".csv", "check.marks_csv"),
    ],
)
@pytest.mark.parametrize(
    "stem", ["folder", "locked", "nowhere/a", "long" * 100], ids=lambda s: s[:6]
)
def test_an_out_that_cannot_be_written_is_refused_first(
    labapp, monkeypatch, line, suffix, work, stem
):
    Path("folder" + suffix).mkdir()
    Path("locked" + suffix).touch(0o444)
    monkeypatch.setattr(f"labapp.cli.{work}", lambda *_: pytest.fail("the work started"))
    status, _, err = labapp(f"{line} --out {stem}{suffix} --overwrite")
    assert (status, len(err.splitlines())) == (2, 1)


def test_export_spares_a_read_only_file(labapp):
    Path("a.py").touch(0o444)
    status, _, err = labapp("export one.lab --to numpy --out a.py --overwrite")
    assert (status, Path("a.py").read_text()) == (2, "") and "read-only" in err


def test_ctrl_c_saves_a_run_that_resumes_bit_for_bit(labapp, monkeypatch):
    line, end_epoch = "train penguins --epochs 30 --optimizer adam", Trainer._end_epoch

    def interrupted(trainer):
        signal.raise_signal(signal.SIGINT)
        end_epoch(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_end_epoch", interrupted)
        status, out, err = labapp(f"{line} --out part.lab")
    assert (status, out) == (130, "") and "saved part.lab" in err
    assert 0 < lab_file.load(Path("part.lab")).checkpoint.epoch < 30
    labapp("train part.lab --resume --out part.lab")
    labapp(f"{line} --out whole.lab")
    assert_same_run(*(lab_file.load(Path(name)) for name in ("part.lab", "whole.lab")))


def test_leakage_and_the_coach_are_in_the_notes_and_leakage_is_beside_the_score(labapp):
    rows = (f"{n * 37 % 101},{n % 2 + n / 1000},{'ab'[n % 2]}\n" for n in range(200))
    Path("leaky.csv").write_text("x,giveaway,kind\n" + "".join(rows))
    _, out, err = labapp("train leaky.csv --target kind --epochs 2 --json")
    notes = json.loads(out)["notes"]
    assert notes == err.splitlines() and len(set(notes)) == len(notes)
    assert any("giveaway" in note for note in notes)
    assert (
        "Leakage may make this too good: “giveaway”"
        in labapp("train leaky.csv --target kind --epochs 2")[1]
    )
    _, out, _ = labapp("train penguins --learning-rate 0.000001 --json")
    assert json.loads(out)["notes"][-1].startswith("Coach: ")
