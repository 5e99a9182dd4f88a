"""How the window keeps up while training runs flat out, beside the same run with no window.

python -m tests.benchmarks.window [--data penguins] [--template small-mlp] [--seconds 5]
"""

import argparse
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.ui.app import prepare
from labapp.ui.runner import FLAT_OUT
from labapp.ui.window import MainWindow

LAUNCH = """
import os
from labapp.cli.main import main
from labapp.ui.canvas.view import Canvas
from PySide6.QtCore import QTimer
Canvas.drawForeground = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
main([])
"""


class Watcher(QObject):
    """Counts a widget's redraws, and how long events wait that are posted from outside, as clicks are."""

    def __init__(self, widget):
        super().__init__()
        self.paints, self.waits, self._posted = 0, [], []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def post_until(self, stop):
        while not stop.wait(0.011):
            self._posted.append(time.perf_counter())
            QApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, event):
        posted = self._posted.pop(0)
        QTimer.singleShot(0, lambda: self.waits.append(time.perf_counter() - posted))


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def seconds_to_run(*python):
    def once():
        started = time.perf_counter()
        subprocess.run([sys.executable, *python], check=False, capture_output=True)
        return time.perf_counter() - started

    return float(np.median([once() for _ in range(3)]))


def alone(work, seconds):
    trainer, started = work.trainer(), time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        trainer.run(steps=20)
    return trainer.steps / elapsed


def milliseconds(action):
    started = time.perf_counter()
    action()
    for _ in range(3):
        QApplication.sendPostedEvents()
    return f"{1000 * (time.perf_counter() - started):.0f} ms"


def measure(window, seconds):
    document, views = window.document, [pane.view for pane in window.build.panes]
    surfaces = [view.plot.viewport() if hasattr(view, "plot") else view for view in views]
    watchers = [Watcher(each) for each in (*surfaces, window.build.canvas.viewport())]
    solo = alone(document.work, seconds)
    window.transport.pace.setValue(FLAT_OUT)
    stop = threading.Event()
    threading.Thread(target=watchers[0].post_until, args=[stop]).start()
    window.runner.train()
    idle(seconds)
    redraws = [round(watcher.paints / seconds, 1) for watcher in watchers]
    steps = document.work.checkpoint.step
    stop.set()
    print("redraws a second (four plots, cards):", *redraws)
    print(f"event answered, 99th percentile: {1000 * np.percentile(watchers[0].waits, 99):.0f} ms")
    print(f"training speed: {steps / seconds / solo:.0%} of the same run with no window")
    print(f"memory while training: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    print("choosing an example:", milliseconds(lambda: document.choose_row(5)))
    print("pause:", milliseconds(window.runner.pause))
    for page in (*window.pages, *window.pages):
        print(f"to {page.title}:", milliseconds(lambda page=page: window.show_page(page)))
    print(f"memory: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", default="penguins")
    parser.add_argument("--template", default="small-mlp")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--launch", action="store_true", help="also time the launch")
    arguments = parser.parse_args()
    if arguments.launch:
        launch, torch = seconds_to_run("-c", LAUNCH), seconds_to_run("-c", "import torch")
        print(f"launch: {launch:.2f} s; import torch: {torch:.2f} s")
    app = QApplication([])
    collector = prepare(app)
    window = MainWindow(Work.of_sample())
    window.show()
    idle(0.5)

    def open_sample():
        work = Work.of_sample(arguments.data).with_template(arguments.template)
        endless = work.project.training.changed(epochs=1_000_000)
        window.document.open(work.edited(work.project.changed(training=endless)), None)

    print("opening the sample:", milliseconds(open_sample))
    idle(0.5)
    measure(window, arguments.seconds)
    window.runner.shut_down()
    collector.timer.stop()


if __name__ == "__main__":
    main()
