"""Rings the control that a step talks about, and greys out those that the lesson locks."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QWidget

from labapp.errors import LabError
from labapp.project.settings import Setting
from labapp.teaching.lessons.settings import find_setting
from labapp.ui.drawing.painting import pen, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.base import ExampleEditor
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.stack import PageStack
from labapp.ui.running.transport import Transport
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import tip
from labapp.ui.widgets.room import holders, is_within_reach, reveal
from labapp.words import plain

FOLLOW_MS, SETTLE_MS = 300, 60


def _names(widget: QWidget) -> tuple[str, str]:
    text = widget.text().replace("&&", "&") if isinstance(widget, QAbstractButton) else ""
    return plain(widget.accessibleName()), plain(text)


def _is_chosen(widget: QWidget) -> bool:
    return isinstance(widget, QAbstractButton) and widget.isChecked()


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
        lesson = self._tutor.lesson
        self._build.palette_panel.limit_to(lesson.script.palette if lesson else None)
        if lesson is None:
            self._timer.stop()
            return
        step = self._tutor.step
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

    def target(self) -> tuple[QWidget, QRect] | None:
        """The first of the step's controls that is on this page and not yet chosen."""
        found = filter(None, map(self._find, self._tutor.step.point))
        return min(found, key=lambda each: _is_chosen(each[0]), default=None)

    def _find(self, words: str) -> tuple[QWidget, QRect] | None:
        if (setting := self._setting(words)) and (field := self._field(setting)):
            return field, field.rect()
        layers = self._build.palette_panel.layers
        for entry in layers.findItems(
            words.removesuffix(" in the palette"), Qt.MatchFlag.MatchFixedString
        ):
            if is_within_reach(layers):
                layers.scrollToItem(entry)
                return layers.viewport(), layers.visualItemRect(entry)
        if plain(words) == "train":
            return self._transport.train, self._transport.train.rect()
        named = [
            widget
            for part in (self._pages.page, self._transport, self._status)
            for widget in part.findChildren(QWidget)
            if plain(words) in _names(widget) and is_within_reach(widget)
        ]
        # A box shares its name with its label and its slider.
        best = min(named, key=lambda widget: not isinstance(widget, QLineEdit), default=None)
        return (best, best.rect()) if best else None

    def _reveal(self) -> None:
        for editor in self._pages.page.findChildren(ExampleEditor):
            if is_within_reach(editor) and not editor.isVisible():
                editor.sync()  # while it is folded away, it has not made its fields
        if self._tutor.lesson and (found := self.target()):
            reveal(found[0])
            if isinstance(page := self._pages.page, InsidePage) and found[0] in page.bar.chips:
                reveal(page.working)  # which is what a step's button changes
        self._follow()

    def _follow(self) -> None:
        tutor = self._tutor
        if tutor.document.is_training:
            self.hide()
            return
        self._grey_out()
        is_to_do = tutor.lesson and not tutor.journal.entry(tutor.index).is_done
        is_wanted = is_to_do and not tutor.awaits_prediction
        widget, rect = (is_wanted and self.target()) or (None, QRect())
        if widget and widget is not self._ringed:
            self._settled.start()
            for each in (widget, *holders(widget)):
                each.installEventFilter(self)
        self._ringed = widget
        if widget and widget.visibleRegion().intersects(rect):
            corner = widget.mapTo(self._window, QPoint())
            self.setGeometry(rect.translated(corner).adjusted(-4, -4, 4, 4))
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
