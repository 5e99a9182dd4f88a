"""What makes a project a hand-in: whose it is, what they wrote, and how a lesson went."""

import unicodedata
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field, NonNegativeInt

from labapp.engine.settings import Settings


class Entry(Settings):
    """One step of a lesson."""

    prediction: NonNegativeInt | None = None  # which choice, counted from 0
    answer: str = ""
    was_shown: bool = False
    is_done: bool = False
    was_unmet: bool = False  # its checks did not hold at some time while the student was there


class SeenStep(Settings):
    """A step as the student got it, so that it is known again if the lesson changes."""

    text: str = ""
    check: tuple[str, ...] = ()
    predict: str = ""
    choices: tuple[str, ...] = ()
    ask: str = ""


class Record(Settings):
    student: str = ""
    aim: str = ""
    notes: str = ""  # the report's discussion
    in_report: dict[str, bool] = Field(default_factory=dict)  # ticks that differ from the usual
    lesson: str = ""  # its title
    step: NonNegativeInt = 0
    entries: dict[NonNegativeInt, Entry] = Field(default_factory=dict)
    seen_steps: tuple[SeenStep, ...] = ()
    start_key: int | None = None  # a checksum of what the lesson started from


@dataclass(frozen=True)
class Journal:
    """It is kept outside the undo steps."""

    record: Record = field(default_factory=Record)
    # The whole project, as a .lab file, at the moment when each step's checks passed.
    evidence: dict[int, bytes] = field(default_factory=dict)

    def changed(self, **changes: Any) -> "Journal":
        return replace(self, record=self.record.changed(**changes))

    def entry(self, step: int) -> Entry:
        return self.record.entries.get(step, Entry())

    def with_entry(self, step: int, **changes: Any) -> "Journal":
        return self.changed(
            entries=self.record.entries | {step: self.entry(step).changed(**changes)}
        )

    def with_evidence(self, step: int, project: bytes) -> "Journal":
        return replace(self, evidence=self.evidence | {step: project})


def identity(student: str) -> str:
    """The name in a form that ignores spacing and capitals."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def seed_of(student: str) -> int:
    """The seed that belongs to this name, or 0 if there is no name."""
    name = identity(student)
    return zlib.crc32(name.encode("utf-8", "replace")) % 99_999 + 1 if name else 0
