"""The wheel, the trackpad, and the names of keys."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from labapp.ui.running.rewind import RewindSlider
from labapp.ui.shell.help import Manual
from labapp.ui.widgets import keys

Phase, Key = Qt.ScrollPhase, Qt.KeyboardModifier
AT = QPointF(200, 90)


def turn(widget, angle, pixels=(0, 0), phase=Phase.NoScrollPhase, key=Key.NoModifier):
    moved = QPoint(*pixels), QPoint(*angle)
    QApplication.sendEvent(widget, QWheelEvent(AT, AT, *moved, Qt.NoButton, key, phase, False))


def spacing(student):
    return student.board.card_size.column * student.canvas.transform().m11()


@pytest.mark.parametrize("pieces", [1, 3, 8, 15])
def test_a_notch_zooms_one_step_however_it_arrives(student, pieces):
    before = spacing(student)
    for _ in range(pieces):
        turn(student.canvas.viewport(), (0, 120 // pieces))
    assert spacing(student) == pytest.approx(1.2 * before)


def test_a_notch_rewinds_one_moment_however_it_arrives(student):
    student.train()
    slider, kept = (
        student.window.findChild(RewindSlider),
        student.document.work.timeline.checkpoints,
    )
    for angle in [40, *[-15] * 8]:  # a slip the other way does not count against it
        turn(slider, (0, angle))
    assert student.checkpoint.step == kept[-2].step


@pytest.mark.parametrize(
    ("events", "moved"),
    [
        ([((0, -120), (0, -60), Phase.ScrollUpdate)], (0, -60)),  # as macOS sends it
        ([((0, 14),), ((0, 120),), ((20, 0),)], (10, 67)),  # as Windows does
    ],
)
def test_two_fingers_pan(student, events, moved):
    before, size = student.card("input"), spacing(student)
    for event in events:
        turn(student.canvas.viewport(), *event)
    assert student.card("input") - before == QPoint(*moved) and spacing(student) == size


@pytest.mark.parametrize("factor", [0.7, 1.6])
def test_a_pinch_zooms_around_the_fingers(student, factor):
    def place():
        return student.board.place_of(student.canvas.mapToScene(AT.toPoint()))

    before, held = spacing(student), place()
    kind, pad = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, pad, 2, AT, AT, AT, factor - 1, QPointF())
    QApplication.sendEvent(student.canvas.viewport(), pinch)
    assert spacing(student) == pytest.approx(factor * before)
    assert place() == pytest.approx(held, abs=0.02)


def test_a_pinch_that_arrives_as_ctrl_and_wheel_zooms_smoothly(student):
    before = spacing(student)
    turn(student.canvas.viewport(), (0, 13), key=Key.ControlModifier)
    assert before < spacing(student) < 1.05 * before


@pytest.fixture
def mac(monkeypatch):
    def form(text):
        *held, key = text.split("+")
        signs = {"Alt": "⌥", "Shift": "⇧", "Ctrl": "⌘"}
        return "".join(sign for name, sign in signs.items() if name in held) + key

    monkeypatch.setattr(keys, "platform_form", form)


def test_keys_are_named_in_the_platforms_form(mac):
    text = "Ctrl+Shift+Z, Alt+← or Ctrl, but not Ctrl-C or Shift-JIS"
    assert keys.with_native_keys(text) == "⇧⌘Z, ⌥← or ⌘, but not Ctrl-C or Shift-JIS"


def test_no_tooltip_or_manual_page_names_another_platforms_keys(mac, student):
    for kind in student.window.pages:
        student.window.show_page(kind)
    tips = " ".join(each.toolTip() for each in student.window.findChildren(QWidget))
    manual = Manual(student.window)
    manual.show_topic("keys")
    for text in (tips, manual.text.toPlainText()):
        assert "⌘L" in text and "Ctrl" not in text and "Shift+" not in text
