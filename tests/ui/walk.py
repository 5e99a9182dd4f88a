"""Walks every page, and lists what cannot be read or reached. `--help` says how to see a part.

python -m tests.ui.walk --data table --size 1280x640 --page Test --pictures FOLDER
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from labapp.data.kinds import proposed
from labapp.data.samples import SAMPLES
from labapp.data.series.proposal import as_forecast
from labapp.data.sources import read_source
from labapp.data.text.text import Text, cleaned
from labapp.project.work import Work
from labapp.shipped import shipped
from labapp.teaching.examples import EXAMPLES
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside import InsidePage
from labapp.ui.running.runner import FLAT_OUT
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow
from labapp.ui.state.jobs import Watcher
from labapp.ui.views.gradual import GradualView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.room import Room
from tests.ui.legibility import faults

SIZES = ["1280x640", "1366x700", "1920x1040"]
CLASSES = ["Adelie Penguin (Pygoscelis)", "Adelie Penguin (unringed)", "Gentoo, northern colony"]
NUMBERS = ["median_income_of_district", "median_income_of_county", "total_rooms_in_the_block"]
WORK = ["Federal-government", "Local-government", "State-government"]


def long_table(folder, target):
    random = np.random.default_rng(0)
    lines = [",".join([*NUMBERS, "kind_of_employment", "median_house_value", "species_recorded"])]
    for row in range(240):
        numbers = random.normal(row % 3, 0.8, 3) * (1, 0.001, 120_000)
        value = 250_000 + 90_000 * numbers[0] + random.normal(0, 30_000)
        cells = [*numbers.round(6), random.choice(WORK), round(value), f'"{CLASSES[row % 3]}"']
        lines.append(",".join(map(str, cells)))
    (folder / "houses.csv").write_text("\n".join(lines))
    source = read_source(folder / "houses.csv")
    return Work.start(source, proposed(source, target))


def long_pictures(folder):
    random = np.random.default_rng(0)
    for index in range(90):
        pixels = random.integers(0, 90, (16, 16), np.uint8)
        pixels[5 * (index % 3) :][:5] += 150
        (kind := folder / "birds" / CLASSES[index % 3]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(kind / f"a_long_name_for_picture_{index}.png")
    source = read_source(folder / "birds")
    return Work.start(source, proposed(source))


def long_texts(folder):
    random = np.random.default_rng(0)
    words = ["the", "uncharacteristically", "bold", "bird", "swam", "past", "a", "rock", "today"]
    lines = ["what_the_observer_wrote,species_recorded"]
    for row in range(150):
        text = " ".join([*random.choice(words, 9), ["ringed", "bare", "northern"][row % 3]])
        lines.append(f'{text},"{CLASSES[row % 3]}"')
    (folder / "notes.csv").write_text("\n".join(lines))
    source = read_source(folder / "notes.csv")
    return Work.start(source, proposed(source, "species_recorded"))


def long_words(folder):
    text = shipped("sample_data", "text", "tiny-shakespeare.txt").read_text("utf-8")[:30_000]
    source = Text("plays", cleaned(text.replace(" the ", " uncharacteristically ")))
    return Work.start(source, proposed(source).changed(unit="word"), "transformer")


def long_series(folder):
    """Newest first, with gaps, another column, and several steps ahead."""
    random, hours = np.random.default_rng(0), np.arange(900)
    values = 250_000 + 90_000 * np.sin(hours / 24 * 2 * np.pi) + random.normal(0, 9000, 900)
    times = np.datetime64("2023-12-10T00:00") + hours.astype("timedelta64[h]")
    lines = [f"{t},{v:.0f},{v % 7:.1f}" for t, v in zip(times, values, strict=True) if v % 90 > 1]
    head = "time_of_the_reading,electricity_demand_of_district,wind"
    (folder / "demand.csv").write_text("\n".join([head, *lines[::-1]]))
    source = read_source(folder / "demand.csv")
    choice = as_forecast(source, proposed(source, "electricity_demand_of_district"))
    return Work.start(source, choice.changed(horizon=6, features=("wind",)))


def reconstructing(sample):
    source, choice = SAMPLES[sample].load()
    return Work.start(source, choice.changed(task="reconstruction"))


def several_numbers(folder):
    work = long_table(folder, "median_house_value")
    source, targets = work.dataset.source, ("median_house_value", NUMBERS[0])
    return Work.start(source, work.project.data.with_targets(source, targets))


def start_of(sample, characters):
    source, choice = SAMPLES[sample].load()
    source = Text(source.name, cleaned(source.text[:characters]))
    return Work.start(source, choice.changed(sample=None), "transformer")


DATA = {
    "table": lambda _: Work.of_sample("penguins"),
    "long-classes": lambda folder: long_table(folder, "species_recorded"),
    "long-numbers": lambda folder: long_table(folder, "median_house_value"),
    "pictures": lambda _: Work.of_sample("shapes"),
    "long-pictures": long_pictures,
    "sentences": lambda _: EXAMPLES["Finding names"].make(),
    "long-texts": long_texts,
    "text": lambda _: start_of("shakespeare", 40_000),
    "long-words": long_words,
    "forecast": lambda _: Work.of_sample("co2"),
    "long-forecast": long_series,
    "picture-code": lambda _: reconstructing("shapes"),
    "table-code": lambda _: reconstructing("penguins"),
    "several-numbers": several_numbers,
    "list": lambda _: start_of("first-names", 14_000),
}


def settle(window):
    """Until the layout is done, and no view waits for a job or has more to work out."""
    quiet, end = 0, time.monotonic() + 30
    while quiet < 4 and time.monotonic() < end:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        is_busy = any(each.is_busy for each in window.findChildren(Watcher))
        is_busy |= any(each.is_working for each in window.findChildren(GradualView))
        quiet = 0 if is_busy or window.runner.is_running else quiet + 1
        time.sleep(0.005)


def open_work(window, work, in_lesson):
    if in_lesson:
        window.show_lessons().open(shipped("resources", "lessons", "01-one-neuron.lesson"))
        window.document.replace("Open data", work)
    else:
        window.document.open(work, None)
    if not work.checkpoint.step and not work.checkpoint.by_hand:
        project = window.document.project
        window.document.edit("Epochs", project.changed(training=project.training.changed(epochs=2)))
        window.runner.set_pace(FLAT_OUT)
        window.transport.train.click()
    settle(window)


def screens(page, thorough):
    """Sets up each screen of a page in turn, and gives its name."""
    yield ""
    for room in page.findChildren(Room):
        for place, handle in room.handles.items():
            if handle.isVisible() and not handle.isChecked():
                handle.click()
                yield f"{handle.accessibleName()} opened"
                if place.part.isVisible() and handle.isVisible():
                    handle.click()
    if not thorough:
        return
    if isinstance(page, InsidePage):
        for index in range(len(page.stepper.steps)):
            page.stepper.go_to(index)
            yield f"step {index + 1}"
    panes = [each for each in page.findChildren(Pane) if each.isVisible()]
    seen = {type(pane.view) for pane in panes}
    for pane in panes:
        first = type(pane.view)
        for kind in pane.offered():
            if kind not in seen:
                seen.add(kind)
                pane.choose(kind)
                yield kind.__name__
        pane.choose(first)


def walk(window, size, titles=(), thorough=False, pictures=None):
    """Each fault, with the screens that have it."""
    width, height = map(int, size.split("x"))
    window.resize(width, height)
    found, dataset = defaultdict(list), window.document.work.dataset
    columns = [each.name for each in getattr(dataset.source, "columns", ())]
    target = getattr(dataset.choice, "target", "")
    # A text's classes are its words, which an axis may cut as it does a sentence's.
    classes = () if isinstance(dataset.source, Text) else dataset.classes
    whole = [*filter(None, [*classes, target, target.replace("_", " ")])]
    names = [*columns, *(each.replace("_", " ") for each in columns)]
    names += getattr(dataset, "input_names", ())
    for kind in window.pages:
        if titles and kind.title not in titles:
            continue
        page = window.show_page(kind)
        settle(window)
        for part in screens(page, thorough):
            settle(window)
            screen = f"{kind.title} {part}".strip()
            message = window.status.message.text()
            for fault in faults(window, [*whole, message], sorted(set(names))):
                found[fault].append(screen)
            if window.width() > width or window.height() > height:
                found[f"The window grew to {window.width()}×{window.height()}"].append(screen)
            if pictures:
                pictures.parent.mkdir(parents=True, exist_ok=True)
                window.grab().save(f"{pictures} {screen}.png".replace(" ", "-").replace("&", "and"))
    return dict(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=list(DATA), choices=[*DATA, *EXAMPLES])
    parser.add_argument("--size", nargs="+", default=SIZES)
    parser.add_argument("--page", nargs="+", default=())
    parser.add_argument("--lesson", nargs="+", default=["no", "yes"], choices=["no", "yes"])
    parser.add_argument("--thorough", action="store_true", help="every view and every step too")
    parser.add_argument("--presenting", action="store_true")
    parser.add_argument("--theme", default="light")
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each screen")
    asked = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        collector = prepare(QApplication([]))
        look.choose(asked.theme)
        found = defaultdict(list)
        for data, lesson in product(asked.data, asked.lesson):
            window = MainWindow(Work.of_sample())
            window.show()
            work = DATA[data](Path(folder)) if data in DATA else EXAMPLES[data].make()
            open_work(window, work, lesson == "yes")
            if asked.presenting:
                window.presentation.enter()
                window.showNormal()  # so that it can have any size
            for size in asked.size:
                name = f"{data} {size}{' lesson' * (lesson == 'yes')}"
                pictures = asked.pictures and asked.pictures / name
                for fault, where in walk(
                    window, size, asked.page, asked.thorough, pictures
                ).items():
                    found[fault] += [f"{name} {each}" for each in where]
            window.presentation.leave()
            window.lessons.tutor.leave()
            window.runner.shut_down()
            window.hide()
        collector.timer.stop()
    for fault, where in sorted(found.items()):
        print(f"{fault}  [{where[0]}{f' and {len(where) - 1} more' * (len(where) > 1)}]")
    print(f"{len(found)} faults")


if __name__ == "__main__":
    main()
