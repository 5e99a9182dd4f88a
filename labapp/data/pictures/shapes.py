"""A small set of colour pictures, made on the spot, whose classes need both colour and form."""

from itertools import product

import numpy as np

from labapp.data.pictures.pictures import Pictures
from labapp.engine.arrays import Array

SIDE, EACH = 24, 100
# About equally bright, so that a network which sees them in grey cannot tell them apart.
COLOURS = {"blue": (70, 135, 255), "green": (40, 190, 60), "red": (250, 80, 75)}
FORMS = ("circle", "cross", "triangle")


def coloured_shapes() -> Pictures:
    random = np.random.default_rng(0)
    kinds = list(product(COLOURS, FORMS))
    pixels = np.concatenate([_drawn(colour, form, random) for colour, form in kinds])
    labels = np.repeat(np.arange(len(kinds), dtype=np.int32), EACH)
    order = random.permutation(len(labels))
    classes = tuple(f"{colour} {form}" for colour, form in kinds)
    return Pictures("Coloured shapes", pixels[order], labels[order], classes)


def _drawn(colour: str, form: str, random: np.random.Generator) -> Array:
    def varied(low: float, high: float) -> Array:
        return random.uniform(low, high, (EACH, 1, 1))

    rows, columns = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    y, x = rows - varied(-3, 3), columns - varied(-3, 3)
    angle, radius = varied(-0.3, 0.3), varied(5.5, 8.5)
    y, x = y * np.cos(angle) + x * np.sin(angle), np.abs(x * np.cos(angle) - y * np.sin(angle))
    # How far each pixel lies outside the shape; negative inside.
    if form == "circle":
        outside = np.hypot(y, x) - 0.8 * radius
    elif form == "cross":
        near, far = np.minimum(np.abs(y), x), np.maximum(np.abs(y), x)
        outside = np.maximum(near - 0.27 * radius, far - radius)
    else:
        outside = np.maximum(y, np.sqrt(0.75) * x - 0.5 * y) - 0.55 * radius
    cover = (0.5 - outside).clip(0, 1)[..., None]

    paint = (COLOURS[colour] + random.uniform(-20, 20, (EACH, 1, 1, 3))) * varied(0.8, 1)[..., None]
    ground = random.uniform(10, 45, (EACH, 1, 1, 3))
    grain = random.uniform(-8, 8, (EACH, SIDE, SIDE, 3))
    return (ground + cover * (paint - ground) + grain).clip(0, 255).astype(np.uint8)
