"""Makes a trained project small enough to ship: python -m tests.tools.slim FILE.lab"""

import sys
from dataclasses import replace
from pathlib import Path

from labapp.project import lab_file
from labapp.training.timeline import Timeline

LARGEST = 2_000_000  # bytes


def slim(path, largest=LARGEST):
    """Drops the run's earlier moments, then the optimizer's memory if that was not enough."""
    work = replace(lab_file.load(path), timeline=Timeline())
    lab_file.save(work, path)
    if path.stat().st_size > largest:
        lab_file.save(
            replace(work, checkpoint=replace(work.checkpoint, memory={}, updates=0)), path
        )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        slim(Path(name))
