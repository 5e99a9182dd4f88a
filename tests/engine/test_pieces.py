import numpy as np
import pytest

from labapp.background import Cancelled
from labapp.design.problems import LAST_DENSE
from labapp.engine import network, patches, pieces, products
from labapp.engine.graph import Graph
from labapp.engine.layers import BatchNormalisation, Convolution, Dense, Dropout, Flatten
from labapp.project.work import Work
from tests.tools.noise import noisy_bands
from tests.training.runs import short_run


def with_layers(work, *layers):
    return work.edited(work.project.changed(graph=Graph.chain(*layers, LAST_DENSE)))


def pictures():
    return with_layers(noisy_bands((6, 6, 3), 60), Convolution(), Dropout(), Flatten())


def weights_after(work, steps):
    trainer = work.trainer()
    trainer.run(steps)
    return trainer.network.parameters


@pytest.mark.parametrize(
    "make",
    [
        pictures,
        lambda: short_run(class_weights="balanced"),
        pytest.param(
            lambda: Work.of_sample("names").with_template("lstm-tagger"), marks=pytest.mark.slow
        ),
    ],
)
def test_pieces_take_the_same_steps_as_the_whole_batch(make, monkeypatch):
    work = make()
    settings = work.project.training.changed(optimizer="sgd", learning_rate=0.1)
    work = work.edited(work.project.changed(training=settings))
    whole = weights_after(work, 2)
    monkeypatch.setattr(pieces, "piece_count", lambda plan, X: 5)
    monkeypatch.setattr(patches, "RESULTS_AT_ONCE", 1)
    np.testing.assert_allclose(weights_after(work, 2), whole, atol=1e-6)


def test_a_run_in_pieces_resumes_bit_for_bit(monkeypatch):
    monkeypatch.setattr(pieces, "MOST_VALUES", 5000)
    work = pictures()
    first = work.trainer()
    first.run(1)
    assert (weights_after(work.at(first.checkpoint()), 2) == weights_after(work, 3)).all()


@pytest.mark.parametrize("frozen", [False, True])
def test_batch_norm_sees_the_whole_batch_while_it_learns(frozen):
    plan = with_layers(short_run(), Dense(units=512), BatchNormalisation(frozen=frozen)).plan
    assert (pieces.piece_count(plan, np.empty((10_000, *plan[0].shape))) > 1) == frozen


@pytest.mark.parametrize(
    "shapes", [((7, 5), (5, 9)), ((3, 5), (2, 4, 5, 11)), ((2, 9, 70), (70, 1))]
)
def test_a_long_product_is_the_same_in_tiles(shapes, monkeypatch):
    A, B = map(np.random.default_rng(0).random, shapes)
    pauses = []
    monkeypatch.setattr(products, "LONG_PRODUCT", 40)
    monkeypatch.setattr(products, "pause_point", lambda: pauses.append(1))
    np.testing.assert_allclose(products.product(A, B), A @ B)
    assert len(pauses) >= (A @ B).size * A.shape[-1] // 70


def test_a_slow_step_can_be_stopped_before_its_end(monkeypatch):
    def stop():
        raise Cancelled

    monkeypatch.setattr(network, "largest_quick_input", lambda plan: 0)
    trainer = short_run().trainer()
    trainer.run(1)
    monkeypatch.setattr(network, "pause_point", stop)
    with pytest.raises(Cancelled):
        trainer.run(1)
    assert trainer.steps == 1


@pytest.mark.slow
def test_an_update_of_a_table_can_be_taken_back():
    trainer = Work.of_sample("names").with_template("lstm-tagger").trainer()
    trainer.run(2)
    before = trainer.network.parameters.copy()
    trainer.run(1)
    trainer.network.restore()
    assert (trainer.network.parameters == before).all()
