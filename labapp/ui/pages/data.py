"""Data: which column to predict, and from which."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from labapp.ui.document import Document
from labapp.ui.file_commands import FileCommands
from labapp.ui.pages.base import Page
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, button, column, label, row


class DataPage(Page):
    title = "Data"
    topic = "data"

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document)
        self.document = document
        self.summary = label(style="heading")
        self.notes = label(style="muted", wrap=True)
        self.target = Choice("Target")
        self.target.setFixedWidth(260)
        self.features = QListWidget()
        heading = row(self.summary, STRETCH, button("Open a file…", files.ask_and_open))
        target = row(label("Predict"), self.target, label("from the ticked columns"), STRETCH)
        self.setLayout(column(heading, self.notes, target, self.features))
        self.target.chosen.connect(self._choose_target)
        self.features.itemChanged.connect(self._choose_features, Qt.ConnectionType.QueuedConnection)
        document.edited.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        dataset = self.document.work.dataset
        table, choice, split = dataset.table, dataset.choice, dataset.split
        self.summary.setText(
            f"{table.name}: {len(split.train):,} rows train, {len(split.held_out):,} are held out"
        )
        self.notes.setText(" ".join(table.notes))
        self.target.offer((each.name, each.name) for each in table.columns)
        self.target.show_value(choice.target)
        self.features.clear()
        for each in table.columns:
            if each.name != choice.target:
                entry = QListWidgetItem(each.name)
                ticked = each.name in choice.features
                entry.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                self.features.addItem(entry)

    def _choose_target(self, name: str) -> None:
        dataset = self.document.work.dataset
        self.document.edit_data("Change target", dataset.choice.with_target(dataset.table, name))

    def _choose_features(self) -> None:
        dataset = self.document.work.dataset
        entries = map(self.features.item, range(self.features.count()))
        ticked = {each.text() for each in entries if each.checkState() == Qt.CheckState.Checked}
        self.document.edit_data(
            "Change features", dataset.choice.with_features(dataset.table, ticked)
        )
