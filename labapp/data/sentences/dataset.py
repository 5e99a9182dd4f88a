"""Sentences, split and encoded for training: to tag each word, or to classify the whole text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from labapp import limits
from labapp.data.dataset import Dataset, Example, NewExamples, Piece
from labapp.data.sentences.choice import SentenceChoice, columns_like
from labapp.data.sentences.encoder import SentenceEncoder, padded, pieces
from labapp.data.sentences.sentences import Sentences, Words
from labapp.data.sentences.tags import OUTSIDE, UNTYPED, ZERO_ONE, Scheme, parse
from labapp.data.sentences.tokens import IN_CAPITALS, IN_LOWER_CASE, tokenise
from labapp.data.split import Split, split_rows
from labapp.data.tables.encoder import labels_in, match_categories
from labapp.data.tables.table import quoted
from labapp.data.targets import ClassTarget
from labapp.engine.arrays import UNKNOWN, Array
from labapp.engine.shapes import Shape, Steps
from labapp.errors import LabError
from labapp.words import counted

RUN, RUNS_SORTED_TOGETHER = 32, 8  # sentences of like length come in runs of the usual batch size
MOST_PADDING = 10  # a batch holds at most this many times the words that a typical one does
NAMES_HIDDEN = 0.3  # the least chance that training hides a word which is always in an entity
SENTENCES_AT_ONCE, WORDS_AT_ONCE = 128, 8192  # in scoring
GOOD_LENGTH = 9  # of a sentence to show first
SHORTLIST = 10


def _answers(source: Sentences, choice: SentenceChoice) -> tuple[Sequence[str], Array]:
    """The possible answers, and which one each word has; or each text, with −1 for none."""
    if choice.tag_column is None:
        raise LabError(f"{source.name} has words, but no tags or labels to learn from.")
    if choice.tag_column == choice.word_column:
        raise LabError(f"{quoted([choice.tag_column])} cannot be both the words and the answers.")
    column = source.table.column(choice.tag_column)
    if not source.per_word:
        return column.labels, column.codes
    spellings, types = column.spellings.tolist(), choice.entity_types(source)
    if not types:
        return spellings, column.cells.astype(np.int32)
    scheme = Scheme.of(spellings)
    if entity := choice.entity or (UNTYPED if types == (UNTYPED,) else None):
        is_wanted = np.array([parse(tag)[1] == entity for tag in spellings], np.int32)
        return ZERO_ONE, is_wanted[column.cells]
    positions = source.words(choice.word_column).positions(np.arange(source.rows))
    return scheme.as_bio(column.cells, positions)


def _pieces_of_like_length(words: Words, encoded: Array, rows: Array) -> Iterator[Piece]:
    lengths = words.lengths[rows]
    order = np.argsort(lengths, kind="stable")
    for piece in [*pieces(lengths[order], SENTENCES_AT_ONCE, WORDS_AT_ONCE)] or [slice(0)]:
        places = order[piece]
        yield places, padded(encoded[words.places(rows[places])], lengths[places])


class SentenceDataset(Dataset):
    """When it tags, `answers` has an entry for each word, so use `answers_of(rows)`."""

    noun = "sentence"
    encoder_type = SentenceEncoder
    varies_in_training = True
    source: Sentences
    choice: SentenceChoice
    encoder: SentenceEncoder
    target: ClassTarget

    def __init__(
        self, source: Sentences, choice: SentenceChoice, split: Split, encoder: SentenceEncoder
    ) -> None:
        self.source, self.choice, self.split, self.encoder = source, choice, split, encoder
        self.name, self.target, self.per_word = source.name, encoder.target, source.per_word
        self.words = source.words(choice.word_column)
        self.encoded = encoder.encode(self.words.spellings)[self.words.cells]
        steps = Steps(longest=int(self.words.lengths[split.train].max(initial=1)))
        self.input_shape = Shape.words(
            encoder.typical_length, len(encoder.vocabulary), len(encoder.shapes), steps
        )
        self.input_names = []
        labels, codes = _answers(source, choice)
        known = self.target.classes
        if self.per_word:  # tags such as "." and "..." are not spellings of one another
            places = np.array([known.index(tag) if tag in known else -1 for tag in labels])
        else:
            places = match_categories(labels, known)
        self.set_classes(labels, codes, places)
        has_entities = bool(choice.entity_types(source))
        self.scheme = Scheme.of(self.classes, choice.entity or UNTYPED) if has_entities else None
        of_words = "entity-tagging" if has_entities else "tagging"
        self.task_name = of_words if self.per_word else "text-classification"

    @classmethod
    def divide(
        cls, source: Sentences, choice: SentenceChoice, seed: int, validation: bool
    ) -> Split:
        words, (_, codes) = source.words(choice.word_column), _answers(source, choice)
        usable = (words.lengths > 0) & (source.per_word or codes >= 0)
        if not usable.any():
            raise LabError(f"No row of {source.name} has both a text and a label.")
        added = np.array(source.added, np.intp)
        invented = np.arange(*source.invented)
        rows = np.setdiff1d(np.flatnonzero(usable), np.append(added, invented))
        classes = None if source.per_word else codes
        groups, how, keys = source.groups(choice.word_column), choice.split, None
        if source.articles:  # an article repeats its names, so no kind of split may cut one
            how, keys = how.changed(copies_together=True), groups
        split = split_rows(rows, how, seed, validation, classes, keys, groups)
        # Where the training rows are limited, invented ones only fill what the real ones leave.
        room = (how.training_rows or source.rows) - len(split.train) - len(split.validation)
        train = np.concatenate([split.train, added[usable[added]], invented[:room]])
        return replace(
            split, train=np.unique(train), unused=np.union1d(split.unused, invented[room:])
        )

    @classmethod
    def fit_on(cls, source: Sentences, choice: SentenceChoice, split: Split) -> Self:
        words, (labels, codes) = source.words(choice.word_column), _answers(source, choice)
        name = choice.tag_column or ""
        if source.per_word:
            met = [labels[code] for code in np.unique(codes[words.places(split.train)])]
            if labels[0] == OUTSIDE and choice.entity_types(source):
                types = {None, *(parse(tag)[1] for tag in met)}  # B- and I- come as a pair
                met = [tag for tag in labels if parse(tag)[1] in types]
        else:
            met = list(labels_in(source.table.column(name), split.train).values())
        if len(met) < 2:
            raise LabError(
                f"The training sentences of {source.name} all have the same "
                f"{'tag on every word' if source.per_word else 'label'}, so there is nothing to "
                "tell apart."
            )
        if len(met) > limits.CLASSES:
            raise LabError(
                f"{quoted([name])} has {len(met):,} different values, and the limit is "
                f"{limits.CLASSES:,} classes. Choose another column."
            )
        target = ClassTarget(name="tag" if source.per_word else name, classes=tuple(met))
        return cls(source, choice, split, SentenceEncoder.fit(words, split.train, choice, target))

    def new_examples(self, source: Sentences) -> NewExamples:
        words = source.words(columns_like(source, self.source, self.choice)[0])
        rows, encoded = np.arange(source.rows), self.encoder.encode(words.spellings)[words.cells]
        new = NewExamples(_pieces_of_like_length(words, encoded, rows), list(source.notes))
        if self.per_word:
            new.labels["sentence"] = (np.repeat(rows, words.lengths) + 1).tolist()
            new.labels["position"] = (words.positions(rows) + 1).tolist()
            new.labels["word"] = [words.spellings[cell] for cell in words.cells.tolist()]
        elif source.files:
            new.labels["file"] = [*source.files]
        if unknown := int((encoded[:, 0] == UNKNOWN).sum()):
            new.notes.append(
                f"Not in the vocabulary: {unknown:,} of {counted(len(encoded), 'word')}."
            )
        if empty := int((words.lengths == 0).sum()):
            new.notes.append(f"Without any words: {counted(empty, 'line')}.")
        return new

    def pieces(self, rows: Array) -> Iterator[Piece]:
        return _pieces_of_like_length(self.words, self.encoded, rows)

    def copies(self) -> Array:
        return self.words.copies

    def groups(self, rows: Array) -> Array:
        return self.source.groups(self.choice.word_column)[rows]

    @property
    def strata(self) -> Array | None:
        return None if self.per_word else self.answers

    def answers_of(self, rows: Array) -> Array:
        return self.answers[self.words.places(rows) if self.per_word else rows]

    def inputs(self, rows: Array) -> Array:
        return padded(self.encoded[self.words.places(rows)], self.words.lengths[rows])

    @cached_property
    def chance_unknown(self) -> Array:
        """By index. Even a common name is often hidden, since most names in new text are new."""
        rare = np.append([0, 0], 1 / (1 + np.array(self.encoder.counts)))
        if not self.scheme:
            return rare
        places = self.words.places(self.split.train)
        indices, size = self.encoded[places, 0], len(rare)
        in_entities = np.bincount(indices, self.answers[places] > 0, size)
        share = in_entities / np.maximum(np.bincount(indices, minlength=size), 1)
        return np.maximum(rare, NAMES_HIDDEN * share)

    @property
    def share_recased(self) -> float:
        return self.choice.recased if self.encoder.word_shapes else 0

    def varied(self, X: Array, random: np.random.Generator) -> Array:
        """Rare words are often hidden, so that the network learns what to do with unknown ones."""
        X = X.copy()
        indices = X[..., 0]
        indices[random.random(indices.shape) < self.chance_unknown[indices]] = UNKNOWN
        if share := self.share_recased:
            chance = random.random(len(X))
            for shapes, is_chosen in (
                (IN_CAPITALS, chance < share / 2),
                (IN_LOWER_CASE, chance > 1 - share / 2),
            ):
                X[is_chosen, :, 1] = np.take(shapes, X[is_chosen, :, 1])
        return X

    def shuffled(self, random: np.random.Generator) -> Array:
        """Sentences of like length come together, so that little of a batch is padding."""
        order = super().shuffled(random)
        whole = len(order) - len(order) % RUN
        group = np.arange(whole) // (RUN * RUNS_SORTED_TOGETHER)
        runs = order[np.lexsort((self.words.lengths[order[:whole]], group))].reshape(-1, RUN)
        return np.concatenate([random.permutation(runs).ravel(), order[whole:]])

    def whole_batches(self, order: Array, size: int) -> Iterator[Array]:
        """One batch at a time, since each is padded to its own longest sentence."""
        most_words = MOST_PADDING * size * self.encoder.typical_length
        return (order[piece] for piece in pieces(self.words.lengths[order], size, most_words))

    def example(self, row: int) -> Example:
        answers = self.answers_of(np.array([row])).tolist()
        example = replace(self.typed_example(self.words.sentence(row)), row=row)
        if self.per_word:
            return replace(example, tags=tuple(answers))
        return replace(example, answer=answers[0] if answers[0] >= 0 else None)

    def typed_example(
        self, raw: Any, answer: float | None = None, tags: Sequence[int] | None = None
    ) -> Example:
        """`raw` is text, or its words. With no words, the inputs are one step of padding."""
        words = tokenise(raw) if isinstance(raw, str) else tuple(map(str, raw))
        inputs = padded(self.encoder.encode(words), np.array([len(words)]))
        example = Example(words, inputs, answer, tags=None if tags is None else tuple(tags))
        self.require_answer(example)
        return example

    def first_example(self, like: Example | None = None) -> Example:
        if like is not None and like.row is None and isinstance(like.raw, tuple):
            return self.typed_example(like.raw)
        return self.example(self._first_row)

    @cached_property
    def _first_row(self) -> int:
        """A short sentence of known words with a name in it; a held-out one, if there is one."""
        rows = np.concatenate([self.split.held_out, self.split.train])
        lengths, places = self.words.lengths[rows], self.words.places(rows)
        sentence = np.repeat(np.arange(len(rows)), lengths)
        unknown = np.bincount(sentence, self.encoded[places, 0] == UNKNOWN)
        named = np.bincount(sentence, self.answers[places] > 0) if self.scheme else lengths
        misfit = abs(lengths - GOOD_LENGTH) + GOOD_LENGTH * np.isin(rows, self.split.train)
        best = rows[np.lexsort((misfit, named < 2, named == 0, unknown))[:SHORTLIST]].tolist()
        return int(min(best, key=lambda row: not _reads_plainly(self.words.sentence(row))))


def _reads_plainly(words: Sequence[str]) -> bool:
    """A first word that comes again is often a heading that has run into its sentence."""
    return words[0] not in words[1:] and all(word.isalnum() for word in words[:-1])
