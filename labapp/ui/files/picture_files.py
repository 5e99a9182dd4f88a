"""Anything that can paint itself can be saved as a PNG picture or an SVG drawing."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize
from PySide6.QtGui import QImage, QPaintDevice
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from labapp.errors import LabError
from labapp.files import replacing
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.state.document import Document

PICTURE_SCALE = 2
MOST_PIXELS_ALONG = 6000
Paint = Callable[[QPaintDevice], None]


def as_image(size: QSize, paint: Paint) -> QImage:
    scale = min(PICTURE_SCALE, MOST_PIXELS_ALONG / max(size.width(), size.height()))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    paint(image)
    return image


def as_png(image: QImage) -> bytes:
    contents = QBuffer()
    image.save(contents, "PNG")  # type: ignore[call-overload]
    return bytes(contents.data().data())


def save_picture(path: Path, title: str, size: QSize, paint: Paint) -> None:
    contents = QBuffer()
    if path.suffix.lower() == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(contents)
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        drawing.setTitle(title)
        paint(drawing)
    else:
        contents.setData(as_png(as_image(size, paint)))
    with replacing(path) as file:
        file.write(contents.data().data())


def ask_and_save_picture(
    parent: QWidget, document: Document, name: str, save: Callable[[Path], None]
) -> None:
    kinds = {".png": "PNG picture", ".svg": "SVG drawing"}
    if path := ask_where_to_save(parent, "Save picture", name, kinds):
        try:
            save(path)
            document.tell(f"Saved {path.name}.")
        except LabError as error:
            document.warn(str(error))
