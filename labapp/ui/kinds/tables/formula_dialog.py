"""Writes a formula for a new column, with its result on show as it is typed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from labapp.background import Cancelled
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.column_findings import gaps_text
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.formula_edits import (
    suggested_name,
    tried,
    usable_by,
    with_formula,
    without_formulas,
)
from labapp.data.tables.formula_parser import FUNCTIONS, columns_in
from labapp.data.tables.formula_tokens import in_formula
from labapp.data.tables.formulas import Formula, made_from
from labapp.data.tables.table import Column, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, run_with_progress
from labapp.ui.widgets.form import text_field
from labapp.ui.widgets.parts import STRETCH, Message, button, column, label, row, tip
from labapp.words import brief, counted

ROWS_SHOWN = 50
EXAMPLES = 'a + b + 1      a / b      log(a)      a < 16 and c = "yes"      if(a > 0, b, 0)'


class Preview(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    summary: str


def _spread(made: Column, train: Array) -> str:
    counts = np.bincount(made.cells[train], minlength=len(made.spellings))
    held = np.flatnonzero((counts > 0) & ~made.absent)
    if not len(held):
        return "No training row gets a value."
    if len(held) == 1:
        return f"It is {made.spellings[held[0]]} in every training row that gets a value."
    if len(held) <= 4:
        listed = (f"{quoted([made.spellings[i]])} in {counted(counts[i], 'row')}" for i in held)
        return f"In training it is {', '.join(listed)}."
    if made.type != "number":
        return f"In training it has {len(held):,} different values."
    low, high = (brief(end, 4) for end in (made.values[held].min(), made.values[held].max()))
    return f"In training it runs from {low} to {high}."


def _preview(dataset: TableDataset, formula: Formula, old: str | None) -> Preview:
    """Of training rows only, so that the held-out rows stay unseen."""
    table, choice, train = dataset.extended, dataset.choice, dataset.split.train
    made, source = tried(table, choice, formula, old), partial(choice.column, table)
    used = list(dict.fromkeys(name for _, name in columns_in(made.tree)))
    sentences = [_spread(made, train)]
    if gaps := gaps_text(made, source):
        sentences.append(f"The whole column has {gaps}.")
    targets = [name for name in choice.predicted if name != old]
    if {*targets, *made_from(table, targets)} & set(used):
        sentences.append(
            f"It is made from the target, {quoted(targets)}, so it cannot be a feature: "
            "it would give the answer away. It can be the target itself."
        )
    columns = [made, *map(source, used)]
    rows = [
        [f"{at + 1:,}", *(each.cell(at)[:60] or "gap" for each in columns)]
        for at in np.sort(train)[:ROWS_SHOWN].tolist()
    ]
    return Preview(["row", formula.name, *used], rows, " ".join(sentences))


class FormulaDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, old: str | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit a column" if old else "New column")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dataset = document.work.dataset
        assert isinstance(dataset, TableDataset)
        self.document, self.dataset, self._old = document, dataset, old
        self._watcher = Watcher(self)
        self.text = text_field("Formula", text=dataset.choice.formula_of(old or ""))
        self.text.setPlaceholderText(EXAMPLES)
        self.name = text_field("Name", text=old or "")
        self.columns, self.functions = self._list("Columns"), self._list("Functions")
        for each in usable_by(dataset.table, dataset.choice, old).columns:
            self._offer(self.columns, each.name, in_formula(each.name), each.type)
        for name, function in FUNCTIONS.items():
            self._offer(self.functions, function.usage, f"{name}()", function.meaning)
        self.preview = QTreeWidget()
        self.preview.setRootIsDecorated(False)
        self.preview.header().setStretchLastSection(False)
        self.preview.setAccessibleName("The first training rows")
        self.summary, self.error = Message("small"), Message("error")
        self.ok = button("Change the column" if old else "Add the column", self._apply, "primary")
        self.ok.setDefault(True)
        self.remove = button("Remove the column", self._remove)
        below = row(self.remove, STRETCH, button("Cancel", self.reject), self.ok)
        result = column(label("The first training rows", "muted"), self.preview, gap=3)
        lists = row(
            column(label("Click a column", "muted"), self.columns, gap=3),
            column(label("or a function", "muted"), self.functions, gap=3),
            result,
            grow=result,
        )
        typed = row(
            column(label("Formula", "strong"), self.text, gap=3),
            column(label("Name", "strong"), self.name, gap=3),
        )
        typed.setStretch(0, 3)
        typed.setStretch(1, 1)
        layout = column(typed, lists, self.summary, self.error, below, grow=lists)
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self.remove.setVisible(old is not None)
        self.resize(780, 440)
        self.text.textChanged.connect(self._try)
        self.name.textChanged.connect(self._try)
        self.text.setFocus()
        QTimer.singleShot(0, self.text, self.text.deselect)  # or a click on a column replaces it
        self._try()

    def _list(self, name: str) -> QListWidget:
        made = QListWidget()
        made.setAccessibleName(name)
        made.setFixedWidth(180)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        made.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        made.itemClicked.connect(self._insert)
        return made

    def _offer(self, where: QListWidget, title: str, written: str, meaning: str) -> None:
        item = QListWidgetItem(title, where)
        item.setData(Qt.ItemDataRole.UserRole, written)
        item.setToolTip(tip(f"{title}: {meaning}"))

    def _insert(self, item: QListWidgetItem) -> None:
        """A function goes around the selected text, and the cursor waits inside its brackets."""
        written = item.data(Qt.ItemDataRole.UserRole)
        is_function = item.listWidget() is self.functions
        before = self.text.text()[: self.text.cursorPosition()]
        gap = " " if before[-1:].isalnum() and not self.text.hasSelectedText() else ""
        inside = f"{written[:-1]}{self.text.selectedText()})"
        self.text.insert(gap + (inside if is_function else written))
        self.text.cursorBackward(False, int(is_function))
        self.text.setFocus()

    @property
    def formula(self) -> Formula:
        name = " ".join(self.name.text().split()) or self.name.placeholderText()
        return Formula(name=name, text=self.text.text().strip().removeprefix("=").strip())

    def _try(self) -> None:
        dataset, text = self.dataset, self.text.text()
        self.name.setPlaceholderText(
            self._old or suggested_name(dataset.table, dataset.choice, text)
        )
        preview = partial(_preview, dataset, self.formula, self._old)
        self._watcher.ask(preview, self._show, failed=self._refuse)

    def _show(self, preview: Preview) -> None:
        self.error.setText("")
        self.summary.setText(preview.summary)
        self.preview.clear()
        self.preview.setColumnCount(len(preview.headings))
        self.preview.setHeaderLabels(preview.headings)
        self.preview.setHeaderHidden(not preview.headings)
        self.preview.addTopLevelItems([QTreeWidgetItem(cells) for cells in preview.rows])
        for place in range(len(preview.headings)):
            self.preview.resizeColumnToContents(place)
            self.preview.setColumnWidth(place, self.preview.columnWidth(place) + 14)

    def _refuse(self, reason: str) -> None:
        self._show(Preview([], [], ""))
        (self.error if self.formula.text else self.summary).setText(reason)

    def _apply(self) -> None:
        table, choice, old = self.dataset.table, self.dataset.choice, self._old
        change = partial(with_formula, table, choice, self.formula, old)
        self._finish("Change a formula" if old else "Add a column", change)

    def _remove(self) -> None:
        change = partial(
            without_formulas, self.dataset.table, self.dataset.choice, [self._old or ""]
        )
        self._finish("Remove a column", change)

    def _finish(self, title: str, change: Callable[[], TableChoice]) -> None:
        """A refusal is shown here, so that nothing typed is lost."""
        work = self.document.work
        try:
            made = run_with_progress("Preparing the data…", lambda: work.with_data(change()))
        except (LabError, Cancelled) as error:
            self.error.setText(str(error))
        else:
            self.accept()
            self.document.rework(title, lambda: made)
