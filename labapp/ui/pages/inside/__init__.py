"""Look inside: one example through the forward and backward pass, number by number."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedLayout

from labapp.throttle import Throttle
from labapp.ui.kinds import OWN_VIEWS
from labapp.ui.pages.base import Page
from labapp.ui.pages.inside.detail import DetailPanel
from labapp.ui.pages.inside.diagram_panel import DiagramPanel
from labapp.ui.pages.inside.example import ExamplePanel
from labapp.ui.pages.inside.step_bar import StepBar
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.pages.inside.working import WorkingPanel
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane, let_panes_fill
from labapp.ui.widgets.parts import GAP, STRETCH, Panel, column, label, row
from labapp.ui.widgets.room import STRIP, Place, Room

SECONDS_BETWEEN_FRAMES = 0.25  # while training runs; numbers cannot be read any faster
LEAST_EXAMPLE, LEAST_WORKING = 236, 332  # pixels


class InsidePage(Page):
    title = "Look inside"
    topic = "look-inside"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.stepper = stepper = Stepper(document)
        self.bar, self.example = StepBar(stepper), ExamplePanel(self, stepper)
        self.diagram, self.working = DiagramPanel(stepper), WorkingPanel(stepper)
        self.detail = DetailPanel(stepper)
        self.pane = Pane(document, OWN_VIEWS.inside)
        self._editor = Place(self.example, 250, least=160)
        left = Room(self._editor, Place(self.pane, 230, least=160, folds=1), vertical=True)
        self._picture = Place(self.diagram, 400)
        weight = Place(self.detail, 110, "Change a weight", least=110, folds=1, grows=False)
        self._middle = Room(self._picture, weight, vertical=True)
        self._left, self._beside = Place(left, 280, "Example", folds=2), Place(self._middle, 600)
        self._parts = Room(
            self._left,
            self._beside,
            Place(self.working, 470, "Working", least=LEAST_WORKING, folds=1),
        )
        workspace = column(self.bar, self._parts, gap=6, grow=self._parts)
        self._problem = label(style="muted")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Panel("section").hold(workspace, 0, 0))
        self._stack.addWidget(Panel().hold(row(STRETCH, self._problem, STRETCH)))
        self._throttle = Throttle(least=SECONDS_BETWEEN_FRAMES)
        let_panes_fill(self)
        stepper.changed.connect(self._make_room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """The example and the weight editor fold for a picture that needs it. The working stays."""
        needs = self.diagram.needs()
        self.pane.setVisible(self.pane.is_enlarged or bool(self.pane.offered()))
        self._editor.grows = not (self.stepper.steps and self.example.editor.is_short)
        width = min(max(needs.width(), 350), self.width() - LEAST_WORKING - STRIP - 3 * GAP)
        least = {
            self._left: max(LEAST_EXAMPLE, self.example.minimumSizeHint().width()),
            self._beside: width,
            self._picture: needs.height(),
        }
        if any(place.least != least[place] for place in least) and not self.pane.is_enlarged:
            for place in least:
                place.least = least[place]
            for room in self.findChildren(Room):
                room.fill_with(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.make_due()
        super().showEvent(event)
        self.diagram.picture.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows step, unless a field or a slider has a use for them."""
        if self._stack.currentIndex():  # the network cannot run
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.bar.move_by(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            by = 1 if event.key() == Qt.Key.Key_Down else -1
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.stepper.choose_next_weight(by)
            else:
                self.stepper.choose_next_unit(by)
        else:
            super().keyPressEvent(event)

    def make_parts(self) -> None:
        self.example.editors.suited()

    def sync(self) -> None:
        if self.document.is_training and not self._throttle.is_due:
            return
        self._throttle.begin()
        problem = self.document.work.analysis.obstacle
        self._stack.setCurrentIndex(int(problem is not None))
        if problem:
            self._problem.setText(f"The network cannot run yet. {problem.message}")
        else:
            self.stepper.sync()
