"""How quickly an autoencoder's views answer: python -m tests.benchmarks.autoencoder"""

import time

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tests.benchmarks.watching import (
    Redraws,
    idle,
    milliseconds,
    opened_window,
    report,
    train_flat_out,
)
from tests.tasks.test_reconstruction import rebuilding_sample, with_code_of


def drag_waits(view):
    """From each move of the mouse until the ring and the decoded picture are drawn."""
    area = view.plot.box.sceneBoundingRect().adjusted(9, 9, -9, -9)
    points = [
        QPointF(area.left() + share * area.width(), area.top() + share * area.height()).toPoint()
        for share in np.linspace(0, 1, 50)
    ]
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=points[-1])
    waits = [milliseconds(QTest.mouseMove, view, point) for point in points]
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=points[-1])
    assert view.probe.placed is not None
    return waits


def main():
    work = rebuilding_sample("mnist")
    with opened_window() as window:
        window.resize(1280, 690)
        for size in (2, 32):
            print(f"MNIST through a code of {size}")
            window.document.open(work.edited(with_code_of(work, size)), None)
            idle(1.5)
            redraws = Redraws.of_build_page(window)
            train_flat_out(window)
            started = time.perf_counter()
            while window.runner.is_running:
                idle(0.1)
            seconds = time.perf_counter() - started
            report("the whole run", seconds, "s")
            report("redraws a second", Redraws.frames(redraws) / seconds, "", at_least=28)
            idle(0.5)
            waits = drag_waits(window.build.panes[-1].view)
            report("dragging on the map, median", np.median(waits), "ms", at_most=50)
            report("dragging on the map, worst of 50", max(waits), "ms", at_most=50)


if __name__ == "__main__":
    main()
