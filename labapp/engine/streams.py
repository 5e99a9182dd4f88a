"""Each use of chance has its own seeded stream, so that changing one never disturbs another."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    SPLIT = 0
    INITIALISATION = 1
    SHUFFLE = 2
    DROPOUT = 3
    AUGMENTATION = 4

    def seeded(self, seed: int, *place: int) -> np.random.Generator:
        return np.random.default_rng([seed, self.value, *place])
