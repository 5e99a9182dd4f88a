"""Scores the network between epochs: for the curves, and to find its best epoch."""

import numpy as np

from labapp.data.dataset import Dataset
from labapp.engine.network import Network
from labapp.training.checkpoint import POINT, Best, Checkpoint
from labapp.training.metrics import evaluate, spread_sample
from labapp.training.settings import TrainingSettings

TRAINING_ROWS_SCORED = 2000
POINTS_PER_DOUBLING = 128  # of the epoch count, so that no run's history grows large


class Scorekeeper:
    def __init__(self, network: Network, dataset: Dataset, start: Checkpoint) -> None:
        self._network, self._dataset = network, dataset
        split = dataset.split
        training = spread_sample(split.train, TRAINING_ROWS_SCORED)
        self._parts = (training, split.held_out, split.validation)
        self.history, self.best, self.best_weights = start.history, start.best, start.best_weights
        if self.best_weights:
            frozen = network.frozen
            if (network.flatten(self.best_weights)[frozen] != network.parameters[frozen]).any():
                self.best, self.best_weights = None, {}  # going back would move frozen weights

    def is_due(self, epoch: int) -> bool:
        spacing = 1 << (epoch // (2 * POINTS_PER_DOUBLING)).bit_length()
        return epoch % spacing == 0

    def record(self, step: int, epoch: float) -> None:
        """Every part is scored with the same weights and with dropout off, so they compare."""
        point = [step, epoch]
        for rows in self._parts:
            result = evaluate(self._network, self._dataset, rows) if len(rows) else None
            point += [result.loss, result.score] if result else [np.nan, np.nan]
        self.history = np.append(self.history.view(np.float64), point).view(POINT)

    def has_run_out_of_patience(self, epoch: int, settings: TrainingSettings) -> bool:
        """Notes the best epoch so far. Only the validation rows have a say in it."""
        rows = self._dataset.split.validation
        if not settings.needs_validation or not len(rows):
            return False
        loss = evaluate(self._network, self._dataset, rows).loss
        if self.best is None or loss < self.best.loss:
            self.best = Best(epoch, loss)
            self.best_weights = self._network.unflatten(self._network.parameters.copy())
        return 0 < settings.patience <= epoch - self.best.epoch

    def restore_best(self) -> None:
        if self.best_weights:
            self._network.parameters[:] = self._network.flatten(self.best_weights)
