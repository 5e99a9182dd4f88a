"""The file of pretrained weights: where it is kept, and whether it is the right one.

It never changes, so one copy serves every project that this process opens.
"""

import hashlib
import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from labapp.errors import LabError

NAME = "mobilenetv3-small.safetensors"
HUB_MODEL, HUB_NAME = "timm/mobilenetv3_small_100.lamb_in1k", "model.safetensors"
FOLDER_VARIABLE = "LABAPP_PRETRAINED"  # names the only folder to use, such as a class's shared one
SHA256 = "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697"
BYTES = 10_241_912
HOW = "from the File menu, or with labapp fetch."
ABSENT = f"The pretrained weights are not on this computer. Get them {HOW}"

_held = b""
_faults: dict[Path, tuple[object, str]] = {}  # of bad files, with the version that was read


def own_folder() -> Path:
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named)
    return user_data_path("Layer Lab", appauthor=False) / "pretrained"


def folders() -> list[Path]:
    """A standalone hand-out may have its own copy, beside the program."""
    if getattr(sys, "frozen", False) and not os.environ.get(FOLDER_VARIABLE):
        return [Path(sys.executable).parent / "pretrained", own_folder()]
    return [own_folder()]


def files_in(*places: Path) -> list[Path]:
    """Those with either of the weights' names, whatever they hold."""
    paths = (folder / name for folder in places for name in (NAME, HUB_NAME))
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (it never raises)


def hold(contents: bytes) -> bool:
    """Takes these for use, if they are the weights."""
    global _held
    if are_right := hashlib.sha256(contents).hexdigest() == SHA256:
        _held = _held or contents
    return are_right


def held() -> bytes:
    """Empty if nothing has needed the weights yet."""
    return _held


def hold_file(path: Path) -> str:
    """Returns what is wrong with the file, if anything is."""
    try:
        with path.open("rb") as file:
            is_right = hold(file.read(BYTES + 1))
    except OSError as error:
        return f"{path} could not be read: {error.strerror}."
    return "" if is_right else f"{path} is damaged, or is not the pretrained weights."


def kept_in(*places: Path) -> Path | None:
    return next((path for path in files_in(*places) if not hold_file(path)), None)


def is_here() -> bool:
    return not why_absent()


def why_absent() -> str | None:
    """Cheap enough to ask at every edit: a bad file is read again only when it has changed."""
    faults = [] if _held else [_fault(path) for path in files_in(*folders())]
    if _held:
        return None
    if fault := next(filter(None, faults), ""):
        return f"{fault} Get the weights again {HOW}"
    return ABSENT


def _fault(path: Path) -> str:
    version = _version(path)
    if path in _faults and _faults[path][0] == version:
        return _faults[path][1]
    if fault := hold_file(path):
        _faults[path] = version, fault
    return fault


def _version(path: Path) -> object:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino


def contents() -> bytes:
    if reason := why_absent():
        raise LabError(reason)
    return _held
