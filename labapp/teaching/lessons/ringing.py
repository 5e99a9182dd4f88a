"""Which controls a step's actions use, so that the lesson can ring them."""

import re

from labapp.errors import LabError
from labapp.project.work import Work
from labapp.teaching.lessons.settings import find_setting

BUTTONS = {"train": "Train", "reset": "Reset"}


def controls_used(actions: list[str], work: Work, page: str | None) -> tuple[str, ...]:
    found = (_control(sentence, work, page) for sentence in actions)
    return tuple(dict.fromkeys(filter(None, found)))


def _control(sentence: str, work: Work, page: str | None) -> str | None:
    if match := re.fullmatch(r"set (.+?) to .+", sentence):
        try:
            return match[1] if find_setting(work, match[1]) else None
        except LabError:
            return None
    if match := re.fullmatch(r"add (.+?)(?: (?:after|before) .+)?", sentence):
        return f"{match[1]} in the palette"
    if sentence.startswith("use template"):
        return "Templates"
    if sentence.startswith("choose row") and page == "Data":
        return "Table"
    return BUTTONS.get(sentence.partition(" ")[0])
