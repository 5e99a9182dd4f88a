"""The baselines on the held-out rows, fitted once in the background for every view of them."""

from labapp.project.work import Work
from labapp.tasks import Metric, Task
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import baselines
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding


def _score(work: Work) -> dict[str, Predictions]:
    fitted = baselines(work.task, work.dataset.split.held_out)
    return {name: with_all_ranges(predictions) for name, predictions in fitted.items()}


def loss_metric(task: Task) -> Metric | None:
    """If the loss is one of the task's scores, the baselines have a loss too."""
    return next((metric for metric in task.metrics if metric.key == "loss"), None)


def with_all_ranges(predictions: Predictions) -> Predictions:
    predictions.estimate(loss_metric(predictions.task))
    return predictions.with_ranges()


class Baselines(Finding[dict[str, Predictions]]):
    def __init__(self, document: Document) -> None:
        super().__init__(document, _score, needs_network=False)
