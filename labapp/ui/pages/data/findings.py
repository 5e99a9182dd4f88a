"""The report on the data, with a button for each thing that can be put right."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt

from labapp.data.report import Finding
from labapp.ui.running.status import Dot
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, label, row, scrolling


class ReportPanel(Panel):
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
        self._area.takeWidget().deleteLater()  # one of its buttons may be what brought us here
        self._area.setWidget(Panel("contents").hold(column(*lines, STRETCH, gap=7), 0, 0))
