"""Rings the control that a step talks about, and greys out those that the lesson locks."""

import re
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)
from shiboken6 import isValid

from labapp.errors import LabError
from labapp.project.settings import Setting
from labapp.teaching.lessons.checks import check
from labapp.teaching.lessons.measures import WHEN_TRAINED, Measures
from labapp.teaching.lessons.outcomes import is_about_training
from labapp.teaching.lessons.settings import find_setting
from labapp.ui.drawing.painting import pen, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.stack import PageStack
from labapp.ui.running.transport import Transport
from labapp.ui.views.base import View
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.room import holders, is_within_reach, reveal
from labapp.words import plain

FOLLOW_MS, SETTLE_MS = 300, 60
VIEW = " view"  # as in "Loss surface view": a plot that the step opens
IN_PALETTE = " in the palette"
CHANGED_BY = {
    "train": "run",
    "templates": "(template|.+ layers)",
    "add a class": "classes",
}


class Target(NamedTuple):
    widget: QWidget
    rect: QRect
    is_used: bool = False  # so the ring moves on, if the step has another control
    entry: QListWidgetItem | None = None


def _names(widget: QWidget) -> tuple[str, str]:
    text = widget.text().replace("&&", "&") if isinstance(widget, QAbstractButton) else ""
    return plain(widget.accessibleName()), plain(text)


def _is_chosen(widget: QWidget) -> bool:
    """A tab or a step of Look inside. A ticked box may be waiting to be unticked."""
    return isinstance(widget, QPushButton) and widget.isChecked()


