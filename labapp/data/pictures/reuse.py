"""A pixel always means brightness, so pictures need only the same size and the same kind of ink."""

import numpy as np

from labapp.data.meaning import Marks, Meaning, marks_of
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.pictures.digits import SIDE, look_like_digits
from labapp.data.pictures.pictures import resized
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.errors import LabError

NOUN = "pictures"
LIKE_PAPER, LEAST_PAPER = 32, 0.7  # most of a drawing is within this much of one shade


def _is_on_black(dataset: PictureDataset) -> bool:
    pixels = dataset.source.pixels
    is_sized = len(pixels) > 0 and pixels.shape[1:] == (SIDE, SIDE, 1)
    return is_sized and look_like_digits(pixels[:: 1 + len(pixels) // 100], most_ink=1)


def _size(dataset: PictureDataset) -> str:
    height, width, channels = dataset.input_shape
    return f"{height}×{width} {'grey' if channels == 1 else 'colour'}"


def meaning(dataset: PictureDataset) -> Meaning:
    needs, plain = (
        {"size": f"{_size(dataset)} pictures"},
        {"plain": "pictures that are not redrawn"},
    )
    is_as_mnist = dataset.choice.as_digits or _is_on_black(dataset)
    if is_as_mnist:
        needs["pen"] = "light ink on black, as in MNIST"
    if is_as_mnist or dataset.source.are_drawings:
        needs["ink"] = "light ink on black"
        return Meaning(needs=needs, also={} if dataset.choice.as_digits else plain)
    return Meaning(needs=needs | plain)


def _are_drawings(dataset: PictureDataset) -> bool:
    some = dataset.source.pixels[spread_sample(dataset.split.train, 100)]
    grey = resized(some, 64, 64, 1).reshape(-1, 64 * 64)
    is_paper = np.abs(grey - np.median(grey, axis=1, keepdims=True)) < LIKE_PAPER
    return bool(is_paper.mean() > LEAST_PAPER)


def prepared(dataset: PictureDataset, like: PictureDataset) -> tuple[PictureChoice, list[str]]:
    height, width, channels = like.input_shape
    needs = meaning(like).needs
    wants_ink = "pen" in needs or ("ink" in needs and not dataset.source.are_drawings)
    redraws = wants_ink and not _is_on_black(dataset)
    if redraws and not _are_drawings(dataset):
        raise LabError(
            f"These layers learned from strokes on a plain ground, but {dataset.name} seems to "
            "hold photographs. The Pretrained card suits those."
        )
    choice, said = dataset.choice.changed(as_digits=redraws), []
    if _size(dataset) != _size(like):
        choice = choice.changed(size=height if height == width else None, colour=channels == 3)
        said.append(f"The pictures become {_size(like)}.")
    if redraws != dataset.choice.as_digits:
        said.append(
            "Each picture is redrawn as in MNIST: light ink on black, centred, with the same pen."
            if redraws
            else "They are no longer redrawn as in MNIST."
        )
    return choice, said


def marks(dataset: PictureDataset, rows: Array) -> Marks:
    """Adding one colour picture gives all three channels, so only the first is looked at."""
    pixels = dataset.source.pixels
    return marks_of(pixels[row, ..., 0].tobytes() for row in rows)
