"""Ready-made networks, each with training settings that suit it and the data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from labapp import pretrained_file
from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset, Source
from labapp.design.pretrained_hints import too_many
from labapp.design.problems import LAST_DENSE
from labapp.engine import layers
from labapp.engine.graph import Graph
from labapp.engine.layers import Convolution, Dense, Flatten, Layer, Pooling
from labapp.engine.layers.pretrained import SMALLEST_SIDE
from labapp.engine.shapes import Holds
from labapp.errors import LabError
from labapp.project.designs import Design, cosine, epochs_for
from labapp.project.forecast_templates import forecaster, recurrent_forecaster
from labapp.project.language_templates import bigram, lstm_writer, one_head, transformer
from labapp.project.reconstruction_templates import (
    autoencoder,
    convolutional_autoencoder,
    uneven_sides,
)
from labapp.tasks import ClassTask, Forecast, NextToken, Reconstruction, Tagging, Task, task_of
from labapp.tasks.classification import TextClassification
from labapp.training.settings import TrainingSettings


class Use(NamedTuple):
    """Inputs and a task that a template can be for."""

    label: str
    holds: Holds
    task: type = Task  # or any subclass of it

    def fits(self, dataset: Dataset) -> bool:
        task = task_of(dataset)
        if isinstance(task, Reconstruction) != (self.task is Reconstruction):
            return False  # such a network has another form than any that predicts an answer
        return dataset.input_shape.holds in self.holds and isinstance(task, self.task)


TABLES, PICTURES = Use("tables", Holds.FLAT), Use("pictures", Holds.MAPS)
TAGGED = Use("tagged words", Holds.WORDS, Tagging)
LABELLED = Use("labelled sentences", Holds.WORDS, TextClassification)
REBUILT = Use("a reconstruction", Holds.FLAT | Holds.MAPS, Reconstruction)
REBUILT_PICTURES = Use("a reconstruction of pictures", Holds.MAPS, Reconstruction)
SERIES = Use("a forecast", Holds.VECTORS, Forecast)
TEXTS = Use("a text to continue", Holds.WORDS, NextToken)


@dataclass(frozen=True, eq=False)
class Template:
    title: str
    designs: Mapping[Use, Callable[[Dataset], Design]]  # the first that fits is built
    least_side: int = 1  # of a picture, in pixels
    objection: Callable[[Dataset], str | None] = lambda dataset: None
    is_pretrained: Callable[[Source, DataChoice], bool] = lambda source, choice: False

    def data_for(self, source: Source, choice: DataChoice, after: Graph | None) -> DataChoice:
        """The data as this template needs it, when it takes the place of that network."""
        if self.is_pretrained(source, choice):
            return choice.for_pretrained(source)
        return choice.for_scratch(source) if after and after.has_pretrained else choice

    def refusal(self, dataset: Dataset) -> str | None:
        """Why this data cannot use the template, if it cannot."""
        name, shape = self.title.partition(":")[0], dataset.input_shape
        if not any(use.fits(dataset) for use in self.designs):
            wanted = " and ".join(use.label for use in self.designs)
            given = use.label if (use := use_of(dataset)) else "this data"
            return f"The {name} template is for {wanted}, not for {given}."
        if shape.is_maps and min(shape[:2]) < self.least_side:
            return f"{name} needs pictures of at least {self.least_side}×{self.least_side}."
        return self.objection(dataset)

    def require_fit(self, dataset: Dataset) -> None:
        if refusal := self.refusal(dataset):
            raise LabError(refusal)

    def build(self, dataset: Dataset) -> tuple[Graph, TrainingSettings]:
        self.require_fit(dataset)
        design = next(design for use, design in self.designs.items() if use.fits(dataset))
        hidden, training = design(dataset)
        training = training.changed(class_weights=usual_class_weights(dataset))
        if isinstance(hidden, Graph):
            return hidden, training
        return Graph.chain(*hidden, LAST_DENSE, output=task_of(dataset).goal.usual_output), training


def use_of(dataset: Dataset) -> Use | None:
    return next((use for use in STARTERS if use.fits(dataset)), None)


def usual_class_weights(dataset: Dataset) -> str:
    """Where one class dominates, a network without them may only ever give that answer."""
    return "balanced" if task_of(dataset).is_dominated else "none"


def table_settings(dataset: Dataset, batch_size: int = 32) -> TrainingSettings:
    """Fifty epochs, held to between 500 and 6,000 steps, with a penalty that fades as rows grow."""
    rows = max(len(dataset.split.train), 1)
    batch_size = batch_size if rows < 2000 else 128
    fewest, most = (epochs_for(steps, dataset, batch_size) for steps in (500, 6000))
    penalty = min(5 / rows, 0.05)
    if dataset.extrapolates:  # a penalty flattens the network beyond its training rows
        penalty /= 20
    return cosine(0.01, batch_size, max(fewest, min(50, most)), l2=float(f"{penalty:.1g}"))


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
    return [Flatten()], dense_settings(dataset)


def basis(dataset: Dataset) -> Design:
    """A linear model of squares and products has curved boundaries."""
    return [layers.Basis()], linear(dataset)[1]


def one_unit(dataset: Dataset) -> Design:
    """Small enough to work out on paper."""
    return [Dense(units=1)], TrainingSettings(optimizer="sgd", learning_rate=0.1)


def small_mlp(dataset: Dataset) -> Design:
    return [Dense(units=16), Dense(units=16)], table_settings(dataset, batch_size=16)


def picture_settings(dataset: Dataset, rate: float, epochs: int) -> TrainingSettings:
    """Few pictures get smaller batches, or they would have too few steps."""
    rows = len(dataset.split.train)
    if dataset.is_drawn and rows < 100:  # drawings may differ in only a stroke
        return cosine(rate / 2, 4, min(100, epochs_for(600, dataset, 4)))
    if rows < 500:
        return cosine(rate / 2, 16, max(epochs, min(60, epochs_for(600, dataset, 16))))
    batch_size = 32 if rows < 5000 else 64
    return cosine(rate, batch_size, max(epochs, min(60, epochs_for(600, dataset, batch_size))))


def dense_settings(dataset: Dataset) -> TrainingSettings:
    """Adam moves every weight alike, so a unit with more inputs needs a smaller rate."""
    rate = 0.002 * min(1, 1000 / math.prod(dataset.input_shape))
    return picture_settings(dataset, float(f"{rate:.1g}"), epochs=8)


def convolution_settings(dataset: Dataset, epochs: int, rate: float = 0.004) -> TrainingSettings:
    plain = picture_settings(dataset, rate, epochs)
    return plain.changed(optimizer="adamw", weight_decay=0.05, warm_up=plain.epochs / 10)


def mlp(dataset: Dataset) -> Design:
    hidden = [Dense(units=units, initialisation="he") for units in (300, 100)]
    return [Flatten(), *hidden], dense_settings(dataset)


def lenet(dataset: Dataset) -> Design:
    hidden: list[Layer] = [
        Convolution(filters=6, size=5, padding=2),
        Pooling(),
        Convolution(filters=16, size=5),
        Pooling(),
        Flatten(),
        Dense(units=120, initialisation="he"),
        Dense(units=100, initialisation="he"),
    ]
    return hidden, convolution_settings(dataset, epochs=10)


def _convolution(side: int, filters: int) -> Convolution:
    """A large picture gets a stride, so that the maps are at most 32 pixels a side."""
    stride = min(math.ceil(side / 32), 16)
    return Convolution(filters=filters, size=2 * stride + 1, stride=stride, padding=stride)


def small_cnn(dataset: Dataset) -> Design:
    """Convolutions and pooling take turns, until the maps are small."""
    hidden: list[Layer] = []
    shape = dataset.input_shape
    for filters in (8, 16, 32):
        if hidden and max(shape[:2]) <= 4:
            break
        layer = _convolution(max(shape[:2]), filters)
        hidden.append(layer)
        shape = layer.output_shape([shape])
        if min(shape[:2]) >= 4:
            hidden.append(Pooling())
            shape = Pooling().output_shape([shape])
    return [*hidden, Flatten()], convolution_settings(dataset, epochs=5, rate=0.006)


def pretrained(dataset: Dataset) -> Design:
    """A linear layer on standardised features. More classes or rows need less of a penalty."""
    rows, goal = max(len(dataset.split.train), 1), task_of(dataset).goal
    penalty = 0.5 / max(goal.classes or 2, 2) * min(1, math.sqrt(1000 / rows))
    last = LAST_DENSE.changed(initialisation="tiny")
    graph = Graph.chain(layers.Pretrained(), layers.Standardise(), last, output=goal.usual_output)
    epochs = max(10, min(60, epochs_for(200, dataset, 64)))
    return graph, cosine(0.002, 64, epochs, l2=float(f"{penalty:.1g}"))


def starts_pretrained(source: Source, choice: DataChoice) -> bool:
    return choice.gains_from_pretrained(source) and pretrained_file.is_here()


def picture_starter(dataset: Dataset) -> Design:
    is_large = min(dataset.input_shape[:2]) >= SMALLEST_SIDE
    suits = is_large and starts_pretrained(dataset.source, dataset.choice)
    return pretrained(dataset) if suits else small_cnn(dataset)


def residual(dataset: Dataset) -> Design:
    """The two middle convolutions learn only what to add to the maps that skip them."""
    side = max(dataset.input_shape[:2])
    graph = Graph.chain(
        _convolution(2 * side, filters=12),
        Convolution(filters=12, padding=1),
        Convolution(filters=12, padding=1, activation="none", bias=False),
        layers.BatchNormalisation(),
        layers.Add(),
        layers.Activation(),
        Pooling(),
        Flatten(),
        LAST_DENSE,
        output=task_of(dataset).goal.usual_output,
    )
    return graph.connect("convolution1", "add1"), convolution_settings(dataset, 5, rate=0.006)


def sentence_settings(dataset: Dataset, epochs: int = 15, rate: float = 0.005) -> TrainingSettings:
    """Few sentences get smaller batches, or they would have too few steps."""
    batch_size = 32 if len(dataset.split.train) >= 500 else 8
    return cosine(rate, batch_size, max(epochs, min(100, epochs_for(300, dataset, batch_size))))


def rnn_tagger(dataset: Dataset) -> Design:
    """The course's network: one-hot words, read from left to right."""
    is_large = len(dataset.split.train) >= 5000  # after a few passes, it only learns them by heart
    settings = sentence_settings(dataset, 4, 0.008) if is_large else sentence_settings(dataset)
    return [layers.OneHot(), layers.RNN(units=32)], settings.changed(clip=5)


