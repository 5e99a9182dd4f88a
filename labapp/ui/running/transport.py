"""Train, Step, Reset and Pace."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSlider, QToolButton, QWidget

from labapp.ui.drawing.theme import icon
from labapp.ui.running.runner import FLAT_OUT, Runner
from labapp.ui.state.pacing import Paced
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import Line, button, commit_typing, label, row, tip
from labapp.words import brief


class Transport(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner, self.document = runner, runner.document
        self.commands = [
            self._command("&Train or pause", runner.toggle, "F5", "Ctrl+R"),
            self._command("Step one &batch", runner.step_batch, "F6", "Ctrl+B"),
            self._command("Step one &epoch", runner.step_epoch, "Shift+F6", "Ctrl+Shift+B"),
            self._command("&Reset", runner.reset, "Shift+F5", "Ctrl+Shift+R"),
        ]
        train, batch, epoch, reset = self.commands
        self.train = button("Train", train.trigger, "primary")
        self.train.setFixedWidth(118)
        self.step = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.step.setText("Step")
        self.step.setMenu(QMenu(self.step))
        self.step.menu().addActions([batch, epoch])
        self.step.clicked.connect(batch.trigger)
        self.reset = button("Reset", reset.trigger)
        for each in (self.train, self.step, self.reset):
            each.setFixedHeight(32)
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setRange(0, FLAT_OUT)
        self.pace.setValue(runner.pace)
        self.pace.setAccessibleName("Pace")
        self.pace.setFixedWidth(96)
        self.pace.valueChanged.connect(self._set_pace)
        self.epoch = Line("strong", Qt.AlignmentFlag.AlignRight)
        self.epoch.setFixedWidth(136)
        self.pace_title = label("Pace", "muted")
        self.pace_title.setIndent(9)
        pace = row(self.pace_title, self.pace, gap=7)
        self.setLayout(row(self.train, self.step, self.reset, pace, self.epoch, gap=7))
        self.setContentsMargins(0, 0, 8, 0)
        runner.changed.connect(self._sync)
        self.document.edited.connect(self._sync)
        self.document.rewound.connect(self._sync)
        self.document.changed.connect(Paced(self, self.document, self._count).ask)
        self._sync()

    def _command(self, text: str, run: Callable[[], None], *keys: str) -> QAction:
        action = QAction(text, self)
        action.setShortcuts(
            [*map(QKeySequence, keys)]
        )  # on a Mac and many laptops, the F keys need fn
        action.triggered.connect(commit_typing)
        action.triggered.connect(run)
        return action

    def _set_pace(self, pace: int) -> None:
        self.runner.set_pace(pace)
        self.document.tell(self._pace_in_words())
        self._sync()

    def _pace_in_words(self) -> str:
        rate = self.runner.steps_per_second()
        steps = f"{brief(rate, 2)} {'steps' if rate > 1 else 'step'} a second"
        speed = "flat out" if rate == math.inf else steps
        return f"Pace: {speed}. It never changes the result."

    def _sync(self) -> None:
        work, obstacle = self.document.work, self.runner.obstacle()
        checkpoint = work.checkpoint
        ended = bool(checkpoint and checkpoint.ending)
        if self.runner.is_running:
            text, help = "Pause", "Pause"
        elif ended:
            text, help = "Start over", "Train again from fresh weights"
        elif work.is_over:
            text, help = "Train more", "Add more epochs, and go on from these weights"
        else:
            text, help = "Train", "Train the network"
        self.train.setText(f" {text}")
        self.train.setIcon(icon("pause" if self.runner.is_running else "play"))
        is_changed = checkpoint and (checkpoint.changes or checkpoint.by_hand or work.is_rewound)
        no_reset = None if self.runner.is_running or is_changed else "Nothing has been trained yet."
        no_step = obstacle or ("This run has ended. Reset it first." if ended else None)
        for control, why_not, use in (
            (self.train, obstacle, f"{help} (F5)"),
            (
                self.step,
                no_step,
                with_native_keys("One batch (F6). The arrow offers one epoch (Shift+F6)."),
            ),
            (self.reset, no_reset, with_native_keys("Back to the first weights (Shift+F5)")),
        ):
            control.setEnabled(why_not is None)
            control.setToolTip(tip(why_not or use))
        self.pace.setToolTip(tip(self._pace_in_words()))
        self._count()

    def _count(self) -> None:
        done, training = self.document.work.epochs_done, self.document.project.training
        slow = not self.runner.is_running or training.epochs <= 20
        shown = f"{done:.2f}" if slow and done % 1 else str(int(done))
        count = f"{shown} / {training.epochs}"
        self.epoch.setText(f"Epoch {count}" if training.epochs < 100_000 else count)
