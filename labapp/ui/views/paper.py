"""Any view as a figure: at a page's size, in light colours, and with its background work done."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QPaintDevice, QPainter, QRegion
from PySide6.QtWidgets import QAbstractButton, QComboBox, QGraphicsItem, QLineEdit, QWidget

from labapp.errors import LabError
from labapp.ui.drawing.painting import without_hints
from labapp.ui.drawing.theme import look
from labapp.ui.files.picture_files import PICTURE_SCALE, Drawing
from labapp.ui.state.finding import Finding
from labapp.ui.state.jobs import PROGRESS_DELAY, Watcher, run_with_progress
from labapp.ui.views.base import View
from labapp.ui.views.plot import Plot

PAGE_WIDTH = 600  # with its margins, a saved picture is 6.5 inches wide


class Printed(NamedTuple):
    drawing: Drawing
    title: str
    about: list[str]  # phrases

    def standing_alone(self) -> Drawing:
        return self.drawing.titled(self.title, " · ".join(self.about))


def printed(view: View, is_vector: bool, size: QSize | None = None) -> Printed:
    """Of a view that is on show. If it is empty, the error says why."""
    wait_for(view)
    size = size or QSize(PAGE_WIDTH, view.height_on_paper(420))
    with _on_paper(view, size, 1 if is_vector else PICTURE_SCALE):
        if view.reason:
            raise LabError(f"There is no picture yet. {view.reason.splitlines()[0]}")

        def paint(device: QPaintDevice) -> None:
            with QPainter(device) as painter:
                view.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)

        about = [*filter(None, [*view.origin(), without_hints(view.note)])]
        return Printed(Drawing.of(view.size(), paint), view.heading(view.document.work), about)


@contextmanager
def _on_paper(view: View, size: QSize, pixel_ratio: float) -> Iterator[None]:
    """No event is handled meanwhile, so the screen never shows the change."""
    on_screen, plots, controls = view.size(), view.findChildren(Plot), []
    try:
        with look.on_paper(pixel_ratio):
            view.is_exporting = True
            view.resize(size)
            view.start_afresh()
            view.finish()
            _finish_jobs(_watchers(view), math.inf)
            controls = _controls(view)
            for each in controls:
                each.hide()
            if layout := view.layout():
                layout.activate()
            view.redraw()
            for plot in plots:
                _draw_as_lines(plot, True)
            yield
    finally:
        view.is_exporting = False
        for plot in plots:
            _draw_as_lines(plot, False)
        for each in controls:
            each.show()
        view.resize(on_screen)
        view.start_afresh()


def _controls(view: View) -> list[QWidget]:
    kinds = QAbstractButton, QComboBox, QLineEdit
    parts = view.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return [
        part
        for part in parts
        if part.isVisible() and (isinstance(part, kinds) or any(map(part.findChildren, kinds)))
    ]


def _draw_as_lines(plot: Plot, is_on: bool) -> None:
    """On the screen, points are stamped from small pictures, which would print blurred."""
    caches = Plot.CacheModeFlag
    plot.setCacheMode(caches.CacheNone if is_on else caches.CacheBackground)
    plot.viewport().setAutoFillBackground(not is_on)  # in the dark theme, its edge would show
    for item in plot.scene().items():
        if isinstance(item, pg.ScatterPlotItem):
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            item.setExportMode(is_on, {"antialias": True})


def _watchers(*owners: QObject) -> list[Watcher]:
    return [watcher for owner in owners for watcher in owner.findChildren(Watcher)]


def _finish_jobs(watchers: list[Watcher], seconds: float) -> bool:
    """Takes their results without handling any event. Returns whether all of them have ended."""
    end = time.monotonic() + seconds
    while (busy := [each for each in watchers if each.is_busy]) and time.monotonic() < end:
        time.sleep(0.003)
        for watcher in busy:
            watcher.timer.timeout.emit()
    return not busy


def wait_for(view: View) -> None:
    """Until its background work is done. In training there would always be another job."""
    if view.document.is_training:
        return
    watchers, given_up = _watchers(view, *view.document.findChildren(Finding)), Event()

    def wait() -> None:
        while any(each.is_busy for each in watchers) and not given_up.wait(0.02):
            pass

    try:
        while not _finish_jobs(watchers, 2 * PROGRESS_DELAY):  # one job may lead to another
            run_with_progress("Working out the figure…", wait)
    finally:
        given_up.set()
