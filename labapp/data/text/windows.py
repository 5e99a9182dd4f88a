"""Where a text is cut into windows, and which windows go to which part of the split."""

from dataclasses import replace

import numpy as np

from labapp.data.sentences.sentences import positions_in
from labapp.data.split import SEALED_SHARE, Split, split_rows
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import BREAK, Text, as_items
from labapp.engine.arrays import Array

WINDOWS_AT_ONCE = 20_000


class Windows:
    """No window runs past a list's item, or into another file's text."""

    def __init__(self, text: Text, choice: TextChoice) -> None:
        self.spellings, self.cells = text.tokens(choice.unit, choice.by_line)
        self._text, self._choice, self._context = text, choice, choice.context
        self.breaks = np.flatnonzero(self.cells == self.cells[0])
        self.test_from = None
        if (offset := choice.split.held_out_from) is not None:
            before = as_items(text.text[:offset]) if choice.by_line else text.text[:offset]
            self.test_from = int(self.breaks[before.count(BREAK)])
        if not choice.by_line:
            self.breaks = np.unique([0, self.test_from or 0, len(self.cells) - 1])

    @property
    def starts(self) -> Array:
        return self._of_items(np.arange(len(self.breaks) - 1))

    def _of_items(self, items: Array) -> Array:
        counts = -(-np.diff(self.breaks)[items] // self._context)
        return np.repeat(self.breaks[items], counts) + self._context * positions_in(counts)

    @property
    def long_items(self) -> int:
        """How many need more than one window."""
        return int(np.count_nonzero(np.diff(self.breaks) > self._context))

    def item_of(self, rows: Array) -> Array:
        """The number of the list's item, or of the stretch of text, that each row is in."""
        return self.breaks.searchsorted(rows, "right") - 1

    def lengths(self, rows: Array) -> Array:
        return np.minimum(self._context, self.breaks[self.item_of(rows) + 1] - rows)

    def places(self, rows: Array) -> Array:
        """Of the windows' inputs, end to end. Each one's answer is at the next place."""
        lengths = self.lengths(rows)
        return np.repeat(rows, lengths) + positions_in(lengths)

    def counts(self, rows: Array) -> Array:
        """How often each spelling is an answer in these windows."""
        counts = np.zeros(len(self.spellings), int)
        for first in range(0, len(rows), WINDOWS_AT_ONCE):
            answers = self.cells[self.places(rows[first : first + WINDOWS_AT_ONCE]) + 1]
            counts += np.bincount(answers, minlength=len(counts))
        return counts

    def copies(self) -> Array:
        """For each place that starts a list's window, the same window of the item's first copy."""
        starts, copies = self.starts, np.zeros(len(self.cells), np.int32)
        items = self.item_of(starts)
        copies[starts] = starts - self.breaks[items] + self.breaks[self._text.first_copies[items]]
        return copies

    def split(self, seed: int, validation: bool) -> Split:
        """Rows move when the tokens or the context change, so the text itself says what is sealed.

        A list is split by its items, so that the windows of a long one stay together.
        """
        choice, copies, test_from = self._choice, None, self.test_from
        if choice.by_line:
            rows, copies = np.arange(len(self.breaks) - 1), self._text.first_copies
            test_from = None if test_from is None else int(self.breaks.searchsorted(test_from))
            is_sealed = self._text.item_codes < SEALED_SHARE * 2**63
        else:
            rows, end = self.starts, len(self.cells) if test_from is None else test_from
            is_sealed = rows + self._context > (1 - SEALED_SHARE) * end
        is_sealed &= choice.split.sealed and (test_from is None or rows < test_from)
        how = choice.split.changed(sealed=False, sealed_rows="", held_out_from=test_from)
        split = split_rows(rows[~is_sealed], how, seed, validation, copies=copies)
        split = replace(split, sealed=rows[is_sealed])
        return Split(*map(self._of_items, vars(split).values())) if choice.by_line else split

    def moved(self, rows: Array, random: np.random.Generator) -> Array:
        """The training windows, cut at other places, but never reaching outside of themselves."""
        if not self._choice.by_line:
            can_slide = np.append(np.diff(rows) == self._context, False)
            return rows + can_slide * random.integers(self._context)
        # Writing a long item, a network sees its last tokens, wherever they start. So must training.
        items, rows = self.item_of(rows), rows.copy()
        is_later = rows > self.breaks[items]
        first, end = self.breaks[items[is_later]], self.breaks[items[is_later] + 1]
        rows[is_later] = random.integers(first + 1, end - self._context, endpoint=True)
        return rows
