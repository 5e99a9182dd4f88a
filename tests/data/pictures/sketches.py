"""Invented drawings, which vary in size, place and shape as a person's do."""

import numpy as np
from PIL import Image, ImageDraw

from labapp.data.pictures.drawings import centred_drawing
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.work import Work

TURN = np.linspace(0, 2 * np.pi, 17)
SHAPES = {
    "circle": np.column_stack([np.cos(TURN), np.sin(TURN)]),
    "triangle": np.array([(0, -1), (1, 1), (-1, 1), (0, -1)]),
    "square": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]),
}


def stroke(shape, random):
    """Points from 0 to 1."""
    points = SHAPES[shape] + random.normal(
        0, 0.06 if shape == "circle" else 0.13, SHAPES[shape].shape
    )
    size = random.uniform(0.15, 0.3) * random.uniform(0.8, 1.2, 2)
    return (points * size + random.uniform(0.4, 0.6, 2)).clip(0.02, 0.98)


def sheet(shape, random, paper=0):
    image = Image.new("L", (224, 224), paper)
    ImageDraw.Draw(image).line((224 * stroke(shape, random)).ravel().tolist(), 255 - paper, 7)
    return image


def drawing(shape, random):
    return centred_drawing(np.asarray(sheet(shape, random)) > 100)


def collected(each=10, seed=0):
    work, random = Work.of_sample("own-pictures"), np.random.default_rng(seed)
    collection = collection_of(work).with_class()
    for label, shape in enumerate(SHAPES):
        new = [drawing(shape, random) for _ in range(each)]
        collection = collection.with_renamed(label, shape).with_added(label, new, drawn=True)
    return with_collection(work, collection)