def lstm_tagger(dataset: Dataset) -> Design:
    reader = layers.LSTM(units=64, bidirectional=True)
    hidden = [layers.Embedding(size=64), layers.Dropout(rate=0.5), reader]
    epochs = min(25, max(8, epochs_for(2400, dataset, 32)))  # many sentences need fewer
    return hidden, sentence_settings(dataset, epochs, 0.02)


def deep_tagger(dataset: Dataset) -> Design:
    """The second LSTM reads what the first has made of each word in its sentence."""
    hidden, settings = lstm_tagger(dataset)
    assert isinstance(hidden, list)
    reader = layers.LSTM(units=32, bidirectional=True)
    hidden = [*hidden[:-1], reader, layers.Dropout(rate=0.3), reader]
    return hidden, settings.changed(learning_rate=0.007, epochs=max(12, settings.epochs))


def classifier(dataset: Dataset) -> Design:
    reader = layers.LSTM(units=32, bidirectional=True)
    hidden = [layers.Embedding(size=32), layers.Dropout(rate=0.3), reader, layers.MeanOverWords()]
    return hidden, sentence_settings(dataset, 8)


def mean_embedding(dataset: Dataset) -> Design:
    hidden = [layers.Embedding(size=32), layers.Dropout(rate=0.3), layers.MeanOverWords()]
    return hidden, sentence_settings(dataset)


