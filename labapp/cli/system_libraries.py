"""On Linux, Qt aborts if a system library is missing. This says which one first."""

import ctypes
import os
import sys

from labapp.errors import LabError

# Library: the Debian and Ubuntu package that holds it.
ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
ON_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def require_desktop() -> None:
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or usual) == "xcb"
    needed = ALWAYS | ON_X11 if on_x11 else ALWAYS
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise LabError(
            "The window needs system libraries that are not installed. On Debian or Ubuntu, run: "
            f"sudo apt-get install {' '.join(missing)}"
        )
    if on_x11 and not os.environ.get("DISPLAY"):
        raise LabError("There is no screen to open the window on. `labapp train` needs none.")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
