"""Every other action, on inputs of the usual size and of ten times that, with untuned networks.

python -m tests.benchmarks.actions [KIND ...] [--scales 1 10]
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from labapp import pretrained_file
from labapp.engine.layers import Dense, Dropout
from labapp.project import editing
from labapp.project.work import Work
from labapp.ui.pages.build import VIEWS, BuildPage
from tests.benchmarks.reading import mixed
from tests.benchmarks.watching import Clicks, idle, milliseconds, opened_window, train_flat_out

random = np.random.default_rng(0)


def table(folder, scale):
    mixed(10_000 * scale).to_csv(path := folder / "table.csv", index=False)
    return path


def pictures(folder, scale):
    for number in range(200 * scale):
        (place := folder / "pictures" / "abcd"[number % 4]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 256, (96, 96, 3), np.uint8)).save(
            place / f"{number}.jpg"
        )
    return folder / "pictures"


def sentences(folder, scale):
    def sentence():
        words = random.zipf(1.3, random.integers(5, 40)) % 30_000
        return "".join(f"W{n} B-PER\n" if n % 9 == 0 else f"w{n} O\n" for n in words)

    (path := folder / "tagged.conll").write_text("\n".join(sentence() for _ in range(1500 * scale)))
    return path


def series(folder, scale):
    hours = np.arange(10_000 * scale)
    load = 200 + 50 * np.sin(hours * np.pi / 12) + random.normal(size=len(hours))
    table = pd.DataFrame({"time": np.datetime64("2010-01-01T00:00") + 60 * hours, "load": load})
    table.round({"load": 2}).to_csv(path := folder / "series.csv", index=False)
    return path


def text(folder, scale):
    letters = list("etaoinshrdlu")
    words = np.array(["".join(random.choice(letters, 2 + n % 7)) for n in range(3000)])
    lines = (" ".join(words[random.zipf(1.2, 12) % len(words)]) for _ in range(400 * scale))
    (path := folder / "text.txt").write_text(" ".join(f"{line.capitalize()}." for line in lines))
    return path


# How to make each kind's data, and its template if that is not the starter.
KINDS = {make.__name__: (make, None) for make in (table, pictures, sentences, series, text)}
KINDS["pretrained"] = (pictures, "pretrained")


def in_the_window(window, data, saved, template):
    """Yields each action's name, how long it took, and the longest that a click waited."""
    document = window.document

    def timed(name, action, *arguments, watch=0.15):
        with Clicks() as waits:
            taken = milliseconds(action, *arguments)
            idle(watch)
        return name, taken, max(waits, default=0)

    document.open(Work.of_sample(), None)
    yield timed("read", window.files.open, data)
    window.show_page(BuildPage)
    if template:
        yield timed(
            template, document.edit, "Template", document.work.with_template(template).project
        )
    project = document.project
    for layer in (Dense(units=300), Dropout(), Dense(units=77, activation="tanh")):
        last = project.graph.leading_to("output")[-2]
        (wire,) = (each for each in project.graph.wires if each.target == last)
        project, _ = editing.insert(project, layer, wire)
    yield timed("add three layers", document.edit, "Add", project)
    yield timed("train", train_flat_out, window, watch=1.5)
    yield timed("pause", window.runner.pause)
    pane = window.build.panes[0]
    for view in (each for each in VIEWS if each.suits(document.work)):
        yield timed(f"view {view.title}", pane.choose, view)
    for page in window.pages:
        yield timed(f"page {page.title}", window.show_page, page, watch=0.4)
    yield timed("save", window.files.save_to, saved)
    window.show_page(BuildPage)
    yield timed("open", window.files.open, saved)


def on_the_command_line(data, saved, template):
    folder = saved.parent
    for name, words in {
        "inspect": [data],
        "train": [data, "--epochs", "1", *(["--template", template] if template else [])],
        "predict": [saved, data, "--out", folder / "answers.csv"],
        "generate": [saved],
        "export numpy": [saved, "--to", "numpy", "--out", folder / "in_numpy.py"],
        "export pytorch": [saved, "--to", "pytorch", "--out", folder / "in_pytorch.py"],
        "export onnx": [saved, "--to", "onnx", "--out", folder / "model.onnx"],
    }.items():
        if name == "export numpy" and data.stem != "table":
            continue  # it is only for dense networks
        if name == "generate" and data.stem != "text":
            continue
        started = time.perf_counter()
        command = [sys.executable, "-m", "labapp", name.split()[0], *words]
        subprocess.run(command, check=True, capture_output=True)
        yield f"{name} {time.perf_counter() - started:.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=[*KINDS], help=f"of {', '.join(KINDS)}")
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    arguments = parser.parse_args()
    with opened_window() as window:
        for kind in arguments.kinds:
            make, template = KINDS[kind]
            if template and not pretrained_file.is_here():
                print(f"{kind} is left out: it needs the weights, from labapp fetch")
                continue
            for scale in arguments.scales:
                with TemporaryDirectory() as folder:
                    data, saved = make(Path(folder), scale), Path(folder, "saved.lab")
                    print(f"{kind} × {scale}: ms in all (and a click's longest wait)")
                    times = in_the_window(window, data, saved, template)
                    print(" ", "; ".join("{} {:.0f} ({:.0f})".format(*each) for each in times))
                    print(" ", "; ".join(on_the_command_line(data, saved, template)))


if __name__ == "__main__":
    main()
