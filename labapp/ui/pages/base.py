"""What the window expects of a page."""

from typing import ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from labapp.ui.state.document import Document


class Page(QWidget):
    """It is made when it is first shown, and does no work while another page is in front."""

    title: ClassVar[str]
    topic: ClassVar[str]  # its page in the manual

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.setAccessibleName(self.title)
        document.changed.connect(self._sync_if_shown)

    def sync(self) -> None:
        """Catches up with the document. During training this is called for every frame."""

    def _sync_if_shown(self) -> None:
        if self.isVisible():
            self.sync()

    def showEvent(self, event: QShowEvent) -> None:
        self.sync()
