"""A few sentences of Markdown with typeset maths. It loads nothing from anywhere."""

from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QTextEdit

from labapp.teaching.lessons.markup import rewritten
from labapp.ui.drawing.painting import drawn_pixmap
from labapp.ui.drawing.theme import look
from labapp.ui.widgets.formula import typeset

PLACEHOLDER = "\ue000"
SHARPNESS = 3


class _Page(QTextDocument):
    def loadResource(self, type: int, name: QUrl | str) -> Any:
        return QImage(1, 1, QImage.Format.Format_ARGB32)  # or Qt would open whatever file is named


class Prose(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setObjectName("prose")
        self.setDocument(_Page(self))
        self.document().setDocumentMargin(0)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._text = ""
        look.changed.connect(self._lay_out)

    def show_text(self, text: str) -> None:
        self.setVisible(bool(text))
        if text != self._text:
            self._text = text
            self._lay_out()

    def _lay_out(self) -> None:
        page, text = self.document(), self._text.replace(PLACEHOLDER, "")
        plain = (
            QTextDocument.MarkdownFeature.MarkdownDialectGitHub
            | QTextDocument.MarkdownFeature.MarkdownNoHTML
        )
        page.setDefaultFont(self.font())
        formulas: list[str] = []

        def set_aside(latex: str) -> str:
            formulas.append(latex)
            return PLACEHOLDER

        page.setMarkdown(rewritten(text, str, set_aside), plain)
        for number, latex in enumerate(formulas):
            self._insert(page.find(PLACEHOLDER), latex, QUrl(f"maths:{number}"))
        roomy, everything = QTextBlockFormat(), QTextCursor(page)
        roomy.setLineHeight(
            1.45 * self.font().pixelSize(), QTextBlockFormat.LineHeightTypes.MinimumHeight.value
        )
        roomy.setBottomMargin(5)
        everything.select(QTextCursor.SelectionType.Document)
        everything.mergeBlockFormat(roomy)
        self._fit()

    def _insert(self, cursor: QTextCursor, latex: str, name: QUrl) -> None:
        try:
            drawing = typeset(latex, self.font().pixelSize() + 2, look.colours.ink)
        except Exception:  # a lesson's LaTeX can be wrong in more ways than the typesetter names
            cursor.insertText(latex)
            return
        box, middle = drawing.viewBoxF(), -0.3 * self.font().pixelSize()
        half = max(middle - box.top(), box.bottom() - middle)  # centred, it sits on the baseline
        shrink = min(1, (self.width() - 4) / max(box.width(), 1))
        whole = QSize(round(box.width()), round(2 * half))
        place = QRectF(0, half - middle + box.top(), box.width(), box.height())
        image = drawn_pixmap(whole, lambda painter: drawing.render(painter, place), SHARPNESS)
        size = QSize(round(box.width() * shrink), round(2 * half * shrink))
        sharp = image.scaled(
            size * self.devicePixelRatioF(), mode=Qt.TransformationMode.SmoothTransformation
        )
        self.document().addResource(QTextDocument.ResourceType.ImageResource, name, sharp)
        placed = QTextImageFormat()
        placed.setName(name.toString())
        placed.setWidth(size.width())
        placed.setHeight(size.height())
        placed.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        cursor.insertImage(placed)

    def _fit(self) -> None:
        self.document().setTextWidth(self.width())
        self.setFixedHeight(round(self.document().size().height()) + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._lay_out()
