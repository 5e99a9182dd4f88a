"""Trains every value of a sweep with every seed. The held-out rows take no part."""

import math
from dataclasses import replace

from labapp.background import pause_point
from labapp.data.dataset import Dataset
from labapp.data.kinds import fit_dataset
from labapp.data.split import SplitChoice, split_rows
from labapp.errors import LabError
from labapp.project.experiments.sweeps import Sweep, Trial
from labapp.project.experiments.variables import Value, Variable
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate
from labapp.training.worker import in_bursts

DIVERGED = "Training diverged."


def plan_sweep(work: Work, variable: Variable, values: tuple[Value, ...], seeds: int) -> Sweep:
    dataset = work.dataset
    return Sweep(
        project=work.keeping_sealed(work.project),
        variable=variable,
        values=values,
        seeds=seeds,
        data_name=dataset.name,
        metric_key=work.task.metric.key,
    )


class SweepWorker:
    """Seed by seed, so that a sweep which is cut short has tried every value about as often."""

    def __init__(self, sweep: Sweep, dataset: Dataset) -> None:
        self.sweep = sweep  # replaced whole after each trial
        self.progress = 0.0
        self._source = dataset.source
        self._dataset: tuple[SplitChoice, Dataset] | None = None
        self._whole: tuple[SplitChoice, Dataset] | None = None

    def run(self) -> None:
        sweep = self.sweep
        for count in range(sweep.seeds):
            for place in range(len(sweep.values)):
                pause_point()
                trial = self._try(place, (sweep.project.seed + count) % 2**32)
                self.sweep = sweep = sweep.model_copy(update={"trials": (*sweep.trials, trial)})

    def _try(self, place: int, seed: int) -> Trial:
        sweep, trial = self.sweep, Trial(place=place, seed=seed)
        try:
            project = sweep.variable.applied(sweep.project, sweep.values[place])
            dataset = self._dataset_for(project.data.split)
            work = Work(project.changed(seed=seed), dataset).reset()
            trainer = work.trainer()
            for _ in in_bursts(trainer):
                done = len(sweep.trials) + trainer.progress / project.training.epochs
                self.progress = done / sweep.planned
        except (LabError, MemoryError) as error:
            return trial.changed(failure=str(error) or "There was not enough memory.")
        result = evaluate(trainer.network, work.task, dataset.split.validation)
        if trainer.ending == "diverged" or not math.isfinite(result.loss):
            return trial.changed(failure=DIVERGED)
        if not abs(result.score) < 1e30:
            return trial.changed(failure="The validation rows give no score.")
        return trial.changed(score=result.score, loss=result.loss, rows=len(result.rows))

    def _dataset_for(self, choice: SplitChoice) -> Dataset:
        """The validation rows are set aside first, so they stay the same as training rows vary."""
        if self._dataset and self._dataset[0] == choice:
            return self._dataset[1]
        project, every_row = self.sweep.project, choice.changed(training_rows=None)
        if not self._whole or self._whole[0] != every_row:
            data = project.data.changed(split=every_row)
            self._whole = every_row, fit_dataset(self._source, data, project.seed, validation=True)
        whole = self._whole[1]
        if not len(whole.split.validation):
            raise LabError("There are too few rows to set some aside for validation.")
        fewer = SplitChoice(held_out=0, training_rows=choice.training_rows, seed=choice.seed)
        train = split_rows(whole.split.train, fewer, project.seed, False, whole.strata).train
        split = replace(whole.split, train=train, held_out=train[:0])
        self._dataset = choice, type(whole)(whole.source, whole.choice, split, whole.encoder)
        return self._dataset[1]
