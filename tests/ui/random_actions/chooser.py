"""A student who picks controls, menu entries, keys and texts by chance."""

import time
from collections import Counter

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QMenu,
)
from shiboken6 import isValid

from labapp.ui.lessons.marking.dialog import MarksDialog
from tests.ui.random_actions.desk import NUMBERS, ODD, SENTENCES
from tests.ui.random_actions.hands import Hands, settle
from tests.ui.random_actions.reach import Reach
from tests.ui.student import Student

KEYS = [
    *("Left", "Right", "Up", "Down", "Home", "End", "PgDown", "Tab", "Shift+Tab", "Space", "Esc"),
    *("Return", "Del", "Backspace", "F2", "[", "]", "1", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+Z"),
]
HANG_SECONDS = 60
LARGE = ("mnist", "digits", "lenet", "convolutions")  # in the titles of what loads 70,000 pictures


class Chooser(Student):
    def __init__(self, window, random, desk, note):
        super().__init__(window, None)
        self.random, self.desk, self.note = random, desk, note
        self.hands = Hands(window)
        self._tried, self.reach = Counter(), Reach()

    def tidy_up(self):
        settle()
        while popup := QApplication.activePopupWidget():
            self._use_popup(popup)
        while QApplication.activeModalWidget():
            self.wait(5)
        for each in QApplication.topLevelWidgets():
            if isinstance(each, MarksDialog) and each.isVisible() and not self.hands.dialog:
                self.hands.dialog = each
                self.explore(each)
                self.hands.dialog = None
                if isValid(each):
                    each.close()
                return self.tidy_up()
        for each in QApplication.topLevelWidgets():
            if each.isVisible() and each.parent() and each.windowType() != Qt.WindowType.ToolTip:
                each.close()
        self.window.activateWindow()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return settle()

    def explore(self, dialog):
        """Returns whether it is still open."""
        self.note(f"  in {type(dialog).__name__}")
        self.reach[f"dialog: {type(dialog).__name__}"] += 1
        ways = [self.choose, self.press_button, self.press_button, self.fill_in, self.pick_cell]
        for _ in range(self.random.randrange(7)):
            self.random.choice(ways)()
            settle()
            if self.hands.dialog is dialog:
                self.wait_while(QApplication.activeModalWidget, HANG_SECONDS)
            if not (isValid(dialog) and dialog.isVisible()):
                return False
        return True

    def wait_while(self, is_busy, seconds=1):
        end = time.perf_counter() + seconds
        while is_busy() and time.perf_counter() < end:
            self.wait(10)

    def wait(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def _any(self, *kinds, where=lambda _: True):
        """A widget that the student can see and use."""
        top, magnifier = self.hands.top, self.window.presentation.magnifier
        root = magnifier.contents if magnifier and top is self.window else top
        if top is self.window and (panels := self._side_panels()) and self.random.random() < 0.5:
            root, where = panels[0], where if QAbstractButton not in kinds else lambda _: True
        found = [
            each
            for kind in kinds
            for each in root.findChildren(kind)
            if each.isVisible() and each.isEnabled() and where(each)
        ]
        if not found:
            return None
        widget = self._favouring_the_new(found, _name)
        parent = widget
        while parent := parent.parentWidget():
            if hasattr(parent, "ensureWidgetVisible"):
                parent.ensureWidgetVisible(widget)
        self.note(f"  {_name(widget)}")
        return None if self._shuns(_name(widget)) else widget

    def _side_panels(self):
        made = vars(self.window)
        panels = [made.get("editor"), "marking" in made and made["marking"].panel]
        panels.append(self.document.is_in_lesson and made.get("lessons"))
        return [each for each in panels if each and each.isVisible()]

    def _favouring_the_new(self, things, name):
        """Or most actions would go to the few controls that are always there."""
        odds = [1 / (1 + self._tried[name(each)]) ** 2 for each in things]
        (thing,) = self.random.choices(things, odds)
        self._tried[name(thing)] += 1
        return thing

    def _shuns(self, title):
        title = title.replace("&", "").lower()
        is_large = any(word in title for word in LARGE)
        is_way_out = title.endswith(("'cancel'", "'close'"))  # or few dialogs would get anywhere
        return title == "quit" or ((is_large or is_way_out) and self.random.random() > 0.15)

    def _spot(self, widget):
        return QPoint(*(self.random.randrange(max(n, 1)) for n in widget.size().toTuple()))

    def _text(self):
        (texts,) = self.random.choices([NUMBERS, ODD, SENTENCES], [5, 4, 1])
        text = self.random.choice(texts)
        self.note(f"  types {text[:30]!r}")
        return text

    def _key(self, keys=KEYS):
        key = self.random.choice(keys)
        self.note(f"  presses {key}")
        self.hands.press(key)

    def _use_popup(self, popup):
        if isinstance(popup, QMenu):
            self._pick_from(popup)
        elif (view := popup.findChild(QAbstractItemView)) and view.model().rowCount():
            index = view.model().index(self.random.randrange(view.model().rowCount()), 0)
            self.note(f"  chooses {index.data()!r}")
            view.setCurrentIndex(index)
            self.hands.press("Return")
        if isValid(popup):
            popup.close()
        settle()

    def _pick_from(self, menu):
        if not menu.isVisible():
            menu.aboutToShow.emit()
        actions = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and a.text()]
        if actions and not self._shuns(
            (action := self._favouring_the_new(actions, QAction.text)).text()
        ):
            self.note(f"  picks {action.text()[:50]!r}")
            submenu = action.menu()
            menu.close()
            self._pick_from(submenu) if submenu else action.trigger()

    def some_file(self):
        saved = sorted((self.desk / "out").glob("*.*"))
        own = sorted(self.desk.glob("*.*")) + sorted(self.desk.glob("projects/*"))
        files = saved if saved and self.random.random() < 0.4 else own
        return self.random.choice([each for each in files if each.is_file()] or own)


def menus_of(window):
    return window.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    title = text or widget.accessibleName() or widget.parentWidget().accessibleName()
    return f"{type(widget).__name__} {title[:50]!r}"
