"""How much of one word's gradient is left after it has gone back through d words."""

import numpy as np

from labapp.data.sentences.dataset import SentenceDataset
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.layers import Context, Recurrent
from labapp.engine.losses import as_vectors
from labapp.engine.network import Network
from labapp.engine.plan import Plan, Stage

MOST_WORDS = 41


def top_reader(plan: Plan) -> Stage | None:
    return next((stage for stage in reversed(plan) if isinstance(stage.layer, Recurrent)), None)


def long_sentences(dataset: SentenceDataset, count: int) -> tuple[Array, Array]:
    """The longest training sentences, cut to one length; and the answer at the end of each."""
    train, lengths = dataset.split.train, dataset.words.lengths
    count = min(count, max(1, len(train) // 4))
    rows = train[np.argsort(-lengths[train], kind="stable")[:count]]
    length = min(int(lengths[rows].min()), MOST_WORDS)
    singly = [rows[[n]] for n in range(len(rows))]
    return (
        np.concatenate([dataset.inputs(row)[:, :length] for row in singly]),
        np.array([dataset.answers_of(row)[:length][-1] for row in singly]),
    )


def gradient_by_distance(network: Network, X: Array, T: Array) -> Array:
    """(sentences, d): the length of ∂L/∂h, d words before the last, reading left to right.

    L is the last word's loss. Of a whole sentence's loss, it is the part that enters there.
    """
    stage = top_reader(network.plan)
    assert stage is not None
    trace: NetworkWeights = {}
    scores, backward = network.forward(X, Context(trace=trace))
    delta = np.zeros_like(scores)
    _at_the_end(delta)[:] = network.loss.by_row(
        _at_the_end(scores), as_vectors(T, scores.shape[-1])
    )[1]
    backward(delta)

    # A mean above hands a gradient to every word, so the layer goes back again with only the last.
    arrived = trace[stage.id]["upstream"]
    upstream = np.zeros_like(arrived)
    _at_the_end(upstream)[:] = _at_the_end(arrived)
    inputs, context = [trace[stage.sources[0]]["output"]], Context(trace=trace, layer_id=stage.id)
    _, back_in_time = stage.layer.forward(network.weights[stage.id], inputs, context)
    back_in_time(upstream, network.gradients[stage.id])
    return np.linalg.norm(trace[stage.id]["hidden_gradient"][:, ::-1, 0], axis=-1)


def _at_the_end(values: Array) -> Array:
    return values[:, -1] if values.ndim == 3 else values
