"""What the student has chosen to do with a set of pictures."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp import limits
from labapp.data.choice import DataChoice, Options
from labapp.data.noise import NoiseSetting
from labapp.data.pictures.augment import Augmentation
from labapp.data.pictures.pictures import PRETRAINED_SIZE, Pictures
from labapp.data.split import SplitChoice
from labapp.engine.arrays import Array
from labapp.engine.settings import Control, Settings

LARGEST_AS_IT_IS = 48  # pixels along a side; larger pictures train too slowly for a class
USUAL_SIZE = 32
FOR_DRAWINGS = Augmentation(shift=2, rotate=15)
MOST_FOR_PRETRAINED = 20_000  # pictures, whose features take about a minute
SIZES = Control({None: "As stored"}, suggestions=(8, 16, 28, 32, 48, 64, 96, 160))
PREDICTED = Control({"classification": "The class", "reconstruction": "The picture itself"})


def _quick_size(pictures: Pictures) -> int | None:
    return USUAL_SIZE if max(pictures.pixels.shape[1:3]) > LARGEST_AS_IT_IS else None


class KeptSplit(Settings):
    """Which collected pictures are held out, for as long as the split's settings are these."""

    settings: tuple[float, int, bool]  # the share, the seed, and whether copies stay together
    held_out: tuple[NonNegativeInt, ...]


class PictureChoice(DataChoice):
    kind: Literal["images"] = "images"
    size: Annotated[int | None, SIZES] = Field(
        default=None, ge=4, le=224, description="Pictures are made this many pixels wide and high."
    )
    colour: Annotated[bool, Control()] = Field(
        default=False, description="Three channels (red, green and blue) instead of one grey."
    )
    as_digits: Annotated[bool, Control()] = Field(
        default=False,
        title="Redraw as MNIST",
        description="Each drawing becomes light ink on black, centred, with strokes of one "
        "thickness. Layers that were trained on digits need this.",
    )
    augmentation: Augmentation = Field(default_factory=Augmentation)
    task: Annotated[Literal["classification", "reconstruction"], PREDICTED] = Field(
        default="classification",
        title="Predict",
        description="A network that predicts the picture itself, through a few numbers, is an "
        "autoencoder. It needs no classes.",
    )
    noise: NoiseSetting = 0  # only for reconstruction
    collecting: bool = False  # whether the student adds and deletes pictures on the Data page
    kept_split: KeptSplit | None = None
    corrections: NonNegativeInt = 0  # how many pictures have been added from the Test page

    @classmethod
    def proposed(cls, pictures: Pictures, target: str | None = None) -> "PictureChoice":
        return cls(
            size=_quick_size(pictures),
            colour=pictures.pixels.shape[-1] == 3,
            task="classification" if pictures.has_classes_to_learn else "reconstruction",
            split=SplitChoice(held_out_from=pictures.test_from),
        )

    def gains_from_pretrained(self, pictures: Pictures) -> bool:
        """Drawings do not: they are centred and plain, and do better from scratch."""
        if pictures.are_drawings or not pictures.rows:
            return False
        most = min(MOST_FOR_PRETRAINED, limits.memory_allowance() // (9 * PRETRAINED_SIZE**2))
        is_detailed = min(pictures.pixels.shape[1:3]) > LARGEST_AS_IT_IS
        return self.task == "classification" and is_detailed and pictures.rows <= most

    def for_pretrained(self, pictures: Pictures) -> Self:
        size = max(self.size or 0, PRETRAINED_SIZE)
        choice = self.varying_drawings(False) if pictures.are_drawings else self
        return choice.changed(size=size, colour=pictures.pixels.shape[-1] == 3)

    def for_scratch(self, pictures: Pictures) -> Self:
        is_large = (self.size or 0) >= PRETRAINED_SIZE
        choice = self.varying_drawings(True) if pictures.are_drawings else self
        return choice.changed(size=_quick_size(pictures)) if is_large else choice

    def varying_drawings(self, varies: bool) -> Self:
        """A few drawings need augmentation to train from scratch. The student's own choice stays."""
        if self.augmentation not in (Augmentation(), FOR_DRAWINGS):
            return self
        return self.changed(augmentation=FOR_DRAWINGS if varies else Augmentation())

    @property
    def renamable(self) -> tuple[str, ...]:
        return ("classes",) if self.collecting else ()

    def _split_settings(self, seed: int) -> tuple[float, int, bool]:
        split = self.split
        return split.held_out, seed if split.seed is None else split.seed, split.copies_together

    def keeping_held_out(self, rows: Array, seed: int) -> Self:
        kept = KeptSplit(settings=self._split_settings(seed), held_out=tuple(rows.tolist()))
        return self.changed(kept_split=kept)

    def kept_held_out(self, seed: int) -> Array | None:
        """None once the student has asked for another split."""
        kept, is_random = self.kept_split, self.split.held_out_from is None
        if kept and is_random and kept.settings == self._split_settings(seed):
            return np.array(kept.held_out, int)
        return None

    def following(self, old: DataChoice, source: Any) -> Self:
        if isinstance(old, PictureChoice) and old.as_digits:
            return self.changed(as_digits=True, size=old.size, colour=old.colour)
        return self

    def with_options(self, pictures: Pictures, options: Options) -> Self:
        return super().with_options(pictures, options).changed(task=options.task or self.task)

    def described(self, pictures: Pictures) -> dict[str, Any]:
        return {
            "task": self.task,
            "classes": pictures.classes,
            "shape": pictures.pixels.shape[1:],
        }
