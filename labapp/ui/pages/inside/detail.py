"""The chosen weight or bias: its numbers, and what can be done to it by hand."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QSlider

from labapp.engine.activations import ACTIVATION_LABELS
from labapp.engine.settings import Control
from labapp.teaching.explainers.explanation import number, plain_name
from labapp.teaching.filters import KERNELS
from labapp.teaching.stepper.slope_check import check_slope
from labapp.ui.drawing.painting import round_up
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Choice, NumberChoice
from labapp.ui.widgets.formula import Formulas
from labapp.ui.widgets.parts import Panel, Sentence, button, column, row, tip

NOTCHES = 200  # on either side of zero


class DetailPanel(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.title, self.symbol = Sentence("strong"), Formulas(17)
        self.symbol.setFixedWidth(56)
        self.value = NumberChoice(
            "Weight", Control(suggestions=(-2, -1, -0.5, 0, 0.5, 1, 2)), whole=False
        )
        self.value.setFixedWidth(128)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Drag the weight")
        self.slider.setRange(-NOTCHES, NOTCHES)
        self.off, self.frozen = QCheckBox("Unit off"), QCheckBox("Freeze layer")
        self.off.setToolTip(tip("It puts out 0, as if it were not there."))
        self.frozen.setToolTip(tip("Training leaves this layer's weights alone."))
        self.activation = Choice("Activation", ACTIVATION_LABELS.items())
        self.activation.setFixedWidth(104)
        self.activation.setToolTip(tip("This layer's activation"))
        self.activation.chosen.connect(
            lambda name: stepper.change_layer("Change activation", activation=name)
        )
        kernels = QMenu(self)
        for name in KERNELS:
            kernels.addAction(name, partial(stepper.set_filter, name))
        self.kernel = button(
            "Classic filter", kernels, "quiet", "Make this filter find edges, blur or sharpen"
        )
        self.figures = Sentence("small")
        self.check = button(
            "Check", self._check, "small", "Nudge this weight, and measure the slope of the loss"
        )
        self.checked = Sentence("small")
        self.checked.hide()
        switches = column(self.kernel, self.off, self.frozen, gap=0)
        for words in (self.title, self.figures):  # or a row is no higher than its buttons
            policy = words.sizePolicy()
            policy.setVerticalPolicy(QSizePolicy.Policy.Expanding)
            words.setSizePolicy(policy)
        self.hold(
            column(
                row(self.title, self.activation, gap=4, grow=self.title),
                row(self.symbol, self.value, self.slider, self.check, gap=5, grow=self.slider),
                row(self.figures, switches, grow=self.figures),
                self.checked,
                gap=3,
            ),
            9,
            5,
        )
        self._reach, self._drag = 2.0, object()
        self._checked_for: object = None
        self.value.chosen.connect(self._type)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self._end_drag)
        self.off.clicked.connect(self._switch)
        self.frozen.clicked.connect(lambda on: stepper.change_layer("Freeze layer", frozen=on))
        stepper.changed.connect(self._sync)

    def _sync(self) -> None:
        trace, focus = self.stepper.trace, self.stepper.weight_focus
        parameter = self.stepper.parameter
        here, value = self.stepper.explainer(focus.layer_id), parameter.value_in(trace.weights)
        layer = here.layer
        self.title.setText(f"{here.name}: {here.parameter_in_words(focus)}")
        self.symbol.show_formulas([here.parameter_symbol(focus)])
        self.value.show_value(float(f"{value:.6g}"))
        if not self.slider.isSliderDown():
            self._reach = max(2.0, round_up(1.25 * abs(value)))
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(NOTCHES * value / self._reach))
        self.activation.setVisible(layer.activation_kind is not None and not here.stage.part_of)
        if layer.activation_kind:
            self.activation.show_value(vars(layer)["activation"])
        switch = here.off_switch(focus)
        self.off.setVisible(switch is not None)
        if switch:
            self.off.setText(f"{switch.noun.capitalize()} off")
            self.off.setChecked(switch.place in switch.off)
        self.frozen.setText("Freeze block" if here.stage.part_of else "Freeze layer")
        self.kernel.setVisible(here.takes_classic_filter)
        self.frozen.setChecked(not layer.learns)
        figures = [f"{shown} = {number(each)}" for shown, each in here.figures(focus).items()]
        gradient = ""
        if trace.has_answer:
            slope = parameter.value_in(trace.gradients)
            gradient = f"∂L/∂{plain_name(parameter.name)} = {number(slope)}"
        self.check.setEnabled(trace.has_answer)
        self.figures.setText(f"{',  '.join(figures)}\n{gradient}")
        if self._checked_for != (trace, parameter):
            self.checked.hide()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """A splitter does not ask how high wrapped text is. That is known once it is laid out."""
        QTimer.singleShot(0, self, lambda: self.setMinimumHeight(self.heightForWidth(self.width())))

    def _type(self, value: float | str) -> None:
        self.stepper.set_parameter(
            self.stepper.parameter, float("nan") if isinstance(value, str) else value
        )

    def _slide(self, notch: int) -> None:
        parameter, value = self.stepper.parameter, round(self._reach * notch / NOTCHES, 4)
        self.stepper.set_parameter(parameter, value, (self._drag, parameter))

    def _end_drag(self) -> None:
        self._drag = object()
        self._sync()

    def _switch(self, off: bool) -> None:
        focus = self.stepper.weight_focus
        if switch := self.stepper.explainer(focus.layer_id).off_switch(focus):
            others = set(switch.off) - {switch.place}
            places = tuple(sorted(others | {switch.place} if off else others))
            self.stepper.change_layer(f"Switch {switch.noun}", off=places)

    def _check(self) -> None:
        self.stepper.document.run_ending.emit()
        self._checked_for = trace, parameter = self.stepper.trace, self.stepper.parameter
        self.checked.setText(check_slope(trace, parameter))
        self.checked.show()
        self._fit()
