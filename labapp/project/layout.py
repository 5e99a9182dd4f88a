"""Where cards lie, in columns and rows rather than pixels, so that cards can change their size."""

import math
from collections import Counter
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from labapp.engine.graph import INPUT, OUTPUT, Graph

Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Positions = dict[str, tuple[Coordinate, Coordinate]]
CARDS_IN_A_LINE = 5


def tidy(graph: Graph) -> Positions:
    """Left to right in the order of flow, wrapped like text, with branches side by side."""
    used = graph.leading_to(OUTPUT)
    order = list(dict.fromkeys([INPUT, *used, *graph.order()]))
    loose = [id for id in order if id not in (INPUT, OUTPUT, *used) and not graph.sources(id)]
    depths = {INPUT: 0}
    for id in order[1:]:
        unfed = max(depths.values()) if id in used else 0
        depths[id] = 1 + max((depths[source] for source in graph.sources(id)), default=unfed)
    order.sort(key=lambda id: id in loose)

    positions: Positions = {}
    top = 0
    for start, end in pairwise(_line_starts(graph, depths)):
        stacked: Counter[int] = Counter()
        for id in order:
            if start <= depths[id] < end:
                column = depths[id] - start
                positions[id] = (column, top + stacked[column])
                stacked[column] += 1
        top += max(stacked.values(), default=0)
    return positions


def _line_starts(graph: Graph, depths: dict[str, int]) -> list[int]:
    """The depth at which each line starts, and then the end. If it can, no skip wire is split."""
    columns = max(depths.values()) + 1
    lines = math.ceil(columns / max(CARDS_IN_A_LINE, math.ceil(math.sqrt(3 * columns))))
    width = math.ceil(columns / lines)
    clean = [
        depth
        for depth in range(columns + 1)
        if len({a for a, b in graph.wires if depths[a] < depth <= depths[b]}) <= 1
    ]
    for most in (width, width + 1):
        starts = [0]
        while len(starts) <= lines and starts[-1] < columns:
            starts.append(max(depth for depth in clean if depth <= starts[-1] + most))
        if starts[-1] == columns:
            return starts
    return [*range(0, columns, width), columns]


def placed(graph: Graph, known: Positions) -> Positions:
    """A place for every card. A new one goes after its source, and pushes that row along."""
    positions = {id: place for id, place in known.items() if id in graph.layers}
    for id in graph.order():
        if id not in positions:
            sources = graph.sources(id)
            x, y = positions[sources[0]] if sources else (-1, 0)
            ahead = {
                other: at for other, at in positions.items() if at[0] > x and abs(at[1] - y) < 1
            }
            push = max((x + 2 - at[0] for at in ahead.values()), default=0)
            positions |= {other: (at[0] + max(push, 0), at[1]) for other, at in ahead.items()}
            positions[id] = (x + 1, y)
    return positions


def clear_spot(taken: Positions, wanted: tuple[float, float]) -> tuple[float, float]:
    """The nearest place where a card covers no other."""
    xs = {wanted[0], *(x + side for x, _ in taken.values() for side in (-1, 1))}
    ys = {wanted[1], *(y + side for _, y in taken.values() for side in (-1, 1))}
    nearest_first = sorted(((x, y) for x in xs for y in ys), key=lambda at: math.dist(at, wanted))
    return next(
        (x, y)
        for x, y in nearest_first
        if all(abs(x - left) > 0.84 or abs(y - top) > 0.9 for left, top in taken.values())
    )
