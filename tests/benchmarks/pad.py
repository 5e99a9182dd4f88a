"""From a mouse move on the pad to a redrawn Test page: python -m tests.benchmarks.pad"""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.ui.app import prepare
from labapp.ui.pages.test.page import TestPage
from labapp.ui.runner import FLAT_OUT
from labapp.ui.widgets.pad import TRAINED_EXAMPLE
from labapp.ui.window import MainWindow
from tests.ui.handwriting import draw, written_digits


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def measure(name, window, bench):
    times, views = [], [pane.view for pane in (bench.layers, bench.answer, bench.saliency)]
    for _, strokes in list(written_digits())[::3]:
        bench.pad.sheet.clear()
        for stroke in strokes:
            for start in range(len(stroke) - 1):
                wait(20)
                started = time.perf_counter()
                draw(bench.pad.surface, [stroke[start : start + 2]])
                while any(window.document.example not in view._refreshed for view in views):
                    wait(1)
                QApplication.sendPostedEvents()
                times.append(1000 * (time.perf_counter() - started))
    median, slow = np.percentile(times, (50, 95))
    print(f"{name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms, of {len(times)} moves")


if __name__ == "__main__":
    app = QApplication([])
    collector = prepare(app)
    window = MainWindow(Work.of_sample())
    window.show()
    window.files.open_example(TRAINED_EXAMPLE)
    bench = window.show_page(TestPage).bench
    while not bench.examiner.baselines.result:
        wait(200)
    measure("at rest", window, bench)
    window.runner.set_pace(FLAT_OUT)
    window.runner.train()
    wait(1000)
    measure("training flat out", window, bench)
    window.runner.shut_down()
