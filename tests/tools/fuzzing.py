"""Damages small valid files at random. Each must then work, or give a one-line LabError.

python -m tests.tools.fuzzing 100000 [FIRST]    the number of an input is all it takes to repeat it
"""

import faulthandler
import io
import json
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter, defaultdict
from functools import cache
from gzip import compress, decompress
from pathlib import Path

import numpy as np

from labapp import limits
from labapp.errors import LabError
from labapp.training.threads import limit_blas_threads
from tests.tools import small_files, small_projects
from tests.tools.small_files import npz, zipped
from tests.tools.using import (
    use,
    use_as_formula,
    use_as_hand_ins,
    use_in_collection,
    use_pretrained,
)

HANG_SECONDS, SLOW_SECONDS = 60, 2
SPLICES = [
    *(bytes([each]) for each in b"\0\xff\x80\n\r\t ,;\"'#-.%{}[]=\\/"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\n\n", b"sep=", b"B-"),
    *(each.encode() for each in ("²", "٣", "İ", "\u2028", "2024-02-30", "-DOCSTART-", "<b>")),
]
WORDS = [b"", b"0", b"-1", b"0.5", b"1e308", b"1e-320", b"1e39", b"nan", b"inf", b"NA", b"9" * 30]
VALUES = [None, True, 0, 1, 2, -1, 0.5, 1000, 2**31, 10**30, 1e308, float("nan"), "", "x", [], {}]
TYPES = ["?", "u1", "u8", "i1", "i8", "f2", "f8", ">f4", "c8", "U3", "O"]
ARRAY_EDITS = [
    lambda a: a[:0],
    lambda a: a[:-1],
    lambda a: a[::-1],
    lambda a: a[None],
    lambda a: a[..., :0],
    lambda a: a.T,
    lambda a: a.ravel()[0],
    lambda a: np.concatenate([a, a]),
    lambda a: np.zeros_like(a),
    lambda a: a + 1,
    lambda a: a * -1,
    lambda a: a * 1e30,
    lambda a: a * np.nan,
    *(lambda a, kind=kind: a.astype(kind) for kind in TYPES),
]


def with_other_bytes(data, rng):
    at = rng.randrange(min(len(data), rng.choice([40, len(data), len(data)])) + 1)
    end = at + rng.choice([0, 1, 1, 2, 4, 30])
    match rng.randrange(8):
        case 0:
            return data[:at] if rng.random() < 0.3 else data[:at] + data[end:]
        case 1:
            return data[:at] + rng.randbytes(end - at) + data[end:]
        case 2:
            return data[:at] + data[at:end] * rng.choice([2, 3, 50]) + data[end:]
        case 3 | 4:
            return data[:at] + rng.choice(SPLICES) + data[end:]
        case 5:
            lines = data.split(b"\n")
            lines[rng.randrange(len(lines))] = rng.choice([b"", *lines])
            return b"\n".join(lines)
    words = re.findall(rb"[\w.]+", data) or [b""]
    new = rng.choice(rng.choice([WORDS, words]))
    return data[:at] + data[at:].replace(rng.choice(words), new, rng.choice([1, 1, -1]))


def places(tree):
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def with_other_json(data, rng):
    tree = json.loads(data)
    everywhere = list(places(tree))
    # Half the time a branch is chosen first, or the longest lists would take most of the damage.
    branches = [each[key] for each, key in everywhere if isinstance(each[key], dict) and each[key]]
    if branches and rng.random() < 0.5:
        parent = rng.choice(branches)
        key = rng.choice(list(parent))
    else:
        parent, key = rng.choice(everywhere)
    old = parent[key]
    alike = [each[name] for each, name in everywhere if type(each[name]) is type(old)]
    near = [old[:-1], old * 2, old[::-1]] if isinstance(old, list | str) else VALUES
    near = [old + 1, old - 1, old * 2] if isinstance(old, int | float) else near
    parent[key] = json.loads(json.dumps(rng.choice(rng.choice([VALUES, alike, near]))))
    if rng.random() < 0.1:
        del parent[key]
    return json.dumps(tree).encode()


def with_other_arrays(data, rng):
    members = unzipped(data)
    name = rng.choice(list(members))
    array = np.load(io.BytesIO(members.pop(name)))
    try:
        with warnings.catch_warnings(action="ignore"):
            changed = rng.choice(ARRAY_EDITS)(array)
            if rng.random() < 0.3:
                changed = array.copy()
                changed.flat[rng.randrange(array.size)] = rng.choice([0, 1, 3, 100, -1, np.inf])
    except (ValueError, TypeError, IndexError, OverflowError):  # then the array goes missing
        return zipped(members)
    return zipped(members | unzipped(npz({name.removesuffix(".npy"): changed})))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def damaged(data, rng):
    """Mostly inside an archive, as its checksums would catch anything else."""
    if data.startswith(b"\x1f\x8b") and rng.random() < 0.8:
        return compress(damaged(decompress(data), rng), mtime=0)
    if data.startswith(b"PK") and rng.random() < 0.8:
        members = unzipped(data)
        name = rng.choice(list(members))
        damage = {"project.json": with_other_json, "arrays.npz": with_other_arrays}.get(name)
        if name.endswith(".npy") and rng.random() < 0.7:
            return with_other_arrays(data, rng)
        if damage or rng.random() < 0.8:
            members[name] = (damage or damaged)(members[name], rng)
        else:
            members[with_other_bytes(name.encode(), rng).decode("latin-1")] = members.pop(name)
        return zipped(members)
    if data.startswith(b"\x93NUMPY") and rng.random() < 0.6:
        return unzipped(with_other_arrays(zipped({"a.npy": data}), rng)).get("a.npy", b"")
    if data.startswith(b"{") and b"\n" not in data and rng.random() < 0.6:
        return with_other_json(data, rng)
    for _ in range(rng.choice([1, 1, 2, 5])):
        data = with_other_bytes(data, rng)
    return data


@cache
def groups():
    """For each: its share of the inputs, what makes its files, and what is done with one."""
    tables, declared, workbooks, pictures, sentences, texts, lessons, projects = (
        each.copy for each in small_files.small_files()
    )

    def declared_as(*suffixes):
        return lambda: {name: file for name, file in declared().items() if name.endswith(suffixes)}

    return {
        "delimited tables": (8, tables, use),
        "ARFF": (4, declared_as(".arff"), use),
        "Orange": (4, declared_as(".tab"), use),
        "JSON": (5, declared_as(".json", ".jsonl"), use),
        "npy and npz": (5, declared_as(".npy", ".npz"), use),
        "archives": (5, declared_as(".zip", "gz"), use),
        "workbooks": (5, workbooks, use),
        "pictures": (5, pictures, use),
        "pictures to collect": (3, pictures, use_in_collection),
        "sentences": (3, sentences, use),
        "texts": (3, texts, use),
        "series": (5, small_files.series, use),
        "formulas": (5, small_files.formulas, use_as_formula),
        "early lessons": (4, lessons, use),
        "late lessons": (0.3, lambda: small_files.lessons(slice(10, None)), use),
        "zipped lessons": (5, small_projects.zipped_lessons, use),
        "hand-in zips": (3, small_projects.hand_ins, use_as_hand_ins),
        "new projects": (4, projects, use),
        "format 1 projects": (3, lambda: small_projects.kept_projects(1), use),
        "projects of each task": (13, small_projects.kept_projects, use),
        "borrowed, collected, folds": (6, small_projects.built_on_others, use),
        "pretrained": (1, lambda: {"a.lab": small_projects.pretrained_project()}, use_pretrained),
        "pretrained, with weights": (0.1, _with_weights_inside, use_pretrained),
    }


def _with_weights_inside():
    weights = {small_projects.pretrained_file.NAME: small_projects.random_file()}
    return {"a.lab": zipped(unzipped(small_projects.pretrained_project()) | weights)}


@cache
def files_of(group):
    return list(groups()[group][1]().items())


def try_input(number, folder, among=None):
    """Returns its group, with "worked", "refused" or the exception that it raised."""
    rng, among = random.Random(number), among or list(groups())
    (group,) = rng.choices(among, [groups()[each][0] for each in among])
    name, data = rng.choice(files_of(group))
    path = folder / name
    path.unlink(missing_ok=True)  # writing over a file waits for the disk
    path.write_bytes(damaged(data, rng))
    try:
        groups()[group][2](path, rng)
    except LabError as error:
        return group, "refused" if str(error).strip() else error
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        return group, error
    return group, "worked"


def _place_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    own = [f"{Path(f.filename).name}:{f.lineno}" for f in frames if "labapp" in f.filename]
    return f"{type(error).__name__} at {' '.join(own[-4:])}"


def main(count, first=0):
    limit_blas_threads()
    limits.memory_allowance = lambda: 10**9  # so that an input does the same on any computer
    faulthandler.enable()
    tallies, faults = defaultdict(Counter), Counter()
    with tempfile.TemporaryDirectory() as folder:
        print(f"After a crash or a hang, a file in {folder} names the input.", flush=True)
        (note := Path(folder, "input")).touch()
        for done, number in enumerate(range(first, first + count), 1):
            note = note.rename(Path(folder, f"input {number}"))
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            started = time.process_time()
            group, outcome = try_input(number, Path(folder))
            if (spent := time.process_time() - started) > SLOW_SECONDS:
                print(f"input {number} ({group}) took {spent:.0f} s", flush=True)
            if not isinstance(outcome, str):
                if (place := _place_of(outcome)) not in faults:
                    print(f"input {number} ({group}): {place}: {str(outcome)[:200]!r}", flush=True)
                faults[place] += 1
                outcome = "faults"
            tallies[group].update({outcome: 1, "seconds": spent})
            if done % 1000 == 0 or done == count:
                cost = f"{time.process_time():.0f} s of CPU"
                print(f"{done} inputs: {faults.total()} faults, {cost}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    headings = "worked", "refused", "faults", "seconds"
    print(" " * 28, *(f"{each:>8}" for each in headings))
    for group in groups():
        print(f"{group:28}", *(f"{tallies[group][each]:8.0f}" for each in headings))
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
