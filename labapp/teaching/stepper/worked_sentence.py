"""A sentence's whole pass, looked at one word at a time."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from labapp.data.dataset import Example
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.sentences.tokens import SHAPES
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import Dropout, Embedding, MeanOverWords, OneHot, Recurrent
from labapp.engine.lookup import positions_of_ones
from labapp.project.work import Work
from labapp.teaching.stepper.worked import Focus, Worked

MOST_WORDS = 100  # a longer text is cut here, so that every step stays quick
LONGEST_SHOWN = 18  # letters of a word
ARROWS = "→←"


class RowFocus(Focus):
    """In an Embedding: `source` is a word's row, and `unit` a place in it."""

    def place_in(self, arrays: NetworkWeights) -> tuple[int, ...]:
        return self.source or 0, self.unit


class GateFocus(Focus):
    """In a recurrent layer. `unit` counts through one direction and then the other.

    `source` counts through a unit's weights: those in W, those in U and its biases; and then the
    same again for each further gate.
    """

    def parts(self, arrays: NetworkWeights) -> tuple[int, int, int, int]:
        """The direction, the gate, the unit in that direction, and the column of [W U b]."""
        way, unit = divmod(self.unit, arrays[self.layer_id]["U"].shape[-1])
        gate, column = divmod(self.source or 0, self._columns(arrays))
        return way, gate, unit, column

    def moved(
        self, arrays: NetworkWeights, gate: int | None = None, column: int | None = None
    ) -> Self:
        _, own_gate, _, own_column = self.parts(arrays)
        start = (own_gate if gate is None else gate) * self._columns(arrays)
        return self._replace(source=start + (own_column if column is None else column))

    def _columns(self, arrays: NetworkWeights) -> int:
        own = arrays[self.layer_id]
        return own["W"].shape[-1] + own["U"].shape[-1] + 1 + ("b_U" in own)

    def name_in(self, arrays: NetworkWeights) -> str:
        features, units = (arrays[self.layer_id][name].shape[-1] for name in "WU")
        ends = (features, features + units, features + units + 1)
        return ("W", "U", "b", "b_U")[np.searchsorted(ends, self.parts(arrays)[3], "right")]

    def place_in(self, arrays: NetworkWeights) -> tuple[int, ...]:
        way, gate, unit, column = self.parts(arrays)
        features, units = (arrays[self.layer_id][name].shape[-1] for name in "WU")
        within = {"W": (column,), "U": (column - features,)}.get(self.name_in(arrays), ())
        return (way, gate * units + unit, *within)


