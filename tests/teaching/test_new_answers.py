"""The coach, the templates and the working for forecasts, autoencoders and several targets."""

import re
from datetime import date, timedelta

import numpy as np
import pytest

from labapp.data.kinds import proposed
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.data.tables.reading import read_table
from labapp.engine.layers import GRU, LSTM, RNN, Dense, Flatten, Output, Reshape, Upsample
from labapp.engine.layers.base import Context
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.coach import judge
from labapp.teaching.explainers import explainer_of
from labapp.teaching.stepper.steps import explain, steps_through
from labapp.teaching.trace import trace_of
from tests.teaching.planted import alarms, altered, from_arrays, loaded, trained
from tests.ui.test_look_inside import retyped

slow = pytest.mark.slow


def with_data(work, **changes):
    return work.with_data(work.project.data.changed(**changes))


def series(values, folder):
    days = (date(2020, 1, 1) + timedelta(day) for day in range(len(values)))
    lines = (f"{day},{value:.4f}" for day, value in zip(days, values, strict=True))
    (path := folder / "prices.csv").write_text("\n".join(["date,price", *lines]))
    table = read_table(path)
    return Work.start(table, proposed(table))


def rebuilding(sample="penguins", **changes):
    table, choice = loaded(sample)
    return Work.start(table, choice.reconstructing(table).changed(**changes), "autoencoder")


def pictures(height, width, channels, template="conv-autoencoder", noise=0):
    pixels = np.random.default_rng(0).integers(0, 256, (12, height, width, channels), np.uint8)
    source = Pictures(name="dots", pixels=pixels, labels=np.full(12, -1), classes=())
    choice = PictureChoice(colour=channels == 3, task="reconstruction", noise=noise)
    return Work.start(source, choice, template)


def two_targets(is_noise=False):
    X = np.random.default_rng(0).normal(size=(400, 4))
    X[:, 3] = 50 + 9 * (X[:, 3] if is_noise else X[:, 0] - X[:, 1] + X[:, 3] / 3)
    work = from_arrays(X, X[:, :3].sum(axis=1) + np.random.default_rng(1).normal(size=400) / 2)
    return work.with_data(work.project.data.with_targets(work.dataset.table, ["y", "x3"]))


def with_cross_entropy(work):
    graph = work.project.graph.with_layer("output", Output(function="sigmoid"))
    return work.edited(work.project.with_graph(graph))


def sunspots(*hidden, **changes):
    return altered(with_data(Work.of_sample("sunspots"), **changes), hidden or None)


EXPLAINED = {
    "changes": lambda: sunspots(horizon=3),
    "levels": lambda: sunspots(GRU(units=3, gives="last"), as_changes=False),
    "logarithms": lambda: sunspots(log_target=True),
    "every step": lambda: sunspots(RNN(units=2), Flatten()),
    "lstm": lambda: sunspots(LSTM(units=2, gives="last"), window=4),
    "columns": lambda: rebuilding(noise=0.3),
    "pixels": lambda: with_cross_entropy(pictures(5, 4, 1, "autoencoder", noise=0.2)),
    "maps": lambda: pictures(9, 11, 3),
    "targets": two_targets,
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name == "changes" else slow) for name in EXPLAINED]
)
def test_the_working_adds_up_and_the_gradients_are_the_slopes(name):
    work = EXPLAINED[name]()
    trace = trace_of(work, work.dataset.example(int(work.dataset.split.train[5]))).at(2)
    checked = 0
    for step in steps_through(trace):
        here = explainer_of(trace, step.layer_id or trace.weighted[0])
        first = here.fitted(here.first_focus())
        for focus in (first, first._replace(unit=here.value().size - 1)):
            shown = explain(trace, step, focus)
            assert not re.search(r"\b(word|sentence|probability)", shown.title + shown.words)
            for worked_out, result in retyped(shown.lines):
                assert worked_out == pytest.approx(result, rel=3e-3, abs=1e-3), shown.title
                checked += 1
            if step.kind == "gradients":
                parameter = here.parameter(focus)
                rise = trace.nudged(parameter, 1e-6).loss - trace.nudged(parameter, -1e-6).loss
                slope = parameter.value_in(trace.gradients)
                assert rise / 2e-6 == pytest.approx(slope, abs=1e-5)
    assert checked > 15


@slow
def test_reshape_and_upsample_agree_with_pytorch():
    torch, random = pytest.importorskip("torch"), np.random.default_rng(0)
    X, upstream = random.normal(size=(2, 24)), random.normal(size=(2, 9, 12, 2))
    maps, from_maps = Reshape(channels=2, height=3).forward({}, [X], Context())
    Z, from_large = Upsample(factor=3).forward({}, [maps], Context())
    given = torch.tensor(X, requires_grad=True)
    theirs = given.reshape(2, 3, 4, 2).permute(0, 3, 1, 2)
    theirs = torch.nn.functional.interpolate(theirs, scale_factor=3).permute(0, 2, 3, 1)
    theirs.backward(torch.tensor(upstream))
    assert np.allclose(Z, theirs.detach())
    assert np.allclose(from_maps(from_large(upstream, {})[0], {})[0], given.grad)


@slow
def test_the_convolutional_autoencoder_rebuilds_any_size_that_it_accepts():
    for size in [(4, 4, 1), (5, 5, 3), (27, 27, 1), (28, 30, 3), (13, 47, 1), (4, 40, 1)]:
        assert pictures(*size).analysis.plan()[-1].shape[0] == np.prod(size)
    with pytest.raises(LabError, match="Set Size"):
        pictures(8, 9, 1)


@slow
@pytest.mark.parametrize(
    "make",
    [sunspots, lambda: Work.of_sample("co2"), rebuilding, lambda: rebuilding("iris"), two_targets],
)
def test_a_default_run_is_called_healthy(make):
    assert alarms(make(), looks=10) == set()
    assert judge(trained(make())).is_sound


@slow
@pytest.mark.parametrize("seed", range(4))
def test_a_random_walk_is_called_one(tmp_path, seed):
    walk = 100 + np.random.default_rng(seed).normal(size=600).cumsum()
    verdict = judge(trained(series(walk, tmp_path)))
    assert "no better than “same as last”" in verdict.headline
    assert "random walk" in verdict.evidence[0] and verdict.fix is None


@slow
def test_a_rising_series_needs_its_changes_predicted():
    work = trained(with_data(Work.of_sample("co2"), as_changes=False))
    verdict = judge(work)
    assert verdict.fault == "out of range" and "R²" not in " ".join(verdict.evidence)
    assert judge(trained(verdict.fix.applied_to(work))).is_sound


def test_only_a_denoiser_may_have_no_narrow_layer():
    wide = altered(rebuilding(), [Dense(units=16)])
    verdict = judge(wide)
    assert verdict.fault == "no bottleneck" and judge(verdict.fix.applied_to(wide)) is None
    assert judge(with_data(wide, noise=0.3)) is None


@slow
def test_a_linear_autoencoder_is_level_with_pca():
    verdict = judge(trained(altered(rebuilding(), [Dense(units=2, activation="none")])))
    assert verdict.fault is None and "no better than PCA" in verdict.headline


@slow
def test_the_poorly_predicted_target_is_named():
    verdict = judge(trained(two_targets(is_noise=True)))
    assert verdict.fault == "poor target" and verdict.headline.startswith("“x3”")
