"""Scores the network as it trains: for the curves, and to find its best epoch."""

import numpy as np

from labapp.data.dataset import Dataset
from labapp.data.split import spread_sample
from labapp.engine.network import Network
from labapp.tasks import Task
from labapp.tasks.scoring import evaluate
from labapp.training.checkpoint import POINT, Best, Checkpoint
from labapp.training.settings import TrainingSettings

POINTS_PER_DOUBLING = 128  # of the epoch count, so that no run's history grows large
LONG_EPOCH = 10  # times the sampled rows: enough that points within an epoch cost little beside it
HUGE_PART = 20  # times the sampled rows
MARKS_IN_AN_EPOCH = {1: 8, 4: 4, 32: 2}  # 8 until epoch 1, then 4 until epoch 4, and so on


def is_due_within_epoch(before: float, after: float) -> bool:
    """Whether a step passes a mark. The marks thin out as the curves flatten."""
    marks = next((count for until, count in MARKS_IN_AN_EPOCH.items() if before < until), 1)
    return int(before * marks) < int(after * marks)


class Scorekeeper:
    def __init__(self, network: Network, dataset: Dataset, start: Checkpoint) -> None:
        self._network, self._dataset = network, dataset
        split = dataset.split
        training = spread_sample(split.train, dataset.rows_sampled)
        self._parts = (training, split.held_out, split.validation)
        self.history, self.best, self.best_weights = start.history, start.best, start.best_weights
        if self.best_weights:
            frozen = network.frozen
            if (network.flatten(self.best_weights)[frozen] != network.parameters[frozen]).any():
                self.forget_best()  # going back would move frozen weights

    def forget_best(self) -> None:
        self.best, self.best_weights = None, {}

    def is_due(self, epoch: int) -> bool:
        spacing = 1 << (epoch // (2 * POINTS_PER_DOUBLING)).bit_length()
        return epoch % spacing == 0

    def record(self, task: Task, step: int, epoch: float) -> None:
        """Every part is scored with the same weights and with dropout off, so they compare.

        Within an epoch, a sample stands in for each large part. So it does for a huge part before
        the first step, or training would be slow to start.
        """
        point, sampled = [step, epoch], self._dataset.rows_sampled
        for part in self._parts:
            is_sampled = epoch % 1 or (not step and len(part) > HUGE_PART * sampled)
            rows = spread_sample(part, sampled) if is_sampled else part
            result = evaluate(self._network, task, rows) if len(rows) else None
            point += [result.loss, result.score] if result else [np.nan, np.nan]
        self.history = np.append(self.history.view(np.float64), point).view(POINT)

    def has_run_out_of_patience(self, task: Task, epoch: int, settings: TrainingSettings) -> bool:
        """Notes the best epoch so far. Only the validation rows decide which it is."""
        rows = self._dataset.split.validation
        if not settings.needs_validation or not len(rows):
            return False
        loss = evaluate(self._network, task, rows).loss
        if self.best is None or loss < self.best.loss:
            self.best = Best(epoch, loss)
            self.best_weights = self._network.unflatten(self._network.parameters.copy())
        return 0 < settings.patience <= epoch - self.best.epoch

    def restore_best(self) -> None:
        if self.best_weights:
            self._network.parameters[:] = self._network.flatten(self.best_weights)
            self._network.back_up()
