"""Tells whether a project's file is still the one that was opened or saved."""

import zipfile
import zlib
from pathlib import Path


def fingerprint(path: Path) -> str:
    """From the checksums in the zip's index, which is quick to read however large the file is.

    The file's date would not do: copying changes it, and a USB stick keeps it only to 2 seconds.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            index = [(each.filename, each.CRC, each.file_size) for each in archive.infolist()]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return "unreadable"
    return f"{zlib.crc32(ascii(index).encode()):08x}"
