"""An export is a few files. All of them are written, or none."""

import os
import re
import shutil
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

from labapp.errors import LabError
from labapp.export import routine
from labapp.export.listing import Program
from labapp.export.numpy_program import NUMPY
from labapp.export.onnx_program import onnx_program
from labapp.export.torch_program import PYTORCH
from labapp.in_use import require_closed
from labapp.project.work import Work
from labapp.training.trainer import require_trainable

SCRIPT, NOTEBOOK, ONNX = ".py", ".ipynb", ".onnx"
SUFFIXES = {"numpy": (SCRIPT, NOTEBOOK), "pytorch": (SCRIPT, NOTEBOOK), "onnx": (ONNX,)}
PROGRAMS = {"numpy": NUMPY, "pytorch": PYTORCH}
LIBRARIES = {"numpy", "torch", "PIL", "pandas", "dateutil", *sys.stdlib_module_names}
Bundle = dict[Path, bytes]


def usual_stem(work: Work, to: str) -> str:
    name = re.sub(r"\W+", "_", work.dataset.name).strip("_")[:40] or "network"
    return name if to == "onnx" else f"{name}_{to}"


def program(work: Work, to: str, stem: str, afresh: bool) -> Program:
    if afresh:
        require_trainable(work.analysis.plan(), work.dataset, work.project.training)
    return routine.program(work, PROGRAMS[to], stem, afresh)


def bundle(work: Work, to: str, path: Path, afresh: bool = False) -> Bundle:
    """The file at `path` comes first. Nothing is written yet."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES[to]:
        raise LabError(f"The name {path.name} must end in {' or '.join(SUFFIXES[to])}.")
    if to == "onnx":
        if afresh:
            raise LabError("An ONNX model cannot train afresh: it holds the weights as they are.")
        from labapp.export.onnx_model import onnx_model

        files = {path: onnx_model(work)}
        if runner := onnx_program(work, path):
            files |= _files(runner, path.with_name(f"{path.stem}-write{SCRIPT}"))
        return files
    if suffix == SCRIPT and path.stem in LIBRARIES:
        raise LabError(f"Python would mistake {path.name} for a library. Choose another name.")
    return _files(program(work, to, path.stem, afresh), path)


def _files(made: Program, path: Path) -> Bundle:
    text = made.script() if path.suffix.lower() == SCRIPT else made.notebook()
    beside = {path.with_name(name): make() for name, make in made.companions.makers.items()}
    return {path: text.encode("utf-8"), **beside}


def would_replace(files: Bundle) -> list[Path]:
    """The files that hold something else now, which may be a student's edits."""
    try:
        return [path for path, new in files.items() if path.is_file() and path.read_bytes() != new]
    except OSError as error:
        raise _failure(files, error) from error


def write(files: Bundle) -> None:
    # On Windows, tempfile retries for hours in a locked folder, and keeps its files private.
    folder = next(iter(files)).parent / f".{uuid.uuid4().hex[:12]}"
    try:
        if taken := [path for path in files if path.is_dir()]:
            raise LabError(f"{taken[0].name} is a folder. Choose another name.")
        folder.mkdir()
        moves = []
        for index, (path, contents) in enumerate(files.items()):
            draft = folder / f"new-{index}"
            with draft.open("wb") as file:
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                require_closed(path)
                moves.append((path, folder / f"old-{index}"))
            moves.append((draft, path))
        with ExitStack() as undo:  # if one move fails, the earlier ones are taken back
            for source, destination in moves:
                source.replace(destination)
                undo.callback(destination.replace, source)
            undo.pop_all()
    except OSError as error:
        raise _failure(files, error) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _failure(files: Bundle, error: OSError) -> LabError:
    return LabError(f"{next(iter(files)).name} could not be exported: {error.strerror or error}.")
