"""A project names its sample and holds only row numbers, so a sample's content must never change.
Ship changed data under a new name instead."""

import hashlib

import numpy as np
import pytest

from labapp.data.pictures.pictures import Pictures
from labapp.data.samples import SAMPLES
from labapp.data.sentences.sentences import Sentences
from labapp.data.text.text import Text
from labapp.shipped import shipped

CHECKSUMS = {
    "penguins": "f5c6daf4036e7d29",
    "penguins-raw": "feaf1a31c69f0cb1",
    "iris": "132df5d2d4e529b0",
    "penguin-mass": "f5c6daf4036e7d29",
    "pass-fail": "b44601d58a2d8056",
    "machine-failures": "f0a73d8aa29aa14b",
    "blobs": "adffa0165cfdc33f",
    "circles": "60914faefd09b338",
    "xor": "1aed40469065511f",
    "moons": "8e0a58c46e681380",
    "spirals": "766ba9ea6d46f873",
    "curve": "60ecab694f25829e",
    "painted": "ad1330bedde5703c",
    "sunspots": "404e8f1f27a76b49",
    "co2": "b8af98bfe1f4ce33",
    "own-pictures": "63807afd709f476e",
    "mnist": "fbf2db0970efd09d",
    "groceries": "411ba162ee5f6d94",
    "shapes": "7636db1a7a782f14",
    "people": "35dc8986a8943ea1",
    "names": "9d0421decb4c41bb",
    "reverse-digits": "e7b68e85437413c2",
    "shakespeare": "c3b79537ab55a4f9",
    "first-names": "dde0b3e6a5682aa3",
    "by-hand": "a3065f1b50383363",
}


def content(source):
    if isinstance(source, Pictures):
        yield source.classes, source.test_from, source.pixels.shape, source.labels.tolist()
        if source.name.startswith("groceries"):  # JPEG decoders may round differently
            yield hashlib.sha256(shipped("sample_data", "groceries.zip").read_bytes()).hexdigest()
        else:
            yield hashlib.sha256(np.ascontiguousarray(source.pixels)).hexdigest()
    elif isinstance(source, Text):
        yield source.text
    elif isinstance(source, Sentences):
        yield source.starts.tolist(), source.test_from
        if source.articles:
            yield source.articles, source.invented
        yield from content(source.table)
    else:
        for column in source.columns:
            yield column.name, str(column.type), column.absent[column.cells].tolist()
            if column.type == "number":  # the last digits of a sine depend on the platform
                yield (column.values[column.cells].round(6) + 0).tolist()
            else:
                yield column.spellings[column.cells].tolist()


def checksum(name):
    source, _ = SAMPLES[name].load()
    return hashlib.sha256(ascii(list(content(source))).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", SAMPLES | CHECKSUMS)
def test_a_sample_is_as_old_projects_knew_it(name):
    assert checksum(name) == CHECKSUMS[name]
