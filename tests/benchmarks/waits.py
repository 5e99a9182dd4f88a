"""How long the window keeps a click waiting, and what it needs to stop and to save."""

import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from labapp import limits
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import OUTPUT, Graph
from labapp.engine.layers import Dense
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.files.target_dialog import TargetDialog
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.inside import InsidePage
from tests.benchmarks import actions
from tests.benchmarks.watching import (
    idle,
    longest_wait,
    milliseconds,
    report,
    train_flat_out,
    warm_up,
)


def long_sentences(folder, _):
    words = np.random.default_rng(0).zipf(1.3, (20, 5000)) % 30_000
    lines = ("".join(f"w{n} {'O' if n % 9 else 'B-PER'}\n" for n in each) for each in words)
    (path := folder / "long.conll").write_text("\n".join(lines))
    return path


def _accept_target():
    if isinstance(dialog := QApplication.activeModalWidget(), TargetDialog):
        dialog.accept()


def opening(window):
    """From the Build page, and until the Data page has been on show for a second."""
    QTimer(window, interval=50, timeout=_accept_target).start()
    for make in (actions.table, actions.pictures, actions.sentences, long_sentences):
        window.show_page(BuildPage)
        window.document.open(Work.of_sample(), None)
        warm_up(window)
        with TemporaryDirectory() as folder:
            wait = longest_wait(window.files.open, make(Path(folder), 1), seconds=1)
        name = make.__name__.replace("_", " ")
        report(f"a click's longest wait, opening {name}", wait, "ms", at_most=100)
    wait = longest_wait(window.show_page, BuildPage, seconds=1)
    report("and then on Build & train, with 5,000 words a sentence", wait, "ms", at_most=100)


def stepping(window):
    for name in ("penguins", "shapes", "names", "first-names"):
        window.show_page(BuildPage)
        window.document.open(Work.of_sample(name), None)
        page, times = window.show_page(InsidePage), []
        for _ in page.stepper.steps[1:40]:
            idle(0.02)
            times.append(milliseconds(page.bar.move_by, 1))
        what = f"Look inside on {name}: the slowest of {len(times)} steps"
        report(what, max(times), "ms", at_most=100)


def largest(window):
    """The widest layers, and as many as are allowed."""
    document, runner, work = window.document, window.runner, Work.of_sample()
    units = 4096
    layers = [Dense(units=units)] * (1 + limits.PARAMETERS // units**2)
    document.open(work.edited(work.project.changed(graph=Graph.chain(*layers, LAST_DENSE))), None)
    print(f"  {document.work.network().parameters.size:,} parameters")
    for name, stop in (
        ("Pause", runner.pause),
        ("Reset", runner.reset),
        ("Quit", runner.shut_down),
    ):
        train_flat_out(window)
        started, step = time.perf_counter(), document.work.checkpoint.step
        while document.work.checkpoint.step == step and time.perf_counter() < started + 20:
            idle(0.1)
        assert runner.is_running
        report(name, milliseconds(stop), "ms", at_most=500)


def saving(window):
    """Of a file's rows and a trained network of a million weights."""
    with TemporaryDirectory() as folder:
        QTimer(window, interval=50, timeout=_accept_target).start()
        window.files.open(actions.table(Path(folder), 2))
        work = window.document.work
        graph = Graph.chain(Dense(units=1000), Dense(units=1000), LAST_DENSE)
        graph = graph.with_layer(OUTPUT, work.project.graph.output)
        trainer = (work := work.edited(work.project.changed(graph=graph))).trainer()
        trainer.run(steps=2)
        work = work.advanced(trainer.checkpoint())
        lab_file.save(work, path := Path(folder, "saved.lab"))
        tracemalloc.start()
        work = lab_file.load(path)
        project = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()
        lab_file.save(work, path)
        extra = tracemalloc.get_traced_memory()[1] - project
        tracemalloc.stop()
    what = f"Save's extra memory, beside the project's {project / 1e6:.0f} MB"
    report(what, 100 * extra / project, "%", at_most=20)


ROWS = {"opening": opening, "stepping": stepping, "largest": largest, "saving": saving}
