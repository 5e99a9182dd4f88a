"""A checkpoint as JSON and named arrays, and back."""

from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import NonNegativeInt

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import Graph
from labapp.engine.optimizers import RULES
from labapp.engine.plan import Plan
from labapp.engine.settings import Settings
from labapp.training.checkpoint import POINT, Best, Change, Checkpoint, Ending
from labapp.training.timeline import SMALL_BYTES, Timeline, size_of

SAVED_CHECKPOINTS = 16


class SavedRun(Settings):
    step: NonNegativeInt
    epoch: NonNegativeInt
    position: NonNegativeInt
    updates: NonNegativeInt
    streams: dict[Literal["SHUFFLE", "DROPOUT"], dict[str, Any]]
    changes: tuple[Change, ...]
    best: Best | None
    ending: Ending | None
    by_hand: bool = False


class SavedPast(Settings):
    moments: tuple[SavedRun, ...] = ()  # checkpoints; saved files use this name
    edited_at: NonNegativeInt = 0


class WaitingRun(NamedTuple):
    """A file's open run, still packed, as its network cannot run without the pretrained weights."""

    id: str
    graph: Graph
    seed: int
    dataset: Dataset
    run: SavedRun
    past: SavedPast
    arrays: dict[str, Array]  # under "run" and "past"


def under(folder: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def within(folder: str, arrays: dict[str, Array]) -> dict[str, Array]:
    prefix = f"{folder}/"
    return {name[len(prefix) :]: each for name, each in arrays.items() if name.startswith(prefix)}


def pack_run(checkpoint: Checkpoint) -> tuple[SavedRun, dict[str, Array]]:
    sets = {"weights": checkpoint.weights, "best": checkpoint.best_weights}
    sets |= {f"memory/{name}": each for name, each in checkpoint.memory.items()}
    arrays = under("history", {name: checkpoint.history[name] for name in POINT.names or ()})
    for folder, weights in sets.items():
        for id, layer_weights in weights.items():
            arrays |= under(f"{folder}/{id}", layer_weights)
    return SavedRun(**{name: getattr(checkpoint, name) for name in SavedRun.model_fields}), arrays


def unpack_run(saved: SavedRun, arrays: dict[str, Array], plan: Plan, rows: int) -> Checkpoint:
    def weights_in(folder: str) -> NetworkWeights:
        weights: NetworkWeights = {}
        for stage in plan:
            for name, shape in stage.array_shapes.items():
                array = arrays[f"{folder}/{stage.id}/{name}"]
                if array.shape != shape or array.dtype.kind != "f" or not np.isfinite(array).all():
                    raise ValueError("the weights do not fit the network")
                weights.setdefault(stage.id, {})[name] = array
        return weights

    for state in saved.streams.values():
        np.random.default_rng().bit_generator.state = state  # raises if it is not one
    history = np.zeros(len(arrays["history/step"]), POINT)
    for name in POINT.names or ():
        history[name] = arrays[f"history/{name}"]
    remembered = {name.split("/")[0] for name in within("memory", arrays)}
    checkpoint = Checkpoint(
        weights=weights_in("weights"),
        memory={name: weights_in(f"memory/{name}") for name in remembered},
        best_weights=weights_in("best") if saved.best else {},
        history=history,
        **dict(saved),
    )
    if saved.position >= max(rows, 1) or (saved.step and saved.changes[0].step):
        raise ValueError("the run cannot go on from this place")
    if saved.updates and remembered != {*RULES[checkpoint.settings_so_far().optimizer].remembers}:
        raise ValueError("the memory is another optimizer's")
    return checkpoint


def pack_past(timeline: Timeline) -> tuple[SavedPast, dict[str, Array]]:
    """A few earlier checkpoints, if they are small. Their curves are cut from the newest one's."""
    if timeline.checkpoints:
        timeline = timeline.thinned(timeline.checkpoints[-1], SAVED_CHECKPOINTS, SMALL_BYTES)
    checkpoints = timeline.checkpoints[:-1]
    if sum(map(size_of, checkpoints)) > SMALL_BYTES:
        checkpoints = ()
    runs = []
    arrays: dict[str, Array] = {}
    for index, checkpoint in enumerate(checkpoints):
        run, own = pack_run(checkpoint)
        runs.append(run)
        arrays |= under(str(index), {n: a for n, a in own.items() if not n.startswith("history/")})
    return SavedPast(moments=tuple(runs), edited_at=timeline.edited_at), arrays


def unpack_past(
    saved: SavedPast, arrays: dict[str, Array], newest: Checkpoint, plan: Plan, rows: int
) -> Timeline:
    checkpoints = []
    for index, run in enumerate(saved.moments):
        history = newest.history[(newest.history["step"] <= run.step) & bool(run.changes)]
        shared = under("history", {name: history[name] for name in POINT.names or ()})
        checkpoints.append(unpack_run(run, within(str(index), arrays) | shared, plan, rows))
    checkpoints.append(newest)
    if (np.diff([checkpoint.step for checkpoint in checkpoints]) <= 0).any():
        raise ValueError("the checkpoints are out of order")
    return Timeline(tuple(checkpoints), saved.edited_at)
