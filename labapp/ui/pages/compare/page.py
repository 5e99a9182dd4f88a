"""Compare: what each change did, and whether it was more than luck."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QPushButton

from labapp.project.experiments.run_table import score_name
from labapp.throttle import Throttle
from labapp.ui.pages.base import Page
from labapp.ui.pages.compare.fold_panel import FoldConclusion, FoldPanel
from labapp.ui.pages.compare.fold_view import FoldView
from labapp.ui.pages.compare.overlay import OverlayView
from labapp.ui.pages.compare.run_panel import RunPanel
from labapp.ui.pages.compare.spread import SpreadView
from labapp.ui.pages.compare.vary import Conclusion, VaryPanel
from labapp.ui.state.document import Document
from labapp.ui.views.pane import Pane, let_panes_fill
from labapp.ui.widgets.parts import (
    STRETCH,
    Panel,
    button,
    column,
    one_of,
    row,
    tip,
)
from labapp.ui.widgets.room import Place, Room, reveal

LIVE_SECONDS = 0.3  # between looks at the run that is being trained


class ComparePage(Page):
    title = "Compare"
    topic = "compare"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        curves, results = Pane(document, [OverlayView]), Pane(document, [SpreadView])
        assert isinstance(curves.view, OverlayView)
        assert isinstance(results.view, SpreadView)
        self.overlay, self.spread = curves.view, results.view
        self.runs = RunPanel(document)
        self.vary = VaryPanel(document, self.spread)
        self.conclusion = Conclusion(document, self.spread)
        fold_pane = Pane(document, [FoldView])
        assert isinstance(fold_pane.view, FoldView)
        self.fold_view = fold_pane.view
        self.folds = FoldPanel(document, self.fold_view)
        self.fold_conclusion = FoldConclusion(document, self.fold_view)
        self.chips: dict[str, QPushButton] = {}
        self.log_scale = button("Log scale", self._switch_scale, "chip")
        self.log_scale.setCheckable(True)
        help = "Trains a small network with no pretraining on the same split. Yours is not changed."
        self.scratch = button(
            "Train from scratch too", self.runs.train_from_scratch, "primary", help
        )
        self.runs.compared.connect(self._overlay_scores)
        measures = self._add_chips("measure", loss="Loss", score="Score")
        parts = self._add_chips("part", held_out="Held out", train="Training")
        options = row(
            row(*measures, gap=3), row(*parts, gap=3), self.log_scale, STRETCH, self.scratch, gap=16
        )
        options.setContentsMargins(5, 2, 0, 2)
        curves.add_controls(options)

        self._results = Panel("ground").hold(column(results, self.conclusion, grow=results), 0, 0)
        by_fold = column(fold_pane, self.fold_conclusion, grow=fold_pane)
        self._fold_results = Panel("ground").hold(by_fold, 0, 0)
        self._awaits_results = False
        plots = Room(
            Place(curves, 800, least=440, folds=1),
            Place(self._results, 540, SpreadView.title, least=360, folds=2),
            Place(self._fold_results, 540, FoldView.title, least=360, folds=3),
        )
        controls = Room(
            Place(self.runs, 920, least=520, folds=1),
            Place(self.vary, 360, least=340, folds=2, grows=False),
            Place(self.folds, 200, least=190, folds=3, grows=False),
        )
        below = Place(
            controls, 170, "Runs · Vary one thing · Cross-validate", least=165, aside=True
        )
        self.setLayout(column(Room(Place(plots, 560, least=230), below, vertical=True)))
        self._results.hide()
        self._fold_results.hide()
        self.folds.finished.connect(self._show_folds)
        self.vary.sweeper.started.connect(self._await_results)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or a plot's title would get the focus
        let_panes_fill(self)
        self._throttle = Throttle(least=LIVE_SECONDS)
        self.runs.grid.changed.connect(self._draw_runs)
        document.runs.changed.connect(self.sync_if_shown)

    def _add_chips(self, option: str, **choices: str) -> list[QAbstractButton]:
        for value, text in choices.items():
            self.chips[value] = button(text, partial(self._choose, option, value), "chip")
        return one_of(self, *(self.chips[value] for value in choices)).buttons()

    def _choose(self, option: str, value: str) -> None:
        self.overlay.set_option(option, value)
        is_loss = self.overlay.measure == "loss"
        self.log_scale.setEnabled(is_loss)
        self.log_scale.setChecked(is_loss and self.overlay.logarithmic)
        self.log_scale.setToolTip(tip("" if is_loss else "Only the loss has a log scale."))

    def _overlay_scores(self, ids: list[str]) -> None:
        self.runs.grid.cells.ticks.update(dict.fromkeys(ids, True))
        self.chips["score"].click()
        self._draw_runs()

    def _switch_scale(self) -> None:
        self.overlay.set_option("logarithmic", self.log_scale.isChecked())

    def sync(self) -> None:
        document = self.document
        if document.is_training and self._throttle.is_due:
            self._throttle.begin()
            document.runs.keep(document.work, scores=False)
        self.scratch.setVisible(document.project.graph.has_pretrained)
        self.runs.grid.sync()
        self.vary.sync()
        self.folds.sync()
        self._results.setVisible(self.spread.sweep is not None)
        self._fold_results.setVisible(bool(document.runs.log.cross_validations))
        if self._awaits_results and self.spread.sweep:
            self._awaits_results = False
            reveal(self._results)

    def _show_folds(self) -> None:
        self._fold_results.show()
        reveal(self._fold_results)

    def _await_results(self) -> None:
        self._awaits_results = True

    def _draw_runs(self) -> None:
        grid, overlay = self.runs.grid, self.overlay
        overlay.runs, overlay.chosen = grid.drawn(), grid.chosen()
        overlay.reference = grid.cells.reference
        name = score_name(overlay.runs)
        self.chips["score"].setText(name[0].upper() + name[1:])
        overlay.sync()
