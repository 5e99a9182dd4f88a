"""Small projects in which one class is rare."""

import numpy as np

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import make_table
from labapp.project.work import Work


def rare_work(rows=400, shares=(0.9, 0.1), **training):
    """Untrained. The classes are "a", "b" and so on, with these shares of the rows."""
    random = np.random.default_rng(0)
    classes = np.searchsorted(np.cumsum(shares), (np.arange(rows) + 0.5) / rows)
    X = random.normal(size=(2, rows)) + 1.2 * classes
    table = make_table("rare", {"x": X[0], "z": X[1], "kind": ["abcd"[k] for k in classes]})
    choice = TableChoice(target="kind", task="classification", features=("x", "z"))
    work = Work.start(table, choice)
    return edited(work, training=work.project.training.changed(**{"epochs": 5} | training))


def edited(work, **changes):
    return work.edited(work.project.changed(**changes))


def trained(work):
    trainer = work.trainer()
    trainer.run()
    return work.advanced(trainer.checkpoint())
