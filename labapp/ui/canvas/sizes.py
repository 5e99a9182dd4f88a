"""How large the cards are. Text never shrinks: a smaller card says less instead."""

from typing import NamedTuple

COLUMN, ROW = 220, 220  # at full size. Beyond it, the whole canvas is magnified.
WIDEST_COLUMN = 250
GAP, NARROW = 44, 120  # cards are this far apart, unless that leaves them narrower than this
LANE = 18  # between two rows, for a wire and its label


class CardSize(NamedTuple):
    width: int
    height: int
    column: float  # from one card's left edge to the next one's
    row: float

    @classmethod
    def within(cls, column: float, row: float, label: float = 0) -> "CardSize":
        """`label` is the width that the wires' labels need between two cards."""
        across = max(0.2 * column, min(GAP, column - NARROW), min(label, 0.36 * column))
        down = max(0.136 * row, min(LANE, 0.3 * row))
        return cls(round(column - across), round(row - down), column, row)

    @property
    def margin(self) -> int:
        return 9 if self.width >= 150 else 7 if self.width >= 100 else 4


def magnification(column: float, row: float) -> float:
    return max(1, min(column / COLUMN, row / ROW))
