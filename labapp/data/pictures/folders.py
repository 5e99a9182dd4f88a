"""Works out each file's class, and whether it is for testing: from folders, a table or its name."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from labapp import limits
from labapp.data.listing import Entry, tidy
from labapp.data.pictures.label_tables import Labelled, labelled_by_tables
from labapp.data.pictures.names import (
    UNLABELLED,
    class_in_name,
    classes_in_names,
    part_named,
    part_of,
)
from labapp.data.tables.table import category_key, natural_order, quoted
from labapp.errors import LabError
from labapp.words import counted

ONE_FOLDER_EACH = "Put each class's {noun}s in a folder of its own, and open the folder above."
# Folders that only store files, such as `images_part_1`, and those that hold the files' outlines.
_STORE = re.compile(
    r"(jpeg|all[ _-])?(images?|imgs?|jpe?gs?|data)[ _-]*\d*|(.*[ _-])?(part|batch|fold)[ _-]*\d+",
    re.IGNORECASE,
)
_OUTLINES = re.compile(r"masks?|annotations?|segmentations?", re.IGNORECASE)

_PACKED = r"\.(zip|tar(\.gz)?|tgz|np[yz])$"

Folders = tuple[str, ...]


class Unsorted(LabError):
    """Nothing says which class a file is of, and no table seems meant to."""


@dataclass(frozen=True)
class Placed:
    entry: Entry
    label: str | None
    is_test: bool = False


def name_of(path: Path) -> str:
    return tidy(path.resolve().name if path.is_dir() else re.sub(_PACKED, "", path.name))


def test_from(placed: list[Placed]) -> int | None:
    training = sum(not each.is_test for each in placed)
    return training if 0 < training < len(placed) else None


def require_two_classes(name: str, classes: Sequence[str], noun: str | None) -> None:
    """`noun` is None unless each example is a file."""
    if len(classes) == 1:
        raise LabError(
            f"{name} has only one class, {quoted(classes)}, and a network needs two or more to "
            f"tell apart. {ONE_FOLDER_EACH.format(noun=noun) if noun else ''}".strip()
        )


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


def placed_among(
    classes: Sequence[str], entries: list[Entry], others: list[Entry], notes: list[str]
) -> list[Placed]:
    """For new files: all are kept, and labelled if a table, folder or name gives a known class."""
    known, listed = Spellings(classes), labelled_by_tables(entries, others).labels
    by_folder = {}
    for folders in {entry.parts[:-1] for entry in entries}:
        # `train` may be both a part and a class, and then it is the class only as a last resort.
        likeliest_first = sorted(folders, key=lambda folder: part_named(folder) is not None)
        by_folder[folders] = next(filter(None, map(known.find, likeliest_first)), None)
    placed = [
        Placed(
            entry,
            known.find(listed.get(entry, ""))
            or by_folder[entry.parts[:-1]]
            or known.find(class_in_name(entry) or ""),
        )
        for entry in entries
    ]
    if 0 < len(unknown := [each.entry.name for each in placed if each.label is None]) < len(placed):
        notes.append(f"Not of a known class: {quoted(unknown)}.")
    return placed


def placed_in_classes(
    name: str, entries: list[Entry], others: list[Entry], notes: list[str], noun: str = "picture"
) -> list[Placed]:
    """For a new data set: the training files, then the test files. `others` may hold labels."""
    labels, parts, where = _labels_and_parts(name, entries, others, notes, noun)
    by_part: dict[str, dict[Entry, str]] = {"train": {}, "test": {}, "validation": {}}
    for entry, label in labels.items():
        by_part[parts.get(entry) or "train"][entry] = label
    labels = _merged_spellings(by_part.pop("train") or labels, notes)
    known, tested = Spellings(list(set(labels.values()))), set[Entry]()
    for part in by_part.values():
        found = _merged_spellings({e: label for e, label in part.items() if e not in labels}, notes)
        matches = {label: known.find(label) for label in set(found.values())}
        if not any(matches.values()):
            continue  # such as a competition's test pictures, which come without answers
        labels |= {entry: matches[label] or label for entry, label in found.items()}
        if tested:
            notes.append(f"The validation {noun}s were added to the training {noun}s.")
        elif new := in_order({label for label, match in matches.items() if not match}):
            notes.append(f"Only among the test {noun}s, so never learned: {quoted(new)}.")
        tested = tested or set(found)
    require_classes(name, len(set(labels.values())))

    if loose := [entry.name for entry in entries if entry not in labels]:
        notes.append(f"Left out {counted(len(loose), noun)} {where}: {quoted(loose)}.")
    placed = [Placed(entry, labels[entry], entry in tested) for entry in entries if entry in labels]
    return sorted(placed, key=lambda each: each.is_test)


def placed_as_they_come(
    name: str, entries: list[Entry], others: list[Entry], notes: list[str]
) -> list[Placed]:
    """In their classes if there are several. Otherwise all are kept, with no labels."""
    told: list[str] = []
    with suppress(Unsorted):
        placed = placed_in_classes(name, entries, others, told)
        if len({each.label for each in placed}) > 1:
            notes += told
            return placed
    placed = [Placed(entry, None, part_of(entry.parts[:-1]) == "test") for entry in entries]
    return sorted(placed, key=lambda each: each.is_test)


def _labels_and_parts(
    name: str, entries: list[Entry], others: list[Entry], notes: list[str], noun: str
) -> tuple[dict[Entry, str], Mapping[Entry, str | None], str]:
    """Lastly, the words for a file that has no label."""
    by_folder, parts = _by_folder(entries)
    folders = {label for entry, label in by_folder.items() if parts[entry] == "train"}
    are_classes = len(folders) > 1 and not any(map(_STORE.fullmatch, folders))
    if not are_classes:
        entries = [e for e in entries if not any(map(_OUTLINES.fullmatch, e.parts[:-1]))]
    table = labelled_by_tables(entries, others)
    named = {} if are_classes else classes_in_names(entries)
    if are_classes:
        table_wins = table.is_declared and not _agree(by_folder, table)
    else:
        table_wins = table.is_declared or not (named and _agree(named, table))
    if table.labels and table_wins:
        notes += table.notes
        return table.labels, table.parts, "without one class in the table"
    if named:
        notes.append("The classes come from the files' names.")
        return named, {e: part_of(e.parts[:-1]) for e in named}, "with no class in the name"
    if not any(label for label in folders if not _STORE.fullmatch(label)) or (
        table.notes and not are_classes
    ):
        advice = " ".join(table.notes[:2]) or (
            f"{ONE_FOLDER_EACH.format(noun=noun)} Or open one that also holds a table of their labels."
        )
        error = LabError if table.notes else Unsorted
        raise error(f"The {noun}s of {name} are not sorted into classes. {advice}")
    return by_folder, parts, "outside the class folders"


def _agree(classes: dict[Entry, str], table: Labelled) -> bool:
    """Whether all the files of a class have one label in the table, so that it adds nothing."""
    pairs = {(classes.get(entry), label) for entry, label in table.labels.items()}
    return len(pairs) == len(dict(pairs))


def _by_folder(entries: list[Entry]) -> tuple[dict[Entry, str], dict[Entry, str]]:
    """Each file's class and part, if it lies in a class's folder."""
    counts = Counter(entry.parts[:-1] for entry in entries)
    usable = {each: each for each in counts if not any(map(UNLABELLED.fullmatch, each))}
    found = {
        folders: (rest[0], part)
        for part, paths in _parts(
            _unwrapped(usable), Counter({f: counts[f] for f in usable})
        ).items()
        for folders, rest in paths.items()
    }
    inside = {entry: found[entry.parts[:-1]] for entry in entries if entry.parts[:-1] in found}
    return {e: label for e, (label, _) in inside.items()}, {e: p for e, (_, p) in inside.items()}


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


def _merged_spellings(labels: dict[Entry, str], notes: list[str]) -> dict[Entry, str]:
    first: dict[str, str] = {}
    spelt = {
        label: first.setdefault(category_key(label), label)
        for label in dict.fromkeys(labels.values())
    }
    if others := in_order(set(spelt) - set(first.values())):
        notes.append(f"Joined to the class of the same name: {quoted(others)}.")
    return {entry: spelt[label] for entry, label in labels.items()}
