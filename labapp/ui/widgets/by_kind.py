"""The part of a page that differs with the kind of data."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from labapp.data.tables.choice import TableChoice
from labapp.ui.pages.base import Page
from labapp.ui.views.pane import let_panes_fill

Part = TypeVar("Part", bound=QWidget)


class ByKind(QStackedWidget, Generic[Part]):
    """Each part is made when it is first needed, and is never on show with other data."""

    def __init__(self, page: Page, makers: Mapping[str, Callable[[], Part]]) -> None:
        super().__init__()
        self._page, self._makers = page, makers
        self._made: dict[str, Part] = {}
        self._blank = QWidget()
        self.addWidget(self._blank)
        page.document.edited.connect(self._put_away)

    def _kind(self) -> str:
        choice = self._page.document.project.data
        is_typed = isinstance(choice, TableChoice) and choice.by_hand is not None
        return "typed" if is_typed and "typed" in self._makers else choice.kind

    def _put_away(self) -> None:
        shown = self.currentWidget()
        if shown and shown is not self._made.get(self._kind()):
            for field in shown.findChildren(QLineEdit):
                field.setModified(False)  # what is half typed was meant for the other data
            if focused := shown.focusWidget():
                with QSignalBlocker(focused):  # a field that loses the focus would finish its edit
                    focused.clearFocus()
            self.setCurrentWidget(self._blank)

    def suited(self) -> Part:
        """Brings the part for the open data to the front."""
        kind = self._kind()
        if kind not in self._made:
            self._made[kind] = self._makers[kind]()
            self.addWidget(self._made[kind])
            let_panes_fill(self._page, self._made[kind])
        self.setCurrentWidget(self._made[kind])
        return self._made[kind]
