"""Back, Play and Next, a button for each step, and for a long pass, a list of its layers."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from labapp.teaching.explainers.explanation import Step
from labapp.ui.drawing.painting import widest
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Choice
from labapp.ui.widgets.parts import STRETCH, Panel, button, label, row, scrolling, tip

PLAY_MS = 1800
MANY_STEPS = 30  # with more, the buttons are grouped by layer


class StepBar(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.back = button("‹ Back", partial(self.move_by, -1), help="The step before (←)")
        self.play = button("Play", self._toggle_play, help="Go through the steps by itself")
        self.next = button("Next ›", partial(self.move_by, 1), "primary", "The next step (→)")
        self.play.setFixedWidth(66)
        self.chips: list[QPushButton] = []
        self._labels: list[tuple[str, str]] = []
        self._groups: list[tuple[QWidget, range]] = []  # each heading, and the steps after it
        self.layers = Choice("Go to a layer")
        self.layers.setToolTip(tip("Go to a layer, on the way forward (→) or back (←)"))
        self.layers.chosen.connect(self._jump)
        self._area = scrolling(row())
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        controls = (self.back, self.play, self.next, self.layers)
        self.hold(row(*controls, self._area, gap=6, grow=self._area), 6, 2)
        self.setFixedHeight(44)
        self._timer = QTimer(self, interval=PLAY_MS)
        self._timer.timeout.connect(self._play_on)
        self._area.horizontalScrollBar().rangeChanged.connect(self._show_step)
        for key, by in (("PgUp", -1), ("PgDown", 1)):
            QShortcut(QKeySequence(key), self, partial(self.move_by, by))
        stepper.changed.connect(self._sync)

    def _heading(self, step: Step) -> str:
        if len(self.stepper.steps) <= MANY_STEPS or step.layer_id is None:
            return step.phase
        name = self.stepper.trace.work.analysis.names[step.layer_id]
        return f"{'→' if step.is_forward else '←'} {name}"

    def _make_chips(self) -> None:
        self.chips, self._groups = [], []
        parts: list[QWidget] = []
        for heading, group in groupby(self._labels, key=lambda each: each[0]):
            title, first = label(heading, "muted"), len(self.chips)
            title.setContentsMargins(9, 0, 3, 0)
            for _, text in group:
                self.chips.append(button(text, partial(self._jump, len(self.chips)), "chip"))
                self.chips[-1].setCheckable(True)
            parts += [title, *self.chips[first:]]
            self._groups.append((title, range(first, len(self.chips))))
        self._area.setWidget(Panel("contents").hold(row(*parts, STRETCH, gap=2), 0, 0))
        self.layers.offer((own.start, self._labels[own.start][0]) for _, own in self._groups)
        self.layers.setFixedWidth(widest((name for name, _ in self._labels), 13) + 44)
        self.layers.setVisible(len(self.chips) > MANY_STEPS)

    def _sync(self) -> None:
        steps, index = self.stepper.steps, self.stepper.index
        if (labels := [(self._heading(step), step.label) for step in steps]) != self._labels:
            self._labels = labels
            self._make_chips()
        for place, chip in enumerate(self.chips):
            chip.setChecked(place == index)
        self._show_step()
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < len(steps) - 1)

    def _show_step(self) -> None:
        """Also when the scroll range changes, because only then do new buttons have their places."""
        for title, own in self._groups:
            if self.stepper.index in own:
                self.layers.show_value(own.start)
                if len(self.chips) > MANY_STEPS:
                    self._area.ensureWidgetVisible(self.chips[own[-1]], 0, 0)
                    self._area.ensureWidgetVisible(title, 0, 0)
                self._area.ensureWidgetVisible(self.chips[self.stepper.index], 120, 0)

    def _jump(self, index: int) -> None:
        self._stop()
        self.stepper.go_to(index)

    def move_by(self, by: int) -> None:
        self._stop()
        self.stepper.move_by(by)

    def _toggle_play(self) -> None:
        if self._timer.isActive():
            self._stop()
            return
        self.play.setText("Stop")
        self._timer.start()
        if self.next.isEnabled():
            self.stepper.move_by(1)
        else:
            self.stepper.go_to(0)

    def _play_on(self) -> None:
        self.stepper.move_by(1)
        if not self.next.isEnabled():
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
