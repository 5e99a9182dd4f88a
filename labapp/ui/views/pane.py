"""A frame around a view, from whose title another can be chosen."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QImage,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QLayout, QMenu, QSplitter, QStackedLayout, QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.ui.drawing.painting import cut_short, text_width
from labapp.ui.drawing.theme import icon
from labapp.ui.files import picture_files
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import OPAQUE, View
from labapp.ui.views.paper import printed
from labapp.ui.widgets.focus import FocusRing
from labapp.ui.widgets.parts import Line, Panel, add_switch, button, column, menu_text, row
from labapp.ui.widgets.room import Place, holders, places_of

AROUND_TITLE, ENLARGE_WIDTH = 44, 42  # the margins and the arrow; the button


class NoView(View):
    title = "No view"

    def why_empty(self, moment: Moment) -> str:
        return "None of this pane's usual views suits this data and task."


class Note(Line):
    """Where it does not fit, it loses whole phrases from its end, and never a part of a name."""

    def paintEvent(self, event: QPaintEvent) -> None:
        phrases, metrics = self.text().split(" · "), self.fontMetrics()
        while phrases and metrics.horizontalAdvance(" · ".join(phrases)) > self.width():
            phrases.pop()
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), " · ".join(phrases))


class Pane(Panel):
    enlarging = Signal(bool)

    def __init__(
        self,
        document: Document,
        preferred: Sequence[type[View]],
        groups: Sequence[Sequence[type[View]]] = (),
    ) -> None:
        """It shows the first of `preferred` that suits the data, and its menu offers `groups`."""
        super().__init__()
        self.document = document
        self._preferred, self._offered = list(preferred), groups or [preferred]
        self._views: dict[type[View], View] = {}
        self._chosen: list[type[View]] = []  # by the student, the latest first
        self._in_front: View | None = None
        self.is_enlarged = False
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.chooser = button("", self.menu, "chooser", "Choose a view, its options, or save it")
        self.chooser.setMinimumWidth(56)
        self.note = Note("muted", Qt.AlignmentFlag.AlignRight)
        self._enlarge = button("", self.toggle_size, "icon", "Fill the window, or go back")
        self._enlarge.setIcon(icon("expand"))
        self._enlarge.setAccessibleName("Fill the window")
        self._stack = QStackedLayout()
        self._switches = row(gap=0)
        heading = row(self.chooser, self.note, self._switches, self._enlarge, gap=2, grow=self.note)
        self._column = column(heading, self._stack, gap=2, grow=self._stack)
        self.hold(self._column, across=8, down=6)
        self._escape = QShortcut(QKeySequence("Esc"), self, self.toggle_size)
        self._escape.setEnabled(False)
        document.edited.connect(self._suit_the_data)
        self._suit_the_data()

    @property
    def view(self) -> View:
        """A plot is slow to make, so a pane that is out of sight waits until it is asked."""
        view = self.view_of(self._kind)
        if view is not self._in_front:
            self._in_front = view
            self._stack.setCurrentWidget(view)
            self._name(view)
        return view

    @property
    def title(self) -> str:
        return self._kind.heading(self.document.work)

    def add_controls(self, controls: QLayout) -> None:
        """Between the title and the view."""
        self._column.insertLayout(1, controls)

    def offered(self) -> list[type[View]]:
        work = self.document.work
        return [kind for group in self._offered for kind in group if kind.suits(work)]

    def reluctance(self, kind: type[View]) -> tuple[bool, ...]:
        """Least for the pane that shows this view, then the one where it belongs, then an open one."""
        return self._kind is not kind, kind not in self._preferred, not self.isVisible()

    def forget(self, kind: type[View]) -> None:
        """As if it had never been chosen."""
        self._chosen = [each for each in self._chosen if each is not kind]
        self._suit_the_data()

    def choose(self, kind: type[View]) -> None:
        self._chosen = list(dict.fromkeys([kind, *self._chosen]))
        self._suit_the_data()

    def view_of(self, kind: type[View]) -> View:
        """It is made when it is first asked for."""
        if kind not in self._views:
            self._views[kind] = kind(self.document)
            self._views[kind].setAttribute(OPAQUE)
            self._views[kind].noted.connect(self.note.setText)
            self._stack.addWidget(self._views[kind])
            if switch := self._views[kind].switch:
                self._switches.addWidget(switch)
        return self._views[kind]

    def _suit_the_data(self) -> None:
        work = self.document.work
        preferred = sorted(self._preferred, key=lambda each: not each.comes_first(work))
        suited = (each for each in self._chosen + preferred if each.suits(work))
        self._kind = next(suited, NoView)
        self.setWindowTitle(self.title)
        if self.isVisible():
            self.make_view()

    def _name(self, view: View) -> None:
        self.note.setText(view.note)
        view.setAccessibleName(self.title)
        self._fit_title()

    def make_view(self) -> None:
        self._name(self.view)

    def showEvent(self, event: QShowEvent) -> None:
        self.make_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_title()

    def _fit_title(self) -> None:
        """A narrow pane hides its buttons before it cuts the title: the menu can do the same."""
        title, room = self.title, self.width() - AROUND_TITLE
        spare = room - text_width(title, 14, bold=True) - ENLARGE_WIDTH
        self._enlarge.setVisible(spare >= 0)
        for view in self._views.values():
            if view.switch:
                view.switch.setVisible(
                    view is self._in_front and view.switch.sizeHint().width() <= spare
                )
        self.chooser.setText(menu_text(cut_short(title, room, 14, bold=True)))

    def toggle_size(self) -> None:
        self.is_enlarged = not self.is_enlarged
        self._enlarge.setIcon(icon("shrink" if self.is_enlarged else "expand"))
        self._escape.setEnabled(self.is_enlarged)
        self.enlarging.emit(self.is_enlarged)
        if self.is_enlarged:  # or the focus jumps from a hidden part to the first page's tab
            self.view.setFocus()

    def _fill_menu(self) -> None:
        for submenu in self.menu.findChildren(QMenu):
            submenu.deleteLater()
        self.menu.clear()
        work = self.document.work
        for group in self._offered:
            for kind in (each for each in group if each.suits(work)):
                is_shown = kind is self._kind
                add_switch(self.menu, kind.heading(work), is_shown, partial(self.choose, kind))
            self.menu.addSeparator()
        self.view.add_options(self.menu)
        self.menu.addSeparator()
        add_switch(self.menu, "Fill the window", self.is_enlarged, self.toggle_size)
        self.menu.addAction("Copy picture", self.copy_picture)
        self.menu.addAction("Save as PNG or SVG…", self._ask_and_save)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def picture(self) -> QImage:
        return printed(self.view, is_vector=False).standing_alone().image()

    def copy_picture(self) -> None:
        try:
            QGuiApplication.clipboard().setImage(self.picture())
            self.document.tell("Copied the picture.")
        except (LabError, Cancelled) as error:
            self.document.noticed.emit(str(error), isinstance(error, LabError))

    def save_picture(self, path: Path) -> None:
        printed(self.view, picture_files.is_vector(path)).standing_alone().save(path, self.title)

    def _ask_and_save(self) -> None:
        name = self.title.lower()
        picture_files.ask_and_save_picture(self, self.document, name, self.save_picture)


def let_panes_fill(page: QWidget, part: QWidget | None = None) -> None:
    """An enlarged pane hides everything else on its page. A `part` may join the page later."""
    hidden: list[QWidget] = []

    def fill(pane: QWidget, enlarged: bool) -> None:
        while hidden:
            hidden.pop().show()
        inside = [pane, *takewhile(lambda each: each is not page, holders(pane))]
        for room, place in places_of(pane):
            room.fill_with(place if enlarged else None)
        for part in inside if enlarged else ():
            if not isinstance(part, Place | QSplitter) and (parent := part.parentWidget()):
                siblings = (each for each in parent.children() if isinstance(each, QWidget))
                shown = (each for each in siblings if each is not part and each.isVisible())
                hidden.extend(each for each in shown if not isinstance(each, FocusRing))
        for each in hidden:
            each.hide()

    for pane in (part or page).findChildren(Pane):
        pane.enlarging.connect(partial(fill, pane))
