"""What to predict, and how to split and scale."""

from labapp.data.split import SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.generated import Recipe
from labapp.data.targets import TaskName
from labapp.project.table_edits import with_table
from labapp.ui.kinds.read_as import ReadAs
from labapp.ui.pages.data.split import SplitSection, titled
from labapp.ui.state.document import Document
from labapp.ui.views.base import ShowsData
from labapp.ui.widgets.form import Choice, Form
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, rule, scrolling

TASKS = (("classification", "A class"), ("regression", "A number"))


class Choices(ShowsData, Panel):
    dataset: TableDataset

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.target, self.task = Choice("Target"), Choice("Task", TASKS)
        self.scaling = Form(TableChoice(target="", task="regression", features=()))
        self.split = SplitSection(document)
        self.read_as = ReadAs(document)
        self.recipe = Form(Recipe(pattern="blobs"))
        self._points = Panel("section").hold(
            column(label("Points", "heading"), self.recipe, rule(), gap=7), 0, 0
        )
        predict = column(
            label("Predict", "heading"),
            self.read_as,
            titled("Target", self.target),
            titled("As", self.task),
            self.scaling,
            gap=5,
        )
        self.hold(
            column(scrolling(column(self._points, predict, rule(), self.split, STRETCH), 12, 9)),
            1,
            1,
        )
        self.setMinimumWidth(264)
        self.target.chosen.connect(self._choose_target)
        self.task.chosen.connect(self._choose_task)
        self.scaling.edited.connect(self._choose_scaling)
        self.split.method.edited.connect(self._choose_split_method)
        self.recipe.edited.connect(self._remake)

    def show_data(self) -> None:
        dataset = self.dataset
        choice, names = dataset.choice, [each.name for each in dataset.table.columns]
        self.target.offer((name, name) for name in names)
        self.target.show_value(choice.target)
        self.task.show_value(choice.task)
        self.read_as.sync()
        self.scaling.show_settings(choice)
        self.split.show_split(choice.split, dataset.split, names)
        self._points.setVisible(choice.recipe is not None and choice.recipe.pattern != "painted")
        if choice.recipe:
            self.recipe.show_settings(choice.recipe)

    def _choose_target(self, name: str) -> None:
        dataset = self.dataset
        self.document.edit_data("Change target", dataset.choice.with_target(dataset.table, name))

    def _choose_task(self, task: TaskName) -> None:
        self.document.edit_data("Change task", self.document.project.data.changed(task=task))

    def _choose_scaling(self, choice: TableChoice, title: str) -> None:
        self.document.edit_data(f"Change {title}", choice)

    def _choose_split_method(self, split: SplitChoice) -> None:
        likely = self.dataset.choice.split_column(self.dataset.table, split.method)
        self.split.edit(split.changed(column=likely), "split")

    def _remake(self, recipe: Recipe, title: str) -> None:
        work, choice = self.document.work, self.dataset.choice.changed(recipe=recipe)
        if choice != self.dataset.choice:
            self.document.rework(
                f"Change {title}", lambda: with_table(work, recipe.table(), choice)
            )
