"""Invented drawings, which vary in size, place and shape as a person's do."""

import zlib

import numpy as np
from PIL import Image, ImageDraw

from labapp.data.pictures.drawings import centred_drawing
from labapp.engine.arrays import Array

TURN = np.linspace(0, 2 * np.pi, 17)
SHAPES = {
    "circle": np.column_stack([np.cos(TURN), np.sin(TURN)]),
    "triangle": np.array([(0, -1), (1, 1), (-1, 1), (0, -1)]),
    "square": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]),
}


def _outline(shape: str) -> Array:
    """Any other name gets a scribble of its own."""
    if shape in SHAPES:
        return SHAPES[shape]
    return np.random.default_rng(zlib.crc32(shape.encode("utf-8", "replace"))).uniform(
        -1, 1, (6, 2)
    )


def stroke(shape: str, random: np.random.Generator, degrees: float = 0) -> Array:
    """Points from 0 to 1."""
    points, cos, sin = _outline(shape), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    points = points + random.normal(0, 0.06 if shape == "circle" else 0.13, points.shape)
    points = points @ np.array([[cos, sin], [-sin, cos]])
    size = random.uniform(0.15, 0.3) * random.uniform(0.8, 1.2, 2)
    return (points * size + random.uniform(0.4, 0.6, 2)).clip(0.02, 0.98)


def sheet(
    shape: str, random: np.random.Generator, paper: int = 0, degrees: float = 0
) -> Image.Image:
    image, points = Image.new("L", (224, 224), paper), 224 * stroke(shape, random, degrees)
    ImageDraw.Draw(image).line(points.ravel().tolist(), 255 - paper, 7)
    return image


def drawing(shape: str, random: np.random.Generator, degrees: float = 0) -> Array:
    """As a collection stores it."""
    return centred_drawing(np.asarray(sheet(shape, random, degrees=degrees)) > 100)
