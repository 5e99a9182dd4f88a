"""Typeset formulas. Only the lab's own LaTeX comes here, never text from a user's file."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from labapp.ui.drawing.theme import look

GAP = 18
_TYPESETTER = Lock()  # it reads from one open font, and handouts are made on another thread


def zoom_for(size: QSize, usual: QSize, most: float = 1.6) -> float:
    """How much larger to draw what suits the `usual` size. In tenths, so that it seldom changes."""
    fits = min(size.width() / usual.width(), size.height() / usual.height(), most)
    return max(1, int(10 * fits) / 10)


@lru_cache(maxsize=512)
def typeset(latex: str, size: int, colour: str) -> QSvgRenderer:
    return QSvgRenderer(formula_svg(latex, size, colour))


@lru_cache(maxsize=512)
def formula_svg(latex: str, size: int, colour: str) -> bytes:
    import ziamath

    ziamath.config.svg2 = False  # QtSvg draws only fragments of SVG 2's symbols
    latex = latex.replace(r"\partial", r"\text{𝜕}")  # or it is spaced like an operator
    with _TYPESETTER:
        return ziamath.Latex(latex, size=size, color=colour, inline=True).svg().encode()


class Wrapping(QWidget):
    """Its height follows from its width, as a subclass says in `heightForWidth`."""

    zoom = 1.0

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.updateGeometry()
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def sizeHint(self) -> QSize:
        return QSize(100, self.heightForWidth(self.width()))


class Formulas(Wrapping):
    """A few formulas side by side, or one above the other if they need the room."""

    def __init__(self, size: int = 16) -> None:
        super().__init__()
        self.formulas: Sequence[str] = ()
        self._size = size

    def show_formulas(self, formulas: Sequence[str]) -> None:
        self.formulas = formulas
        self.updateGeometry()
        self.update()

    def _places(self, width: int) -> list[tuple[QSvgRenderer, QRectF]]:
        drawn = [typeset(each, self._size, look.colours.ink) for each in self.formulas]
        sizes = [each.viewBoxF().size() * self.zoom for each in drawn]
        total = sum(size.width() for size in sizes) + GAP * (len(sizes) - 1)
        tallest = max((size.height() for size in sizes), default=0)
        places, x, y = [], (width - total) / 2, 0.0
        for size in sizes:
            if total <= width:
                places.append(QRectF(x, (tallest - size.height()) / 2, size.width(), size.height()))
                x += size.width() + GAP
            else:
                size *= min(1, width / size.width())
                places.append(QRectF((width - size.width()) / 2, y, size.width(), size.height()))
                y += size.height() + 3
        return list(zip(drawn, places, strict=True))

    def heightForWidth(self, width: int) -> int:
        return round(max((place.bottom() for _, place in self._places(width)), default=0))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for formula, place in self._places(self.width()):
                formula.render(painter, place)
