"""The student's own pictures: adding, moving and deleting them, and naming their classes.

No edit moves another picture between the training, held-out and sealed parts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

import numpy as np

from labapp import limits
from labapp.data.listing import tidy
from labapp.data.pictures.choice import USUAL_SIZE, PictureChoice
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.pictures.drawings import DRAWING_SIDE
from labapp.data.pictures.pictures import USE_FEWER, Pictures
from labapp.data.pictures.shared import Picture, SharedPictures, each_picture
from labapp.data.pictures.stacks import prepared_like
from labapp.data.tables.table import category_key, quoted
from labapp.engine.arrays import Array
from labapp.errors import LabError

NAME = "own-pictures"
MOST_PICTURES, MOST_CLASSES = 5000, 100
EARLY = 0.15  # so that with a share of 0.3, the 3rd, 7th and 10th of a class are held out
TRAINING, HELD_OUT, SEALED = range(3)


def no_pictures_yet() -> tuple[Pictures, PictureChoice]:
    pixels = np.zeros((0, DRAWING_SIDE, DRAWING_SIDE, 1), np.uint8)
    pictures = Pictures("my pictures", pixels, np.zeros(0, np.int32), ("Class 1", "Class 2"))
    return pictures, PictureChoice(size=USUAL_SIZE, collecting=True)


def can_edit(pictures: Pictures) -> bool:
    has_classes = 2 <= len(pictures.classes) <= MOST_CLASSES and (pictures.labels >= 0).all()
    return bool(has_classes and pictures.rows <= MOST_PICTURES)


@dataclass(frozen=True, eq=False)
class Collection:
    """Each edit returns a new one. A class goes by its place in the list."""

    pictures: Pictures
    parts: Array  # for each picture: TRAINING, HELD_OUT or SEALED
    share: float  # of each class that should be held out
    corrections: int = 0  # pictures that were added for training, after the network had tried them

    @classmethod
    def of(cls, dataset: PictureDataset, seed: int) -> Self:
        pictures, choice = dataset.source, dataset.choice
        parts, kept = np.full(pictures.rows, TRAINING), choice.kept_held_out(seed)
        parts[dataset.split.held_out if kept is None else kept] = HELD_OUT
        parts[dataset.split.sealed] = SEALED
        parts[choice.split.is_sealed(np.arange(pictures.rows))] = SEALED
        return cls(pictures, parts, choice.split.held_out, choice.corrections)

    def choice_after(
        self, old: PictureDataset, seed: int, from_scratch: bool = True
    ) -> PictureChoice:
        """Colour comes on with the first colour picture, and augmentation with the first drawing."""
        choice, before, now = old.choice, old.source, self.pictures
        split = choice.split.changed(held_out_from=None)
        choice = choice.changed(sample=None, collecting=True, split=split)
        choice = choice.changed(corrections=self.corrections)
        if now.pixels.shape[-1] > before.pixels.shape[-1]:
            choice = choice.changed(colour=True)
        if now.are_drawings != before.are_drawings:
            choice = choice.varying_drawings(now.are_drawings and from_scratch)
        return choice.keeping_held_out(np.flatnonzero(self.parts == HELD_OUT), seed)

    @property
    def sealed(self) -> Array:
        return np.flatnonzero(self.parts == SEALED)

    def prepared(self, picture: Array) -> Array | None:
        """A picture from a file, as it would be stored. None for a blank."""
        return prepared_like(self.pictures, picture, keeps_colour=True)

    def with_added(
        self,
        label: int,
        new: Sequence[Array],
        files: Sequence[str] = (),
        drawn: bool = False,
        for_training: bool = False,
    ) -> Self:
        """`new` are prepared pictures. The first that a collection gets says if it is of drawings."""
        old = self.pictures
        if not len(new):
            return self
        if (total := old.rows + len(new)) > MOST_PICTURES:
            raise LabError(f"That makes {total:,} pictures, and the limit is {MOST_PICTURES:,}.")
        limits.require_memory(4 * total * max(each.size for each in new), old.name, USE_FEWER)
        names = (*(old.files or [""] * old.rows), *(files or [""] * len(new)))
        pictures = self._changed(
            [*each_picture(old), *map(Picture, new)],
            labels=np.append(old.labels, [label] * len(new)).astype(np.int32),
            files=names if any(names) else (),
            are_drawings=old.are_drawings if old.rows else drawn and not old.are_digits,
        )
        parts = np.append(self.parts, [TRAINING] * len(new))
        for row in range(old.rows, total):
            others = parts[:row][pictures.labels[:row] == label]
            is_due = (others == HELD_OUT).sum() + 1 <= self.share * (len(others) + 1) + EARLY
            if (first := pictures.copies[row]) != row:
                parts[row] = parts[first]
            elif is_due and TRAINING in others and not for_training:
                parts[row] = HELD_OUT
        corrections = self.corrections + len(new) * for_training
        return replace(self, pictures=pictures, parts=parts, corrections=corrections)

    def without(self, rows: Iterable[int]) -> Self:
        old = self.pictures
        kept, each = np.setdiff1d(np.arange(old.rows), [*rows]), each_picture(old)
        pictures = self._changed(
            [each[row] for row in kept],
            labels=old.labels[kept],
            files=tuple(old.files[row] for row in kept) if old.files else (),
        )
        return replace(self, pictures=pictures, parts=self.parts[kept])

    def with_moved(self, rows: Iterable[int], label: int) -> Self:
        labels = self.pictures.labels.copy()
        labels[[*rows]] = label
        return replace(self, pictures=self._changed(labels=labels))

    def with_class(self, name: str | None = None) -> Self:
        classes = self.pictures.classes
        if len(classes) >= MOST_CLASSES:
            raise LabError(f"A collection can have at most {MOST_CLASSES} classes.")
        if name is None:
            usual = (f"Class {number}" for number in count(len(classes) + 1))
            name = next(each for each in usual if self.class_named(each) is None)
        return replace(self, pictures=self._changed(classes=(*classes, self._free_name(name))))

    def with_renamed(self, label: int, name: str) -> Self:
        classes = [*self.pictures.classes]
        classes[label] = self._free_name(name, label)
        return replace(self, pictures=self._changed(classes=tuple(classes)))

    def without_class(self, label: int) -> Self:
        """With its pictures. There are always two classes, so an empty one may take its place."""
        rest = self.without(np.flatnonzero(self.pictures.labels == label).tolist())
        labels, classes = rest.pictures.labels, rest.pictures.classes
        pictures = rest._changed(
            labels=labels - (labels > label), classes=classes[:label] + classes[label + 1 :]
        )
        rest = replace(rest, pictures=pictures)
        return rest if len(pictures.classes) >= 2 else rest.with_class()

    def class_named(self, name: str) -> int | None:
        keys = [category_key(each) for each in self.pictures.classes]
        return keys.index(key) if (key := category_key(name)) in keys else None

    def _free_name(self, name: str, own: int | None = None) -> str:
        if not (name := " ".join(tidy(name).split())):
            raise LabError("A class needs a name.")
        if self.class_named(name) not in (None, own):
            raise LabError(f"There is already a class {quoted([name])}.")
        return name

    def _changed(self, each: Sequence[Picture] | None = None, **changes: Any) -> Pictures:
        old = self.pictures
        each = each_picture(old) if each is None else each
        kept = ("name", "labels", "classes", "files", "are_digits", "are_drawings")
        fields = {name: getattr(old, name) for name in kept} | changes
        if not each:
            fields["are_drawings"] = False
            return Pictures(pixels=np.zeros((0, *old.pixels.shape[1:3], 1), np.uint8), **fields)
        fields["pixels"] = each
        return SharedPictures(**fields)
