"""Finds the files that ship with the lab."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def shipped(folder: str, *names: str) -> Path:
    """A wheel holds `resources` and `sample_data` inside the package; a checkout, beside it."""
    root = PACKAGE if (PACKAGE / folder).is_dir() else PACKAGE.parent
    return root.joinpath(folder, *names)
