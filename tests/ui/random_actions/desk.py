"""The files within the student's reach, good and bad, and what the student types."""

import shutil

from labapp import pretrained_file
from labapp.shipped import shipped
from tests.random_mobilenet import random_file
from tests.tools import small_files, small_projects
from tests.ui.test_picture_pages import photograph

NUMBERS = ["1", "2", "3", "4", "5", "8", "12", "0.5", "0.1", "0.03", "0"]
ODD = [
    *("", " ", "-1", "-0", "1e-12", "1e30", "1e39", "-1e308", "1e999", "nan", "inf", "0,5", "99"),
    *("100", "0.999999", "2.5", "1,000", "99999999999999999999", "٣", "²", "1/3", "50%", "abc"),
    *("<b>x</b>", "=1+1", "a&b", "$x_{", "{0}", "../x", "😀", "é" * 300, "'\"\\"),
]
SENTENCES = ["Anna Smith flew to Paris .", "it rained", "Dr. O'Neil, 3.5 km!", "word " * 70]
FORMULAS = [
    *("{} * {}", "{} / {}", "log({})", "{} > 3", "if({} > 2, {}, 0)", "missing({})", "{} = {}"),
    *("{} ^ 99", "year({})", "1", "{} + "),
]
TABLES = {
    "cells": "a,b,kind\n" + "".join(f"{n},{n * n % 7},{'xy'[n % 2]}\n" for n in range(30)),
    "line": "x,y\n" + "".join(f"{n},{2.5 * n + n % 3}\n" for n in range(40)),
    "months": "month,sales\n"
    + "".join(
        f"{2000 + n // 12}-{n % 12 + 1:02}-01,{n + n % 12}\n" for n in range(70, 0, -1) if n != 9
    ),
    "tiny": "a,b\n1,yes\n2,no\n",
    "level": "a,b,c\n" + "".join(f"1,1,{'pq'[n % 2]}\n" for n in range(12)),
    "awkward": "<i>id</i>;größe;a&b;$y$\n"
    + "".join(f"{n};{n},5e{n};{('', 'é', '=1')[n % 3]};{'<ab'[n % 3]}\n" for n in range(24)),
    "one column": "a\n1\n2\n3\n",
    "empty": "",
}


def lay_out(folder):
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    for name in ("penguins-raw.csv", "iris.csv"):
        shutil.copy(shipped("sample_data", name), folder)
    sentences = shipped("sample_data", "names", "test.conll").read_text("utf-8").split("\n\n")
    (folder / "few.conll").write_text("\n\n".join(sentences[:40]), "utf-8")
    (folder / "torn.lab").write_bytes(b"PK\3\4")
    photograph(folder / "photos", 6, 0)
    shutil.copy(folder / "photos" / "lying" / "1.png", folder / "one.png")
    (folder / "out").mkdir()
    projects = small_projects.kept_projects() | small_projects.built_on_others()
    projects["pretrained.lab"] = small_projects.pretrained_project()
    files = {f"projects/{name}": data for name, data in projects.items()}
    files |= small_files.declared_tables() | small_files.texts() | small_files.series()
    files |= small_projects.hand_ins() | small_projects.zipped_lessons()
    files |= {"plants.lesson": small_projects.CLASS_LESSON.read_bytes()}
    files |= {"table.lab": projects["table.lab"], f"weights/{pretrained_file.NAME}": random_file()}
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
