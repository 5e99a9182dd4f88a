"""A language model writes by drawing a token from its probabilities, reading it, and drawing again."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.data.text.text import BREAK
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.losses import softmax
from labapp.engine.network import Network
from labapp.engine.settings import Control, Settings
from labapp.errors import LabError


class Sampling(Settings):
    temperature: Annotated[float, Control(suggestions=(0, 0.2, 0.5, 0.8, 1, 1.5, 2))] = Field(
        default=0.8,
        ge=0,
        le=100,
        description="The scores are divided by this. Low is safe and repetitive, and high is wild. "
        "0 always takes the likeliest token.",
    )
    top_k: Annotated[int | None, Control({None: "All"}, (1, 3, 5, 10, 40))] = Field(
        default=None, ge=1, title="Top-k", description="Only the k likeliest tokens can be drawn."
    )

    def chances(self, scores: Array) -> Array:
        """Of each class being drawn. "Unknown" cannot be written, so it has none."""
        scores = scores.astype(np.float64)
        if not np.isfinite(scores).all():
            raise LabError("The network's scores have overflowed. Train it with a lower rate.")
        scores[UNKNOWN - FIRST_CLASS] = -np.inf
        allowed = self.top_k if self.temperature else 1
        if allowed:
            scores[np.argsort(-scores, kind="stable")[allowed:]] = -np.inf
        return softmax((scores - scores.max()) / (self.temperature or 1))


def next_scores(network: Network, dataset: TextDataset, tokens: Sequence[str]) -> Array:
    """Each class's score, before softmax, for coming after these tokens."""
    return network.scores(dataset.typed_example(tokens[-dataset.choice.context :]).inputs)[0, -1]


def written(
    network: Network, dataset: TextDataset, prompt: str, sampling: Sampling, seed: int
) -> Iterator[str]:
    """The tokens that follow the prompt, without end. Each item of a list starts afresh."""
    tokens, random = dataset.prompt_tokens(prompt), np.random.default_rng(seed)
    while True:
        chances = sampling.chances(next_scores(network, dataset, tokens))
        # One random number for each token, so that similar networks write similar text.
        drawn = np.cumsum(chances).searchsorted(random.random() * chances.sum(), "right")
        token = dataset.encoder.vocabulary[min(int(drawn), len(chances) - 1) + FIRST_CLASS]
        tokens = [BREAK] if token == BREAK and dataset.choice.by_line else [*tokens, token]
        tokens = tokens[-dataset.choice.context :]
        yield token
