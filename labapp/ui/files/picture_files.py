"""Anything that can paint itself can be saved, under a title, as a PNG picture or an SVG drawing."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QPoint, QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPaintDevice, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.files import replacing
from labapp.ui.drawing.legend import draw_lines, wrapped
from labapp.ui.drawing.theme import PAPER, look
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.files.portable_svg import portable
from labapp.ui.state.document import Document

PIXELS_PER_INCH = 96  # in which sizes are given
PICTURE_SCALE = 300 / PIXELS_PER_INCH  # for print
INCHES_PER_METRE = 39.37
MOST_PIXELS_ALONG = 6000
MARGIN, TITLE_SIZE, ABOUT_SIZE = 12, 17, 12
Paint = Callable[[QPaintDevice], None]


class Drawing(NamedTuple):
    """Recorded lines and text, which any thread can paint again at any resolution."""

    strokes: QPicture
    size: QSize

    @classmethod
    def of(cls, size: QSize, paint: Paint) -> "Drawing":
        strokes = QPicture()
        paint(strokes)
        return cls(strokes, size)

    def draw(self, painter: QPainter, corner: QPointF) -> None:
        painter.save()
        painter.translate(corner)
        # Qt would scale the recording from the screen's resolution to the device's.
        device, strokes = painter.device(), self.strokes
        painter.scale(
            strokes.logicalDpiX() / device.logicalDpiX(),
            strokes.logicalDpiY() / device.logicalDpiY(),
        )
        painter.drawPicture(0, 0, strokes)
        painter.restore()

    def paint(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            self.draw(painter, QPointF())

    def titled(self, title: str, about: str) -> "Drawing":
        width = self.size.width()
        titles, abouts = wrapped(title, width, TITLE_SIZE, True), wrapped(about, width, ABOUT_SIZE)
        below_title = MARGIN + len(titles) * (TITLE_SIZE + 2) + 4
        top = below_title + len(abouts) * (ABOUT_SIZE + 2) + 8
        size = self.size + QSize(2 * MARGIN, top + MARGIN)

        def paint(device: QPaintDevice) -> None:
            with QPainter(device) as painter:
                painter.fillRect(QRect(QPoint(), size), PAPER.panel)
                box = QRectF(MARGIN, MARGIN, width, 0)
                draw_lines(painter, box, titles, PAPER.ink, TITLE_SIZE, bold=True)
                box.moveTop(below_title)
                draw_lines(painter, box, abouts, PAPER.muted, ABOUT_SIZE)
                self.draw(painter, QPointF(MARGIN, top))

        return Drawing.of(size, paint)

    def image(self) -> QImage:
        return as_image(self.size, self.paint)

    def save(self, path: Path, title: str) -> None:
        if is_vector(path):
            contents = QBuffer()
            svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # older ones cannot clip a curve
            svg.setOutputDevice(contents)
            svg.setResolution(PIXELS_PER_INCH)
            svg.setSize(self.size)
            svg.setViewBox(QRect(QPoint(), self.size))
            svg.setTitle(title)
            svg.setDescription("Made with Layer Lab")
            self.paint(svg)
            data = portable(bytes(contents.data().data()))
        else:
            data = as_png(self.image())
        with replacing(path) as file:
            file.write(data)


def is_vector(path: Path) -> bool:
    return path.suffix.lower() in (".svg", ".pdf")


def as_image(size: QSize, paint: Paint) -> QImage:
    scale = min(PICTURE_SCALE, MOST_PIXELS_ALONG / max(size.width(), size.height()))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(PAPER.panel)
    paint(image)
    dots = round(scale * PIXELS_PER_INCH * INCHES_PER_METRE)
    image.setDotsPerMeterX(dots)
    image.setDotsPerMeterY(dots)
    return image


def as_png(image: QImage) -> bytes:
    contents = QBuffer()
    image.save(contents, "PNG")  # type: ignore[call-overload]
    return bytes(contents.data().data())


def save_picture(path: Path, title: str, size: QSize, paint: Paint) -> None:
    with look.on_paper():
        drawing = Drawing.of(size, paint)
    drawing.titled(title, "").save(path, title)


def ask_and_save_picture(
    parent: QWidget, document: Document, name: str, save: Callable[[Path], None]
) -> None:
    kinds = {".png": "PNG picture", ".svg": "SVG drawing"}
    if path := ask_where_to_save(parent, "Save picture", name, kinds):
        try:
            save(path)
            document.tell(f"Saved {path.name}.")
        except (LabError, Cancelled) as error:
            document.noticed.emit(str(error), isinstance(error, LabError))
