"""The coach gives no false comfort."""

from dataclasses import replace

import numpy as np
import pytest

from labapp.data.kinds import leaks, proposed
from labapp.data.samples import SAMPLES
from labapp.data.sources import open_source
from labapp.engine.layers import BatchNormalisation, Dense, Dropout
from labapp.project.work import Work
from labapp.tasks import TASKS, Regression
from labapp.tasks.regression import RMSE
from labapp.tasks.scoring import evaluate
from labapp.teaching.coach import fixes, judge
from labapp.teaching.coach.traits import TRAITS
from labapp.teaching.coach.trial import Trial
from labapp.teaching.coach.verdict import Fix
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.lesson_file import read_lesson, shipped_lessons
from tests.teaching.planted import altered, drifting, from_arrays, layers, leaking, run, trained


def evidence(verdict):
    return " ".join(verdict.evidence)


def with_rare_class(distance, rows=1500, share=0.04, **how):
    random = np.random.default_rng(0)
    y = np.arange(rows) < share * rows
    X = random.normal(size=(rows, 3)) + distance * y[:, None]
    return trained(altered(from_arrays(X, y, "linear"), epochs=15, l2=0, learning_rate=0.2, **how))


def test_missed_positives_are_counted_and_class_weights_find_them():
    work = with_rare_class(distance=0.8, class_weights="none")
    said = evaluate(work.network(), work.task, work.dataset.split.held_out)
    positives = said.answers == work.dataset.classes.index("class 1")
    verdict = judge(work)
    assert said.right.mean() > 0.95 and said.score < 0.6 and verdict.fault == "rare class"
    fixed = trained(verdict.fix.applied_to(work))
    assert evaluate(fixed.network(), fixed.task, said.rows).score > 0.7
    assert f"misses {(positives & ~said.right).sum()} of {positives.sum()} " in verdict.headline


def test_a_rare_class_that_is_found_is_no_fault_but_is_still_counted():
    verdict = judge(with_rare_class(distance=2.3))
    assert verdict.is_sound and "of 18 held-out “class 1” rows" in evidence(verdict)


def test_two_held_out_positives_are_too_few_for_a_green_light():
    verdict = judge(with_rare_class(distance=2.3, rows=600, share=0.012))
    assert not verdict.is_sound and "too few held-out rows are “class 1”" in verdict.headline


def test_a_leak_is_named_and_the_lower_score_without_it_is_no_setback():
    work = trained(leaking())
    verdict = judge(work)
    assert verdict.fault == "leakage" and "“x3”" in verdict.evidence[0]
    assert judge(trained(verdict.fix.applied_to(work))).fault != "leakage"
    assert Trial.of(verdict.fix, work) is None


@pytest.mark.parametrize(("template", "why"), [("linear", "too small"), ("starter", "falls too")])
def test_drift_is_not_called_overfitting(template, why):
    verdict = judge(trained(drifting(template)))
    assert (verdict.fault, verdict.fix) == ("drift", None)
    assert why in evidence(verdict) and "“y” averages" in evidence(verdict)


def test_overfitting_in_a_split_in_order_is_not_called_drift():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 10))
    work = from_arrays(X, X[:, 0] + random.normal(size=300), method="order")
    assert judge(trained(altered(work, layers(2, 32), l2=0))).fault == "overfitting"


def test_one_wild_held_out_row_is_not_called_overfitting():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3))
    y = X.sum(axis=1) + 0.3 * random.normal(size=200)
    X[-1], y[-1] = 1.5, -4.5
    verdict = judge(trained(from_arrays(X, y, method="order")))
    assert not verdict.is_sound and "Row 200 alone" in evidence(verdict)


@pytest.mark.parametrize(("share", "why"), [(0, "nothing is held out"), (0.05, "only 17 held-out")])
def test_there_is_no_green_light_without_enough_held_out_rows(share, why):
    table, choice = SAMPLES["penguins"].load()
    work = Work.start(table, choice.changed(split=choice.split.changed(held_out=share)))
    verdict = judge(trained(altered(work, epochs=20)))
    assert (verdict.fault, verdict.is_sound) == (None, False) and why in verdict.headline
    *_, passed, doubted = verdict.evidence
    assert "overfitting" in doubted and "overfitting" not in passed


def test_a_green_light_waits_for_the_end_and_lists_the_checks_that_applied():
    work = run("penguins", epochs=30)()
    trainer = work.trainer()
    trainer.run(until_epoch=29)
    assert not judge(work.at(trainer.checkpoint())).is_sound
    verdict = judge(trained(work))
    assert verdict.is_sound and "overfitting, underfitting, leakage" in evidence(verdict)
    assert "drift" not in evidence(verdict)


def test_weights_spoilt_by_hand_are_not_judged_by_the_old_curves():
    work = trained(run("penguins", epochs=30)())
    weights = work.checkpoint.weights
    negated = weights | {"dense2": {name: -each for name, each in weights["dense2"].items()}}
    assert not judge(work.set_by_hand(negated)).is_sound


