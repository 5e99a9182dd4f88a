"""The record of every run and sweep in a project. Only a few runs keep their weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints

from labapp.data.dataset import Dataset
from labapp.engine.arrays import Array
from labapp.engine.settings import Settings
from labapp.project.experiments.folds import CrossValidation
from labapp.project.experiments.questions import other_question
from labapp.project.experiments.sweeps import Sweep
from labapp.project.experiments.tokens import Tokens
from labapp.project.project import Project
from labapp.project.saved_run import SavedRun, WaitingRun, under, within
from labapp.tasks import METRICS, Metric, MetricKey
from labapp.tasks.intervals import Estimate
from labapp.training.checkpoint import Change, Ending

WITH_WEIGHTS = 5  # the latest runs, besides the pinned ones
MOST_SWEEPS = 20  # and as many cross-validations
LONGEST_NAME = 80
CURVES = ("epoch", "train_loss", "train_score", "held_out_loss", "held_out_score")
RunId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]


class Facts(Settings):
    id: RunId
    number: PositiveInt = 1
    name: str = Field(default="", max_length=LONGEST_NAME)
    pinned: bool = False
    project: Project
    layer_names: dict[str, str]  # of the layers in use, from first to last
    parameters: NonNegativeInt
    started_from: str = ""  # the weights that were brought in, if any applied
    changes: tuple[Change, ...] = Field(min_length=1)
    step: NonNegativeInt
    epochs: float = Field(ge=0)
    ending: Ending | None
    edited_at: NonNegativeInt | None  # the step at which weights were last touched by hand
    optimizer_restarts: tuple[PositiveInt, ...] = ()  # the steps at which its memory was emptied
    data_name: str
    data_key: str = ""  # tells one set of examples from another
    split_key: str  # tells one set of held-out rows and answers from another
    metric_key: MetricKey
    train_score: float | None
    held_out_loss: float | None
    held_out_score: tuple[float | None, float | None, float | None]  # and its 95% range
    other_scores: dict[MetricKey, float | None] = Field(default_factory=dict)  # held out too
    tokens: Tokens | None = None

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_key]


class Weights(NamedTuple):
    """A checkpoint as a file holds it, without the optimizer's memory."""

    saved: SavedRun
    arrays: dict[str, Array]


class FinalScore(Settings):
    """What one look at the sealed rows showed."""

    rows_key: str
    network_key: str
    step: NonNegativeInt
    headline: str
    explanation: str


@dataclass(frozen=True, eq=False)
class Run:
    facts: Facts
    points: Array  # a row for each point, and a column for each of CURVES
    weights: Weights | None = None
    scoring: Callable[[], dict[str, Any]] | None = None  # gives the facts that are slow to find

    @property
    def title(self) -> str:
        return self.facts.name or f"Run {self.facts.number}"

    @property
    def score(self) -> Estimate:
        return Estimate(*(math.nan if x is None else x for x in self.facts.held_out_score))

    def curve(self, name: str) -> Array:
        return self.points[:, CURVES.index(name)].astype(float)

    def with_facts(self, **changes: Any) -> "Run":
        return replace(self, facts=self.facts.changed(**changes))

    def scored(self, found: dict[str, Any]) -> "Run":
        return replace(self.with_facts(**found), scoring=None)

    def why_not_comparable(self, other: "Run") -> str:
        """Empty if both were scored alike, on the very same rows."""
        ours, theirs = self.facts, other.facts
        keys = {ours.data_key, theirs.data_key} - {""}
        if ours.data_name != theirs.data_name or len(keys) > 1:
            return "other data"
        if difference := other_question(ours.project.data, theirs.project.data):
            return difference
        if ours.tokens and theirs.tokens:
            if difference := ours.tokens.difference(theirs.tokens):
                return difference
            if ours.tokens.shares_passage(theirs.tokens):
                return ""
        if ours.split_key != theirs.split_key:
            return "other split"
        return "" if ours.metric_key == theirs.metric_key else f"scored by {ours.metric.label}"


