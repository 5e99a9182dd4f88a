import numpy as np
import pytest

from labapp.data.split import Fold, FoldChoice, SplitChoice, split_rows
from labapp.errors import LabError

ROWS = np.arange(203)
CLASSES = np.random.default_rng(0).choice(3, len(ROWS), p=(0.7, 0.25, 0.05))
GROUPS = np.random.default_rng(1).integers(0, 17, len(ROWS))


def folds(count, chooses=False, validation=False, choice=None, **about):
    choices = (FoldChoice(**choice or {}, fold=Fold(n, count, chooses)) for n in range(count))
    return [split_rows(ROWS, each, 0, validation, **about) for each in choices]


@pytest.mark.parametrize("chooses", [False, True])
@pytest.mark.parametrize(
    ("method", "about"), [("random", {"copies": ROWS // 3}), ("group", {"keys": GROUPS})]
)
def test_each_row_is_scored_once_and_groups_stay_whole(method, about, chooses):
    choice, (together,) = {"method": method, "sealed": True}, about.values()
    whole = split_rows(ROWS, SplitChoice(**choice), 0, False, CLASSES, **about)
    splits = folds(4, chooses, True, choice, classes=CLASSES, **about)
    shared = sorted([*whole.train, *([] if chooses else whole.held_out)])
    assert sorted(np.concatenate([each.held_out for each in splits])) == shared
    for split in splits:
        parts = split.train, split.validation, split.held_out
        assert sorted(np.concatenate(parts)) == shared
        assert all(map(len, parts))
        assert sum(len(set(together[part])) for part in parts) == len(set(together[shared]))


def test_in_time_order_training_comes_first():
    for split in folds(5, validation=True, choice={"method": "order"}, keys=GROUPS):
        assert GROUPS[split.train].max() < GROUPS[split.validation].min()
        assert GROUPS[split.validation].max() < GROUPS[split.held_out].min()


def test_a_test_part_of_the_datas_own_is_in_no_fold():
    assert all(split.every_row.max() == 149 for split in folds(3, choice={"held_out_from": 150}))


@pytest.mark.parametrize(
    ("method", "about", "message"),
    [
        ("random", {"classes": ROWS < 4}, "One class has only 4 examples.* at most 4"),
        ("group", {"keys": ROWS % 3}, "only 3 groups.* at most 3"),
        ("order", {"keys": ROWS % 5}, "only 5 points in time.* at most 4"),
    ],
)
def test_too_many_folds_says_why(method, about, message):
    with pytest.raises(LabError, match=message):
        folds(5, choice={"method": method}, **about)


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 5, 7])
def test_shapes_agree_with_scikit_learn(count):
    peer = pytest.importorskip("sklearn.model_selection")

    def shapes(parts, classes):
        sizes = np.array([np.bincount(classes[part], minlength=3) for part in parts])
        return np.sort(sizes, axis=0).tolist(), sorted(sizes.sum(axis=1))

    for splitter, classes, ours in [
        (peer.StratifiedKFold, CLASSES, folds(count, classes=CLASSES)),
        (peer.KFold, 0 * ROWS, folds(count)),
        (peer.GroupKFold, 0 * ROWS, folds(count, choice={"method": "group"}, keys=GROUPS)),
    ]:
        groups = GROUPS if splitter is peer.GroupKFold else None
        theirs = [test for _, test in splitter(count).split(ROWS, classes, groups)]
        assert shapes([each.held_out for each in ours], classes) == shapes(theirs, classes)
    in_order = folds(count, choice={"method": "order"})
    for split, (train, test) in zip(in_order, peer.TimeSeriesSplit(count).split(ROWS), strict=True):
        assert (split.train.tolist(), split.held_out.tolist()) == (train.tolist(), test.tolist())
