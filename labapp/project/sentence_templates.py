"""Ready-made networks for sentences: taggers answer for each word, classifiers for the whole."""

import math

from labapp.data.dataset import Dataset
from labapp.engine.layers import LSTM, RNN, Dropout, Embedding, MeanOverWords, OneHot
from labapp.project.picture_templates import Chain
from labapp.training.settings import TrainingSettings


def settings(dataset: Dataset, epochs: int = 15) -> TrainingSettings:
    """Few sentences get smaller batches and more epochs, or they would have too few steps."""
    rows = max(len(dataset.split.train), 1)
    batch_size = 32 if rows >= 500 else 8
    epochs = max(epochs, min(100, math.ceil(300 / math.ceil(rows / batch_size))))
    return TrainingSettings(
        learning_rate=0.005, schedule="cosine", batch_size=batch_size, epochs=epochs
    )


def rnn_tagger(dataset: Dataset) -> Chain:
    """The course's network: one-hot words, read from left to right."""
    return [OneHot(), RNN(units=32)], settings(dataset).changed(clip=5)


def lstm_tagger(dataset: Dataset) -> Chain:
    reader = LSTM(units=64, bidirectional=True)
    training = settings(dataset, 25).changed(learning_rate=0.02)
    return [Embedding(size=64), Dropout(rate=0.5), reader], training


def classifier(dataset: Dataset) -> Chain:
    reader = LSTM(units=32, bidirectional=True)
    return [Embedding(size=32), Dropout(rate=0.3), reader, MeanOverWords()], settings(dataset, 8)


def mean_embedding(dataset: Dataset) -> Chain:
    return [Embedding(size=32), Dropout(rate=0.3), MeanOverWords()], settings(dataset)
