"""Saved projects and the pretrained weights."""

import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from labapp import parallel, pretrained_file
from labapp.pretrained_file import NAME
from labapp.project import lab_file
from labapp.project.experiments.recording import record
from labapp.project.waiting import woken
from labapp.project.work import Work
from labapp.ui.files.drafts import Drafts, Unsaved, abandoned_drafts
from tests.photographs import forget_weights, photographs, trained, weights_seen


def copies(path):
    return path.read_bytes().count(pretrained_file.contents()[:1000])


def test_one_copy_serves_the_network_a_run_or_a_step(pretrained, tmp_path):
    work, path = trained(photographs()), tmp_path / "a.lab"
    plain, evidence = Work.of_sample(), lab_file.as_bytes(work.as_evidence())
    journal = plain.journal.with_evidence(0, evidence).with_evidence(1, evidence)
    lab_file.save(plain, path)
    assert copies(path) == 0
    recorded = replace(plain, runs=plain.runs.with_latest(record(work)))
    for each in (work, recorded, replace(plain, journal=journal)):
        lab_file.save(each, path)
        assert copies(path) == 1
        forget_weights()
        lab_file.load(path)
        assert lab_file.from_bytes(evidence, "a step").checkpoint.step == work.checkpoint.step


def test_trained_layers_outlast_damage_and_a_save_without_weights(pretrained, tmp_path):
    work, path, weights = trained(photographs()), tmp_path / "a.lab", pretrained.read_bytes()
    lab_file.save(work, path)
    path.write_bytes(path.read_bytes().replace(weights[:1000], bytes(1000)))
    forget_weights()
    lab_file.save(lab_file.load(path), path)
    opened = lab_file.load(path)
    assert opened.checkpoint is None and "not on this computer" in opened.analysis.obstacle.message
    assert woken(opened, opened.runs) is opened
    reseeded = opened.edited(opened.project.changed(seed=5))
    pretrained_file.hold(weights)
    assert woken(reseeded, opened.runs).checkpoint.step == 0
    for again in (woken(opened, opened.runs), lab_file.load(path)):
        assert again.checkpoint.step == work.checkpoint.step > 0
        np.testing.assert_equal(again.checkpoint.weights, work.checkpoint.weights)


@pytest.mark.slow
def test_autosave_writes_the_weights_once(pretrained, tmp_path, monkeypatch, qapp):
    monkeypatch.setattr("labapp.ui.files.own_folders.writable_folder", lambda _: tmp_path)
    monkeypatch.setattr("labapp.ui.files.drafts.own_folders", lambda _: [tmp_path])
    drafts, plain = Drafts(), photographs("small-cnn")
    fresh = plain.with_template("pretrained")
    for work in (plain, fresh, last := trained(fresh)):
        drafts.match({"open": Unsaved(work, None)})
    (latest,) = tmp_path.glob("*/latest.zip")
    with zipfile.ZipFile(latest) as archive:
        assert NAME not in archive.namelist()
    drafts._held["open"].release()  # as a crash does
    forget_weights()
    (draft,) = abandoned_drafts()
    assert draft.read().checkpoint.step == last.checkpoint.step
    draft.delete()


@pytest.mark.slow
def test_other_processes_get_weights_that_are_in_no_folder(random_weights, monkeypatch):
    pretrained_file.hold(random_weights)
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "spare_cores", lambda: 2)
    for process, is_here in parallel.Tasks(weights_seen, range(2)).run(lambda _: None):
        assert process != os.getpid() and is_here
