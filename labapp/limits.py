"""Sizes past which the lab refuses at once, rather than freeze the computer."""

import zipfile
from functools import cache

import psutil

from labapp.errors import LabError

FILE_BYTES = 10**9
UNPACKED_BYTES = 2 * 10**9
COLUMNS = 10_000
CLASSES = 1_000
PICTURE_PIXELS = 60_000_000
PICTURE_FILES = 1_000_000
PRETRAINED_PICTURES = 50_000
BASIS_OUTPUTS = 5_000
PARAMETERS = 50_000_000
# Only these can be unpacked a little at a time, and so stopped at a limit.
GRADUAL_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@cache
def memory_allowance() -> int:
    return int(psutil.virtual_memory().total) // 2


def require_file_size(name: str, size: int, advice: str) -> None:
    if size >= FILE_BYTES:
        raise LabError(
            f"{name} is {size / 1e9:.1f} GB, and the limit for a data file is "
            f"{FILE_BYTES / 1e9:g} GB. {advice}"
        )


def require_memory(size: int, what: str, advice: str) -> None:
    """Call this before allocating `size` bytes."""
    if size > memory_allowance():
        raise LabError(
            f"{what} needs about {size / 1e9:,.1f} GB, and the limit is half of this computer's "
            f"memory ({memory_allowance() / 1e9:,.1f} GB). {advice}"
        )
