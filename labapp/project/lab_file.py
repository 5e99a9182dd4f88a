"""The .lab file: a zip of `project.json` and `arrays.npz`. Opening one never runs code from it."""

import io
import json
import zipfile
import zlib
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import Field, NonNegativeInt

from labapp import __version__, limits
from labapp.data.dataset import Dataset, Example, Source
from labapp.data.kinds import DATASETS
from labapp.data.samples import SAMPLES
from labapp.data.sentences.dataset import SentenceDataset
from labapp.data.split import Split
from labapp.data.tables.choice import TableChoice
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.files import replacing
from labapp.project.experiments.recording import data_key
from labapp.project.experiments.runs import SavedLog, pack_log, unpack_log
from labapp.project.journal import Journal, Record
from labapp.project.migration import upgraded
from labapp.project.project import Project
from labapp.project.saved_run import (
    SavedPast,
    SavedRun,
    pack_past,
    pack_run,
    under,
    unpack_past,
    unpack_run,
    within,
)
from labapp.project.work import Work

FORMAT = 2
SUFFIX = ".lab"
JSON_GROWTH = 30  # parsed, it can take this many times its length
LARGER_COMPUTER = "Open it on a larger computer."
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, OverflowError, MemoryError),
)


class SavedExample(Settings):
    row: NonNegativeInt | None
    raw: Any  # nothing, for a row of the data
    answer: int | float | None
    tags: tuple[int, ...] | None = None

    @classmethod
    def of(cls, example: Example) -> "SavedExample":
        raw = example.raw.tolist() if isinstance(example.raw, np.ndarray) else example.raw
        typed = raw if example.row is None else None
        return cls(row=example.row, raw=typed, answer=example.answer, tags=example.tags)

    def within(self, dataset: Dataset) -> Example:
        if self.row is not None:
            return dataset.example(self.row)
        if dataset.classes and self.answer not in (None, *range(len(dataset.classes))):
            raise ValueError("the example's class does not exist")
        if isinstance(dataset, SentenceDataset):
            return dataset.typed_example(self.raw, self.answer, self.tags)
        return dataset.typed_example(self.raw, self.answer)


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


def save(work: Work, path: Path, with_data: bool = True) -> None:
    """Without its data, it opens only with `data_from`, an earlier file of the same data."""
    with replacing(path) as file:
        _write(work, file, with_data)


def as_bytes(work: Work) -> bytes:
    _write(work, file := io.BytesIO())
    return file.getvalue()


def _write(work: Work, file: IO[bytes], with_data: bool = True) -> None:
    dataset = work.dataset
    source, cells = (
        dataset.pack_source() if with_data and not work.project.data.sample else ({}, {})
    )
    run, run_arrays = pack_run(work.newest) if work.newest else (None, {})
    past, past_arrays = pack_past(work.timeline)
    runs, runs_arrays = pack_log(work.runs, work.run_id)
    chosen = work.example
    example = SavedExample.of(chosen) if chosen else None
    contents = Contents(
        project=work.project,
        encoder=dataset.encoder.model_dump(mode="json"),
        source=source,
        run=run,
        past=past,
        looks=work.looks,
        example=example,
        journal=work.journal.record,
        runs=runs,
    )
    arrays: dict[str, Any] = under("source", cells) | under("split", vars(dataset.split))
    arrays |= under("past", past_arrays) | under("runs", runs_arrays)
    for step, project in work.journal.evidence.items():
        arrays[f"steps/{step}"] = np.frombuffer(project, np.uint8)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("project.json", contents.model_dump_json(indent=1))
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays, **under("run", run_arrays))
        archive.writestr("arrays.npz", packed.getbuffer())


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
            _require_small(archive, name)
            described = json.loads(_member(archive, "project.json", name, JSON_GROWTH))
            if described["format"] > FORMAT:
                raise LabError(f"{name} was saved by a newer Layer Lab. Update to open it.")
            with zipfile.ZipFile(io.BytesIO(_member(archive, "arrays.npz", name, 2))) as packed:
                _require_small(packed, name)
                arrays = {
                    key.removesuffix(".npy"): _array(packed, key) for key in packed.namelist()
                }
        return _rebuild(Contents.model_validate(upgraded(described)), arrays, source)
    except DAMAGE as error:
        raise LabError(f"{name} is damaged, or is not a Layer Lab project.") from error


def _require_small(archive: zipfile.ZipFile, name: str) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.UNPACKED_BYTES:
        raise LabError(f"{name} unpacks to {size / 1e9:,.1f} GB, and the limit is 2 GB.")
    limits.require_memory(2 * size, name, LARGER_COMPUTER)
    if any(member.compress_type not in limits.GRADUAL_ZIP_METHODS for member in archive.infolist()):
        raise ValueError("it is packed in an unusual way")


def _member(archive: zipfile.ZipFile, member: str, name: str, growth: int) -> bytes:
    size = archive.getinfo(member).file_size
    limits.require_memory(growth * size, name, LARGER_COMPUTER)
    with archive.open(member) as file:
        return file.read(size)  # with no size, it would unpack all before noticing a false one


def _array(archive: zipfile.ZipFile, member: str) -> Array:
    with archive.open(member) as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array holds something other than real numbers")
    return array


def _rebuild(contents: Contents, arrays: dict[str, Array], source: Source | None) -> Work:
    """The split and the encoder are read rather than worked out again, so that they never drift."""
    choice = contents.project.data
    kind = DATASETS[choice.kind]
    is_by_hand = isinstance(choice, TableChoice) and choice.by_hand
    if choice.sample and not is_by_hand:
        source, usual = SAMPLES[choice.sample].load()
        if usual.kind != choice.kind:
            raise ValueError("the sample is another kind of data")
    elif source is None:
        source = kind.unpack_source(choice, contents.source, within("source", arrays))
    parts = [arrays[f"split/{part.name}"] for part in fields(Split)]
    for rows in parts:
        if rows.ndim != 1 or rows.dtype.kind != "i" or ((rows < 0) | (rows >= source.rows)).any():
            raise ValueError("the split names rows that do not exist")
    dataset = kind(
        source, choice, Split(*parts), kind.encoder_type.model_validate(contents.encoder)
    )
    answers = dataset.answers_of(np.concatenate(parts))
    if (answers < 0 if dataset.classes else np.isnan(answers)).any():
        raise ValueError("the split names rows that have no answer")
    runs = unpack_log(contents.runs, within("runs", arrays))
    if runs.runs:
        data_key(dataset)  # so that its runs can find it again while an undo step holds it
    work = Work(contents.project, dataset, looks=contents.looks, runs=runs)
    evidence = {int(step): each.tobytes() for step, each in within("steps", arrays).items()}
    work = replace(work, journal=Journal(contents.journal, evidence))
    if contents.example:
        work = replace(work, example=contents.example.within(dataset))
    if work.plan is None or contents.run is None:
        return work.reset()
    training_rows = len(work.dataset.split.train)
    newest = unpack_run(contents.run, within("run", arrays), work.plan, training_rows)
    timeline = unpack_past(contents.past, within("past", arrays), newest, work.plan, training_rows)
    run_id = contents.runs.open_run or work.run_id
    return replace(work, checkpoint=newest, timeline=timeline, run_id=run_id)
