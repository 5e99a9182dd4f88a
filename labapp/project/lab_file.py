"""The .lab file: a zip of `project.json`, `arrays.npz` and any pretrained weights that it needs.

Opening one never runs code from it.
"""

import errno
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp import __version__, limits, pretrained_file
from labapp.data.dataset import Dataset, Example, Source
from labapp.data.kinds import KINDS, packed_source
from labapp.data.samples import SAMPLES
from labapp.data.split import Split
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.files import replacing
from labapp.project import array_archive
from labapp.project.array_archive import name_of
from labapp.project.borrowed import pack_borrowed, unpack_borrowed
from labapp.project.experiments.recording import data_key
from labapp.project.experiments.runs import SavedLog, pack_log, unpack_log
from labapp.project.journal import Journal, Record
from labapp.project.migration import upgraded
from labapp.project.project import Project
from labapp.project.saved_run import (
    SavedPast,
    SavedRun,
    WaitingRun,
    pack_past,
    pack_run,
    under,
    within,
)
from labapp.project.waiting import lacks_weights, resumed, waiting_run
from labapp.project.work import Work
from labapp.tasks import task_of

FORMAT = 2
SUFFIX = ".lab"
JSON_COPIES, JSON_VALUE_BYTES = 6, 80  # parsing takes this much for each byte, and for each value
MOST_GROWTH = 100  # real weights hardly shrink, so a large member that did is a zip bomb
RECORDED = re.compile(r"runs/\w+/checkpoint/(.+)")  # an array of a run's record
LARGER_COMPUTER = "Open it on a larger computer."
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


class SavedExample(Settings):
    row: NonNegativeInt | None
    raw: Any  # nothing, for a row of the data
    answer: int | float | tuple[float, ...] | None
    tags: tuple[int, ...] | None = None

    @classmethod
    def of(cls, example: Example) -> "SavedExample":
        raw = example.raw.tolist() if isinstance(example.raw, np.ndarray) else example.raw
        typed = (example.prompt or raw) if example.row is None else None
        return cls(row=example.row, raw=typed, answer=example.answer, tags=example.tags)

    def within(self, dataset: Dataset) -> Example:
        if self.row is not None:
            return dataset.example(self.row)
        example = replace(dataset.typed_example(self.raw, self.answer), tags=self.tags)
        dataset.require_answer(example)
        return example


class Contents(Settings):
    format: int = FORMAT
    written_by: str = f"Layer Lab {__version__}"
    project: Project
    encoder: dict[str, Any]
    source: dict[str, Any] = Field(default_factory=dict)  # empty for a shipped sample
    run: SavedRun | None = None
    past: SavedPast = SavedPast()
    looks: dict[str, NonNegativeInt] = Field(default_factory=dict)
    example: SavedExample | None = None
    journal: Record = Field(default_factory=Record)
    runs: SavedLog = SavedLog()
    copies: dict[str, str] = Field(default_factory=dict)  # for an array stored under another name
    trained_on: str = ""  # the data's key, if `labapp train` was the last to save it


def save(work: Work, path: Path, with_data: bool = True, trained_on: str = "") -> None:
    """Without its data, the file opens only with `data_from`, an earlier file of the same data."""
    with replacing(path) as file:
        _write(work, file, path.name, with_data, trained_on, with_data and holds_weights(work))


def holds_weights(work: Work) -> bool:
    """Whether its file gets the pretrained weights. If they are absent, it is saved without them."""
    projects = [work.project, *(run.facts.project for run in work.runs.runs)]
    in_use = any(project.graph.has_pretrained for project in projects)
    in_use = in_use or any(map(_needs_weights, work.journal.evidence.values()))
    return in_use and pretrained_file.is_here()


def _needs_weights(evidence: bytes) -> bool:
    with suppress(LabError, *DAMAGE), zipfile.ZipFile(io.BytesIO(evidence)) as archive:
        described = upgraded(_described(archive, "A step")[0])
        return Project.model_validate(described["project"]).graph.has_pretrained
    return False


def hold_weights(archive: zipfile.ZipFile) -> bool:
    """They are a member of their own, so that damage to them costs nothing else."""
    with suppress(*DAMAGE):
        array_archive.require_gradual(archive)
        with archive.open(pretrained_file.NAME) as file:
            return pretrained_file.hold(file.read(pretrained_file.BYTES + 1))
    return False


def was_trained_on(dataset: Dataset, path: Path) -> bool:
    """Whether `labapp train` was the last to save this file, and used the same data."""
    with suppress(LabError, *DAMAGE), zipfile.ZipFile(path) as archive:
        return bool(_described(archive, path.name)[0]["trained_on"] == data_key(dataset))
    return False


def record_in(file: Path | IO[bytes]) -> Record:
    """Whose project it is, without reading its arrays. It may raise any of `DAMAGE`."""
    with zipfile.ZipFile(file) as archive:
        return Record.model_validate(_described(archive, "The project")[0]["journal"])


