"""Edits a project with the calls that the window makes, while a recording follows."""

import random
from dataclasses import replace

import numpy as np

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_edits import with_formula, without_formulas
from labapp.data.tables.formula_tokens import in_formula
from labapp.data.tables.formulas import Formula
from labapp.data.tables.generated import Recipe
from labapp.engine.graph import INPUT, OUTPUT, Wire
from labapp.engine.layers import LAYER_KINDS
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.parameters import ParameterRef, index_in
from labapp.project.settings import settings_of
from labapp.project.table_edits import with_table
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.teaching.lessons.actions import act
from labapp.teaching.lessons.recording import Recording
from labapp.teaching.trace import trace_of


def started(sample, seed=0):
    work = Work.of_sample(sample, seed).with_split_following_seed()
    return replace(work, example=work.dataset.first_example())


def played(work, actions):
    for sentence in actions:
        work = act(work, sentence)
    return work


class Teacher:
    def __init__(self, work):
        self.start = self.work = work
        self.recording, self.undo_steps = Recording(work), []

    def show(self, work):
        """The example carries over as it does in the window."""
        old, example = self.work, self.work.example
        if work.dataset is not old.dataset:
            row = example.row if work.dataset.source is old.dataset.source else None
            like = example if type(work.dataset) is type(old.dataset) else None
            example = work.dataset.first_example(like) if row is None else work.dataset.example(row)
        self.work = replace(work, example=example)
        self.recording.follow(self.work)

    def replace(self, work):
        self.undo_steps.append((self.work, work.checkpoint is self.work.checkpoint is not None))
        self.show(work)

    def edit(self, project):
        self.replace(self.work.edited(project))

    def do(self, *sentences):
        for sentence in sentences:
            done = act(self.work, sentence)
            if sentence.startswith(("choose", "type", "set true", "draw")):
                self.choose(done.example)
            else:
                self.replace(done)

    def undo(self):
        work, keeps_run = self.undo_steps.pop()
        self.show(work.with_run_of(self.work) if keeps_run else work)

    def choose(self, example):
        self.work = replace(self.work, example=example)
        self.recording.follow(self.work)

    def train(self, steps):
        if self.work.would_branch:
            self.replace(self.work.branched())
        trainer = self.work.trainer()
        trainer.run(steps)
        self.show(self.work.advanced(trainer.checkpoint()))

    def apply(self):
        work = self.work
        trace = trace_of(work, work.example, work.checkpoint.weights)
        updated = trace.updated
        if not trace.is_kept_from_training and np.abs(trace.network.flatten(updated)).max() < 1e6:
            self.replace(work.set_by_hand(updated))


class RandomTeacher(Teacher):
    def __init__(self, work, seed, samples=()):
        super().__init__(work)
        self.random, self.samples, self.log = random.Random(seed), samples, []

    def wander(self, count):
        moves = [getattr(self, name) for name in dir(self) if name.startswith("any_")]
        moves += [self.any_setting] * 4 + [self.any_training] * 2
        while len(self.log) < count:
            move, before = self.random.choice(moves), self.work
            try:
                move()
            except LabError:
                continue
            if self.work is not before:
                self.log.append(move.__name__)

    def card(self):
        return self.random.choice(list(self.work.project.graph.layers))

    def any_setting(self):
        work = self.work
        names = {id: work.analysis.names[id] for id in work.analysis.cards}
        setting = self.random.choice([s for s in settings_of(work.project, names) if s.control])
        control = setting.owner.control_of(setting.name)
        values = [*control.labels, *control.suggestions[:4]]
        if not values or not setting.suits_task_of(work.project):
            return
        project = setting.changed_in(work.project, self.random.choice(values))
        if isinstance(setting.owner, Recipe):
            self.replace(with_table(work, project.data.made_source(), project.data))
        elif "by_hand" in setting.path:
            self.replace(work.with_data(TableChoice.of_hand(project.data.by_hand)))
        elif "data" in setting.path:
            self.replace(work.with_data(project.data))
        else:
            self.edit(project)

    def any_layer(self):
        layer = self.random.choice([kind for kind in LAYER_KINDS if kind.group])()
        project = self.work.project
        if self.random.random() < 0.3:
            self.edit(editing.place(project, layer, (0, 2))[0])
        else:
            self.edit(editing.insert_after(project, layer, self.card())[0])

    def any_removal(self):
        if (id := self.card()) not in (INPUT, OUTPUT):
            self.edit(editing.delete(self.work.project, [id]))

    def any_wire(self):
        project = self.work.project
        if project.graph.wires and self.random.random() < 0.3:
            self.edit(editing.delete(project, [], [self.random.choice(project.graph.wires)]))
        else:
            self.edit(editing.connect(project, Wire(self.card(), self.card())))

    def any_template(self):
        work = self.work
        keys = [
            k for k, t in TEMPLATES.items() if not t.refusal(work.dataset) and k != "pretrained"
        ]
        self.replace(work.with_template(self.random.choice(keys)))

    def any_sample(self):
        if self.samples and self.random.random() < 0.3:
            self.replace(Work.of_sample(self.random.choice(self.samples), self.work.project.seed))

    def any_column(self):
        choice, table = self.work.project.data, self.work.dataset.source
        if not isinstance(choice, TableChoice) or choice.by_hand:
            return
        name = self.random.choice(choice.columns(table)).name
        formula = Formula(name=f"new {len(self.log)}", text=f"2 * {in_formula(name)}")
        changes = [
            lambda: choice.with_role(table, [name], self.random.choice(["feature", "ignored"])),
            lambda: choice.with_target(table, name),
            lambda: choice.with_type(table, [name], self.random.choice(["category", None])),
            lambda: choice.with_fill(table, [name], self.random.choice(["mean", 1.5, None])),
            lambda: with_formula(table, choice, formula),
            lambda: without_formulas(table, choice, [name]),
        ]
        self.replace(self.work.with_data(self.random.choice(changes)()))

    def any_training(self):
        if self.work.checkpoint and not self.work.is_over:
            self.train(self.random.choice([1, 3, 8]))

    def any_rewind(self):
        if len(kept := self.work.timeline.checkpoints) > 1:
            self.show(self.work.rewound(self.random.choice(kept)))

    def any_reset(self):
        if self.work.checkpoint and not self.work.checkpoint.is_fresh:
            self.replace(self.work.reset())

    def any_undo(self):
        if self.undo_steps:
            self.undo()

    def any_weight(self):
        work = self.work
        weights = work.checkpoint.weights if work.checkpoint else {}
        if ids := [id for id in weights if id in work.analysis.cards]:
            name, array = self.random.choice(list(weights[id := self.random.choice(ids)].items()))
            ref = ParameterRef(id, name, index_in(array.shape, self.random.randrange(array.size)))
            self.replace(work.set_by_hand(ref.set_in(weights, self.random.random())))

    def any_row(self):
        if len(rows := self.work.dataset.split.train):
            self.choose(self.work.dataset.example(int(self.random.choice(rows))))

    def any_update(self):
        if self.work.checkpoint:
            self.apply()

    def any_threshold(self):
        if self.work.checkpoint and getattr(self.work.task, "positive", None) is not None:
            project = self.work.project.changed(threshold=self.random.choice([0.2, 0.7]))
            self.replace(replace(self.work, project=project))
