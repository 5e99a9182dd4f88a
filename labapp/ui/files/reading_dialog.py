"""Shows how a file was read, and lets the student overrule it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from labapp.background import Cancelled
from labapp.data.dataset import Source
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.table import DECIMALS, ENCODINGS, SEPARATORS, ReadOptions, Table
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, label, row
from labapp.ui.widgets.table_grid import TableGrid

Reader = Callable[[ReadOptions], Source]
HEADER_ROWS = ((0, "No header"), *((line, f"Line {line}") for line in range(1, 51)))
OPTIONS: dict[str, tuple[str, tuple[tuple[Any, str], ...]]] = {
    "sheet": ("Sheet", ()),
    "separator": ("Separator", SEPARATORS),
    "header_row": ("Header row", HEADER_ROWS),
    "decimal": ("Decimal mark", DECIMALS),
    "encoding": ("Encoding", ENCODINGS),
}


class ReadingDialog(QDialog):
    """If it is accepted, `work` holds the table with a starter network."""

    def __init__(self, parent: QWidget, read: Reader, seed: int, known: Work | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the file is read")
        self.resize(940, 560)
        self._read, self._seed = read, seed
        self._overruled: dict[str, Any] = {}
        self.work = known
        self.table = self._dataset.table if self._dataset else None
        self._target = self._dataset.choice.target if self._dataset else None
        self.fields = {name: Choice(title) for name, (title, _) in OPTIONS.items()}
        self.target = Choice("Target")
        self._labelled = {}
        for field in (*self.fields.values(), self.target):
            titled = column(label(field.accessibleName(), "muted"), field, gap=2)
            self._labelled[field] = Panel("section").hold(titled, 0, 0)
        for name, field in self.fields.items():
            field.chosen.connect(lambda value, name=name: self._overrule(name, value))
        self.target.chosen.connect(self._choose_target)
        self.grid = TableGrid()
        self.notes, self.error = label(style="muted", wrap=True), label(style="error", wrap=True)
        self.use = button("Use this table", self.accept, "primary")
        self.use.setDefault(True)
        contents = column(
            row(*self._labelled.values()), self.grid, self.notes, self.error, grow=self.grid
        )
        layout = column(
            Panel().hold(contents), row(STRETCH, button("Cancel", self.reject), self.use)
        )
        layout.setContentsMargins(9, 9, 9, 9)
        self.setLayout(layout)
        if known:
            self._show()
        else:
            self._try()

    @property
    def _dataset(self) -> TableDataset | None:
        dataset = self.work.dataset if self.work else None
        return dataset if isinstance(dataset, TableDataset) else None

    def _overrule(self, name: str, value: Any) -> None:
        if self.table and self.table.options.sheet:
            self._overruled["sheet"] = self.table.options.sheet
        self._overruled[name] = value
        self.table = None
        self._try()

    def _choose_target(self, name: str) -> None:
        self._target = name
        self._try()

    def _read_table(self, options: ReadOptions) -> Table:
        source = self._read(options)
        if not isinstance(source, Table):
            raise LabError(f"{source.name} is not a table, so there is nothing to choose here.")
        return source

    def _try(self) -> None:
        self.work, options = None, ReadOptions(**self._overruled)
        try:
            table = self.table = self.table or run_with_progress(
                "Reading…", lambda: self._read_table(options)
            )
            target = self._target if self._target in [each.name for each in table.columns] else None
            self.work = run_with_progress(
                "Preparing the data…",
                lambda: Work.start(table, TableChoice.proposed(table, target), seed=self._seed),
            )
        except (LabError, Cancelled) as error:
            self._show(str(error))
        else:
            self._show()

    def _show(self, error: str = "") -> None:
        table, choice = self.table, self._dataset.choice if self._dataset else None
        used = dict(table.options) if table else self._overruled
        if table:
            self.fields["sheet"].offer((name, name) for name in table.sheets)
        for name, field in self.fields.items():
            if name != "sheet":
                options, value = {None: "Detect"} | dict(OPTIONS[name][1]), used.get(name)
                options.setdefault(value, str(value))
                field.offer(options.items())
            field.show_value(used.get(name))
        is_workbook = self.fields["sheet"].count() > 0
        for name in ("sheet", "separator", "encoding"):
            self._labelled[self.fields[name]].setVisible(is_workbook == (name == "sheet"))
        self.target.offer((each.name, each.name) for each in (table.columns if table else ()))
        self.target.show_value(choice.target if choice else self._target)
        self.grid.show_table(table or Table("", (), 0), choice)
        self.notes.setText(" ".join(table.notes[:6]) if table else "")
        self.error.setText(error)
        self.notes.setVisible(bool(self.notes.text()))
        self.error.setVisible(bool(error))
        self.use.setEnabled(self.work is not None)
