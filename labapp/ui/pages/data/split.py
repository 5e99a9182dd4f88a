"""How the examples are split into training and held-out ones."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.data.split import Split, SplitChoice
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import FIELD_WIDTH, Choice, Form
from labapp.ui.widgets.parts import Message, Panel, Sentence, column, label, row
from labapp.ui.widgets.table_grid import PARTS


def part_colour(name: str) -> str:
    """For a part of the split, by the name that it is shown with."""
    colours = look.colours
    shades = {
        "training": colours.ink,
        "validation": colours.good,
        "held out": colours.held_out,
        "sealed": colours.warning,
    }
    return shades.get(name, colours.faint)


class SplitBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sizes: dict[str, int] = {}
        self.setFixedHeight(8)

    def paintEvent(self, event: QPaintEvent) -> None:
        left = 0.0
        with QPainter(self) as painter:
            for part, size in self.sizes.items():
                width = self.width() * size / sum(self.sizes.values())
                painter.fillRect(QRectF(left, 0, max(width - 2, 1), 8), part_colour(PARTS[part]))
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
        self.note = Message("muted")
        self.own_part = label(
            "This data comes with its own test part, which is held out.", "muted", True
        )
        choices = self.own_part, self.method, self._by_row, self.form
        self.hold(
            column(label("Split", "heading"), *choices, self.bar, self.sizes, self.note, gap=5),
            0,
            0,
        )
        self.form.edited.connect(self.edit)
        self.by.chosen.connect(
            lambda name: self.edit(self.document.project.data.split.changed(column=name), "split")
        )

    def show_split(
        self, choice: SplitChoice, split: Split, columns: list[str], note: str = ""
    ) -> None:
        """Without `columns` there is nothing to order or group by."""
        self.note.setText(note)
        self.method.show_settings(choice)
        self.method.setVisible(bool(columns))
        self.own_part.setVisible(choice.held_out_from is not None)
        self.form.show_settings(choice)
        self.form.show_field("held_out", choice.held_out_from is None)
        self.form.show_field("copies_together", choice.method == "random")
        self._by_row.setVisible(bool(columns) and choice.method != "random")
        file_order = [(None, "File order")] if choice.method == "order" else []
        self.by.offer([*file_order, *((each, each) for each in columns)])
        self.by.show_value(choice.column)
        self.bar.sizes = {part: size for part in PARTS if (size := len(split.part(part)))}
        self.bar.update()
        self.sizes.setText(
            " · ".join(f"{size:,} {PARTS[part]}" for part, size in self.bar.sizes.items())
        )

    def edit(self, split: SplitChoice, title: str) -> None:
        self.document.edit_data(f"Change {title}", self.document.project.data.changed(split=split))


def titled(title: str, choice: Choice) -> QWidget:
    choice.keep_width(FIELD_WIDTH)
    words = Sentence()
    words.setText(title)
    words.setMinimumWidth(min(words.sizeHint().width(), 90))
    return Panel("section").hold(row(words, choice, grow=words), 0, 0)
