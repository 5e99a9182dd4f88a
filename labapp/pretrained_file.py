"""The file of pretrained weights: where it is kept, and whether it is the right one.

It never changes, so one copy serves every project that this process opens.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from labapp.errors import LabError
from labapp.shipped import shipped

NAME = "mobilenetv3-small.safetensors"
HUB_MODEL, HUB_NAME = "timm/mobilenetv3_small_100.lamb_in1k", "model.safetensors"
FOLDER_VARIABLE = "LABAPP_PRETRAINED"  # names the only folder to use, such as a class's shared one
SHA256 = "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697"
ABSENT = "The pretrained weights are not on this computer. Get them with labapp fetch."

_held = b""


def own_folder() -> Path:
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named)
    return user_data_path("Layer Lab", appauthor=False) / "pretrained"


def folders() -> list[Path]:
    """A hand-out's own copy comes first."""
    if os.environ.get(FOLDER_VARIABLE):
        return [own_folder()]
    return [shipped("resources", "pretrained"), own_folder()]


def hold(contents: bytes) -> None:
    """Raises ValueError unless these are the weights."""
    global _held
    if hashlib.sha256(contents).hexdigest() != SHA256:
        raise ValueError("the pretrained weights do not match their checksum")
    _held = contents


def is_here() -> bool:
    for folder in folders():
        if not _held:
            with suppress(OSError, ValueError):
                hold((folder / NAME).read_bytes())
    return bool(_held)


def contents() -> bytes:
    if not is_here():
        raise LabError(ABSENT)
    return _held
