"""Lists of held-out examples that deserve a look. Clicking one chooses it everywhere."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTableView

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.tasks import Task
from labapp.tasks.base import Predictions
from labapp.tasks.mistakes import MOST_LISTED, Listing, disagreements, in_cell, worst_mistakes
from labapp.tasks.reconstruction import Reconstruction
from labapp.ui.pages.test.codes import SaveCodesButton
from labapp.ui.pages.test.examiner import Examiner
from labapp.ui.state.document import Document
from labapp.ui.views.base import Follower
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import Line, Message, column, label, row
from labapp.ui.widgets.room import reveal
from labapp.ui.widgets.tables import TOP, WIDEST_COLUMN, ExampleModel, ListColumn, RowTable
from labapp.words import counted

WORST, CELL, GROUP = "worst", "cell", "group"  # the other lists go by a baseline's name


class RowGroup(NamedTuple):
    title: str
    dataset: Dataset
    rows: tuple[int, ...]


class GroupOpener(QObject):
    """Another panel asks through this for a group of held-out rows to be listed."""

    opened = Signal(object)


def in_group(predictions: Predictions, group: RowGroup) -> Listing:
    """The worst mistakes first, and the right answers last."""
    places = np.flatnonzero(np.isin(predictions.rows, group.rows))
    sizes = np.nan_to_num(predictions.task.mistakes(predictions)[places], nan=-np.inf)
    return Listing(places[np.argsort(-sizes, kind="stable")[:MOST_LISTED]], len(places))


def answer_columns(results: dict[str, Predictions]) -> list[ListColumn]:
    """The truth, then what each of `results` says. The first of them is the network's."""
    network = next(iter(results.values()))
    task = network.task

    def place(row: int) -> int:
        return int(np.argmax(network.rows == row))  # a series may have its newest row first

    def named(answers: Array) -> Callable[[int], str]:
        return lambda row: task.answer_text(answers[place(row)])

    def remark(row: int) -> str:
        return task.remark(network.values[place(row)], network.answers[place(row)])

    def error(result: Predictions) -> Callable[[int], str]:
        return lambda row: task.remark(result.values[place(row)], None)

    number = ListColumn("row", lambda row: f"{row + 1:,}")
    if isinstance(task, Reconstruction):  # only the errors are kept, and a label is optional
        labels = [ListColumn("truly", named(network.answers))] if task.dataset.classes else []
        headings = [task.remark_title, *list(results)[1:]]
        return [number, *map(ListColumn, headings, map(error, results.values())), *labels]
    first, *others = (ListColumn(name, named(result.guesses)) for name, result in results.items())
    return [
        number,
        ListColumn("truly", named(network.answers)),
        first,
        ListColumn(task.remark_title, remark),
        *others,
    ]


