"""Handouts as numbered pages of A4, or of Letter where that is usual."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import chain

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, QUrl
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter, QTextDocument

from labapp.teaching.handouts.blocks import Beside, Block, Handout, Maths, Table, Text
from labapp.ui.drawing.painting import LEFT, RIGHT
from labapp.ui.drawing.theme import LIGHT
from labapp.ui.files.picture_files import Drawing
from labapp.ui.handouts.figures import paper_font, write
from labapp.ui.handouts.web_page import STYLE, element

MARGIN, FOOTER = 54, 14  # in 96ths of an inch
FEWEST_ROWS = 4  # of a table, on each side of a page break
BOLD = ("title", "heading", "strong")
LETTER_LANDS = {"US", "CA", "MX", "CL", "CO", "CR", "GT", "PA", "PH", "PR", "SV", "VE"}
PAPER_STYLE = f"""
body {{ color: {LIGHT.ink} }}
h1, h2 {{ margin: 8px 0 2px }}
.muted, .working, .cell, .caption {{ font-size: 11px }}
.caption, .answers {{ font-weight: 600 }}
.caption, .answers, .given {{ white-space: pre }}
.blank {{ padding: 6px 27px }} /* room for handwriting */
.beside {{ padding-right: 16px }}
"""


class Passage(QTextDocument):
    """Its figures are gaps in the text. They are painted afterwards, so that they stay lines."""

    def __init__(self) -> None:
        super().__init__(documentMargin=0, useDesignMetrics=True, defaultFont=paper_font())
        self._figures: dict[str, Drawing] = {}

    def url_of(self, picture: QImage | Drawing) -> str:
        if isinstance(picture, Drawing):
            url = f"figure:{len(self._figures)}"
            self._figures[url], picture = picture, QImage(1, 1, QImage.Format.Format_RGB32)
            picture.fill(LIGHT.panel)
        else:
            url = f"picture:{picture.cacheKey()}"
        self.addResource(QTextDocument.ResourceType.ImageResource, QUrl(url), picture)
        return url

    def bottom(self) -> float:
        return self.documentLayout().blockBoundingRect(self.lastBlock()).bottom()

    def draw_figures(self, painter: QPainter) -> None:
        for block in map(self.findBlockByNumber, range(self.blockCount() if self._figures else 0)):
            for run in block.textFormats():
                if drawing := self._figures.get(run.format.toImageFormat().name()):
                    drawing.draw(painter, self.documentLayout().blockBoundingRect(block).topLeft())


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
            pages = _pages(handout, body.size())
            for number, page in enumerate(pages, 1):
                if index or number > 1:
                    writer.newPage()
                for document, top in page:
                    painter.save()
                    painter.translate(body.left(), body.top() + top)
                    document.drawContents(painter, QRectF(0, -top, body.width(), body.height()))
                    document.draw_figures(painter)
                    painter.restore()
                footer = QRectF(body.left(), body.bottom() + 10, body.width(), FOOTER)
                write(painter, footer.adjusted(0, 0, -100, 0), handout.title, LEFT)
                write(painter, footer, f"Page {number} of {len(pages)}", RIGHT)
    return bytes(contents.data().data())


def _pages(handout: Handout, size: QSizeF) -> list[list[tuple[Passage, float]]]:
    """What each page shows, and how far down it starts. Long tables go on overleaf."""
    pages: list[list[tuple[Passage, float]]] = [[]]
    top = 0.0
    for group in _groups(handout.blocks, size):
        document = _laid_out(group, size)
        if top and top + document.bottom() > size.height():
            if halves := _split(group, size, size.height() - top):
                pages[-1].append((halves[0], top))
                document = halves[1]
            pages.append([])
            top = 0
        pages[-1].append((document, top))
        for _ in range(1, document.pageCount()):
            top -= size.height()
            pages.append([(document, top)])
        top += document.bottom() + 7
    return pages


def _split(group: list[Block], size: QSizeF, room: float) -> tuple[Passage, Passage] | None:
    """If it ends in a long table: as much as fits in the room, and the rest under the same headings."""
    table = group[-1] if group else None
    if not isinstance(table, Table) or table.kind != "words":
        return None

    def first(count: int) -> Passage:
        return _laid_out([*group[:-1], table._replace(rows=table.rows[:count])], size)

    counts = range(FEWEST_ROWS, len(table.rows) - FEWEST_ROWS + 1)
    if not (fitting := bisect(counts, room, key=lambda count: first(count).bottom())):
        return None
    count, title = counts[fitting - 1], table.title and f"{table.title}, continued"
    return first(count), _laid_out([table._replace(rows=table.rows[count:], title=title)], size)


def _groups(blocks: Iterable[Block], size: QSizeF) -> Iterator[list[Block]]:
    """Headings and formulas stay with what follows."""
    group: list[Block] = []
    for block in chain.from_iterable(map(_paragraphs, blocks)):
        group += _wrapped(block, size)
        if not (isinstance(block, Maths) or (isinstance(block, Text) and block.style in BOLD)):
            yield group
            group = []
    yield group


def _paragraphs(block: Block) -> list[Block]:
    if isinstance(block, Text) and block.style == "plain":
        return [Text(line) for line in block.text.split("\n")]
    return [block]


def _wrapped(block: Block, size: QSizeF) -> list[Block]:
    """What does not fit side by side goes on to another line."""
    if isinstance(block, Beside) and _laid_out([block], size * 10).idealWidth() > size.width():
        *first, last = block.parts
        return [*_wrapped(Beside(first), size), last]
    return [block]


def _laid_out(blocks: list[Block], size: QSizeF) -> Passage:
    document = Passage()
    document.setDefaultStyleSheet(STYLE + PAPER_STYLE)
    document.setHtml(f"<body>{''.join(element(each, document.url_of) for each in blocks)}</body>")
    document.setPageSize(size)
    return document
