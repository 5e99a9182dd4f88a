"""Roughly how long experiments will take, so that a student knows before starting them."""

from labapp.parallel import MOST_PROCESSES, spare_cores
from labapp.project.project import Project
from labapp.project.work import Work

# Of one ordinary core. Each multiplication of the forward pass stands for the backward pass's too.
MULTIPLICATIONS_A_SECOND = 1.2e10
SECONDS_A_LAYER = 3e-5  # in each step, however small the batch
WORTH_SAYING = 20  # seconds


def run_seconds(work: Work, project: Project | None = None) -> float:
    """For one run of this project, on the work's data."""
    work, rows = Work(project, work.dataset) if project else work, len(work.dataset.split.train)
    training = work.project.training
    overhead = training.steps_per_epoch(rows) * len(work.plan or ()) * SECONDS_A_LAYER
    each = work.analysis.whole_work if work.dataset.varies_in_training else work.analysis.work
    return training.epochs * (rows * each / MULTIPLICATIONS_A_SECOND + overhead)


def in_words(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} h"


def forecast(runs: list[float]) -> str:
    """From each run's seconds. Empty if the wait is short."""
    at_once = max(1, min(spare_cores() - 1, MOST_PROCESSES))  # the window keeps a core
    seconds = max(sum(runs) / at_once, *runs)
    return f"{len(runs)} runs: roughly {in_words(seconds)}." if seconds >= WORTH_SAYING else ""
