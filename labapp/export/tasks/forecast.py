"""Exported code for a forecast. The series' own code turns its outputs into values."""

import numpy as np

from labapp.data.series.dataset import SeriesDataset
from labapp.export.listing import Operators
from labapp.export.tasks.base import TaskCode
from labapp.export.tasks.numbers import onnx_exp
from labapp.tasks.forecast import Forecast

PREDICTIONS = """windows, truth = windows_in("{part}")
Y = predict(X)
predictions = decode(Y, windows)"""
SCORE = """rmse = np.mean((predictions - truth) ** 2, axis=0) ** 0.5  # for each step ahead
print(f"{} RMSE {{rmse.mean():.4g}}, MAE {{np.abs(predictions - truth).mean():.4g}}")"""


def onnx_levels(dataset: SeriesDataset, op: Operators, values: str) -> str:
    """The values, or their logarithms if the network learns those."""
    if not (log := dataset.encoder.target.log):
        return values
    shifted = op("Add", values, float(log.shift))
    return op("Log", op("Where", op("Greater", shifted, 0.0), shifted, float(log.least)))


def onnx_origin(dataset: SeriesDataset, op: Operators) -> str | float:
    if not dataset.choice.as_changes:
        return dataset.encoder.target.centre
    last = op("Gather", op("Gather", "X", [0], axis=2), np.array(-1), axis=1)
    return onnx_levels(dataset, op, last)


def _onnx_forecast(dataset: SeriesDataset, op: Operators, Y: str) -> str:
    target = dataset.encoder.target
    levels = op("Add", op("Mul", Y, target.scale), onnx_origin(dataset, op))
    return onnx_exp(op, levels, target.log) if target.log else levels


def forecast_code(task: Forecast, outputs: int) -> TaskCode:
    return TaskCode(
        score=SCORE,
        predictions=PREDICTIONS,
        onnx_name="forecast",
        onnx_axes=[outputs],
        onnx_decoded=lambda op, Y: _onnx_forecast(task.dataset, op, Y),
        has_vectors=True,
    )
