"""Where the lab keeps files of its own, such as autosaves and the log."""

import os
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from labapp.errors import LabError


def own_folders(name: str) -> list[Path]:
    """One in the user's data folder, and a temporary one for computers that lock the first."""
    place, kinds = QStandardPaths.writableLocation, QStandardPaths.StandardLocation
    data, temporary = place(kinds.AppLocalDataLocation), place(kinds.TempLocation)
    user = zlib.crc32(os.fsencode(place(kinds.HomeLocation)))
    folders = [Path(data, name), Path(temporary, f"layer-lab-{user:08x}-{name}")]
    return [folder for folder in folders if not _is_someone_elses(folder)]


def _is_someone_elses(folder: Path) -> bool:
    with suppress(OSError):
        return hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid()
    return False


def writable_folder(name: str) -> Path:
    for folder in own_folders(name):
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            probe = folder / f".{uuid.uuid4().hex}"  # on Windows, tempfile would retry for hours
            probe.touch()
            probe.unlink()
            return folder
    raise LabError("Layer Lab has no folder that it may write to.")
