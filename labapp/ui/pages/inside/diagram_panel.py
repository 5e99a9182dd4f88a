"""Whichever picture of the pass suits the network, with its parameter count below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from labapp.teaching.explainers.dense import parameter_formula
from labapp.ui.kinds.tables.diagram import is_chain_of_dense
from labapp.ui.pages.inside.lit_diagram import LitDiagram
from labapp.ui.pages.inside.lit_maps import LitMaps
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.pages.inside.unrolled import Unrolled
from labapp.ui.widgets.formula import Formulas
from labapp.ui.widgets.parts import Line, Panel, column


class DiagramPanel(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self._stack = QStackedWidget()
        self.formula, self.parameters = Formulas(14), Line("muted", Qt.AlignmentFlag.AlignHCenter)
        self.hold(column(self._stack, self.formula, self.parameters, gap=1, grow=self._stack), 8, 7)
        stepper.changed.connect(self._sync)

    @property
    def picture(self) -> QWidget:
        return self._stack.currentWidget() or self

    def _sync(self) -> None:
        trace = self.stepper.trace
        kind: type[LitDiagram | LitMaps | Unrolled] = LitMaps
        if trace.plan[0].shape.is_words:
            kind = Unrolled
        elif is_chain_of_dense(trace.work):
            kind = LitDiagram
        if not isinstance(self.picture, kind):
            picture = self._stack.findChild(kind) or kind(self.stepper)
            self._stack.addWidget(picture)
            self._stack.setCurrentWidget(picture)
        general, counted = parameter_formula(trace.plan)
        self.formula.show_formulas([general] if general else [])
        self.parameters.setText(counted)
