"""Holds millions of cells compactly while a file is read, and hands them out by column."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np

from labapp.data.tables.files import require_cells
from labapp.data.tables.table import STRINGS

BLOCK_CELLS = 30_000  # a few milliseconds of work, so the window stays responsive


class Grid:
    """Every cell is a position in one shared array of spellings."""

    def __init__(self, name: str, blocks: Iterable[list[list[str]]], width: int):
        next_position = count().__next__
        known: dict[str, int] = defaultdict(next_position)
        spellings, numbered, self.rows = [], [], 0
        for block in blocks:
            self.rows += len(block)
            require_cells(name, self.rows, width)
            positions = map(known.__getitem__, chain.from_iterable(block))
            numbered.append(np.fromiter(positions, np.uint32, len(block) * width))
            if len(known) > BLOCK_CELLS:  # a small dictionary is much faster than a huge one
                spellings.append(np.array(list(map(str.strip, known)), STRINGS))
                known.clear()
        spellings.append(np.array(list(map(str.strip, known)), STRINGS))
        self._spellings = np.concatenate(spellings)
        self._cells = np.empty((width, self.rows), np.uint32)
        np.concatenate([block.reshape(-1, width).T for block in numbered], 1, out=self._cells)

    def columns(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """For each column, its spellings and the position of each row's among them."""
        slots = np.empty(len(self._spellings), np.intp)
        rows = np.arange(self.rows)
        for column in self._cells:
            # Like np.unique, without its sort: of the rows that share a spelling, one keeps its slot.
            positions = column.astype(np.intp)
            slots[positions] = rows
            used = positions[slots[positions] == rows]
            words = self._spellings[used].tolist()
            if len(words) > max(BLOCK_CELLS, self.rows / 2):
                slots[used] = np.arange(len(used))  # nearly all differ: merging would gain little
            else:
                distinct: dict[str, int] = defaultdict(count().__next__)
                slots[used] = list(map(distinct.__getitem__, words))
                words = list(distinct)
            yield words, slots[positions].astype(np.min_scalar_type(len(words)))
