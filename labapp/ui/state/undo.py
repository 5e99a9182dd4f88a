"""The document's undo steps, and the limit on the memory that they hold."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtGui import QUndoCommand, QUndoStack

from labapp.project.work import Work
from labapp.training.timeline import MOST_BYTES, MOST_CHECKPOINTS, SMALL_BYTES, size_of

if TYPE_CHECKING:
    from labapp.ui.state.document import Document

WHOLE_TIMELINES = 5  # undo steps further back keep fewer checkpoints of their runs
UNDO_BYTES = 100_000_000  # the limit for those together; past it, the oldest lose their weights


class Swap(QUndoCommand):
    """An undo step. It holds the work that Undo or Redo would bring back."""

    def __init__(
        self, label: str, document: "Document", work: Work, keeps_run: bool, merging: object
    ) -> None:
        super().__init__(label)
        self._merging = merging
        self._document, self._other = document, work
        # Two networks that cannot run now may differ once they can, so they share no later run.
        self._keeps_run = keeps_run and document.work.checkpoint is not None
        self._thinned_bytes: int | None = None
        self._gave_up_training: bool | None = None  # None while it has its weights

    def redo(self) -> None:
        try:
            self._swap()
        except Exception:  # one that reaches Qt from here crashes it, and loses the work
            sys.excepthook(*sys.exc_info())

    def _swap(self) -> None:
        work = self._other if self._gave_up_training is None else self._other.reset()
        other = self._document.swap_in(work, self._keeps_run)
        if self._gave_up_training:
            notice = "That was too long ago to keep the weights. Restore the run on Compare."
            self._document.tell(notice)
        self._other = other.at(None) if self._keeps_run else other
        self._thinned_bytes = self._gave_up_training = None

    def size(self) -> int:
        checkpoints = self._other.timeline.checkpoints
        return len(checkpoints) * size_of(checkpoints[-1]) if checkpoints else 0

    def thin_timeline(self) -> int:
        """Returns how many bytes are left."""
        work = self._other
        if work.checkpoint and self._thinned_bytes is None:
            timeline = work.timeline.thinned(work.checkpoint, MOST_CHECKPOINTS, SMALL_BYTES)
            self._other = replace(work, timeline=timeline)
            self._thinned_bytes = sum(map(size_of, timeline.checkpoints))
        return self._thinned_bytes or 0

    def give_up_weights(self) -> None:
        if newest := self._other.newest:
            self._other, self._gave_up_training = self._other.at(None), newest.step > 0

    def id(self) -> int:
        return -1 if self._merging is None else 1

    def mergeWith(self, later: QUndoCommand) -> bool:
        return isinstance(later, Swap) and later._merging == self._merging

    def undo(self) -> None:
        self.redo()


def limit_memory(history: QUndoStack) -> None:
    """Old undo steps lose checkpoints, and then their weights. The latest loses nothing."""
    whole = held = 0
    for back, place in enumerate(range(history.index() - 1, -1, -1)):
        if isinstance(step := history.command(place), Swap):
            whole += step.size() if back < WHOLE_TIMELINES - 1 else WHOLE_TIMELINES * MOST_BYTES
            if not back or whole < WHOLE_TIMELINES * MOST_BYTES:
                continue
            held += step.thin_timeline()
            if held > UNDO_BYTES:
                step.give_up_weights()
