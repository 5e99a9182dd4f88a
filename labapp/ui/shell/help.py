"""The manual, offline."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import (
    QColor,
    QImageReader,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextTable,
)
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QTextBrowser,
    QTextEdit,
    QWidget,
)

from labapp.shipped import shipped
from labapp.teaching import manual
from labapp.ui.drawing.painting import SMALL
from labapp.ui.drawing.theme import font, look
from labapp.ui.widgets.form import search_field
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import Message, Panel, column, row
from labapp.words import counted

SHORTEST_SEARCH = 2  # letters; a symbol such as δ is enough by itself
FOLDER = shipped("resources", "manual")


class ManualText(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Manual page")
        self.setFont(font(14))
        self.setSearchPaths([str(FOLDER)])
        self.document().setDocumentMargin(10)
        self._pictures: list[QTextCursor] = []

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        page, self._pictures = self.document(), []
        editing = QTextCursor(page)
        editing.beginEditBlock()  # or the page is laid out again after every change
        for block in self._blocks():
            cursor, style = QTextCursor(block), block.blockFormat()
            if block.text() == "\N{OBJECT REPLACEMENT CHARACTER}":
                cursor.movePosition(cursor.MoveOperation.Right, cursor.MoveMode.KeepAnchor)
                self._pictures.append(cursor)
            else:
                style.setLineHeight(120, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
                style.setNonBreakableLines(False)
                if style.headingLevel():
                    style.setTopMargin(16)
                    style.setBottomMargin(4)
                cursor.setBlockFormat(style)
        for frame in page.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _style_table(frame)
        self._fit_pictures()
        editing.endEditBlock()

    def _fit_pictures(self) -> None:
        for cursor in self._pictures:
            picture = cursor.charFormat().toImageFormat()
            size = QImageReader(str(FOLDER / picture.name())).size()
            picture.setWidth(min(size.width(), self.viewport().width() - 32))
            cursor.setCharFormat(picture)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_pictures()

    def scroll_to(self, anchor: str) -> None:
        for block in self._blocks():
            if block.blockFormat().headingLevel() and manual.anchor(block.text()) == anchor:
                self.moveCursor(QTextCursor.MoveOperation.End)  # so that it arrives at the top
                self.setTextCursor(QTextCursor(block))
                return

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def light_up(self, words: str) -> None:
        marks, found = [], self.document().find(words)
        while not found.isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = found
            mark.format.setBackground(QColor(look.colours.button))
            mark.format.setForeground(QColor("white"))
            marks.append(mark)
            found = self.document().find(words, found)
        self.setExtraSelections(marks)


def _style_table(table: QTextTable) -> None:
    style = table.format()
    style.setBorderBrush(QColor(look.colours.edge))
    style.setBorder(1)
    style.setBorderCollapse(True)
    style.setBorderStyle(style.BorderStyle.BorderStyle_Solid)
    style.setCellPadding(5)
    style.setTopMargin(8)
    style.setBottomMargin(8)
    table.setFormat(style)
    for across in range(table.columns()):
        heading = table.cellAt(0, across).format()
        heading.setBackground(QColor(look.colours.well))
        table.cellAt(0, across).setFormat(heading)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Layer Lab manual")
        self.resize(980, 640)
        self._titles = manual.topics()
        self._pages = {name: with_native_keys(manual.page(name)) for name in self._titles}
        self.topic = next(iter(self._titles))
        self.search = search_field("Search the manual", clearButtonEnabled=True)
        self.found = Message("muted")
        self.list = QListWidget()
        self.list.setSpacing(3)
        self.list.setAccessibleName("Topics")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list_topics()
        self.text = ManualText()
        side = Panel().hold(column(self.search, self.found, self.list), 8, 8)
        side.setFixedWidth(220)
        self.setLayout(row(side, Panel().hold(row(self.text), 6, 4)))
        self.layout().setContentsMargins(9, 9, 9, 9)  # type: ignore[union-attr]
        self.list.currentItemChanged.connect(self._show_entry)
        self.text.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._next_match)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        look.changed.connect(self._restyle)

    def _list_topics(self) -> None:
        self._entries: dict[str, QListWidgetItem] = {}
        self._headings: list[tuple[QListWidgetItem, list[str]]] = []
        for part, titles in manual.contents().items():
            heading = QListWidgetItem(part.upper(), self.list)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(font(SMALL, bold=True))
            self._headings.append((heading, list(titles)))
            for name, title in titles.items():
                self._entries[name] = QListWidgetItem(title, self.list)
                self._entries[name].setData(Qt.ItemDataRole.UserRole, name)

    def _show_entry(self, entry: QListWidgetItem | None) -> None:
        if entry and (name := entry.data(Qt.ItemDataRole.UserRole)):
            self._show(name)

    def show_topic(self, name: str, anchor: str = "") -> None:
        self.search.clear()
        self.show()
        self.raise_()
        self.activateWindow()
        if name in self._titles:
            self._turn_to(name)
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            QTimer.singleShot(0, self, lambda: self.text.scroll_to(anchor))

    def _turn_to(self, name: str) -> None:
        self.list.setCurrentItem(self._entries[name])

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.show_topic(link.fileName().removesuffix(".md") or self.topic, link.fragment())

    def _restyle(self) -> None:
        self._show(self.topic)

    def _show(self, name: str) -> None:
        self.topic = name
        self.text.show_markdown(self._pages[name])
        self._find_first()

    def _words(self) -> str:
        words = " ".join(self.search.text().split())
        return "" if len(words) < SHORTEST_SEARCH and words.isascii() else words

    def _find_first(self) -> None:
        self.text.light_up(self._words())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self._words())

    def _search(self) -> None:
        words = self._words().casefold()
        counts = {
            name: " ".join(text.split()).casefold().count(words)
            for name, text in self._pages.items()
        }
        self._matching = [name for name, count in counts.items() if count]
        for name, title in self._titles.items():
            self._entries[name].setText(f"{title} ({counts[name]})" if words else title)
            self._entries[name].setHidden(not counts[name])
        for heading, names in self._headings:
            heading.setHidden(not any(map(counts.get, names)))
        pages = counted(len(self._matching), "page")
        found = f"On {pages}. Enter finds the next." if self._matching else "No page has that."
        self.found.setText(found if words else "")
        if self._matching and self.topic not in self._matching:
            self._turn_to(max(counts, key=counts.__getitem__))
        else:
            self._find_first()

    def _next_match(self) -> None:
        if self._words() and self._matching and not self.text.find(self._words()):
            place = self._matching.index(self.topic) + 1
            self._turn_to(self._matching[place % len(self._matching)])
            self._find_first()
