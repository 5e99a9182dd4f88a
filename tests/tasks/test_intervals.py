from types import SimpleNamespace

import numpy as np
import pytest

from labapp.tasks.intervals import Estimate, bootstrap, wilson, wilson_in_groups
from labapp.tasks.regression import R2, RMSE


def ranges(answers, values, groups=None):
    predictions = SimpleNamespace(answers=answers, values=values)
    groups = np.arange(len(answers)) if groups is None else groups
    with np.errstate(all="ignore"):
        return [bootstrap(each.of_sums, each.terms(predictions), groups) for each in (R2, RMSE)]


def noisy(count, seed):
    """The true R² is 0.75 and the true RMSE is 5."""
    random = np.random.default_rng(seed)
    answers = random.normal(1e6, 10, count)
    return answers, answers + random.normal(0, 5, count)


def test_wilson_ends_are_the_shares_that_the_count_is_1_96_deviations_from():
    value, *ends = wilson(99, 102)
    assert [round(100 * end) for end in ends] == [92, 99]
    for end in ends:
        assert abs(value - end) / np.sqrt(end * (1 - end) / 102) == pytest.approx(1.96, abs=1e-3)


def test_a_perfect_score_is_still_uncertain():
    assert wilson(10, 10) == pytest.approx((1, 0.7225, 1), abs=1e-4)
    assert not wilson(0, 0).has_range


def test_ranges_overlap_when_they_share_a_value():
    assert Estimate(2, 1, 3).overlaps(Estimate(4, 3, 5))
    assert not Estimate(2, 1, 3).overlaps(Estimate(5, 4, 6))


def test_bootstrap_ranges_hold_the_truth_about_95_times_in_100():
    found = [ranges(*noisy(150, seed)) for seed in range(150)]
    assert 0.88 < np.mean([r2.low < 0.75 < r2.high for r2, _ in found]) < 0.995
    assert 0.88 < np.mean([rmse.low < 5 < rmse.high for _, rmse in found]) < 0.995


def test_bundling_many_rows_keeps_the_range_that_theory_gives():
    _, rmse = ranges(*noisy(100_000, 0))
    assert rmse.high - rmse.low == pytest.approx(2 * 1.96 * 5 / np.sqrt(200_000), rel=0.15)


def test_too_few_or_equal_answers_give_no_range():
    assert not ranges(*noisy(3, 0))[0].has_range
    r2, rmse = ranges(np.ones(9), np.zeros(9))
    assert not r2.has_range and rmse == (1, 1, 1)


def test_copies_do_not_narrow_a_range():
    answers, values = noisy(50, 0)
    groups, right = np.tile(np.arange(50), 4), np.arange(50) < 40
    assert np.allclose(
        ranges(np.tile(answers, 4), np.tile(values, 4), groups), ranges(answers, values)
    )
    assert wilson_in_groups(None, (right[groups], np.ones(200)), groups) == pytest.approx(
        wilson(40, 50)
    )
