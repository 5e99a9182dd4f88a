"""Data: pick a sample or open a file, see how it was read, and choose how it is used."""

from PySide6.QtGui import QKeySequence, QShortcut

from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.by_kind import ByKind
from labapp.ui.pages.base import Page
from labapp.ui.pages.data.gallery import Gallery
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, row
from labapp.ui.widgets.room import Place, Room, reveal


class DataPage(Page):
    title = "Data"
    topic = "data"

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document)

        def paste() -> None:
            if not self.workspace.paste():
                files.paste()

        self.gallery = Gallery(document, files, paste)
        self._workspaces = ByKind[Workspace](self, lambda kind: kind.workspace, files)
        gallery = Place(self.gallery, 244, "Your data and samples", grows=False, aside=True)
        room = Room(gallery, Place(self._workspaces, 1095, least=800))
        self.opener = button("Open a file…", files.ask_and_open, "small")
        more = button("Choose a sample…", lambda: reveal(self.gallery), "small")
        while_folded = Panel("section").hold(row(self.opener, more, STRETCH, gap=6), 0, 0)
        self.gallery.shown.connect(while_folded.setHidden)
        self.setLayout(column(while_folded, room, gap=5, grow=room))
        QShortcut(QKeySequence.StandardKey.Paste, self, paste)

    @property
    def workspace(self) -> Workspace:
        return self._workspaces.suited()

    def make_parts(self) -> None:
        self._workspaces.suited()

    def sync(self) -> None:
        self.gallery.sync()
        self.workspace.sync()
