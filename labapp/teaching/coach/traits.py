"""What the coach knows about each task. One that is not listed gets the entry of its base class."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.tasks import (
    Classification,
    ClassTask,
    EntityTagging,
    Regression,
    Tagging,
    Task,
    scoring,
)
from labapp.tasks.base import Predictions
from labapp.tasks.classification import TextClassification
from labapp.tasks.metrics import Tally
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.tasks.tagging import entities_of
from labapp.teaching.coach import baselines
from labapp.teaching.coach.baselines import Baseline


class Counting(NamedTuple):
    """How to count the classes of a task that has them."""

    sizes: Callable[[Any], dict[str, int]]  # of each class, in the training rows
    tallies: Callable[[Predictions], dict[str, Tally]]
    things: str = ""  # what is counted, if it is not the examples


class Traits(NamedTuple):
    baselines: Callable[[Any, Array, Array], list[Baseline]] = baselines.of_task
    counting: Counting | None = None
    predicts_number: bool = False  # one number for each row, scored by its squared error
    should_memorise: bool = False  # whether it should come near its last baseline's `from_memory`
    may_stop_early: bool = True


def _class_sizes(task: ClassTask) -> dict[str, int]:
    sizes = np.bincount(task.answers(task.dataset.split.train))
    return dict(zip(task.classes, sizes.tolist(), strict=False))


def _class_tallies(said: Predictions) -> dict[str, Tally]:
    classes = said.task.dataset.classes
    counts = [
        np.bincount(each, minlength=len(classes)).tolist()
        for each in (said.answers[said.right], said.guesses, said.answers)
    ]
    return dict(zip(classes, map(Tally, *counts), strict=True))


def _type_sizes(task: EntityTagging) -> dict[str, int]:
    types = task.scheme.type_of[task.answers(task.dataset.split.train)]
    return dict(zip(task.scheme.types, np.bincount(types[types >= 0]).tolist(), strict=False))


TAG_BASELINES = partial(baselines.of_task, rules=baselines.tagging_rules)
CLASSES = Counting(_class_sizes, _class_tallies)
# Early stopping goes by the loss, and a tagger's score still climbs after its loss has turned.
TAGGING = Traits(TAG_BASELINES, should_memorise=True, may_stop_early=False)
TRAITS: dict[type, Traits] = {
    Task: Traits(),
    ClassTask: Traits(counting=CLASSES),
    Classification: Traits(baselines.with_neighbours_vote, CLASSES),
    TextClassification: Traits(counting=CLASSES),
    Regression: Traits(baselines.with_neighbours_mean, predicts_number=True),
    SeveralNumbers: Traits(baselines.with_neighbours_mean),
    Tagging: TAGGING._replace(counting=CLASSES._replace(things="words")),
    EntityTagging: TAGGING._replace(
        counting=Counting(_type_sizes, lambda said: entities_of(said).by_type, "entities")
    ),
}
_scored: WeakKeyDictionary[Dataset, dict[int, list[Baseline]]] = WeakKeyDictionary()


def traits_of(task: Task) -> Traits:
    return next(TRAITS[each] for each in type(task).__mro__ if each in TRAITS)


def scored_baselines(task: Task) -> list[Baseline]:
    dataset, size = task.dataset, task.policy.code_size
    if size not in (by_code_size := _scored.setdefault(dataset, {})):
        rows = (baselines.sample(dataset, dataset.split.part(p)) for p in ("train", "held_out"))
        by_code_size[size] = traits_of(task).baselines(task, *rows)
    return by_code_size[size]


def held_out_rivals(task: Task) -> dict[str, float]:
    """The Test page's scores, where the coach's own baselines had too few rows to be as good."""
    dataset, train = task.dataset, task.dataset.split.train
    if len(baselines.sample(dataset, train)) == min(len(train), baselines.MOST_ROWS):
        return {}
    fitted = scoring.baselines(task, dataset.split.held_out)
    return {name: predictions.score for name, predictions in fitted.items()}
