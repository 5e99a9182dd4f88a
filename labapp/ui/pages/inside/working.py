"""The present step in words, in symbols and in numbers."""

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QResizeEvent

from labapp.teaching.stepper.steps import explain
from labapp.ui.pages.inside.applying import Applying
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.equations import Equations
from labapp.ui.widgets.formula import Formulas, zoom_for
from labapp.ui.widgets.number_grid import NumberGrid
from labapp.ui.widgets.parts import Message, Panel, Sentence, column, label, row, scrolling


class WorkingPanel(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.title, self.count = Sentence("heading"), label(style="muted")
        self.count.setContentsMargins(2, 0, 2, 0)  # magnified text is slightly wider
        self.words = label(wrap=True)
        self.formulas, self.equations = Formulas(19), Equations()
        self._well = Panel("well").hold(column(self.formulas), 8, 7)
        self.applying = Applying(stepper)
        self.grid_title, self.grid = Message("muted"), NumberGrid()
        self.grid.setMinimumHeight(92)
        heading = row(self.title, self.count, grow=self.title)
        step = (heading, self.words, self._well, self.equations, self.applying)
        parts = column(*step, self.grid_title, self.grid, gap=6, grow=self.grid)
        self.hold(column(scrolling(parts, 10, 8)), 1, 1)
        self._zoom = 1.0
        self.grid.clicked.connect(self._choose)
        self.grid.activated.connect(self._choose)
        self.grid.numbers.typed.connect(self._type)
        stepper.changed.connect(self._sync)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (zoom := zoom_for(self.size(), QSize(440, 560))) != self._zoom:
            self._zoom = self.grid.most_zoom = zoom
            for part in (self.formulas, self.equations, self.applying.approach):
                part.set_zoom(zoom)
            texts = {self.title: 14, self.words: 13, self.grid_title: 12, self.applying.losses: 12}
            for text, size in texts.items():
                text.setStyleSheet(f"font-size: {round(size * (1 + zoom) / 2)}px")

    def _sync(self) -> None:
        stepper, step, focus = self.stepper, self.stepper.step, self.stepper.focus
        shown = explain(stepper.trace, step, focus)
        self.title.setText(shown.title)
        self.count.setText(f"{stepper.index + 1} of {len(stepper.steps)}")
        self.words.setText(shown.words)
        self._well.setVisible(bool(shown.formulas))
        self.formulas.show_formulas(shown.formulas)
        self.equations.show_lines(shown.lines)
        self.applying.setVisible(step.kind == "update")
        if step.kind == "update":
            self.applying.sync()
        if grid := shown.grid:
            self.grid_title.setText(grid.title)
            self.grid.show_grid(grid)

    def _choose(self, index: QModelIndex) -> None:
        if self.grid.numbers.grid.has_word_rows:
            self.stepper.choose_word(index.row())
        elif focus_at := self.grid.numbers.grid.focus_at:
            self.stepper.choose(focus_at(index.row(), index.column()), stay=True)

    def _type(self, row: int, column: int, value: float) -> None:
        if focus_at := self.grid.numbers.grid.focus_at:
            self.stepper.choose(focus_at(row, column), stay=True)
            self.stepper.set_parameter(self.stepper.parameter_at(focus_at(row, column)), value)
