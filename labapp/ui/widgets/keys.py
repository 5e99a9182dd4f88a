"""The names of keys as this computer's keyboard has them."""

import re

from PySide6.QtGui import QKeySequence

# Ctrl-C, with a hyphen, is the terminal's key, which is the same everywhere.
_MODIFIERS = re.compile(r"\b(?:(?:Ctrl|Shift|Alt)\+)+|\bCtrl\b(?!-)")


def platform_form(keys: str) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def with_native_keys(text: str) -> str:
    """On macOS, "Ctrl+S" becomes "⌘S". It is for the lab's own words, never for a user's."""

    def native(found: re.Match[str]) -> str:
        held = platform_form(f"{found[0].removesuffix('+')}+A").removesuffix("A")
        return held if found[0].endswith("+") else held.removesuffix("+")

    return _MODIFIERS.sub(native, text)
