"""Which columns of units a neuron diagram has, in what order, and what joins them."""

from typing import NamedTuple

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.engine.plan import Stage
from labapp.engine.shapes import Holds
from labapp.project.naming import unit_names
from labapp.project.work import Work
from labapp.teaching.explainers import explainer_class


class Lane(NamedTuple):
    """A layer's units, or the wires that carry them past a layer on another branch."""

    id: str
    is_passing: bool = False


def has_diagram(work: Work) -> bool:
    """Whether every layer works on a flat list, and so can be a column of units."""
    shapes = (stage.shape for stage in work.analysis.plan())
    return isinstance(work.dataset, TableDataset) and all(s.holds is Holds.FLAT for s in shapes)


def has_weight_lines(stage: Stage) -> bool:
    return explainer_class(stage.layer).weighs_inputs


def columns_of(work: Work) -> dict[str, str]:
    """Each layer's column. Dropout has none of its own, nor has an Activation on a plain wire."""
    plan, columns = work.analysis.plan()[:-1], {}
    for stage in plan:
        kind, columns[stage.id] = explainer_class(stage.layer), stage.id
        if kind.is_skipped or kind.takes_sums:
            source = columns[stage.sources[0]]
            shared = {id for id, column in columns.items() if column == source}
            is_fork = any(shared & {*s.sources} for s in plan if s.id not in {*shared, stage.id})
            if kind.is_skipped or not is_fork:
                columns[stage.id] = source
    return columns


def feeds_of(work: Work) -> dict[str, list[str]]:
    """Each column, with the columns that feed it."""
    columns, stages = columns_of(work), work.analysis.stages
    feeds = {id: [columns[each] for each in stages[id].sources] for id in columns.values()}
    only, *others = (id for id, sources in feeds.items() if INPUT in sources)
    is_renaming = unit_names(work, only) not in (None, unit_names(work, INPUT))
    if is_renaming and not (others or stages[only].parameters):
        del feeds[INPUT]  # basis functions, for one: their names say all about the inputs
        feeds[only] = []
    return feeds


def lanes_of(feeds: dict[str, list[str]]) -> list[list[Lane]]:
    """From left to right, the lanes that lie one above another. Lines join only neighbours."""
    depths: dict[str, int] = {}
    for id, sources in feeds.items():
        depths[id] = max((depths[each] + 1 for each in sources), default=0)
    stacks = [[Lane(next(iter(feeds)))]]
    for depth in range(1, max(depths.values()) + 1):
        above = [lane.id for lane in stacks[-1]]
        needed = {each for id in feeds if depths[id] > depth for each in feeds[id]}
        own = [id for id in feeds if depths[id] == depth]
        # Each lane lies level with what feeds it, so that few lines cross.
        levels = {Lane(id): np.mean([above.index(each) for each in feeds[id]]) for id in own}
        levels |= {Lane(id, True): np.float64(above.index(id)) for id in above if id in needed}
        stacks.append(sorted(levels, key=levels.__getitem__))
    return stacks


def joined(stage: Stage, place: int, units: list[int], sources: list[int]) -> Array:
    """(units + 1, sources + 1): which inputs at `place` can change which units.

    The last row and column stand for all that are not listed.
    """
    masks = np.zeros((len(units) + 1, stage.shape[-1]), bool)
    masks[np.arange(len(units)), units] = True
    masks[-1] = ~masks.any(axis=0)
    inputs_seen = explainer_class(stage.layer).inputs_seen
    seen = np.array([inputs_seen(stage, mask)[place] for mask in masks])
    return np.column_stack([seen[:, sources], np.delete(seen, sources, axis=1).any(axis=1)])
