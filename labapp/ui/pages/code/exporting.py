"""Asks where an export should go, and before it replaces anything."""

from PySide6.QtWidgets import QWidget

from labapp.export import bundle
from labapp.project.work import Work
from labapp.ui.files.file_dialogs import Answer, ask_where_to_save, ask_which
from labapp.ui.state.jobs import run_with_progress

KINDS = {
    bundle.SCRIPT: "Python script",
    bundle.NOTEBOOK: "Jupyter notebook",
    bundle.ONNX: "ONNX model",
}


def export(parent: QWidget, work: Work, to: str, suffix: str, afresh: bool) -> list[str]:
    """The names of the files written: none if the student cancels."""
    name = bundle.usual_stem(work, to)
    path = ask_where_to_save(parent, f"Export {KINDS[suffix]}", name, {suffix: KINDS[suffix]})
    if path is None:
        return []
    message = f"Exporting {path.name}…"
    files = run_with_progress(message, lambda: bundle.bundle(work, to, path, afresh))
    taken = run_with_progress(message, lambda: bundle.would_replace(files))
    if beside := [each.name for each in taken if each != path]:  # the dialog asked about that one
        choices = {Answer.Cancel: "Cancel", Answer.Yes: "&Replace"}
        if ask_which(parent, "Replace these files too?", "\n".join(beside), choices) != Answer.Yes:
            return []
    run_with_progress(message, lambda: bundle.write(files), can_cancel=False)
    return [each.name for each in files]
