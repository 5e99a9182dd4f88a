"""The lesson files that were last opened or saved on this computer."""

import json
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSettings

KEY, MOST_RECENT = "recent lessons", 12


def recent_lessons() -> dict[Path, str]:
    """Each file that is still there, with its lesson's title. The latest comes first."""
    with suppress(ValueError, AttributeError, OSError):
        kept = json.loads(str(QSettings().value(KEY, "{}")))
        return {Path(name): str(title) for name, title in kept.items() if Path(name).is_file()}
    return {}


def remember_lesson(path: Path, title: str) -> None:
    path = path.resolve()
    files = [(path, title), *(each for each in recent_lessons().items() if each[0] != path)]
    QSettings().setValue(KEY, json.dumps({str(each): name for each, name in files[:MOST_RECENT]}))


def latest_of_each_lesson() -> dict[str, Path]:
    """By title, since the teacher's copy and the students' copy are one lesson."""
    latest: dict[str, Path] = {}
    for path, title in recent_lessons().items():
        latest.setdefault(title, path)
    return latest
