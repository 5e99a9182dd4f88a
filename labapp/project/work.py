"""A project with its data and its weights: what is open in a window, or kept in a file."""

import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset, Example, Source
from labapp.data.kinds import fit_dataset
from labapp.data.samples import SAMPLES, sample_of
from labapp.design.analysis import Analysis, analyse
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import OUTPUT
from labapp.engine.network import Network, initial_weights
from labapp.engine.plan import Plan
from labapp.errors import LabError
from labapp.project.borrowed import Start
from labapp.project.experiments.runs import RunLog
from labapp.project.journal import Journal
from labapp.project.kept_settings import Keep, chosen_settings, with_suggested
from labapp.project.project import Project
from labapp.project.templates import TEMPLATES, use_of, usual_class_weights
from labapp.tasks import Task, task_of
from labapp.training.checkpoint import Checkpoint
from labapp.training.timeline import Timeline
from labapp.training.trainer import Trainer
from labapp.words import counted


def _new_run_id() -> str:
    return uuid.uuid4().hex


def _scored_for(dataset: Dataset, project: Project) -> Project:
    """With a headline that guessing cannot win on this data."""
    return project.changed(balances_score=task_of(dataset).is_dominated)


@dataclass(frozen=True, eq=False)
class Work:
    project: Project
    dataset: Dataset
    checkpoint: Checkpoint | None = None  # None while the network cannot run
    timeline: Timeline = field(default_factory=Timeline)  # it includes `checkpoint`
    run_id: str = field(default_factory=_new_run_id)  # ties the timeline to its record
    # While the work is open, the Document holds these three, so that Undo leaves them alone.
    journal: Journal = field(default_factory=Journal)
    example: Example | None = None  # the chosen one
    runs: RunLog = field(default_factory=RunLog)

    @classmethod
    def start(
        cls, source: Source, choice: DataChoice, template: str | None = None, seed: int = 0
    ) -> "Work":
        """New data, with a network that fits it. A later change of seed leaves its split alone."""
        if choice.split.seed is None:
            choice = choice.changed(split=choice.split.changed(seed=seed))
        dataset = fit_dataset(source, choice, seed)
        sample = sample_of(choice)
        fits = sample and not TEMPLATES[sample.template].refusal(dataset)
        name = template or (sample.template if sample and fits else "starter")
        if (needed := TEMPLATES[name].data_for(source, choice, None)) != choice:
            TEMPLATES[name].require_fit(dataset)
            choice, dataset = needed, fit_dataset(source, needed, seed)
        graph, training = TEMPLATES[name].build(dataset)
        project = Project(data=choice, graph=graph, training=training, seed=seed)
        project = _scored_for(dataset, project)
        return cls(with_suggested(project, training, "none"), dataset).reset()

    @classmethod
    def of_sample(cls, name: str = "penguins", seed: int = 0) -> "Work":
        return cls.start(*SAMPLES[name].load(), seed=seed)

    def with_split_following_seed(self) -> "Work":
        """For a lesson, where a student's name sets one seed for everything."""
        data = self.project.data
        following = data.changed(split=data.split.changed(seed=None))
        return self.edited(self.project.changed(data=following))

    @cached_property
    def task(self) -> Task:
        return task_of(self.dataset, self.project.policy).for_network(self.analysis)

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.project.graph, task_of(self.dataset).goal)

    @property
    def plan(self) -> Plan | None:
        return None if self.analysis.obstacle else self.analysis.plan()

    @property
    def epochs_done(self) -> float:
        return self.checkpoint.progress(len(self.dataset.split.train)) if self.checkpoint else 0

    @property
    def is_over(self) -> bool:
        """Whether the run has ended at the chosen checkpoint."""
        return self.checkpoint is not None and self.checkpoint.is_over(self.project.training)

    @property
    def version(self) -> tuple[object, ...]:
        """A value that stays equal for as long as there is nothing new to save."""
        return self.newest, self.dataset, self.project, self.journal, self.runs.revision

    @cached_property
    def borrowed_start(self) -> Start:
        borrowed, plan = self.project.borrowed, self.plan
        return borrowed.start(plan, self.dataset) if borrowed and plan else Start({}, {})

    @property
    def started_from(self) -> str:
        """Such as "Digits with LeNet (4 layers)". Empty if all the first weights are random."""
        borrowed, count = self.project.borrowed, len(self.borrowed_start.weights)
        return f"{borrowed.name} ({counted(count, 'layer')})" if borrowed and count else ""

    def reset(self) -> "Work":
        """Every run starts here: with random weights, except for those that were brought in."""
        plan, fresh = self.plan, None
        if plan:
            weights = initial_weights(plan, self.project.seed) | self.borrowed_start.weights
            fresh = Checkpoint(weights)
        return self._starting_at(fresh)

    def restarted(self) -> "Work":
        """As `reset`, but quicker if the run's first weights are still held."""
        first = next(iter(self.timeline.checkpoints), None)
        if first and first.is_fresh and not first.changes:
            return self._starting_at(Checkpoint(first.weights))
        return self.reset()

    def _starting_at(self, fresh: Checkpoint | None) -> "Work":
        work = self.at(fresh)
        if self.project.policy.has_threshold:  # it was chosen for the old weights' probabilities
            return replace(work, project=self.project.without_threshold())
        return work

    def at(self, checkpoint: Checkpoint | None) -> "Work":
        """With this as the run's newest checkpoint. Those at its step or later are dropped."""
        if checkpoint is None:
            return self._moved(None, Timeline())
        timeline = self.timeline.before(checkpoint.step).with_checkpoint(checkpoint)
        if self.checkpoint and self.checkpoint.step == checkpoint.step:
            timeline = replace(timeline, edited_at=checkpoint.step)  # training did not lead here
        is_another_run = self.is_rewound or not checkpoint.step
        return self._moved(checkpoint, timeline, _new_run_id() if is_another_run else None)

    def advanced(self, checkpoint: Checkpoint) -> "Work":
        """Adds a checkpoint from training. After a rewind, the later checkpoints stay."""
        newest = self.newest
        if newest and (newest.step, newest.ending) == (checkpoint.step, checkpoint.ending):
            checkpoint = newest if newest.changes == checkpoint.changes else checkpoint
        return self._moved(checkpoint, self.timeline.with_checkpoint(checkpoint))

    def rewound(self, checkpoint: Checkpoint) -> "Work":
        return self._moved(checkpoint, self.timeline)

    @property
    def newest(self) -> Checkpoint | None:
        return self.timeline.checkpoints[-1] if self.is_rewound else self.checkpoint

    @property
    def is_rewound(self) -> bool:
        kept = self.timeline.checkpoints
        return bool(self.checkpoint and kept and self.checkpoint.step < kept[-1].step)

    @property
    def would_branch(self) -> bool:
        """Whether training from this checkpoint would go another way than the run went."""
        last = self.timeline.checkpoints[-1] if self.is_rewound else None
        return last is not None and (
            self._runnable().step < self.timeline.edited_at
            or self.project.training != last.changes[-1].settings
        )

    def branched(self) -> "Work":
        """The run ends at the chosen checkpoint, so that it can go another way."""
        return self.at(replace(self._runnable()))

    def with_run_of(self, other: "Work") -> "Work":
        timeline = other.timeline
        if other.newest and self._layers_run() != other._layers_run():
            timeline = replace(timeline, edited_at=other.newest.step)
        return self._moved(other.checkpoint, timeline, other.run_id)

    def trains_like(self, other: "Work") -> bool:
        same_settings = self.project.training == other.project.training
        return same_settings and self._layers_run() == other._layers_run()

    def _layers_run(self) -> list[object]:
        """The plan, whether or not its blocks are unpacked."""
        return [replace(stage, part_of="") for stage in self.plan or ()]

    def _moved(
        self, checkpoint: Checkpoint | None, timeline: Timeline, run_id: str | None = None
    ) -> "Work":
        moved = replace(
            self, checkpoint=checkpoint, timeline=timeline, run_id=run_id or self.run_id
        )
        vars(moved).update(analysis=self.analysis, task=self.task)  # neither depends on the weights
        vars(moved).update(borrowed_start=self.borrowed_start)
        return moved

    def needs_new_dataset(self, project: Project) -> bool:
        def basis(each: Project) -> object:
            seed = each.seed if each.data.split.seed is None else None
            seen = each.borrowed and each.borrowed.key  # rows that they learned are never scored
            return each.data, seed, each.training.needs_validation, seen

        return basis(project) != basis(self.project)

    def keeping_sealed(self, project: Project, rows: Array | None = None) -> Project:
        """The project with this work's sealed rows written into it, so that no change moves them."""
        split, own = project.data.split, self.project.data.split.sealed_rows
        if rows is None and own:
            split = split.changed(sealed_rows=own)
        else:
            split = split.keeping_sealed(self.dataset.split.sealed if rows is None else rows)
        return project.changed(data=project.data.changed(split=split))

    def edited(self, project: Project) -> "Work":
        """The run goes on unless the network, the data or the seed has changed."""
        dataset = self.dataset
        if self.needs_new_dataset(project):
            project = self.keeping_sealed(project)
            dataset = project.dataset_from(dataset.source)
            project = _scored_for(dataset, project)
        elif project.balances_score != self.project.balances_score:
            project = project.changed(balances_score=self.project.balances_score)
        edited = Work(project, dataset, self.checkpoint, runs=self.runs)
        same_rows = dataset is self.dataset or not (dataset.split.rows or self.dataset.split.rows)
        same = same_rows and project.seed == self.project.seed
        same = same and project.borrowed == self.project.borrowed
        if same and edited._structure() == self._structure():
            edited = edited.with_run_of(self)
            return edited.branched() if self.is_rewound and not edited.trains_like(self) else edited
        return edited.reset()._keeping_hand_set(
            self.checkpoint if project.seed == self.project.seed else None
        )

    def set_by_hand(self, weights: NetworkWeights) -> "Work":
        single = {
            id: {name: each.astype(np.float32) for name, each in arrays.items()}
            for id, arrays in weights.items()
        }
        return self.at(replace(self._runnable(), weights=single, by_hand=True))

    def _keeping_hand_set(self, old: Checkpoint | None) -> "Work":
        """Typed weights stay wherever they still fit, as typing them again would be a chore."""
        if not (old and old.by_hand and not old.step and self.checkpoint):
            return self
        weights = {id: dict(arrays) for id, arrays in self.checkpoint.weights.items()}
        for id, arrays in weights.items():
            for name, typed in old.weights.get(id, {}).items():
                if name in arrays and arrays[name].shape == typed.shape:
                    arrays[name] = typed
        return self.set_by_hand(weights)

    def _structure(self) -> list[object]:
        """The plan, ignoring which layers are frozen and which units are switched off."""
        return [(s.id, s.sources, s.shape, s.layer.structure()) for s in self.plan or ()]

    @property
    def is_starter(self) -> bool:
        project = self.project
        design = project.graph, project.training
        return not project.borrowed and design == TEMPLATES["starter"].build(self.dataset)

    def with_data(self, choice: DataChoice) -> "Work":
        """An untouched starter network is fitted anew; the student's own keeps its layers."""
        if choice == self.project.data:
            return self
        work = self.edited(self.project.changed(data=choice))
        work = work.with_class_weights_after(self)
        graph, goal = self.project.graph, work.task.goal
        if use_of(work.dataset) != use_of(self.dataset):  # no layer of the old network would suit
            return work.with_template("starter", "none")
        if self.is_starter:
            return work._with_design("starter")  # at the size that the student has just chosen
        if goal.suits(graph.output.function):
            return work
        return work.edited(work.project.changed(graph=graph.with_layer(OUTPUT, goal.usual_output)))

    def with_class_weights_after(self, old: "Work") -> "Work":
        """They suit the data and not the network, so they follow it unless the student chose them."""
        project, usual = self.project, {"class_weights": usual_class_weights(self.dataset)}
        is_alike = self.task.is_dominated == old.task.is_dominated
        if is_alike or "class_weights" in chosen_settings(project):
            return self
        suggested = project.suggested and project.suggested | usual
        training = project.training.changed(**usual)
        return self.edited(project.changed(training=training, suggested=suggested))

    def with_source(
        self, source: Source, choice: DataChoice | None = None, sealed: Array | None = None
    ) -> "Work":
        """Edited examples, for the same network. A sample becomes the student's own data.

        `sealed` gives the sealed rows' new numbers, if the edit has moved them.
        """
        choice = choice or self.project.data.changed(sample=None)
        project = self.keeping_sealed(self.project.changed(data=choice), sealed)
        dataset = project.dataset_from(source)
        return Work(_scored_for(dataset, project), dataset).reset()

    def with_template(self, name: str, keep: Keep = "chosen") -> "Work":
        """Pictures get the size that it needs. The split stays as it is."""
        template, project = TEMPLATES[name], self.project
        choice = template.data_for(self.dataset.source, project.data, project.graph)
        if choice == project.data:
            return self._with_design(name, keep)
        template.require_fit(self.dataset)
        return self.edited(project.changed(data=choice))._with_design(name, keep)

    def _with_design(self, name: str, keep: Keep = "chosen") -> "Work":
        graph, training = TEMPLATES[name].build(self.dataset)
        project = with_suggested(self.project, training, keep)
        return self.edited(project.changed(graph=graph, positions={}, borrowed=None)).reset()

    def as_evidence(self) -> "Work":
        """Only what it takes to score these weights again."""
        lean = self.checkpoint and replace(self.checkpoint, memory={}, updates=0)
        return Work(self.project, self.dataset, lean, example=self.example)

    def network(self) -> Network:
        return Network(self.analysis.plan(), self._runnable().weights)

    def trainer(self) -> Trainer:
        project, start = self.project, self._runnable()
        if self.is_rewound and not self.would_branch:
            start = replace(start, changes=self.timeline.checkpoints[-1].changes)
        return Trainer(self.analysis.plan(), self.task, project.training, project.seed, start)

    def _runnable(self) -> Checkpoint:
        if self.checkpoint is None:
            problem = self.analysis.obstacle
            raise LabError(f"The network cannot run. {problem.message if problem else ''}".strip())
        return self.checkpoint
