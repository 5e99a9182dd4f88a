"""Small made-up sets of points, simple enough to see the whole of what a network does with them."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from labapp.data.tables.table import Table, make_table
from labapp.engine.arrays import Array
from labapp.engine.settings import Control, Settings

Pattern = Literal["blobs", "circles", "xor", "moons", "spirals", "curve", "painted"]
CLASS_NAMES = ("A", "B", "C", "D")
REACH = 3.0  # points lie within about this distance of zero, along each axis


class Recipe(Settings):
    pattern: Pattern
    size: Annotated[int, Control(suggestions=(30, 100, 300, 1000, 3000))] = Field(
        default=300, ge=10, le=100_000, title="Points", description="How many points to make."
    )
    noise: Annotated[float, Control(suggestions=(0, 0.1, 0.2, 0.3, 0.5, 1))] = Field(
        default=0.1, ge=0, le=3, description="How far each point strays from its pattern."
    )

    def table(self) -> Table:
        random = np.random.default_rng(0)
        along, other = random.random((self.size, 2)).T
        stray = self.noise * random.standard_normal((self.size, 2))
        side = np.arange(self.size) % (3 if self.pattern == "blobs" else 2)
        match self.pattern:
            case "curve":
                x = REACH * (2 * along - 1)
                return points_table(
                    "curve", np.column_stack([x, np.sin(2 * x) + x / 2 + stray[:, 0]])
                )
            case "blobs":
                points = _polar(1.7, (side + 0.75) / 3) + _polar(0.9 * along**0.6, other)
            case "circles":
                points = _polar(np.where(side, 1.9 + 0.8 * along, 1.2 * along**0.5), other)
            case "xor":
                sign = np.where(np.arange(self.size) % 4 < 2, 1, -1)
                signs = np.column_stack([sign, np.where(side, -sign, sign)])
                points = signs * (0.2 + 2.5 * np.column_stack([along, other]))
            case "moons":
                points = (_polar(1.8, along / 2) - (0.9, 0.55)) * np.where(side, -1, 1)[:, None]
            case "spirals":
                points = _polar(0.3 + 2.6 * along**0.7, 1.3 * along**0.7 + side / 2)
            case "painted":  # a dab of each colour to start from
                points, side = (_polar(2, side / 2) + _polar(0.4 * along, other))[:12], side[:12]
                return points_table("painted", points, side)
        return points_table(self.pattern, points + stray, side)


def _polar(radius: Array | float, turns: Array) -> Array:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def points_table(name: str, points: Array, classes: Array | None = None) -> Table:
    """With no classes, the second coordinate is the answer."""
    first, second = points.round(3).T
    if classes is None:
        return make_table(name, {"x": first, "y": second})
    return make_table(name, {"x1": first, "x2": second, "class": [CLASS_NAMES[k] for k in classes]})


def repainted(table: Table, dabs: Array, colour: int | None, radius: float) -> Table:
    """The table with points of this class added; or, with no class, with those near them erased."""
    points = np.column_stack([column.numbers for column in table.columns[:2]])
    classes = np.zeros(len(points), int)
    if has_classes := len(table.columns) > 2:
        column = table.columns[2]
        classes = np.array([CLASS_NAMES.index(name) for name in column.labels])[column.codes]
    if colour is None:
        kept = np.ones(len(points), bool)
        for dab in dabs:
            kept &= np.hypot(*(points - dab).T) > radius
        points, classes = points[kept], classes[kept]
    else:
        points, classes = np.concatenate([points, dabs]), np.append(classes, [colour] * len(dabs))
    return points_table(table.name, points, classes if has_classes else None)
