"""The main window. It only wires the parts together."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSettings, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu

from labapp.project.work import Work
from labapp.teaching.manual import REFERENCE, anchor
from labapp.ui.drawing.theme import look
from labapp.ui.files.autosave import Autosave
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.files.recovery import offer_recovery
from labapp.ui.files.weights_offer import WeightsOffer
from labapp.ui.pages.base import Page
from labapp.ui.pages.build import BuildPage
from labapp.ui.pages.code.page import CodePage
from labapp.ui.pages.compare.page import ComparePage
from labapp.ui.pages.data.page import DataPage
from labapp.ui.pages.inside import InsidePage
from labapp.ui.pages.stack import PageStack
from labapp.ui.pages.test.page import TestPage
from labapp.ui.running.runner import Runner
from labapp.ui.running.status import StatusLine
from labapp.ui.running.transport import Transport
from labapp.ui.shell import menus
from labapp.ui.shell.about import show_about
from labapp.ui.shell.help import Manual
from labapp.ui.shell.presentation import Presentation
from labapp.ui.shell.teaching import TeachingWindow
from labapp.ui.shell.warm_up import WarmUp
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.focus import Ground
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import (
    GAP,
    STRETCH,
    CrowdedBar,
    button,
    column,
    focused_widget,
    label,
    row,
)

USUAL_SIZE, SMALLEST_SIZE = QSize(1366, 768), QSize(800, 520)
FRAME = QSize(20, 60)  # the most that a title bar and borders take


class MainWindow(TeachingWindow):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self.document = document = Document(work)
        document.setParent(self)
        self.runner = Runner(document)
        self.files = FileCommands(document, self)
        self.autosave = Autosave(document)
        self.weights = WeightsOffer(document, self)
        self.transport = Transport(self.runner)
        self.status = StatusLine(self.runner)
        self.build = BuildPage(document)
        self.pages: dict[type[Page], Callable[[], Page]] = {
            DataPage: lambda: DataPage(document, self.files),
            BuildPage: lambda: self.build,
            InsidePage: lambda: InsidePage(document),
            TestPage: lambda: TestPage(document),
            ComparePage: lambda: ComparePage(document),
            CodePage: lambda: CodePage(document),
        }

        self._stack = PageStack(self.pages)
        self.warm_up = WarmUp(self._stack, document)
        self.tabs, self.show_page = list(self._stack.tabs.values()), self._stack.show_page
        self.lessons_button = button(
            "Lessons", self.toggle_lessons, help=with_native_keys("Guided lessons (Ctrl+L)")
        )
        self.lessons_button.setCheckable(True)
        self.lessons_button.setFixedHeight(32)
        brand = label("Layer Lab", "brand")
        brand.setContentsMargins(0, 0, 12, 0)
        self.menu_button = button("Menu", QMenu(self))  # presentation mode has no menu bar
        self.menu_button.setFixedHeight(32)
        self.menu_button.hide()
        look.presenting.connect(self.menu_button.setVisible)
        transport = self.transport
        buttons = transport, self.lessons_button, self.menu_button
        optional = brand, transport.pace_title, transport.pace, transport.epoch, transport.step
        header = CrowdedBar("header", *optional, self.lessons_button).hold(
            row(brand, *self.tabs, STRETCH, *buttons, gap=4), 16, 0
        )
        self._workspace = row(self._stack, grow=self._stack)
        body = column(self.weights, self._workspace, self.status, grow=self._workspace)
        body.setContentsMargins(GAP, 0, GAP, GAP)
        self._ground = Ground().hold(column(header, body, grow=body), 0, 0)
        self.setCentralWidget(self._ground)

        self.presentation = Presentation(self)
        self._add_menus()
        self.setAcceptDrops(True)
        self.resize(USUAL_SIZE)
        self.setMinimumSize(SMALLEST_SIZE)  # pages fold to fit, so none may make it grow
        self.files.page_put_away = self._stack.put_away
        self.files.data_opened.connect(partial(self.show_page, DataPage))
        self.files.network_kept.connect(partial(self.show_page, BuildPage))
        self.files.example_opened.connect(self._stack.show_titled)
        self.files.lesson_opened.connect(self._open_lesson)
        self.runner.changed.connect(self._watch_training)
        document.changed.connect(self._update_title)
        document.runs.changed.connect(self._update_title)
        self._update_title()
        self.show_page(BuildPage)
        look.style(self)
        self.build.canvas.setFocus()

    def _add_menus(self) -> None:
        bar, presentation = self.menuBar(), self.presentation
        menus.add_file_menu(
            bar,
            self.files,
            self.build.canvas.commands.save_picture,
            save=lambda: self.editor.save() if self.is_writing else self.files.save(),
            save_as=lambda: self.editor.save(True) if self.is_writing else self.files.save_as(),
            write_lesson=lambda: self.editor.write(),
            recover=partial(self.offer_recovery, was_asked_for=True),
            write_report=self.write_report,
            make_worksheets=self.make_worksheets,
            mark_hand_ins=lambda: self.marking.ask_and_mark(),
            weights=self.weights,
        )
        menus.add_edit_menu(bar, self.build)
        menus.add_view_menu(bar, self._stack, self.build, self.enlarge_pane, presentation.toggle)
        menus.add_run_menu(bar, self.transport, self.status.rewind.slider)
        help = bar.addMenu("&Help")
        menus.add(help, "&Manual", self.show_manual, "F1")
        menus.add(help, "&Glossary", lambda: self.manual.show_topic("glossary"))
        menus.add(help, "&Keys", lambda: self.manual.show_topic("keys"))
        menus.add(help, "&Lessons", self.toggle_lessons, "Ctrl+L")
        menus.add(help, "&About Layer Lab", partial(show_about, self))
        self.menu_button.menu().addActions(bar.actions())

    @property
    def page(self) -> Page:
        return self._stack.page

    def show_as_last_time(self) -> None:
        """Maximised, if its size does not fit on this screen."""
        if isinstance(geometry := QSettings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        room = self.screen().availableSize() - FRAME
        if self.size().boundedTo(room) != self.size():
            self.resize(self.size().boundedTo(room))
            self.showMaximized()
        self.show()

    def offer_recovery(self, was_asked_for: bool = False) -> None:
        from labapp.ui.lessons.editor.keeping import kept_drafts

        lessons = [each for each in kept_drafts() if was_asked_for or each.was_left_by_a_crash]
        offer_recovery(self, self.files, self.autosave, was_asked_for and not lessons)
        if lessons:
            self.editor.opening.offer_recovery(lessons[0])

    def _watch_training(self) -> None:
        """Leaves the Data page when training starts, since it shows nothing of the run."""
        if self.runner.is_running and isinstance(self.page, DataPage):
            self.show_page(BuildPage)

    def enlarge_pane(self) -> None:
        """The one that has the focus, or else the first on the page."""
        focused = focused_widget()
        panes = [pane for pane in self.page.findChildren(Pane) if pane.isVisible()]
        chosen = [pane for pane in panes if focused and pane.isAncestorOf(focused)] or panes
        if chosen:
            chosen[0].chooser.setFocus()
            chosen[0].toggle_size()

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    def show_manual(self) -> None:
        focused, build, id = focused_widget() or self, self.build, self.document.layer_id
        about_a_card = focused is build.canvas or build.inspector.layer.isAncestorOf(focused)
        if self.lessons_button.isChecked() and self.lessons.isAncestorOf(focused):
            self.manual.show_topic("lessons")
        elif self.is_writing and self.editor.isAncestorOf(focused):
            self.manual.show_topic("writing-lessons")
        elif self.page is self.build and id and about_a_card:
            self.manual.show_topic(REFERENCE, anchor(self.document.project.graph.layers[id].title))
        else:
            self.manual.show_topic(self.page.topic)

    def _update_title(self) -> None:
        path = self.document.path
        record = self.document.journal.record
        owner = f" – {record.student}" if record.lesson and record.student else ""
        is_modified = self.document.is_modified
        if self.is_writing:
            path, is_modified = self.editor.writer.path, self.editor.writer.is_modified
        self.setWindowTitle(f"{path.name if path else 'Untitled'}[*]{owner} – Layer Lab")
        if is_modified != self.isWindowModified():  # setting it each frame is slow
            self.setWindowModified(is_modified)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            event.acceptProposedAction()
            # The program that the file came from is frozen until this returns.
            QTimer.singleShot(0, self, partial(self._open_dropped, paths))

    def _open_dropped(self, paths: list[Path]) -> None:
        if not self.marking.takes(paths):
            self.files.open(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        if (not self.is_writing or self.editor.may_close()) and self.files.may_discard():
            QSettings().setValue("geometry", self.presentation.usual_geometry())
            self.presentation.leave()
            self.autosave.close()
            self.hide()  # at once, since a job may take a moment to reach its next pause point
            self.runner.shut_down()
            event.accept()
        else:
            event.ignore()


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