def texts(tmp_path, label_of):
    random = np.random.default_rng(0)
    sentences = random.integers(400, size=(200, 8))
    lines = [
        f"{' '.join(f'word{each}' for each in words)} {('dull', 'great')[row % 2]},{label_of(row)}"
        for row, words in enumerate(sentences)
    ]
    (tmp_path / "texts.csv").write_text("\n".join(["text,label", *lines]))
    source, choice = open_source(str(tmp_path / "texts.csv"))
    return Work.start(source, choice or proposed(source))


def test_texts_with_random_labels_are_overfitted(tmp_path):
    labels = np.random.default_rng(1).choice(["bad", "good"], 200)
    assert judge(trained(texts(tmp_path, labels.__getitem__))).fault == "overfitting"


def test_texts_under_a_heavy_penalty_are_not_learnt(tmp_path):
    work = texts(tmp_path, lambda row: "good" if row % 2 else "bad")
    verdict = judge(trained(altered(work, l2=10, epochs=5)))
    assert verdict.fix.label == "Lighten the penalty" and "bag of words" in evidence(verdict)


@pytest.mark.slow
def test_a_few_pictures_are_overfitted():
    assert judge(trained(run("shapes", rows=48)())).fault == "overfitting"


@pytest.mark.slow
def test_a_tagger_that_fails_on_new_names_meets_drift():
    verdict = judge(trained(Work.start(*SAMPLES["names"].load(), "rnn-tagger")))
    assert verdict.fault == "drift" and "held-out words are new" in evidence(verdict)


@pytest.mark.parametrize(
    ("change", "is_worse"),
    [({"l2": 10}, True), ({"l2": 1e-4}, False), ({"learning_rate": 1e6}, True)],
)
def test_a_fix_is_a_setback_only_if_its_finished_run_is_clearly_worse(change, is_worse):
    before = trained(run("penguins", epochs=20)())
    fix = Fix("Try this", fixes.training(**change))
    trial, fixed = Trial.of(fix, before), fix.applied_to(before)
    assert trial.setback(before) is None and trial.setback(fixed) is None
    after = trained(fixed)
    verdict = trial.setback(after)
    assert (verdict is not None) == is_worse
    if is_worse:
        assert verdict.fix.applied_to(after).checkpoint is before.checkpoint


def test_a_tiny_wobbling_loss_under_a_very_rare_class_is_not_divergence():
    random = np.random.default_rng(0)
    work = from_arrays(random.normal(size=(4000, 2)), np.arange(4000) % 200 == 0, "linear")
    work = trained(altered(work, epochs=20, class_weights="none"))
    history = work.checkpoint.history.copy()
    history["train_loss"][1:] = 0.005 + 0.004 * (np.arange(1, len(history)) % 2)
    verdict = judge(work.at(replace(work.checkpoint, history=history)))
    assert verdict.fault == "rare class" and "little or no better" in evidence(verdict)


def test_one_held_out_row_cannot_show_overfitting():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) + 0.5
    verdict = judge(trained(from_arrays(X, np.array([0, 1, 1, 0]))))
    assert (verdict.fault, verdict.is_sound) == (None, False)
    assert "only 1 held-out row" in verdict.headline


def test_a_failure_to_learn_is_named_before_leakage():
    work = trained(altered(leaking(), [Dense(units=1), Dropout(rate=0.95)]))
    assert leaks(work.dataset) and judge(work).fault == "underfitting"


class Unheard(Regression):
    """It inherits the maths, but has a lower-is-better score and no entry in the coach's table."""

    metrics = (RMSE,)


@pytest.mark.parametrize(
    ("how", "fault"),
    [({}, None), ({"l2": 10}, "baseline"), ({"learning_rate": 1e-6}, "small learning rate")],
)
def test_an_unknown_task_is_judged_by_its_own_metric(monkeypatch, how, fault):
    monkeypatch.setitem(TASKS, "regression", Unheard)
    monkeypatch.delitem(TRAITS, Regression)
    verdict = judge(trained(run("penguin-mass", epochs=20, **how)()))
    assert (verdict.fault, verdict.is_sound) == (fault, fault is None)
    assert "rare" not in evidence(verdict) and "R²" not in evidence(verdict)


def test_a_green_light_names_the_layers_whose_weights_it_did_not_check():
    verdict = judge(trained(run("penguins", None, [Dense(), BatchNormalisation()], epochs=30)()))
    assert verdict.is_sound and "not checked in: Batch norm" in evidence(verdict)


def test_pictures_are_not_called_sound_while_the_test_page_shows_a_better_baseline():
    work = Work.of_sample("shapes")
    work = work.edited(work.project.changed(training=work.project.training.changed(epochs=2)))
    verdict = judge(trained(work))
    assert verdict.headline == "The baseline “linear model” does clearly better than the network."


@pytest.mark.parametrize(("rate", "diverges"), [(1.1, False), (1.2, True), (1.25, True)])
def test_a_loss_that_climbs_steadily_is_divergence(rate, diverges):
    start = read_lesson(shipped_lessons()[5]).starting_work(0)
    work = act(act(start, f"set learning rate to {rate}"), "set batch size to All rows")
    assert (judge(trained(work)).fault == "divergence") == diverges
