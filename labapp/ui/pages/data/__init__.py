"""Data: pick a sample or open a file, see how it was read, and choose how it is used."""

from PySide6.QtGui import QKeySequence, QShortcut

from labapp.ui.document import Document
from labapp.ui.file_commands import FileCommands
from labapp.ui.pages.base import Page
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
        self.setLayout(column(splitter((self.gallery, 244), (self.workspace, 1095), grow=1)))
        QShortcut(QKeySequence.StandardKey.Paste, self, files.paste_table)
        let_panes_fill(self)

    def sync(self) -> None:
        self.gallery.sync()
        self.workspace.sync()
