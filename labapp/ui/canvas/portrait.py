"""The whole canvas as a picture, whatever the zoom, and with nothing selected."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtWidgets import QGraphicsItem

from labapp.ui.canvas.scene import Scene
from labapp.ui.canvas.sizes import COLUMN, ROW
from labapp.ui.drawing.theme import LIGHT, look
from labapp.ui.files.picture_files import as_image, save_picture


@contextmanager
def _at_full_size(scene: Scene) -> Iterator[None]:
    size = scene.card_size
    scene.space_cards(COLUMN, ROW)
    try:
        yield
    finally:
        scene.space_cards(size.column, size.row)


def save_canvas(scene: Scene, path: Path) -> None:
    with _at_full_size(scene):
        save_picture(path, "Network", scene.extent().size().toSize(), partial(_paint, scene))


def canvas_for_paper(scene: Scene) -> QImage:
    """In light colours, whatever the theme."""
    colours, look.colours = look.colours, replace(LIGHT, canvas=LIGHT.panel)
    try:
        with _at_full_size(scene):
            return as_image(scene.extent().size().toSize(), partial(_paint, scene))
    finally:
        look.colours = colours


def _paint(scene: Scene, device: QPaintDevice) -> None:
    extent, selected = scene.extent(), scene.selectedItems()
    caches = [(item, item.cacheMode()) for item in scene.items()]
    scene.blockSignals(True)  # the document's selection stays as it is
    scene.clearSelection()
    for item, _ in caches:  # a cached card would be a bitmap in the drawing
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    try:
        with QPainter(device) as painter:
            paper = QRectF(QPointF(), extent.size())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(paper.adjusted(0, 0, 1, 1), look.colours.canvas)
            scene.render(painter, paper, extent)
    finally:
        for item, mode in caches:
            item.setCacheMode(mode)
        for item in selected:
            item.setSelected(True)
        scene.blockSignals(False)
