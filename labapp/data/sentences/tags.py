"""Tags mark entities: runs of words that name one thing.

B-PER begins a person's name, I-PER goes on with it, and O is outside any name. Files spell this in
several ways, and all of them become that one.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labapp.engine.arrays import Array

OUTSIDE, ZERO_ONE = "O", ("0", "1")
UNTYPED = "name"  # the type of an entity whose tag does not say
PREFIXED = re.compile(r"([BIESLU])(?:[-_](\S+))?")


def marks_entities(tags: Collection[str]) -> bool:
    """False for tags such as parts of speech, which are simply a class for each word."""
    typed = [tag for tag in tags if tag[1:2] == "-" and PREFIXED.fullmatch(tag)]
    return OUTSIDE in tags or set(tags) <= set(ZERO_ONE) or 2 * len(typed) >= len(tags)


def parse(tag: str) -> tuple[str, str | None]:
    """A tag's prefix and its entity type. The type is None outside any entity."""
    if tag in (OUTSIDE, "o", "0", "_", "-", ""):
        return OUTSIDE, None
    if found := PREFIXED.fullmatch(tag):
        return found[1], found[2] or UNTYPED
    return "I", UNTYPED if tag == "1" else tag


def likeliest_tags(
    probabilities: Array, positions: Array, only_after: Mapping[int, list[int]]
) -> Array:
    """Each word's tag in the likeliest sequence in which some tags come only after certain others.

    Taking each word's best alone can change type in the middle of a name. This is Viterbi's
    algorithm, for all the sentences at once. `positions` counts the words of each from 0.
    """
    if not only_after or not len(positions):
        return probabilities.argmax(axis=1)
    barred = np.zeros((probabilities.shape[1],) * 2)  # (before, after)
    best = np.log(np.nan_to_num(probabilities).astype(float) + 1e-300)
    for tag, allowed in only_after.items():
        barred[:, tag] = best[positions == 0, tag] = -np.inf
        barred[allowed, tag] = 0
    came_from = np.zeros(best.shape, np.intp)
    by_position = np.split(np.argsort(positions), np.cumsum(np.bincount(positions))[:-1])
    for words in by_position[1:]:
        ways = best[words - 1][:, :, None] + barred
        came_from[words] = ways.argmax(axis=1)
        best[words] += ways.max(axis=1)
    tags = best.argmax(axis=1)  # right for each sentence's last word; the rest follow from it
    for words in reversed(by_position[1:]):
        tags[words - 1] = came_from[words, tags[words]]
    return tags


class Spans(NamedTuple):
    """For each entity: its first word, its last word and the index of its type."""

    first: Array
    last: Array
    type: Array


@dataclass(frozen=True, eq=False)
class Scheme:
    """What each of a list of tags means."""

    types: tuple[str, ...]
    type_of: Array  # per tag: an index into `types`, or −1
    prefixes: Array

    @classmethod
    def of(cls, tags: Sequence[str], untyped: str = UNTYPED) -> "Scheme":
        parsed = [parse(tag) for tag in tags]
        named = [untyped if type == UNTYPED else type for _, type in parsed]
        types = tuple(sorted({type for type in named if type}))
        places = {type: place for place, type in enumerate(types)}
        type_of = np.array([places.get(type or "", -1) for type in named], np.int32)
        return cls(types, type_of, np.array([prefix for prefix, _ in parsed], "U1"))

    def beginnings(self, tags: Array, positions: Array) -> Array:
        """Which words begin an entity. `positions` counts the words of each sentence from 0."""
        types = self.type_of[tags]
        opens = np.isin(self.prefixes, list("BSU"))[tags]
        closes = np.isin(self.prefixes, list("ELSU"))[tags]
        is_new = opens | (positions == 0) | np.roll(closes, 1) | (types != np.roll(types, 1))
        return is_new & (types >= 0)

    def only_after(self, count: int) -> dict[int, list[int]]:
        """Among the first `count` tags, each I-x with those that it may follow: B-x and I-x."""
        types, prefixes = self.type_of[:count], self.prefixes[:count]
        inside = np.flatnonzero(prefixes == "I").tolist() if "B" in prefixes else []
        return {tag: np.flatnonzero(types == types[tag]).tolist() for tag in inside}

    def likeliest(self, probabilities: Array, positions: Array) -> Array:
        return likeliest_tags(probabilities, positions, self.only_after(probabilities.shape[1]))

    def spans(self, tags: Array, positions: Array) -> Spans:
        types, begins = self.type_of[tags], self.beginnings(tags, positions)
        ends = (types >= 0) & np.append(begins[1:] | (types[1:] < 0), True)[: len(tags)]
        return Spans(np.flatnonzero(begins), np.flatnonzero(ends), types[begins])

    def as_bio(self, tags: Array, positions: Array) -> tuple[tuple[str, ...], Array]:
        """O, then B- and I- for each type; and each word's place in that list."""
        names = (OUTSIDE, *(f"{prefix}-{type}" for type in self.types for prefix in "BI"))
        return names, 2 * self.type_of[tags] + 2 - self.beginnings(tags, positions)
