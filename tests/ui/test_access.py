"""Small screens, the projector, and the lab without a mouse."""

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QScrollArea,
    QSplitter,
    QWidget,
)

from labapp.engine.graph import INPUT, OUTPUT
from labapp.ui.drawing.theme import LIGHT, STARK_LIGHT, look
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.widgets.focus import FocusRing
from labapp.ui.widgets.parts import focused_widget

KINDS = ["penguins", "by-hand", "shapes", "names"]


def each_page(student):
    for kind in student.window.pages:
        page = student.window.show_page(kind)
        student.glance()
        yield page


def controls(window):
    return [
        each
        for each in window.findChildren(QWidget)
        if each.isVisible()
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not each.focusProxy()
        and not isinstance(each.parent(), QComboBox)
    ]


def name_of(control):
    text = control.text() if isinstance(control, QAbstractButton) else ""
    return control.accessibleName() or (text if any(map(str.isalnum, text)) else "")


def described(control):
    return f"{type(control).__name__} in {type(control.parent()).__name__} {control.toolTip()}"


@pytest.mark.slow
@pytest.mark.parametrize("sample", KINDS)
def test_every_control_has_a_name_and_tab_goes_round_them_all(student, sample):
    window, faults = student.window, []
    window.files.open_sample(sample)
    window.show_lessons()
    for page in each_page(student):
        wanted, reached = controls(window), set()
        faults += [f"{page.title}: no name: {described(c)}" for c in wanted if not name_of(c)]
        window.tabs[0].setFocus()
        for _ in range(len(wanted) + 5):
            QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
            reached.add(focused := window.focusWidget())
            assert focused.findChild(FocusRing), described(focused)
        faults += [
            f"{page.title}: not reached: {described(each)} {name_of(each)}"
            for each in wanted
            if each.isEnabled() and each not in reached and not getattr(each, "group", bool)()
        ]
    assert not faults, "\n".join(faults)


@pytest.mark.slow
def test_presenting_keeps_the_keys_and_the_mouse_and_leaves_all_as_it_was(student):
    window, build = student.window, student.window.build
    window.show_lessons()
    student.glance()
    before = window.size(), [each.sizes() for each in build.findChildren(QSplitter)]
    student.press("F11")
    magnifier = window.presentation.magnifier
    assert window.isFullScreen()
    assert look.colours is STARK_LIGHT
    assert not any(each.isVisible() for each in (build.inspector, build.panes[1]))
    assert window.lessons.isVisible()
    student.press("F6")
    student.qtbot.waitUntil(lambda: student.checkpoint.step == 1)
    student.press("Ctrl+3")
    assert window.page.diagram.isVisible()
    assert not window.page.example.isVisible()
    tab = window.tabs[1]
    middle = tab.mapTo(magnifier.contents, QPointF(tab.rect().center()))
    student.click(magnifier.viewport(), magnifier.mapFromScene(middle))
    assert window.page is build
    student.canvas.setFocus()
    assert focused_widget() is student.canvas
    student.press("Shift+Down")
    assert student.document.project.positions
    student.press("Esc")
    student.glance()
    assert look.colours is LIGHT
    assert window.lessons.isVisible()
    assert (window.size(), [each.sizes() for each in build.findChildren(QSplitter)]) == before


def choose_from_popup(student, text):
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(each for each in menu.actions() if each.text() == text))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    QApplication.processEvents()


def test_cards_are_cut_wired_and_mended_by_keys(student):
    chain = student.chain()
    student.canvas.setFocus()
    student.press("X")
    choose_from_popup(student, "Dense 1 → Dense 2")
    assert INPUT not in student.chain()
    student.press("W")
    choose_from_popup(student, student.document.work.analysis.names[chain[2]])
    assert student.chain() == chain
    student.board.select([chain[2]])
    student.press("Del")
    student.board.select([student.document.work.analysis.problems[0].layer_id or OUTPUT])
    student.press("F")
    assert not student.document.work.analysis.problems


@pytest.mark.parametrize(
    "sample", ["penguins", *(pytest.param(each, marks=pytest.mark.slow) for each in KINDS[2:])]
)
@pytest.mark.slow
def test_arrows_choose_a_unit_and_a_weight(student, sample):
    student.window.files.open_sample(sample)
    stepper = student.window.show_page(InsidePage).stepper
    for index in range(len(stepper.steps)):
        stepper.go_to(index)
        for keys in ("Up", "Shift+Up", "Down"):
            student.press(keys)
    stepper.go_to(next(n for n, s in enumerate(stepper.steps) if s.kind in ("gradients", "update")))
    before = stepper.weight_focus
    student.press("Down")
    after = stepper.weight_focus
    student.press("Shift+Down")
    assert after.unit != before.unit
    assert stepper.weight_focus != after


def test_a_column_gets_its_role_and_a_plot_fills_the_page_by_keys(student):
    student.press("Ctrl+E")
    assert not student.canvas.isVisible()
    student.press("Ctrl+E")
    assert student.canvas.isVisible()
    grid = student.window.show_page(DataPage).workspace.table.grid
    names = [each.name for each in grid.cells.table.columns]
    grid.setFocus()
    grid.setCurrentIndex(grid.cells.index(0, names.index("bill_depth_mm")))
    student.press("Ctrl+M")
    choose_from_popup(student, "Ignored")
    assert "bill_depth_mm" not in student.document.project.data.features


@pytest.mark.parametrize("sample", KINDS)
@pytest.mark.slow
def test_no_settings_are_wider_than_their_panel(student, sample):
    student.window.resize(1280, 720)
    student.window.files.open_sample(sample)
    page = student.window.show_page(DataPage)
    student.glance()
    areas = [each for each in page.findChildren(QScrollArea) if each.isVisible()]
    assert areas
    assert [each.widget().width() for each in areas] == [each.viewport().width() for each in areas]


def test_a_plot_goes_back_to_its_size_after_the_focus_ring_has_gone(student):
    pane = student.window.build.panes[0]
    pane.chooser.setFocus()
    ring = FocusRing(pane.parentWidget())
    pane.toggle_size()
    ring.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    pane.toggle_size()
    assert student.canvas.isVisible()


def test_the_focus_stays_in_a_layer_s_setting_that_was_just_changed(student):
    units = student.layer_field("units")
    student.type(units, "5")
    assert student.widths() == [4, 5, 3]
    assert student.layer_field("units") is units and focused_widget() is units
