"""What a network predicts, and how that is scored. Each task is one class, listed here."""

from typing import Annotated

from pydantic import AfterValidator

from labapp.data.dataset import Dataset
from labapp.tasks.base import PLAIN, Policy, Task
from labapp.tasks.classification import Classification, ClassTask, TextClassification
from labapp.tasks.forecast import Forecast
from labapp.tasks.metrics import Metric
from labapp.tasks.next_token import NextToken
from labapp.tasks.reconstruction import Reconstruction
from labapp.tasks.regression import Regression
from labapp.tasks.several_numbers import SeveralNumbers
from labapp.tasks.tagging import EntityTagging, Tagging

TASKS: dict[str, type[Task]] = {
    task.name: task
    for task in (
        Classification,
        TextClassification,
        Regression,
        Tagging,
        EntityTagging,
        NextToken,
        SeveralNumbers,
        Reconstruction,
        Forecast,
    )
}
METRICS = {metric.key: metric for task in TASKS.values() for metric in task.metrics}


def _known(key: str) -> str:
    if key not in METRICS:
        raise ValueError("there is no such metric")
    return key


MetricKey = Annotated[str, AfterValidator(_known)]  # how a saved record names its metric


def task_of(dataset: Dataset, policy: Policy = PLAIN) -> Task:
    """To score or to answer, use `Work.task`, which has the project's policy."""
    return TASKS[dataset.task_name](dataset, policy)


__all__ = [
    "METRICS",
    "TASKS",
    "ClassTask",
    "Classification",
    "EntityTagging",
    "Forecast",
    "Metric",
    "MetricKey",
    "NextToken",
    "Reconstruction",
    "Regression",
    "SeveralNumbers",
    "Tagging",
    "Task",
    "task_of",
]
