"""An n-gram model predicts a token by counting what followed the same n − 1 tokens in training.

Most long contexts were never seen, so each count gives up a little, and that share goes to the model
with one token less of context. This is interpolated Kneser–Ney smoothing.
"""

import numpy as np

from labapp.background import pause_point
from labapp.data.text.dataset import TextDataset
from labapp.engine.arrays import PADDING, Array

MOST_COUNTED = 1_500_000  # tokens, from the end of the training part; more would fill the memory
MOST_MARKED = 12_000_000  # up to here, a mark for every possible key is quicker than sorting


def _earlier(dataset: TextDataset, places: Array, back: int) -> Array:
    """The token `back` before each of these, or padding if that is in another part or item."""
    follows = np.append(False, np.diff(places) == 1)
    if dataset.choice.by_line:
        follows &= dataset.indices[places] != dataset.indices[0]
    order = np.arange(len(places), dtype=np.int32)
    depth = order - np.maximum.accumulate(np.where(follows, 0, order))
    return np.where(back <= depth, dataset.indices[places - back * (back <= depth)], PADDING)


def _numbered(keys: Array) -> Array:
    """Equal keys get equal numbers, counted from 0."""
    pause_point()
    if keys.max() >= MOST_MARKED:
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)
    is_used = np.zeros(keys.max() + 1, bool)
    is_used[keys] = True
    return np.cumsum(is_used, dtype=np.int32)[keys] - 1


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
    gram, fallback, models = _numbered(tokens), np.array(1 / len(dataset.classes), np.float32), []

    def smoothed(seen: Array | slice) -> Array:
        """With the counts of these training tokens, and the present `context` and `gram`."""
        counts = np.bincount(gram[seen], minlength=gram.max() + 1)
        context_of = np.zeros(len(counts), np.int32)
        context_of[gram] = context
        once, twice = int((counts == 1).sum()), int((counts == 2).sum())
        discount = min(max(once / max(once + 2 * twice, 1), 0.1), 0.9)
        total, kinds = (
            np.bincount(context_of, each).astype(np.float32)[context[counted:]]
            for each in (counts, counts > 0)
        )
        kept = np.maximum(counts.astype(np.float32) - discount, 0)[gram[counted:]]
        kept += discount * kinds * fallback
        return np.where(total > 0, kept / np.maximum(total, 1), fallback)

    for back in range(longest):
        models.append(smoothed(slice(counted)))
        if len(models) < longest:
            before = np.concatenate([_earlier(dataset, places, back) for places in parts])
            longer_context = _numbered(context.astype(np.int64) * size + before)
            longer = _numbered(longer_context.astype(np.int64) * size + tokens)
            # As a fallback, a gram counts once for each different token that came before it.
            fallback = smoothed(_one_of_each(longer[:counted]))
            context, gram = longer_context, longer
    return models
