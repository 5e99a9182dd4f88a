"""Data: pick a sample or open a file, see how it was read, and choose how it is used."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from labapp.ui.document import Document
from labapp.ui.file_commands import FileCommands
from labapp.ui.pages.base import Page
from labapp.ui.pages.data.by_hand import ByHandWorkspace
from labapp.ui.pages.data.gallery import Gallery
from labapp.ui.pages.data.table_workspace import TableWorkspace
from labapp.ui.views.pane import let_panes_fill
from labapp.ui.widgets.parts import column, splitter


class DataPage(Page):
    title = "Data"
    topic = "data"

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document)
        self.gallery = Gallery(document, files)
        self.workspace = TableWorkspace(document, files)
        self.by_hand = ByHandWorkspace(document)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.workspace)
        self._stack.addWidget(self.by_hand)
        self.setLayout(column(splitter((self.gallery, 244), (self._stack, 1095), grow=1)))
        QShortcut(QKeySequence.StandardKey.Paste, self, files.paste_table)
        let_panes_fill(self)

    def sync(self) -> None:
        self.gallery.sync()
        shown = self.by_hand if self.document.work.tabular.choice.by_hand else self.workspace
        self._stack.setCurrentWidget(shown)
        shown.sync()
