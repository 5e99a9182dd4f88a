"""Autoencoders, forecasts and several numbers in saved files, experiments, reports and lessons."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.experiments.folding import cross_validate
from labapp.project.experiments.recording import record
from labapp.project.experiments.variables import variables
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.teaching.handouts.blocks import Table
from labapp.teaching.handouts.exercises.dense import DenseExercise
from labapp.teaching.handouts.report import report
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.measures import Measures
from tests.project.every_kind import (
    WITH_VECTORS,
    denoised_pictures,
    forecast,
    reconstructed_rows,
    several_numbers,
    table,
    tagged_sentences,
)
from tests.project.experiments.test_sweeps import swept
from tests.project.test_lab_file import rewrite
from tests.training.runs import trained

pytestmark = pytest.mark.slow
every_task = pytest.mark.parametrize("make", WITH_VECTORS)


def with_typed_example(work):
    chosen = work.dataset.first_example()
    return replace(work, example=work.dataset.typed_example(chosen.raw, chosen.answer))


@every_task
def test_the_chosen_or_typed_example_is_saved(make):
    work = make()
    for saved in (replace(work, example=work.dataset.first_example()), with_typed_example(work)):
        ours, opened = saved.example, lab_file.from_bytes(lab_file.as_bytes(saved), "a").example
        assert (opened.row, opened.answer) == (ours.row, ours.answer)
        np.testing.assert_array_equal(opened.inputs, ours.inputs)


def places_in(value, path):
    yield path
    if isinstance(value, dict | list) and path[-1] != "raw":
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*path, key))


@every_task
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_setting_is_refused_or_harmless(make, tmp_path):
    whole, path = lab_file.as_bytes(with_typed_example(make())), tmp_path / "mine.lab"
    path.write_bytes(whole)
    with zipfile.ZipFile(path) as archive:
        described = json.loads(archive.read("project.json"))
    places = [
        *places_in(described["project"]["data"], ("project", "data")),
        *(place for key in ("encoder", "example") for place in places_in(described[key], (key,))),
    ]
    for place in places:
        for value in (None, 1999, "reconstruction", [1.5, 2, 3]):

            def damage(described, arrays, place=place, value=value):
                for key in place[:-1]:
                    described = described[key]
                described[place[-1]] = value

            path.write_bytes(whole)
            rewrite(path, damage)
            try:
                work = lab_file.load(path)
            except LabError:
                continue
            if work.plan:
                rows = work.dataset.split.held_out
                assert np.isfinite(evaluate(work.network(), work.task, rows).score), place


@pytest.mark.parametrize(
    ("make", "action", "why"),
    [
        (forecast, "set window to 4", ""),
        (forecast, "set horizon to 1", "another horizon"),
        (denoised_pictures, "set input noise to 0.5", "other noise"),
        (denoised_pictures, "set Dense 1 units to 3", ""),
        (reconstructed_rows, "set scaling to none", "other inputs to reconstruct"),
        (table, "set task to reconstruction", "another task"),
        (tagged_sentences, "set entity to PER", "other tags to find"),
        (denoised_pictures, "set task to classification", "another task"),
    ],
)
def test_only_runs_with_the_same_question_are_comparable(make, action, why):
    one, other = (record(trained(each, steps=2)) for each in (make(), act(make(), action)))
    assert one.why_not_comparable(other) == other.why_not_comparable(one) == why


@pytest.mark.parametrize(
    ("make", "title", "is_ranked"),
    [
        (forecast, "Window", True),
        (forecast, "Horizon", False),
        (denoised_pictures, "Input noise", False),
        (denoised_pictures, "Dense 1: units", True),
    ],
)
def test_a_sweep_is_ranked_unless_it_changes_the_question(make, title, is_ranked):
    sweep = swept(make(), title, (1, 3))
    assert all(each.scores and not each.failures for each in sweep.outcomes())
    assert bool(sweep.best()) == is_ranked != ("not comparable" in sweep.conclusion())


def test_noise_is_offered_only_for_reconstruction():
    assert "noise" not in [each.name for each in variables(table().project, table().analysis)]


@every_task
def test_every_fold_has_a_score_and_baselines(make):
    result = cross_validate(make(), 3)
    assert len(result.models) > 2
    assert all(len(result.scores(model, result.metric)) == 3 for model in result.models)


def test_pca_follows_the_code_in_folds_and_lessons():
    works = reconstructed_rows(), act(reconstructed_rows(), "set Dense 1 units to 1")
    wide, narrow = (cross_validate(work, 2).folds[0].scores["PCA"]["mse"] for work in works)
    assert wide < narrow
    wide, narrow = (Measures(work).value("baseline PCA") for work in works)
    assert wide < narrow


@every_task
def test_a_report_and_a_worksheet(make):
    work = trained(make())
    tables = [block for block in report(work, None, None).blocks if isinstance(block, Table)]
    assert ("Scores by output" in str(tables)) == (make in (forecast, several_numbers))
    assert ("Input noise" in str(tables)) == (work.task.name == "reconstruction")
    with pytest.raises(LabError, match=r"too many numbers|not for several"):
        DenseExercise.of(work)
    assert DenseExercise.small_for(work).variant(1).loss > 0


@every_task
def test_a_lesson_measures_the_score_and_the_example(make):
    work = act(act(make(), "choose a training row"), "apply 1 step")
    measures, metric = Measures(work), work.task.metric
    score = evaluate(work.network(), work.task, work.dataset.split.held_out).score
    assert measures.text(f"held-out {metric.label}") == metric.text(score)
    assert measures.text("prediction") and measures.text("example").startswith("row")


def test_a_lesson_types_a_window_and_gets_a_forecast_in_its_units():
    work = Work.of_sample("sunspots")
    for action in ("set window to 3", "type 5000, 5000, 5000", "set true answer to 5001"):
        work = act(work, action)
    measures = Measures(work)
    assert measures.value("prediction") == pytest.approx(5000, abs=50)
    assert measures.value("true answer") == 5001
    assert measures.value("held-out R2") <= 1 < measures.value("held-out RMSE")
