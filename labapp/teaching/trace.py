"""One example's whole forward and backward pass, recorded from the code that trains."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from labapp.data.dataset import Example
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.series.dataset import SeriesDataset
from labapp.data.text.dataset import FIRST_CLASS, TextDataset
from labapp.data.text.text import BREAK, shown
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Context
from labapp.engine.lookup import positions_of_ones
from labapp.engine.losses import as_vectors
from labapp.engine.network import Network
from labapp.engine.plan import Stage
from labapp.errors import LabError
from labapp.project.parameters import ParameterRef
from labapp.project.work import Work

MOST_WORDS = 100  # a longer text is cut here, so that every step stays quick
LEAST_QUOTED = 12  # tokens; a shorter part of a prompt may match the text by chance
LONGEST_SHOWN = 18  # letters of a word
MOST_TYPED = 200  # numbers in one array; nobody types more


def _as_typed(weights: NetworkWeights) -> NetworkWeights:
    """A typed 0.1 is kept as 0.100000001. Read as 0.1 again, a sum that should be 0 shows as 0."""
    return {
        id: {
            name: each.astype(str).astype(np.float64) if each.size <= MOST_TYPED else each
            for name, each in arrays.items()
        }
        for id, arrays in weights.items()
    }


class Trace:
    """In float64 and with dropout off, so that a calculator agrees.

    A sequence is looked at one word at a time: `value`, Y and T are those of `word`. Any other
    example counts as one word. With no true answer there is no backward pass, and T is NaN.
    """

    most_in_batch = 32
    word = 0
    is_empty = False

    def __init__(self, work: Work, example: Example, weights: NetworkWeights | None = None) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset, self.task = work, work.dataset, work.task
        self.example = example
        self.rate = work.project.training.learning_rate
        self.plan = work.analysis.plan()
        weights = weights or work.checkpoint.weights
        weights = _as_typed(weights) if work.checkpoint.by_hand else weights
        self.network = Network(self.plan, weights, np.float64)
        self.weights, self.gradients = self.network.weights, self.network.gradients

        X = example.inputs if self.plan[0].shape.is_words else example.inputs.astype(np.float64)
        self.noun, self.whole, *_ = self.plan[0].shape.steps  # such as "word" and "sentence"
        self.length = X.shape[1] if self.is_sequence(INPUT) else 1
        self.targets = self.task.example_targets(example)
        self.has_answer = self.targets is not None
        self.weighted = [stage.id for stage in self.plan if stage.parameters]
        self.recorded: NetworkWeights = {INPUT: {"output": X}}
        with np.errstate(all="ignore"):
            if self.task.policy.is_precomputed and example.row is not None:
                X = self.task.inputs(np.array([example.row])).astype(np.float64)
            scores, backward = self.network.forward(X, Context(trace=self.recorded))
            self.recorded_forward = {id: list(each) for id, each in self.recorded.items()}
            Y, T = self.network.loss.predict(scores), np.full(scores.shape, np.nan)
            self.loss, self.recorded[OUTPUT] = np.nan, {"a": scores, "output": Y, "T": T}
            if self.targets is not None:
                cut = self.targets[:, : self.length] if self.is_sequence(OUTPUT) else self.targets
                T = as_vectors(cut, scores.shape[-1])
                self.loss, delta = self.network.loss.mean(scores, T)
                backward(delta)
                self.recorded[OUTPUT] |= {"T": T, "delta": delta}

    @property
    def class_weight(self) -> float | None:
        """How much this example counts in a batch, if the classes are weighted.

        A mean over one example divides by its weight again, so `loss` does not depend on it.
        """
        weights, targets = self.task.class_weights, self.targets
        if weights is None or targets is None:
            return None
        return float(np.append(weights, 0).take(targets, mode="clip").mean())

    @property
    def Y(self) -> Array:
        return self.value(OUTPUT).ravel()

    @property
    def T(self) -> Array:
        return self.value(OUTPUT, "T").ravel()

    def stage(self, id: str) -> Stage:
        return self.work.analysis.stages[id]

    def is_sequence(self, id: str) -> bool:
        return self.stage(id).shape.is_sequence

    def over_words(self, id: str, name: str = "output") -> Array:
        """What a layer recorded, with a row for each word; or one row, if it is no sequence."""
        recorded = self.recorded[id][name]
        return recorded.reshape(self.length, -1) if self.is_sequence(id) else recorded

    def value(self, id: str, name: str = "output") -> Array:
        return self.at_word(self.over_words(id, name))

    def at_word(self, rows: Array) -> Array:
        return rows[self.word if len(rows) > 1 else 0]

    def arriving(self, id: str) -> Array:
        return self.value(self.stage(id).sources[0])

    def handed_down(self, id: str, source: str) -> Array:
        """One layer's part of a source's gradient, flat. The pass records only the parts' total."""
        stage, weights = self.stage(id), self.weights.get(id, {})
        inputs = [self.recorded[each]["output"] for each in stage.sources]
        unused = {name: np.zeros_like(each) for name, each in weights.items()}
        with np.errstate(all="ignore"):
            _, backward = stage.layer.forward(weights, inputs, Context())
            # A layer that stops the gradient hands nothing down.
            parts = backward(self.recorded[id]["upstream"], unused) or [0 * X for X in inputs]
        part = parts[stage.sources.index(source)]
        return self.at_word(part.reshape(self.length if self.is_sequence(source) else 1, -1))

    def at(self, word: int) -> Self:
        moved = copy.copy(self)
        moved.word = min(max(word, 0), self.length - 1)
        moved.__dict__.pop("afterwards", None)
        return moved

    def last_read(self, direction: int) -> int:
        """Direction 0 reads from left to right."""
        return 0 if direction else self.length - 1

    @cached_property
    def labels(self) -> list[str]:
        """One for each word."""
        return [f"⟨{t + 1}⟩" for t in range(self.length)]

    @property
    def is_kept_from_training(self) -> bool:
        """If so, this example must never change a weight."""
        row = self.example.copy_of if self.example.row is None else self.example.row
        return row is not None and row not in self.dataset.split.train

    @cached_property
    def updated(self) -> NetworkWeights:
        """After one step of plain SGD on this example alone."""
        if not self.has_answer:
            raise LabError("This example has no true answer to learn from. Set one first.")
        with np.errstate(all="ignore"):
            return {
                id: {
                    name: array - self.rate * self.gradients[id][name]
                    if self.stage(id).layer.learns
                    else array
                    for name, array in arrays.items()
                }
                for id, arrays in self.weights.items()
            }

    def with_weights(self, weights: NetworkWeights) -> Self:
        return type(self)(self.work, self.example, weights).at(self.word)

    @cached_property
    def afterwards(self) -> Self:
        return self.with_weights(self.updated)

    def nudged(self, parameter: ParameterRef, by: float) -> Self:
        value = parameter.value_in(self.weights) + by
        return self.with_weights(parameter.set_in(self.weights, value))

    @cached_property
    def batch(self) -> list[Example]:
        """This example, if it may train, and other training rows to make up a batch."""
        train = self.dataset.split.train
        affordable = max(2, 4_000_000 // sum(stage.work for stage in self.plan))
        size = min(
            self.work.project.training.batch_rows(len(train)), self.most_in_batch, affordable
        )
        some = np.random.default_rng(0).choice(train, min(size + 1, len(train)), replace=False)
        others = [self.dataset.example(int(row)) for row in some if row != self.example.row]
        return (others if self.is_kept_from_training else [self.example, *others])[:size]


class SeriesTrace(Trace):
    """Each step of its sequence is a time step of a window."""

    dataset: SeriesDataset

    @property
    def origin(self) -> float:
        """What the window's values and its forecast are measured from."""
        return self.dataset.origin_of(self.example.raw[None]).item()

    @property
    def origin_name(self) -> str:
        return "last" if self.dataset.choice.as_changes else "mean"

    @cached_property
    def labels(self) -> list[str]:
        grid, row = self.dataset.grid, self.example.row
        if row is None:
            return super().labels
        first = int(grid.step_of[row]) + 1 - self.length
        return [f"⟨{t + 1}⟩ {grid.text(first + t)}" for t in range(self.length)]


class TokenTrace(Trace):
    """Each step of its sequence is a token of a vocabulary."""

    most_in_batch = 4
    words: tuple[str, ...]  # as they are shown
    entries: list[str]  # what each place of a one-hot vector stands for

    def over_words(self, id: str, name: str = "output") -> Array:
        if name == "output" and self.stage(id).shape.is_one_hot:
            vectors = np.zeros((self.length, self.stage(id).shape[-1]))
            np.put_along_axis(vectors, self.positions, 1, axis=1)
            return vectors
        return super().over_words(id, name)

    @cached_property
    def positions(self) -> Array:
        """(words, 1 or 2): where each word's one-hot vector has its ones."""
        return positions_of_ones(self.example.inputs[0], self.plan[0].shape.vocabulary)

    @cached_property
    def labels(self) -> list[str]:
        return [f"⟨{t + 1}⟩ {_cut(word)}" for t, word in enumerate(self.words or [""])]

    def entries_used(self, chosen: int | None) -> list[int]:
        """Of thousands of entries, only the sentence's own words and shapes play a part."""
        used = self.positions.T.ravel().tolist()
        return list(dict.fromkeys(used if chosen is None else [*used, chosen]))


class SentenceTrace(TokenTrace):
    """With no words, the network is run on one step of padding."""

    dataset: SentenceDataset

    def __init__(self, work: Work, example: Example, weights: NetworkWeights | None = None) -> None:
        if len(example.raw) > MOST_WORDS:
            example = replace(example, inputs=example.inputs[:, :MOST_WORDS])
        self.words = example.raw[:MOST_WORDS]
        self.is_empty = not self.words
        super().__init__(work, example, weights)
        shapes = [f"⟨{shape}⟩" for shape in self.dataset.encoder.shapes]
        self.entries = [*self.dataset.encoder.vocabulary, *shapes]

    @cached_property
    def is_kept_from_training(self) -> bool:
        """A held-out sentence is still held out when it is typed again or given other tags."""
        if self.example.row is not None:
            return super().is_kept_from_training
        words, split = self.dataset.words, self.dataset.split
        rows = np.setdiff1d(np.flatnonzero(words.lengths == len(self.example.raw)), split.train)
        return any(words.sentence(row) == self.example.raw for row in rows.tolist())


class TextTrace(TokenTrace):
    """A window is never cut, since training runs whole batches of that length."""

    dataset: TextDataset

    def __init__(self, work: Work, example: Example, weights: NetworkWeights | None = None) -> None:
        super().__init__(work, example, weights)
        self.words = tuple(map(shown, example.raw))
        self.entries = [*self.dataset.encoder.vocabulary[:FIRST_CLASS], *self.dataset.classes]

    @cached_property
    def is_kept_from_training(self) -> bool:
        """A held-out passage is still held out when it is typed, with or without its own answer."""
        if self.example.row is not None or self.example.copy_of is not None:
            return super().is_kept_from_training
        # A prompt is given a line break to start with, which a running text may not have there.
        start = int(self.example.raw[0] == BREAK and not self.dataset.choice.by_line)
        seen = self.positions[start:, 0].tolist()
        answer = [tag + FIRST_CLASS for tag in (self.example.tags or ())[-1:]]
        half = len(seen) // 2  # after a small edit, one half is still as it was
        halves = [seen[:half], seen[half:]] if half >= LEAST_QUOTED else []
        return any(map(self._is_only_held_out, [seen, seen + answer, *halves]))

    def _is_only_held_out(self, passage: list[int]) -> bool:
        if not passage:
            return False
        indices, windows = self.dataset.indices, self.dataset.windows
        ends = np.flatnonzero(indices == passage[0])
        for index in passage[1:]:
            ends = ends[ends < len(indices) - 1] + 1
            ends = ends[indices[ends] == index]
        train = np.sort(self.dataset.split.train)
        before = train[np.maximum(train.searchsorted(ends) - 1, 0)]
        is_trained_on = (before < ends) & (ends <= before + windows.lengths(before))
        return len(ends) > 0 and not is_trained_on.any()


TRACES: dict[type, type[Trace]] = {
    SentenceDataset: SentenceTrace,
    TextDataset: TextTrace,
    SeriesDataset: SeriesTrace,
    object: Trace,
}


def trace_of(work: Work, example: Example, weights: NetworkWeights | None = None) -> Trace:
    nearest = next(TRACES[each] for each in type(work.dataset).__mro__ if each in TRACES)
    return nearest(work, example, weights)


def as_tokens(trace: Trace) -> TokenTrace:
    """For what only ever runs on the tokens of a vocabulary."""
    assert isinstance(trace, TokenTrace)
    return trace


def _cut(word: str) -> str:
    return word if len(word) <= LONGEST_SHOWN else word[: LONGEST_SHOWN - 1] + "…"
