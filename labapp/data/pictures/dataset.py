"""Pictures, split and sized for training. They stay bytes until a batch is wanted."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp import limits, pretrained_file
from labapp.data.dataset import ROWS_AT_ONCE, Dataset, Example, NewExamples, Piece, in_pieces
from labapp.data.pictures.augment import augmented
from labapp.data.pictures.choice import USUAL_SIZE, PictureChoice
from labapp.data.pictures.features import Features
from labapp.data.pictures.pictures import Pictures, resized
from labapp.data.pictures.redrawing import as_digits
from labapp.data.pictures.shared import SharedPictures
from labapp.data.split import Split, split_rows
from labapp.data.tables.encoder import match_categories
from labapp.data.targets import ClassTarget, InputTarget
from labapp.design.goal import StoredPictures
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.engine.shapes import Shape
from labapp.errors import LabError

BRIGHTEST = 255
LARGEST_FOR_BASELINES = 64 * 64  # pixels; more would slow simple rules down, and not help them
VALUES_IN_A_PIECE = 16_000_000
FEWEST_COLLECTED = 3  # pictures of a class
DIGITS = tuple("0123456789")


class PictureEncoder(Settings):
    """A pixel is divided by 255, so nothing but the classes is learned from the data."""

    height: int = Field(ge=1, le=224)
    width: int = Field(ge=1, le=224)
    channels: Literal[1, 3]
    as_digits: bool = False
    target: Annotated[ClassTarget | InputTarget, Field(discriminator="task")]

    def sized(self, pixels: Array) -> Array:
        size = len(pixels) * self.height * self.width * self.channels
        limits.require_memory(
            2 * size, f"{len(pixels):,} pictures of this size", "Choose a smaller size."
        )
        pixels = as_digits(pixels) if self.as_digits else pixels
        return resized(pixels, self.height, self.width, self.channels)


def _classes_with_enough(pictures: Pictures) -> int:
    return int((np.bincount(pictures.labels + 1)[1:] >= FEWEST_COLLECTED).sum())


def _too_few(pictures: Pictures) -> str:
    if _classes_with_enough(pictures) < 2:
        return f"Add at least {FEWEST_COLLECTED} pictures to each of two classes, on the Data page."
    return "Only one class has training pictures. Add more to the others, on the Data page."


def as_inputs(pixels: Array) -> Array:
    return np.multiply(pixels, np.float32(1 / BRIGHTEST), dtype=np.float32)


class PictureDataset(Dataset):
    noun = "picture"
    encoder_type = PictureEncoder
    source: Pictures
    choice: PictureChoice
    encoder: PictureEncoder

    def __init__(
        self, source: Pictures, choice: PictureChoice, split: Split, encoder: PictureEncoder
    ) -> None:
        self.source, self.choice, self.split, self.encoder = source, choice, split, encoder
        self.name, self.target = source.name, encoder.target
        is_shared = isinstance(source, SharedPictures) and not encoder.as_digits
        self._pixels = None if is_shared else encoder.sized(source.pixels)
        self.is_drawn = source.are_drawings
        self.why_no_rows = "" if split.rows else _too_few(source)
        self.input_shape, self.input_names = Shape.maps(*self.pixels.shape[1:]), []
        self.task_name, reconstructs = encoder.target.task, choice.task == "reconstruction"
        self.noise = choice.noise * reconstructs
        self.varies_in_training = self.noise > 0 if reconstructs else choice.augmentation.is_on
        self._for_baselines: list[Array] = []  # filled when needed, and shared by copies
        self.stored = StoredPictures(source.rows, source.pixels.shape[-1], self.varies_in_training)
        self.set_classes(
            source.classes, source.labels, match_categories(source.classes, encoder.target.classes)
        )

    @property
    def pixels(self) -> Array:
        """At the network's size."""
        size = self.encoder.height, self.encoder.width, self.encoder.channels
        return self.source.at_size(size) if self._pixels is None else self._pixels

    @classmethod
    def divide(cls, source: Pictures, choice: PictureChoice, seed: int, validation: bool) -> Split:
        rows = np.flatnonzero((source.labels >= 0) | (choice.task == "reconstruction"))
        if choice.collecting and _classes_with_enough(source) < 2:
            return Split.empty()
        if len(rows) < 2:
            raise LabError(
                f"{source.name} has no classes. Put the pictures in a folder for each class."
            )
        labels, kept = source.labels, choice.kept_held_out(seed)
        split = split_rows(rows, choice.split, seed, validation, labels, None, source.copies, kept)
        is_lopsided = choice.task == "classification" and len(np.unique(labels[split.train])) < 2
        is_edited = kept is not None and choice.split.training_rows is None
        return Split.empty() if is_lopsided and is_edited else split

    @classmethod
    def fit_on(cls, source: Pictures, choice: PictureChoice, split: Split) -> Self:
        codes = np.unique(source.labels[split.train])
        classes = tuple(source.classes[code] for code in codes if code >= 0)
        classes = classes if split.rows else source.classes
        if len(classes) < 2 and choice.task == "classification":
            raise LabError(
                f"The training pictures of {source.name} are all of one class, so there is "
                "nothing to tell apart."
            )
        _, height, width, _ = source.pixels.shape
        encoder = PictureEncoder(
            height=choice.size or height,
            width=choice.size or width,
            channels=3 if choice.colour else 1,
            as_digits=choice.as_digits,
            target=InputTarget(classes=source.classes)
            if choice.task == "reconstruction"
            else ClassTarget(name="digit" if classes == DIGITS else "class", classes=classes),
        )
        return cls(source, choice, split, encoder)

    def copies(self) -> Array:
        return self.source.copies

    def inputs(self, rows: Array) -> Array:
        return as_inputs(self.pixels.take(rows, axis=0))

    def features(self, rows: Array) -> Array:
        by_size = self.source.features
        key = pretrained_file.SHA256, self.pixels.shape, self.encoder.as_digits
        if key not in by_size:
            by_size[key] = Features(self.source.rows)
        return by_size[key].of(rows, self.pixels, as_inputs)

    @property
    def _baseline_size(self) -> tuple[int, int, int]:
        height, width, channels = self.input_shape
        is_large = height * width > LARGEST_FOR_BASELINES
        return (USUAL_SIZE, USUAL_SIZE, channels) if is_large else (height, width, channels)

    @property
    def baseline_width(self) -> int:
        return math.prod(self._baseline_size)

    def baseline_inputs(self, rows: Array) -> Array:
        if not self._for_baselines:
            self._for_baselines.append(resized(self.pixels, *self._baseline_size))
        return as_inputs(self._for_baselines[0].take(rows, axis=0)).reshape(len(rows), -1)

    @property
    def _rows_at_once(self) -> int:
        return min(ROWS_AT_ONCE, VALUES_IN_A_PIECE // math.prod(self.input_shape))

    def pieces(self, rows: Array) -> Iterator[Piece]:
        return in_pieces(len(rows), lambda places: self.given(rows[places]), self._rows_at_once)

    def new_examples(self, source: Pictures) -> NewExamples:
        pieces = in_pieces(
            source.rows,
            lambda rows: as_inputs(self.encoder.sized(source.pixels[rows])),
            self._rows_at_once,
        )
        return NewExamples(
            pieces, [*source.notes], {"file": [*source.files]} if source.files else {}
        )

    def varied(self, X: Array, random: np.random.Generator) -> Array:
        if self.choice.task == "reconstruction":  # a moved picture would not match its target
            return super().varied(X, random)
        return augmented(X, self.choice.augmentation, random)

    def example(self, row: int) -> Example:
        answer = int(self.answers[row])
        stored = self.source.pixels if self.encoder.as_digits else self.pixels  # redrawn only once
        example = self.typed_example(stored[row], answer if answer >= 0 else None)
        return self.with_noise(replace(example, row=row))

    def first_example(self, like: Example | None = None) -> Example:
        if self.split.rows:
            return super().first_example(like)
        return self.typed_example(np.zeros((1, 1, 1)))

    def typed_example(self, raw: Any, answer: float | None = None) -> Example:
        """`raw` is one picture of bytes, (height, width, channels), of any size."""
        pixels = self.encoder.sized(np.asarray(raw, np.uint8)[None])
        return self.with_noise(Example(pixels[0], pixels / BRIGHTEST, answer))


def with_test_part(pictures: Pictures, more: Pictures, _: PictureChoice) -> Pictures:
    """The first set to train on, with the second as its test part."""
    places = match_categories(more.classes, pictures.classes)
    new = np.flatnonzero(places < 0)
    places[new] = len(pictures.classes) + np.arange(len(new))
    if (more.labels < 0).all():
        raise LabError(
            f"{more.name} has no classes to score against. Put its pictures in a folder for each."
        )
    more_labels = np.concatenate([places, [-1]])[more.labels]
    return replace(
        pictures,
        pixels=np.concatenate([pictures.pixels, resized(more.pixels, *pictures.pixels.shape[1:])]),
        labels=np.concatenate([pictures.labels, more_labels]).astype(np.int32),
        classes=(*pictures.classes, *(more.classes[code] for code in new)),
        files=(*pictures.files, *more.files) if pictures.files and more.files else (),
        test_from=pictures.rows,
        notes=pictures.notes + more.notes,
    )
