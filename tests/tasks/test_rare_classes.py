from dataclasses import replace

import numpy as np
import pytest

from labapp.engine.losses import LOSSES
from labapp.project import lab_file
from labapp.project.experiments.final_scores import final_score, revealed
from labapp.project.experiments.recording import record, restored
from labapp.project.other_data import with_network_of
from labapp.project.predicting import predictions_csv
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.class_scores import BALANCED_ACCURACY, F1
from labapp.tasks.ranking import AUC, AVERAGE_PRECISION, Ranking
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.coach import judge
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.trace import trace_of
from labapp.training.health import mean_gradients
from tests.tasks.rare import edited, rare_work, trained


def said(work, answers, values):
    task, answers, values = work.task, np.array(answers), np.array(values)
    values = np.column_stack([1 - values, values]) if values.ndim == 1 else values
    return Predictions(task, np.arange(len(answers)), answers, values, task.guesses(values))


def held_out(work):
    return evaluate(work.network(), work.task, work.dataset.split.held_out)


def test_scores_worked_by_hand_with_a_tie():
    result = said(rare_work(), [1, 1, 0, 0, 0], [0.9, 0.4, 0.4, 0.7, 0.1])
    assert AUC.value(result) == pytest.approx((3 + 1.5) / 6)
    assert AVERAGE_PRECISION.value(result) == pytest.approx((1 + 2 / 4) / 2)
    assert BALANCED_ACCURACY.value(result) == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert F1.value(result) == 0.5
    assert Ranking.of(result).best_threshold("f1") == 0.8
    lower = result.decided_by(result.task.with_policy(threshold=0.4))
    assert lower.guesses.tolist() == [1, 1, 1, 1, 0]


def test_one_class_alone_has_no_auc():
    result = said(rare_work(), [0] * 9, np.linspace(0, 1, 9))
    assert np.isnan(result.estimate(AUC)).all() and np.isnan(AVERAGE_PRECISION.value(result))


@pytest.mark.parametrize("metric", [BALANCED_ACCURACY, F1, AUC, AVERAGE_PRECISION])
def test_copies_of_a_row_do_not_narrow_a_range(metric, monkeypatch):
    work, random = rare_work(), np.random.default_rng(0)
    monkeypatch.setattr(work.dataset, "groups", lambda rows: rows % 500)
    answers = (np.arange(500) % 5 == 0).astype(int)
    scores = 0.3 * answers + 0.7 * random.random(500)
    once = said(work, answers, scores).estimate(metric)
    often = said(work, np.tile(answers, 9), np.tile(scores, 9)).estimate(metric)
    assert once.low < once.value < once.high and often == pytest.approx(once, abs=0.015)


def test_five_rare_rows_all_found_leave_doubt():
    answers = [1] * 5 + [0] * 200
    assert said(rare_work(), answers, np.array(answers, float)).estimate().low < 0.8


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.1, 0.9), (0.85, 0.1, 0.05)])
def test_guessing_cannot_win_and_the_defaults_do_not_guess(shares):
    work = trained(rare_work(1500, shares))
    guess, *_, linear = baselines(work.task, work.dataset.split.held_out).values()
    assert work.task.metric is BALANCED_ACCURACY and guess.score == pytest.approx(1 / len(shares))
    assert min(held_out(work).score, linear.score) > guess.score + 0.2
    assert work.checkpoint.history["held_out_score"][-1] == held_out(work).score
    T, weights = work.task.targets(work.dataset.split.train)
    assert np.bincount(T, weights) == pytest.approx(len(T) / len(shares))
    assert Measures(work).value("held-out accuracy") == held_out(work).right.mean()
    assert Measures(work).value("baseline commonest class") == guess.right.mean()


def test_a_run_that_was_scored_by_accuracy_stays_so():
    work = rare_work(class_weights="none")
    old = trained(replace(work, project=work.project.changed(balances_score=False)))
    opened = edited(lab_file.from_bytes(lab_file.as_bytes(old), "old"), positions={})
    for each in (opened, restored(record(opened), opened.dataset)):
        assert each.task.metric.key == "accuracy"
        assert each.checkpoint.history["held_out_score"][-1] == held_out(each).right.mean()


def test_another_target_brings_its_own_headline_and_class_weights():
    work = edited(Work.of_sample("machine-failures").with_template("tiny"), threshold=0.3)
    other = work.with_data(work.project.data.changed(target="Type", features=("Torque [Nm]",)))
    assert work.project.policy[:3] == (True, True, 0.3)
    assert other.project.policy[:3] == (False, False, 0.5)
    assert with_network_of(rare_work(), other).project.policy[:3] == (True, True, 0.5)


def test_a_threshold_stays_with_its_weights():
    plain = trained(rare_work())
    work = edited(plain, threshold=0.8)
    assert work.checkpoint is plain.checkpoint and work.run_id == plain.run_id
    opened = lab_file.from_bytes(lab_file.as_bytes(work), "saved")
    kept = opened, restored(record(work), work.dataset), work.rewound(work.timeline.checkpoints[0])
    assert [each.project.threshold for each in kept] == [0.8] * 3
    assert [w.project.threshold for w in (work.reset(), work.with_template("tiny"))] == [0.5] * 2
    rows = [line.split(",") for line in predictions_csv(opened, work.dataset.source)[0].split()[1:]]
    assert all((row[-3] == "b") == (float(row[-1]) >= 0.8) for row in rows)
    assert any(0.5 < float(row[-1]) < 0.8 for row in rows)
    log = work.runs.with_final_score(final_score(work, "", ""))
    assert revealed(work, log) and not revealed(plain, log)


