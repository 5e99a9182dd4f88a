"""The slider that moves every view through the run's past."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from labapp.ui.state.document import Document
from labapp.ui.state.pacing import Paced
from labapp.ui.widgets.keys import with_native_keys
from labapp.ui.widgets.parts import label, row, tip
from labapp.ui.widgets.wheel import Wheel

LENGTH = 10_000  # the slider's right end, which always stands for the newest step
HANDLE = 16  # pixels
Action = QSlider.SliderAction


class RewindSlider(QSlider):
    def __init__(self, document: Document) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.document, self._wheel = document, Wheel()
        self.setAccessibleName("Rewind")
        self.setRange(0, LENGTH)
        self.setPageStep(LENGTH // 10)
        self.actionTriggered.connect(self._act)
        self.sliderReleased.connect(self._sync)
        document.changed.connect(Paced(self, document, self._sync).ask)
        self._sync()

    def move_by(self, places: int) -> None:
        self.document.run_ending.emit()
        work = self.document.work
        if work.checkpoint:
            kept = work.timeline.checkpoints
            place = work.timeline.place_of(work.checkpoint.step) + places
            self.document.rewind(kept[min(max(place, 0), len(kept) - 1)])

    def _act(self, number: int) -> None:
        action, share = Action(number), self.sliderPosition() / LENGTH
        if action in (Action.SliderSingleStepAdd, Action.SliderSingleStepSub):
            self.move_by(1 if action == Action.SliderSingleStepAdd else -1)
            return
        self.document.run_ending.emit()
        work = self.document.work
        if work.newest is None:
            return
        checkpoint = work.timeline.nearest(share * work.newest.step)
        if checkpoint is work.checkpoint and action != Action.SliderMove:
            self.move_by(1 if action in (Action.SliderPageStepAdd, Action.SliderToMaximum) else -1)
        else:
            self.document.rewind(checkpoint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle jumps to the mouse, and can be dragged on from there."""
        if event.button() == Qt.MouseButton.LeftButton:
            along = round(event.position().x() - HANDLE / 2)
            self.setSliderDown(True)
            self.setSliderPosition(
                QStyle.sliderValueFromPosition(0, LENGTH, along, self.width() - HANDLE)
            )
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if steps := self._wheel.steps(event):
            self.move_by(steps)

    def _sync(self) -> None:
        work = self.document.work
        last = work.newest.step if work.newest else 0
        self.setEnabled(last > 0)
        help = with_native_keys("Go back through the run (Alt+←, Alt+→). Nothing is lost.")
        why_not = "Train first, and then you can go back through the run."
        self.setToolTip(tip(help if last else why_not))
        if not self.isSliderDown():
            step = work.checkpoint.step if work.checkpoint else 0
            self.setValue(round(LENGTH * step / max(last, 1)))


class Rewind(QWidget):
    """The slider with its label."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.slider = RewindSlider(document)
        self.slider.setFixedWidth(170)
        self.setLayout(row(label("Rewind", "muted"), self.slider, gap=10))
