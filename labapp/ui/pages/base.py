"""What the window expects of a page."""

from typing import ClassVar

from labapp.ui.state.document import Document
from labapp.ui.views.base import Follower


class Page(Follower):
    """It is made when it is first shown, and does no work while another page is in front."""

    title: ClassVar[str]
    topic: ClassVar[str]  # its page in the manual

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName(self.title)
