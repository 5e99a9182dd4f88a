"""Works out each picture's class, and whether it is for testing, from the folders it lies in."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from labapp import limits
from labapp.data.pictures.listing import Entry
from labapp.data.tables.table import category_key, natural_order, quoted
from labapp.errors import LabError
from labapp.words import counted

ONE_FOLDER_EACH = "Put each class's pictures in a folder of its own, and open the folder above."
_PART_WORDS = {
    "train": {"train", "training", "trainset"},
    "validation": {"val", "valid", "validate", "validation", "dev"},
    "test": {"test", "testing", "testset", "t10k", "eval", "evaluation"},
}

Folders = tuple[str, ...]


@dataclass(frozen=True)
class Placed:
    entry: Entry
    label: str | None
    is_test: bool = False


def part_named(name: str) -> str | None:
    """Knows `Train`, `training_set` and `seg_test` alike."""
    words = set(re.findall(r"[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    found = [part for part, known in _PART_WORDS.items() if words & known]
    return found[0] if len(found) == 1 else None


def require_classes(name: str, count: int) -> None:
    if count > limits.CLASSES:
        raise LabError(
            f"{name} has {count:,} classes, and the limit is {limits.CLASSES:,}. "
            "Keep only some of them."
        )


def in_order(classes: set[str]) -> tuple[str, ...]:
    return tuple(sorted(classes, key=lambda name: (natural_order(name), name)))


class Spellings:
    """Finds a known class under another spelling. `a` and `A` stay apart if both are known."""

    def __init__(self, classes: Sequence[str]) -> None:
        self.exact = {category_key(name): name for name in classes}
        self.loose = {key.casefold(): name for key, name in self.exact.items()}

    def find(self, name: str) -> str | None:
        key = category_key(name)
        return self.exact.get(key) or self.loose.get(key.casefold())


def placed_among(classes: Sequence[str], entries: list[Entry], notes: list[str]) -> list[Placed]:
    """For new pictures: all are kept, and labelled if a folder is named after a known class."""
    known = Spellings(classes)
    labels = {}
    for folders in {entry.parts[:-1] for entry in entries}:
        # `train` may be both a part and a class, and then it is the class only as a last resort.
        likeliest_first = sorted(folders, key=lambda folder: part_named(folder) is not None)
        labels[folders] = next(filter(None, map(known.find, likeliest_first)), None)
    placed = [Placed(entry, labels[entry.parts[:-1]]) for entry in entries]
    if any(labels.values()) and (unknown := [p.entry.name for p in placed if p.label is None]):
        notes.append(f"Not in the folder of a known class: {quoted(unknown)}.")
    return placed


def placed_by_folder(name: str, entries: list[Entry], notes: list[str]) -> list[Placed]:
    """For a new data set: the training pictures, then the test pictures."""
    counts = Counter(entry.parts[:-1] for entry in entries)
    parts = _parts(_unwrapped({folders: folders for folders in counts}), counts)
    labels = _merged_spellings(parts.pop("train"), notes)
    require_classes(name, len(set(labels.values())))
    if not labels:
        raise LabError(f"The pictures of {name} are not sorted into classes. {ONE_FOLDER_EACH}")

    known, tested = Spellings(list(labels.values())), set[Folders]()
    for part in ("test", "validation"):
        found = _merged_spellings(parts.get(part, {}), notes)
        if not any(map(known.find, found.values())):
            continue  # such as a competition's test pictures, which come without answers
        labels |= {folders: known.find(label) or label for folders, label in found.items()}
        if tested:
            notes.append("The validation pictures were added to the training pictures.")
        elif new := in_order({label for label in found.values() if not known.find(label)}):
            notes.append(f"Only among the test pictures, so never learned: {quoted(new)}.")
        tested = tested or set(found)
    require_classes(name, len(set(labels.values())))

    if loose := [entry.name for entry in entries if entry.parts[:-1] not in labels]:
        notes.append(
            f"Left out {counted(len(loose), 'picture')} outside the class folders: {quoted(loose)}."
        )
    placed = [
        Placed(entry, labels[folders], folders in tested)
        for entry in entries
        if (folders := entry.parts[:-1]) in labels
    ]
    return sorted(placed, key=lambda picture: picture.is_test)


def _unwrapped(paths: dict[Folders, Folders]) -> dict[Folders, Folders]:
    """Maps each folder to what is left of its path once the wrapping folders are taken off."""
    while True:
        paths = {folders: rest for folders, rest in paths.items() if rest}
        tops = {rest[0] for rest in paths.values()}
        if len(tops) != 1 or all(len(rest) == 1 for rest in paths.values()):
            return paths
        paths = {folders: rest[1:] for folders, rest in paths.items()}


def _parts(
    paths: dict[Folders, Folders], counts: Counter[Folders]
) -> dict[str, dict[Folders, Folders]]:
    """Looks for train/cat, then for cat/train. A lone `train` beside `car` is just a class."""
    for depth in (0, 1):
        parts: dict[str, dict[Folders, Folders]] = {}
        for folders, rest in paths.items():
            if len(rest) > depth and (part := part_named(rest[depth])):
                parts.setdefault(part, {})[folders] = rest[:depth] + rest[depth + 1 :]
        inside = sum(counts[folders] for part_paths in parts.values() for folders in part_paths)
        is_split = len(parts) > 1 or (depth == 0 and 2 * inside > counts.total())
        has_classes = any(parts.get("train", {}).values())
        if is_split and has_classes:
            return {part: _unwrapped(part_paths) for part, part_paths in parts.items()}
        if depth == 0 and len(parts) > 1 and sum(map(len, parts.values())) == len(paths):
            return {"train": {}}  # `train` and `test` are not two classes
    return {"train": paths}


def _merged_spellings(paths: dict[Folders, Folders], notes: list[str]) -> dict[Folders, str]:
    first: dict[str, str] = {}
    labels = {
        folders: first.setdefault(category_key(rest[0]), rest[0]) for folders, rest in paths.items()
    }
    if others := in_order({rest[0] for rest in paths.values()} - set(first.values())):
        notes.append(f"Joined to the class of the same name: {quoted(others)}.")
    return labels
