"""The window's pages and their tabs. A page is made when it is first shown, or prepared."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from labapp.ui.pages.base import Page
from labapp.ui.state.jobs import drawing_first
from labapp.ui.widgets.parts import button

SomePage = TypeVar("SomePage", bound=Page)


class PageStack(QStackedWidget):
    page: Page  # from the first `show_page` on

    def __init__(self, makers: Mapping[type[Page], Callable[[], Page]]) -> None:
        super().__init__()
        self._makers, self._made = makers, dict[type[Page], Page]()
        self.tabs = {
            kind: button(kind.title, partial(self.show_page, kind), "tab") for kind in makers
        }
        for tab in self.tabs.values():
            tab.setCheckable(True)
            tab.setFixedHeight(47)
        self._blank = QWidget()
        self.addWidget(self._blank)

    def show_page(self, kind: type[SomePage]) -> SomePage:
        with drawing_first():  # a page takes thousands of calls, and a job would slow each one
            page = self.page = self._page_of(kind)
            assert isinstance(page, kind)
            self.setCurrentWidget(page)
            for each, tab in self.tabs.items():
                tab.setChecked(each is kind)
        return page

    @contextmanager
    def put_away(self) -> Iterator[None]:
        """For a change that leads to another page: the one that is left need not follow it."""
        self.setCurrentWidget(self._blank)
        try:
            yield
        finally:
            self.setCurrentWidget(self.page)

    def _page_of(self, kind: type[Page]) -> Page:
        if kind not in self._made:
            self._made[kind] = self._makers[kind]()
            self.addWidget(self._made[kind])
        return self._made[kind]

    def prepare(self) -> Iterator[None]:
        """Does the slow part of each page's first visit. It yields between slices of the work."""
        for kind in self._makers:
            if kind not in self._made:
                self._page_of(kind)
                yield
            if (page := self._made[kind]) is not self.page:
                yield from page.prepare()

    def show_titled(self, title: str | None) -> None:
        for kind in self.tabs:
            if kind.title == title:
                self.show_page(kind)
