"""Lines of working that wrap like text, each number with its name below it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPaintEvent

from labapp.teaching.explainers.explanation import Line, Piece
from labapp.ui.drawing.painting import draw_box, draw_note, smooth_painter
from labapp.ui.drawing.theme import font, look
from labapp.ui.widgets.formula import Wrapping, typeset

SIZE = 17
SPACE = 6
ABOVE, BELOW, CAPTION = 19, 8, 12  # pixels, from the baseline
WIDEST_CAPTION = 104


@cache
def maths_font(size: int) -> QFont:
    """The typeface of the typeset formulas. Plain numbers need no typesetting, which is slow."""
    number = QFontDatabase.addApplicationFont(
        str(files("ziamath.fonts") / "STIXTwoMath-Regular.ttf")
    )
    chosen = QFont(font(size))
    chosen.setFamilies(QFontDatabase.applicationFontFamilies(number))
    return chosen


class Equations(Wrapping):
    lines: Sequence[Line] = ()

    def show_lines(self, lines: list[Line]) -> None:
        self.lines = lines
        self.setAccessibleName("; ".join(" ".join(piece.text for piece in line) for line in lines))
        self.updateGeometry()
        self.update()

    def _width_of(self, piece: Piece) -> float:
        if piece.style == "latex":
            return typeset(piece.text, SIZE, look.colours.ink).viewBoxF().width()
        caption = min(QFontMetricsF(font(10)).horizontalAdvance(piece.caption) + 2, WIDEST_CAPTION)
        return max(QFontMetricsF(maths_font(SIZE)).horizontalAdvance(piece.text), caption)

    def _laid_out(self, width: int) -> tuple[list[tuple[Piece, QPointF, float]], float]:
        """Each piece with the start of its baseline and its width; and the height of all."""
        placed, y = [], 0.0
        for line in self.lines:
            below = BELOW + CAPTION * any(piece.caption for piece in line)
            is_list = line and line[0].style != "latex" and line[-1].style != "result"
            gap = SPACE + (14 if is_list else 0)
            x, y = 2.0, y + ABOVE
            for piece in line:
                room = self._width_of(piece)
                if x + room > width - 2 and x > 24:
                    x, y = 24, y + below + ABOVE
                placed.append((piece, QPointF(x, y), room))
                x += room + gap
            y += below + 2
        return placed, y

    def heightForWidth(self, width: int) -> int:
        return round(self._laid_out(width)[1])

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = look.colours
        with smooth_painter(self) as painter:
            for piece, at, room in self._laid_out(self.width())[0]:
                if piece.style == "latex":
                    drawing = typeset(piece.text, SIZE, colours.ink)
                    box = drawing.viewBoxF()
                    drawing.render(
                        painter, QRectF(at.x(), at.y() + box.top(), box.width(), box.height())
                    )
                    continue
                if piece.style == "lit":
                    draw_box(
                        painter, QRectF(at.x() - 2, at.y() - 16, room + 4, 22), colours.tint, 4
                    )
                painter.setFont(maths_font(SIZE))
                painter.setPen(colours.accent if piece.style == "result" else colours.ink)
                spare = room - QFontMetricsF(painter.font()).horizontalAdvance(piece.text)
                painter.drawText(at + QPointF(spare / 2, 0), piece.text)
                below = QRectF(at.x() - 2, at.y() + 6, room + 4, CAPTION + 1)
                draw_note(painter, below, piece.caption, size=10)
