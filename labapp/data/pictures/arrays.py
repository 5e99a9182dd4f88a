"""Pictures in NumPy's files, as Keras and MedMNIST hand them out."""

import numpy as np

from labapp import limits
from labapp.data.listing import Entry
from labapp.data.pictures.folders import in_order, require_classes
from labapp.data.pictures.pictures import UNKNOWN, USE_FEWER, Pictures
from labapp.data.pictures.pixel_tables import SMALLEST_SIDE
from labapp.data.tables.arrays import Stored, load_answers, parts_of, spelled, stored_arrays
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError


def _is_stack(stored: Stored) -> bool:
    sides = stored.shape[1:]
    if len(sides) == 3 and (sides[2] in (1, 3) or sides[0] in (1, 3)):
        sides = sides[:2] if sides[2] in (1, 3) else sides[1:]
    return len(sides) == 2 and min(sides) >= SMALLEST_SIDE and stored.dtype.kind in "biuf"


def holds_pictures(name: str, entries: list[Entry]) -> bool:
    return any(map(_is_stack, stored_arrays(name, entries)))


def read_stacks(name: str, entries: list[Entry]) -> Pictures:
    parts = parts_of(name, stored_arrays(name, entries))
    order = [key for key in ("", "train", "val", "test") if key in parts]
    stacks, answers = [], []
    for key in order:
        found = [each for each in parts[key].inputs if _is_stack(each)]
        if len(found) > 1:
            keys = quoted([each.key for each in found])
            raise LabError(f"{name} holds several sets of pictures, {keys}. Save just one.")
        if found:
            stacks += found
            answers.append(parts[key].answers)
    if not stacks or (any(answers) and not all(answers)):
        raise LabError(f"{name} needs an array of labels beside each array of pictures.")
    if len({each.shape[1:] for each in stacks}) > 1:
        raise LabError(f"The training and test pictures of {name} differ in size.")
    rows = sum(each.shape[0] for each in stacks)
    limits.require_memory(rows * (8 * int(np.prod(stacks[0].shape[1:])) + 32), name, USE_FEWER)

    words = [word for each in answers if each for word in _labels(each)]
    classes = in_order(set(words) - {"", "nan"})
    require_classes(name, len(classes))
    positions = {label: position for position, label in enumerate(classes)}
    labels = np.array([positions.get(word, UNKNOWN) for word in words or [""] * rows], np.int32)
    has_test = len(stacks) > 1 and order[-1] in ("val", "test")
    test_from = rows - stacks[-1].shape[0] if has_test else None
    return Pictures(name, _pixels(name, stacks), labels, classes, test_from=test_from)


def _labels(answers: Stored) -> list[str]:
    values = load_answers(answers)
    if values.dtype.kind not in "biufUS" or (values.dtype.kind == "f" and (values % 1 > 0).any()):
        raise LabError(f"{quoted([answers.key])} holds amounts, and pictures need classes.")
    return spelled(values)


def _pixels(name: str, stacks: list[Stored]) -> Array:
    loaded = [each.load() for each in stacks]
    # The first part alone sets the scale, so that the test part has no say in it.
    scale = 255 if loaded[0].max() <= 1 else 1
    for i, values in enumerate(loaded):
        low, high = float(values.min()), float(values.max())
        if not 0 <= low <= high <= 255 / scale:
            raise LabError(
                f"The pictures in {name} have values from {low:g} to {high:g}. "
                "Save them all as 0 to 255, or all as 0 to 1."
            )
        if values.dtype != np.uint8 or scale != 1:
            loaded[i] = np.rint(values * np.float32(scale)).astype(np.uint8)
    pixels = np.concatenate(loaded)
    if pixels.ndim == 3:
        return np.ascontiguousarray(pixels[..., None])
    return np.ascontiguousarray(
        pixels if pixels.shape[3] in (1, 3) else pixels.transpose(0, 2, 3, 1)
    )
