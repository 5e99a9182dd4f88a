"""Shows an error when the lab was started from a menu, and so has no terminal to print it in.

Qt may be the very thing that failed, so this uses the system's own message box.
"""

import ctypes
import platform
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from labapp import __version__
from labapp.errors import LabError

TITLE = "Layer Lab could not start"
ERROR_ICON, IN_FRONT = 0x10, 0x10000  # flags of Windows's MessageBoxW
MAC_ALERT = "on run argv\ndisplay alert (item 1 of argv) message (item 2 of argv)\nend run"


def has_no_terminal() -> bool:
    if sys.stderr is None:  # pythonw.exe
        return True
    return Path(sys.argv[0]).stem == "layer-lab" and not sys.stderr.isatty()


def show_failure(error: Exception) -> None:
    lines = [str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"]
    if isinstance(error, ImportError):
        lines.append("A part of the lab is missing or damaged. Install the lab again.")
    with suppress(ImportError, OSError):
        lines.append(f"The details are in {_write_log(error)}")
    _show_box("\n\n".join(lines))


def _write_log(error: Exception) -> Path:
    from platformdirs import user_data_path  # it too may be what is missing

    folder = user_data_path("Layer Lab", appauthor=False) / "Layer Lab" / "logs"  # as Qt names it
    folder.mkdir(parents=True, exist_ok=True)
    heading = f"Layer Lab {__version__}, Python {platform.python_version()}, {sys.platform}"
    lines = [time.strftime("%Y-%m-%d %H:%M:%S "), heading, "\n", *traceback.format_exception(error)]
    path = folder / "start-up.log"
    path.write_text("".join(lines), "utf-8", "backslashreplace")
    return path


def _show_box(text: str) -> None:
    """Linux has no box that every desktop provides, so there the log has to do."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, TITLE, ERROR_ICON | IN_FRONT)
    elif sys.platform == "darwin":
        subprocess.call(["/usr/bin/osascript", "-e", MAC_ALERT, TITLE, text])
