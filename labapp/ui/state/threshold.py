"""The threshold between two classes, as the student moves it. A drag is one edit, at its end."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from labapp.errors import LabError
from labapp.project.experiments.recording import record
from labapp.tasks import Task
from labapp.tasks.base import ThresholdSource
from labapp.ui.state.document import Document


class Threshold(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._dragged: float | None = None
        self._announced = self.task.policy
        document.edited.connect(self._follow_edit)

    @property
    def task(self) -> Task:
        """The open work's task, with the threshold that is under the mouse during a drag."""
        task = self._document.work.task
        if self._dragged is None:
            return task
        return task.with_policy(threshold=self._dragged, threshold_source="held_out")

    @property
    def value(self) -> float:
        return self.task.policy.threshold

    def drag_to(self, value: float | None) -> None:
        """None gives up the drag."""
        self._dragged = value
        self._announce()

    def drop(self) -> None:
        value, self._dragged = self._dragged, None
        if value is not None:
            self.set(value)

    def set(
        self, value: object, source: ThresholdSource = "held_out", merging: object = None
    ) -> None:
        document = self._document
        try:
            project = document.project.changed(threshold=value, threshold_source=source)
        except LabError as error:
            document.warn(str(error))
        else:
            if project.threshold != document.project.threshold or (
                source == "validation" and project != document.project
            ):
                work = replace(document.work, project=project)
                document.replace("Move the threshold", work, keeps_run=True, merging=merging)
        self._announce()

    def _announce(self) -> None:
        if (policy := self.task.policy) != self._announced:
            self._announced = policy
            self.changed.emit()

    def _follow_edit(self) -> None:
        """The run's record follows too, so that Compare agrees with the Test page."""
        work, keeper = self._document.work, self._document.runs
        run = keeper.log.find(work.run_id)
        if run and work.newest and run.facts.project.threshold != work.project.threshold:
            keeper.take(keeper.log.with_latest(record(work)))
            keeper.keep(work)
        self._announce()
