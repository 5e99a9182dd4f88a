"""The kept moments of a run. Each is a whole checkpoint, so training can go on from any of them."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from labapp.training.checkpoint import Checkpoint

MOST_MOMENTS, MOST_BYTES = 400, 64_000_000
FEWEST_MOMENTS = 4  # the start, the chosen one, the newest and one more, whatever their size
SMALL_BYTES = 1_000_000  # for a past that is put away, in a file or far back among the undo steps
RECENT_SHARE = 0.1  # of the moments are the latest taken, so that single steps can be retraced


@dataclass(frozen=True, eq=False)
class Timeline:
    moments: tuple[Checkpoint, ...] = ()  # in order of step
    edited_at: int = 0  # the step of the last change that is in no log, such as a typed weight

    def place_of(self, step: float) -> int:
        """The index of the first moment at or after this step."""
        return bisect_left(self.moments, step, key=attrgetter("step"))

    def nearest(self, step: float) -> Checkpoint:
        place = self.place_of(step)
        return min(self.moments[max(place - 1, 0) : place + 1], key=lambda m: abs(m.step - step))

    def before(self, step: int) -> "Timeline":
        return Timeline(self.moments[: self.place_of(step)], min(self.edited_at, step))

    def with_moment(self, moment: Checkpoint) -> "Timeline":
        """It takes the place of any other at its step."""
        earlier, later = self.place_of(moment.step), self.place_of(moment.step + 1)
        longer = replace(self, moments=(*self.moments[:earlier], moment, *self.moments[later:]))
        return longer.thinned(moment, MOST_MOMENTS, MOST_BYTES)

    def thinned(self, chosen: Checkpoint, most: int, most_bytes: int) -> "Timeline":
        """Drops whichever moment leaves the smallest gap, until the rest fit."""
        size = max(size_of(chosen), size_of(self.moments[-1]))
        room = max(FEWEST_MOMENTS, min(most, most_bytes // size))
        moments = list(self.moments)
        while len(moments) > room:
            steps = np.array([each.step for each in moments], float)
            gaps = np.concatenate([[np.inf], steps[2:] - steps[:-2], [np.inf]])
            place = int(steps.searchsorted(chosen.step))
            gaps[max(0, place - int(room * RECENT_SHARE)) : place + 1] = np.inf
            del moments[gaps.argmin()]
        return replace(self, moments=tuple(moments))


def size_of(moment: Checkpoint) -> int:
    """In bytes."""
    sets = (moment.weights, moment.best_weights, *moment.memory.values())
    arrays = (array for weights in sets for layer in weights.values() for array in layer.values())
    return moment.history.nbytes + sum(array.nbytes for array in arrays)
