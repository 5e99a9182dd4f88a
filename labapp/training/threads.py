"""How many cores the matrix products may use."""

import numpy  # noqa: F401  (only a library that is loaded can be limited)
import psutil

from labapp import blas

MOST_THREADS = 4  # classroom-sized products gain nothing from more


def limit_blas_threads() -> None:
    """Leaves a core to the window. The command line does the same, so that its sums round alike."""
    cores = psutil.cpu_count(logical=False) or 1
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        cores = min(cores, len(process.cpu_affinity()))
    blas.set_threads(max(1, min(cores - 1, MOST_THREADS)))
