"""What a lesson can count in a set of pictures, and the invented drawings of its Show me."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from labapp.data.pictures.collection import MOST_CLASSES, Collection
from labapp.data.pictures.dataset import PictureDataset
from labapp.data.pictures.pictures import resized
from labapp.data.pictures.sketches import drawing
from labapp.data.pictures.stacks import prepared_like
from labapp.project.picture_edits import collection_of, with_collection, with_same_pictures
from labapp.project.work import Work
from labapp.teaching.lessons.settings import Absent
from labapp.words import plain


def _pictures(work: Work) -> PictureDataset:
    if not isinstance(work.dataset, PictureDataset):
        raise Absent("This data has no pictures.")
    return work.dataset


def _collection(work: Work) -> Collection:
    if not _pictures(work).choice.collecting:
        raise Absent("These pictures are not open for adding to.")
    return collection_of(work)


def _is_named(name: str) -> bool:
    return not re.fullmatch(r"Class \d+", name)


def _smallest_class(work: Work) -> int:
    source = _pictures(work).source
    return min((int((source.labels == k).sum()) for k in range(len(source.classes))), default=0)


def _name_classes(work: Work, text: str) -> Work:
    """A class that the student has named keeps its name."""
    collection, names = _collection(work), [each.strip() for each in text.split(",")]
    while len(collection.pictures.classes) < min(len(names), MOST_CLASSES):
        collection = collection.with_class()
    free = [name for name in names if collection.class_named(name) is None]
    for label, name in enumerate(collection.pictures.classes):
        if free and not _is_named(name):
            collection = collection.with_renamed(label, free.pop(0))
    is_same = len(collection.pictures.classes) == len(_pictures(work).source.classes)
    return (with_same_pictures if is_same else with_collection)(work, collection)


def _fill_classes(work: Work, count: str) -> Work:
    """The student's own drawings stay, and count."""
    collection = _collection(work)
    random = np.random.default_rng([work.project.seed, collection.pictures.rows])
    for label, name in enumerate(collection.pictures.classes):
        lacking = int(count) - int((collection.pictures.labels == label).sum())
        new = [drawing(plain(name), random) for _ in range(lacking)]
        collection = collection.with_added(label, new, drawn=True)
    is_same = collection.pictures is work.dataset.source
    return work if is_same else with_collection(work, collection)


def _class_numbered(work: Work, number: str) -> str:
    classes = _pictures(work).source.classes
    if not 1 <= int(number) <= len(classes):
        raise Absent(f"There is no class {number}.")
    return classes[int(number) - 1]


def _sketch(work: Work, shape: str, degrees: str | None) -> np.ndarray:
    """The same words give the same drawing, so one that was tried can then be added."""
    if match := re.fullmatch(r"class (\d{1,9})", plain(shape)):
        shape = _class_numbered(work, match[1])
    return drawing(plain(shape), np.random.default_rng(work.project.seed), int(degrees or 0))


def _try_sketch(work: Work, shape: str, degrees: str | None) -> Work:
    dataset, picture = _pictures(work), _sketch(work, shape, degrees)
    if not dataset.source.are_drawings:
        prepared = prepared_like(dataset.source, picture)
        picture = picture if prepared is None else prepared
    return replace(work, example=dataset.typed_example(picture))


def _correct(work: Work, number: str, degrees: str | None) -> Work:
    """As "Add it to" on the Test page."""
    collection = _collection(work)
    _, height, width, _ = collection.pictures.pixels.shape
    picture = resized(_sketch(work, f"class {number}", degrees)[None], height, width, 1)[0]
    added = collection.with_added(int(number) - 1, [picture], drawn=True, for_training=True)
    return with_collection(work, added)


TURNED = r"(?: turned by (\d{1,3}) degrees)?"
PICTURE_ACTIONS: dict[str, Callable[..., Work]] = {
    r"name the classes (.+)": _name_classes,
    r"sketch (\d{1,2}) of each class": _fill_classes,
    rf"sketch (?:an? )?(.+?){TURNED}": _try_sketch,
    rf"correct class (\d{{1,9}}) with a sketch{TURNED}": _correct,
}
PICTURE_COUNTS: dict[str, Callable[[Work], int]] = {
    "named classes": lambda work: sum(map(_is_named, _pictures(work).source.classes)),
    "pictures in the smallest class": _smallest_class,
    "pictures added from Test": lambda work: _pictures(work).choice.corrections,
}
