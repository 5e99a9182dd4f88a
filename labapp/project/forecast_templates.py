"""Ready-made networks that forecast."""

from labapp.data.dataset import Dataset
from labapp.engine.layers import GRU, Dense, Flatten
from labapp.project.designs import Design, cosine, epochs_for
from labapp.training.settings import TrainingSettings


def _settings(
    dataset: Dataset, steps: tuple[int, int], epochs: int, shrink: float
) -> TrainingSettings:
    """These epochs, within the fewest and most `steps`. A short series gets a stronger penalty."""
    fewest, most = (epochs_for(count, dataset, 32) for count in steps)
    penalty = min(shrink / max(len(dataset.split.train), 1), 0.1)
    return cosine(0.01, 32, max(fewest, min(epochs, most)), l2=float(f"{penalty:.1g}"))


def forecaster(dataset: Dataset) -> Design:
    return [Flatten(), Dense(units=32)], _settings(dataset, (500, 8000), 50, shrink=4)


def recurrent_forecaster(dataset: Dataset) -> Design:
    """The last layer sees every step's state. From the last alone, a season is slow to learn."""
    settings = _settings(dataset, (800, 4000), 15, shrink=2)
    return [GRU(units=8), Flatten()], settings.changed(clip=1)
