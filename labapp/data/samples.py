"""The data that ships with the lab."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import read_pictures
from labapp.data.pictures.shapes import coloured_shapes
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.editing import with_test_part
from labapp.data.sentences.reading import read_tagged
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.by_hand import NAME, ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.generated import Pattern, Recipe
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Table
from labapp.shipped import shipped

PALMER = "Kristen Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0."
MEASUREMENTS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    credit: str
    template: str = "starter"
    kind: ClassVar[str] = "table"

    def load(self) -> tuple[Source, DataChoice]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class TableSample(Sample):
    file: str
    target: str
    features: tuple[str, ...] | None = None  # None leaves the choice to the usual advice

    def load(self) -> tuple[Table, TableChoice]:
        table = replace(read_table(shipped("sample_data", self.file)), name=self.name)
        choice = TableChoice.proposed(table, self.target)
        return table, choice.changed(sample=self.name, features=self.features or choice.features)


@dataclass(frozen=True, kw_only=True)
class GeneratedSample(Sample):
    """Its points are kept in the project, since the student can remake them and paint over them."""

    pattern: Pattern

    def load(self) -> tuple[Table, TableChoice]:
        recipe = Recipe(pattern=self.pattern)
        table = recipe.table()
        *features, target = (column.name for column in table.columns)
        return table, TableChoice(
            recipe=recipe,
            target=target,
            task="regression" if self.pattern == "curve" else "classification",
            features=tuple(features),
        )


class ByHandSample(Sample):
    kind = "typed"

    def load(self) -> tuple[Table, TableChoice]:
        return ByHand().table(), TableChoice.of_hand(ByHand())


@dataclass(frozen=True, kw_only=True)
class PictureSample(Sample):
    make: Callable[[], Pictures]
    kind: ClassVar[str] = "images"

    def load(self) -> tuple[Pictures, PictureChoice]:
        pictures = replace(self.make(), name=self.name)
        return pictures, PictureChoice.proposed(pictures).changed(sample=self.name)


@cache
def _mnist() -> Pictures:
    return read_pictures(shipped("sample_data", "mnist"))


class NamesSample(Sample):
    kind = "sentences"

    def load(self) -> tuple[Sentences, SentenceChoice]:
        return _names(), SentenceChoice.proposed(_names()).changed(sample=self.name, entity="PER")


@cache
def _names() -> Sentences:
    train, test = (
        read_tagged(shipped("sample_data", "names", f"{part}.conll")) for part in ("train", "test")
    )
    assert train and test
    both = with_test_part(train, test, SentenceChoice.proposed(train))
    return replace(both, table=replace(both.table, name="names"))


def _generated(pattern: Pattern, title: str, description: str, template: str = "bends") -> Sample:
    return GeneratedSample(
        pattern, title, description, "Made by the lab.", template, pattern=pattern
    )


_SAMPLES = (
    TableSample(
        "penguins",
        "Penguins",
        "Tell three species apart from four body measurements.",
        PALMER,
        "tiny",
        file="penguins.csv",
        target="species",
        features=MEASUREMENTS,
    ),
    TableSample(
        "penguins-raw",
        "Penguins, raw",
        "The same birds as recorded, with IDs, dates and gaps.",
        PALMER,
        file="penguins-raw.csv",
        target="Species",
    ),
    TableSample(
        "iris",
        "Iris",
        "Three kinds of flower, from their petals and sepals.",
        "R. A. Fisher (1936); UCI Machine Learning Repository. CC BY 4.0.",
        "tiny",
        file="iris.csv",
        target="species",
    ),
    TableSample(
        "penguin-mass",
        "Penguin mass",
        "Regression: predict a bird's weight without scales.",
        PALMER,
        file="penguins.csv",
        target="body_mass_g",
        features=("species", *MEASUREMENTS[:3], "sex"),
    ),
    TableSample(
        "pass-fail",
        "Pass or fail",
        "Hours and marks of 40 invented students.",
        "Invented for the lab: these are not real people.",
        "linear",
        file="pass-fail.csv",
        target="result",
    ),
    _generated("blobs", "Blobs", "Three clouds that straight lines can part.", "linear"),
    _generated("circles", "Circles", "A disc inside a ring. No line will do."),
    _generated("xor", "XOR", "Opposite corners share a class."),
    _generated("moons", "Moons", "Two crescents, hooked together."),
    _generated("spirals", "Spirals", "Two arms wound round each other: hard."),
    _generated("curve", "Curve", "Regression with one input: fit a wiggle."),
    _generated("painted", "Paint your own", "Draw points with the mouse."),
    PictureSample(
        "mnist",
        "Digits (MNIST)",
        "70,000 handwritten digits. Then draw your own.",
        "Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0.",
        "lenet",
        make=_mnist,
    ),
    PictureSample(
        "shapes",
        "Coloured shapes",
        "Small pictures in red, green and blue channels.",
        "Made by the lab.",
        make=coloured_shapes,
    ),
    NamesSample(
        "names",
        "Finding names",
        "Tag each word 1 if it is in a person's name.",
        "Written and labelled for the lab by a language model.",
        "lstm-tagger",
    ),
    ByHandSample(NAME, "No data: by hand", "Type the inputs and weights yourself.", "", "one-unit"),
)
SAMPLES = {sample.name: sample for sample in _SAMPLES}


def sample_of(choice: DataChoice) -> Sample | None:
    return SAMPLES.get(choice.sample_name or "")
