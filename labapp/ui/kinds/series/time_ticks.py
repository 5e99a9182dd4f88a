"""Round dates for an axis that counts time steps."""

import math

import numpy as np

from labapp.data.series.grid import TimeGrid
from labapp.ui.drawing.painting import tick_step
from labapp.ui.views.base import Span

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
# NumPy's name for a unit, its length in days, and how many of them may lie between two ticks.
UNITS = (
    ("s", 1 / 86400, (1, 2, 5, 10, 15, 30)),
    ("m", 1 / 1440, (1, 2, 5, 10, 15, 30)),
    ("h", 1 / 24, (1, 2, 3, 6, 12)),
    ("D", 1, (1, 2, 4, 7, 14)),
    ("M", 30.4, (1, 2, 3, 6)),
)
YEAR = 365.25


def _label(moment: np.datetime64, unit: str) -> str:
    day, clock = str(moment.astype("datetime64[s]")).split("T")
    clock = clock if unit == "s" else clock[:5]
    year, month, date = day.rsplit("-", 2)
    name = MONTHS[int(month) - 1]
    if unit in "YM":
        return year if unit == "Y" else f"{name} {year}"
    return f"{int(date)} {name}" if clock == "00:00" else clock


def time_ticks(grid: TimeGrid, span: Span, most: float) -> tuple[list[tuple[float, str]], str]:
    """About `most` steps with their labels, and the year or the day, if the labels leave it out."""
    steps = np.unique(np.linspace(math.floor(span[0]), math.ceil(span[1]), 400).astype(int))
    steps = steps[steps >= 0]
    times = grid.times(steps)
    first, last = np.interp(span, steps, times)
    least = max((last - first) / max(most, 2), (times[-1] - times[0]) / np.ptp(steps) * 0.9)
    if not grid.is_dated:
        apart = tick_step(least)
        ticks = apart * np.arange(math.ceil(first / apart), math.floor(last / apart) + 1)
        return [(float(np.interp(t, times, steps)), f"{t:.10g}") for t in ticks], ""
    fitting = ((unit, n) for unit, days, counts in UNITS for n in counts if n * days >= least)
    unit, every = next(fitting, ("Y", max(1, round(tick_step(least / YEAR)))))
    ends = np.rint(np.array([first, last]) * 86400).astype(int).astype("datetime64[s]")
    low, high = ends.astype(f"datetime64[{unit}]").astype(int)
    zero = -1970 if unit == "Y" else 0  # NumPy counts years from 1970
    moments = np.arange(low - (low - zero) % every, high + 1, every).astype(f"datetime64[{unit}]")
    moments = moments[moments >= ends[0]]
    places = np.interp(moments.astype("datetime64[s]").astype(float) / 86400, times, steps)
    labels = [_label(moment, unit) for moment in moments]
    left_out = ends.astype("datetime64[D]" if all(":" in e for e in labels) else "datetime64[Y]")
    when = "" if unit in "YM" else " to ".join(dict.fromkeys(map(str, left_out)))
    return list(zip(places.tolist(), labels, strict=True)), when
