"""Lines of working that wrap like text, each number with its name below it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QPaintEvent

from labapp.teaching.explainers.explanation import Line, Piece
from labapp.ui.drawing.painting import SMALL, draw_box, draw_note, smooth_painter, text_width
from labapp.ui.drawing.theme import font, look
from labapp.ui.widgets.formula import Wrapping, typeset

SIZE = 17
SPACE = 6
ABOVE, BELOW, CAPTION = 19, 8, 13  # pixels, from the baseline
INDENT = 14  # of a line that carries on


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

    def _measured(self, piece: Piece, most: float) -> tuple[int, float]:
        """The size of its text, which is smaller if a whole line is too short, and its width."""
        if piece.style == "latex":
            width = typeset(piece.text, SIZE, look.colours.ink).viewBoxF().width()
        else:
            width = QFontMetricsF(maths_font(SIZE)).horizontalAdvance(piece.text)
        size = SIZE if width <= most else max(SMALL, int(SIZE * most / width))
        return size, max(width * size / SIZE, min(text_width(piece.caption, SMALL) + 2, most))

    def _laid_out(self, width: float) -> tuple[list[tuple[Piece, QPointF, int, float]], float]:
        """Each piece with the start of its baseline, its size and its width; and the height of all."""
        placed, y = [], 0.0
        for line in self.lines:
            below = BELOW + CAPTION * any(piece.caption for piece in line)
            is_list = line and line[0].style != "latex" and line[-1].style != "result"
            gap = SPACE + (14 if is_list else 0)
            x, y = 2.0, y + ABOVE
            for piece in line:
                size, room = self._measured(piece, width - INDENT - 2)
                if x + room > width - 2 and x > INDENT:
                    x, y = INDENT, y + below + ABOVE
                placed.append((piece, QPointF(x, y), size, room))
                x += room + gap
            y += below + 2
        return placed, y

    def heightForWidth(self, width: int) -> int:
        return round(self._laid_out(width / self.zoom)[1] * self.zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = look.colours
        with smooth_painter(self) as painter:
            painter.scale(self.zoom, self.zoom)
            for piece, at, size, room in self._laid_out(self.width() / self.zoom)[0]:
                if piece.style == "latex":
                    drawing = typeset(piece.text, size, colours.ink)
                    box = drawing.viewBoxF()
                    drawing.render(
                        painter, QRectF(at.x(), at.y() + box.top(), box.width(), box.height())
                    )
                    continue
                if piece.style == "lit":
                    draw_box(
                        painter, QRectF(at.x() - 2, at.y() - 16, room + 4, 22), colours.tint, 4
                    )
                painter.setFont(maths_font(size))
                painter.setPen(colours.accent if piece.style == "result" else colours.ink)
                spare = room - QFontMetricsF(painter.font()).horizontalAdvance(piece.text)
                painter.drawText(at + QPointF(spare / 2, 0), piece.text)
                below = QRectF(at.x() - 2, at.y() + 6, room + 4, CAPTION + 1)
                draw_note(painter, below, piece.caption)
