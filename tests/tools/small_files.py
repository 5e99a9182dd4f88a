"""A small valid file of every kind that the lab opens."""

import gzip
import io
import json
import struct
import tarfile
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import xlwt
from PIL import Image

from labapp.data.kinds import proposed
from labapp.data.sources import read_source
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.teaching.lessons.lesson_file import shipped_lessons

ROWS = [
    ["size", "colour", "day", "kind"],
    *(
        [i * 7 % 11 + 0.5, "rgb"[i % 3], f"2024-03-{i + 10}", ["cat", "dog"][i % 2]]
        for i in range(12)
    ),
]
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 8), np.uint8)
TAGGED = "Ana N B-PER\nLima N I-PER\nleft V O\n\nIn P O\nOslo N B-LOC\n. . O\n\n" * 3
REVIEWS = "text,mood\n" + "".join(
    f"The film number {i} was really quite {word}.,{word}\n"
    for i, word in enumerate(["good", "bad"] * 4)
)
STORY = """\
There was once a miller who had 1,000 sacks of flour, a cat, and no
luck at all. "Well," said the cat, "if you will only buy me a pair of
boots I shall see what can be done."

The miller laughed until he had to sit down on the step. But the
cat did not laugh, and so in the end he went into the town, where the
cobbler measured all four of its feet; and the boots were red.

What the cat did next is known to every child.
"""
BOOK = (
    "The Project Gutenberg eBook of Boots\n\n*** START OF THE PROJECT GUTENBERG EBOOK\nBOOTS ***\n\n"
    f"Produced by Some\nVolunteers\n\n{STORY}\n\nEnd of Project Gutenberg's Boots\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK BOOTS ***\n\nSection 1. General Terms of Use\n"
).replace("\n", "\r\n")


def zipped(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name or "_"), data, compression)
    return file.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(file.getvalue(), mtime=0)


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def npz(arrays):
    return written(lambda file: np.savez(file, **arrays))


def npy(array):
    return written(lambda file: np.save(file, array))


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def picture(index, format="PNG", mode="L"):
    return written(lambda file: Image.fromarray(PIXELS[index]).convert(mode).save(file, format))


def delimited(separator):
    return "".join(separator.join(map(str, row)) + "\n" for row in ROWS)


def text_tables():
    return {
        "comma.csv": delimited(",").encode(),
        "german.csv": ("Größen\n\n" + delimited(";").replace(".", ",")).encode("cp1252"),
        "wide.txt": delimited("\t").encode("utf-16"),
        "spaces.txt": delimited("  ").encode(),
        "packed.csv.gz": gzip.compress(delimited(",").encode(), mtime=0),
        "tall.csv": (
            ",Leaf,,Plant\nsize,colour,day,kind\n(cm),,,\n"
            + delimited(",").partition("\n")[2].replace(".5,", ".5 p,", 3)
        ).encode(),
        "quotes.tsv": delimited("\t").replace("r\t", '"r\t', 1).replace("b\t", 'b"\t', 1).encode(),
        "numbers.csv": "".join(f'{i % 5},"${i * 731:,}.5"\r\n' for i in range(14)).encode(),
    }


def declared_tables():
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    body = delimited(",").partition("\n")[2]
    arff = (
        "% pets\n@relation pets\n@attribute size numeric\n@attribute 'colour' {r,g,b}\n"
        "@attribute day date yyyy-MM-dd\n@attribute kind {cat, dog}\n@data\n"
    )
    sparse = "".join(f"{{0 {a}, 1 '{b}', 2 {c}, 3 {d}}}\n" for a, b, c, d in ROWS[1:])
    nested = [{"size": a, "seen": {"colour": b, "day": c}, "kind": d} for a, b, c, d in ROWS[1:]]
    inputs, labels = PIXELS.reshape(-1, 4)[:12] / 4, np.arange(12) % 2
    tables = {"a/train.csv": delimited(",").encode(), "a/test.arff": (arff + body).encode()}
    return {
        "dense.arff": (arff + body).encode(),
        "sparse.arff": (arff + sparse).encode(),
        "orange.tab": ("size,colour,day,kind\nc,r g b,t,d\n,,meta,class\n" + body)
        .replace(",", "\t")
        .encode(),
        "flags.tab": ("C#size,D#colour,mT#day,cD#kind\n" + body).replace(",", "\t").encode(),
        "nested.json": json.dumps({"count": 12, "data": nested}).encode(),
        "lines.jsonl": frame.to_json(orient="records", lines=True).encode(),
        "split.json": frame.to_json(orient="split").encode(),
        "columns.json": frame.to_json().encode(),
        "table.npy": npy(np.c_[inputs, labels]),
        "table.npz": npz({"X": inputs, "y": labels}),
        "stacks.npz": npz({"x_train": PIXELS, "y_train": labels[:6]}),
        "tables.zip": zipped(tables),
        "tables.tar.gz": tarred(tables),
        "folders.tgz": tarred({f"{'ab'[i % 2]}/{i}.png": picture(i) for i in range(6)}),
    }


