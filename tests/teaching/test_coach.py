from dataclasses import replace

import numpy as np
import pytest

from labapp.engine.graph import Graph
from labapp.engine.layers import Basis, Dense
from labapp.teaching.coach import judge
from labapp.teaching.coach.traits import scored_baselines
from labapp.teaching.coach.verdict import Steady, Verdict
from tests.teaching.planted import HEALTHY, PLANTED, alarms, fault_of, outcome, run, trained

WAYS = [(fault, way) for fault, ways in PLANTED.items() for way in ways]
BEFORE_TRAINING = ["unscaled inputs", "identical weights", "no activation", "vanishing gradients"]


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_named_and_its_fix_helps(fault):
    first_way = next(iter(PLANTED[fault].values()))
    assert outcome(first_way()) == (fault, True)


@pytest.mark.parametrize(("fault", "way"), [each for each in WAYS if each[0] in BEFORE_TRAINING])
def test_a_fault_in_the_design_is_named_before_training_and_its_fix_removes_it(fault, way):
    work = PLANTED[fault][way]()
    verdict = judge(work)
    assert verdict.fault == fault
    assert judge(verdict.fix.applied_to(work)) is None


@pytest.mark.parametrize("name", ["penguins, tiny", "penguin-mass, starter", "spirals, bends"])
def test_a_healthy_run_raises_no_alarm(name):
    assert not alarms(HEALTHY[name](), looks=20)


def test_unscaled_inputs_are_blamed_for_the_divergence_that_they_cause():
    work = trained(run("penguin-mass", "linear", data={"scaling": "none"}, optimizer="sgd")())
    assert work.checkpoint.ending == "diverged"
    assert fault_of(work) == "unscaled inputs"


def test_small_numbers_need_no_scaling():
    assert judge(run("moons", data={"scaling": "none"})()) is None


def test_the_held_out_curve_has_no_say_in_the_fix_for_overfitting():
    work = trained(next(iter(PLANTED["overfitting"].values()))())
    history = work.checkpoint.history.copy()
    history["held_out_loss"][len(history) // 2] = 0
    other = work.at(replace(work.checkpoint, history=history))
    first, second = judge(work), judge(other)
    assert first.fault == second.fault == "overfitting" and first.evidence != second.evidence
    assert first.fix.change(work.project) == second.fix.change(work.project)


def test_a_wide_gap_is_overfitting_even_if_the_held_out_loss_has_hardly_risen():
    work = trained(run("penguins", epochs=20)())
    history = work.checkpoint.history.copy()
    history["held_out_loss"] = 0.8 + 0.001 * history["epoch"]
    for gap, fault in ((0.05, None), (0.2, "overfitting")):
        history["held_out_score"] = history["train_score"] - gap
        assert fault_of(work.at(replace(work.checkpoint, history=history))) == fault


def test_baselines_are_fitted_once_per_data_set():
    work = run("iris")()
    assert scored_baselines(work.task) is scored_baselines(work.task)


def test_nothing_is_said_without_a_network_or_without_rows():
    work = run("penguins", data={"scaling": "none"})()
    assert judge(work.edited(work.project.changed(graph=Graph.chain()))) is None
    work.dataset.split = replace(work.dataset.split, train=np.zeros(0, int))
    assert judge(work) is None


@pytest.mark.parametrize("switch", [{"frozen": True}, {"off": tuple(range(7))}])
def test_a_network_that_is_held_back_on_purpose_is_left_in_peace(switch):
    hidden = [Dense(**switch)]
    assert not alarms(run("spirals", hidden=hidden, epochs=10)(), looks=3)


def test_basis_functions_count_as_an_activation():
    assert judge(run("circles", hidden=[Dense(activation="none"), Basis()])()) is None


def test_a_verdict_that_comes_and_goes_is_never_shown():
    well, ill = Verdict(None, "Well.", ()), Verdict("overfitting", "Ill.", ())
    steady, shown = Steady(), []
    for look, verdict in enumerate([well, ill, ill, well, ill, well, ill, ill, ill, ill]):
        steady.hear(verdict, seconds=look / 2)
        shown.append(steady.verdict)
    assert shown == [well] * 9 + [ill]


@pytest.mark.slow
@pytest.mark.parametrize("fault", PLANTED)
def test_each_fault_is_named_and_helped_in_nine_runs_of_ten(fault):
    results = [outcome(make(seed)) for make in PLANTED[fault].values() for seed in range(10)]
    assert results.count((fault, True)) >= 0.9 * len(results)


@pytest.mark.slow
def test_nineteen_healthy_runs_in_twenty_raise_no_alarm():
    quiet = [not alarms(make(seed), looks=10) for make in HEALTHY.values() for seed in range(10)]
    assert np.mean(quiet) >= 0.95
