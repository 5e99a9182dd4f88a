"""Watches the teacher do a step, and writes its Show me, checks, page and ring."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.actions import TRAIN
from labapp.teaching.lessons.checks import check, parts_of
from labapp.teaching.lessons.lesson import Step
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.offers import Offer, offered_checks
from labapp.teaching.lessons.recording import Recording
from labapp.teaching.lessons.ringing import controls_used
from labapp.teaching.lessons.stretches import has_sample
from labapp.ui.pages.stack import PageStack
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, run_with_progress
from labapp.words import plain

SETTLE_MS = 200


class Seen(NamedTuple):
    actions: list[str]
    left_out: list[str]
    offers: list[Offer]
    still_true: list[str]  # of the checks that the step had before


NOTHING = Seen([], [], [], [])


def subject_of(sentence: str) -> str:
    return plain(parts_of(sentence)[0])


def _holds(sentence: str, work: Work) -> bool:
    with suppress(LabError):
        return check(Measures(work), sentence).passed
    return False


class StepRecorder(QObject):
    """It always watches, but changes the step only while `is_recording`."""

    changed = Signal()

    def __init__(
        self,
        document: Document,
        pages: PageStack,
        step: Callable[[], Step],
        write: Callable[[dict[str, object]], None],
    ) -> None:
        super().__init__(document)
        self._document, self._pages, self._step, self._write = document, pages, step, write
        self.is_recording = self.is_behind = False
        self.seen = NOTHING
        self.take: Recording | None = None
        self._watcher = Watcher(self)
        document.changed.connect(self._follow)
        document.runs.changed.connect(self._follow)
        pages.currentChanged.connect(self._note_page)

    def begin(self, records: bool) -> None:
        self._before = self._after = self._document.work_with_example()
        self.take, self.is_recording, self._old = Recording(self._before), records, self._step()
        self._page, self._has_acted, self._experiments = self._pages.page.title, False, 0
        self._decided: set[str] = set()  # subjects whose checks the teacher has chosen
        self._chose: set[str] = set()  # "page" and "point", likewise
        self._apply()

    def stop(self) -> None:
        self._watcher.stop()
        self.take, self.is_recording, self.is_behind, self.seen = None, False, False, NOTHING

    def adopt(self) -> None:
        """What was only being tried out becomes the step."""
        self.is_recording = True
        self.settle()
        self._apply()
        self.changed.emit()

    @property
    def has_other_file(self) -> bool:
        """Whether the teacher has opened or edited data that Show me cannot open."""
        if self.take is None:
            return False
        is_other = self._after.dataset.source is not self._before.dataset.source
        return is_other and not has_sample(self._after)

    def finished_run(self) -> Work | None:
        """The workspace, if Show me would train its way to the very same weights."""
        work, seen = self._after, self.seen
        is_plain = work.checkpoint and len(work.checkpoint.changes) == 1 and not work.is_rewound
        is_recorded = TRAIN in seen.actions and not (seen.left_out or self.is_behind)
        return work if is_recorded and is_plain and work.is_over else None

    def note_decision(self, *sentences: str) -> None:
        self._decided |= set(map(subject_of, sentences))

    def note_choice(self, key: str) -> None:
        self._chose.add(key)

    def _note_page(self) -> None:
        """A step opens on the page where its first action was taken."""
        if self.take and not self._has_acted and not self._document.is_training:
            self._page = self._pages.page.title
            self._apply()

    def _follow(self) -> None:
        document, work = self._document, self._document.work_with_example()
        if self.take is None or document.is_training:
            return
        last, runs = self._after, document.runs.log
        experiments = len(runs.sweeps) + len(runs.cross_validations)
        if (work.project, work.dataset, work.checkpoint) == (
            last.project,
            last.dataset,
            last.checkpoint,
        ) and (work.example is last.example and experiments == self._experiments):
            return
        self.take.follow(replace(work, runs=runs))
        self._experiments = experiments
        self._after, self._has_acted, self.is_behind = work, True, True
        self._watcher.call_later(self._look_soon, SETTLE_MS)
        self.changed.emit()

    def _looking(self) -> Callable[[], tuple[Work, Seen]]:
        take, before, after, old = self.take, self._before, self._after, self._old.check
        assert take is not None

        def look() -> tuple[Work, Seen]:
            still_true = [sentence for sentence in old if _holds(sentence, after)]
            offers = offered_checks(before, after)
            return after, Seen(take.actions, take.left_out, offers, still_true)

        return look

    def _look_soon(self) -> None:
        self._watcher.ask(self._looking(), self._take, failed=self._document.warn)

    def settle(self) -> None:
        if self.is_behind and self.is_recording:
            self._watcher.stop()
            self._take(run_with_progress("Recording the step…", self._looking(), can_cancel=False))

    def _take(self, result: tuple[Work, Seen]) -> None:
        if result[0] is self._after:
            self.seen, self.is_behind = result[1], False
            self._apply()
            self.changed.emit()

    def _apply(self) -> None:
        if not self.is_recording:
            return
        seen, old, step = self.seen, self._old, self._step()
        ticked = [offer.sentence for offer in seen.offers if offer.is_ticked]
        kept = seen.still_true if seen.actions else list(old.check)
        ticked = [each for each in ticked if subject_of(each) not in map(subject_of, kept)]
        checks = [each for each in step.check if subject_of(each) in self._decided]
        checks += [each for each in (*kept, *ticked) if subject_of(each) not in self._decided]
        page = self._page if seen.actions or not old.show else old.page
        point = controls_used(seen.actions, self._after, page) if seen.actions else old.point
        changes = {"page": page, "point": point, "check": tuple(checks)}
        changes["show"] = tuple(seen.actions) or old.show
        self._write({key: value for key, value in changes.items() if key not in self._chose})
