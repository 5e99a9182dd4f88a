"""Look inside: one example through the forward and backward pass, number by number."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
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
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, row
from labapp.ui.widgets.room import Place, Room

SECONDS_BETWEEN_FRAMES = 0.25  # while training runs; numbers cannot be read any faster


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
        left = Room(Place(self.example, 330), Place(self.pane, 240), vertical=True)
        middle = Panel("section").hold(column(self.diagram, self.detail, grow=self.diagram), 0, 0)
        parts = Room(
            Place(left, 290, "Example", least=250, folds=1),
            Place(middle, 560, least=380),
            Place(self.working, 480, least=340),
        )
        workspace = column(self.bar, parts, grow=parts)
        self._problem = label(style="muted")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Panel("section").hold(workspace, 0, 0))
        self._stack.addWidget(Panel().hold(row(STRETCH, self._problem, STRETCH)))
        self._throttle = Throttle(least=SECONDS_BETWEEN_FRAMES)
        let_panes_fill(self)

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.make_due()
        super().showEvent(event)
        self.diagram.picture.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows step, unless a field or a slider has a use for them."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.bar.move_by(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not self._stack.currentIndex():
            by = 1 if event.key() == Qt.Key.Key_Down else -1
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.stepper.choose_next_weight(by)
            else:
                self.stepper.choose_next_unit(by)
        else:
            super().keyPressEvent(event)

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
