"""For two classes: the threshold on their histograms, and the confusion matrix that follows."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QMessageBox

from labapp.background import Cancelled
from labapp.engine.settings import Control
from labapp.project.work import Work
from labapp.tasks.base import USUAL_THRESHOLD, Predictions
from labapp.tasks.class_scores import BALANCED_ACCURACY, F1, positive_tally
from labapp.tasks.ranking import RECALLS, Ranking, scores_of
from labapp.tasks.scoring import evaluate
from labapp.teaching.score_words import picked_text, threshold_origin
from labapp.ui.drawing.painting import plot_pen, text_width
from labapp.ui.drawing.theme import TEXT_SIZE, look
from labapp.ui.pages.test.classes import ConfusionView
from labapp.ui.pages.test.ranking import TwoClassView
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.state.moment import Moment
from labapp.ui.state.threshold import Threshold
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.form import NumberChoice
from labapp.ui.widgets.parts import Sentence, button, message_box, row, tip

Key = Qt.Key
BINS = 40
EDGES = np.linspace(0, 1, BINS + 1)
THINNEST = 0.02  # of the tallest bar, so that a single example can be seen
KEY_STEPS = {Key.Key_Left: -0.01, Key.Key_Right: 0.01, Key.Key_PageDown: -0.1, Key.Key_PageUp: 0.1}
NUMBERS = Control(suggestions=(0.1, 0.25, USUAL_THRESHOLD, 0.75, 0.9))
FIELD_WIDTH, BESIDE_NUMBER = 88, 48  # the least, and what the arrow and margins take
HINT = "Drag the line, or press ← and →."


class SmallConfusion(ConfusionView):
    def class_name(self, index: int) -> str:
        """Without the target's name, which the histograms above it have."""
        return self.dataset.classes[index] if index < self.known else super().class_name(index)


