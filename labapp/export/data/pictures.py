"""A picture file as the network's inputs, and the examples as an .npz file."""

from typing import Any

import numpy as np

from labapp.data.pictures.dataset import BRIGHTEST, PictureDataset
from labapp.engine.arrays import Array, Sizes
from labapp.engine.graph import INPUT
from labapp.export.data import raw_pictures
from labapp.export.data.base import EXAMPLES, PREPARING, DataCode, borrow, parts
from labapp.export.listing import Companions, Section, npz
from labapp.export.tasks import TaskCode

RECIPE = (
    "X is (batch, height, width, channels). Turn a picture upright as its EXIF says, and "
    "lay a transparent one on white. If digits is true, redraw it as in MNIST. Stretch it "
    f"bilinearly to each of sizes in turn, and divide its bytes by {BRIGHTEST}."
)
ENTRY_POINT = """
def predict_picture(path):
    Y = predict(encode(path)[None])
    return {task.answer}"""
TORCH_BATCH = "torch.tensor(X).permute(0, 3, 1, 2)  # PyTorch wants the channels first"


def picture_sizes(dataset: PictureDataset) -> list[Sizes]:
    """The lab brings a new picture to the size that it keeps, and from there to the network's."""
    return list(dict.fromkeys([dataset.source.pixels.shape[1:], dataset.input_shape.sizes]))


def preparation(dataset: PictureDataset, task: TaskCode, companions: Companions | None) -> Section:
    are_digits = dataset.source.are_digits
    change = "redrawn as a light digit on black" if are_digits else "stretched to size"
    section = Section(
        PREPARING, f"A picture file is turned upright and {change}. This needs: pip install pillow"
    )
    read = raw_pictures.read_digit if are_digits else raw_pictures.read_picture
    borrow(section, companions, [read])
    section.block(f"SIZES = {picture_sizes(dataset)}  # height, width, channels")
    section.block(
        f"""
        def scaled(pixels):
            return pixels.astype(np.float32) / {BRIGHTEST}  # black is 0 and white is 1

        def encode(path):
            return scaled({read.__name__}(path, SIZES))""",
        INPUT,
    )
    return section


def examples(dataset: PictureDataset, task: TaskCode, companions: Companions) -> Section:
    section = Section(
        EXAMPLES, "The file holds bytes, as (pictures, height, width, channels), at the lab's size."
    )
    path = companions.path("examples.npz", lambda: _pictures_npz(dataset))
    section.block(
        f"""
        def load(part):
            with np.load({path}) as file:
                pixels, answers = file[part + " pixels"], file[part + " answers"]
            return scaled(pixels), answers"""
    )
    changes = dataset.choice.augmentation
    if not changes.is_on:
        return section
    section.block('def varied(X):\n    """Augmentation: small random changes to each picture."""')
    if changes.flip:
        section.add(
            "X = np.where(random.random((len(X), 1, 1, 1)) < 0.5, X[:, :, ::-1], X)  # mirror half",
            depth=1,
        )
    if changes.rotate or changes.shift:
        turn, shift = f"{changes.rotate:g}", changes.shift
        section.add(
            f"""
            count, height, width, _ = X.shape
            angle = np.radians(random.uniform(-{turn}, {turn}, (count, 1, 1)))
            down, right = random.integers(-{shift}, {shift}, (2, count, 1, 1), endpoint=True)
            y = np.arange(height)[:, None] - (height - 1) / 2 - down
            x = np.arange(width) - (width - 1) / 2 - right
            # Each new pixel is the old one nearest to where it came from.
            from_y = (height - 1) / 2 + np.cos(angle) * y + np.sin(angle) * x
            from_x = (width - 1) / 2 - np.sin(angle) * y + np.cos(angle) * x
            from_y, from_x = from_y.round().clip(0, height - 1), from_x.round().clip(0, width - 1)
            X = X[np.arange(count)[:, None, None], from_y.astype(int), from_x.astype(int)]""",
            depth=1,
        )
    if changes.noise:
        section.add(
            f"X = X + {changes.noise:g} * random.standard_normal(X.shape, np.float32)", depth=1
        )
    section.add("return X", depth=1)
    return section


def _pictures_npz(dataset: PictureDataset) -> bytes:
    arrays: dict[str, Array] = {}
    for name, rows in parts(dataset).items():
        answers = dataset.answers[rows].astype(np.int64)
        answers[answers >= len(dataset.encoder.target.classes)] = -1
        arrays |= {f"{name} pixels": dataset.pixels[rows], f"{name} answers": answers}
    return npz(arrays)


def records(dataset: PictureDataset, task: TaskCode) -> dict[str, Any]:
    return {"sizes": picture_sizes(dataset), "digits": dataset.source.are_digits}


CODE = DataCode(preparation, examples, ENTRY_POINT, RECIPE, records, TORCH_BATCH)
