"""Vary one thing: the form, the progress, and what the results come to."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QGridLayout

from labapp.background import Cancelled
from labapp.data.split import Fold
from labapp.errors import LabError
from labapp.parallel import Progress
from labapp.project.experiments.duration import WORTH_SAYING, forecast, run_seconds
from labapp.project.experiments.folding import fold_split
from labapp.project.experiments.sweeping import SweepWorker, plan_sweep, usual_folds
from labapp.project.experiments.sweeps import Sweep
from labapp.project.experiments.variables import Variable, variables
from labapp.training.trainer import require_trainable
from labapp.ui.pages.compare.base import JobBar
from labapp.ui.pages.compare.run_panel import save_csv
from labapp.ui.pages.compare.spread import SpreadView
from labapp.ui.state.document import Document
from labapp.ui.state.jobs import Watcher, drawing_first, run_with_progress
from labapp.ui.widgets.form import Choice, text_field
from labapp.ui.widgets.parts import STRETCH, Line, Message, Panel, button, column, label, row, tip
from labapp.words import counted

SEEDS = (1, 2, 3, 5, 10, 20)
FOLDS = {1: "No folds"} | {count: f"{count} folds" for count in (3, 4, 5, 10)}
QUICK_WORK = 2e10  # multiplications in a run; slower runs get fewer seeds at first
TICK_MS = 50


class Sweeper(QObject):
    """Starts and stops a sweep's job, and brings each finished run into the project's record."""

    started = Signal()
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.worker: SweepWorker | None = None
        self._kept: Sweep | None = None
        self._watcher = Watcher(self, TICK_MS)
        self._watcher.ticked.connect(self._tick)
        self._watcher.ended.connect(self._finish)
        document.closing.connect(self.cancel)

    def start(self, sweep: Sweep, progress: Progress) -> None:
        self.cancel()
        self._kept, self.worker = None, SweepWorker(sweep, self.document.work)
        self.started.emit()
        self._watcher.ask(partial(self.worker.run, progress), wait=0)
        self.changed.emit()

    def cancel(self) -> None:
        self._watcher.stop()
        self._finish()

    def _tick(self) -> None:
        assert self.worker is not None
        with drawing_first():
            self._collect(self.worker)

    def _collect(self, worker: SweepWorker) -> None:
        sweep, keeper = worker.sweep, self.document.runs
        if sweep.trials and sweep is not self._kept:
            earlier, self._kept = self._kept, sweep
            keeper.take(keeper.log.with_sweep(sweep, instead_of=earlier))
        self.changed.emit()

    def _finish(self) -> None:
        if worker := self.worker:
            self.worker = None
            self._collect(worker)


class VaryPanel(Panel):
    def __init__(self, document: Document, view: SpreadView) -> None:
        super().__init__()
        self.document, self._view = document, view
        self.sweeper = Sweeper(document)
        self.setting = Choice("Setting")
        self.values = text_field("Values")
        self.values.setToolTip(tip("Put spaces or semicolons between the values."))
        self.seeds = Choice("Seeds", [(count, counted(count, "seed")) for count in SEEDS], width=84)
        self.folds = Choice("Folds", FOLDS.items(), width=84)
        self.folds.setToolTip(tip("Small data needs folds. One validation slice is quicker."))
        self.start = button("Start", self._start, "primary")
        self.cancel = button("Cancel", self.sweeper.cancel, help="Finished runs are kept.")
        self.count = Line("muted")
        self.bar = JobBar()
        self.error = Message("error")
        grid = QGridLayout()
        grid.setVerticalSpacing(5)
        last = row(self.seeds, self.folds, STRETCH, self.start, self.cancel, gap=4)
        for place, text in enumerate(("Setting", "Values", "Repeat")):
            grid.addWidget(label(text), place, 0)
        grid.addWidget(self.setting, 0, 1)
        grid.addWidget(self.values, 1, 1)
        grid.addLayout(last, 2, 1)
        heading = label("Vary one thing", "heading")
        self.hold(column(heading, self.count, grid, self.bar, self.error, STRETCH, gap=5))
        self._basis: object = None
        self._repeats_for: object = None
        self._suggested = self._wait = ""
        self.setting.chosen.connect(self._suggest)
        self.values.returnPressed.connect(self._start)
        self.sweeper.changed.connect(self._show_progress)
        for changed in (self.values.textChanged, self.seeds.chosen, self.folds.chosen):
            changed.connect(self._forecast)
        self._show_progress()

    @property
    def variable(self) -> Variable:
        variable: Variable = self.setting.value
        return variable

    def sync(self) -> None:
        work = self.document.work
        if work.project is self._basis:
            return
        self._basis, before = work.project, self.variable if self.setting.options else None
        offered = variables(work.project, work.analysis)
        self.setting.offer((each, each.title) for each in offered)
        self.setting.show_value(before if before in offered else offered[0])
        is_slow = run_seconds(work) > WORTH_SAYING
        if (work.dataset.name, is_slow) != self._repeats_for:
            self._repeats_for, examples = (
                (work.dataset.name, is_slow),
                len(work.dataset.split.train),
            )
            effort = work.analysis.work * examples * work.project.training.epochs
            folds = 1 if is_slow else usual_folds(work)
            runs = 1 if is_slow else (10 if folds > 1 else 5) if effort < QUICK_WORK else 3
            self.folds.show_value(folds)
            self.seeds.show_value(
                max(seeds for seeds in SEEDS if seeds == 1 or seeds * folds <= runs)
            )
        if before not in offered or self.values.text() == self._suggested:
            self._suggest()
        self._forecast()

    def _forecast(self) -> None:
        work, self._wait = self.document.work, ""
        with suppress(LabError):  # Start says what is wrong with the values
            values = self.variable.parse(work.project, self.values.text())
            runs = [run_seconds(work, self.variable.applied(work.project, v)) for v in values]
            self._wait = forecast(runs * self.seeds.value * self.folds.value)
        self._show_progress()

    def _suggest(self) -> None:
        project, split = self.document.project, self.document.work.dataset.split
        values = self.variable.suggested(project, len(split.train) + len(split.unused))
        self._suggested = "; ".join(self.variable.text(project, value) for value in values)
        self.values.setText(self._suggested)
        self.values.setCursorPosition(0)
        self.error.hide()

    def _start(self) -> None:
        work, variable = self.document.work, self.variable
        if self.sweeper.worker:
            return
        try:
            values = variable.parse(work.project, self.values.text())
            require_trainable(work.analysis.plan(), work.dataset, work.project.training)
            if (folds := self.folds.value) > 1:  # refuses too many, before any run
                check = partial(fold_split, work.dataset.source, work.project, Fold(0, folds, True))
                run_with_progress("Preparing the folds…", check)
        except (LabError, Cancelled) as error:
            self.error.setText(str(error))
            return
        self.error.hide()
        self.values.setText("; ".join(variable.text(work.project, value) for value in values))
        self._suggested, self._view.earlier = "", None
        sweep = plan_sweep(work, variable, values, self.seeds.value, folds)
        self.sweeper.start(sweep, self.bar.note)

    def _show_progress(self) -> None:
        worker = self.sweeper.worker
        self.start.setVisible(worker is None)
        self.cancel.setVisible(worker is not None)
        self.bar.show_while(worker is not None)
        done = worker and f"{len(worker.sweep.trials)} of {worker.sweep.planned} runs done"
        if done and (left := self.bar.time_left()):
            done = f"{done}. {left}"
        self.count.setText(
            done or self._wait or "One run can be lucky, so each value gets several."
        )


class Conclusion(Panel):
    def __init__(self, document: Document, view: SpreadView) -> None:
        super().__init__()
        self.document, self._view = document, view
        self.text = label(wrap=True)
        self.method = label(style="muted", wrap=True)
        self.use = button("", self._use_best, "small")
        self.save = button("Save as CSV…", self._save, "small")
        self.hold(column(self.text, self.method, row(self.use, STRETCH, self.save), gap=6))
        view.noted.connect(self.sync)
        self.hide()

    def sync(self) -> None:
        sweep = self._view.sweep
        self.setVisible(sweep is not None and self._view.isVisible())
        if sweep:
            self.text.setText(sweep.conclusion())
            where = f"in {sweep.folds} folds" if sweep.folds > 1 else "set aside for validation"
            self.method.setText(
                "Dots are runs; lines are the mean ± one standard deviation. Scored on "
                f"{counted(sweep.validation_rows, 'answer')} {where}, never on the held-out rows."
            )
            best = sweep.best()
            self.use.setVisible(best is not None)
            self.use.setText(f"Use {best.text}" if best else "")

    def _use_best(self) -> None:
        sweep, document = self._view.sweep, self.document
        if not (sweep and (best := sweep.best())):
            return
        title = sweep.variable.title
        try:
            project = sweep.variable.applied(document.project, best.value)
        except LabError as error:
            document.noticed.emit(str(error), True)
            return
        work = document.work
        # The sweep trained from fresh weights, so that is what the value is best for.
        if document.rework(f"Use {best.text}", lambda: work.edited(project).reset()):
            document.noticed.emit(f"{title} is now {best.text}. Press Train to try it.", False)

    def _save(self) -> None:
        if sweep := self._view.sweep:
            save_csv(self, self.document, "sweep", sweep.csv)
