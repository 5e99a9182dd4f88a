import numpy as np

from labapp.project.work import Work
from labapp.tasks import Regression
from labapp.tasks.base import Predictions
from labapp.tasks.mistakes import MOST_LISTED, Confusion, disagreements, in_cell, worst_mistakes

second = np.array([0.1, 0.6, 0.9, 0.8, 0.3])
ANSWERS = np.array([0, 0, 0, 1, 2])  # training never met class 2


def predicted(task, answers, values):
    return Predictions(task, np.arange(len(answers)), answers, values, task.guesses(values))


GUESSED = predicted(
    Work.of_sample("pass-fail").task, ANSWERS, np.column_stack([1 - second, second])
)


def test_confusion_precision_and_recall():
    confusion = Confusion(GUESSED, 3)
    assert confusion.counts.tolist() == [[1, 2, 0], [0, 1, 0], [1, 0, 0]]
    np.testing.assert_allclose(confusion.precision, [1 / 2, 1 / 3, np.nan])
    np.testing.assert_allclose(confusion.recall, [1 / 3, 1, 0])
    assert confusion.most_confused(np.arange(3), 2).tolist() == [0, 1]


def test_lists_start_with_the_most_confident():
    always_first = predicted(GUESSED.task, ANSWERS, np.tile([1.0, 0.0], (5, 1)))
    assert worst_mistakes(GUESSED).places.tolist() == [2, 4, 1]
    assert in_cell(GUESSED, 0, 1).places.tolist() == [2, 1]
    assert disagreements(GUESSED, always_first).places.tolist() == [2, 3, 1]


def test_a_long_list_keeps_the_largest_errors_and_counts_the_rest():
    errors = np.random.default_rng(0).normal(size=3000)
    places, total = worst_mistakes(predicted(Regression(None), np.zeros(3000), errors))
    assert places.tolist() == np.argsort(-np.abs(errors))[:MOST_LISTED].tolist()
    assert total == 3000
