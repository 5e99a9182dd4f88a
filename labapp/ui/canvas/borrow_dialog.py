"""Asks whose layers to bring in, how many of them, and whether they are frozen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from labapp.project import lab_file
from labapp.project.borrowing import Brought, bring_in, cards_on_offer, is_usually_frozen, usual_cut
from labapp.project.work import Work
from labapp.shipped import shipped
from labapp.ui.files.file_dialogs import ask_what_to_open
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher
from labapp.ui.widgets.parts import STRETCH, Message, button, column, label, main_window, row
from labapp.words import counted

TITLE = "Bring in trained layers"
USUAL = {"images": "Digits with LeNet", "text": "Writing like Shakespeare"}
ADVICE = "Early layers suit many tasks. Late ones suit only a task like their own."
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
HEADINGS = ("Layer", "Settings", "Puts out", "Parameters")


class BorrowDialog(QDialog):
    def __init__(self, parent: QWidget, work: Work) -> None:
        super().__init__(parent)
        self.setWindowTitle(TITLE)
        self.resize(640, 560)
        self._work, self._watcher = work, Watcher(self)
        self._lender: Work | None = None
        self._cards: list[str] = []
        self._last = ""
        self.brought: Brought | None = None
        self.source = QComboBox(placeholderText="A trained example")
        self.source.setAccessibleName("Project to take layers from")
        for path in sorted(shipped("resources", "examples").glob(f"*{lab_file.SUFFIX}")):
            self.source.addItem(path.stem, path)
        self.browse = button("A saved project…", self._browse)
        self.layers = QTreeWidget()
        self.layers.setRootIsDecorated(False)
        self.layers.setAccessibleName("Layers to take")
        self.layers.setHeaderLabels(HEADINGS)
        self.layers.headerItem().setTextAlignment(3, RIGHT)
        header = self.layers.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.frozen = QCheckBox("Freeze them, so that only the new last layer learns")
        self.summary, self.refusal = Message(""), Message("error")
        self.use = button("Bring them in", self.accept, "primary")
        self.use.setDefault(True)
        layout = column(
            row(label("From"), self.source, self.browse, grow=self.source),
            label("Tick how far to take them. They replace this project's network.", "muted"),
            self.layers,
            label(ADVICE, "muted", wrap=True),
            self.frozen,
            self.summary,
            self.refusal,
            row(STRETCH, button("Cancel", self.reject), self.use),
            grow=self.layers,
        )
        layout.setContentsMargins(13, 13, 13, 13)
        self.setLayout(layout)
        self._say("Choose a trained example, or a project that you saved after training.")
        self.source.currentIndexChanged.connect(self._load)
        self.layers.itemChanged.connect(self._tick)
        self.frozen.toggled.connect(self._try)
        self.finished.connect(lambda: self._watcher.stop(wait=2))
        self.source.setCurrentIndex(self.source.findText(USUAL.get(work.project.data.kind, "")))

    @property
    def is_busy(self) -> bool:
        return self._watcher.is_busy

    def _say(self, summary: str = "", refusal: str = "", brought: Brought | None = None) -> None:
        self.brought = brought
        self.summary.setText(summary)
        self.refusal.setText(refusal)
        self.use.setEnabled(brought is not None)

    def _ask(self, doing: str, function: Callable[[], object], then: Callable[..., None]) -> None:
        self._say(doing)
        self._watcher.ask(function, then, failed=partial(self._say, ""))

    def _browse(self) -> None:
        if path := ask_what_to_open(self, TITLE, "Layer Lab projects", [lab_file.SUFFIX]):
            self.source.addItem(path.stem, path)
            self.source.setCurrentIndex(self.source.count() - 1)

    def _load(self) -> None:
        path, self._lender = self.source.currentData(), None
        self.layers.clear()

        def read() -> tuple[Work, str]:
            lender = lab_file.load(path)
            return lender, usual_cut(lender)

        self._ask(f"Reading {path.name}…", read, self._list)

    def _list(self, found: tuple[Work, str]) -> None:
        lender, last = found
        self._lender, self._cards = lender, cards_on_offer(lender)
        self.layers.blockSignals(True)
        for id in lender.analysis.used[1:-1]:
            stage = lender.analysis.stages[id]
            about = (
                stage.layer.summary() if id in self._cards else "stays behind: it gave the answers"
            )
            cells = [lender.analysis.names[id], about, stage.shape.label, f"{stage.parameters:,}"]
            item = QTreeWidgetItem(self.layers, cells)
            item.setTextAlignment(3, RIGHT)
            item.setData(0, Qt.ItemDataRole.UserRole, id)
            item.setDisabled(id not in self._cards)
        self.layers.blockSignals(False)
        with QSignalBlocker(self.frozen):
            self.frozen.setChecked(is_usually_frozen(lender))
        self._take(last)
        self.layers.setColumnWidth(0, self.layers.sizeHintForColumn(0) + 16)

    def _tick(self, item: QTreeWidgetItem) -> None:
        place = self._cards.index(item.data(0, Qt.ItemDataRole.UserRole))
        is_taken = item.checkState(0) == Qt.CheckState.Checked
        self._take(self._cards[place if is_taken else max(place - 1, 0)])

    def _take(self, last: str) -> None:
        assert self._lender is not None
        self._last, taken = last, self._lender.project.graph.leading_to(last)
        self.layers.blockSignals(True)
        for item in filter(
            None, map(self.layers.topLevelItem, range(self.layers.topLevelItemCount()))
        ):
            is_taken = item.data(0, Qt.ItemDataRole.UserRole) in taken
            item.setCheckState(0, Qt.CheckState.Checked if is_taken else Qt.CheckState.Unchecked)
        self.layers.blockSignals(False)
        self.layers.viewport().update()
        self._try()

    def _try(self) -> None:
        if self._lender:
            chosen = self.source.currentText(), self._last, self.frozen.isChecked()
            make = partial(bring_in, self._work, self._lender, *chosen)
            self._ask("Fitting them to this data…", make, self._offer)

    def _offer(self, brought: Brought) -> None:
        work = brought.work
        stages, training = work.analysis.stages, work.project.training
        taken = sum(stages[id].parameters for id in work.borrowed_start.weights)
        counts = (
            f"{counted(taken, 'trained parameter')} come in, and a fresh last layer adds "
            f"{work.analysis.parameters - taken:,}."
        )
        settings = (
            f"Training is set to {counted(training.epochs, 'epoch')} at a learning rate of "
            f"{training.text_of('learning_rate', training.learning_rate)}."
        )
        self._say("\n".join([counts, *brought.notes, settings]), brought=brought)


def ask_and_bring_in(parent: QWidget, document: Document) -> None:
    dialog = BorrowDialog(main_window(parent), document.work)
    accepted = dialog.exec()
    dialog.deleteLater()
    brought = dialog.brought if accepted else None
    if brought and document.replace("Bring in layers", brought.work):  # a lesson may refuse it
        document.tell(" ".join(["The layers are in. Press Train.", *brought.notes]))
