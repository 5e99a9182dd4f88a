"""The table of runs, with what can be done to them."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMessageBox, QWidget

from labapp.background import report_progress
from labapp.engine.optimizers import RULES
from labapp.files import write_csv
from labapp.project.experiments.recording import dataset_of, record, restored
from labapp.project.experiments.run_table import runs_csv
from labapp.project.experiments.runs import WITH_WEIGHTS, Run
from labapp.project.experiments.scratch import trained_from_scratch
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save_csv
from labapp.ui.pages.compare.table import RunGrid
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.state.run_keeper import DeleteRuns
from labapp.ui.widgets.parts import Line, Panel, button, column, label, message_box, row, tip

HELP = {
    "Restore": "Bring back this run's network, settings, data and weights. Undo takes it back.",
    "Pin": f"Only pinned runs and the latest {WITH_WEIGHTS} keep their weights.",
    "Rename": "Give this run a name (F2).",
    "Delete": "Undo brings it back.",
}


def save_csv(parent: QWidget, document: Document, name: str, text: Callable[[], str]) -> None:
    if path := ask_where_to_save_csv(parent, "Save results", name, document):
        with explaining_errors(parent):
            run_with_progress(
                f"Saving {path.name}…", lambda: write_csv(path, text()), can_cancel=False
            )
            document.noticed.emit(f"Saved {path.name}.", False)


class RunPanel(Panel):
    compared = Signal(list)  # the ids of runs that should be seen side by side

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.grid = RunGrid(document)
        self.note = Line("muted")
        actions = (self._restore, self._pin, self.grid.rename, self._delete)
        self.buttons = {
            text: button(text, action, "small") for text, action in zip(HELP, actions, strict=True)
        }
        self.save = button("Save as CSV…", self._save, "small", "Every run, with all its settings.")
        parts = label("Runs", "heading"), self.note, *self.buttons.values(), self.save
        self.hold(column(row(*parts, gap=6, grow=self.note), self.grid, gap=4, grow=self.grid))
        for key in ("Delete", "Backspace"):  # a Mac's delete key is Backspace
            shortcut = QShortcut(QKeySequence(key), self.grid, self._delete)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.grid.changed.connect(self._follow_choice)

    def _follow_choice(self) -> None:
        cells = self.grid.cells
        chosen, runs, latest = self.grid.chosen(), cells.table.runs, cells.reference
        for text, each in self.buttons.items():
            can = len(chosen) == 1 or (bool(chosen) and text in ("Pin", "Delete"))
            each.setEnabled(can)
            each.setToolTip(tip(HELP[text] if can else "Choose one run in the table first."))
        are_pinned = bool(chosen) and all(run.facts.pinned for run in chosen)
        self.buttons["Pin"].setText("Unpin" if are_pinned else "Pin")
        self.save.setEnabled(bool(runs))
        if latest and any(run.why_not_comparable(latest) for run in runs):
            self.note.setText(f"Amber scores cannot be compared with {latest.title}'s.")
        elif len(runs) > 1:
            self.note.setText("Only the settings that differ are shown.")
        else:
            self.note.setText("Change one thing, Reset and train again." if runs else "None yet.")

    def _pin(self) -> None:
        chosen = self.grid.chosen()
        pinned = not all(run.facts.pinned for run in chosen)
        for run in chosen:
            self.document.runs.change(run.facts.id, pinned=pinned)

    def _delete(self) -> None:
        if ids := [run.facts.id for run in self.grid.chosen()]:
            self.document.run_ending.emit()
            self.document.history.push(DeleteRuns(self.document.runs, ids))
            self.document.noticed.emit("Deleted. Undo brings it back.", False)

    def _save(self) -> None:
        log = self.document.runs.log
        save_csv(self, self.document, "runs", lambda: runs_csv(log.scored().runs))

    def _restore(self) -> None:
        document, keeper, (run,) = self.document, self.document.runs, self.grid.chosen()
        document.run_ending.emit()
        run, open_work = keeper.log.find(run.facts.id) or run, document.work
        with explaining_errors(self):
            dataset = run_with_progress("Preparing the data…", lambda: dataset_of(run, open_work))
            if not (run.weights or self._may_train_again(run)):
                return
            work = run_with_progress(
                f"Restoring {run.title}…", lambda: restored(run, dataset, report_progress)
            )
            if not document.replace(f"Restore {run.title}", work):
                return
            keeper.take(keeper.log.with_latest(run if run.weights else record(work)))
            keeper.keep(work)
            afresh = run.weights and RULES[work.project.training.optimizer].remembers
            note = " If you train on, the optimizer starts afresh." if afresh else ""
            document.noticed.emit(f"Restored {run.title}. Undo takes that back.{note}", False)

    def train_from_scratch(self) -> None:
        """Adds a record. The student's network and its weights stay as they are."""
        document, keeper = self.document, self.document.runs
        document.run_ending.emit()
        work = document.work
        with explaining_errors(self):
            run = run_with_progress("Training from scratch…", lambda: trained_from_scratch(work))
            keeper.take(keeper.log.with_latest(run))
            self.compared.emit([work.run_id, run.facts.id])
            own = "Yours is unchanged." if keeper.log.find(work.run_id) else "Now train yours."
            document.tell(f"A small network has learned the same pictures from scratch. {own}")

    def _may_train_again(self, run: Run) -> bool:
        detail = (
            "The same seed and settings give the same result."
            if run.facts.edited_at is None
            else "What you changed by hand is not repeated, so the result will be a new run."
        )
        box = message_box(self, f"{run.title} no longer has its weights. Train it again?", detail)
        answers = QMessageBox.StandardButton
        box.setStandardButtons(answers.Yes | answers.Cancel)
        box.button(answers.Yes).setText("&Train it again")
        return box.exec() == answers.Yes
