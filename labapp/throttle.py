"""Spaces out work that repeats, such as redrawing a view while the network trains."""

import math
import time

SHARE_OF_TIME = 0.1  # the most that one view or one score may take from training


class Throttle:
    """Call `begin` and `end` around each turn of the work, and ask `is_due` before the next.

    Turns begin far enough apart that they take at most `share` of the time, within the limits of
    `least` and `most` seconds. A turn that costs less than `free` seconds does not count. With
    `cpu_only`, nor does the time that the thread spent waiting for the processor.
    """

    def __init__(
        self,
        least: float = 0,
        share: float = 1,
        most: float = math.inf,
        free: float = 0,
        cpu_only: bool = False,
    ) -> None:
        self.share = share
        self._least, self._most, self._free, self._cpu_only = least, most, free, cpu_only
        self._began = self._cpu_began = self._due_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._due_at

    @property
    def milliseconds_left(self) -> int:
        return max(0, round(1000 * (self._due_at - time.perf_counter())))

    @property
    def cost(self) -> float:
        """The seconds since `begin`."""
        seconds = time.perf_counter() - self._began
        # The thread's clock is coarse on Windows, and can run ahead.
        return min(seconds, time.thread_time() - self._cpu_began) if self._cpu_only else seconds

    def begin(self) -> None:
        self._began, self._cpu_began = time.perf_counter(), time.thread_time()
        self._due_at = self._began + self._least

    def end(self) -> None:
        if (cost := self.cost) > self._free:
            self._due_at = self._began + min(max(self._least, cost / self.share), self._most)

    def make_due(self) -> None:
        self._due_at = 0