class WorkedSentence(Worked):
    """`value`, Y and T are those of one word, so the steps of a table's row serve for it too."""

    dataset: SentenceDataset
    most_in_batch = 4
    word = 0

    def __init__(self, work: Work, example: Example, weights: NetworkWeights | None = None) -> None:
        if len(example.raw) > MOST_WORDS:
            example = replace(example, inputs=example.inputs[:, :MOST_WORDS])
        self.words: tuple[str, ...] = example.raw[:MOST_WORDS]
        self.length = example.inputs.shape[1]  # with no words, one step of padding
        self.tags = np.array(example.tags or [-1] * self.length)[: self.length]  # −1: not known
        super().__init__(work, example, weights)

    def _inputs(self) -> Array:
        return self.example.inputs

    def _answers(self) -> Array:
        return self.tags[None] if self.dataset.per_word else super()._answers()

    def at(self, word: int) -> Self:
        moved = copy.copy(self)
        moved.word = min(max(word, 0), self.length - 1)
        moved.__dict__.pop("afterwards", None)
        return moved

    def with_weights(self, weights: NetworkWeights) -> Self:
        return super().with_weights(weights).at(self.word)

    def is_per_word(self, id: str) -> bool:
        return self.dataset.per_word if id == OUTPUT else self.stage(id).shape.is_sequence

    def when(self, id: str) -> str:
        return r"\langle t \rangle" if self.is_per_word(id) else ""

    def over_words(self, id: str, name: str = "output") -> Array:
        """A row for each word, or one row once the sentence has become a single vector."""
        if name == "output" and self.stage(id).shape.is_one_hot:
            vectors = np.zeros((self.length, self.stage(id).shape[-1]))
            np.put_along_axis(vectors, self.positions, 1, axis=1)
            return vectors
        return self.trace[id][name].reshape(self.length if self.is_per_word(id) else 1, -1)

    def value(self, id: str, name: str = "output") -> Array:
        return self.over_words(id, name)[self.word if self.is_per_word(id) else 0]

    def recurrent(self, id: str) -> Recurrent:
        layer = self.stage(id).layer
        assert isinstance(layer, Recurrent)
        return layer

    def read(self, id: str, name: str, way: int) -> Array:
        """What a recurrent layer recorded in one direction, with a row for each word."""
        return self.trace[id][name][0, :, way]

    def earlier(self, values: Array, way: int) -> Array:
        """For each word, the row of the word that was read before it; zeros for the first."""
        return np.pad(values, ((1, 1), (0, 0)))[2 * way :][: self.length]

    def later(self, values: Array, way: int) -> Array:
        return self.earlier(values, 1 - way)

    def last_read(self, way: int) -> int:
        return 0 if way else self.length - 1

    @cached_property
    def positions(self) -> Array:
        """(words, 1 or 2): where each word's one-hot vector has its ones."""
        return positions_of_ones(self.example.inputs[0], self.plan[0].shape.vocabulary)

    @cached_property
    def labels(self) -> list[str]:
        return [f"⟨{t + 1}⟩ {_cut(word)}" for t, word in enumerate(self.words or [""])]

    @cached_property
    def entries(self) -> list[str]:
        """What each place of a one-hot vector stands for."""
        shapes = [f"⟨{shape}⟩" for shape in SHAPES] * self.dataset.encoder.word_shapes
        return [*self.dataset.encoder.vocabulary, *shapes]

    def own_names(self, id: str) -> list[str] | None:
        stage = self.stage(id)
        if isinstance(stage.layer, OneHot):
            return self.entries
        if isinstance(stage.layer, Embedding):
            return [f"x {n + 1}" for n in range(stage.layer.size)]
        if isinstance(stage.layer, Dropout | MeanOverWords):
            return self.own_names(stage.sources[0])
        if isinstance(stage.layer, Recurrent) and stage.layer.bidirectional:
            return [f"unit {n + 1} ({arrow})" for arrow in ARROWS for n in range(stage.layer.units)]
        return None

    def looks_up(self, id: str) -> bool:
        """Whether this layer has weights of its own for each word."""
        shapes = self.stage(id).input_shapes
        return id in self.weighted and (shapes[0].is_words or shapes[0].is_one_hot)

    def fitted(self, focus: Focus) -> Focus:
        layer = self.stage(focus.layer_id).layer
        if isinstance(layer, Embedding):
            return RowFocus(*focus[:2], focus.source or int(self.positions[self.word, 0]))
        return GateFocus(*focus[:2], focus.source or 0) if isinstance(layer, Recurrent) else focus

    def following(self, focus: Focus) -> Focus:
        """Another word's weight plays no part here, so this word's own takes its place."""
        id, own = focus.layer_id, self.positions[self.word].tolist()
        if id == INPUT or not self.looks_up(id) or focus.name_in(self.weights) != "W":
            return focus
        if isinstance(focus, GateFocus):
            is_own = focus.parts(self.weights)[3] in own
            return focus if is_own else focus.moved(self.weights, column=own[0])
        return focus if focus.source in own else focus._replace(source=own[0])

    @property
    def Y(self) -> Array:
        return self.outputs[self.word] if self.dataset.per_word else self.outputs

    @property
    def T(self) -> Array:
        return self.targets[self.word] if self.dataset.per_word else self.targets

    @cached_property
    def losses(self) -> Array:
        """Of each tagged word."""
        with np.errstate(all="ignore"):
            return self.network.loss.by_row(self.over_words(OUTPUT, "a"), self.targets)[0]

    @cached_property
    def is_kept_from_training(self) -> bool:
        """A held-out sentence is still held out when it is typed again or given other tags."""
        if self.example.row is not None:
            return super().is_kept_from_training
        words, split = self.dataset.words, self.dataset.split
        rows = np.setdiff1d(np.flatnonzero(words.lengths == len(self.example.raw)), split.train)
        return any(words.sentence(row) == self.example.raw for row in rows.tolist())


def _cut(word: str) -> str:
    return word if len(word) <= LONGEST_SHOWN else word[: LONGEST_SHOWN - 1] + "…"
