"""The part of a page that differs with the kind of data."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from labapp.ui.kinds import kind_of
from labapp.ui.kinds.base import Kind
from labapp.ui.pages.base import Page
from labapp.ui.views.pane import let_panes_fill

Part = TypeVar("Part", bound=QWidget)


class ByKind(QStackedWidget, Generic[Part]):
    """Each part is made when it is first needed, and is never on show with other data."""

    def __init__(self, page: Page, part_of: Callable[[Kind], type[Part]], *more: object) -> None:
        """A part is made from the page's document, and any `more` arguments."""
        super().__init__()
        self._page, self._part_of, self._arguments = page, part_of, (page.document, *more)
        self._made: dict[object, Part] = {}
        self._blank = QWidget()
        self.addWidget(self._blank)
        page.document.edited.connect(self._put_away)
        self.currentChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        """Of the part on show. Qt would also keep room for those of data that has been closed."""
        return (self.currentWidget() or self._blank).minimumSizeHint()

    def _wanted(self) -> Callable[..., Part]:
        return self._part_of(kind_of(self._page.document.project.data))

    def _put_away(self) -> None:
        shown = self.currentWidget()
        if shown and shown is not self._made.get(self._wanted()):
            for field in shown.findChildren(QLineEdit):
                field.setModified(False)  # what is half typed was meant for the other data
            if focused := shown.focusWidget():
                with QSignalBlocker(focused):  # a field that loses the focus would finish its edit
                    focused.clearFocus()
            self.setCurrentWidget(self._blank)

    def suited(self) -> Part:
        """Brings the part for the open data to the front."""
        make = self._wanted()
        if make not in self._made:
            self._made[make] = make(*self._arguments)
            self.addWidget(self._made[make])
            let_panes_fill(self._page, self._made[make])
        self.setCurrentWidget(self._made[make])
        return self._made[make]
