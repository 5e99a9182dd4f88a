"""What the names of files and folders say about a class, and about training or testing."""

import re
from collections import Counter
from collections.abc import Sequence

from labapp.data.listing import Entry

UNLABELLED = re.compile(r"unsup(ervised)?|un[ _-]?(label+ed|sorted)([ _-].*)?", re.IGNORECASE)
_PART_WORDS = {
    "train": {"train", "training", "trainset"},
    "validation": {"val", "valid", "validate", "validation", "dev"},
    "test": {"test", "testing", "testset", "t10k", "eval", "evaluation"},
}
# The standard for cameras is four capitals and four digits, as in IMG_0012 and DSCN0013.
_FROM_A_CAMERA = re.compile(r"[A-Z\d_]{4}\d{4}(?!\d)")
_NAMELESS = re.compile(
    r"(mv|c)?im(g|age[ns]?)?[ep]?|dsc[fn]?|pxl|dji|gopr|vid|fb|pano|burst|hdr"
    r"|(ph|f)otos?|pic(t|ture)?s?|bild|screen|shot|screenshot|snapshot|capture|scan|frame"
    r"|untitled|unnamed|download|file|doc|document|text|sample|copy|edited|jpe?g|png",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(\D+)\d+\W?|\d+(\D+)")


def part_named(name: str) -> str | None:
    """Knows `Train`, `training_set`, `seg_test` and `test1` alike."""
    words = set(re.findall(r"t10k|[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    found = [part for part, known in _PART_WORDS.items() if words & known]
    return found[0] if len(found) == 1 else None


def part_of(path: Sequence[str]) -> str | None:
    return next(filter(None, map(part_named, reversed(path))), None)


def class_in_name(entry: Entry) -> str | None:
    """The words before or after the file's number: `cat.12`, `Abyssinian_100` or `12_cat`."""
    stem = entry.parts[-1].rsplit(".", 1)[0]
    stem = re.sub(r"_[a-zA-Z]{3,4}\.rf\.\w+$", "", stem)  # Roboflow adds this to every name
    if part_named(stem) and not any(map(str.isdecimal, stem)):
        stem += "0"  # a class's only test picture needs no number: `cat_test`
    if _FROM_A_CAMERA.match(stem) or not (found := _NUMBERED.fullmatch(stem)):
        return None
    name = (found[1] or found[2]).strip(" _-.(#")
    words = re.split(r"[ _.-]+", name)
    kept = [word for word in words if not _NAMELESS.fullmatch(word)]
    if len(kept) > 1:
        kept = [word for word in kept if not part_named(word)]
    name = name if kept == words else " ".join(kept)
    return name if any(map(str.isalpha, name)) else None


def classes_in_names(entries: list[Entry]) -> dict[Entry, str]:
    """Empty unless most of the names repeat a few words, as classes do and titles do not."""
    labels = {entry: label for entry in entries if (label := class_in_name(entry))}
    sizes = Counter(label.casefold() for label in labels.values())
    shared = {label: size for label, size in sizes.items() if size > 1}
    for_training = sum(part_of(entry.parts[:-1]) != "test" for entry in entries)
    if len(shared) < 2 or sum(shared.values()) < 0.8 * for_training or all(map(part_named, shared)):
        return {}
    return {entry: label for entry, label in labels.items() if label.casefold() in shared}
