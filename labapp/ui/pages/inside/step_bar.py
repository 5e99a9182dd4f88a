"""Back, Play and Next, and a button for each step."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.parts import STRETCH, Panel, button, label, row, scrolling

PLAY_MS = 1800


class StepBar(Panel):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self.back = button("‹ Back", partial(self.move_by, -1), help="The step before (←)")
        self.play = button("Play", self._toggle_play, help="Go through the steps by itself")
        self.next = button("Next ›", partial(self.move_by, 1), "primary", "The next step (→)")
        self.play.setFixedWidth(66)
        self.chips: list[QPushButton] = []
        self._labels: list[str] = []
        self._area = scrolling(row())
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hold(row(self.back, self.play, self.next, self._area, gap=6, grow=self._area), 6, 2)
        self.setFixedHeight(44)
        self._timer = QTimer(self, interval=PLAY_MS)
        self._timer.timeout.connect(self._play_on)
        self._area.horizontalScrollBar().rangeChanged.connect(self._show_step)
        for key, by in (("PgUp", -1), ("PgDown", 1)):
            QShortcut(QKeySequence(key), self, partial(self.move_by, by))
        stepper.changed.connect(self._sync)

    def _sync(self) -> None:
        steps, index = self.stepper.steps, self.stepper.index
        if [step.label for step in steps] != self._labels:
            self._labels, self.chips = [step.label for step in steps], []
            parts: list[QWidget] = []
            for phase, group in groupby(steps, key=lambda step: step.phase):
                parts.append(label(phase, "muted"))
                parts[-1].setContentsMargins(9, 0, 3, 0)
                for step in group:
                    self.chips.append(
                        button(step.label, partial(self._jump, len(self.chips)), "chip")
                    )
                    self.chips[-1].setCheckable(True)
                    parts.append(self.chips[-1])
            self._area.setWidget(Panel("contents").hold(row(*parts, STRETCH, gap=2), 0, 0))
        for place, chip in enumerate(self.chips):
            chip.setChecked(place == index)
        self._show_step()
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < len(steps) - 1)

    def _show_step(self) -> None:
        """Also when the scroll range changes, because only then do new buttons have their places."""
        if self.stepper.index < len(self.chips):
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
