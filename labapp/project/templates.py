"""Ready-made networks, each with training settings that suit it and the data."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from labapp.data.dataset import Dataset
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Basis, Dense, Flatten, Layer
from labapp.errors import LabError
from labapp.project import picture_templates, sentence_templates
from labapp.tasks import task_of
from labapp.training.settings import TrainingSettings

Design = tuple[list[Layer] | Graph, TrainingSettings]  # hidden layers or all, and how to train
DataKind = Literal["tables", "pictures", "tagged words", "labelled sentences"]


def kind_of(dataset: Dataset) -> DataKind:
    if dataset.input_shape.is_words:
        return "tagged words" if task_of(dataset).goal.per_word else "labelled sentences"
    return "pictures" if dataset.input_shape.is_maps else "tables"


class Template(NamedTuple):
    title: str
    design: Callable[[Dataset], Design]
    suits: tuple[DataKind, ...] = ("tables",)
    least_side: int = 1  # of a picture, in pixels

    def refusal(self, dataset: Dataset) -> str | None:
        """Why this data cannot use the template, if it cannot."""
        name, kind = self.title.partition(":")[0], kind_of(dataset)
        if kind not in self.suits:
            return f"The {name} template is for {' and '.join(self.suits)}, not for {kind}."
        if kind == "pictures" and min(dataset.input_shape[:2]) < self.least_side:
            return f"{name} needs pictures of at least {self.least_side}×{self.least_side}."
        return None

    def build(self, dataset: Dataset) -> tuple[Graph, TrainingSettings]:
        if refusal := self.refusal(dataset):
            raise LabError(refusal)
        hidden, training = self.design(dataset)
        if isinstance(hidden, Graph):
            return hidden, training
        return Graph.chain(*hidden, LAST_DENSE, output=task_of(dataset).goal.usual_output), training


def table_settings(dataset: Dataset, batch_size: int = 32) -> TrainingSettings:
    """Fifty epochs, held to between 500 and 6,000 steps, with a penalty that fades as rows grow."""
    rows = max(len(dataset.split.train), 1)
    batch_size = batch_size if rows < 2000 else 128
    steps = math.ceil(rows / batch_size)
    penalty = min(5 / rows, 0.05)
    if dataset.extrapolates:  # a penalty flattens the network beyond its training rows
        penalty /= 20
    return TrainingSettings(
        learning_rate=0.01,
        schedule="cosine",
        batch_size=batch_size,
        epochs=max(math.ceil(500 / steps), min(50, math.ceil(6000 / steps))),
        l2=float(f"{penalty:.1g}"),
    )


def starter(dataset: Dataset) -> Design:
    if dataset.input_shape.is_words:
        return sentence_templates.starter(dataset)
    if kind_of(dataset) == "pictures":
        return picture_templates.starter(dataset)
    return [Dense(units=64)], table_settings(dataset)


def tiny(dataset: Dataset) -> Design:
    """Plain gradient descent learns gradually enough to watch."""
    return [Dense(units=8)], TrainingSettings(optimizer="sgd", learning_rate=0.03, batch_size=16)


def bends(dataset: Dataset) -> Design:
    """For clean, winding patterns, which a penalty on the weights would iron out."""
    settings = table_settings(dataset)
    hidden: list[Layer] = [Dense(units=12, activation="tanh")] * 2
    return hidden, settings.changed(learning_rate=0.02, l2=0, epochs=3 * settings.epochs)


def linear(dataset: Dataset) -> Design:
    if kind_of(dataset) == "pictures":
        return [Flatten()], picture_templates.dense_settings(dataset)
    settings = table_settings(dataset).changed(learning_rate=0.03)
    if dataset.classes:  # with no penalty, the weights of classes that a line can part grow forever
        return [], settings
    return [], settings.changed(l2=0, epochs=2 * settings.epochs)  # as least squares does


def basis(dataset: Dataset) -> Design:
    """A linear model of squares and products has curved boundaries."""
    return [Basis()], linear(dataset)[1]


def one_unit(dataset: Dataset) -> Design:
    """Small enough to work out on paper."""
    return [Dense(units=1)], TrainingSettings(optimizer="sgd", learning_rate=0.1)


def small_mlp(dataset: Dataset) -> Design:
    return [Dense(units=16), Dense(units=16)], table_settings(dataset, batch_size=16)


TEMPLATES = {
    "starter": Template("Starter for this data", starter, get_args(DataKind)),
    "linear": Template("Linear: no hidden layer", linear, ("tables", "pictures")),
    "basis": Template("Basis functions: Φ, no hidden layer", basis),
    "one-unit": Template("One hidden unit", one_unit),
    "tiny": Template("Tiny: one layer of 8", tiny),
    "bends": Template("Bends: two layers of 12, tanh", bends),
    "small-mlp": Template("Small MLP: two layers of 16", small_mlp),
    "mnist-mlp": Template("Digit MLP: layers of 300 and 100", picture_templates.mlp, ("pictures",)),
    "lenet": Template("LeNet: two convolutions", picture_templates.lenet, ("pictures",), 12),
    "residual": Template(
        "Residual: a skip connection", picture_templates.residual, ("pictures",), 4
    ),
    "rnn-tagger": Template(
        "RNN tagger: one-hot words", sentence_templates.rnn_tagger, ("tagged words",)
    ),
    "lstm-tagger": Template(
        "LSTM tagger: reads both ways", sentence_templates.lstm_tagger, ("tagged words",)
    ),
    "sentence-classifier": Template(
        "Sentence classifier: LSTM and mean", sentence_templates.classifier, ("labelled sentences",)
    ),
}
