"""What a network's inputs stand for. Weights can move to other data only where that is the same."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from pydantic import Field

from labapp.background import pause_point
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings


class Meaning(Settings):
    needs: dict[str, str]  # what weights that were trained on this data rely on, in words
    also: dict[str, str] = Field(default_factory=dict)  # other needs that this data meets
    # Only where inputs go by name, as columns and tokens do. An input is (value − centre) / scale.
    names: tuple[str, ...] = ()
    centres: tuple[float, ...] = ()
    scales: tuple[float, ...] = ()
    unknown: int = -1  # the input that stands in for any other name, if there is one

    def unmet_by(self, other: "Meaning") -> str:
        """The first need that the other data does not meet, if there is one."""
        met = other.needs | other.also
        return next((need for key, need in self.needs.items() if met.get(key) != need), "")

    def places_of(self, other: "Meaning") -> Array:
        """For each input of the other data, its place among these, or `unknown`."""
        places = {name: place for place, name in enumerate(self.names)}
        return np.array([places.get(name, self.unknown) for name in other.names], np.intp)


class Marks(NamedTuple):
    """Numbers by which examples are recognised in any other data. A row may have several."""

    values: Array  # uint64
    places: Array  # of each one's row, among those asked for


def mark_of(content: bytes | str) -> int:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


def marks_of(contents: Iterable[bytes | str]) -> Marks:
    values = np.fromiter(map(mark_of, contents), np.uint64)
    return Marks(values, np.arange(len(values)))


def combined(parts: Iterable[Array]) -> Array:
    """One mark for each row of several columns of marks."""
    first, *others = parts
    total = first.copy()
    for part in others:
        pause_point()
        total *= np.uint64(0x9E3779B97F4A7C15)  # it overflows on purpose
        total += part
    return total
