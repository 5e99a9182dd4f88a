"""Short runs on penguins, and what it means for two of them to be the same."""

from functools import cache

import numpy as np

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense, Dropout
from labapp.project.work import Work

WITH_DROPOUT = Graph.chain(Dense(), Dropout(), LAST_DENSE)

penguins = cache(Work.of_sample)


def with_settings(work, **settings):
    return work.edited(work.project.changed(training=work.project.training.changed(**settings)))


def short_run(graph=WITH_DROPOUT, **settings):
    work = penguins().edited(penguins().project.changed(graph=graph))
    return with_settings(work, **{"epochs": 4, "optimizer": "adam"} | settings)


def trained(work, **limit):
    trainer = work.trainer()
    trainer.run(**limit)
    return work.at(trainer.checkpoint())


def assert_same_run(one, other):
    """Bit for bit, in the weights, the optimizer, the random streams and the curves."""
    first, second = (
        vars(w.checkpoint) | {"history": w.checkpoint.history.tobytes()} for w in (one, other)
    )
    np.testing.assert_equal(first, second)
