"""Checks to offer a teacher, from what changed in a step."""

from typing import NamedTuple

from labapp.project.work import Work
from labapp.teaching.lessons.settings import named_settings
from labapp.teaching.lessons.subjects import Subject, subjects

__all__ = ["Offer", "Subject", "offered_checks", "subjects"]


class Offer(NamedTuple):
    subject: Subject  # with the verbs and values to choose from
    verb: str
    value: str
    is_ticked: bool = False

    @property
    def sentence(self) -> str:
        return f"{self.subject.words} {self.verb} {self.value}"


def offered_checks(before: Work, after: Work) -> list[Offer]:
    """It scores networks, and may train some: ask in a job."""
    old, new = named_settings(before), named_settings(after)
    return [
        Offer(subject, "is", new[words].text, True)
        for subject in subjects(after)
        if (words := subject.words) in old and old[words].text != new[words].text
    ]
