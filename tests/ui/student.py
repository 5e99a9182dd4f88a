"""Uses the real window with the mouse and the keyboard."""

from unittest import mock

import numpy as np
import PySide6
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDragMoveEvent, QDropEvent, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QMessageBox

from labapp.engine.graph import OUTPUT, Wire
from labapp.ui.canvas.scene import Port
from labapp.ui.files.predict_dialog import PredictDialog
from labapp.ui.files.target_dialog import TargetDialog
from labapp.ui.running.runner import FLAT_OUT

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def send_drag(widget, data, at, kinds=(QDragEnterEvent, QDragMoveEvent)):
    """Without a screen the mouse starts no drag, so these are the events that one would send."""
    at = QPointF(at) if PySide6.__version_info__ >= (6, 12) else at  # 6.12 deprecates a QPoint
    for kind in kinds:
        QApplication.sendEvent(widget, kind(at, Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    QApplication.processEvents()


class Student:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.document, self.runner = window.document, window.runner
        self.canvas = window.build.canvas
        self.board = self.canvas.board

    @property
    def checkpoint(self):
        return self.document.work.checkpoint

    @property
    def status(self):
        return self.window.status.message.text()

    def chain(self):
        return self.document.project.graph.leading_to(OUTPUT)

    def widths(self):
        return [stage.shape[-1] for stage in self.document.work.analysis.plan()[:-1]]

    def glance(self):
        """Lets layout, painting and what they set off finish.

        That takes several turns of the event loop, and on a busy computer one wait may hold only one.
        """
        for _ in range(10):
            self.qtbot.wait(2)

    def press(self, keys):
        self.window.activateWindow()
        QApplication.processEvents()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        QApplication.processEvents()

    def click(self, widget, at=None, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        QApplication.processEvents()

    def type(self, field, text, enter=True):
        line = field if isinstance(field, QLineEdit) else field.lineEdit()
        field.setFocus()
        line.selectAll()
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, box, text):
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        QApplication.processEvents()

    def choose_in(self, menu, *titles):
        for title in titles:
            menu.aboutToShow.emit()
            (action,) = (each for each in menu.actions() if each.text().replace("&", "") == title)
            menu = action.menu()
        action.trigger()
        QApplication.processEvents()

    def layer_field(self, name):
        return self.window.build.inspector.layer.form.fields[name]

    def training_field(self, name):
        return self.window.build.inspector.training.form.fields[name]

    def card(self, id):
        card = self.board.cards[id]
        return self.canvas.mapFromScene(card.pos() + QPointF(card.size.width / 2, 18))

    def port(self, id, outgoing):
        return self.canvas.mapFromScene(self.board.port_point(Port(id, outgoing)))

    def wire(self, source, target):
        return self.canvas.mapFromScene(
            self.board.wires[Wire(source, target)].path.pointAtPercent(0.5)
        )

    def click_card(self, id, modifier=PLAIN):
        self.canvas.setFocus()
        self.click(self.canvas.viewport(), self.card(id), modifier)

    def click_fix(self, id):
        card = self.board.cards[id]
        self.click(
            self.canvas.viewport(), self.canvas.mapFromScene(card.pos() + card.fix_button.center())
        )

    def drag(self, start, end, widget=None, button=LEFT):
        widget = widget or self.canvas.viewport()
        QTest.mousePress(widget, button, PLAIN, start)
        for share in (0.3, 0.6, 1):
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, button, PLAIN, end)
        QApplication.processEvents()

    def drop_layer(self, title, at):
        layers = self.window.build.palette_panel.layers
        (entry,) = layers.findItems(title, Qt.MatchFlag.MatchExactly)
        self._drop(self.canvas.viewport(), layers.drag_data(entry), at)

    def drop_file(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        self._drop(self.window, data, QPoint(20, 20))

    def _drop(self, widget, data, at):
        send_drag(widget, data, at, (QDragEnterEvent, QDragMoveEvent, QDropEvent))

    def start_training(self):
        step = self.checkpoint.step
        self.click(self.window.transport.train)
        self.qtbot.waitUntil(lambda: self.checkpoint.step > step)

    def wait_for_the_end(self, seconds=30):
        self.qtbot.waitUntil(lambda: not self.runner.is_running, timeout=1000 * seconds)

    def train(self, seconds=30):
        self.window.transport.pace.setValue(FLAT_OUT)
        self.click(self.window.transport.train)
        self.wait_for_the_end(seconds)

    def sees_drawing(self, view):
        """Some views are worked out in the background, so this waits for them."""
        self.qtbot.waitUntil(lambda: view.reason is None and drawn(view) > 20, timeout=10_000)

    def when_asked(self, kind, answer):
        """Answers the next modal dialog of this kind."""
        timer = QTimer(self.window, interval=10)

        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), kind):
                timer.stop()
                answer(dialog)

        timer.timeout.connect(look)
        timer.start()

    def answer_questions_on_targets(self):
        """Takes every proposed target, unless a test sets `answer_on_target`."""
        self.answer_on_target = TargetDialog.accept

        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), TargetDialog):
                try:
                    self.answer_on_target(dialog)
                finally:
                    if dialog.isVisible():  # or a failed test would hang
                        dialog.reject()

        QTimer(self.window, interval=10, timeout=look).start()

    def will_name(self, path, *later):
        """Types the name. `selectFile` would drop it if the dialog already had the focus."""

        def answer(dialog):
            if later:
                self.will_name(*later)
            # A file with the suggested name may be selected, and only real typing deselects it.
            dialog.findChild(QListView, "listView").clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        self.when_asked(QFileDialog, answer)

    def will_save_predictions(self, path):
        """Returns a list that gets the notes which the preview shows."""
        notes = []

        def save(dialog):
            notes.append(dialog.notes.text())
            self.will_name(path)
            self.click(dialog.save)
            dialog.reject()  # or a failed test would hang

        self.when_asked(PredictDialog, save)
        return notes

    def will_answer(self, name):
        self.when_asked(
            QMessageBox, lambda box: box.button(QMessageBox.StandardButton[name]).click()
        )

    def read_message(self):
        self.qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        box = QApplication.activeModalWidget()
        text = box.text()
        box.accept()
        return text


def _pixels(picture):
    image = picture if isinstance(picture, QImage) else picture.grab().toImage()
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).copy()


def painted(picture, colour=None):
    """How many pixels of a picture or a widget have this colour, or else are not its background."""
    pixels = _pixels(picture)
    if colour is not None:
        return int(np.count_nonzero(pixels == QColor(colour).rgb()))
    return len(pixels) - int(np.unique(pixels, return_counts=True)[1].max())


def assert_painted(picture, *colours):
    """Something was drawn on the background, and each of these colours is in it."""
    assert painted(picture) > 100
    assert [each for each in colours if not painted(picture, each)] == []


def drawn(view):
    """How many pixels a view's own drawing changes. A plot's axes and key do not count."""
    whole = _pixels(view)
    if hasattr(view, "plot"):
        items = [item for item in view.plot.plotItem.items if item.isVisible()]
        for item in items:
            item.hide()
        bare = _pixels(view)
        for item in items:
            item.show()
    else:
        with mock.patch.object(view, "draw", lambda *_: None):
            bare = _pixels(view)
    return int(np.count_nonzero(whole != bare))
