"""Tries the lesson out, then writes the teacher's copy and the students' copy."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.files import require_writable
from labapp.teaching.lessons import SUFFIX
from labapp.teaching.lessons.draft import Draft, copies_at
from labapp.teaching.lessons.lesson import Lesson
from labapp.teaching.lessons.lesson_file import read_lesson, write_lesson
from labapp.teaching.lessons.replay import Fault, faults_for_anyone
from labapp.ui.files.file_dialogs import Answer, ask_where_to_save, ask_which
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.lessons.recent import remember_lesson
from labapp.ui.state.jobs import run_with_progress

MOST_LISTED = 12


def listed(faults: list[Fault]) -> str:
    in_order = sorted(faults, key=lambda fault: -1 if fault[0] is None else fault[0])
    lines = [text if index is None else f"Step {index + 1}: {text}" for index, text in in_order]
    more = [f"And {len(lines) - MOST_LISTED} more."] if len(lines) > MOST_LISTED else []
    return "\n\n".join(lines[:MOST_LISTED] + more)


def save(window: QWidget, writer: Writer, asks_where: bool = False) -> bool:
    writer.settle()
    writer.stop_trying()
    draft = writer.draft
    trying = partial(faults_for_anyone, draft, writer.replay, writer.other_replay)
    question = "Students may get stuck in this lesson."
    try:
        faults = run_with_progress("Trying the lesson as two students…", trying)
        writer.take_faults(draft, faults)
    except Cancelled:  # a lesson that trains for long can still be saved at once
        faults = [(None, "It was not tried to its end.")]
    choices = {Answer.Cancel: "&Go back to the lesson"}
    if gaps := draft.gaps():
        ask_which(window, "The lesson is not ready to be saved.", listed(gaps + faults), choices)
        return False
    choices[Answer.Save] = "&Save anyway"
    if faults and ask_which(window, question, listed(faults), choices) != Answer.Save:
        return False
    path = writer.path if writer.path and not asks_where else _ask_where(window, draft.script.title)
    if path is None:
        return False
    teachers, students = copies_at(path)
    lesson = run_with_progress(
        "Packing the lesson…", partial(_packed, draft, writer.path, teachers)
    )
    run_with_progress("Saving the lesson…", partial(_write, lesson, path), can_cancel=False)
    for each in (teachers, students):
        remember_lesson(each, lesson.script.title)
    writer.mark_saved(draft, teachers)
    return True


def _packed(draft: Draft, old: Path | None, new: Path) -> Lesson:
    """With both a new title and a new file, it is a new lesson, and the old hand-ins are not its."""
    lesson, titles = draft.lesson(), tuple[str, ...]()
    with suppress(LabError):
        if old and ((saved := read_lesson(old).script).title == lesson.script.title or old == new):
            titles = saved.titles
    earlier = [title for title in titles if title != lesson.script.title]
    return replace(lesson, script=lesson.script.changed(earlier_titles=earlier))


def _write(lesson: Lesson, path: Path) -> None:
    teachers, students = copies_at(path)
    require_writable(students)  # first, so that the two copies never differ
    write_lesson(lesson, teachers)
    write_lesson(replace(lesson, script=lesson.script.for_students()), students)


def _ask_where(window: QWidget, name: str) -> Path | None:
    name = " ".join(re.findall(r'[^\s.<>:"/\\|?*]+', name))[:80] or "Lesson"
    title = "Save the lesson: one copy for you, and one for your students"
    while path := ask_where_to_save(window, title, name, {SUFFIX: "Layer Lab lesson"}):
        # The dialog has asked about the file that was named, but not about these.
        there = [each.name for each in copies_at(path) if each.exists() and each != path]
        choices = {Answer.Cancel: "&Choose another name", Answer.Save: "&Replace"}
        question = f"Replace “{'” and “'.join(there)}”?"
        if not there or ask_which(window, question, "", choices) == Answer.Save:
            break
    return path
