"""Copies of lessons that are not yet saved. They outlast closing, quitting and a crash."""

import json
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from labapp.errors import LabError
from labapp.files import replacing, write_text
from labapp.ui.files.own_folders import LockedFolder, own_folders

if TYPE_CHECKING:  # every launch looks for drafts, and lessons are slow to import
    from labapp.teaching.lessons.draft import Draft, Start

FOLDER = "lesson-drafts"
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class KeptDraft(LockedFolder):
    """Any thread may write."""

    kept_in = FOLDER

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._script = folder / "draft.json"
        self._start: tuple[Start, str] | None = None  # what is on the disk, and its file's name
        self._is_closed = False
        self._writing = threading.Lock()

    def release(self) -> None:
        with self._writing:
            super().release()

    def delete(self) -> None:
        with self._writing:
            super().delete()

    def write(self, draft: "Draft", path: Path | None, is_closing: bool = False) -> None:
        """The data is written only when it changes, and the old data goes last."""
        with self._writing:
            if self._is_closed or not self._lock.isLocked():  # a job may arrive late
                return
            with suppress(OSError):  # `replacing` explains a missing folder
                self.folder.mkdir(exist_ok=True)
            if self._start is None or self._start[0] is not draft.start:
                name = f"{uuid.uuid4().hex}.lab"
                with replacing(self.folder / name) as file:
                    file.write(draft.start.project)
                self._start = draft.start, name
            name = self._start[1]
            kept = {"script": draft.script.model_dump(), "start": name, "path": path and str(path)}
            write_text(self._script, json.dumps(kept | {"was_closed": is_closing}))
            self._is_closed = is_closing
            with suppress(OSError):
                for old in set(self.folder.glob("*.lab")) - {self.folder / name}:
                    old.unlink()

    def read(self) -> tuple["Draft", Path | None]:
        """With the teacher's copy that it was last saved as."""
        from labapp.teaching.lessons.draft import Draft

        try:
            kept = json.loads(self._script.read_bytes())
            draft = Draft.from_values(kept["script"], (self.folder / kept["start"]).read_bytes())
            return draft, Path(kept["path"]) if kept["path"] else None
        except DAMAGE as error:
            raise LabError(f"The unsaved lesson in {self.folder} is damaged.") from error

    @property
    def was_left_by_a_crash(self) -> bool:
        with suppress(*DAMAGE):
            return not json.loads(self._script.read_bytes())["was_closed"]
        return False

    @property
    def title(self) -> str:
        with suppress(*DAMAGE):
            if title := json.loads(self._script.read_bytes())["script"]["title"].strip():
                return str(title)
        return "Untitled lesson"


def kept_drafts() -> list[KeptDraft]:
    """Those that no window is writing in, newest first."""
    found = []
    for folder in own_folders(FOLDER):
        with suppress(OSError):
            for script in folder.glob("*/draft.json"):
                if (kept := KeptDraft(script.parent)).claim():
                    kept.release()
                    found.append((script.stat().st_mtime, kept))
    return [kept for _, kept in sorted(found, key=lambda each: -each[0])]
