"""The settings of the chosen layer, and of training."""

import math
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Layer
from labapp.engine.layers.dense import UNITS
from labapp.engine.plan import Stage
from labapp.engine.settings import Control
from labapp.project.borrowing import drop_weights, origin_text
from labapp.project.work import Work
from labapp.training.settings import TrainingSettings
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.formula import Formulas
from labapp.ui.widgets.parts import (
    STRETCH,
    Message,
    Panel,
    Sentence,
    button,
    column,
    label,
    row,
    rule,
    scrolling,
)
from labapp.ui.widgets.room import reveal
from labapp.words import counted

SOFTMAX = "softmax"
FIELD_WIDTH = 96


class Inspector(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.layer = LayerSection(document)
        self.training = TrainingSection(document)
        self._area = scrolling(column(self.layer, rule(), self.training, STRETCH, gap=0))
        bar = self._area.verticalScrollBar()
        self.training.opened.connect(lambda: bar.setValue(self.training.y()))
        self.hold(column(self._area), 1, 1)
        self.setMinimumWidth(244)

    def show_layer(self) -> None:
        """Brings the chosen card's settings into sight. A lecturer opens the strip when ready."""
        if not look.is_presenting:
            reveal(self)
        self._area.verticalScrollBar().setValue(0)


class Section(Panel):
    """A heading, with a link that shows the settings that a beginner can do without."""

    opened = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("section")
        self.document = document
        self.heading = Sentence("heading")
        self.more = button("More settings", self._toggle, "link")
        self.shows_more = False

    def _toggle(self) -> None:
        self.shows_more = not self.shows_more
        self.more.setText("Fewer settings" if self.shows_more else "More settings")
        self.sync()
        if self.shows_more:
            QTimer.singleShot(30, self, self.opened.emit)  # once the new fields have their places

    def sync(self) -> None:
        raise NotImplementedError


class LayerSection(Section):
    unpacking = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.help = label(style="muted", wrap=True)
        self.form: Form | None = None
        self.formulas = Formulas()
        self.count = Message("muted")
        self.count.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._well = Panel("well").hold(column(self.formulas, self.count, gap=2), 6, 6)
        why = "Shows its layers as cards of their own. The weights and the run are kept."
        self.unpack = button("Unpack into its cards", self.unpacking.emit, help=why)
        self.origin, self.lapse = Message(""), Message("error")
        why = "This card, and the brought-in cards after it, then start from random weights."
        self.drop = button("Drop these weights", self._drop, help=why)
        self._forms = column()
        self._units = UNITS
        self._shown: str | None = None
        heading = row(self.heading, self.more, grow=self.heading)
        about = self.help, self.origin, self.lapse, self.drop, self.unpack
        self.hold(column(heading, *about, self._forms, self._well, gap=5), 10, 8)
        document.edited.connect(self.sync)
        document.changed.connect(self._follow_selection)
        self.sync()

    def _follow_selection(self) -> None:
        if self.document.layer_id != self._shown:
            self.sync()

    def sync(self) -> None:
        work, id = self.document.work, self.document.layer_id
        layer = work.project.graph.layers[id] if id else None
        units = _units_control(work)
        is_same = id == self._shown and units.labels == self._units.labels
        if self.form and not (is_same and type(layer) is type(self.form.settings)):
            self.form.blockSignals(True)  # or half-typed text would land on the next layer
            self.form.hide()
            self.form.deleteLater()
            self.form = None
        self._shown, self._units = id, units
        self.more.setVisible(
            bool(layer and any(each.advanced for each in layer.controls().values()))
        )
        stage = work.analysis.stages.get(id or "")
        self.unpack.setVisible(bool(stage and stage.parts))
        origin, applies = origin_text(work, id or "")
        self.origin.setText(origin if applies else "")
        self.lapse.setText("" if applies else origin)
        self.drop.setVisible(bool(origin))
        self._well.setVisible(bool((layer and layer.formulas()) or (stage and stage.parameters)))
        if id is None or layer is None:
            self.heading.setText("Layer")
            self.help.setText("Click a card to see and change its settings.")
            return
        self.heading.setText(work.analysis.names[id])
        where = " Choose them on the Data page." if id == INPUT else ""
        self.help.setText(work.dataset.input_shape.steps.worded(layer.__doc__ or "") + where)
        self.form = self.form or self._new_form(layer)
        self.form.show_settings(layer)
        self.form.show_advanced(self.shows_more)
        self.formulas.show_formulas(layer.formulas())
        self.count.setText(_parameter_sum(stage) if stage and stage.parameters else "")

    def _new_form(self, layer: Layer) -> Form:
        own = {name: self._units for name, each in layer.controls().items() if each == UNITS}
        form = Form(layer, field_width=FIELD_WIDTH, controls=own)
        form.edited.connect(self._edit)
        if isinstance(activation := form.fields.get("activation"), Choice):
            activation.offer([*activation.options, (SOFTMAX, "Softmax…")])
            activation.chosen.connect(self._lead_to_softmax)
        self._forms.addWidget(form)
        return form

    def _edit(self, layer: Layer, title: str) -> None:
        project = self.document.project
        if self._shown:
            graph = project.graph.with_layer(self._shown, layer)
            self.document.edit(f"Change {title}", project.with_graph(graph))

    def _drop(self) -> None:
        if self._shown:
            self.document.edit("Drop weights", drop_weights(self.document.project, self._shown))

    def _lead_to_softmax(self, choice: str) -> None:
        if choice == SOFTMAX:
            self.document.choose_layer(OUTPUT)
            why = "Softmax works on all the scores together, so it is set here, on the Output card."
            self.document.noticed.emit(why, False)


class TrainingSection(Section):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.heading.setText("Training")
        self.form = Form(document.project.training, field_width=FIELD_WIDTH)
        self.form.edited.connect(self._edit)
        self.seed = Form(document.project, field_width=FIELD_WIDTH)
        self.seed.edited.connect(lambda project, _: document.edit("Change seed", project))
        self.hold(column(row(self.heading, STRETCH, self.more), self.form, self.seed, gap=5), 10, 8)
        document.edited.connect(self.sync)
        self.sync()

    def sync(self) -> None:
        project = self.document.project
        for form, settings in ((self.form, project.training), (self.seed, project)):
            form.show_settings(settings)
            form.show_advanced(self.shows_more)
        self.form.show_field(
            "weight_decay", self.shows_more and project.training.optimizer == "adamw"
        )
        has_classes = bool(self.document.work.dataset.classes)
        is_wanted = self.shows_more or project.balances_score or project.training.balances_loss
        self.form.show_field("class_weights", has_classes and is_wanted)

    def _edit(self, training: TrainingSettings, title: str) -> None:
        self.document.edit(f"Change {title}", self.document.project.changed(training=training))


def _units_control(work: Work) -> Control:
    """The size that follows the data is named for what the task predicts."""
    each = work.task.outputs_text(work.task.goal.output_shape[-1])
    text = each.capitalize() if each.startswith("one per") else "One per answer"
    return replace(UNITS, labels={None: text})


def _parameter_term(stage: Stage, name: str) -> str:
    shape = stage.parameter_shapes[name]
    if name in ("b", "b_U", "b_O"):
        return counted(math.prod(shape), "bias", "biases")
    if name in ("gamma", "beta"):
        return counted(math.prod(shape), "scale" if name == "gamma" else "shift")
    if len(shape) == 4:  # (filters, height, width, channels)
        return f"{counted(shape[0], 'filter')} of {'×'.join(map(str, shape[1:]))}"
    return f"{' × '.join(map(str, shape))} weights" if shape else "1 weight"


def _parameter_sum(stage: Stage) -> str:
    """Such as "8 × 4 weights + 8 biases = 40" or "6 filters of 5×5×1 + 6 biases = 156"."""
    terms = [_parameter_term(stage, name) for name in stage.parameter_shapes]
    parts = zip(stage.layer.parts(stage.input_shapes), stage.parts, strict=True)
    terms += [f"{each.parameters:,} in {part.name}" for part, each in parts if each.parameters]
    return f"{' + '.join(terms)} = {stage.parameters:,}"
