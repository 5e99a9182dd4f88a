"""NumPy's .npy and .npz files: which arrays are inputs and which are answers. No pickle is loaded."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.lib import format as npy

from labapp.data.listing import Entry
from labapp.data.tables.files import require_cells, require_room
from labapp.data.tables.grid import BLOCK_CELLS, Block
from labapp.data.tables.records import Records, choose_table, part_of
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError, unless_damaged

_ANSWERS = re.compile(r"(?<![a-z])(y|labels?|targets?|class(es)?)(train|test|val|(?![a-z]))", re.I)
_HEADINGS = re.compile(r"feature_?names|columns|column_?names", re.IGNORECASE)


@dataclass(frozen=True)
class Stored:
    """An array that is not loaded yet."""

    entry: Entry
    shape: tuple[int, ...]
    dtype: np.dtype

    @property
    def key(self) -> str:
        return self.entry.parts[-1].removesuffix(".npy")

    def load(self) -> Array:
        with _opened(self.entry.name, self.entry) as file:
            return npy.read_array(file, allow_pickle=False)


@dataclass(frozen=True)
class Part:
    """Arrays with a row for each example."""

    inputs: list[Stored]
    answers: Stored | None


@contextmanager
def _opened(name: str, entry: Entry) -> Iterator[IO[bytes]]:
    with unless_damaged(name), entry.open() as file, warnings.catch_warnings(action="ignore"):
        yield file


def stored_arrays(name: str, entries: list[Entry]) -> list[Stored]:
    arrays = []
    for entry in entries:
        with _opened(name, entry) as file:
            is_first_version = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, _, dtype = read(file)
        array = Stored(entry, shape, dtype)
        if dtype.hasobject:
            raise LabError(
                f"{name} holds pickled objects in {quoted([array.key])}, and loading those could "
                "run code. Save it again as numbers or text, with astype(float) or astype(str)."
            )
        if shape and min(*shape, dtype.itemsize) > 0:
            arrays.append(array)
    require_room(name, sum(math.prod(each.shape) * each.dtype.itemsize for each in arrays))
    if not arrays:
        raise LabError(f"{name} holds no array with rows.")
    if {"format.npy", "shape.npy"} <= {entry.name for entry in entries}:
        raise LabError(f"{name} is a sparse matrix of SciPy. Save its toarray() with numpy.save.")
    return arrays


def parts_of(name: str, arrays: list[Stored]) -> dict[str, Part]:
    """By "train", "val" and "test", or "" where the names say none of these."""
    groups: dict[str, list[Stored]] = {}
    for array in arrays:
        if not array.key.lower().endswith("names") or len(arrays) == 1:
            groups.setdefault(part_of(array.key), []).append(array)
    parts = {}
    for part, group in groups.items():
        rows = max(group, key=lambda each: math.prod(each.shape)).shape[0]
        answers = [each for each in group if _ANSWERS.search(each.key) and len(group) > 1]
        group = [each for each in group if each.shape[0] == rows]
        if answers and not (answers := [each for each in answers if each in group]):
            raise LabError(f"The inputs and the answers in {name} differ in their number of rows.")
        if not answers and len(group) == 2 and len(group[0].shape) != len(group[1].shape):
            answers = [each for each in group if len(each.shape) == 1]
        answer = answers[-1] if answers and len(group) > 1 else None
        parts[part] = Part([each for each in group if each is not answer], answer)
    if not parts:
        raise LabError(f"{name} holds names only, and no rows.")
    return parts


def load_answers(answers: Stored) -> Array:
    """One-hot rows become the numbers of their classes."""
    values = answers.load()
    values = values.reshape(len(values), -1)
    is_binary = (
        values.dtype.kind in "biuf" and values.shape[1] > 1 and np.isin(values, (0, 1)).all()
    )
    if is_binary and (values.sum(axis=1) == 1).all():
        return values.argmax(axis=1)
    if values.shape[1] > 1:
        raise LabError(
            f"{quoted([answers.key])} has {values.shape[1]:,} answers for each example, and the lab "
            "predicts one. Save just one of them."
        )
    return values[:, 0]


def read_arrays(name: str, entries: list[Entry], sheet: str | None, is_new: bool) -> Records:
    arrays = stored_arrays(name, entries)
    parts = {key or "other": part for key, part in parts_of(name, arrays).items()}
    sizes = {key: part.inputs[0].shape[0] for key, part in parts.items()}
    sheet = choose_table(name, sizes, sheet if len(parts) > 1 else None, is_new)
    part, rows = parts[sheet], sizes[sheet]
    require_cells(name, rows, sum(math.prod(each.shape[1:]) for each in part.inputs))

    headings: list[str] = []
    pieces = []
    for stored in part.inputs:
        values = stored.load()
        for field in values.dtype.names or [""]:
            piece = values[field] if field else values
            if sum(size > 1 for size in piece.shape[1:]) > 1 or piece.dtype.kind not in "biufUSM":
                raise LabError(
                    f"{name} holds an array of {piece.dtype} with the shape {piece.shape}. A table "
                    "needs rows and columns of real numbers or text."
                )
            heading = field or (stored.key if len(part.inputs) > 1 else "")
            pieces.append(piece := piece.reshape(rows, -1))
            width = piece.shape[1]
            require_cells(name, rows, len(headings) + width)
            headings += [f"{heading} {i + 1}" if heading else "" for i in range(width)]
            headings[-1] = heading if width == 1 else headings[-1]
    if not headings:
        raise LabError(f"{name} holds no array with rows.")
    for stored in arrays:
        if _HEADINGS.fullmatch(stored.key) and stored.shape == (len(headings),):
            headings = spelled(stored.load())
    is_named = any(headings)
    if part.answers:
        pieces.append(load_answers(part.answers)[:, None])
        headings.append(part.answers.key if is_named and not part_of(part.answers.key) else "y")
    used = {each.key for p in parts.values() for each in (*p.inputs, p.answers) if each}
    unused = [a.key for a in arrays if a.key not in used and not _HEADINGS.fullmatch(a.key)]
    return Records(
        headings,
        _blocks(pieces, len(headings)),
        rows,
        target=len(headings) - 1 if part.answers else None,
        has_header=is_named,
        notes=[f"Left out arrays of another length: {quoted(unused)}."] if unused else [],
        sheet=sheet if len(parts) > 1 else None,
        sheets=tuple(parts) if len(parts) > 1 else (),
    )


def spelled(values: Array) -> list[str]:
    if values.dtype.kind == "S":
        return [each.decode(errors="replace") for each in values.tolist()]
    if values.dtype.kind == "U":  # any four bytes can be stored, and not all are letters
        return [
            each.tobytes().decode("utf-32-le", "replace").replace("\0", "")
            for each in values.astype(values.dtype.newbyteorder("<"))[:, None]
        ]
    words = (
        map(repr, values.tolist()) if values.dtype == np.float64 else values.astype(str).tolist()
    )
    return [word.removesuffix(".0") for word in words]


def _blocks(pieces: list[Array], width: int) -> Iterator[Block]:
    step = BLOCK_CELLS // width + 1
    for start in range(0, len(pieces[0]), step):
        words: list[str] = []
        cells = []
        for piece in pieces:
            some = piece[start : start + step]
            distinct, positions = np.unique(some, return_inverse=True)
            cells.append(positions.reshape(some.shape) + len(words))
            words += spelled(distinct)
        yield Block.of(words, np.hstack(cells))
