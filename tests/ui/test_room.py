"""The window fits the laptop and the projector, and folds what does not fit."""

import re

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QPushButton, QSlider, QWidget

from labapp.project.work import Work
from labapp.ui.drawing.painting import cut_short, short_names
from labapp.ui.drawing.theme import font
from labapp.ui.shell.window import MainWindow
from labapp.ui.widgets.room import Place, Room, is_within_reach, reveal
from tests.ui.legibility import faults


def room_of_three(qtbot, **options):
    parts = [QLabel(name) for name in ("left", "main", "right")]
    room = Room(
        Place(parts[0], 200, "Left", least=200, folds=2, grows=False),
        Place(parts[1], 400, "Main", least=400),
        Place(parts[2], 200, "Right", least=200, folds=1, grows=False),
        **options,
    )
    qtbot.addWidget(room)
    room.show()
    return room, parts


def shown(parts):
    return [each.text() for each in parts if each.isVisible()]


@pytest.mark.parametrize("tabs", [False, True])
def test_parts_fold_in_their_order_and_open_at_a_click(app, qtbot, tabs):
    room, parts = room_of_three(qtbot, tabs=tabs)
    left, _, right = room.handles.values()
    room.resize(1200, 300)
    qtbot.waitUntil(lambda: [each.width() for each in parts] == [200, 782, 200])
    assert not left.isVisible()
    room.resize(700, 300)
    qtbot.waitUntil(lambda: shown(parts) == ["main", "right"])
    assert is_within_reach(parts[0])
    left.click()
    assert shown(parts) == ["left", "main"] and right.isVisible()
    reveal(parts[2])
    assert shown(parts) == ["main", "right"]
    parts[2].hide()
    assert shown(parts) == ["left", "main"] and not right.isVisible()
    assert not is_within_reach(parts[2])


def test_the_window_fits_the_screen_and_remembers_its_size(student):
    window = student.window
    window.hide()
    window.show_as_last_time()  # the screen of these tests is smaller than the usual size
    assert window.isMaximized()
    window.showNormal()
    window.setMinimumSize(1, 1)
    window.resize(700, 560)
    student.press("F11")
    window.close()
    again = MainWindow(Work.of_sample())
    student.qtbot.addWidget(again)
    again.setMinimumSize(1, 1)
    again.show_as_last_time()
    assert (again.size(), again.isFullScreen(), again.isMaximized()) == (
        QSize(700, 560),
        False,
        False,
    )


def test_a_lecture_keeps_the_learning_rate_reset_rewind_and_the_lessons(student):
    window = student.window
    student.press("F11")
    window.showNormal()
    window.resize(1280, 720)
    student.press("Ctrl+L")
    assert window.presentation.magnifier and window.lessons.isVisible()
    student.type(window.status.rate.fields["learning_rate"], "0.25")
    assert student.document.project.training.learning_rate == 0.25
    transport = window.transport
    for control in (transport.step, transport.reset, window.status.rewind, window.lessons_button):
        assert control.isVisible()
    student.press("F11")
    assert not window.status.rate.isVisible()


def test_the_status_line_gives_the_test_pages_figure(student, monkeypatch):
    monkeypatch.setattr("labapp.ui.state.moment.VIEW_BUDGET", 1)  # a view may score only 16 rows
    student.document.open(Work.of_sample("penguins", seed=1), None)
    for _ in range(3):
        student.press("F6")
        student.wait_for_the_end()
    student.press("Ctrl+4")
    report = student.window.page.bench.examiner.report
    student.qtbot.waitUntil(lambda: report.is_current)
    assert len(report.result.network.rows) == 102
    wanted = f"Held-out accuracy {report.result.network.score:.1%}"
    student.qtbot.waitUntil(lambda: student.window.status.score.text() == wanted)


class Cramped(QWidget):
    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.setFont(font(9))
            painter.drawText(5, 20, "tiny")
            painter.setFont(font(12))
            for y, text in enumerate(["2.02…5", "loss 0.12…", "Chins…", "work…", "work…"], 2):
                painter.drawText(5, 20 * y, text)
            painter.drawText(280, 20, "past the edge")
            painter.drawText(100, 20, "over")
            painter.drawText(105, 20, "under")


def test_the_walk_notices_each_kind_of_fault(app, qtbot):
    qtbot.addWidget(window := Cramped())
    window.resize(300, 200)
    QPushButton("Next", window).move(270, 150)
    QSlider(window).setGeometry(275, 140, 20, 20)
    window.show()
    found = "\n".join(faults(window, ["Chinstrap"], ["work: a", "work: b"]))
    for fault in (
        "“tiny” is 9 px high",
        "“2.02…5” is cut in the middle",
        "“loss 0.12…” is cut in a number",
        "cuts “Chinstrap”",
        "two names read “work…”",
        "“past the edge” is cut off",
        "“over” overlaps “under”",
        "“Next” is cut off",
        "is a slider of 20 px",
        "“Next” overlaps",
    ):
        assert fault in found


@pytest.mark.parametrize("width", range(20, 170, 7))
def test_text_is_cut_at_the_end_and_never_inside_a_number(app, width):
    cut = cut_short("loss 2.0215 on 12,000 rows", width, 12)
    assert re.findall(r"[\d.,]+", cut) in ([], ["2.0215"], ["2.0215", "12,000"])
    assert "loss 2.0215 on 12,000 rows".startswith(cut.removesuffix("…"))


def test_no_two_cut_names_look_alike(app):
    names = ["workclass: Federal-gov", "workclass: Local-gov", "workclass: Local-firm", "age"]
    assert short_names(names, 300) == names
    short = short_names(names, 50)
    assert len(set(short)) == 4 and short[0].startswith("…Fed") and short[3] == "age"


def test_a_lecturer_opens_the_next_example_with_the_mouse_alone(student):
    window = student.window
    assert not window.menu_button.isVisible()
    student.press("F11")
    assert window.menu_button.isVisible()
    student.choose_in(window.menu_button.menu(), "File", "Examples", "Composing layers")
    student.qtbot.waitUntil(lambda: window.page.title == "Look inside")
    assert window.presentation.magnifier
    student.press("F11")
    assert not window.menu_button.isVisible()
