"""Measures of a network's errors: on the rarer of two classes, and within one group of rows."""

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.grouping import groups_of
from labapp.tasks import Classification, Regression
from labapp.tasks.base import Predictions
from labapp.tasks.class_scores import positive_tally
from labapp.tasks.groups import kinds_of_error, rarest_class
from labapp.teaching.lessons.settings import Absent
from labapp.words import plain

OF_RARE_CLASS = "precision|recall|misses|false alarms"
OF_GROUP = "mean error|mae|false positive rate|false negative rate"


def of_rare_class(predictions: Predictions, name: str) -> float:
    task = predictions.task
    if not isinstance(task, Classification) or task.positive is None:
        raise Absent(f"Only two classes have {name}.")
    tally = positive_tally(predictions)
    return {
        "precision": float(tally.precision),
        "recall": float(tally.recall),
        "misses": tally.truly - tally.right,
        "false alarms": tally.called - tally.right,
    }[name]


def cost(predictions: Predictions, of_miss: int) -> float:
    """A false alarm costs 1."""
    misses, alarms = (of_rare_class(predictions, name) for name in ("misses", "false alarms"))
    return of_miss * misses + alarms


def of_group(predictions: Predictions, name: str, words: str) -> float:
    """As Scores by group shows it. The words are a column's name and then a group's."""
    task, dataset = predictions.task, predictions.task.dataset
    if not isinstance(dataset, TableDataset) or not isinstance(task, Classification | Regression):
        raise Absent("Only a table with one target has scores by group.")
    positive = rarest_class(task) if dataset.classes else None
    errors = {plain(each.name): each for each in kinds_of_error(predictions, positive)}
    if name not in errors:
        raise Absent(f"This data has no {name}.")
    columns = [c for c in dataset.choice.columns(dataset.table) if words.startswith(plain(c.name))]
    if not columns:
        raise Absent(f"“{words}” does not start with the name of a column.")
    for column in columns:
        for group in groups_of(column, predictions.rows):
            places = errors[name].among(group.places)
            if plain(f"{column.name} {group.name}") == words and len(places):
                return float(errors[name].sizes[places].mean())
    raise Absent(f"There are no rows of {words} to measure.")
