"""Rows that are kept back for judging have no say in what is learned."""

import numpy as np
import pytest

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from tests.training.runs import assert_same_run, trained, with_settings

ROWS = 120
OPTIONS = [{}, {"patience": 3}, {"keep_best": True}, {"patience": 3, "keep_best": True}]


def columns():
    random = np.random.default_rng(0)
    size = random.normal(size=ROWS)
    price = size + random.normal(size=ROWS)
    return {
        "size": np.where(random.random(ROWS) < 0.1, np.nan, size),
        "colour": random.choice(["red", "blue", ""], ROWS).tolist(),
        "age": random.normal(size=ROWS),
        "price": price,
        "kind": np.where(price > 0.8, "dear", "cheap").tolist(),
    }


def start(data, target="kind", scaling="standard", **settings):
    choice = TableChoice(
        target=target,
        task="classification" if target == "kind" else "regression",
        features=("size", "colour", "age"),
        scaling=scaling,
        split=SplitChoice(method="order", sealed=True),
    )
    work = Work.start(make_table("shop", data), choice)
    return with_settings(work, **{"epochs": 40, "schedule": "constant", "l2": 0} | settings)


def spoiled(rows):
    """Far-out numbers, gaps, new categories and classes, and other spellings of the old ones."""
    data = columns()
    for turn, row in enumerate(rows):
        data["size"][row] = np.nan if turn % 2 else 1e6
        data["age"][row] = data["price"][row] = -500.0 - turn
        data["colour"][row] = "RED" if turn % 9 else "amber"
        data["kind"][row] = "DEAR" if turn % 9 else "bargain"
    return data


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(("target", "scaling"), [("kind", "standard"), ("price", "min-max")])
def test_held_out_and_sealed_values_change_nothing_that_is_learned(target, scaling, options):
    plain = trained(start(columns(), target, scaling, **options))
    split = plain.dataset.split
    other = trained(start(spoiled([*split.held_out, *split.sealed]), target, scaling, **options))
    np.testing.assert_equal(vars(other.dataset.split), vars(split))
    assert other.dataset.encoder == plain.dataset.encoder
    one, two = plain.checkpoint, other.checkpoint
    np.testing.assert_equal(two.weights, one.weights)
    assert (two.epoch, two.best, two.ending) == (one.epoch, one.best, one.ending)
    assert two.history["held_out_loss"][-1] != one.history["held_out_loss"][-1]


def test_validation_rows_choose_the_epoch_but_teach_nothing():
    plain = trained(start(columns(), "price", keep_best=True), until_epoch=20)
    data = columns()
    data["price"][plain.dataset.split.validation] *= -1
    other = trained(start(data, "price", keep_best=True), until_epoch=20)
    np.testing.assert_equal(other.checkpoint.weights, plain.checkpoint.weights)
    assert other.checkpoint.best.epoch != plain.checkpoint.best.epoch


@pytest.mark.parametrize("options", OPTIONS[1:], ids=str)
def test_each_option_does_its_own_job(options):
    work = trained(start(columns(), "price", **options))
    run, losses = work.checkpoint, work.checkpoint.history["validation_loss"]
    assert 0 < run.best.epoch == losses.argmin() < run.epoch
    assert run.epoch == (run.best.epoch + 3 if "patience" in options else 40)
    loss = evaluate(work.network(), work.task, work.dataset.split.validation).loss
    assert (loss == run.best.loss) == ("keep_best" in options)


@pytest.mark.parametrize("options", OPTIONS[1:], ids=str)
def test_pausing_and_reopening_change_neither_the_stop_nor_the_best(options, tmp_path):
    work = start(columns(), "price", **options)
    in_one_go = trained(work)
    while not work.checkpoint.is_over(work.project.training):
        lab_file.save(trained(work, steps=7), tmp_path / "paused.lab")
        work = lab_file.load(tmp_path / "paused.lab")
    assert_same_run(work, in_one_go)
