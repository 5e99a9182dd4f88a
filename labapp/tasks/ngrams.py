"""An n-gram model predicts a token by counting what followed the same n − 1 tokens in training.

Most long contexts were never seen, so each count gives up a little, and that share goes to the model
with one token less of context. This is interpolated Kneser–Ney smoothing.
"""

import numpy as np

from labapp.background import pause_point
from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import PADDING, Array

MOST_COUNTED = 1_200_000  # tokens, from the end of the training part; more would fill the memory


def _earlier(dataset: TextDataset, places: Array, back: int) -> Array:
    """The token `back` before each of these, or padding if that is in another part or item."""
    follows = np.append(False, np.diff(places) == 1)
    if dataset.choice.by_line:
        follows &= dataset.indices[places] != dataset.indices[0]
    order = np.arange(len(places), dtype=np.int32)
    depth = order - np.maximum.accumulate(np.where(follows, 0, order))
    return np.where(back <= depth, dataset.indices.take(places - back, mode="clip"), PADDING)


def _numbered(contexts: Array, tokens: Array, size: int) -> Array:
    """Equal pairs of a context and a token get equal numbers, counted from 0."""
    pause_point()
    keys = contexts.astype(np.min_scalar_type((int(contexts.max()) + 1) * size + 2**16))
    keys *= size
    keys += tokens.astype(keys.dtype)
    order = keys.argsort()  # np.unique does the same, in twice the memory
    keys, numbers = keys[order], np.empty(len(keys), np.int32)
    numbers[order] = np.cumsum(np.append(False, keys[1:] != keys[:-1]), dtype=np.int32)
    return numbers


def _one_of_each(numbers: Array) -> Array:
    """A place for each different number."""
    places = np.full(numbers.max() + 1, -1, np.int32)
    places[numbers] = np.arange(len(numbers), dtype=np.int32)
    return places[places >= 0]


def ngram_probabilities(dataset: TextDataset, rows: Array, longest: int) -> list[Array]:
    """What the models of n = 1 to `longest` give each true token of these rows."""
    recent = dataset.split.train[-(1 + MOST_COUNTED // dataset.input_shape[0]) :]
    parts = [dataset.windows.places(each).astype(np.int32) for each in (recent, rows)]
    size, counted = len(dataset.encoder.vocabulary), len(parts[0])
    tokens = dataset.indices[np.concatenate(parts) + 1]
    context = np.zeros(len(tokens), np.int32)
    gram, fallback, models = (
        _numbered(context, tokens, size),
        np.array(1 / len(dataset.classes), np.float32),
        [],
    )

    def smoothed(seen: Array | slice) -> Array:
        """With the counts of these training tokens, and the present `context` and `gram`."""
        counts = np.bincount(gram[seen], minlength=gram.max() + 1).astype(np.float32)
        context_of = np.zeros(len(counts), np.int32)
        context_of[gram] = context
        once, twice = int((counts == 1).sum()), int((counts == 2).sum())
        discount = min(max(once / max(once + 2 * twice, 1), 0.1), 0.9)
        total, kinds = (
            np.bincount(context_of, each).astype(np.float32)[context[counted:]]
            for each in (counts, counts > 0)
        )
        kept = np.maximum(counts - discount, 0)[gram[counted:]]
        kept += discount * kinds * fallback
        return np.where(total > 0, kept / np.maximum(total, 1), fallback)

    for back in range(longest):
        models.append(smoothed(slice(counted)))
        if len(models) < longest:
            before = np.concatenate([_earlier(dataset, places, back) for places in parts])
            longer_context = _numbered(context, before, size)
            longer = _numbered(longer_context, tokens, size)
            # As a fallback, a gram counts once for each different token that came before it.
            fallback = smoothed(_one_of_each(longer[:counted]))
            context, gram = longer_context, longer
    return models
