"""Takes the manual's pictures from the real window: python -m tests.tools.screenshots [NAME...]"""

import os
import sys
import tempfile
import time
from contextlib import contextmanager

from PIL import Image
from PySide6.QtCore import QPointF, QSettings
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.shipped import shipped
from labapp.teaching.examples import EXAMPLES
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.pictures.sheet import Sheet
from labapp.ui.pages.code.page import CodePage
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.test.page import TestPage
from labapp.ui.running.runner import FLAT_OUT
from labapp.ui.shell.app import prepare
from labapp.ui.shell.window import MainWindow

FOLDER = shipped("resources", "manual", "pictures")


def wait(seconds):
    """QTest.qWait would keep the interpreter from the threads that train and score."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.01)


def train(window):
    window.runner.set_pace(FLAT_OUT)
    window.transport.train.click()
    while window.runner.is_running:
        wait(0.1)


def open_example(window, title):
    window.document.open(EXAMPLES[title].make(), None)


def data(window):
    window.show_page(DataPage)
    wait(15)  # for the samples' thumbnails


def build_and_train(window):
    train(window)
    window.build.canvas.board.select(["dense1"])


def look_inside(window):
    open_example(window, "Backpropagation")
    page = window.show_page(InsidePage)
    wait(0.5)
    page.stepper.go_to(2)


def test(window):
    open_example(window, "Penguins from 12 rows")
    window.show_page(TestPage)


def compare(window):
    page = window.show_page(ComparePage)
    train(window)
    page.vary.start.click()
    wait(1)
    while page.vary.cancel.isVisible():
        wait(0.5)


def code(window):
    window.show_page(CodePage)


def pictures(window):
    open_example(window, "Digits with LeNet")
    window.show_page(TestPage)
    sheet = window.document.shared(Sheet)
    for start, end in [
        ((0.4, 0.2), (0.27, 0.58)),
        ((0.27, 0.58), (0.75, 0.55)),
        ((0.64, 0.22), (0.6, 0.85)),
    ]:
        sheet.stroke(QPointF(*start), QPointF(*end), erases=False)
    wait(30)  # for the baselines, and the scores of shifted pictures


def sentences(window):
    open_example(window, "Finding names")


def lessons(window):
    window.show_lessons().open(shipped("resources", "lessons", "01-one-neuron.lesson"))


# Each is named after the page of the manual that shows it.
SCENES = [data, build_and_train, look_inside, test, compare, code, pictures, sentences, lessons]


def picture_of(widget, *box):
    return Image.fromqimage(widget.grab(*box).toImage()).convert("RGB")


def take(scene, name):
    window = MainWindow(Work.of_sample())
    window.show()
    scene(window)
    wait(3)
    picture, path = picture_of(window.centralWidget()), FOLDER / f"{name}.png"
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)
    print(f"{path.name}: {path.stat().st_size // 1000} kB")
    window.runner.shut_down()
    window.hide()


@contextmanager
def application():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:  # keeps your own settings and lessons out of it
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        collector = prepare(QApplication([]))
        look.choose("light")
        yield
        collector.timer.stop()


if __name__ == "__main__":
    with application():
        scenes = {scene.__name__.replace("_", "-"): scene for scene in SCENES}
        for name in sys.argv[1:] or scenes:
            take(scenes[name], name)