class ThresholdView(TwoClassView):
    """The rarer class is above the axis and the other below, each as shares of its own examples."""

    title = "Threshold"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.threshold = document.shared(Threshold)
        self.confusion = SmallConfusion(document)
        self.confusion.setMinimumHeight(100)
        self.confusion.setCursor(Qt.CursorShape.ArrowCursor)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.addWidget(self.confusion, 2)
        layout.setStretch(0, 3)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self._is_dragging = False
        self._presses = object()  # the keys pressed during one visit undo as one step

    def rebuild(self, moment: Moment) -> None:
        plot, classes = self.plot, (self.positive, 1 - self.positive)
        plot.start(f"probability of {self.class_name(self.positive)}", "share of the class")
        self._bars = [
            plot.add(
                pg.BarGraphItem(
                    x0=EDGES[:-1], width=0.9 / BINS, height=0, brush=look.class_colour(k), pen=None
                )
            )
            for k in classes
        ]
        plot.add(pg.InfiniteLine(0, angle=0, pen=plot_pen(look.colours.edge)))
        self.line = plot.add(pg.InfiniteLine(), z=2)
        self.line.addMarker("<|>", 0.93, 10)
        self._classes = [
            (f"{arrow} truly {self.class_name(k)}", look.class_colour(k).name())
            for arrow, k in zip("↑↓", classes, strict=True)
        ]
        self._binned: object = None

    def refresh(self, moment: Moment) -> None:
        network, colours = self.report.network, look.colours
        if self._binned is not network.values:
            self._binned = network.values
            self._show_histograms()
        self.line.setValue(self.threshold.value)
        self.line.setPen(plot_pen(colours.accent if self.hasFocus() else colours.ink, 2))
        tally = positive_tally(network)
        readings = [
            f"precision {F1.text(tally.precision if tally.called else None)}",
            f"recall {F1.text(tally.recall if tally.truly else None)}",
            F1.named(F1.value(network)),
        ]
        self.plot.key = [(" · ".join(readings), colours.ink), *self._classes]
        self.setAccessibleDescription(f"Threshold {self.threshold.value:g}: {', '.join(readings)}")

    def _show_histograms(self) -> None:
        scores, is_positive = scores_of(self.report.network)
        bins = np.clip((scores * BINS).astype(np.intp), 0, BINS - 1)
        self._counts = np.array([np.bincount(bins, c, BINS) for c in (is_positive, ~is_positive)])
        shares = self._counts / np.maximum(self._counts.sum(axis=1, keepdims=True), 1)
        tallest = shares.max(axis=1)
        heights = (shares > 0) * np.maximum(shares / tallest.clip(1e-9)[:, None], THINNEST)
        for bars, height in zip(self._bars, (heights[0], -heights[1]), strict=True):
            bars.setOpts(height=height)
        ticks = [(1, f"{tallest[0]:.0%}"), (0, "0"), (-1, f"{tallest[1]:.0%}")]
        self.plot.left.setTicks([ticks])
        self.plot.show_range((-0.02, 1.02), (-1.1, 1.1))

    def redraw(self) -> None:
        self.confusion.setHidden(bool(self.reason))
        super().redraw()

    def describe_place(self, at: QPointF) -> str | None:
        place = min(max(int(at.x() * BINS), 0), BINS - 1)
        counts = zip(self._counts[:, place], (self.positive, 1 - self.positive), strict=True)
        lines = (f"{count:,.0f} truly {self.class_name(k)}" for count, k in counts)
        return "\n".join([f"{EDGES[place]:g} to {EDGES[place + 1]:g}", *lines])

    def _drag_to(self, point: QPointF) -> None:
        box = self.plot.box
        value = box.mapSceneToView(self.plot.mapToScene(point.toPoint())).x()
        decimals = 2 if 0.05 < value < 0.95 else 3  # a rare class's scores crowd at the ends
        self.threshold.drag_to(min(max(round(value, decimals), 0.0), 1.0))

    def click(self, point: QPointF, moment: Moment) -> None:
        if self.plot.value_at(point) is not None:
            self._is_dragging, self._presses = True, object()
            self._drag_to(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self._drag_to(event.position())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging and event.button() == Qt.MouseButton.LeftButton:
            self._is_dragging = False
            self.threshold.drop()

    def _give_up_drag(self) -> None:
        self._is_dragging = False
        self.threshold.drag_to(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._give_up_drag()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_dragging and event.key() == Key.Key_Escape:
            self._give_up_drag()
        elif event.key() in KEY_STEPS and not (self.reason or self._is_dragging):
            is_fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            value = self.threshold.value + KEY_STEPS[Key(event.key())] / (10 if is_fine else 1)
            self.threshold.set(min(max(round(value, 8), 0), 1), merging=self._presses)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._presses = object()
        self.renew()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.renew()


def _validate(work: Work) -> Predictions:
    return evaluate(work.network(), work.task, work.dataset.split.validation)


class ThresholdPane(Pane):
    def __init__(self, document: Document) -> None:
        super().__init__(document, [ThresholdView])
        self.threshold = document.shared(Threshold)
        self.field = NumberChoice("Threshold", NUMBERS, whole=False)
        self.field.setToolTip(tip("From this probability on, the rarer class is the answer."))
        self.field.chosen.connect(self._type)
        self.picks = QMenu(self)
        for metric in (F1, BALANCED_ACCURACY):
            best = partial(Ranking.best_threshold, key=metric.key)
            self.picks.addAction(f"Best {metric.label}", partial(self._pick, best))
        recalls = self.picks.addMenu("Recall of at least")
        for recall in RECALLS:
            enough = partial(Ranking.threshold_for_recall, recall=recall)
            recalls.addAction(f"{recall:.0%}", partial(self._pick, enough))
        self.pick = button("Pick", self.picks, help="Chooses a threshold on the validation rows.")
        self.origin = Sentence("small")
        self.add_controls(row(self.field, self.pick, self.origin, gap=6, grow=self.origin))
        self.threshold.changed.connect(self._show_threshold)
        self._show_threshold()

    def _show_threshold(self) -> None:
        self.field.show_value(self.threshold.value)
        needed = int(text_width(self.field.currentText(), TEXT_SIZE)) + BESIDE_NUMBER
        self.field.setFixedWidth(max(FIELD_WIDTH, needed))
        self.origin.setText(threshold_origin(self.threshold.task).capitalize() or HINT)

    def _type(self, value: object) -> None:
        self.threshold.set(value)
        self._show_threshold()

    def _pick(self, choose: Callable[[Ranking], float]) -> None:
        document, work = self.document, self.document.work
        if not work.project.training.needs_validation:
            self._offer_validation_rows()
            return
        if not (work.checkpoint and work.checkpoint.step) or document.is_training:
            document.tell("Train the network first, and pick a threshold when it has stopped.")
            return
        try:
            said = run_with_progress("Scoring…", partial(_validate, work))
        except Cancelled:
            return
        if not (ranking := Ranking.of(said)).has_both_classes:
            document.warn("The validation rows are too few: they do not have both classes.")
            return
        self.threshold.set(value := choose(ranking), "validation")
        if self.threshold.value == value:  # a lesson may refuse it
            document.tell(picked_text(said.decided_by(self.threshold.task)))

    def _offer_validation_rows(self) -> None:
        box = message_box(
            self,
            "Picking a threshold needs validation rows, and this run has none.",
            "A threshold picked on the held-out rows would flatter their score. “Keep best epoch” "
            "sets some training rows aside for validation. You then train again, and pick. "
            "This run stays on Compare, and Undo brings it back.",
        )
        agree = box.addButton("Set rows aside", QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        agree.clicked.connect(self._set_rows_aside)
        box.open()

    def _set_rows_aside(self) -> None:
        project = self.document.project
        training = project.training.changed(keep_best=True)
        self.document.edit("Set validation rows aside", project.changed(training=training))
