"""The Data page for any data that has examples: all of them, the chosen one, choices and a report."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset, Example
from labapp.data.kinds import findings
from labapp.data.report import Finding
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.pages.data.split import SplitSection
from labapp.ui.running.status import Dot
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.parts import (
    STRETCH,
    Panel,
    button,
    column,
    label,
    row,
    rule,
    scrolling,
)
from labapp.ui.widgets.room import Place, Room

HEIGHT = 622  # that the panes of a column share at first
Sized = tuple[QWidget, int]  # with its first size


class ReportPanel(Panel):
    """The report on the data, with a button for each thing that can be put right."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.findings: list[Finding] = []
        self._area = scrolling(column())
        self._watcher = Watcher(self)
        self.hold(column(label("Report", "heading"), self._area, gap=6), down=9)
        self.setMinimumWidth(200)

    def ask(self, report: Callable[[], list[Finding]]) -> None:
        self._show([Finding("Looking the data over…")])
        self._watcher.ask(report, self._show)

    def _show(self, findings: list[Finding]) -> None:
        self.findings = findings
        lines = []
        for finding in findings:
            dot, words = Dot(), column(label(finding.text, "small", wrap=True), gap=0)
            dot.tone = "warning" if finding.is_warning else "edge"
            if finding.fixed:
                fix = partial(self.document.edit_data, finding.fix_label, finding.fixed)
                words.addWidget(
                    button(finding.fix_label, fix, "link"), alignment=Qt.AlignmentFlag.AlignLeft
                )
            bullet = column(dot, STRETCH)
            bullet.setContentsMargins(0, 3, 0, 0)
            lines.append(row(bullet, words, gap=7, grow=words))
        self._area.takeWidget().deleteLater()  # a click on one of its buttons may be under way
        self._area.setWidget(Panel("contents").hold(column(*lines, STRETCH, gap=7), 0, 0))


class SourceWorkspace(Workspace):
    least_height = 200  # of the part that shows all the examples

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.split, self.report = SplitSection(document), ReportPanel(document)
        self._dataset: Dataset | None = None
        self._example: Example | None = None
        self._is_stale = True
        document.edited.connect(self._mark_stale)

    def lay_out(self, top: Sized, *below: Sized, choices: QLayout, height: int = 440) -> None:
        """The `choices` go on the right, above the split's, in a panel of this `height`."""
        area = scrolling(column(choices, rule(), self.split, STRETCH), 12, 9)
        side = Panel().hold(column(area), 1, 1)
        side.setMinimumWidth(264)
        places = [Place(*each, least=340, folds=n) for n, each in enumerate(below, 1)]
        title = " · ".join(each.part.windowTitle() for each in places)
        details = Place(Room(*places, tabs=True), HEIGHT - top[1], title, least=220, folds=2)
        middle = Room(
            Place(*top, "All the examples", least=self.least_height, folds=1),
            details,
            vertical=True,
        )
        report = Place(self.report, HEIGHT - height, least=120)
        right = Room(Place(side, height, least=260, grows=False), report, vertical=True)
        beside = Place(
            right, 272, "Choices and report", least=264, folds=2, grows=False, aside=True
        )
        self.setLayout(column(Room(Place(middle, 814, "The data", least=480, folds=1), beside)))

    def show_choices(self) -> None:
        """Called after every edit, as even a refused one leaves a control with the wrong value."""

    def show_data(self) -> None:
        """Called when the dataset has changed."""

    def show_example(self, example: Example) -> None:
        """Called when the dataset or the chosen example has changed."""

    def edit(self, choice: DataChoice, title: str) -> None:
        self.document.edit_data(f"Change {title}", choice)

    def _mark_stale(self) -> None:
        self._is_stale = True

    def sync(self) -> None:
        dataset, example = self.dataset, self.document.example
        if self._is_stale:
            self._is_stale = False
            self.show_choices()
        if is_new := dataset is not self._dataset:
            self._dataset = dataset
            self.show_data()
            self.report.ask(partial(findings, dataset))
        if is_new or example is not self._example:
            self._example = example
            self.show_example(example)
