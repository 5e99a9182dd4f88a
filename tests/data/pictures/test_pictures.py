import json

import numpy as np
import pytest
from PIL import Image

from labapp.data.pictures.pictures import pack, resized, unpack
from labapp.data.pictures.shapes import coloured_shapes

SHAPES = coloured_shapes()


def test_the_shapes_are_the_same_every_time_and_have_their_colour():
    assert np.array_equal(SHAPES.pixels, coloured_shapes().pixels)
    assert np.bincount(SHAPES.labels).tolist() == [100] * 9
    strongest = SHAPES.pixels.max(axis=(1, 2)).argmax(axis=1)
    for channel, label in zip(strongest, SHAPES.labels, strict=True):
        assert SHAPES.classes[label].startswith(("red", "green", "blue")[channel])


def test_pictures_survive_packing():
    description, arrays = pack(SHAPES)
    again = unpack(json.loads(json.dumps(description)), arrays)
    assert all(np.array_equal(value, vars(again)[key]) for key, value in vars(SHAPES).items())


@pytest.mark.parametrize(
    ("described", "stored"),
    [
        ({"classes": ["a"]}, {}),
        ({"files": ["a"]}, {}),
        ({"test_from": 901}, {}),
        ({"are_digits": True}, {}),
        ({"name": None}, {}),
        ({}, {"pixels": SHAPES.pixels[..., :2]}),
        ({}, {"pixels": SHAPES.pixels[:, :0]}),
        ({}, {"pixels": SHAPES.pixels / 255}),
        ({}, {"labels": SHAPES.labels[1:]}),
    ],
)
def test_parts_that_do_not_fit_are_refused(described, stored):
    description, arrays = pack(SHAPES)
    with pytest.raises(ValueError):
        unpack(description | described, arrays | stored)


@pytest.mark.parametrize(("height", "width", "mode"), [(9, 14, "RGB"), (40, 24, "L")])
def test_a_stack_is_resized_as_each_picture_would_be(height, width, mode):
    stack = resized(SHAPES.pixels, height, width, len(mode))
    for row in (0, 899):
        alone = Image.fromarray(SHAPES.pixels[row]).convert(mode)
        alone = alone.resize((width, height), Image.Resampling.BILINEAR)
        assert np.abs(stack[row].astype(int) - np.atleast_3d(alone)).max() <= 1
    assert resized(stack, height, width, len(mode)) is stack
