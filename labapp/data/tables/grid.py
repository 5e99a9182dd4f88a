"""Holds millions of cells compactly while a file is read, and hands them out by column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from labapp.data.tables.files import require_cells
from labapp.data.tables.table import STRINGS

BLOCK_CELLS = 50_000  # a few milliseconds of work, so the window stays responsive


class Block(NamedTuple):
    """Some rows of a table, each cell as a position in `spellings`."""

    spellings: np.ndarray
    cells: np.ndarray

    @classmethod
    def of(cls, words: Iterable[str], cells: np.ndarray) -> "Block":
        spellings = np.array(list(map(str.strip, words)), STRINGS)
        return cls(spellings, cells.astype(np.min_scalar_type(len(spellings))))

    @classmethod
    def from_rows(cls, rows: list[list[str]], width: int) -> "Block":
        known: dict[str, int] = defaultdict(count().__next__)
        cells = np.fromiter(map(known.__getitem__, chain.from_iterable(rows)), np.intp)
        return cls.of(known, cells.reshape(-1, width))


class Grid:
    """All the blocks together, each cell as a position in one array of spellings."""

    def __init__(self, name: str, blocks: Iterable[Block], width: int):
        # After freeing one large array, Linux's allocator keeps memory for reuse instead of
        # handing it back after every block. That halves the time that a large file takes.
        np.empty(30_000_000, np.uint8)
        known: dict[str, int] = {}
        spellings, parts, stored, self.rows = [], [], 0, 0
        for block in blocks:
            self.rows += len(block.cells)
            require_cells(name, self.rows, width)
            if len(block.spellings) * 20 < block.cells.size:  # few spellings: share them
                words = block.spellings.tolist()
                new = [word for word in dict.fromkeys(words) if word not in known]
                known.update(zip(new, count(stored), strict=False))
                positions = np.array([known[word] for word in words], np.uint32)
                spellings.append(np.array(new, STRINGS))
            else:
                positions = np.arange(stored, stored + len(block.spellings), dtype=np.uint32)
                spellings.append(block.spellings)
            stored += len(spellings[-1])
            parts.append(positions.take(block.cells.T))
        self._spellings, self._parts = np.empty(stored, STRINGS), parts
        while spellings:  # np.concatenate would hold up the window
            last = spellings.pop()
            self._spellings[stored - len(last) : stored] = last
            stored -= len(last)

    def columns(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """For each column, its spellings and the position of each row's among them."""
        slots = np.empty(len(self._spellings), np.intp)
        rows = np.arange(self.rows)
        for i in range(len(self._parts[0])):
            positions = np.concatenate([part[i] for part in self._parts], dtype=np.intp)
            if len(slots) < self.rows:
                used = np.flatnonzero(np.bincount(positions))
            else:  # np.unique without the sort: of the rows with one spelling, one keeps its slot
                slots[positions] = rows
                used = positions[slots[positions] == rows]
            pieces = np.array_split(used, len(used) // BLOCK_CELLS + 1)
            words = [word for piece in pieces for word in self._spellings[piece].tolist()]
            if len(words) > max(BLOCK_CELLS, self.rows / 2):
                slots[used] = np.arange(len(used))  # nearly all differ: merging would gain little
            else:
                distinct: dict[str, int] = defaultdict(count().__next__)
                slots[used] = list(map(distinct.__getitem__, words))
                words = list(distinct)
            yield words, slots.take(positions).astype(np.min_scalar_type(len(words)))
