"""The data that ships with the lab."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.pictures import collection
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import read_pictures
from labapp.data.pictures.shapes import coloured_shapes
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.editing import with_test_part
from labapp.data.sentences.people import people
from labapp.data.sentences.reading import read_tagged
from labapp.data.sentences.reversed_digits import reversed_digits
from labapp.data.sentences.sentences import Sentences
from labapp.data.series.proposal import as_forecast
from labapp.data.tables.by_hand import NAME, ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.generated import Pattern, Recipe
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Table
from labapp.data.targets import TaskName
from labapp.data.text.choice import TextChoice
from labapp.data.text.text import Text, cleaned
from labapp.shipped import shipped

PALMER = "Kristen Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0."
MEASUREMENTS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
# The table also has two IDs, and five columns that name the kind of failure and so give it away.
MACHINE_READINGS = (
    "Type",
    "Air temperature [K]",
    "Process temperature [K]",
    "Rotational speed [rpm]",
    "Torque [Nm]",
    "Tool wear [min]",
)


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    credit: str
    make: Callable[[str], tuple[Source, DataChoice]]  # from the sample's name
    template: str = "starter"
    kind: str = "table"
    is_offered: bool = True  # in the gallery and the menu; any sample opens by its name

    def load(self) -> tuple[Any, Any]:
        return self.make(self.name)


@cache
def _shipped_table(file: str) -> Table:
    return read_table(shipped("sample_data", file))


def _table(
    file: str, target: str, features: tuple[str, ...], name: str
) -> tuple[Table, TableChoice]:
    """With no features named, the lab proposes them."""
    table = replace(_shipped_table(file), name=name)
    choice = TableChoice.proposed(table, target)
    return table, choice.changed(sample=name, features=features or choice.features)


def _points(pattern: Any) -> tuple[Table, TableChoice]:
    """They are kept in the project, since the student can remake them and paint over them."""
    recipe = Recipe(pattern=pattern)
    table = recipe.table()
    *features, target = (column.name for column in table.columns)
    task: TaskName = "regression" if pattern == "curve" else "classification"
    return table, TableChoice(recipe=recipe, target=target, task=task, features=tuple(features))


def _pictures(make: Callable[[], Pictures], name: str) -> tuple[Pictures, PictureChoice]:
    pictures = replace(make(), name=name)
    return pictures, PictureChoice.proposed(pictures).changed(sample=name)


@cache
def _mnist() -> Pictures:
    return read_pictures(shipped("sample_data", "mnist"))


@cache
def _groceries() -> Pictures:
    return read_pictures(shipped("sample_data", "groceries.zip"))


@cache
def _names() -> Sentences:
    train, test = (
        read_tagged(shipped("sample_data", "names", f"{part}.conll")) for part in ("train", "test")
    )
    assert train and test
    both = with_test_part(train, test, SentenceChoice.proposed(train))
    return replace(both, table=replace(both.table, name="names"))


@cache
def _people(name: str) -> tuple[Sentences, SentenceChoice]:
    sentences = people()
    choice = SentenceChoice.proposed(sentences)
    return sentences, choice.changed(sample=name, entity="PER", name_list=True, recased=0.1)


@cache
def _text(file: str, name: str) -> tuple[Text, TextChoice]:
    text = Text(name, cleaned(shipped("sample_data", "text", file).read_text("utf-8")))
    return text, TextChoice.proposed(text).changed(sample=name)


@cache
def _digits(name: str) -> tuple[Sentences, SentenceChoice]:
    digits = reversed_digits()
    return digits, SentenceChoice.proposed(digits).changed(sample=name, word_shapes=False)


def _series(file: str, target: str, name: str) -> tuple[Table, TableChoice]:
    table, choice = _table(f"series/{file}", target, (), name)
    return table, as_forecast(table, choice)


def _generated(pattern: Pattern, title: str, description: str, template: str = "bends") -> Sample:
    return Sample(pattern, title, description, "Made by the lab.", _points, template)


_SAMPLES = (
    Sample(
        "penguins",
        "Penguins",
        "Tell three species apart from four body measurements.",
        PALMER,
        partial(_table, "penguins.csv", "species", MEASUREMENTS),
        "tiny",
    ),
    Sample(
        "penguins-raw",
        "Penguins, raw",
        "The same birds as recorded, with IDs, dates and gaps.",
        PALMER,
        partial(_table, "penguins-raw.csv", "Species", ()),
    ),
    Sample(
        "iris",
        "Iris",
        "Three kinds of flower, from their petals and sepals.",
        "R. A. Fisher (1936); UCI Machine Learning Repository. CC BY 4.0.",
        partial(_table, "iris.csv", "species", ()),
        "tiny",
    ),
    Sample(
        "penguin-mass",
        "Penguin mass",
        "Regression: predict a bird's weight without scales.",
        PALMER,
        partial(_table, "penguins.csv", "body_mass_g", ("species", *MEASUREMENTS[:3], "sex")),
    ),
    Sample(
        "pass-fail",
        "Pass or fail",
        "Hours and marks of 40 invented students.",
        "Invented for the lab: these are not real people.",
        partial(_table, "pass-fail.csv", "result", ()),
        "linear",
    ),
    Sample(
        "machine-failures",
        "Machine failures",
        "A rare class: 3.4% of 10,000 simulated jobs fail.",
        "Stephan Matzka (2020), AI4I; UCI Machine Learning Repository. CC BY 4.0.",
        partial(_table, "machine-failures.csv", "Machine failure", MACHINE_READINGS),
    ),
    _generated("blobs", "Blobs", "Three clouds that straight lines can part.", "linear"),
    _generated("circles", "Circles", "A disc inside a ring. No line will do."),
    _generated("xor", "XOR", "Opposite corners share a class."),
    _generated("moons", "Moons", "Two crescents, hooked together."),
    _generated("spirals", "Spirals", "Two arms wound round each other: hard."),
    _generated("curve", "Curve", "Regression with one input: fit a wiggle."),
    _generated("painted", "Paint your own", "Draw points with the mouse."),
    Sample(
        "sunspots",
        "Sunspots",
        "Forecast next year's count from 300 years of them.",
        "NOAA National Geophysical Data Center. Public domain.",
        partial(_series, "sunspots-yearly.csv", "SUNACTIVITY"),
        "forecaster",
        "series",
    ),
    Sample(
        "co2",
        "CO₂ on Mauna Loa",
        "Forecast a series that keeps rising, week by week.",
        "C. D. Keeling and T. P. Whorf, Scripps Institution of Oceanography. Public domain.",
        partial(_series, "co2-weekly.csv", "co2"),
        "forecaster",
        "series",
    ),
    Sample(
        collection.NAME,
        "Collect your own pictures",
        "Name the classes, then draw, drop or paste.",
        "",
        lambda _: collection.no_pictures_yet(),
        kind="collected",
    ),
    Sample(
        "mnist",
        "Digits (MNIST)",
        "70,000 handwritten digits. Then draw your own.",
        "Yann LeCun, Corinna Cortes and Christopher Burges. CC BY-SA 3.0.",
        partial(_pictures, _mnist),
        "lenet",
        "images",
    ),
    Sample(
        "shapes",
        "Coloured shapes",
        "Small pictures in red, green and blue channels.",
        "Made by the lab.",
        partial(_pictures, coloured_shapes),
        kind="images",
    ),
    Sample(
        "groceries",
        "Groceries",
        "520 real photographs of fruit and vegetables.",
        "Marcus Klasson, Cheng Zhang and Hedvig Kjellström (2019). MIT.",
        partial(_pictures, _groceries),
        kind="images",
    ),
    Sample(
        "people",
        "Finding names",
        "Real and invented sentences. Tag 1 for a word in a person's name.",
        "Text by Wikipedia's authors, CC BY-SA. WikiGold labelled by Balasuriya, Ringland, Nothman, "
        "Murphy and Curran (2009), CC BY 4.0. CrossNER labelled by Liu, Xu, Yu, Dai, Ji, "
        "Cahyawijaya, Madotto and Fung (2021), MIT. Model-written sentences are added for training.",
        _people,
        "deep-tagger",
        "sentences",
    ),
    Sample(
        "names",
        "Invented names",
        "Tag each word 1 if it is in a person's name.",
        "Written and labelled for the lab by a language model.",
        lambda name: (
            _names(),
            SentenceChoice.proposed(_names()).changed(sample=name, entity="PER"),
        ),
        "lstm-tagger",
        "sentences",
        is_offered=False,
    ),
    Sample(
        "reverse-digits",
        "Reverse the digits",
        "Write eight digits backwards, by attention.",
        "Made by the lab.",
        _digits,
        "one-head",
        "sentences",
    ),
    Sample(
        "shakespeare",
        "Shakespeare",
        "A million characters of plays. Learn to write more.",
        "William Shakespeare; compiled by Andrej Karpathy. Public domain.",
        partial(_text, "tiny-shakespeare.txt"),
        "transformer",
        "text",
    ),
    Sample(
        "first-names",
        "First names",
        "32,033 names. Learn to invent new ones.",
        "US Social Security Administration, by way of Andrej Karpathy's makemore.",
        partial(_text, "first-names.txt"),
        "transformer",
        "text",
    ),
    Sample(
        NAME,
        "No data: by hand",
        "Type the inputs and weights yourself.",
        "",
        lambda _: (ByHand().table(), TableChoice.of_hand(ByHand())),
        "one-unit",
        "typed",
    ),
)
SAMPLES = {sample.name: sample for sample in _SAMPLES}
OFFERED = {sample.name: sample for sample in _SAMPLES if sample.is_offered}


def sample_of(choice: DataChoice) -> Sample | None:
    return SAMPLES.get(choice.sample_name or "")
