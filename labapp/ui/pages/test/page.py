"""Test: how good the network is, where it goes wrong, and what it says about something new."""

from PySide6.QtCore import Qt

from labapp.ui.kinds.by_kind import ByKind
from labapp.ui.pages.base import Page
from labapp.ui.pages.test.bench import Bench
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import column


class TestPage(Page):
    title = "Test"
    topic = "test"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._benches = ByKind[Bench](self, lambda kind: kind.bench)
        self.setLayout(column(self._benches))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or a plot's title would get the focus

    @property
    def bench(self) -> Bench:
        return self._benches.suited()

    def make_parts(self) -> None:
        self._benches.suited()

    def sync(self) -> None:
        self.bench.sync()
