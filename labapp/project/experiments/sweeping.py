"""Trains every value of a sweep with every seed and fold. The held-out rows take no part."""

from functools import partial

from labapp.data.split import Fold
from labapp.parallel import Progress
from labapp.project.experiments.folding import FoldRun, fold_tasks, most_folds
from labapp.project.experiments.folds import NETWORK, FoldResult
from labapp.project.experiments.sweeps import Sweep, Trial
from labapp.project.experiments.variables import Value, Variable
from labapp.project.work import Work
from labapp.tasks.next_token import LOSS

SMALL_POOL = 5000  # rows; with fewer, one validation slice is too small to rank values by
USUAL_FOLDS = 5


def usual_folds(work: Work) -> int:
    split = work.dataset.split
    pool = len(split.train) + len(split.validation) + len(split.unused)
    # A language model's row has many answers, so one slice of a text is enough.
    pool *= work.dataset.input_shape[0] if work.task.goal.predicts_next else 1
    return most_folds(work, USUAL_FOLDS) if 0 < pool < SMALL_POOL else 1


def plan_sweep(
    work: Work, variable: Variable, values: tuple[Value, ...], seeds: int, folds: int | None = None
) -> Sweep:
    return Sweep(
        project=work.keeping_sealed(work.project),
        variable=variable,
        values=values,
        seeds=seeds,
        folds=folds or usual_folds(work),
        data_name=work.dataset.name,
        metric_key=work.task.metric.key,
    )


class SweepWorker:
    """Fold by fold, so that a sweep which is cut short has tried every value about as often."""

    def __init__(self, sweep: Sweep, work: Work) -> None:
        self.sweep = sweep  # replaced whole after each trial
        self._work = work

    def run(self, progress: Progress = lambda _: None) -> None:
        sweep = self.sweep
        projects = [sweep.variable.applied(sweep.project, value) for value in sweep.values]
        trials = [
            Trial(place=place, seed=(sweep.project.seed + count) % 2**32, fold=fold)
            for count in range(sweep.seeds)
            for fold in range(sweep.folds)
            for place in range(len(projects))
        ]
        runs = [
            FoldRun(projects[each.place], Fold(each.fold, sweep.folds, chooses=True), each.seed)
            for each in trials
        ]
        runs = [run._replace(started_from=self._work.started_from) for run in runs]
        fold_tasks(self._work, runs).run(progress, partial(self._take, trials))

    def _take(self, trials: list[Trial], place: int, result: FoldResult) -> None:
        sweep, trial = self.sweep, trials[place]
        if (score := result.score(NETWORK, sweep.metric)) is None:
            trial = trial.changed(failure=result.failure or "The validation rows give no score.")
        else:
            shown_anyway = sweep.metric_key, LOSS.key
            others = {k: v for k, v in result.scores[NETWORK].items() if k not in shown_anyway}
            trial = trial.changed(
                score=score,
                loss=result.loss,
                rows=result.rows,
                other_scores=others,
                tokens=result.tokens,
            )
        # Runs on several cores finish in any order.
        done = sorted([*sweep.trials, trial], key=lambda each: (each.seed, each.fold, each.place))
        self.sweep = sweep.model_copy(update={"trials": tuple(done)})