def workbooks():
    frame, old = pd.DataFrame(ROWS[1:], columns=ROWS[0]), xlwt.Workbook()
    sheet = old.add_sheet("data")
    for (row, column), cell in np.ndenumerate(np.array(ROWS, object)):
        sheet.write(row, column, cell)
    grouped = frame.sort_values("kind").set_index(["kind", "day"])  # saved with merged cells
    return {
        "merged.xlsx": written(lambda file: grouped.to_excel(file, engine="openpyxl")),
        "book.xlsx": written(lambda file: frame.to_excel(file, index=False, engine="openpyxl")),
        "book.ods": written(lambda file: frame.to_excel(file, index=False, engine="odf")),
        "book.xls": written(old.save),
    }


def pictures():
    formats = {"png": "RGBA", "jpeg": "RGB", "gif": "P", "bmp": "L", "tiff": "I;16", "webp": "RGB"}
    loose = {f"one.{name}": picture(0, name, mode) for name, mode in formats.items()}
    labels = np.arange(6, dtype=np.uint8) % 2
    return loose | {
        "folders.zip": zipped({f"{'ab'[i % 2]}/{i}.png": picture(i) for i in range(6)}),
        "mixed.zip": zipped({f"{'ab'[i % 2]}/{n}": loose[n] for i, n in enumerate(loose)}),
        "idx.zip": zipped(
            {"train-images-idx3-ubyte": idx(PIXELS), "train-labels-idx1-ubyte": idx(labels)}
        ),
        "images-idx3-ubyte.gz": gzip.compress(idx(PIXELS), mtime=0),
    }


def sentences():
    return {
        "tagged.conll": TAGGED.encode(),
        "tabs.txt": ("-DOCSTART-\t-X-\tO\n\n# a note\n" + TAGGED.replace(" ", "\t")).encode(),
        "reviews.csv": REVIEWS.encode(),
    }


def lessons(places=slice(7)):
    """Each step of some lessons, as a lesson of its own. The first seven are on small tables."""
    found = {}
    for path in shipped_lessons()[places]:
        head, *steps = path.read_bytes().split(b"[[step]]")
        found |= {f"{path.stem}-{i}.lesson": head + b"[[step]]" + s for i, s in enumerate(steps)}
    return found


def texts():
    names = "".join(
        f"{a}{b}saurus\n" for a in ("Al", "Bró", "Ste", "Ty") for b in ("lo", "go", "ra")
    )
    return {
        "book.txt": BOOK.encode("utf-8-sig"),
        "line.md.gz": gzip.compress(" ".join(STORY.split()).encode(), mtime=0),
        "chapters.zip": zipped({"1.txt": STORY.encode(), "2.txt": STORY.upper().encode()}),
        "dinosaurs.csv": f'"name",\n{names}'.encode("cp1252"),
    }


def series():
    days = [
        (np.datetime64("2024-01-01") + np.timedelta64(n, "D"), n * 3 % 5, n % 7 + n / 2)
        for n in range(40)
        if n != 9
    ]
    hours = [f"{n // 24 + 1:02}/03/2024 {n % 24:02}:00;{n % 6},5\n" for n in range(48, 0, -1)]
    months = [f"{2000 + n // 12},{n % 12 + 1},{n + n % 12}\n" for n in range(40)]
    return {
        "days.csv": ("day,rain,sales\n" + "".join(f"{a},{b},{c}\n" for a, b, c in days)).encode(),
        "hours.csv": "".join(["time;load\n", *hours]).encode(),
        "months.csv": "".join(["year,month,sales\n", *months]).encode(),
    }


def formulas():
    """For the columns of `ROWS`."""
    texts = (
        'if(size > 3 and not colour = "r", log(size, 2), -size ^ 2)',
        "round(sqrt(abs(size - 5)) / mod(size, 3), 1) * exp(size)",
        "max(year(day), month(day), weekday(day)) + missing(size) - mean(size, 1e3)",
    )
    return {f"{number}.formula": text.encode() for number, text in enumerate(texts)}


def projects(data):
    found = {}
    tables = "comma.csv", "numbers.csv", "reviews.csv"
    for name in (*tables, "folders.zip", "tagged.conll", "book.txt", "dinosaurs.csv"):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(data[name])
            source = read_source(path)
        work = Work.start(source, proposed(source), "bigram" if name == "book.txt" else None)
        trainer = work.trainer()
        trainer.run(until_epoch=1)
        found[f"{path.stem}.lab"] = lab_file.as_bytes(work.at(trainer.checkpoint()))
    return found


@cache
def small_files():
    """Groups of files, by name."""
    data = [text_tables(), declared_tables(), workbooks(), pictures(), sentences(), texts()]
    return [*data, lessons(), projects({n: file for group in data for n, file in group.items()})]
