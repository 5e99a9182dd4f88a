"""Films the README's animation in the real window: python -m tests.tools.animation"""

from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from labapp.project.work import Work
from labapp.ui.pages.inside import InsidePage
from labapp.ui.shell.window import MainWindow
from tests.tools.screenshots import FOLDER, application, picture_of, wait
from tests.ui.student import Student, send_drag

SIZE = 1280, 720
ARROW = [(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)]
TRAINING_FRAMES = 14


class Film:
    """A window's picture has no pointer and nothing that it carries, so those are drawn on."""

    def __init__(self, window):
        self.window, self.frames, self.milliseconds = window, [], []
        self.pointer, self.carried = QPoint(420, 330), None

    def shoot(self, milliseconds):
        QApplication.processEvents()
        frame, (x, y) = picture_of(self.window.centralWidget()), self.pointer.toTuple()
        pen = ImageDraw.Draw(frame)
        if self.carried:
            width, height = self.carried.size
            left, top = x - width // 2, y - height // 2
            frame.paste(self.carried, (left, top))
            pen.rectangle((left, top, left + width, top + height), outline="grey")
        pen.polygon([(x + across, y + down) for across, down in ARROW], "black", "white")
        self.frames.append(frame)
        self.milliseconds.append(milliseconds)

    def move_to(self, widget, at=None, frames=7):
        start = self.pointer
        end = widget.mapTo(self.window.centralWidget(), at or widget.rect().center())
        for frame in range(1, frames + 1):
            share = frame / frames
            self.pointer = start + (end - start) * (3 * share**2 - 2 * share**3)
            self.shoot(60)

    def save(self, path):
        """With one palette for all frames, each stores only the pixels that changed."""
        samples = self.frames[::6]
        width, height = samples[0].size
        sheet = Image.new("RGB", (width, height * len(samples)))
        for place, frame in enumerate(samples):
            sheet.paste(frame, (0, height * place))
        palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
        first, *rest = (
            each.quantize(palette=palette, dither=Image.Dither.NONE) for each in self.frames
        )
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


def drag_a_layer(film, student):
    layers, canvas = student.window.build.palette_panel.layers, student.canvas.viewport()
    (entry,) = layers.findItems("Dense", Qt.MatchFlag.MatchExactly)
    box, wire = layers.visualItemRect(entry), student.wire("dense1", "dense2")
    film.move_to(layers.viewport(), box.center())
    film.carried = picture_of(layers.viewport(), box)
    film.shoot(300)
    film.move_to(canvas, wire, frames=12)
    send_drag(canvas, layers.drag_data(entry), wire)
    film.shoot(500)
    student.drop_layer("Dense", wire)
    film.carried = None
    wait(1)
    film.shoot(1000)


def train(film, student):
    button = student.window.transport.train
    film.move_to(button)
    student.click(button)
    epochs = student.document.project.training.epochs
    for frame in range(1, TRAINING_FRAMES):  # most happens early
        due = epochs * (frame / TRAINING_FRAMES) ** 2
        while student.runner.is_running and student.checkpoint.epoch < due:
            wait(0.01)
        film.shoot(250)
    while student.runner.is_running:
        wait(0.1)
    wait(2)
    film.shoot(1600)


def look_inside(film, student):
    tab = student.window.tabs[list(student.window.pages).index(InsidePage)]
    film.move_to(tab)
    page = student.window.show_page(InsidePage)
    for step in (2, 4, 7):
        page.stepper.go_to(step)
        wait(1)
        film.shoot(1700)


if __name__ == "__main__":
    with application():
        window = MainWindow(Work.of_sample())
        window.resize(*SIZE)
        window.show()
        wait(2)
        film, student = Film(window), Student(window, None)
        film.shoot(700)
        for scene in (drag_a_layer, train, look_inside):
            scene(film, student)
        window.runner.shut_down()
        film.save(path := FOLDER / "tour.gif")
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
