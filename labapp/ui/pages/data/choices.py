"""What to predict, and how to split and scale."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.data.split import Split, SplitChoice
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.generated import Recipe
from labapp.data.targets import TaskName
from labapp.ui.drawing.theme import look
from labapp.ui.pages.data.read_as import ReadAs
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import FIELD_WIDTH, Choice, Form
from labapp.ui.widgets.parts import STRETCH, Panel, column, label, row, rule, scrolling
from labapp.ui.widgets.table_grid import PARTS

TASKS = (("classification", "A class"), ("regression", "A number"))


class SplitBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sizes: dict[str, int] = {}
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, left = look.colours, 0.0
        shades = {
            "train": colours.ink,
            "held_out": colours.held_out,
            "unused": colours.line,
            "sealed": colours.warning,
        }
        with QPainter(self) as painter:
            for part, size in self.sizes.items():
                width = self.width() * size / sum(self.sizes.values())
                painter.fillRect(
                    QRectF(left, 0, max(width - 2, 1), 8), shades.get(part, colours.faint)
                )
                left += width


class SplitSection(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("section")
        self.document = document
        split = document.project.data.split
        self.method = Form(split, ["method"])
        self.form = Form(split, ["held_out", "training_rows", "seed", "copies_together"])
        self.by = Choice("Column to split by")
        self._by_row = titled("Column", self.by)
        self.bar, self.sizes = SplitBar(), label(style="muted", wrap=True)
        self.own_part = label(
            "This data comes with its own test part, which is held out.", "muted", True
        )
        self.hold(
            column(
                label("Split", "heading"),
                self.own_part,
                self.method,
                self._by_row,
                self.form,
                self.bar,
                self.sizes,
                gap=5,
            ),
            0,
            0,
        )
        self.method.edited.connect(self._change_method)
        self.form.edited.connect(self._edit)
        self.by.chosen.connect(
            lambda name: self._edit(self.document.project.data.split.changed(column=name), "split")
        )

    def show_split(self, choice: SplitChoice, split: Split, columns: list[str]) -> None:
        """Without `columns` there is nothing to order or group by."""
        self.method.show_settings(choice)
        self.method.setVisible(bool(columns))
        self.own_part.setVisible(choice.held_out_from is not None)
        self.form.show_settings(choice)
        self.form.show_field("held_out", choice.held_out_from is None)
        self.form.show_field("copies_together", choice.method == "random")
        self._by_row.setVisible(bool(columns) and choice.method != "random")
        self.by.offer(
            [
                *([(None, "File order")] if choice.method == "order" else []),
                *((each, each) for each in columns),
            ]
        )
        self.by.show_value(choice.column)
        self.bar.sizes = {part: size for part in PARTS if (size := len(split.part(part)))}
        self.bar.update()
        self.sizes.setText(
            " · ".join(f"{size:,} {PARTS[part]}" for part, size in self.bar.sizes.items())
        )

    def _change_method(self, split: SplitChoice) -> None:
        dataset = self.document.work.tabular
        self._edit(
            split.changed(column=dataset.choice.likely_split_column(dataset.table, split.method)),
            "split",
        )

    def _edit(self, split: SplitChoice, title: str) -> None:
        self.document.edit_data(f"Change {title}", self.document.project.data.changed(split=split))


class Choices(Panel):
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
        self.recipe.edited.connect(self._remake)

    def show_data(self) -> None:
        dataset = self.document.work.tabular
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
        dataset = self.document.work.tabular
        self.document.edit_data("Change target", dataset.choice.with_target(dataset.table, name))

    def _choose_task(self, task: TaskName) -> None:
        self.document.edit_data("Change task", self.document.project.data.changed(task=task))

    def _choose_scaling(self, choice: TableChoice, title: str) -> None:
        self.document.edit_data(f"Change {title}", choice)

    def _remake(self, recipe: Recipe, title: str) -> None:
        work = self.document.work
        choice = work.tabular.choice.changed(recipe=recipe)
        if choice != work.tabular.choice:
            self.document.rework(f"Change {title}", lambda: work.with_table(recipe.table(), choice))


def titled(title: str, choice: Choice) -> QWidget:
    choice.setFixedWidth(FIELD_WIDTH)
    return Panel("section").hold(row(label(title), STRETCH, choice), 0, 0)
