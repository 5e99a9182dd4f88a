"""The part of the Data page that shows a table."""

from functools import partial

from PySide6.QtWidgets import QMenu

from labapp.data.dataset import Example
from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset, can_label
from labapp.data.tables.generated import Recipe
from labapp.data.targets import TaskName
from labapp.project.table_edits import with_table
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.kinds.tables.columns import TablePanel
from labapp.ui.kinds.tables.encoded import EncodedPanel
from labapp.ui.kinds.tables.points import PointsView
from labapp.ui.kinds.workspace import SourceWorkspace
from labapp.ui.pages.data.split import titled
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.parts import STRETCH, Panel, add_switch, button, column, label, row, rule

TASKS = (
    ("classification", "A class"),
    ("regression", "A number"),
    ("reconstruction", "The input itself"),
)
MOST_IN_MENU = 60


class TableWorkspace(SourceWorkspace):
    dataset: TableDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.table, self.encoded = TablePanel(document, files), EncodedPanel()
        self.points = Pane(document, [PointsView])
        self._row = document.example.row
        self.target, self.task = Choice("Target"), Choice("Task", TASKS)
        self.colour_by, self.more_targets = Choice("Colour by"), QMenu("More targets", self)
        self.more_targets.aboutToShow.connect(self._list_targets)
        self._target_row = titled("Target", self.target)
        self._colour_row = titled("Colour by", self.colour_by)
        self._also = label("", "small", wrap=True)
        help = "Predict several numbers at once, or take one away again."
        self._more = button("More targets", self.more_targets, "quiet", help)
        self.scaling = Form(TableChoice(target="", task="regression", features=()))
        self.read_as = ReadAs(document, files)
        self.recipe = Form(Recipe(pattern="blobs"))
        self._points = Panel("section").hold(
            column(label("Points", "heading"), self.recipe, rule(), gap=7), 0, 0
        )
        predict = column(
            label("Predict", "heading"),
            self.read_as,
            self._target_row,
            titled("As", self.task),
            self._colour_row,
            self._also,
            row(STRETCH, self._more),
            self.scaling,
            gap=5,
        )
        choices = column(self._points, predict)
        self.lay_out((self.table, 322), (self.points, 440), (self.encoded, 375), choices=choices)
        self.target.chosen.connect(self._choose_target)
        self.colour_by.chosen.connect(self._choose_label)
        self.task.chosen.connect(self._choose_task)
        self.scaling.edited.connect(self.edit)
        self.split.method.edited.connect(self._choose_split_method)
        self.recipe.edited.connect(self._remake)

    def show_example(self, example: Example) -> None:
        if example.row != self._row:
            self._row = example.row
            self.table.show_row(example.row)
        self.encoded.show_example(self.dataset, example)

    def show_choices(self) -> None:
        self.table.show_data()
        dataset = self.dataset
        choice, names = dataset.choice, [each.name for each in dataset.extended.columns]
        self.target.offer((name, name) for name in names)
        self.target.show_value(choice.target)
        self.task.show_value(choice.task)
        self._target_row.setVisible(bool(choice.predicted))
        self._colour_row.setVisible(not choice.predicted)
        if not choice.predicted:
            labels = [each.name for each in choice.columns(dataset.table) if can_label(each)]
            self.colour_by.offer([("", "Nothing"), *((name, name) for name in labels)])
            self.colour_by.show_value(choice.target if choice.target in labels else "")
        self._also.setText(f"Also predicts {', '.join(choice.more_targets)}.")
        self._also.setVisible(bool(choice.more_targets))
        self._more.setVisible(choice.task == "regression")
        self.read_as.sync()
        self.scaling.show_settings(choice)
        self.scaling.show_field("log_target", choice.task == "regression")
        self.scaling.show_field("noise", not choice.predicted)
        self.split.show_split(choice.split, dataset.split, names)
        self._points.setVisible(choice.recipe is not None and choice.recipe.pattern != "painted")
        if choice.recipe:
            self.recipe.show_settings(choice.recipe)

    def _choose_target(self, name: str) -> None:
        self.edit(self.dataset.choice.with_target(self.dataset.table, name), "target")

    def _list_targets(self) -> None:
        choice, menu = self.dataset.choice, self.more_targets
        menu.clear()
        numbers = [
            each.name for each in choice.columns(self.dataset.table) if each.type == "number"
        ]
        # Targets tend to be the last columns. Role, above the table, reaches any column.
        for name in (n for n in numbers if n in numbers[-MOST_IN_MENU:] or n in choice.targets):
            if [name] != [*choice.targets]:  # the only target cannot be taken away
                add_switch(menu, name, name in choice.targets, partial(self._switch_target, name))

    def _switch_target(self, name: str) -> None:
        choice, table = self.dataset.choice, self.dataset.table
        if name in choice.targets:
            self.document.rework_data("Remove a target", lambda: choice.without_targets([name]))
        else:
            names = [*choice.targets, name]
            self.document.rework_data("Add a target", lambda: choice.with_targets(table, names))

    def _choose_label(self, name: str) -> None:
        self.edit(self.dataset.choice.with_label(self.dataset.table, name), "colours")

    def _choose_task(self, task: TaskName) -> None:
        self.edit(self.dataset.choice.with_task(self.dataset.table, task), "task")

    def _choose_split_method(self, split: SplitChoice) -> None:
        likely = self.dataset.choice.split_column(self.dataset.table, split.method)
        self.split.edit(split.changed(column=likely), "split")

    def _remake(self, recipe: Recipe, title: str) -> None:
        work, choice = self.document.work, self.dataset.choice.changed(recipe=recipe)
        if choice != self.dataset.choice:
            self.document.rework(
                f"Change {title}", lambda: with_table(work, recipe.table(), choice)
            )
