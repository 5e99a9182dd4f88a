"""The manual, offline."""

import re

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from labapp import __version__
from labapp.data.samples import SAMPLES
from labapp.shipped import shipped
from labapp.ui.theme import font, look
from labapp.ui.widgets.parts import Panel, column, message_box, row


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Layer Lab manual")
        self.resize(980, 640)
        contents = shipped("resources", "manual", "README.md").read_text("utf-8")
        self._topics = {
            name: title for title, name in re.findall(r"\[(.+?)\]\((.+?)\.md\)", contents)
        }
        self.list = QListWidget()
        self.list.setAccessibleName("Topics")
        self.list.addItems(list(self._topics.values()))
        self.list.setSpacing(3)
        self.list.setFixedWidth(180)
        self.text = QTextBrowser(openLinks=False)
        self.text.setFont(font(14))
        self.setLayout(column(Panel().hold(row(self.list, self.text))))
        self.list.currentRowChanged.connect(self._show)
        self.text.anchorClicked.connect(self._follow)

    def show_topic(self, name: str) -> None:
        if name in self._topics:
            self.list.setCurrentRow(list(self._topics).index(name))
        self.show()
        self.raise_()

    def _follow(self, link: QUrl) -> None:
        self.show_topic(link.fileName().removesuffix(".md"))

    def _show(self, index: int) -> None:
        path = shipped("resources", "manual", f"{list(self._topics)[index]}.md")
        self.text.setMarkdown(path.read_text("utf-8"))
        page = self.text.document()
        roomy = QTextBlockFormat()
        roomy.setLineHeight(120, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        everything = QTextCursor(page)
        everything.select(QTextCursor.SelectionType.Document)
        everything.mergeBlockFormat(roomy)
        for frame in page.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setBorderBrush(QColor(look.colours.edge))
                style.setBorder(1)
                style.setBorderCollapse(True)
                style.setBorderStyle(style.BorderStyle.BorderStyle_Solid)
                style.setCellPadding(5)
                style.setTopMargin(8)
                style.setBottomMargin(8)
                frame.setFormat(style)


def show_about(parent: QWidget) -> None:
    credits = {sample.credit: sample.name for sample in reversed(SAMPLES.values())}
    lines = [f"{name}: {credit}" for credit, name in reversed(credits.items()) if credit]
    lines.append("Inter typeface: The Inter Project Authors. SIL Open Font License 1.1.")
    lines.append("Built on Qt (PySide6), pyqtgraph and NumPy.")
    message_box(parent, f"Layer Lab {__version__}", "\n\n".join(lines)).open()
