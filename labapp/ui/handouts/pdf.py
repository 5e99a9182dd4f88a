"""Handouts as numbered pages of A4, or of Letter where that is usual."""

from collections.abc import Iterable

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from labapp.teaching.handouts.blocks import Handout
from labapp.ui.drawing.painting import LEFT, RIGHT
from labapp.ui.handouts.figures import write
from labapp.ui.handouts.strips import Strip, strips

MARGIN, FOOTER = 54, 14  # in 96ths of an inch
LETTER_LANDS = {"US", "CA", "MX", "CL", "CO", "CR", "GT", "PA", "PH", "PR", "SV", "VE"}


def as_pdf(title: str, handouts: Iterable[Handout]) -> bytes:
    contents = QBuffer()
    contents.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(contents)
    is_letter = QLocale.territoryToCode(QLocale().territory()) in LETTER_LANDS
    writer.setPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(title)
    writer.setCreator("Layer Lab")
    body = QRectF(0, 0, writer.width(), writer.height())
    body.adjust(MARGIN, MARGIN - 8, -MARGIN, -MARGIN - 8)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index, handout in enumerate(handouts):
            cut = [strip for block in handout.blocks for strip in strips(block, body.width())]
            pages = _pages(cut, body.height())
            for number, page in enumerate(pages, 1):
                if index or number > 1:
                    writer.newPage()
                top = body.top()
                for strip in page:
                    if strip.draw:
                        strip.draw(painter, QRectF(body.left(), top, body.width(), strip.height))
                    top += strip.height
                footer = QRectF(body.left(), body.bottom() + 10, body.width(), FOOTER)
                write(painter, footer.adjusted(0, 0, -100, 0), handout.title, LEFT)
                write(painter, footer, f"Page {number} of {len(pages)}", RIGHT)
    return bytes(contents.data().data())


def _pages(cut: list[Strip], height: float) -> list[list[Strip]]:
    pages: list[list[Strip]] = [[]]
    for strip in cut:
        page = pages[-1]
        if sum(each.height for each in page) + strip.height > height:
            end = len(page)
            while end > len(page) / 3 and page[end - 1].stays_with_next:
                end -= 1
            headings = [*page[end:], strip][0].headings
            pages[-1:] = [page[:end], ([headings] if headings else []) + page[end:]]
        pages[-1].append(strip)
    return pages
