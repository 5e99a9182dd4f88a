"""Where the lab keeps files of its own, such as autosaves and the log."""

import os
import shutil
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

from PySide6.QtCore import QLockFile, QStandardPaths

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


class LockedFolder:
    """A folder of unsaved work. Only the window that has claimed it writes in it."""

    kept_in: ClassVar[str]  # the name of the lab's own folder for these

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # the lock holds for as long as its process lives

    @classmethod
    def new(cls) -> Self:
        new = cls(writable_folder(cls.kept_in) / uuid.uuid4().hex)
        if not new.claim():
            raise LabError(f"Nothing more can be written to {new.folder.parent}.")
        return new

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.unlock()
