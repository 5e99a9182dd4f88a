"""Small projects of every kind, lessons that hold one, and a class's hand-ins."""

import hashlib
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

from labapp import pretrained_file
from labapp.data.pictures import collection
from labapp.project import lab_file
from labapp.project.borrowing import bring_in, usual_cut
from labapp.project.experiments.folding import cross_validate
from labapp.project.picture_edits import collection_of, with_collection
from labapp.project.work import Work
from tests.project.every_kind import folder_of
from tests.random_mobilenet import random_file
from tests.tools.small_files import zipped
from tests.training.runs import trained, with_settings

KEPT = folder_of(lab_file.FORMAT)
ON_LARGE_SAMPLE = "people"  # it takes a hundred times as long as the others
CLASS_LESSON = KEPT / "plants.lesson"


@cache
def random_checksum():
    return hashlib.sha256(random_file()).hexdigest()


@contextmanager
def with_random_weights(are_here=True):
    """The lab takes the tests' random weights for the pretrained ones, and finds no others."""
    held = random_file() if are_here else b""
    with mock.patch.multiple(pretrained_file, SHA256=random_checksum(), _held=held, folders=list):
        yield


def kept_projects(version=lab_file.FORMAT):
    paths = sorted(folder_of(version).glob("*.lab"))
    return {path.name: path.read_bytes() for path in paths if path.stem != ON_LARGE_SAMPLE}


def _borrowing(name):
    lender = lab_file.load(KEPT / name)
    work = Work.start(lender.dataset.source, lender.project.data)
    return trained(bring_in(work, lender, name, usual_cut(lender), frozen=True).work, steps=2)


def _collected():
    work = Work.of_sample(collection.NAME)
    pictures = collection_of(work).with_class("third")
    for label, drawings in enumerate(np.random.default_rng(0).integers(0, 2, (3, 4, 6, 6, 3))):
        new = [pictures.prepared(255 * each.astype(np.uint8)) for each in drawings]
        pictures = pictures.with_added(label, new, drawn=True)
    return trained(with_settings(with_collection(work, pictures), epochs=2), steps=2)


def _cross_validated():
    work = with_settings(lab_file.load(KEPT / "formula-and-logarithm.lab"), epochs=1)
    return replace(work, runs=work.runs.with_cross_validation(cross_validate(work, 3)))


@cache
def built_on_others():
    """Projects with weights from elsewhere, a collection, or folds."""
    works = {f"borrowed-{name}": _borrowing(name) for name in ("pictures.lab", "running-text.lab")}
    works |= {"collection.lab": _collected(), "folds.lab": _cross_validated()}
    return {name: lab_file.as_bytes(work) for name, work in works.items()}


@cache
def pretrained_project():
    """Without the weights. Its few pictures are small, as their features are slow to work out."""
    with with_random_weights():
        work = lab_file.from_bytes(built_on_others()["collection.lab"], "collection.lab")
        work = with_collection(work, collection_of(work).without_class(2))
        work = work.with_template("pretrained")
        work = work.edited(work.project.changed(data=work.project.data.changed(size=32)))
        return lab_file.as_bytes(trained(with_settings(work, epochs=2), steps=1))


@cache
def hand_ins():
    """Made in `CLASS_LESSON`, but for one."""
    first = lab_file.load(KEPT / "table.lab")
    record = first.journal.record.changed(student="Student B")
    second = lab_file.as_bytes(replace(first, journal=replace(first.journal, record=record)))
    kept = kept_projects()
    return {
        "two.zip": zipped({"a/table.lab": kept["table.lab"], "b/table.lab": second}),
        "nested.zip": zipped({"b.zip": zipped({"b.lab": second}), "note.txt": b"late"}),
        "outside.zip": zipped({"c.lab": kept["threshold-and-class-weights.lab"]}),
    }


def zipped_lessons():
    return {"ferns.lesson": (KEPT / "ferns.lesson").read_bytes()}
