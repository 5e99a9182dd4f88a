"""What must be worked out before a piece of work can be shown without making the window wait."""

import numpy as np

from labapp.project.work import Work
from labapp.ui.state.jobs import run_with_progress
from labapp.words import counted


def prepare(work: Work, can_cancel: bool = True) -> None:
    """The pretrained features of every example, which the dataset then keeps. May be `Cancelled`."""
    if work.checkpoint and work.task.policy.is_precomputed:
        count = work.dataset.source.rows
        message = f"The pretrained network is looking at {counted(count, work.dataset.noun)}, once…"
        run_with_progress(message, lambda: work.task.inputs(np.arange(count)), can_cancel)
