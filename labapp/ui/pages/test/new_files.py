"""Predicts a new file or folder, and saves the answers."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.predict_dialog import PredictDialog
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import button, column, tip


class PredictButton(QWidget):
    def __init__(
        self, document: Document, text: str, help: str, ask: Callable[[], Path | None]
    ) -> None:
        super().__init__()
        self.document, self._help, self._ask = document, help, ask
        self.button = button(text, self._predict_file)
        self.setLayout(column(self.button))
        document.edited.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        can_run = self.document.work.checkpoint is not None
        self.button.setEnabled(can_run)
        self.button.setToolTip(tip(self._help if can_run else "Fix the network first."))

    def _predict_file(self) -> None:
        if source := self._ask():
            with explaining_errors(self):
                self._predict(source)

    def _predict(self, source: Path) -> None:
        dialog = PredictDialog(self, self.document, source)
        try:
            dialog.read()
            dialog.exec()
        finally:
            dialog.deleteLater()
