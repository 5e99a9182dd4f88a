"""What the window expects of a page."""

from collections.abc import Iterator
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from labapp.ui.state.document import Document
from labapp.ui.views.base import Follower
from labapp.ui.views.pane import Pane


class Page(Follower):
    """It does no work while another page is in front."""

    title: ClassVar[str]
    topic: ClassVar[str]  # its page in the manual

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName(self.title)

    def make_parts(self) -> None:
        """Those that depend on the kind of data."""

    def prepare(self) -> Iterator[None]:
        """What can be done ahead of a visit, in slices."""
        self.make_parts()
        yield
        for pane in self.findChildren(Pane):
            pane.make_view()
            yield
        for part in self.findChildren(QWidget):
            part.ensurePolished()  # applies the style sheet
        yield
