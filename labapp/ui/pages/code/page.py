"""The Code page: the layers on the left, their code in the middle, the exports on the right."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget

from labapp.errors import LabError
from labapp.export import bundle
from labapp.export.routine import can_learn
from labapp.project.work import Work
from labapp.ui.canvas.palette import swatch
from labapp.ui.drawing.legend import wrapped
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.pages.base import Page
from labapp.ui.pages.code.exporting import export
from labapp.ui.pages.code.view import CodeView, Coloured, coloured
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import (
    STRETCH,
    Line,
    Panel,
    button,
    column,
    label,
    row,
    rule,
    scrolling,
    tip,
)
from labapp.ui.widgets.room import Place, Room
from labapp.words import counted

LIBRARIES = {"pytorch": "PyTorch", "numpy": "NumPy"}
WIDEST_NAME = 210  # a label does not break a long file name by itself
ID = Qt.ItemDataRole.UserRole


class CodePage(Page):
    title = "Code"
    topic = "code"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.library, self._wants_afresh = "pytorch", False
        self._basis: tuple[object, ...] = ()
        self.writer = Watcher(self)
        room = Room(
            Place(self._layers_panel(), 210, "Layers", least=170, folds=2, grows=False, aside=True),
            Place(self._code_panel(), 880, least=640),
            Place(self._export_panel(), 262, "Export", grows=False, aside=True),
        )
        self.setLayout(column(room))

    def _layers_panel(self) -> Panel:
        self.layers = QListWidget()
        self.layers.setObjectName("layers")
        self.layers.setIconSize(QSize(13, 13))
        self.layers.setWordWrap(True)  # a name that is cut would lose its number
        self.layers.setAccessibleName("Layers")
        self.layers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.layers.currentItemChanged.connect(
            lambda item: self.document.choose_layer(item.data(ID)) if item else None
        )
        hint = label("Choose one to light up its lines.", "muted", wrap=True)
        return Panel().hold(column(label("Layers", "heading"), hint, self.layers, gap=5))

    def _code_panel(self) -> Panel:
        self.chips = {
            name: button(title, partial(self._choose_library, name), "chip")
            for name, title in LIBRARIES.items()
        }
        for chip in self.chips.values():
            chip.setCheckable(True)
        self.note = Line("muted", Qt.AlignmentFlag.AlignRight)
        self.copy = button("Copy", self._copy, "chip", "Copy all of the code")
        self.code = CodeView()
        self.code.layer_clicked.connect(self.document.choose_layer)
        self.reason = label(wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.reason.setMargin(60)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.code)
        self._stack.addWidget(self.reason)
        heading = row(*self.chips.values(), self.note, self.copy, gap=6, grow=self.note)
        return Panel().hold(column(heading, rule(), self._stack, gap=6, grow=self._stack))

    def _export_panel(self) -> Panel:
        self.weights = Choice("Weights", [(False, "Load the lab's"), (True, "Train afresh")])
        self.weights.chosen.connect(self._choose_afresh)
        self.about_weights = label(style="muted", wrap=True)
        self.about_files = label(style="muted", wrap=True)
        self.exports = {
            suffix: button(text, partial(self._export, suffix), style)
            for suffix, text, style in (
                (bundle.SCRIPT, "Export script…", "primary"),
                (bundle.NOTEBOOK, "Export notebook…", ""),
                (bundle.ONNX, "Export ONNX…", ""),
            )
        }
        about_onnx = (
            "The network with the lab's weights, for other programs to run. It records how to "
            "prepare the inputs, and the names of the classes. A language model also gets a program "
            "that writes."
        )
        parts = column(
            label("Take the code with you", "heading"),
            row(label("Weights"), self.weights, grow=self.weights),
            self.about_weights,
            self.exports[bundle.SCRIPT],
            self.exports[bundle.NOTEBOOK],
            self.about_files,
            rule(),
            label("Or only the model", "heading"),
            label(about_onnx, "muted", wrap=True),
            self.exports[bundle.ONNX],
            STRETCH,
        )
        panel = Panel().hold(column(scrolling(parts)))
        panel.setMinimumWidth(WIDEST_NAME + 40)  # it only scrolls downward
        return panel

    @property
    def _can_train(self) -> bool:
        work = self.document.work
        return bool(work.plan and work.dataset.split.rows and can_learn(work))

    @property
    def _afresh(self) -> bool:
        return self._wants_afresh and self._can_train

    def _choose_library(self, name: str) -> None:
        if name != self.library:
            self.code.verticalScrollBar().setValue(0)
        self.library = name
        self.sync()

    def _choose_afresh(self, afresh: bool) -> None:
        self._wants_afresh = afresh
        self.sync()

    def sync(self) -> None:
        document, work = self.document, self.document.work
        typed = None if work.dataset.split.rows else document.example
        basis = (work.project, work.dataset, typed, self.library, self._afresh)
        if basis != self._basis:
            self._basis = basis
            self._list_layers()
            self.weights.show_value(self._afresh)
            self.weights.setEnabled(self._can_train)
            writing = partial(_write, self.document.work_with_example(), self.library, self._afresh)
            no_code = partial(self._show, Coloured([], []), [])
            self.writer.ask(writing, lambda written: self._show(*written), failed=no_code)
        for name, chip in self.chips.items():
            chip.setChecked(name == self.library)
        ids = work.analysis.used
        self.layers.setCurrentRow(ids.index(document.layer_id) if document.layer_id in ids else -1)
        self.code.light(document.layer_id)
        self.about_weights.setText(self._about_weights())

    def _list_layers(self) -> None:
        work = self.document.work
        self.layers.blockSignals(True)
        self.layers.clear()
        for id in work.analysis.used:
            stage = work.analysis.stages.get(id)
            layer = stage.layer if stage else work.project.graph.layers[id]
            item = QListWidgetItem(swatch(type(layer)), work.analysis.names[id])
            item.setData(ID, id)
            item.setToolTip(tip(layer.summary()))
            self.layers.addItem(item)
        self.layers.blockSignals(False)

    def _about_weights(self) -> str:
        work = self.document.work
        if work.checkpoint is None:
            return "There are no weights until the network is mended."
        if self._afresh and work.started_from:
            return "The code loads the weights that were brought in, draws the rest, and trains."
        if self._afresh:
            return "The code draws new weights, and trains them with this project's settings."
        if not work.dataset.split.rows:
            return "The code loads the weights as they are. There is no data to train on."
        if not self._can_train:
            return "The code loads the weights as they are. Every layer is frozen."
        if not work.checkpoint.step:
            return "The weights are not trained yet. Train first, or let the code train afresh."
        return (
            f"The code loads the weights as they are after {counted(work.checkpoint.step, 'step')}."
        )

    def _show(self, code: Coloured, beside: list[str], reason: str = "") -> None:
        """`reason` says why there is no code."""
        self.code.show_code(code)
        self.reason.setText(reason)
        self._stack.setCurrentWidget(self.reason if reason else self.code)
        self.note.setText("" if reason else f"{len(code.lines)} lines, live with the canvas")
        listed = [line for name in beside for line in wrapped(name, WIDEST_NAME, 12)]
        self.about_files.setText(
            "\n".join(["The code reads these, saved beside it:", *listed]) if beside else ""
        )
        for each in (self.copy, self.exports[bundle.SCRIPT], self.exports[bundle.NOTEBOOK]):
            each.setEnabled(not reason)
        self.exports[bundle.ONNX].setEnabled(self.document.work.checkpoint is not None)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.code.toPlainText() + "\n")
        self.document.tell("Copied. To run it, export the files that it reads.")

    def _export(self, suffix: str) -> None:
        to, afresh = ("onnx", False) if suffix == bundle.ONNX else (self.library, self._afresh)
        with explaining_errors(self):
            if names := export(self, self.document.work_with_example(), to, suffix, afresh):
                self.document.tell(f"Exported {', '.join(names)}.")


def _write(work: Work, library: str, afresh: bool) -> tuple[Coloured, list[str]]:
    """The code, and the names of the files that it reads."""
    if problem := work.analysis.obstacle:
        advice = "Mend the network on the Build & train page to see its code."
        raise LabError(f"{advice}\n\n{problem.message}")
    program = bundle.program(work, library, bundle.usual_stem(work, library), afresh)
    return coloured(program.script_lines()), list(program.companions.makers)
