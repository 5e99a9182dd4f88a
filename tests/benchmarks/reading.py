"""How fast tables are read, as ratios from one run: python tests/benchmarks/reading.py"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from labapp.data.tables.reading import read_table

rng = np.random.default_rng(0)


def pixels(rows):
    """Like a CSV of handwritten digits: mostly zeros."""
    ink = rng.integers(1, 256, (rows, 784), np.uint8) * (rng.random((rows, 784)) < 0.2)
    table = pd.DataFrame(ink).add_prefix("pixel")
    table.insert(0, "label", rng.integers(0, 10, rows))
    return table


def mixed(rows):
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "day": np.datetime64("2015-01-01") + rng.integers(0, 3000, rows),
            "town": rng.choice(["Oslo", "Lima", "Hue, Vietnam", "Köln", ""], rows),
            "rooms": rng.integers(1, 9, rows),
            "area": np.where(rng.random(rows) < 0.02, np.nan, rng.normal(90, 20, rows).round(1)),
            "income": rng.lognormal(1, 0.5, rows).round(4),
            "price": rng.lognormal(12, 0.5, rows).round(2),
        }
    )


def seconds(read, path):
    times = []
    for _ in range(3):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def fresh_process(path):
    """Seconds to import the reader and read, and megabytes in use at the fullest."""
    script = """
import sys, time, numpy, psutil
start, process, used = time.perf_counter(), psutil.Process(), []
from labapp.data.tables import reading
reading.report_progress = lambda _: used.append(process.memory_info().rss)
table = reading.read_table(sys.argv[1])
took, numbers = time.perf_counter() - start, [column.numbers for column in table.columns]
print(took, max(*used, process.memory_info().rss) / 1e6)
"""
    return map(float, subprocess.check_output([sys.executable, "-c", script, path]).split())


def main():
    tables = {
        "small": mixed(350).drop(columns="day"),
        "pixels": pixels(42_000),
        "mixed": mixed(100_000),
        "mixed × 10": mixed(1_000_000),
    }
    ours = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables.items():
            table.to_csv(path, index=False)
            ours[name], theirs = seconds(read_table, path), seconds(pd.read_csv, path)
            cold, megabytes = fresh_process(path)
            print(
                f"{name:11}{path.stat().st_size / 1e6:6.2f} MB  {ours[name]:6.3f} s  "
                f"{ours[name] / theirs:4.1f}× pandas.read_csv  "
                f"in a new process: {cold:.2f} s, {megabytes:.0f} MB"
            )
    print(f"ten times the rows take {ours['mixed × 10'] / ours['mixed']:.1f}× as long")


if __name__ == "__main__":
    main()
