"""The window's rows of `python -m tests.benchmarks`."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Dense
from labapp.ui.kinds.pictures.pad import TRAINED_EXAMPLE
from labapp.ui.kinds.sentences.editor import SentenceEditor
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.pages.test.page import TestPage
from labapp.ui.views.base import View
from tests.benchmarks import autoencoder, live, waits
from tests.benchmarks.live import ENDLESS
from tests.benchmarks.watching import (
    Redraws,
    idle,
    longest_wait,
    megabytes,
    milliseconds,
    opened_window,
    report,
    train_flat_out,
    warm_up,
    with_epochs,
)
from tests.ui.handwriting import draw, written_digits

LEVEL = 105  # per cent of the earlier memory
LAUNCH = """
import gc, os, psutil
from labapp.cli import main
def leave():
    print(psutil.Process().memory_info().rss / 1e6, flush=True)
    os._exit(0)
def watch(disable=gc.disable):  # the last call before the window is imported
    gc.disable = disable
    disable()
    from labapp.ui.canvas.view import Canvas
    from PySide6.QtCore import QTimer
    Canvas.drawForeground = lambda *_: QTimer.singleShot({rest}, leave)
gc.disable = watch
main.main([])
"""


def timed_python(code):
    """With compiled modules kept, as they are after an installation."""
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", code], timeout=60, env=usual)
    return time.perf_counter() - started, float(printed or 0)


def launch():
    memory = timed_python(LAUNCH.format(rest=3000))[1]
    both = LAUNCH.format(rest=0), "import torch"
    seconds, torch = np.median([[timed_python(code)[0] for code in both] for _ in range(3)], axis=0)
    report("launch to a drawn canvas, beside `import torch`", seconds, "s", at_most=torch)
    report("memory at rest, with every page made", memory, "MB", at_most=250)


def time_pages(window, name):
    wait = longest_wait(warm_up, window, seconds=0.05)
    report(f"{name}: a click's wait while the pages are made", wait, "ms", at_most=100)
    for visit in ("first", "later"):
        times = {}
        for page in window.pages:
            times[page.title] = longest_wait(window.show_page, page, seconds=0.2)
        slowest = max(times, key=times.get)
        report(f"{name}: slowest {visit} visit ({slowest})", times[slowest], "ms", at_most=100)
    window.show_page(type(window.build))


def pages(window):
    time_pages(window, "penguins")
    for title in (TRAINED_EXAMPLE, "Finding names"):
        window.files.open_example(title)
        window.show_page(type(window.build))
        time_pages(window, title)


def answering(window, example, what, inputs):
    """From each input until every view on the Test page shows it."""
    document = window.document
    window.files.open_example(example)
    bench = window.show_page(TestPage).bench
    while not bench.examiner.baselines.result:
        idle(0.2)
    views = [view for view in bench.findChildren(View) if view.isVisible() and view.shows_example]

    def give(action):
        action()
        while any(document.example not in view._refreshed for view in views):
            idle(0.001)

    for state in ("at rest", "training flat out"):
        times = []
        for action in inputs(bench):
            idle(0.02)
            times.append(milliseconds(give, action))
        assert window.runner.is_running == (state != "at rest")
        report(f"{what}, {state}: median", np.median(times), "ms", at_most=50)
        report(f"{what}, {state}: 95th percentile", np.percentile(times, 95), "ms", at_most=50)
        document.edit("Add epochs", with_epochs(document.work, ENDLESS).project)
        train_flat_out(window)
        idle(0.5)


def strokes(bench):
    for _, digit in list(written_digits())[::8]:
        bench.pad.sheet.clear()
        for stroke in digit:
            for start in range(len(stroke) - 1):
                yield partial(draw, bench.pad.surface, [stroke[start : start + 2]])


def keystrokes(bench):
    editor = bench.findChild(SentenceEditor)
    editor.clear()
    for key in "On Monday Ada Lovelace wrote to Charles Babbage about the engine in London.":
        yield partial(QTest.keyClicks, editor, key)


def dragging(window):
    live.open_endless(window, live.reconstruction)
    idle(1)
    times = autoencoder.drag_waits(window.build.panes[-1].view)
    report("a drag on the map of the code, worst of 50", max(times), "ms", at_most=50)


def large_graph(window):
    document = window.document
    graph = Graph.chain(*(Dense(units=8) for _ in range(47)), LAST_DENSE)
    document.edit("Build", document.project.changed(graph=graph))
    idle(0.3)
    times = []
    for units in range(9, 17):
        wider = graph.with_layer("dense20", Dense(units=units))
        times.append(milliseconds(document.edit, "Units", document.project.changed(graph=wider)))
        idle(0.05)
    times += [milliseconds(document.history.undo) for _ in range(4)]
    report(f"an edit on {len(graph.layers)} cards, worst of 12", max(times), "ms", at_most=100)


def sweep(window):
    vary = window.show_page(ComparePage).vary
    vary.values.setText("0.001; 0.003; 0.01; 0.03; 0.1")
    started = time.perf_counter()
    vary.start.click()
    worker = vary.sweeper.worker
    while vary.sweeper.worker:
        idle(0.02)
    what = f"{len(worker.sweep.trials)} runs on penguins, varying {vary.variable.title}"
    report(what, time.perf_counter() - started, "s", at_most=5)


def csv(window, path=None):
    import pandas as pd

    with TemporaryDirectory() as folder:
        if path is None:
            path = Path(folder, "pixels.csv")
            writing = "import sys, tests.benchmarks.reading as r\n"
            writing += "r.pixels(42_000).to_csv(sys.argv[1], index=False)"
            subprocess.run([sys.executable, "-c", writing, path], check=True)
        used = []
        timer = QTimer(window, interval=10)
        timer.timeout.connect(lambda: used.append(megabytes()))
        timer.start()
        ours = milliseconds(window.files.open, Path(path))
        most = max([*used, megabytes()])
        theirs = milliseconds(pd.read_csv, path)
    report(f"opening {window.document.work.dataset.split.rows:,} rows", ours / 1000, "s")
    report("beside pandas.read_csv", ours / theirs, "×", at_most=2)
    report("most memory", most, "MB", at_most=1500)


def soak(window, seconds=60, *, sample, template):
    """Fewer `seconds` to the minute give a quick try: python -m tests.benchmarks.window soak 2"""
    seconds = float(seconds)
    live.open_endless(window, partial(live.sample, sample, template))
    idle(0.3)
    redraws = Redraws.of_build_page(window)
    train_flat_out(window)
    minutes = []
    for minute in range(1, 11):
        before, used = Redraws.frames(redraws), time.thread_time()
        idle(seconds)
        assert window.runner.is_running, "training has ended"
        frames = max(1, Redraws.frames(redraws) - before)
        minutes.append(
            (memory := megabytes(), frame := 1000 * (time.thread_time() - used) / frames)
        )
        print(
            f"  minute {minute:2}: {memory:.0f} MB, {frames / seconds:.1f} redraws/s, {frame:.1f} ms each"
        )
    growth = 100 * (np.mean(minutes[-3:], axis=0) / np.mean(minutes[2:5], axis=0))
    report("memory in minutes 8 to 10, beside 3 to 5", growth[0], "%", at_most=LEVEL)
    report("frame time in minutes 8 to 10, beside 3 to 5", growth[1], "%", at_most=110)
    print(f"  Memory is {'level' if growth[0] <= LEVEL else 'NOT level'}.")


ROWS = {
    **live.ROWS,
    **waits.ROWS,
    "pages": pages,
    "pad": partial(answering, example=TRAINED_EXAMPLE, what="a stroke", inputs=strokes),
    "typing": partial(answering, example="Finding names", what="a key", inputs=keystrokes),
    "dragging": dragging,
    "large-graph": large_graph,
    "sweep": sweep,
    "csv": csv,
    "soak": partial(soak, sample="penguins", template="small-mlp"),
    "soak-transformer": partial(soak, sample="shakespeare", template="transformer"),
    "soak-lenet": partial(soak, sample="mnist", template="lenet"),
}

if __name__ == "__main__":
    row, *paths = sys.argv[1:]
    if row == "launch":
        launch()
    else:
        with opened_window() as opened:
            ROWS[row](opened, *paths)
