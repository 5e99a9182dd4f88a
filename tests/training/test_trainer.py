import numpy as np
import pytest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.engine.optimizers import RULES, Optimizer
from labapp.errors import LabError
from labapp.tasks import task_of
from labapp.tasks.baselines import COMMONEST, LINEAR, NEAREST
from labapp.tasks.scoring import baselines, evaluate
from labapp.training.settings import TrainingSettings
from labapp.training.trainer import step_bytes
from tests.training.runs import penguins, short_run, trained, with_settings


def test_the_default_penguin_run_averages_97_percent():
    runs = [trained(penguins(seed=seed)) for seed in range(10)]
    scores = [
        evaluate(w.network(), task_of(w.dataset), w.dataset.split.held_out).score for w in runs
    ]
    assert np.mean(scores) >= 0.97


@pytest.mark.parametrize(("size", "steps"), [(1, 240), (100, 3), (None, 1), (1000, 1)])
def test_an_epoch_shows_each_training_row_once(size, steps, monkeypatch):
    trainer, seen = short_run(batch_size=size, epochs=1).trainer(), []
    forward = trainer.network.forward

    def watched(X, context):
        seen.extend(X.tolist() if context.random else [])
        return forward(X, context)

    monkeypatch.setattr(trainer.network, "forward", watched)
    trainer.run()
    rows = trainer.dataset.inputs(trainer.dataset.split.train).tolist()
    assert trainer.steps == steps
    assert seen != rows and sorted(seen) == sorted(rows)


@pytest.mark.parametrize(
    ("schedule", "warm_up", "rates"),
    [
        ("constant", 0, [1, 1, 1, 1]),
        ("constant", 2, [0.5, 1, 1, 1]),
        ("cosine", 0, [1, 0.854, 0.5, 0.146]),
        ("cosine", 2, [0.5, 1, 1, 0.5]),
        ("cosine", 4, [0.25, 0.5, 0.75, 1]),
        ("cosine", 8, [0.125, 0.25, 0.375, 0.5]),
    ],
)
def test_schedules(schedule, warm_up, rates):
    settings = TrainingSettings(learning_rate=1, epochs=4, schedule=schedule, warm_up=warm_up)
    assert [settings.rate(at, at + 1) for at in range(4)] == pytest.approx(rates, abs=1e-3)


def test_added_epochs_leave_earlier_rates_alone(monkeypatch):
    rates = []
    monkeypatch.setattr(Optimizer, "step", lambda _, rate, parts: rates.append(rate))
    first = trained(short_run(schedule="cosine", batch_size=None, learning_rate=1))
    longer = trained(with_settings(first, epochs=6))
    assert rates == pytest.approx([1, 0.854, 0.5, 0.146, 0.25, 0.067], abs=1e-3)
    assert [(c.step, c.settings.epochs) for c in longer.checkpoint.changes] == [(0, 4), (4, 6)]
    assert longer.checkpoint.history.tobytes().startswith(first.checkpoint.history.tobytes())


@pytest.mark.parametrize("size", [1, 16, None])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adamw"])
def test_a_run_that_diverges_keeps_finite_weights(optimizer, size):
    deep = Graph.chain(*[Dense(activation="none")] * 3, LAST_DENSE)
    work = trained(
        short_run(deep, optimizer=optimizer, learning_rate=1e5, batch_size=size, epochs=50)
    )
    assert work.checkpoint.ending == "diverged"
    assert np.isfinite(work.network().predict(work.dataset.inputs(work.dataset.split.train))).all()
    assert np.isfinite(work.checkpoint.history["train_loss"]).all()


def test_a_sudden_divergence_goes_back_one_step():
    graph = Graph.chain(Dense(), LAST_DENSE)
    work = short_run(graph, learning_rate=0.0001, batch_size=4)
    trainer, earlier = work.trainer(), []
    for _ in range(40):
        earlier.append(trainer.network.parameters.copy())
        trainer.run(1)
    trainer.network.parameters[:] = np.nan
    trainer.run(1)
    assert trainer.ending == "diverged"
    assert np.array_equal(earlier[-1], trainer.network.parameters)


@pytest.mark.parametrize("optimizer", RULES)
def test_a_large_network_is_updated_in_pieces_to_the_same_effect(optimizer, monkeypatch):
    work = short_run(optimizer=optimizer, l2=0.01)
    whole = trained(work)
    monkeypatch.setattr("labapp.engine.parameters.PIECE", 16)
    pieces = trained(work)
    assert np.array_equal(whole.network().parameters, pieces.network().parameters)
    assert whole.checkpoint.history["train_loss"][-1] < whole.checkpoint.history["train_loss"][0]


def test_stopping_early_goes_by_the_validation_rows_and_keeps_the_best():
    work = trained(short_run(patience=3, keep_best=True, learning_rate=0.3, epochs=200))
    run, losses = work.checkpoint, work.checkpoint.history["validation_loss"]
    assert (run.ending, run.epoch) == ("stopped-early", run.best.epoch + 3)
    assert losses.argmin() == run.best.epoch
    assert evaluate(work.network(), work.task, work.dataset.split.validation).loss == losses.min()


def test_a_step_too_large_for_memory_is_refused(monkeypatch):
    work = short_run()
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: 1000)
    with pytest.raises(LabError, match="smaller batch"):
        work.trainer()


def test_a_network_whose_checkpoints_would_fill_the_memory_is_refused(monkeypatch):
    work = with_settings(short_run(), batch_size=1)
    monkeypatch.setattr("labapp.limits.memory_allowance", lambda: 2 * step_bytes(work.plan, 1))
    with pytest.raises(LabError, match="checkpoints for Rewind"):
        work.trainer()


def test_baselines_on_penguins():
    dataset = penguins().dataset
    scores = {
        name: each.score
        for name, each in baselines(task_of(dataset), dataset.split.held_out).items()
    }
    assert scores[COMMONEST] == pytest.approx(151 / 342, abs=0.01)
    assert min(scores[NEAREST], scores[LINEAR]) > 0.9
