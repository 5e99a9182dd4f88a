"""The checkpoints kept from a run, for Rewind. Training can go on from any of them."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from labapp.training.checkpoint import Checkpoint

MOST_CHECKPOINTS, MOST_BYTES = 400, 64_000_000
FEWEST_CHECKPOINTS = 4  # the start, the chosen one, the newest and one more, whatever their size
SMALL_BYTES = 1_000_000  # the limit for a timeline in a file, or in an old undo step
RECENT_SHARE = 0.1  # this share is kept for the latest checkpoints, so single steps can be rewound


@dataclass(frozen=True, eq=False)
class Timeline:
    checkpoints: tuple[Checkpoint, ...] = ()  # in order of step
    edited_at: int = 0  # the step of the last change made by hand, such as a typed weight

    def place_of(self, step: float) -> int:
        """The index of the first checkpoint at or after this step."""
        return bisect_left(self.checkpoints, step, key=attrgetter("step"))

    def nearest(self, step: float) -> Checkpoint:
        place = self.place_of(step)
        neighbours = self.checkpoints[max(place - 1, 0) : place + 1]
        return min(neighbours, key=lambda each: abs(each.step - step))

    def before(self, step: int) -> "Timeline":
        return Timeline(self.checkpoints[: self.place_of(step)], min(self.edited_at, step))

    def with_checkpoint(self, checkpoint: Checkpoint) -> "Timeline":
        """Adds it, in place of any checkpoint at the same step."""
        earlier = self.checkpoints[: self.place_of(checkpoint.step)]
        later = self.checkpoints[self.place_of(checkpoint.step + 1) :]
        longer = replace(self, checkpoints=(*earlier, checkpoint, *later))
        return longer.thinned(checkpoint, MOST_CHECKPOINTS, MOST_BYTES)

    def thinned(self, chosen: Checkpoint, most: int, most_bytes: int) -> "Timeline":
        """Drops whichever checkpoint leaves the smallest gap, until the rest fit."""
        size = max(size_of(chosen), size_of(self.checkpoints[-1]))
        room = max(FEWEST_CHECKPOINTS, min(most, most_bytes // size))
        checkpoints = list(self.checkpoints)
        while len(checkpoints) > room:
            steps = np.array([each.step for each in checkpoints], float)
            gaps = np.concatenate([[np.inf], steps[2:] - steps[:-2], [np.inf]])
            place = int(steps.searchsorted(chosen.step))
            gaps[max(0, place - int(room * RECENT_SHARE)) : place + 1] = np.inf
            del checkpoints[gaps.argmin()]
        return replace(self, checkpoints=tuple(checkpoints))


def size_of(checkpoint: Checkpoint) -> int:
    """In bytes."""
    sets = (checkpoint.weights, checkpoint.best_weights, *checkpoint.memory.values())
    arrays = (array for weights in sets for layer in weights.values() for array in layer.values())
    return checkpoint.history.nbytes + sum(array.nbytes for array in arrays)
