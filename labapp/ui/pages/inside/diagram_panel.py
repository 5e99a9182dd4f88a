"""Whichever picture of the pass suits the network, with its parameter count below."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from labapp.teaching.explainers.dense import parameter_formula
from labapp.ui.kinds.tables.wiring import has_diagram
from labapp.ui.pages.inside.lit_diagram import LitDiagram
from labapp.ui.pages.inside.lit_maps import LitMaps
from labapp.ui.pages.inside.picture import PassPicture
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.pages.inside.unrolled import Unrolled
from labapp.ui.widgets.formula import Formulas, zoom_for
from labapp.ui.widgets.parts import Panel, Sentence, column

AROUND = QSize(14, 12)  # the margins


class DiagramPanel(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self._stack = QStackedWidget()
        self.formula, self.parameters = Formulas(14), Sentence("muted")
        self.parameters.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.hold(column(self._stack, self.formula, self.parameters, gap=1, grow=self._stack), 6, 5)
        stepper.changed.connect(self._sync)

    @property
    def picture(self) -> QWidget:
        return self._stack.currentWidget() or self

    def needs(self) -> QSize:
        return AROUND + (self.picture.needs() if isinstance(self.picture, PassPicture) else AROUND)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The count of parameters gives way to the picture: first its formula, then its sum."""
        spare = self.height() - self.needs().height()
        self.parameters.setVisible(spare > 40)
        self.formula.setVisible(spare > 90)
        self.formula.set_zoom(zoom_for(self.size(), QSize(560, 500)))

    def _sync(self) -> None:
        trace = self.stepper.trace
        kind: type[LitDiagram | LitMaps | Unrolled] = LitMaps
        if trace.plan[0].shape.is_sequence:
            kind = Unrolled
        elif has_diagram(trace.work):
            kind = LitDiagram
        if not isinstance(self.picture, kind):
            picture = self._stack.findChild(kind) or kind(self.stepper)
            self._stack.addWidget(picture)
            self._stack.setCurrentWidget(picture)
        general, counted = parameter_formula(trace.plan)
        self.formula.show_formulas([general] if general else [])
        self.parameters.setText(counted)
        self._fit()
