"""The Test page for a forecast."""

from PySide6.QtWidgets import QWidget

from labapp.ui.kinds.series.editor import WindowEditor
from labapp.ui.pages.test.bench import Bench
from labapp.ui.state.document import Document
from labapp.ui.views.curves import ScoreView
from labapp.ui.views.pane import Pane


class SeriesBench(Bench):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.curve = Pane(document, [ScoreView])
        self.lay_out(WindowEditor(document), self.curve)

    def details(self) -> list[QWidget]:
        return [self.curve]
