"""How fast tables are read, as ratios from one run: python tests/benchmarks/reading.py"""

import subprocess
import sys
import tempfile
import time
from functools import partial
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


def save_arff(table, path):
    types = {"day": "date", "town": "string"}
    head = "".join(f"@attribute {name} {types.get(name, 'numeric')}\n" for name in table)
    rows = table.to_csv(header=False, index=False, na_rep="?")
    path.write_text(f"@relation mixed\n{head}@data\n{rows}", encoding="utf-8")


def save_orange(table, path):
    names, _, rows = table.to_csv(sep="\t", index=False).partition("\n")
    path.write_text(f"{names}\nc\tt\td\tc\tc\tc\tc\n{chr(9) * 6}class\n{rows}", encoding="utf-8")


def save_csv(table, path):
    table.to_csv(path, index=False)


save_json = partial(pd.DataFrame.to_json, orient="records", date_format="iso")
FORMATS = {  # how to save it, and the nearest that pandas has to a reader
    "arff": (save_arff, partial(pd.read_csv, skiprows=9, header=None, na_values="?")),
    "tab": (save_orange, partial(pd.read_csv, sep="\t", skiprows=[1, 2])),
    "json": (save_json, pd.read_json),
    "jsonl": (partial(save_json, lines=True), partial(pd.read_json, lines=True)),
    "npz": (
        lambda table, path: np.savez_compressed(path, X=table.select_dtypes("number").to_numpy()),
        lambda path: pd.DataFrame(np.load(path)["X"]),
    ),
    "csv": (save_csv, pd.read_csv),
    "csv.zip": (save_csv, pd.read_csv),
    "csv.tar.gz": (save_csv, pd.read_csv),
}


def other_formats(folder):
    tables = [mixed(20_000), mixed(200_000)]
    for suffix, (save, read) in FORMATS.items():
        path, figures = Path(folder, f"table.{suffix}"), []
        for table in tables:
            save(table, path)
            ours, theirs = seconds(read_table, path), seconds(read, path)
            figures.append(f"{len(table):,} rows {ours:5.2f} s {ours / theirs:4.1f}× pandas")
        print(f"{suffix:11}", *figures, sep="   ")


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
        other_formats(folder)
    print(f"ten times the rows take {ours['mixed × 10'] / ours['mixed']:.1f}× as long")


if __name__ == "__main__":
    main()
