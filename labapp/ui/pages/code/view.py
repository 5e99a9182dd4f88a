"""Coloured code, in which one layer's lines can be lit."""

from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QMouseEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from labapp.export.listing import Line
from labapp.ui.drawing.theme import TEXT_SIZE, look

WIDTH_PER_PIXEL, LARGEST = 66, 18  # of the font's size


class Coloured(NamedTuple):
    lines: list[Line]
    runs: list[tuple[str, str]]  # the name of a theme colour, and the text that has it


def coloured(lines: list[Line]) -> Coloured:
    """It touches no widget, so any thread can do it."""
    from pygments import token
    from pygments.lexers.python import PythonLexer

    colours = {
        token.Comment: "muted",
        token.String.Doc: "muted",
        token.String: "negative",
        token.Number: "held_out",
        token.Keyword: "positive",
        token.Operator.Word: "positive",
        token.Name.Function: "accent",
        token.Name.Class: "accent",
        token.Token: "ink",
    }
    tokens = PythonLexer(ensurenl=False).get_tokens("\n".join(line.text for line in lines))
    runs = groupby(tokens, lambda each: next(colours[kind] for kind in colours if each[0] in kind))
    return Coloured(lines, [(colour, "".join(text for _, text in run)) for colour, run in runs])


class CodeView(QPlainTextEdit):
    layer_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._code = Coloured([], [])
        self._lit: str | None = None
        self.setObjectName("code")
        self.setAccessibleName("Code")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font = QFont(["Menlo", "Consolas", "DejaVu Sans Mono", system.family()])
        font.setPixelSize(TEXT_SIZE)
        self.setFont(font)
        look.changed.connect(self._write)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen the code grows, as long as its lines still fit."""
        font = self.font()
        size = min(max(self.width() // WIDTH_PER_PIXEL, TEXT_SIZE), LARGEST)
        if size != font.pixelSize():
            font.setPixelSize(size)
            self.setFont(font)
        super().resizeEvent(event)

    def show_code(self, code: Coloured) -> None:
        self._code = code
        self._write()

    def light(self, layer_id: str | None) -> None:
        if layer_id != self._lit:
            self._lit = layer_id
            self._mark()
            self.reveal()

    def reveal(self) -> None:
        """Scrolls to the lit lines, unless some are in sight."""
        lit, bar = self._lit_lines(), self.verticalScrollBar()
        if lit and not any(0 <= number - bar.value() < bar.pageStep() for number in lit):
            bar.setValue(lit[0] - bar.pageStep() // 3)

    def _lit_lines(self) -> list[int]:
        lines = self._code.lines
        return [at for at, line in enumerate(lines) if self._lit in line.layer_ids]

    def _write(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self.clear()
        cursor, style = QTextCursor(self.document()), QTextCharFormat()
        cursor.beginEditBlock()
        for colour, text in self._code.runs:
            style.setForeground(QColor(getattr(look.colours, colour)))
            cursor.insertText(text, style)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(scrolled)
        self._mark()

    def _mark(self) -> None:
        style = QTextCharFormat()
        style.setBackground(QColor(look.colours.tint))
        style.setProperty(QTextFormat.Property.FullWidthSelection, True)
        marks = []
        for number in self._lit_lines():
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = QTextCursor(self.document().findBlockByNumber(number))
            mark.format = style
        self.setExtraSelections(marks)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        cursor, lines = self.textCursor(), self._code.lines
        if lines and not cursor.hasSelection() and (ids := lines[cursor.blockNumber()].layer_ids):
            self.layer_clicked.emit(self._lit if self._lit in ids else ids[0])