STARTERS: dict[Use, Callable[[Dataset], Design]] = {
    TABLES: table_starter,
    PICTURES: picture_starter,
    TAGGED: lstm_tagger,
    LABELLED: mean_embedding,
    TEXTS: transformer,
    REBUILT: autoencoder,
    SERIES: forecaster,
}
TEMPLATES = {
    "starter": Template("Starter for this data", STARTERS, is_pretrained=starts_pretrained),
    "linear": Template("Linear: no hidden layer", {TABLES: linear, PICTURES: linear_on_pixels}),
    "basis": Template("Basis functions: Φ, no hidden layer", {TABLES: basis}),
    "one-unit": Template("One hidden unit", {TABLES: one_unit}),
    "tiny": Template("Tiny: one layer of 8", {TABLES: tiny}),
    "bends": Template("Curves: two layers of 12, tanh", {TABLES: two_tanh}),
    "small-mlp": Template("Small MLP: two layers of 16", {TABLES: small_mlp}),
    "mnist-mlp": Template("Digit MLP: layers of 300 and 100", {PICTURES: mlp}),
    "small-cnn": Template("Small CNN: from scratch", {PICTURES: small_cnn}),
    "lenet": Template("LeNet: two convolutions", {PICTURES: lenet}, 12),
    "residual": Template("Residual: a skip connection", {PICTURES: residual}, 4),
    "pretrained": Template(
        "Pretrained: MobileNetV3-small",
        {PICTURES: pretrained},
        objection=lambda dataset: too_many(dataset.source.rows),
        is_pretrained=lambda source, choice: True,
    ),
    "rnn-tagger": Template("RNN tagger: one-hot words", {TAGGED: rnn_tagger}),
    "lstm-tagger": Template("LSTM tagger: reads both ways", {TAGGED: lstm_tagger}),
    "deep-tagger": Template("Deep tagger: two LSTMs", {TAGGED: deep_tagger}),
    "sentence-classifier": Template("Sentence classifier: LSTM and mean", {LABELLED: classifier}),
    "one-head": Template("One head: attention alone", {TAGGED: one_head}),
    "bigram": Template("Bigram: only the last token", {TEXTS: bigram}),
    "lstm-writer": Template("LSTM writer: 128 units", {TEXTS: lstm_writer}),
    "transformer": Template("Transformer: two blocks", {TEXTS: transformer}),
    "autoencoder": Template("Autoencoder: a code of 2", {REBUILT: autoencoder}),
    "conv-autoencoder": Template(
        "Convolutional autoencoder: a code of 16",
        {REBUILT_PICTURES: convolutional_autoencoder},
        4,
        uneven_sides,
    ),
    "forecaster": Template("Forecaster: one layer of 32", {SERIES: forecaster}),
    "gru-forecaster": Template("GRU forecaster: step by step", {SERIES: recurrent_forecaster}),
}
