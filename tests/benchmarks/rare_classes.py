"""The defaults on machine failures, and how quickly a drag of the threshold is followed."""

import os
import tempfile
import time

import numpy as np
from PySide6.QtCore import QPointF, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.ui.pages.test.page import TestPage
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow
from tests.tasks.rare import rare_work, trained
from tests.ui.walk import settle


def defaults():
    for seed in range(10):
        work = trained(Work.of_sample("machine-failures", seed))
        said = evaluate(work.network(), work.task, work.dataset.split.held_out)
        print(seed, *(each.named(each.value(said)) for each in work.task.metrics), sep="  ")


def dragging():
    work = trained(rare_work(333_334, (0.97, 0.03), epochs=1))
    window = MainWindow(work)
    window.show()
    for size in ((1280, 720), (1920, 1040)):
        window.resize(*size)
        bench = window.show_page(TestPage).bench
        settle(window)
        view, times = bench.threshold.view, []
        values = np.linspace(0.1, 0.9, 60)
        places = [view.plot.box.mapViewToScene(QPointF(x, 0)).toPoint() for x in values]
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=places[0])
        for place in [*places[1:], None]:
            started = time.thread_time()
            if place is None:
                QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=places[-1])
            else:
                QTest.mouseMove(view, place)
            QApplication.processEvents()
            times.append(1000 * (time.thread_time() - started))
        print(
            f"{size}, {len(work.dataset.split.held_out):,} held-out rows, CPU ms with painting: "
            f"median {np.median(times[:-1]):.0f}, worst {max(times[:-1]):.0f}, drop {times[-1]:.0f}"
        )
        window.document.history.undo()
    window.runner.shut_down()


if __name__ == "__main__":
    defaults()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        collector = prepare(QApplication([]))
        dragging()
