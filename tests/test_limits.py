"""Each limit, in a process that has little memory and little time."""

import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from labapp.cli.main import main
from tests.tools.fuzzing import unzipped
from tests.tools.small_files import npz, picture, small_files, workbooks, written, zipped

# A computer of 4 GB, on which the lab has a quarter of that, and half a minute of processor time.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from labapp import limits
from labapp.cli.main import main
limits.memory_allowance = lambda: 2 * 10**9
status = main(sys.argv[1:])
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
sys.exit(status)
"""
MOST_KILOBYTES = 400_000
ZEROS = bytes(10**7)


def project():
    return unzipped(small_files()[-1]["comma.lab"])


def with_array(name, npy):
    members = project()
    return zipped(members | {"arrays.npz": zipped(unzipped(members["arrays.npz"]) | {name: npy})})


def with_wide_layers(count):
    members = project()
    described = json.loads(members["project.json"]) | {"run": None}
    graph, wide = described["project"]["graph"], [f"wide{i}" for i in range(count)]
    graph["layers"] |= {id: {"kind": "dense", "units": 4096} for id in wide}
    graph["wires"] = list(pairwise(["input", "dense1", *wide, "dense2", "output"]))
    return zipped(members | {"project.json": json.dumps(described)})


def bomb(name, size, others=(), method=zipfile.ZIP_DEFLATED, claims=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for other in set(others) - {name}:
            archive.writestr(other, others[other], zipfile.ZIP_DEFLATED)
        with archive.open(name, "w", force_zip64=True) as member:
            for _ in range(size // len(ZEROS)):
                member.write(ZEROS)
        archive.getinfo(name).file_size = claims or size
    return file.getvalue()


def claimed_shape(*shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return written(lambda file: np.lib.format.write_array_header_1_0(file, header)) + bytes(64)


def lines(line, count, head=""):
    return (head + "".join(line(i) + "\n" for i in range(count))).encode()


def workbook():
    return unzipped(workbooks()["book.xlsx"])


def far_cell():
    parts = workbook()
    name = "xl/worksheets/sheet1.xml"
    return zipped(parts | {name: parts[name].replace(b'r="D13"', b'r="ZZ1000000"')})


def tar_claiming(size, content=b"", /, **pax):
    member = tarfile.TarInfo("table.csv")
    member.size, member.pax_headers = size, pax
    return gzip.compress(member.tobuf() + content)


def arff(width, rows):
    head = "".join(f"@attribute a{i} numeric\n" for i in range(width))
    return lines(lambda i: "{0 1}", rows, f"@relation wide\n{head}@data\n")


HOLES = {"GNU.sparse.map": "0,1", "GNU.sparse.size": str(10**12)}
BZIP2, HALF_GB = zipfile.ZIP_BZIP2, 5 * 10**8
PAST_A_LIMIT = {  # the file's name: its content, and what the message says
    "large.csv": (lambda: 10**9, "limit for a data file is 1 GB"),
    "large.conll": (lambda: 10**9, "limit for a data file is 1 GB"),
    "bomb.csv.gz": (lambda: gzip.compress(ZEROS) * 300, "limit"),
    "bomb.zip": (lambda: bomb("a/1.png", 2 * 10**9), "limit of 2 GB"),
    "smaller-bomb.zip": (lambda: bomb("a/1.png", HALF_GB), "200 times its size"),
    "table-bomb.zip": (lambda: bomb("table.csv", HALF_GB), "200 times its size"),
    "false-size.zip": (lambda: bomb("table.csv", HALF_GB, claims=99), "damaged"),
    "gz-in.zip": (lambda: zipped({"table.csv.gz": gzip.compress(ZEROS) * 300}), "limit"),
    "bomb.tar.gz": (lambda: tar_claiming(HALF_GB) + gzip.compress(ZEROS) * 50, "200 times"),
    "holes.tar.gz": (lambda: tar_claiming(1, bytes(2048), **HOLES), "limit of 2 GB"),
    "circle.tar.gz": (lambda: tar_claiming(0, bytes(2048), size="-1536"), "damaged"),
    "bomb.npz": (lambda: bomb("X.npy", HALF_GB), "200 times its size"),
    "huge-shape.npy": (lambda: claimed_shape(10**6, 10**6), "limit of 2 GB"),
    "huge-shape.npz": (lambda: zipped({"X.npy": claimed_shape(10**9, 28, 28)}), "limit of 2 GB"),
    "large-shape.npy": (lambda: claimed_shape(10**6, 20), "damaged"),
    "empty-shape.npy": (lambda: claimed_shape(10**12, 0), "no array with rows"),
    "deep.json": (lambda: b"[" * 10**6, "nested too deeply"),
    "empty-records.json": (lambda: b"[" + b"{}," * 10**7 + b"{}]", "half of this computer's"),
    "keys.jsonl": (lambda: lines(lambda i: f'{{"k{i}": 1}}', 10**5), "limit is 10,000"),
    "wide.arff": (lambda: arff(10**6, 1), "limit is 10,000"),
    "sparse.arff": (lambda: arff(9000, 10**6), "half of this computer's memory"),
    "wide.tab": (lambda: lines(lambda i: "1", 10**6, "C#a\t" * 9000 + "cD#b\n"), "half of this"),
    "bomb.xlsx": (lambda: bomb("xl/styles.xml", 2 * 10**9, workbook()), "limit of 2 GB"),
    "bzip2.xlsx": (lambda: bomb("xl/styles.xml", HALF_GB, workbook(), BZIP2, 99), "not a workbook"),
    "far-cell.xlsx": (far_cell, "half of this computer's memory"),
    "huge-images-idx3-ubyte": (
        lambda: struct.pack(">4I", 2051, 2**31 - 1, 28, 28),
        "limit of 2 GB",
    ),
    "columns.csv": (lambda: lines(lambda i: f"{i}," * 10_000 + "1", 3), "limit is 10,000"),
    "classes.csv": (lambda: lines(lambda i: f"{i % 7},c{i % 1001}", 9009, "x,label\n"), "1,000"),
    "classes.conll": (
        lambda: lines(lambda i: f"w{i} B-T{i % 1001}\nis O\n", 9009),
        "1,000 classes",
    ),
    "classes.zip": (
        lambda: zipped({f"c{i // 2}/{i}.png": picture(0) for i in range(2002)}),
        "limit is 1,000",
    ),
    "one-hot.csv": (
        lambda: lines(lambda i: f"c{i % 199}," * 100 + "ab"[i % 2], 30_000),
        "half of this computer's memory",
    ),
    "parameters.lab": (lambda: with_wide_layers(5), "past the limit of 50,000,000"),
    "bomb.lab": (lambda: bomb("arrays.npz", 21 * 10**8, project()), "limit is 2 GB"),
    "long-json.lab": (lambda: bomb("project.json", HALF_GB), "half of this computer's memory"),
    "false-size.lab": (lambda: bomb("project.json", HALF_GB, claims=99), "damaged"),
    "bzip2.lab": (lambda: bomb("project.json", HALF_GB, (), BZIP2, 99), "damaged"),
    "inner-bomb.lab": (
        lambda: zipped(project() | {"arrays.npz": bomb("x.npy", 21 * 10**8)}),
        "half of this computer's memory",
    ),
    "huge-shape.lab": (
        lambda: with_array("split/train.npy", claimed_shape(10**6, 10**6)),
        "damaged",
    ),
    "large-shape.lab": (lambda: with_array("split/train.npy", claimed_shape(8 * 10**7)), "damaged"),
    "empty-shape.lab": (
        lambda: with_array("run/history/step.npy", claimed_shape(10**12, 0)),
        "damaged",
    ),
}
capped = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")


def refusal(*words):
    command = [sys.executable, "-c", CAPPED, "train", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 2, done.stderr
    assert int(done.stdout) < MOST_KILOBYTES
    return done.stderr.splitlines()[-1]


@capped
@pytest.mark.slow
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_before_it_fills_memory(name, tmp_path):
    make, message = PAST_A_LIMIT[name]
    content, path = make(), tmp_path / name
    if isinstance(content, int):
        path.write_bytes(b"a b\n")
        os.truncate(path, content)
    else:
        path.write_bytes(content)
    assert message in refusal(path, *(["--target", "label"] if name == "classes.csv" else []))


@capped
@pytest.mark.slow
def test_a_training_step_too_large_for_memory_is_refused():
    assert "A training step on" in refusal(
        "mnist", "--template", "residual", "--batch-size", 60_000
    )


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_opened_file_runs_code(tmp_path, capsys):
    trap = Trap(tmp_path / "sprung")
    pickled, array = pickle.dumps(trap), unzipped(npz({"x": np.array([trap])}))["x.npy"]
    code = json.dumps(f"__import__('pathlib').Path({str(trap.path)!r}).touch()")
    files = {
        "array.lab": with_array("split/train.npy", array),
        "member.lab": with_array("split/train.npy", pickled),
        "arrays.lab": zipped(project() | {"arrays.npz": pickled}),
        "whole.lab": pickled,
        "table.pkl": pickled,
        "pictures.npz": zipped({"x.npy": array}),
        "check.lesson": f"title = 'T'\n[[step]]\ntext = 'T'\ncheck = {code}".encode(),
        "show.lesson": f"title = 'T'\n[[step]]\ntext = 'T'\nshow = {code}".encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert main(["check" if name.endswith(".lesson") else "train", str(tmp_path / name)]) == 2
        assert Path(name).stem in capsys.readouterr().err
    assert not trap.path.exists()
    pickle.loads(pickled)
    assert trap.path.exists()
