"""Damages small valid files at random. Each must then work, or give a one-line LabError.

python -m tests.tools.fuzzing 100000 [FIRST]    the number of an input is all it takes to repeat it
"""

import io
import json
import random
import re
import sys
import tempfile
import traceback
import warnings
import zipfile
from collections import Counter
from gzip import compress, decompress
from pathlib import Path

import numpy as np

from labapp.data.kinds import findings, proposed
from labapp.data.sources import read_source
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.predicting import predictions_csv
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.checks import filled_in
from labapp.teaching.lessons.lesson_file import read_lesson
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.outcomes import outcomes
from labapp.training.threads import limit_blas_threads
from tests.tools.small_files import npz, small_files, zipped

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
        if damage or rng.random() < 0.8:
            members[name] = (damage or damaged)(members[name], rng)
        else:
            members[with_other_bytes(name.encode(), rng).decode("latin-1")] = members.pop(name)
        return zipped(members)
    for _ in range(rng.choice([1, 1, 2, 5])):
        data = with_other_bytes(data, rng)
    return data


def use(path):
    if path.suffix == ".lesson":
        return use_lesson(read_lesson(path))
    if path.suffix == ".lab":
        work = lab_file.load(path)
        lab_file.as_bytes(work.as_evidence())
    else:
        source = read_source(path)
        work = Work.start(source, proposed(source))
    findings(work.dataset)
    predictions_csv(work, work.dataset.source)
    trainer = work.trainer()
    return trainer.is_over or trainer.run(until_epoch=trainer.epoch + 1)


def use_lesson(lesson):
    start = work = lesson.starting_work(0)
    for index, step in enumerate(lesson.steps):
        for sentence in step.show:
            if "train" not in sentence.lower().split():  # a lesson may ask for any length of run
                work = act(work, sentence)
        outcomes(lesson, index, start, work)
        filled_in(Measures(work), f"{step.text} {step.hint} {step.then}")


def fuzz(numbers, folder):
    """Yields each input's number, with "worked", "refused" or the exception that it raised."""
    groups = small_files()
    for number in numbers:
        rng = random.Random(number)
        name, data = rng.choice(list(rng.choice(groups).items()))
        path = folder / name
        path.write_bytes(damaged(data, rng))
        try:
            use(path)
            outcome = "worked"
        except LabError as error:
            outcome = "refused" if str(error).strip() else error
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is not an Exception
            outcome = error
        yield number, outcome


def main(count, first=0):
    limit_blas_threads()
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number, outcome in fuzz(range(first, first + count), Path(folder)):
            if not isinstance(outcome, str):
                frames = traceback.extract_tb(outcome.__traceback__)
                own = [
                    f"{Path(f.filename).name}:{f.lineno}" for f in frames if "labapp" in f.filename
                ]
                error, outcome = outcome, f"{type(outcome).__name__} at {' '.join(own[-3:])}"
                if outcome not in tally:
                    print(f"input {number}: {outcome}: {str(error)[:200]!r}", flush=True)
            tally[outcome] += 1
            if tally.total() % 5000 == 0 or tally.total() == count:
                good = tally["worked"] + tally["refused"]
                print(f"{tally.total()} inputs: {tally['worked']} worked, {tally['refused']} "
                      f"refused, {tally.total() - good} faults", flush=True)  # fmt: skip
    return int(bool(tally.keys() - {"worked", "refused"}))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
