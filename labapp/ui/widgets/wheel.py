"""Tells a mouse wheel from two fingers, and counts the wheel's notches."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputDevice, QWheelEvent

NOTCH = 120  # in Qt's eighths of a degree
PAUSE = 300  # milliseconds without an event, after which a swipe is over


class Wheel:
    """Keep one for each widget that the wheel moves in steps."""

    def __init__(self) -> None:
        self._turned = 0
        self._swiped_at: int | None = None

    def steps(self, event: QWheelEvent) -> int:
        """Whole notches, up or left. A fine wheel or a trackpad sends a notch in many pieces."""
        piece = max(event.angleDelta().y(), event.angleDelta().x(), key=abs)
        self._turned = piece + (self._turned if piece * self._turned >= 0 else 0)
        whole = int(self._turned / NOTCH)
        self._turned -= whole * NOTCH
        return whole

    def is_swipe(self, event: QWheelEvent) -> bool:
        """Whether two fingers on a trackpad sent this."""
        is_pad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        is_marked = event.phase() != Qt.ScrollPhase.NoScrollPhase
        is_marked |= is_pad and not event.pixelDelta().isNull()
        # Windows marks nothing. But a wheel's pieces are round numbers, and they are not sideways.
        turn, now = event.angleDelta(), event.timestamp()
        is_uneven = bool(turn.x() or (turn.y() % 8 and turn.y() % 5))
        goes_on = self._swiped_at is not None and 0 <= now - self._swiped_at < PAUSE
        self._swiped_at = now if is_uneven or goes_on else None
        return is_marked or self._swiped_at is not None