def as_bytes(work: Work) -> bytes:
    """To go inside another project's file, which holds the pretrained weights for them both."""
    _write(work, file := io.BytesIO(), "The project")
    return file.getvalue()


def _write(
    work: Work,
    file: IO[bytes],
    name: str,
    with_data: bool = True,
    trained_on: str = "",
    with_weights: bool = False,
) -> None:
    try:
        contents, arrays = _packed(work, with_data, trained_on)
        text = contents.model_dump_json(indent=1).encode()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("project.json", text, zipfile.ZIP_DEFLATED, compresslevel=1)
            with archive.open("arrays.npz", "w", force_zip64=True) as packed:
                members = array_archive.write_arrays(packed, arrays, _is_data)
            if with_weights:
                archive.writestr(pretrained_file.NAME, pretrained_file.contents())
    except MemoryError as error:
        raise LabError(
            f"{name} could not be saved: there is not enough free memory. "
            "Close other programs, and save again."
        ) from error
    except (ValueError, TypeError, OverflowError, RuntimeError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise LabError(f"{name} could not be saved: {reason}.") from error
    what = f"{name} was not saved, as it would not open again. It"
    _require_room(members, _parsed_size(text), what, "Use less data or smaller layers.")


def _is_data(name: str) -> bool:
    return name.startswith(("source/", "split/"))


def _packed(work: Work, with_data: bool, trained_on: str) -> tuple[Contents, dict[str, Array]]:
    dataset = work.dataset
    source, cells = (
        packed_source(dataset) if with_data and not work.project.data.sample else ({}, {})
    )
    run, run_arrays = pack_run(work.newest) if work.newest else (None, {})
    past, past_arrays = pack_past(work.timeline)
    waiting = waiting_run(work, work.runs)
    runs, runs_arrays = pack_log(work.runs, waiting.id if waiting else work.run_id)
    arrays = under("source", cells) | under("split", vars(dataset.split)) | under("run", run_arrays)
    arrays |= under("past", past_arrays) | under("runs", runs_arrays)
    if waiting:
        run, past, arrays = waiting.run, waiting.past, arrays | waiting.arrays
    for step, project in work.journal.evidence.items():
        arrays[f"steps/{step}"] = np.frombuffer(project, np.uint8)
    arrays |= pack_borrowed(each.borrowed for each in (work.project, *runs.projects))
    arrays, copies = array_archive.without_copies(arrays)
    contents = Contents(
        project=work.project,
        encoder=dataset.encoder.model_dump(mode="json"),
        source=source,
        run=run,
        past=past,
        looks=work.runs.looks,
        example=SavedExample.of(work.example) if work.example else None,
        journal=work.journal.record,
        runs=runs,
        copies=copies,
        trained_on=trained_on,
    )
    return contents, arrays


def load(path: Path, data_from: Path | None = None) -> Work:
    source = load(data_from).dataset.source if data_from else None
    try:
        file = path.open("rb")
    except OSError as error:
        raise LabError(f"{path.name} could not be opened: {error.strerror}.") from error
    return _read(file, path.name, source)


def from_bytes(project: bytes, name: str) -> Work:
    return _read(io.BytesIO(project), name)


def _read(file: IO[bytes], name: str, source: Source | None = None) -> Work:
    try:
        with file, zipfile.ZipFile(file) as archive:
            described, json_size = _described(archive, name)
            if described["format"] > FORMAT:
                raise LabError(f"{name} was saved by a newer Layer Lab. Update to open it.")
            contents = Contents.model_validate(upgraded(described))
            with _arrays_in(archive, name) as packed:
                arrays = _arrays(packed, contents, json_size, name)
            if not pretrained_file.held():
                hold_weights(archive)
        return _rebuild(contents, arrays, source)
    except MemoryError as error:
        raise LabError(f"{name} needs more memory than is free, or is damaged.") from error
    except DAMAGE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise LabError(f"{name} needs more room in the temporary folder to open.") from error
        raise LabError(f"{name} is damaged, or is not a Layer Lab project.") from error


def _described(archive: zipfile.ZipFile, name: str) -> tuple[Any, int]:
    """The parsed JSON, and about how much memory it takes."""
    array_archive.require_gradual(archive)
    length = archive.getinfo("project.json").file_size
    limits.require_memory(JSON_COPIES * length, name, LARGER_COMPUTER)
    with archive.open("project.json") as file:
        text = file.read(length)  # without a size, a false length would be noticed too late
    limits.require_memory(size := _parsed_size(text), name, LARGER_COMPUTER)
    return json.loads(text), size


def _parsed_size(text: bytes) -> int:
    return JSON_COPIES * len(text) + JSON_VALUE_BYTES * sum(map(text.count, (b",", b"[", b"{")))


@contextmanager
def _arrays_in(archive: zipfile.ZipFile, name: str) -> Iterator[zipfile.ZipFile]:
    member = archive.getinfo("arrays.npz")
    if (size := member.file_size) > max(limits.UNPACKED_BYTES, MOST_GROWTH * member.compress_size):
        raise LabError(f"{name} unpacks to {size / 1e9:,.1f} GB, and the limit is 2 GB.")
    with archive.open(member) as file, array_archive.inner_archive(file, size) as packed:
        yield packed


def _require_room(
    members: list[zipfile.ZipInfo], json_size: int, what: str, advice: str
) -> list[zipfile.ZipInfo]:
    """Saving and opening share this check. Returns the members to leave on the disk: none if
    everything fits in memory, or else the old runs' weights."""
    size = json_size + sum(member.file_size for member in members)
    if size <= limits.memory_allowance():
        return []
    stored = [member for member in members if member.compress_type == zipfile.ZIP_STORED]
    waiting = [member for member in stored if RECORDED.match(member.filename)]
    limits.require_memory(size - sum(member.file_size for member in waiting), what, advice)
    return waiting


def _arrays(
    packed: zipfile.ZipFile, contents: Contents, json_size: int, name: str
) -> dict[str, Array]:
    members = {name_of(member): member for member in packed.infolist()}
    copies = dict(contents.copies)
    # Format 1 has the open run twice, and the optimizer's memory of every recorded run.
    for key, member in list(members.items()):
        if recorded := RECORDED.match(key):
            twin = members.get(f"run/{recorded[1]}")
            is_open_run = key.startswith(f"runs/{contents.runs.open_run}/")
            if recorded[1].startswith("memory/"):
                del members[key]
            elif is_open_run and twin and twin.CRC == member.CRC:
                copies[key] = name_of(twin)
                del members[key]
    waiting = _require_room(list(members.values()), json_size, name, LARGER_COMPUTER)

    def read(some: list[zipfile.ZipInfo]) -> Iterator[tuple[str, Array]]:
        return ((name_of(member), array_archive.read_array(packed, member)) for member in some)

    arrays = array_archive.on_disk(read(waiting)) if waiting else {}
    arrays.update(read([member for key, member in members.items() if key not in arrays]))
    return arrays | {key: arrays[first] for key, first in copies.items()}


def _rebuild(contents: Contents, arrays: dict[str, Array], source: Source | None) -> Work:
    """The split and the encoder are read rather than worked out again, so that they never drift."""
    unpack_borrowed((each.borrowed for each in (contents.project, *contents.runs.projects)), arrays)
    choice = contents.project.data
    kind = KINDS[choice.kind].dataset
    if choice.sample:
        source, usual = SAMPLES[choice.sample].load()
        source = choice.made_source() or source
        if usual.kind != choice.kind:
            raise ValueError("the sample is another kind of data")
    elif source is None:
        source = KINDS[choice.kind].storage.unpack(contents.source, within("source", arrays))
    parts = [arrays[f"split/{part.name}"] for part in fields(Split)]
    for rows in parts:
        if rows.ndim != 1 or rows.dtype.kind != "i" or ((rows < 0) | (rows >= source.rows)).any():
            raise ValueError("the split names rows that do not exist")
    if np.bincount(rows := np.concatenate(parts)).max(initial=0) > 1:
        raise ValueError("the split names a row twice")
    dataset = kind(
        source, choice, Split(*parts), kind.encoder_type.model_validate(contents.encoder)
    )
    if not dataset.is_known(dataset.answers_of(rows)).all():
        raise ValueError("the split names rows that have no answer")
    runs = replace(unpack_log(contents.runs, within("runs", arrays)), looks=contents.looks)
    if runs.runs:
        data_key(
            dataset
        )  # registers the data, so that its runs can still be restored after an edit
    evidence = {int(step): each.tobytes() for step, each in within("steps", arrays).items()}
    journal = Journal(contents.journal, evidence)
    example = contents.example.within(dataset) if contents.example else None
    work = Work(contents.project, dataset, journal=journal, example=example, runs=runs)
    _require_usable(work)
    if contents.run is None or (work.plan is None and not lacks_weights(work)):
        return work.reset()
    own = {name: each for name, each in arrays.items() if name.startswith(("run/", "past/"))}
    id = contents.runs.open_run or work.run_id
    run = WaitingRun(
        id, work.project.graph, work.project.seed, dataset, contents.run, contents.past, own
    )
    return resumed(work, run) if work.plan else replace(work, runs=replace(runs, waiting=run))


def _require_usable(work: Work) -> None:
    """The file's parts must agree on the classes, or on how many numbers there are to predict."""
    dataset, task = work.dataset, task_of(work.dataset)
    if (classes := task.goal.classes) and (
        dataset.answers_of(dataset.split.train) >= classes
    ).any():
        raise ValueError("a training row has a class that the network cannot give")
    if task.goal.classes or not len(rows := dataset.split.every_row):
        return
    examples = dataset.example(int(rows.min())), dataset.example(int(rows.max())), work.example
    for example in filter(None, examples):
        targets = task.example_targets(example)
        if targets is not None and targets.size != task.goal.numbers:
            raise ValueError("an answer does not suit the task")
