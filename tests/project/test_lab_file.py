import errno
import io
import json
import shutil
import zipfile

import numpy as np
import pytest

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.errors import LabError
from labapp.project import editing, lab_file
from labapp.project.predicting import predictions_csv
from labapp.project.work import Work
from labapp.shipped import shipped
from tests.training.runs import assert_same_run, short_run, trained, with_settings


@pytest.fixture
def saved(tmp_path):
    lab_file.save(trained(short_run(), steps=20), tmp_path / "mine.lab")
    return tmp_path / "mine.lab"


def rewrite(path, edit):
    with zipfile.ZipFile(path) as archive:
        described = json.loads(archive.read("project.json"))
        arrays = dict(np.load(io.BytesIO(archive.read("arrays.npz"))))
    edit(described, arrays)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(described))
        with archive.open("arrays.npz", "w") as file:
            np.savez(file, **arrays)


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_a_project_opens_whole_without_its_data_file(target, tmp_path):
    source = tmp_path / "birds.csv"
    shutil.copy(shipped("sample_data", "penguins.csv"), source)
    table = read_table(source)
    work = trained(with_settings(Work.start(table, TableChoice.proposed(table, target)), epochs=2))
    lab_file.save(work, tmp_path / "birds.lab")
    source.unlink()
    opened = lab_file.load(tmp_path / "birds.lab")
    assert opened.project == work.project
    assert predictions_csv(opened, opened.dataset.table) == predictions_csv(work, table)
    assert_same_run(*(trained(with_settings(each, epochs=3)) for each in (work, opened)))


def test_an_unfinished_network_can_be_saved(tmp_path):
    work = short_run().edited(editing.clear(short_run().project))
    lab_file.save(work, tmp_path / "empty.lab")
    opened = lab_file.load(tmp_path / "empty.lab")
    assert (opened.project, opened.checkpoint) == (work.project, None)


def test_a_diverged_run_can_be_saved(tmp_path):
    work = trained(short_run(optimizer="sgd", learning_rate=1e6, l2=1))
    lab_file.save(work, tmp_path / "wild.lab")
    assert work.checkpoint.ending == "diverged"
    assert_same_run(lab_file.load(tmp_path / "wild.lab"), work)


W = "run/weights/dense1/W"
DAMAGE = {
    "no project": lambda d, a: d.pop("project"),
    "format in words": lambda d, a: d.update(format="one"),
    "old runs in words": lambda d, a: d.update(format=1, runs="none"),
    "unknown layer": lambda d, a: d["project"]["graph"]["layers"]["dense1"].update(kind="magic"),
    "loop": lambda d, a: d["project"]["graph"].update(wires=[["dense1", "dense1"]]),
    "unknown sample": lambda d, a: d["project"]["data"].update(sample="unicorns"),
    "unknown column": lambda d, a: d["project"]["data"].update(target="wingspan"),
    "no weights": lambda d, a: a.pop(W),
    "wrong shape": lambda d, a: a.update({W: a[W].T}),
    "not finite": lambda d, a: a.update({W: a[W] * np.nan}),
    "pickled": lambda d, a: a.update({W: a[W].astype(object)}),
    "rows that do not exist": lambda d, a: a.update({"split/train": a["split/train"] + 1000}),
    "one row many times": lambda d, a: a.update({"split/train": a["split/train"] * 0}),
    "held-out rows in training": lambda d, a: a.update({"split/held_out": a["split/train"]}),
    "past the epoch's end": lambda d, a: d["run"].update(position=240),
    "no log of settings": lambda d, a: d["run"].update(changes=[]),
    "log starts late": lambda d, a: d["run"]["changes"][0].__setitem__(0, 99),
    "random state": lambda d, a: d["run"]["streams"].update(SHUFFLE={}),
    "other optimizer": lambda d, a: d["run"]["changes"][0][2].update(optimizer="sgd"),
}


@pytest.mark.parametrize("edit", DAMAGE.values(), ids=DAMAGE)
def test_damaged_contents_are_refused_on_opening(saved, edit):
    rewrite(saved, edit)
    with pytest.raises(LabError, match=r"mine\.lab is damaged|wingspan"):
        lab_file.load(saved)


def test_a_file_cut_short_is_refused(saved):
    whole = saved.read_bytes()
    for length in range(0, len(whole), 301):
        saved.write_bytes(whole[:length])
        with pytest.raises(LabError, match="damaged"):
            lab_file.load(saved)


def test_a_changed_byte_is_noticed_or_harmless(saved):
    whole, work = saved.read_bytes(), lab_file.load(saved)
    for at in [*range(0, len(whole), 211), *range(len(whole) - 140, len(whole), 3)]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            opened = lab_file.load(saved)
        except LabError as error:
            assert "mine.lab" in str(error)
        else:
            assert_same_run(opened, work)


def test_a_newer_file_asks_for_an_update(saved):
    rewrite(saved, lambda described, _: described.update(format=lab_file.FORMAT + 1, novelty=1))
    with pytest.raises(LabError, match="newer Layer Lab"):
        lab_file.load(saved)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(LabError, match="could not be saved: No space left"):
        lab_file.save(short_run(), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
