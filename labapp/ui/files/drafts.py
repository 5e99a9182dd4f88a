"""Autosaved copies of unsaved work. Each is a folder, locked by the window that it belongs to."""

import json
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from labapp.files import write_text
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.files.own_folders import LockedFolder, own_folders

FOLDER = "autosave"


class Unsaved(NamedTuple):
    work: Work
    path: Path | None  # where Save would put it
    fingerprint: str | None = None  # of that file, when this work was opened from it or saved

    @property
    def title(self) -> str:
        if self.path:
            return self.path.name
        lesson = self.work.journal.record.lesson
        return f"Lesson: {lesson}" if lesson else f"Untitled ({self.work.dataset.name})"

    @property
    def basis(self) -> object:
        """What a draft writes only once. If this changes, a new draft is needed."""
        data = id(self.work.dataset.source), self.work.project.data.sample
        return *data, self.path, self.fingerprint, self.title

    @property
    def state(self) -> object:
        """Equal for as long as there is nothing new to write."""
        return self.work.version, self.path, self.fingerprint


class About(NamedTuple):
    title: str = "Untitled"
    path: Path | None = None
    fingerprint: str | None = None


def _unscored(work: Work) -> Work:
    """Scoring the open run would slow its training down, and can wait until it is recovered."""
    run = work.runs.find(work.run_id)
    return replace(work, runs=work.runs.with_changed(replace(run, scoring=None))) if run else work


class Draft(LockedFolder):
    """The data and any pretrained weights are written once, in `first.lab`. `latest.zip` has
    everything else, as it is now."""

    kept_in = FOLDER

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.first, self._latest = folder / "first.lab", folder / "latest.zip"
        self._about = folder / "about.json"
        self.written: Unsaved | None = None
        self._has_weights = False

    def delete(self) -> None:
        with suppress(OSError):
            self.first.unlink()  # first, so that a half-deleted draft is never offered
        super().delete()

    def can_take(self, unsaved: Unsaved) -> bool:
        if not self._has_weights and lab_file.holds_weights(unsaved.work):
            return False
        return bool(self.written and self.written.basis == unsaved.basis and self.first.exists())

    def write(self, unsaved: Unsaved) -> None:
        if self.written is None:
            self.folder.mkdir()
            path = unsaved.path and str(unsaved.path.absolute())
            about = {"title": unsaved.title, "path": path, "fingerprint": unsaved.fingerprint}
            write_text(self._about, json.dumps(about))
            self._has_weights = lab_file.holds_weights(unsaved.work)
            lab_file.save(_unscored(unsaved.work), self.first)
        elif unsaved.state != self.written.state:
            lab_file.save(_unscored(unsaved.work), self._latest, with_data=False)
        self.written = unsaved

    def read(self) -> Work:
        if self._latest.exists():
            return lab_file.load(self._latest, data_from=self.first)
        return lab_file.load(self.first)

    def about(self) -> About:
        """If the description is damaged, defaults are used, so the work can still be recovered."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            about = json.loads(self._about.read_bytes())
            path = Path(about["path"]) if about["path"] else None
            return About(str(about["title"]), path, about.get("fingerprint"))
        return About()

    @property
    def time(self) -> datetime:
        newest = self._latest if self._latest.exists() else self.first
        return datetime.fromtimestamp(newest.stat().st_mtime)


def abandoned_drafts() -> list[Draft]:
    """Drafts whose windows are gone, newest first. The caller must release or delete each."""
    drafts = []
    for folder in own_folders(FOLDER):
        with suppress(OSError):
            for name in {path.stem for path in folder.iterdir()}:
                if (draft := Draft(folder / name)).claim():
                    if draft.first.exists():
                        drafts.append(draft)
                    else:
                        draft.delete()
    return sorted(drafts, key=lambda draft: draft.time, reverse=True)


class Drafts:
    """One window's drafts: of the open work, and of work set aside. Any thread may use it."""

    def __init__(self) -> None:
        self._held: dict[str, Draft] = {}
        self._outdated: list[Draft] = []
        self._lock = threading.RLock()
        self._is_closed = False

    def match(self, wanted: dict[str, Unsaved]) -> None:
        """No old copy is deleted until every new one is on the disk."""
        with self._lock:
            if self._is_closed:
                return
            for part, unsaved in wanted.items():
                self._write(part, unsaved)
            self._outdated += [self._held.pop(part) for part in self._held.keys() - wanted.keys()]
            while self._outdated:
                self._outdated.pop().delete()

    def _write(self, part: str, unsaved: Unsaved) -> None:
        old = self._held.get(part)
        if old and old.can_take(unsaved):
            old.write(unsaved)
            return
        new = Draft.new()
        try:
            new.write(unsaved)
        except Exception:
            new.delete()
            raise
        self._held[part] = new
        self._outdated += [old] if old else []

    def close(self) -> None:
        with self._lock:
            self.match({})
            self._is_closed = True
