"""The chosen weight or bias: its numbers, and what can be done to it by hand."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QSlider

from labapp.engine.activations import ACTIVATION_LABELS
from labapp.engine.layers import Convolution, Dense
from labapp.engine.settings import Control
from labapp.teaching.classic_filters import KERNELS
from labapp.teaching.stepper.explanation import number
from labapp.teaching.stepper.grids import names
from labapp.teaching.stepper.notation import parameter_symbol
from labapp.teaching.stepper.slope_check import check_slope
from labapp.teaching.stepper.unit_in_time import UnitInTime
from labapp.teaching.stepper.worked import Focus, Worked, units_off
from labapp.teaching.stepper.worked_sentence import GateFocus, RowFocus, WorkedSentence
from labapp.ui.drawing.painting import round_up
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Choice, NumberChoice
from labapp.ui.widgets.formula import Formulas
from labapp.ui.widgets.parts import Line, Panel, button, column, label, row, tip

GREEK = {"gamma": "γ", "beta": "β", "b_U": "b′"}
NOTCHES = 200  # on either side of zero


class DetailPanel(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.title, self.symbol = Line("strong"), Formulas(17)
        self.symbol.setFixedWidth(72)
        self.value = NumberChoice(
            "Weight", Control(suggestions=(-2, -1, -0.5, 0, 0.5, 1, 2)), whole=False
        )
        self.value.setFixedWidth(122)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Drag the weight")
        self.slider.setRange(-NOTCHES, NOTCHES)
        self.off, self.frozen = QCheckBox("Unit off"), QCheckBox("Freeze layer")
        self.off.setToolTip(tip("The unit puts out 0, as if it were not there."))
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
        self.figures = Line("small")
        self.check = button(
            "Check", self._check, "small", "Nudge this weight, and measure the slope of the loss"
        )
        self.checked = label(style="small", wrap=True)
        self.checked.hide()
        self.hold(
            column(
                row(self.title, self.kernel, self.off, self.frozen, grow=self.title),
                row(
                    self.symbol,
                    self.value,
                    self.slider,
                    self.check,
                    grow=self.slider,
                ),
                row(self.figures, self.activation, grow=self.figures),
                self.checked,
                gap=5,
            ),
            down=8,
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
        worked, focus = self.stepper.worked, self.stepper.parameter
        assert worked is not None
        id, unit, value = focus.layer_id, focus.unit, focus.of(worked.weights)
        layer, name = worked.stage(id).layer, focus.name_in(worked.weights)
        self.title.setText(f"{worked.work.analysis.names[id]}: {_in_words(worked, focus)}")
        self.symbol.show_formulas([parameter_symbol(worked, focus)])
        self.value.show_value(float(f"{value:.6g}"))
        if not self.slider.isSliderDown():
            self._reach = max(2.0, round_up(1.25 * abs(value)))
            self.slider.blockSignals(True)
            self.slider.setValue(round(NOTCHES * value / self._reach))
            self.slider.blockSignals(False)
        self.activation.setVisible(isinstance(layer, Dense | Convolution))
        if isinstance(layer, Dense | Convolution):
            self.activation.show_value(layer.activation)
        self.off.setVisible(isinstance(layer, Dense))
        self.off.setChecked(unit in units_off(layer))
        self.kernel.setVisible(isinstance(layer, Convolution) and layer.size >= 3)
        self.frozen.setChecked(not layer.learns)
        figures = [f"{shown} = {number(each)}" for shown, each in _figures(worked, focus).items()]
        gradient = ""
        if worked.has_answer:
            gradient = f"∂L/∂{GREEK.get(name, name)} = {number(focus.of(worked.gradients))}"
        self.check.setEnabled(worked.has_answer)
        self.figures.setText(f"Here {',  '.join(figures)}.   {gradient}")
        if self._checked_for != (worked, focus):
            self.checked.hide()

    def _type(self, value: float | str) -> None:
        self.stepper.set_parameter(
            self.stepper.parameter, float("nan") if isinstance(value, str) else value
        )

    def _slide(self, notch: int) -> None:
        focus = self.stepper.parameter
        self.stepper.set_parameter(
            focus, round(self._reach * notch / NOTCHES, 4), (self._drag, focus)
        )

    def _end_drag(self) -> None:
        self._drag = object()
        self._sync()

    def _switch(self, off: bool) -> None:
        focus = self.stepper.parameter
        layer = self.stepper.document.project.graph.layers[focus.layer_id]
        others = set(units_off(layer)) - {focus.unit}
        self.stepper.change_layer(
            "Switch unit", off=tuple(sorted(others | {focus.unit} if off else others))
        )

    def _check(self) -> None:
        self.stepper.document.run_ending.emit()
        worked, focus = self.stepper.worked, self.stepper.parameter
        assert worked is not None
        found = check_slope(worked, focus)
        self._checked_for = (worked, focus)
        self.checked.setText(
            f"Nudged by ±{number(found.nudge)}, the loss is {number(found.above, 12)} and "
            f"{number(found.below, 12)}.\n"
            f"Measured slope: {number(found.measured, 6)}. Backpropagation: "
            f"{number(found.backpropagated, 6)}. "
            f"{found.verdict}"
        )
        self.checked.show()


def _figures(worked: Worked, focus: Focus) -> dict[str, float]:
    if isinstance(worked, WorkedSentence) and isinstance(focus, GateFocus):
        here = UnitInTime(worked, focus)
        forward = {"a": here.now("a")[here.row], "h": here.now("hidden")[here.unit]}
        return forward | ({"δ": here.now("delta")[here.row]} if worked.has_answer else {})
    recorded = {"a": "a", "x" if isinstance(focus, RowFocus) else "Z": "output", "δ": "delta"}
    return {
        shown: worked.value(focus.layer_id, key).flat[focus.unit]
        for shown, key in recorded.items()
        if key in worked.trace[focus.layer_id]
    }


def _in_words(worked: Worked, focus: Focus) -> str:
    if isinstance(worked, WorkedSentence) and isinstance(focus, RowFocus):
        return f"number {focus.unit + 1} of “{worked.entries[focus.source or 0]}”"
    if isinstance(worked, WorkedSentence) and isinstance(focus, GateFocus):
        return UnitInTime(worked, focus).weight_in_words()
    stage, (first, *within) = worked.stage(focus.layer_id), focus.place_in(worked.weights)
    if isinstance(stage.layer, Dense):
        unit = names(worked, stage.id)[first]
        return (
            f"{names(worked, stage.sources[0])[within[0]]} → {unit}"
            if within
            else f"the bias of {unit}"
        )
    if isinstance(stage.layer, Convolution):
        where = (
            "row {}, column {}, map {}".format(*(each + 1 for each in within))
            if within
            else "its bias"
        )
        return f"filter {first + 1}, {where}"
    return f"the {'shift' if focus.source is None else 'scale'} of feature {first + 1}"