class Pointer(QWidget):
    def __init__(
        self,
        window: QWidget,
        tutor: Tutor,
        pages: PageStack,
        build: BuildPage,
        transport: Transport,
        status: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._tutor, self._document = window, tutor, tutor.document
        self._pages, self._build, self._transport, self._status = pages, build, transport, status
        self._greyed: list[QWidget] = []
        self._ringed: QWidget | None = None
        self._pressed: set[str] = set()  # at this step
        self._views_to_open: list[str] = []
        self._views_opened: list[tuple[Pane, type[View]]] = []  # for this step only
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._timer = QTimer(self, interval=FOLLOW_MS)
        self._timer.timeout.connect(self._follow)
        self._moved = QTimer(self, interval=0, singleShot=True)
        self._moved.timeout.connect(self._follow)
        self._settled = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settled.timeout.connect(self._reveal)
        tutor.moved.connect(self.lead)
        tutor.changed.connect(self._follow)
        tutor.shown.connect(self._open_the_inside_step)

    def lead(self) -> None:
        """Goes to the step's page, and brings its control into view."""
        lesson, self._pressed = self._tutor.lesson, set()
        self._build.palette_panel.limit_to(lesson.script.palette if lesson else None)
        while self._views_opened:
            pane, kind = self._views_opened.pop()
            if isValid(pane):  # a page makes new panes for another kind of data
                pane.forget(kind)
        if lesson is None:
            self._timer.stop()
            return
        step = self._tutor.step
        self._views_to_open = [words for words in step.point if words.endswith(VIEW)]
        self._pages.show_titled(step.page)
        for setting in filter(None, map(self._setting, step.point)):
            inspector = self._build.inspector
            section = inspector.layer if setting.layer_id else inspector.training
            if setting.layer_id:
                self._document.choose_layer(setting.layer_id)
            if setting.control and setting.control.advanced and not section.shows_more:
                section.more.click()
        self._settled.start()
        self._timer.start()

    def _open_the_inside_step(self) -> None:
        """After Show me, opens the part of Look inside that the step's closing text describes."""
        if isinstance(page := self._pages.page, InsidePage):
            for index, step in enumerate(page.stepper.steps):
                if step.label in self._tutor.step.point:
                    page.stepper.go_to(index)

    def _setting(self, words: str) -> Setting | None:
        try:
            return find_setting(self._document.work, words)
        except LabError:
            return None

    def _field(self, setting: Setting) -> QWidget | None:
        if setting.layer_id not in ("", self._document.layer_id):
            return None
        for form in self._pages.page.findChildren(Form):
            is_its_form = type(form.settings) is type(setting.owner) and is_within_reach(form)
            if is_its_form and setting.name in form.fields:
                return form.fields[setting.name]
        return None

    def target(self) -> Target | None:
        """The first of the step's controls that is on this page and not yet used, or the last."""
        found = {words: each for words in self._tutor.step.point if (each := self._find(words))}
        self._pressed |= {words for words, each in found.items() if _is_chosen(each.widget)}
        unused = (
            each
            for words, each in found.items()
            if not (each.is_used or words in self._pressed or self._is_set(words))
        )
        return next(unused, None) or next(reversed(found.values()), None)

    def _find(self, words: str) -> Target | None:
        if words.endswith(VIEW):
            panes = self._pages.page.findChildren(Pane)
            showing = (each for each in panes if plain(each.title + VIEW) == plain(words))
            pane = next(filter(QWidget.isVisible, showing), None)
            return Target(pane, pane.rect(), is_used=True) if pane else None
        if (setting := self._setting(words)) and (field := self._field(setting)):
            return Target(field, field.rect())
        return self._entry(words.removesuffix(IN_PALETTE)) or self._control(words)

    def _is_set(self, words: str) -> bool:
        """Whether the step checks what this control changes, and finds it as it should be."""
        subject = CHANGED_BY.get(plain(words), re.escape(plain(words.removesuffix(IN_PALETTE))))
        found = self._tutor.outcomes
        own = [each for each in found if re.match(f"{subject} ", plain(each.sentence))]
        if len(own) == 1 and f" {WHEN_TRAINED} " in own[0].sentence and self._setting(words):
            untrained = own[0].sentence.replace(f" {WHEN_TRAINED}", "")  # the rest is for Train
            with suppress(LabError):
                return check(Measures(self._document.work), untrained).passed
        if own and subject == "run":  # a finished run may be older than the settings before it
            own = [
                *found[: found.index(own[0])],
                *(e for e in found if is_about_training(e.sentence)),
            ]
        return bool(own) and all(each.passed for each in own)

    def _entry(self, words: str) -> Target | None:
        """A layer in the palette, or a sample."""
        for entries in filter(is_within_reach, self._pages.page.findChildren(QListWidget)):
            for entry in entries.findItems(words, Qt.MatchFlag.MatchFixedString):
                if entry.flags() & Qt.ItemFlag.ItemIsEnabled:
                    is_open = entry.checkState() == Qt.CheckState.Checked
                    return Target(entries.viewport(), entries.visualItemRect(entry), is_open, entry)
        return None

    def _control(self, words: str) -> Target | None:
        if plain(words) == "train":
            return Target(self._transport.train, self._transport.train.rect())
        for page, tab in self._pages.tabs.items():
            if plain(words) == plain(page.title):
                return Target(tab, tab.rect())
        named = [
            widget
            for part in (self._pages.page, self._transport, self._status)
            for widget in part.findChildren(QWidget)
            if plain(words) in _names(widget) and is_within_reach(widget)
        ]
        # A box shares its name with its label and its slider.
        best = min(named, key=lambda widget: not isinstance(widget, QLineEdit), default=None)
        return Target(best, best.rect()) if best else None

    def _open_views(self) -> None:
        """Each view that the step names is opened once, as soon as the page can offer it."""
        if not self._tutor.lesson or self._tutor.awaits_prediction:
            return
        named = list(map(plain, self._tutor.step.point))
        for words in list(self._views_to_open):
            others = set(named) - {plain(words)}
            offers = [
                (pane, kind)
                for pane in self._pages.page.findChildren(Pane)
                if is_within_reach(pane) and plain(pane.title + VIEW) not in others
                for kind in pane.offered()
                if plain(kind.heading(self._document.work) + VIEW) == plain(words)
            ]
            if offers:
                pane, kind = min(offers, key=lambda offer: offer[0].reluctance(offer[1]))
                self._views_to_open.remove(words)
                if type(pane.view) is not kind:
                    pane.choose(kind)
                    self._views_opened.append((pane, kind))
                reveal(pane)

    def _reveal(self) -> None:
        for editor in self._pages.page.findChildren(ExampleEditor):
            if is_within_reach(editor) and not editor.isVisible():
                editor.sync()  # while it is folded away, it has not made its fields
        if self._tutor.lesson and (found := self.target()):
            reveal(found.widget)
            if found.entry:
                found.entry.listWidget().scrollToItem(found.entry)
            if isinstance(page := self._pages.page, InsidePage) and found.widget in page.bar.chips:
                reveal(page.working)  # which is what a step's button changes
        self._follow()

    def _follow(self) -> None:
        tutor = self._tutor
        self._open_views()
        if tutor.document.is_training:
            self.hide()
            return
        self._grey_out()
        is_to_do = tutor.lesson and not tutor.journal.entry(tutor.index).is_done
        is_wanted = is_to_do and not tutor.awaits_prediction
        found = self.target() if is_wanted else None
        widget, rect = found[:2] if found else (None, QRect())
        if widget and widget is not self._ringed:
            self._settled.start()
            for each in (widget, *holders(widget)):
                each.installEventFilter(self)
        self._ringed = widget
        if widget and widget.visibleRegion().intersects(rect):
            corner = widget.mapTo(self._window, QPoint())
            seen = rect & widget.visibleRegion().boundingRect()
            self.setGeometry(seen.translated(corner).adjusted(-4, -4, 4, 4) & self._window.rect())
            self.show()
            self.raise_()
        else:
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The ring moves with its control, which stays in view when the window changes size."""
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize) and self._ringed:
            self._moved.start()
            if watched is self._window:
                self._settled.start()
        return False

    def _grey_out(self) -> None:
        lesson = self._tutor.lesson
        settings = filter(None, map(self._setting, lesson.script.locked if lesson else ()))
        locked = list(filter(None, map(self._field, settings)))
        for form in self._window.findChildren(Form) if self._greyed else ():
            for field in form.fields.values():
                if field in self._greyed and field not in locked:
                    field.setEnabled(True)
                    field.setToolTip("")
        for each in locked:
            each.setEnabled(False)
            each.setToolTip(tip("This lesson locks this setting."))
        self._greyed = locked

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(pen(look.colours.held_out, 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 9, 9)
