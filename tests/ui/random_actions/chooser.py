"""A student who picks controls, menu entries, keys and texts by chance."""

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

from tests.ui.random_actions.desk import NUMBERS, ODD, SENTENCES
from tests.ui.random_actions.hands import Hands, settle
from tests.ui.student import Student

KEYS = [
    *("Left", "Right", "Up", "Down", "Home", "End", "PgDown", "Tab", "Shift+Tab", "Space", "Esc"),
    *("Return", "Del", "Backspace", "F2", "[", "]", "1", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+Z"),
]
LARGE = ("mnist", "digits", "lenet", "convolutions")  # in the titles of what loads 70,000 pictures


class Chooser(Student):
    def __init__(self, window, random, desk, note):
        super().__init__(window, None)
        self.random, self.desk, self.note = random, desk, note
        self.hands = Hands(window)
        self._tried = Counter()

    def tidy_up(self):
        settle()
        while popup := QApplication.activePopupWidget():
            self._use_popup(popup)
        while QApplication.activeModalWidget():
            self.wait(5)
        for each in QApplication.topLevelWidgets():
            if each.isVisible() and each.parent() and each.windowType() != Qt.WindowType.ToolTip:
                each.close()
        self.window.activateWindow()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        settle()

    def wait(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def _any(self, *kinds, where=lambda _: True):
        """A widget that the student can see and use."""
        top, magnifier = self.hands.top, self.window.presentation.magnifier
        root = magnifier.contents if magnifier and top is self.window else top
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

    def _favouring_the_new(self, things, name):
        """Or most actions would go to the few controls that are always there."""
        odds = [1 / (1 + self._tried[name(each)]) ** 2 for each in things]
        (thing,) = self.random.choices(things, odds)
        self._tried[name(thing)] += 1
        return thing

    def _shuns(self, title):
        title = title.replace("&", "").lower()
        is_large = any(word in title for word in LARGE)
        return title == "quit" or (is_large and self.random.random() > 0.15)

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
        own = sorted(self.desk.glob("*.*"))
        files = saved if saved and self.random.random() < 0.4 else own
        return self.random.choice([each for each in files if each.is_file()] or own)


def _name(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    title = text or widget.accessibleName() or widget.parentWidget().accessibleName()
    return f"{type(widget).__name__} {title[:50]!r}"
