"""Pictures of any size, made on the spot: noise, with a bright band whose place gives the class."""

import numpy as np

from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.project.work import Work


def noisy_bands(shape, count, template="starter"):
    labels = np.arange(count, dtype=np.int32) % 3
    bands = 3 * np.arange(shape[0]) // shape[0] == labels[:, None]
    pixels = np.random.default_rng(0).integers(0, 128, (count, *shape), np.uint8)
    pixels[bands] += 127
    pictures = Pictures("noisy bands", pixels, labels, ("high", "middle", "low"))
    return Work.start(pictures, PictureChoice(colour=shape[2] == 3), template)