def test_class_weights_that_change_in_a_run_apply_from_that_step():
    work = rare_work(class_weights="none")
    trainer = work.trainer()
    trainer.run(7)
    paused = work.advanced(trainer.checkpoint())
    weighted = work.project.training.changed(class_weights="balanced")
    trainer.change(weighted)
    trainer.run()
    resumed = trained(edited(paused, training=weighted)).network().parameters
    assert (resumed == trainer.network.parameters).all()
    assert (resumed != trained(work).network().parameters).any()


@pytest.mark.slow
@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.2, 0.8), (0.7, 0.2, 0.06, 0.04)])
def test_metrics_and_curves_agree_with_scikit_learn(shares, decimals):
    metrics = pytest.importorskip("sklearn.metrics")
    work, random = rare_work(3000, shares), np.random.default_rng(1)
    answers = random.choice(len(shares), 3000, p=shares)
    values = random.dirichlet(np.ones(len(shares)), 3000) + 0.3 * np.eye(len(shares))[answers]
    result, rare = said(work, answers, (values / 1.3).round(decimals)), int(np.argmin(shares))
    expected = {
        "accuracy": metrics.accuracy_score(answers, result.guesses),
        "balanced_accuracy": metrics.balanced_accuracy_score(answers, result.guesses),
        "f1": metrics.f1_score(answers, result.guesses, average="macro"),
    }
    if len(shares) == 2:
        given = answers == rare, result.values[:, rare]
        expected["f1"] = metrics.f1_score(answers, result.guesses, pos_label=rare)
        expected["auc"] = metrics.roc_auc_score(*given)
        expected["average_precision"] = metrics.average_precision_score(*given)
        ranking, roc = Ranking.of(result), metrics.roc_curve(*given, drop_intermediate=False)
        np.testing.assert_allclose(ranking.roc(), roc[:2])
        precision, recall, thresholds = metrics.precision_recall_curve(*given)
        ours = ranking.tally.precision, ranking.tally.recall, ranking.thresholds
        np.testing.assert_allclose(np.flip(ours, 1), [precision[:-1], recall[:-1], thresholds])
        area = np.trapezoid(*ranking.precision_recall()[::-1])
        assert area == pytest.approx(expected["average_precision"])
    found = {each.key: result.estimate(each) for each in work.task.metrics}
    assert {key: each.value for key, each in found.items()} == pytest.approx(expected)
    assert all(each.low < each.value < each.high for each in found.values())


@pytest.mark.slow
def test_the_weighted_loss_and_its_gradient_agree_with_pytorch():
    torch = pytest.importorskip("torch")
    weighting = pytest.importorskip("sklearn.utils.class_weight")
    task = rare_work(shares=(0.85, 0.1, 0.05)).task
    y = task.answers(task.dataset.split.train)
    by_class = weighting.compute_class_weight("balanced", classes=np.arange(3), y=y)
    T, weights = task.targets(task.dataset.split.held_out)
    scores = torch.tensor(np.random.default_rng(0).normal(size=(len(T), 3)), requires_grad=True)
    theirs = torch.nn.functional.cross_entropy(scores, torch.tensor(T), torch.tensor(by_class))
    theirs.backward()
    loss, delta = LOSSES["softmax"].mean(scores.detach().numpy(), T, weights)
    assert loss == pytest.approx(theirs.item())
    np.testing.assert_allclose(delta, scores.grad, rtol=1e-5)


@pytest.mark.slow
def test_the_defaults_find_machine_failures():
    result = held_out(trained(Work.of_sample("machine-failures")))
    assert AUC.value(result) > 0.96 and result.score > 0.85


def test_a_batch_in_look_inside_has_trainings_gradient():
    work = rare_work()
    batch = trace_of(work, work.dataset.example(int(work.dataset.split.train[-1]))).batch
    traces = [trace_of(work, each) for each in batch]
    slopes = [each.gradients["dense1"]["W"] for each in traces]
    shown = np.average(slopes, axis=0, weights=[each.class_weight for each in traces])
    used = mean_gradients(work.network(), work.task, np.array([each.row for each in batch]))
    np.testing.assert_allclose(shown, used["dense1"]["W"], atol=1e-6)


@pytest.mark.parametrize(("recall", "found"), [(0.5, 5), (0.7, 7), (0.75, 8), (0.99, 9)])
def test_a_threshold_for_a_recall_allows_for_one_more_case(recall, found):
    scores = np.linspace(0.95, 0.1, 18)
    threshold = Ranking.of(said(rare_work(), [1, 0] * 9, scores)).threshold_for_recall(recall)
    assert np.sum(scores >= threshold) == 2 * found - 1


def test_accuracy_is_set_beside_that_of_guessing():
    result = said(rare_work(), [1, 1, 0, 0, 0], [0.9, 0.8, 0.4, 0.7, 0.1])
    assert "Plain accuracy is 80.0%; the commonest class gets 60.0%." in result.explanation


def test_the_coach_does_not_call_a_network_useless_that_a_threshold_makes_good():
    plain = trained(rare_work(2000, (0.96, 0.04), class_weights="none"))
    work = edited(plain, threshold=0.04)
    assert held_out(work).score > held_out(plain).score + 0.15
    assert judge(plain).fault == "rare class" and judge(work).fault is None
    assert "On 1,000 of the training rows" in " ".join(judge(work).evidence)


def test_a_share_that_rounds_to_zero_has_no_sign():
    assert [F1.text(each) for each in (-0.0004, -0.002)] == ["0.0%", "−0.2%"]
