"""Ready-made networks, each with training settings that suit it and the data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from labapp.data.dataset import Dataset
from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Basis, Dense, Flatten, Layer
from labapp.engine.shapes import Holds
from labapp.errors import LabError
from labapp.project import picture_templates, sentence_templates
from labapp.tasks import ClassTask, Tagging, Task, task_of
from labapp.tasks.classification import TextClassification
from labapp.training.settings import TrainingSettings

Design = tuple[list[Layer] | Graph, TrainingSettings]  # hidden layers or all, and how to train


class Use(NamedTuple):
    """Inputs and a task that a template can be for."""

    label: str
    holds: Holds
    task: type = Task  # or any subclass of it

    def fits(self, dataset: Dataset) -> bool:
        return dataset.input_shape.holds in self.holds and isinstance(task_of(dataset), self.task)


TABLES, PICTURES = Use("tables", Holds.FLAT), Use("pictures", Holds.MAPS)
TAGGED = Use("tagged words", Holds.WORDS, Tagging)
LABELLED = Use("labelled sentences", Holds.WORDS, TextClassification)


@dataclass(frozen=True, eq=False)
class Template:
    title: str
    designs: Mapping[Use, Callable[[Dataset], Design]]  # the first that fits is built
    least_side: int = 1  # of a picture, in pixels

    def refusal(self, dataset: Dataset) -> str | None:
        """Why this data cannot use the template, if it cannot."""
        name, shape = self.title.partition(":")[0], dataset.input_shape
        if not any(use.fits(dataset) for use in self.designs):
            wanted = " and ".join(use.label for use in self.designs)
            given = next((use.label for use in STARTERS if use.fits(dataset)), "this data")
            return f"The {name} template is for {wanted}, not for {given}."
        if shape.is_maps and min(shape[:2]) < self.least_side:
            return f"{name} needs pictures of at least {self.least_side}×{self.least_side}."
        return None

    def build(self, dataset: Dataset) -> tuple[Graph, TrainingSettings]:
        if refusal := self.refusal(dataset):
            raise LabError(refusal)
        design = next(design for use, design in self.designs.items() if use.fits(dataset))
        hidden, training = design(dataset)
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


def table_starter(dataset: Dataset) -> Design:
    return [Dense(units=64)], table_settings(dataset)


def tiny(dataset: Dataset) -> Design:
    """Plain gradient descent learns gradually enough to watch."""
    return [Dense(units=8)], TrainingSettings(optimizer="sgd", learning_rate=0.03, batch_size=16)


def two_tanh(dataset: Dataset) -> Design:
    """For clean, curved patterns, which a penalty on the weights would smooth away."""
    settings = table_settings(dataset)
    hidden: list[Layer] = [Dense(units=12, activation="tanh")] * 2
    return hidden, settings.changed(learning_rate=0.02, l2=0, epochs=3 * settings.epochs)


def linear(dataset: Dataset) -> Design:
    settings = table_settings(dataset).changed(learning_rate=0.03)
    if isinstance(task_of(dataset), ClassTask):
        return [], settings  # with no penalty, weights grow forever if a line separates the classes
    return [], settings.changed(l2=0, epochs=2 * settings.epochs)  # as least squares does


def linear_on_pixels(dataset: Dataset) -> Design:
    return [Flatten()], picture_templates.dense_settings(dataset)


def basis(dataset: Dataset) -> Design:
    """A linear model of squares and products has curved boundaries."""
    return [Basis()], linear(dataset)[1]


def one_unit(dataset: Dataset) -> Design:
    """Small enough to work out on paper."""
    return [Dense(units=1)], TrainingSettings(optimizer="sgd", learning_rate=0.1)


def small_mlp(dataset: Dataset) -> Design:
    return [Dense(units=16), Dense(units=16)], table_settings(dataset, batch_size=16)


STARTERS: dict[Use, Callable[[Dataset], Design]] = {
    TABLES: table_starter,
    PICTURES: picture_templates.starter,
    TAGGED: sentence_templates.lstm_tagger,
    LABELLED: sentence_templates.mean_embedding,
}
TEMPLATES = {
    "starter": Template("Starter for this data", STARTERS),
    "linear": Template("Linear: no hidden layer", {TABLES: linear, PICTURES: linear_on_pixels}),
    "basis": Template("Basis functions: Φ, no hidden layer", {TABLES: basis}),
    "one-unit": Template("One hidden unit", {TABLES: one_unit}),
    "tiny": Template("Tiny: one layer of 8", {TABLES: tiny}),
    "bends": Template("Curves: two layers of 12, tanh", {TABLES: two_tanh}),
    "small-mlp": Template("Small MLP: two layers of 16", {TABLES: small_mlp}),
    "mnist-mlp": Template("Digit MLP: layers of 300 and 100", {PICTURES: picture_templates.mlp}),
    "lenet": Template("LeNet: two convolutions", {PICTURES: picture_templates.lenet}, 12),
    "residual": Template("Residual: a skip connection", {PICTURES: picture_templates.residual}, 4),
    "rnn-tagger": Template("RNN tagger: one-hot words", {TAGGED: sentence_templates.rnn_tagger}),
    "lstm-tagger": Template(
        "LSTM tagger: reads both ways", {TAGGED: sentence_templates.lstm_tagger}
    ),
    "sentence-classifier": Template(
        "Sentence classifier: LSTM and mean", {LABELLED: sentence_templates.classifier}
    ),
}
