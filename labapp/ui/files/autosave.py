"""Keeps a copy of a window's unsaved work on the disk, for after a crash."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from labapp.project.work import Work
from labapp.throttle import Throttle
from labapp.ui.files.drafts import Draft, Drafts, Unsaved
from labapp.ui.files.file_commands import why_not_saved
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, run_with_progress
from labapp.ui.state.preparing import prepare

SECONDS, MOST_SECONDS = 10, 120
SHARE = 0.02  # the most time to spend on autosaving, so a large project is written less often


class Autosave(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.is_kept_elsewhere: Callable[[], bool] = lambda: False  # as the lesson editor's is
        self._drafts = Drafts()
        self._asked: dict[str, object] | None = {}  # what is, or will soon be, on the disk
        self._recovered: list[Draft] = []  # kept until this window has written its own copy
        self._has_warned = False
        self.watcher = Watcher(self)
        self._throttle = Throttle(share=SHARE, most=MOST_SECONDS)
        self.timer = QTimer(self, interval=1000 * SECONDS)
        self.timer.timeout.connect(self.write)
        document.edited.connect(self._drop_if_saved)

    def write(self) -> None:
        if not self.timer.isActive():
            return
        wanted = self._unsaved()
        states = {part: unsaved.state for part, unsaved in wanted.items()}
        if states != self._asked:
            self._asked = states
            recovered = [*self._recovered]
            self._throttle.begin()
            self.watcher.ask(lambda: self._match(wanted, recovered), self._report)

    def take_over(self, draft: Draft, unsaved: Unsaved) -> None:
        """Opens recovered work."""
        prepare(unsaved.work, can_cancel=False)
        if unsaved.path:
            self.document.fingerprints[unsaved.path] = unsaved.fingerprint
        self.document.open(unsaved.work, unsaved.path, is_unsaved=True)
        self._recovered.append(draft)
        self._asked = None
        self.write()

    def close(self) -> None:
        """The work is saved, or the student has chosen to lose it."""
        if self.timer.isActive():
            self.timer.stop()
            run_with_progress("Closing…", self._drafts.close, can_cancel=False)
            self._delete([*self._recovered])

    def _delete(self, recovered: list[Draft]) -> None:
        for draft in recovered:
            draft.delete()
        self._recovered = [draft for draft in self._recovered if draft not in recovered]

    def _unsaved(self) -> dict[str, Unsaved]:
        document, wanted = self.document, {}
        if document.set_aside:
            work, path, is_unsaved = document.set_aside
            if is_unsaved:
                wanted["set aside"] = self._with_file(work, path)
        if document.is_modified and not self.is_kept_elsewhere():
            wanted["open"] = self._with_file(document.whole_work(), document.path)
        return wanted

    def _with_file(self, work: Work, path: Path | None) -> Unsaved:
        return Unsaved(work, path, self.document.fingerprints.get(path) if path else None)

    def _drop_if_saved(self) -> None:
        if not self.document.is_modified:
            self.write()

    def _match(self, wanted: dict[str, Unsaved], recovered: list[Draft]) -> str:
        """Runs in the background. Returns what went wrong, if anything did."""
        try:
            self._drafts.match(wanted)
            self._delete(recovered)
        except Exception as error:
            return why_not_saved(error)
        return ""

    def _report(self, failure: str) -> None:
        self._throttle.end()
        self.timer.setInterval(max(1000 * SECONDS, self._throttle.milliseconds_left))
        if failure:
            self._asked = None
            if not self._has_warned:
                self.document.warn(f"Autosave failed, so save often. {failure}")
        self._has_warned = bool(failure)
