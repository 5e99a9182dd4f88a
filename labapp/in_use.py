"""Windows refuses to replace a file that another program has open, and says only "Access denied"."""

import os
import sys
import time
from pathlib import Path

from labapp.errors import LabError

WAITS = (0.01, 0.04, 0.15, 0.3)  # seconds; a virus scanner or OneDrive soon lets go
DELETE_ACCESS, SHARING_VIOLATION = 0x10000, 32


def require_closed(path: Path) -> None:
    waits = iter(WAITS)
    while _is_open(path):
        if (seconds := next(waits, None)) is None:
            raise LabError(
                f"{path.name} is open in another program, such as Excel. "
                "Close it there, and try again."
            )
        time.sleep(seconds)


def _is_open(path: Path) -> bool:
    if sys.platform == "win32" and os.path.isfile(path):  # noqa: PTH113 (it never raises)
        import _winapi

        try:  # asks to be the file's only user, and changes nothing
            handle = _winapi.CreateFile(str(path), DELETE_ACCESS, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
        except OSError as error:
            return error.winerror == SHARING_VIOLATION
        _winapi.CloseHandle(handle)
    return False
