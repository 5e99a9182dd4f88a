from itertools import pairwise

import numpy as np
import pytest

from labapp.data.samples import SAMPLES
from labapp.data.split import SplitChoice, split_rows
from labapp.data.tables.dataset import TableDataset


def penguins(seed=0, validation=False, **split):
    table, choice = SAMPLES["penguins"].load()
    return TableDataset.fit(table, choice.changed(split=SplitChoice(**split)), seed, validation)


@pytest.mark.parametrize("seed", range(3))
def test_penguins_split_240_and_102_with_each_species_share(seed):
    dataset = penguins(seed)
    train, held_out = dataset.split.train, dataset.split.held_out
    assert (len(train), len(held_out), len({*train, *held_out})) == (240, 102, 342)
    assert np.bincount(dataset.answers[held_out]) == pytest.approx([45.0, 20.3, 36.7], abs=1)


def test_fewer_training_rows_are_nested_and_leave_the_held_out_rows_alone():
    datasets = [penguins(training_rows=count) for count in (3, 12, 48, None)]
    assert [len(each.split.train) for each in datasets] == [3, 12, 48, 240]
    for smaller, larger in pairwise(datasets):
        assert set(smaller.split.train) < set(larger.split.train)
        assert np.array_equal(smaller.split.held_out, larger.split.held_out)
        assert len(smaller.target.classes) == 3


@pytest.mark.parametrize("choice", [{}, {"training_rows": 12}, {"validation": True}], ids=str)
def test_the_training_rows_alone_set_the_scale(choice):
    dataset = penguins(**choice)
    X = dataset.inputs(dataset.split.train)
    assert [*X.mean(axis=0), *X.std(axis=0)] == pytest.approx([0] * 4 + [1] * 4, abs=1e-5)
    assert np.abs(dataset.inputs(dataset.split.held_out).mean(axis=0)).max() > 1e-3


def test_validation_rows_come_out_of_the_training_pool():
    plain, carved = penguins().split, penguins(validation=True).split
    assert sorted([*carved.train, *carved.validation]) == list(plain.train)
    assert (len(plain.validation), len(carved.validation)) == (0, 36)


@pytest.mark.parametrize("method", ["random", "order", "group"])
def test_every_row_is_in_one_part_and_like_rows_stay_together(method):
    rows, keys = np.arange(100), np.random.default_rng(0).integers(20, size=100)
    split = split_rows(rows, SplitChoice(method=method, sealed=True), 0, True, keys=keys)
    assert sorted(np.concatenate(list(vars(split).values()))) == list(rows)
    assert set(keys[split.train]).isdisjoint(keys[split.held_out]) == (method != "random")
    assert (keys[split.train].max() < keys[split.held_out].min()) == (method == "order")


@pytest.mark.parametrize("seed", range(5))
def test_each_class_keeps_its_share_when_only_one_has_copies(seed):
    rows = np.arange(1000)
    classes, copies = (rows < 500).astype(int), np.where(rows < 300, rows // 10 * 10, rows)
    split = split_rows(rows, SplitChoice(), seed, False, classes, copies=copies)
    assert classes[split.held_out].mean() == pytest.approx(0.5, abs=0.02)
    assert not {*copies[split.train]} & {*copies[split.held_out]}
