"""A bar that does without some of its parts when it is narrow."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from labapp.ui.widgets.parts import Panel

NARROWEST = 760


class CrowdedBar(Panel):
    def __init__(self, style: str, needs: dict[QWidget, int]) -> None:
        """Each part in `needs` shows only while the bar is at least that wide."""
        super().__init__(style)
        self._needs = needs
        self.setMinimumWidth(NARROWEST)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for part, width in self._needs.items():
            part.setVisible(self.width() >= width)