@dataclass(frozen=True, eq=False)
class RunLog:
    runs: tuple[Run, ...] = ()  # the one that was trained or restored last comes last
    sweeps: tuple[Sweep, ...] = ()
    count: int = 0  # a deleted run's number is not given out again
    revision: int = 0  # goes up with each change that is worth saving
    final_scores: tuple[FinalScore, ...] = ()
    looks: dict[str, int] = field(default_factory=dict)  # how often a sealed score was revealed
    cross_validations: tuple[CrossValidation, ...] = ()
    waiting: WaitingRun | None = None

    def find(self, id: str | None) -> Run | None:
        return next((run for run in self.runs if run.facts.id == id), None)

    def with_latest(self, run: Run) -> "RunLog":
        """Adds the run at the end, in place of any earlier record of it."""
        if earlier := self.find(run.facts.id):
            kept = earlier.facts
            run = run.with_facts(number=kept.number, name=kept.name, pinned=kept.pinned)
            restarts = {*kept.optimizer_restarts, *run.facts.optimizer_restarts}
            run = run.with_facts(optimizer_restarts=tuple(sorted(restarts)))
        else:
            run = run.with_facts(number=self.count + 1)
        return self.without(run.facts.id).with_run_at(len(self.runs), run)

    def with_run_at(self, place: int, run: Run) -> "RunLog":
        log = replace(self, count=max(self.count, run.facts.number))
        return log._holding([*self.runs[:place], run, *self.runs[place:]])

    def with_changed(self, run: Run) -> "RunLog":
        return self._holding([run if e.facts.id == run.facts.id else e for e in self.runs])

    def without(self, id: str) -> "RunLog":
        return self._holding([run for run in self.runs if run.facts.id != id])

    def with_sweep(self, sweep: Sweep, instead_of: Sweep | None = None) -> "RunLog":
        sweeps = (*(each for each in self.sweeps if each is not instead_of), sweep)
        return replace(self, sweeps=sweeps[-MOST_SWEEPS:], revision=self.revision + 1)

    def with_cross_validation(self, result: CrossValidation) -> "RunLog":
        kept = (*(each for each in self.cross_validations if each != result), result)
        return replace(self, cross_validations=kept[-MOST_SWEEPS:], revision=self.revision + 1)

    def with_final_score(self, score: FinalScore) -> "RunLog":
        return replace(self, final_scores=(*self.final_scores, score), revision=self.revision + 1)

    def looks_at(self, dataset: Dataset) -> int:
        return self.looks.get(_looks_key(dataset), 0)

    def with_another_look(self, dataset: Dataset) -> "RunLog":
        looks = self.looks | {_looks_key(dataset): self.looks_at(dataset) + 1}
        return replace(self, looks=looks, revision=self.revision + 1)

    def scored(self) -> "RunLog":
        """With every score worked out. It can be slow just after training."""
        runs = (run.scored(run.scoring()) if run.scoring else run for run in self.runs)
        return replace(self, runs=tuple(runs))

    def _holding(self, runs: list[Run]) -> "RunLog":
        for place, run in enumerate(runs[:-WITH_WEIGHTS]):
            if run.weights and not run.facts.pinned:
                runs[place] = replace(run, weights=None)
        return replace(self, runs=tuple(runs), revision=self.revision + 1)


def _looks_key(dataset: Dataset) -> str:
    """The same when the data is opened again, or split in another way."""
    rows = len(getattr(dataset, "answers", ())) or dataset.source.rows  # a text lists no answers
    return f"{dataset.name}, {rows} rows"


class SavedLog(Settings):
    runs: tuple[Facts, ...] = ()
    weights: dict[RunId, SavedRun] = Field(default_factory=dict)
    sweeps: tuple[Sweep, ...] = ()
    count: NonNegativeInt = 0
    open_run: RunId | None = None
    final_scores: tuple[FinalScore, ...] = ()
    cross_validations: tuple[CrossValidation, ...] = ()

    @property
    def projects(self) -> list[Project]:
        records: list[Facts | Sweep | CrossValidation]
        records = [*self.runs, *self.sweeps, *self.cross_validations]
        return [each.project for each in records]


def pack_log(log: RunLog, open_run: str) -> tuple[SavedLog, dict[str, Array]]:
    arrays: dict[str, Array] = {}
    for run in log.runs:
        own = under("checkpoint", run.weights.arrays) if run.weights else {}
        arrays |= under(run.facts.id, own | {"curves": run.points})
    saved = SavedLog(
        runs=tuple(run.facts for run in log.scored().runs),
        weights={run.facts.id: run.weights.saved for run in log.runs if run.weights},
        sweeps=log.sweeps,
        count=log.count,
        open_run=open_run if log.find(open_run) else None,
        final_scores=log.final_scores,
        cross_validations=log.cross_validations,
    )
    return saved, arrays


def unpack_log(saved: SavedLog, arrays: dict[str, Array]) -> RunLog:
    """The weights' shapes depend on the run's data, so they are checked when it is restored."""
    runs = []
    for facts in saved.runs:
        points, weights = arrays[f"{facts.id}/curves"], None
        if points.dtype.kind != "f" or points.shape[1:] != (len(CURVES),):
            raise ValueError("a run's curves are not curves")
        if not np.isfinite(points[:, 0]).all() or facts.number > saved.count:
            raise ValueError("a run is out of place")
        if not facts.layer_names.keys() <= facts.project.graph.layers.keys():
            raise ValueError("a run names layers that it does not have")
        if facts.id in saved.weights:
            afresh = saved.weights[facts.id].changed(updates=0)  # format 1 counts them
            weights = Weights(afresh, within(f"{facts.id}/checkpoint", arrays))
            numbers = within("weights", weights.arrays).values()
            if sum(int(np.isfinite(each).sum()) for each in numbers) < facts.parameters:
                raise ValueError("some of a run's weights are missing")
        runs.append(Run(facts, points, weights))
    if len({facts.id for facts in saved.runs}) < len(runs):
        raise ValueError("a run is listed twice")
    return RunLog(
        tuple(runs),
        saved.sweeps,
        saved.count,
        final_scores=saved.final_scores,
        cross_validations=saved.cross_validations,
    )
