"""Ready-made networks that forecast."""

from labapp.data.dataset import Dataset
from labapp.engine.layers import GRU, Dense, Flatten
from labapp.project.designs import Design, cosine, epochs_for
from labapp.training.settings import TrainingSettings


def forecast_settings(dataset: Dataset) -> TrainingSettings:
    fewest, most = (epochs_for(steps, dataset, 32) for steps in (500, 8000))
    penalty = min(2 / max(len(dataset.split.train), 1), 0.05)
    return cosine(0.01, 32, max(fewest, min(50, most)), l2=float(f"{penalty:.1g}"))


def forecaster(dataset: Dataset) -> Design:
    return [Flatten(), Dense(units=32)], forecast_settings(dataset)


def recurrent_forecaster(dataset: Dataset) -> Design:
    return [GRU(units=16, gives="last")], forecast_settings(dataset)
