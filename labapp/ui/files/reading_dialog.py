"""Shows how a file was read, and lets the student overrule it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from labapp.background import Cancelled
from labapp.data.dataset import Source
from labapp.data.sources import table_of
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import (
    DECIMALS,
    ENCODINGS,
    MOST_HEADER_ROWS,
    QUOTES,
    SEPARATORS,
    ReadOptions,
    Table,
)
from labapp.data.text.text import Text
from labapp.errors import LabError
from labapp.project.other_data import as_read
from labapp.project.work import Work
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, label, row
from labapp.ui.widgets.table_grid import TableGrid
from labapp.words import counted

Reader = Callable[[ReadOptions], Source]
TEXT_SHOWN = 20_000  # characters
HEADER_ROWS = ((0, "No header"), *((line, f"Line {line}") for line in range(1, 51)))
HEADER_HEIGHTS = tuple((rows, counted(rows, "row")) for rows in range(1, MOST_HEADER_ROWS + 1))
OPTIONS: dict[str, tuple[str, tuple[tuple[Any, str], ...]]] = {
    "sheet": ("Sheet", ()),
    "separator": ("Separator", SEPARATORS),
    "quote": ("Quotes", QUOTES),
    "header_row": ("Header line", HEADER_ROWS),
    "header_height": ("Header height", HEADER_HEIGHTS),
    "decimal": ("Decimal mark", DECIMALS),
    "encoding": ("Encoding", ENCODINGS),
    "as_text": ("Read as", ((False, "A table"), (True, "One text"))),
}


def titled(field: Choice) -> Panel:
    return Panel("section").hold(column(label(field.accessibleName(), "muted"), field, gap=2), 0, 0)


class ReadingFields:
    """A field for each reading option. `changed` is called when the student overrules one."""

    def __init__(self, changed: Callable[[], None], offers_text: bool = False) -> None:
        self._changed, self._offers_text = changed, offers_text
        self._overruled: dict[str, Any] = {}
        self._sheet: str | None = None
        self.fields = {name: Choice(title) for name, (title, _) in OPTIONS.items()}
        self.panels = {name: titled(field) for name, field in self.fields.items()}
        for name, field in self.fields.items():
            field.chosen.connect(lambda value, name=name: self._overrule(name, value))

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**self._overruled)

    def _overrule(self, name: str, value: Any) -> None:
        if self._sheet:
            self._overruled["sheet"] = self._sheet
        self._overruled[name] = value
        self._changed()

    def insist(self, as_text: bool) -> None:
        self._overruled["as_text"] = as_text

    def show(self, source: Source | None) -> None:
        """What was used to read this; None if reading failed."""
        table = table_of(source)
        self._sheet = table.options.sheet if table else None
        used = dict(table.options) if table else self._overruled
        if isinstance(source, Text):
            used = dict(ReadOptions(encoding=source.encoding, as_text=True))
        elif table:
            used["as_text"] = False if table.options.encoding else None
            self.fields["sheet"].offer((name, name) for name in table.sheets)
        for name, field in self.fields.items():
            if name != "sheet":
                options, value = {None: "Detect"} | dict(OPTIONS[name][1]), used.get(name)
                options.setdefault(value, str(value))
                field.offer(options.items())
            field.show_value(used.get(name))
            # A reader leaves empty the options that its kind of file does not have.
            key = "separator" if name == "quote" else name
            applies = not (table or isinstance(source, Text)) or used[key] is not None
            is_offered = applies or (name in self._overruled and not isinstance(source, Text))
            if name == "sheet":
                is_offered = field.count() > 0
            elif name == "as_text":
                is_offered = applies and self._offers_text
            self.panels[name].setVisible(is_offered)


class ReadingDialog(QDialog):
    """If it is accepted, `work` holds the data, with all of `known` that still applies."""

    def __init__(
        self,
        parent: QWidget,
        read: Reader,
        seed: int,
        known: Work | None = None,
        as_text: bool | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the file is read")
        self.resize(940, 560)
        self._read, self._seed = read, seed
        self.work = self._known = known
        self._lost: list[str] = []
        self._source = known.dataset.source if known else None
        self._target = self._choice.target if self._choice else None
        self._reading = ReadingFields(self._read_again, offers_text=True)
        self.fields, self.target = self._reading.fields, Choice("Target")
        self._target_panel = titled(self.target)
        self.target.chosen.connect(self._choose_target)
        self.grid, self.text = TableGrid(), QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("The start of the text")
        preview = column(self.grid, self.text)
        self.notes, self.error = label(style="muted", wrap=True), label(style="error", wrap=True)
        self.use = button("Use this data", self.accept, "primary")
        self.use.setDefault(True)
        fields = [*self._reading.panels.values(), self._target_panel]
        contents = column(
            row(*fields[:5]), row(*fields[5:]), preview, self.notes, self.error, grow=preview
        )
        layout = column(
            Panel().hold(contents), row(STRETCH, button("Cancel", self.reject), self.use)
        )
        layout.setContentsMargins(9, 9, 9, 9)
        self.setLayout(layout)
        if as_text is not None:
            self._reading.insist(as_text)
            self._read_again()
        elif known:
            self._reading.insist(isinstance(self._source, Text))  # another encoding keeps its kind
            self._show()
        else:
            self._try()

    @property
    def table(self) -> Table | None:
        return table_of(self._source)

    @property
    def _choice(self) -> TableChoice | None:
        choice = self.work.dataset.choice if self.work else None
        return choice if isinstance(choice, TableChoice) else None

    def _read_again(self) -> None:
        self._source = None
        self._try()

    def _choose_target(self, name: str) -> None:
        self._target = name
        self._try()

    def _try(self) -> None:
        self.work, self._lost, options = None, [], self._reading.options
        try:
            source = self._source = self._source or run_with_progress(
                "Reading…", lambda: self._read(options)
            )
            self.work, self._lost = run_with_progress(
                "Preparing the data…",
                lambda: as_read(source, self._target, self._seed, self._known),
            )
        except (LabError, Cancelled) as error:
            self._show(str(error))
        else:
            self._show()

    def _show(self, error: str = "") -> None:
        table, choice = self.table, self._choice
        source = self._source
        self._reading.show(source)
        self.text.setPlainText(source.text[:TEXT_SHOWN] if isinstance(source, Text) else "")
        self.text.setVisible(isinstance(source, Text))
        self.grid.setVisible(not isinstance(source, Text))
        table = choice.extended(table) if table and choice else table
        if self._lost:
            error = f"Read this way, the data loses {', '.join(self._lost)}."
        self._target_panel.setVisible(isinstance(self._source, Table))
        self.target.offer((each.name, each.name) for each in (table.columns if table else ()))
        self.target.show_value(choice.target if choice else self._target)
        self.grid.show_table(table or Table("", (), 0), choice)
        self.notes.setText(" ".join(source.notes[:6]) if source else "")
        self.error.setText(error)
        self.notes.setVisible(bool(self.notes.text()))
        self.error.setVisible(bool(error))
        self.use.setEnabled(self.work is not None)
