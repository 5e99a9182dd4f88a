"""IDX, the format of MNIST: a few sizes and then raw numbers, with the labels in a second file."""

import gzip
import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, cast

import numpy as np

from labapp import limits
from labapp.background import report_progress
from labapp.data.listing import Entry
from labapp.data.pictures.folders import part_named, require_classes
from labapp.data.pictures.pictures import UNKNOWN, USE_FEWER, Pictures
from labapp.data.tables.files import CHUNK_BYTES
from labapp.data.tables.table import quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError, unless_damaged

_TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_FORMAT_WORDS = re.compile(r"images?|labels?|idx\d?|ubyte|gz|[\W_]")


@dataclass(frozen=True)
class IdxFile:
    entry: Entry
    dtype: np.dtype
    shape: tuple[int, ...]

    @property
    def is_labels(self) -> bool:
        return len(self.shape) == 1


def is_named_idx(entry: Entry) -> bool:
    return bool(re.search(r"(idx\d?|ubyte)(\.gz)?$", entry.parts[-1].lower()))


def set_name(entry: Entry) -> str:
    """What the names of a picture file and its label file have in common."""
    return _FORMAT_WORDS.sub("", entry.parts[-1].lower())


@contextmanager
def _unpacked(entry: Entry) -> Iterator[IO[bytes]]:
    with unless_damaged(entry.name), entry.open() as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    with entry.open() as file:
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file


def header_of(entry: Entry) -> IdxFile | None:
    """None if this is not an IDX file."""
    with _unpacked(entry) as file, unless_damaged(entry.name):
        start = file.read(4)
        if len(start) < 4 or start[:2] != b"\0\0" or start[2] not in _TYPES or not 0 < start[3] < 5:
            return None
        shape = struct.unpack(f">{start[3]}I", file.read(4 * start[3]))
    return IdxFile(entry, np.dtype(_TYPES[start[2]]), shape)


def read_idx(name: str, entries: list[Entry]) -> Pictures:
    stacks: dict[str, IdxFile] = {}
    answers: dict[str, IdxFile] = {}
    for entry in entries:
        if (file := header_of(entry)) is None:
            raise LabError(f"{entry.name} is not an IDX file, or is damaged.")
        # A folder often holds each file twice, gzipped and plain.
        (answers if file.is_labels else stacks).setdefault(set_name(entry), file)
    if not stacks:
        raise LabError(f"{name} holds labels only. Put the IDX file of pictures beside it.")
    sets = _training_then_test(name, stacks)
    shape = _stack_shape(name, [stacks[key] for key in sets])

    pixels, numbers = np.empty(shape, np.uint8), np.full(shape[0], np.nan)
    start = 0
    for key in sets:
        start = sum(stacks[earlier].shape[0] for earlier in sets[: sets.index(key)])
        rows = slice(start, start + stacks[key].shape[0])
        for filled in _fill(pixels[rows], stacks[key]):
            report_progress((start + filled / pixels[0].size) / len(pixels))
        if key in answers:
            numbers[rows] = _labels(answers[key], stacks[key])
        elif answers:
            raise LabError(f"{stacks[key].entry.name} has no file of labels beside it.")

    values = np.unique(numbers[~np.isnan(numbers)])
    require_classes(name, len(values))
    labels = np.where(np.isnan(numbers), UNKNOWN, np.searchsorted(values, numbers))
    classes = tuple(f"{value:.15g}" for value in values)
    return Pictures(name, pixels, labels.astype(np.int32), classes, test_from=start or None)


def _training_then_test(name: str, stacks: dict[str, IdxFile]) -> list[str]:
    tests = [key for key, file in stacks.items() if part_named(file.entry.parts[-1]) == "test"]
    others = [key for key in stacks if key not in tests]
    if len(tests) > 1 or len(others) > 1:
        names = [file.entry.name for file in stacks.values()]
        raise LabError(f"{name} holds several sets of pictures. Open one of {quoted(names)}.")
    return others + tests


def _stack_shape(name: str, files: list[IdxFile]) -> tuple[int, ...]:
    for file in files:
        if file.dtype != np.uint8 or len(file.shape) < 3 or file.shape[3:] not in ((), (1,), (3,)):
            raise LabError(f"{file.entry.name} does not hold grey or RGB pictures of 0 to 255.")
        if 0 in file.shape:
            raise LabError(f"{file.entry.name} holds no pictures.")
        if file.shape[1:] != files[0].shape[1:]:
            raise LabError(f"The training and test pictures of {name} differ in size.")
    shape = (sum(file.shape[0] for file in files), *files[0].shape[1:], 1)[:4]
    if math.prod(shape) >= limits.UNPACKED_BYTES:
        raise LabError(
            f"{name} says that it holds more than the limit of {limits.UNPACKED_BYTES / 1e9:g} GB. "
            f"{USE_FEWER}"
        )
    limits.require_memory(math.prod(shape) + 32 * shape[0], name, USE_FEWER)
    return shape


def _labels(file: IdxFile, pictures: IdxFile) -> Array:
    if file.shape[0] != pictures.shape[0]:
        raise LabError(
            f"{file.entry.name} has {file.shape[0]:,} labels for {pictures.shape[0]:,} pictures."
        )
    labels = np.empty(file.shape, file.dtype)
    list(_fill(labels, file))
    return labels


def _fill(array: Array, file: IdxFile) -> Iterator[int]:
    """Unpacks straight into the array, and yields how many bytes are done."""
    target = array.reshape(-1).view(np.uint8)
    with _unpacked(file.entry) as stream, unless_damaged(file.entry.name):
        stream.read(4 + 4 * len(file.shape))
        for start in range(0, len(target), CHUNK_BYTES):
            piece = target[start : start + CHUNK_BYTES]
            piece[:] = np.frombuffer(stream.read(len(piece)), np.uint8, count=len(piece))
            yield start
        stream.read(1)  # at the end of its data, gzip compares the checksum
