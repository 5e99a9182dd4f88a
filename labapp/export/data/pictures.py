"""A picture file as the network's inputs, by the readers that exports copy, and examples."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from labapp.data.listing import file_entry
from labapp.data.pictures import digits, drawings
from labapp.data.pictures.augment import augmented
from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.data.pictures.decoding import decoded
from labapp.data.pictures.pictures import resized
from labapp.engine.arrays import Array, Sizes
from labapp.engine.graph import INPUT
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, answering_with, borrow, parts
from labapp.export.data.own_answers import end_load, noise_functions
from labapp.export.listing import Companions, Section, npz
from labapp.export.tasks.base import TaskCode

RECIPE = (
    "X is (batch, height, width, channels). Turn a picture upright as its EXIF says, and "
    "lay a transparent one on white. If digits is true, redraw it as in MNIST. If drawings is true, "
    "redraw its lines 10 pixels thick, light on black, to fit 128×128 in the middle of 160×160. "
    "Stretch it "
    f"bilinearly to each of sizes in turn, and divide its bytes by {BRIGHTEST}."
)
ENTRY_POINT = """
def predict_picture(path):
    Y = predict({task.prepare}(path)[None])
    return {task.answer}"""
TORCH_BATCH = "torch.tensor(X).permute(0, 3, 1, 2)  # PyTorch wants the channels first"


def read_picture(path: Path | str, sizes: list[Sizes]) -> Array:
    """Bytes, upright and stretched to each (height, width, channels) in turn."""
    stack = decoded(file_entry(Path(path)))[None]
    for size in sizes:
        stack = resized(stack, *size)
    return stack[0]


def read_digit(path: Path | str, sizes: list[Sizes], centred: bool = True) -> Array:
    """Bytes, redrawn as in MNIST: light ink on black, and centred. Then as the last size says."""
    digit = digits.as_digit(decoded(file_entry(Path(path)), digits.DETAIL), centred)
    if digit is None:
        raise ValueError(f"{Path(path).name} is blank.")
    return resized(digit[None], *sizes[-1])[0]


def read_drawing(path: Path | str, sizes: list[Sizes]) -> Array:
    """Bytes. Lines on plain paper are redrawn, light on black and centred, and then stretched."""
    drawing = drawings.as_drawing(decoded(file_entry(Path(path))))
    if drawing is None:
        raise ValueError(f"{Path(path).name} is blank.")
    for size in sizes:
        drawing = resized(drawing[None], *size)[0]
    return drawing


def read_for_digit_layers(path: Path | str, sizes: list[Sizes], drawn: bool = False) -> Array:
    """Bytes as the lab would store them, redrawn as in MNIST. Then as the last size says."""
    digit = digits.as_digit((read_drawing if drawn else read_picture)(path, sizes[:1]), True)
    if digit is None:
        raise ValueError(f"{Path(path).name} is blank.")
    return resized(digit[None], *sizes[-1])[0]


def picture_sizes(dataset: PictureDataset) -> list[Sizes]:
    """The lab brings a new picture to the size that it keeps, and from there to the network's."""
    return list(dict.fromkeys([dataset.source.pixels.shape[1:], dataset.input_shape.sizes]))


def preparation(dataset: PictureDataset, task: TaskCode, companions: Companions | None) -> Section:
    are_digits = dataset.source.are_digits
    change = "redrawn as a light digit on black" if are_digits else "stretched to size"
    read: Callable[..., Array] = read_digit if are_digits else read_picture
    if dataset.source.are_drawings:
        change, read = "redrawn as light lines on black", read_drawing
    redraws = dataset.encoder.as_digits and not are_digits
    if redraws:
        change, read = "redrawn as in MNIST, light on black", read_for_digit_layers
    section = Section(
        PREPARING, f"A picture file is turned upright and {change}. This needs: pip install pillow"
    )
    framing = (
        ", centred=False" if are_digits and not digits.are_centred(dataset.source.pixels) else ""
    )
    framing += ", drawn=True" * (redraws and dataset.source.are_drawings)
    augments = companions and dataset.choice.augmentation.is_on and not task.reconstructs
    varying = [augmented] if augments else noise_functions(dataset, companions)
    borrow(section, companions, [read, *varying])
    section.block(f"SIZES = {picture_sizes(dataset)}  # height, width, channels")
    section.block(
        f"""
        def scaled(pixels):
            return pixels.astype(np.float32) / {BRIGHTEST}  # black is 0 and white is 1

        def {task.prepare}(path):
            return scaled({read.__name__}(path, SIZES{framing}))""",
        INPUT,
    )
    return section


def examples(dataset: PictureDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(
        EXAMPLES, "The file holds bytes, as (pictures, height, width, channels), at the lab's size."
    )
    path = companions.path("examples.npz", lambda: _pictures_npz(dataset))
    section.block(f"def load(part):\n    with np.load({path}) as file:")
    if task.reconstructs:
        section.add('X = scaled(file[part + " pixels"])', depth=2)
        end_load(section, dataset, companions)
        return section
    section.add('return scaled(file[part + " pixels"]), file[part + " answers"]', depth=2)
    if dataset.choice.augmentation.is_on:
        settings = ", ".join(f"{name}={value!r}" for name, value in dataset.choice.augmentation)
        section.block(
            f"def varied(X):\n    return augmented(X, SimpleNamespace({settings}), random)"
        )
    return section


def _pictures_npz(dataset: PictureDataset) -> bytes:
    arrays: dict[str, Array] = {}
    for name, rows in parts(dataset).items():
        answers = dataset.answers[rows].astype(np.int64)
        answers[answers >= len(dataset.encoder.target.classes)] = -1
        arrays |= {f"{name} pixels": dataset.pixels[rows], f"{name} answers": answers}
    return npz(arrays)


def records(dataset: PictureDataset, task: TaskCode) -> dict[str, Any]:
    drawn = {"drawings": True} if dataset.source.are_drawings else {}
    as_digits = dataset.source.are_digits or dataset.encoder.as_digits
    return {"sizes": picture_sizes(dataset), "digits": as_digits} | drawn


def _as_picture(dataset: PictureDataset) -> str:
    return "def as_input(y):\n    return y.reshape(SIZES[-1])  # height, width, channels"


ANSWERING = answering_with(ENTRY_POINT, _as_picture)
CODE = DataCode(preparation, examples, ANSWERING, RECIPE, records, TORCH_BATCH)
