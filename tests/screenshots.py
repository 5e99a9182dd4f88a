"""Takes the manual's pictures from the real window: python -m tests.screenshots"""

import os

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.shipped import shipped
from labapp.ui.app import prepare
from labapp.ui.runner import FLAT_OUT
from labapp.ui.theme import look
from labapp.ui.window import MainWindow


def save(window, name):
    QTest.qWait(500)
    path = shipped("resources", "manual", "pictures", f"{name}.png")
    path.parent.mkdir(exist_ok=True)
    picture = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    picture.save(str(path), quality=0)  # for a PNG, the tightest packing
    print(f"{path.name}: {path.stat().st_size // 1000} kB")


def trained_on_penguins(window):
    window.runner.set_pace(FLAT_OUT)
    QTest.mouseClick(window.transport.train, Qt.MouseButton.LeftButton)
    while window.runner.is_running:
        QApplication.processEvents()
    window.build.canvas.board.select(["dense1"])
    save(window, "build-and-train")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    collector = prepare(app)
    look.choose("light")
    window = MainWindow(Work.of_sample())
    window.show()
    trained_on_penguins(window)
    window.runner.shut_down()
