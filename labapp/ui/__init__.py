"""The window. No other package imports Qt."""

import ctypes
import sys
from contextlib import suppress

SYSTEM_FOLDER_ONLY = 0x800

if sys.platform == "win32":
    # Qt needs Windows's own ICU. Anaconda has another by the same name, which would be found first.
    with suppress(OSError):  # Qt then says what it lacks
        ctypes.WinDLL("icuuc.dll", winmode=SYSTEM_FOLDER_ONLY)
