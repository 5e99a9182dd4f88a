import pickle

import numpy as np
import pytest

from labapp import limits
from labapp.data.pictures import features
from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.choice import PictureChoice
from labapp.data.split import Fold
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.experiments.folding import FoldRun, run_fold
from labapp.project.experiments.recording import record
from labapp.project.experiments.run_table import differences
from labapp.project.other_data import with_network_of
from labapp.project.picture_edits import collection_of, with_collection, with_same_pictures
from labapp.project.work import Work
from labapp.tasks.scoring import baselines, evaluate
from tests.photographs import photographs
from tests.project.test_picture_templates import trained
from tests.tools.noise import noisy_bands

PHOTO = (64, 64, 3)


def photos(template=None):
    source = noisy_bands(PHOTO, 8, "linear").dataset.source
    return Work.start(source, PictureChoice.proposed(source), template)


def small(rows=12):
    """At a size whose features are quick to find."""
    work = noisy_bands((16, 16, 3), rows, "pretrained")
    return work.edited(work.project.changed(data=work.project.data.changed(size=16)))


def form(work):
    return work.project.graph.has_pretrained, work.dataset.input_shape[0]


def test_without_the_weights_photos_start_from_scratch():
    assert form(photos()) == (False, 32)


def test_with_them_only_photos_start_pretrained(pretrained, monkeypatch):
    assert form(photos()) == (True, 160)
    assert form(noisy_bands((32, 32, 3), 8)) == (False, 32)
    assert form(photos("lenet")) == (False, 32)
    monkeypatch.setattr("labapp.data.pictures.choice.MOST_FOR_PRETRAINED", 7)
    assert form(photos()) == (False, 32)
    monkeypatch.setattr(limits, "PRETRAINED_PICTURES", 7)
    with pytest.raises(LabError, match="many minutes"):
        photos("pretrained")


@pytest.mark.slow
def test_the_size_follows_the_network_and_the_runs_stay_comparable(pretrained):
    work = photos()
    scratch = work.with_template("small-cnn")
    assert (form(scratch), form(scratch.with_template("starter"))) == ((False, 32), (True, 160))
    assert form(with_network_of(work, scratch)) == (False, 32)
    assert form(with_network_of(scratch, work)) == (True, 160)
    assert form(work.with_data(work.project.data.changed(size=16))) == (False, 16)
    assert record(trained(work, 1)).why_not_comparable(record(trained(scratch, 1))) == ""
    assert work.dataset.baseline_width == scratch.dataset.baseline_width


@pytest.mark.parametrize(("drawn", "wanted"), [(True, (False, 32)), (False, (True, 160))])
def test_collected_photos_start_pretrained_and_drawings_do_not(pretrained, drawn, wanted):
    work, random = Work.of_sample("own-pictures"), np.random.default_rng(0)
    for label in (0, 1):
        new = list(random.integers(0, 255, (3, 160, 160, 1), np.uint8))
        work = with_collection(work, collection_of(work).with_added(label, new, drawn=drawn))
    assert (form(work), work.dataset.varies_in_training) == (wanted, drawn)
    assert work.analysis.problems == []


def test_features_are_standardised_once_by_the_training_rows(pretrained):
    work = small()
    X = work.dataset.features(work.dataset.split.train).astype(float)
    done = trained(work, 4, batch_size=3)
    state, variance = done.checkpoint.weights["standardise1"], X.var(axis=0)
    assert np.allclose(state["mean"], X.mean(axis=0))
    assert np.allclose(state["spread"], np.sqrt(variance + variance.mean() / 10 + 1e-8), 1e-4)
    resumed = trained(trained(work, 2, batch_size=3), 2)
    assert np.array_equal(resumed.network().parameters, done.network().parameters)


def test_features_and_pictures_give_the_same_answers(pretrained, tmp_path):
    work = trained(small(), 3)
    lab_file.save(work, tmp_path / "a.lab")
    rows, network = work.dataset.split.held_out, lab_file.load(tmp_path / "a.lab").network()
    from_pictures = network.predict(work.dataset.inputs(rows))
    assert np.allclose(evaluate(work.network(), work.task, rows).values, from_pictures)


@pytest.mark.slow
def test_augmented_pictures_get_features_of_their_own(pretrained):
    work = small()
    varied = work.with_data(work.project.data.changed(augmentation=Augmentation(shift=3)))
    plain, moved = (trained(each, 2).checkpoint.weights for each in (work, varied))
    assert np.array_equal(plain["standardise1"]["mean"], moved["standardise1"]["mean"])
    assert not np.array_equal(plain["dense1"]["W"], moved["dense1"]["W"])


@pytest.mark.slow
def test_another_process_gets_the_features_with_the_pictures(pretrained, monkeypatch):
    work = small(18)
    project = work.project.changed(training=work.project.training.changed(epochs=1))
    run_fold(work.dataset.source, FoldRun(project, Fold(0, 3), 0), lambda _: None)
    sent = pickle.loads(pickle.dumps(work.dataset.source))
    monkeypatch.delattr(features, "_recalled_or_found")
    assert run_fold(sent, FoldRun(project, Fold(1, 3), 0), lambda _: None).scores


@pytest.mark.slow
def test_groceries_scores_85_percent_with_honest_probabilities(real_pretrained):
    work = trained(Work.of_sample("groceries"))
    rows = work.dataset.split.held_out
    said = evaluate(work.network(), work.task, rows)
    assert said.score >= 0.85 > 2 * max(each.score for each in baselines(work.task, rows).values())
    assert said.values.max(axis=1).mean() == pytest.approx(said.score, abs=0.1)


def test_opening_the_pictures_for_editing_changes_no_listed_setting():
    before = photographs("small-cnn")
    after = with_same_pictures(before, collection_of(before))
    assert after.project.data.kept_split
    assert differences(after, [(before.project, "fruit"), (after.project, "fruit")]) == ["", ""]