class ExampleList(Follower):
    def __init__(self, document: Document, table: QAbstractItemView) -> None:
        super().__init__(document, "panel")
        self.examiner = document.shared(Examiner)
        self._describe: Callable[[Any], list[ListColumn]] = lambda _: []
        self._wanted = WORST
        self._group: RowGroup | None = None
        self._listed: object = None
        self._fitted: object = None
        self._is_following = False
        self.lists = Choice("Examples to list")
        self.lists.chosen.connect(self._choose_list)
        self.note = Line("muted", Qt.AlignmentFlag.AlignRight)
        self.reason = Message("muted")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.model = ExampleModel()
        self.table = table
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Examples")
        table.setModel(self.model)
        table.selectionModel().selectionChanged.connect(self._choose_example)
        self.cell = Message("small")
        heading = row(label("Examples", "heading"), self.note, grow=self.note)
        body = column(table, self.reason)
        self.save_codes = SaveCodesButton(document)
        choices = row(self.lists, self.save_codes, grow=self.lists)
        self.hold(column(heading, choices, self.cell, body, gap=4, grow=body), down=7)
        self.examiner.changed.connect(self.sync_if_shown)
        document.shared(GroupOpener).opened.connect(self._open_group)

    def _open_group(self, group: RowGroup) -> None:
        self._group = group
        self._choose_list(GROUP)
        reveal(self)

    def _choose_list(self, wanted: str) -> None:
        if wanted != CELL:
            self._wanted = wanted
            self.examiner.open_cell(None)

    def _choose_example(self) -> None:
        selected = self.table.selectionModel().selection()
        if not self._is_following and not selected.isEmpty():
            self.document.choose_row(int(self.model.rows[selected.first().top()]))

    def sync(self) -> None:
        examiner, dataset = self.examiner, self.document.work.dataset
        reason = examiner.why_no_report()
        self.save_codes.sync()
        found = (examiner.report.result, examiner.baselines.result)
        if self._group and self._group.dataset is not dataset:
            self._group = None
        listed = (dataset, found, examiner.cell, self._group, self._wanted, reason)
        self._is_following = True
        if listed != self._listed:
            self._listed = listed
            self._fill(dataset, reason)
        chosen = np.flatnonzero(self.model.rows == self.document.example.row)
        if not len(chosen):
            self.table.clearSelection()
        elif not self.table.selectionModel().isRowSelected(int(chosen[0]), TOP):
            self.table.setAutoScroll(False)  # the student may be reading elsewhere in the list
            self.table.setCurrentIndex(self.model.index(int(chosen[0]), 0))
            self.table.setAutoScroll(True)
        self._is_following = False

    def _offer_lists(self, task: Task) -> str:
        """Returns the one to show."""
        offered = {WORST: task.worst_title}
        differs = task.differs_title
        offered |= {name: f"{differs} {name}" for name in self.examiner.baselines.result or {}}
        if self._group:
            offered[GROUP] = self._group.title
        shown = self._wanted if self._wanted in offered else WORST
        if cell := self.examiner.cell:
            shown = CELL
            offered[CELL] = "A cell of the confusion matrix"
        self.cell.setText(
            "Truly {}, called {}".format(*map(task.answer_text, cell)) if cell else ""
        )
        if list(offered.items()) != self.lists.options:
            self.lists.offer(offered.items())
        if not self.lists.view().isVisible():
            self.lists.show_value(shown)
        return shown

    def _fill(self, dataset: Dataset, reason: str | None) -> None:
        shown, report = self._offer_lists(self.document.work.task), self.examiner.report.result
        if report is None or reason:
            self.model.show_rows(np.zeros(0, int), [])
            self._fitted = None
            self.note.setText("")
        else:
            network = report.network
            results = {"network": network}
            if cell := self.examiner.cell:
                listing, if_none = in_cell(network, *cell), "No held-out example is in this cell."
            elif shown == GROUP and self._group:
                listing, if_none = in_group(network, self._group), "This group is empty."
            elif shown == WORST:
                listing, if_none = worst_mistakes(network), "Every held-out example is right."
            else:
                results[shown] = (self.examiner.baselines.result or {})[shown]
                listing = disagreements(network, results[shown])
                if_none = "They agree on every held-out example."
            self._list(dataset, results, listing)
            reason = None if listing.total else if_none
            if listing.total and self._fitted != (dataset, shown):
                self._fitted = dataset, shown
                self._fit_columns()
        self.reason.setText(reason or "")
        self.table.setVisible(not reason)

    def _list(self, dataset: Dataset, results: dict[str, Predictions], listing: Listing) -> None:
        rows, total = results["network"].rows[listing.places], counted(listing.total, "example")
        self.model.show_rows(rows, answer_columns(results) + self._describe(dataset))
        self.note.setText(total if len(rows) == listing.total else f"{len(rows):,} of {total}")

    def _fit_columns(self) -> None:
        """Another list is on show."""


class ExampleTable(ExampleList):
    table: QTableView

    def __init__(self, document: Document, describe: Callable[[Any], list[ListColumn]]) -> None:
        """`describe` gives the columns that show what a dataset's examples hold."""
        super().__init__(document, RowTable("Examples", 23))
        self._describe = describe

    def _fit_columns(self) -> None:
        """To their headings. A column widens by itself when a longer cell comes into view."""
        width_of = self.table.fontMetrics().horizontalAdvance
        for index, (heading, _) in enumerate(self.model.columns):
            self.table.setColumnWidth(index, min(max(width_of(heading) + 18, 48), WIDEST_COLUMN))
