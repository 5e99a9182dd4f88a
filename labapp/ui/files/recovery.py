"""Offers the work that a crash left behind. Only a confirmed Delete throws any of it away."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from labapp.errors import LabError
from labapp.project import lab_file
from labapp.project.work import Work
from labapp.ui.files.autosave import Autosave
from labapp.ui.files.drafts import Draft, Unsaved, abandoned_drafts
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.files.file_dialogs import Answer, ask_which
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import message_box

WHERE = "File ▸ Recover unsaved work"


def offer_recovery(
    window: QWidget, files: FileCommands, autosave: Autosave, was_asked_for: bool
) -> None:
    waiting = abandoned_drafts()
    if was_asked_for and not waiting:
        files.document.tell("There is no unsaved work to recover.")
    while waiting:
        draft = waiting.pop(0)
        answer = _ask(window, draft, len(waiting))
        if answer == Answer.Open and _recover(window, files, autosave, draft):
            break
        if answer == Answer.Discard:
            draft.delete()
        draft.release()
    for draft in waiting:
        draft.release()


def _ask(window: QWidget, draft: Draft, more: int) -> int:
    title = draft.about().title
    detail = f"Layer Lab did not close properly. It kept a copy on {draft.time:%d %B at %H:%M}."
    if more:
        detail += f"\n\nOther unsaved projects: {more}. They stay under {WHERE}."
    choices = {Answer.Open: "&Recover", Answer.Discard: "&Delete…", Answer.Cancel: "&Not now"}
    while (answer := ask_which(window, f"Recover “{title}”?", detail, choices)) == Answer.Discard:
        question = f"Delete the unsaved work on “{title}”?"
        sure = {Answer.Cancel: "&Keep it", Answer.Discard: "&Delete"}
        if ask_which(window, question, "This cannot be undone.", sure) == Answer.Discard:
            break
    return answer


def _recover(window: QWidget, files: FileCommands, autosave: Autosave, draft: Draft) -> bool:
    title, path, fingerprint = draft.about()
    try:
        work, notice = run_with_progress("Recovering…", partial(_read, draft), can_cancel=False)
    except LabError as error:
        text = f"The autosaved copy of “{title}” could not be recovered."
        message_box(window, text, f"{error}\n\nIt is in {draft.folder}").exec()
        return False
    if not files.may_discard():
        return False
    autosave.take_over(draft, Unsaved(work, path, fingerprint))
    if notice:
        message_box(window, notice).exec()
    files.document.tell(f"Recovered “{title}”. It is not saved yet.")
    return True


def _read(draft: Draft) -> tuple[Work, str]:
    with suppress(LabError):
        return draft.read(), ""
    return lab_file.load(draft.first), "The latest autosave is damaged, so this is an earlier one."
