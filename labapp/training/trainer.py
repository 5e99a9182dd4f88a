"""The training loop: take a batch, measure the loss, backpropagate, step downhill, repeat."""

import math
import time

import numpy as np

from labapp import limits
from labapp.background import pause_point
from labapp.data.dataset import Dataset
from labapp.engine import regularisation
from labapp.engine.arrays import Array
from labapp.engine.fast import keep_freed_memory
from labapp.engine.layers import Context
from labapp.engine.network import Network
from labapp.engine.optimizers import RULES, Optimizer
from labapp.engine.pieces import Pieces
from labapp.engine.plan import Plan
from labapp.engine.streams import Stream
from labapp.errors import LabError
from labapp.tasks import Task
from labapp.training.checkpoint import Change, Checkpoint, Ending
from labapp.training.scorekeeper import LONG_EPOCH, Scorekeeper, is_due_within_epoch
from labapp.training.settings import TrainingSettings
from labapp.training.timeline import FEWEST_CHECKPOINTS

OVERFLOW = 1e30  # float32 ends at 3e38, and the optimizers add up squares
OTHER_COPIES = 10  # of the weights: in the views, the coach, the scores and the latest runs


class Trainer:
    """Goes on from a checkpoint. However often a run is stopped and resumed, it ends the same."""

    def __init__(
        self, plan: Plan, task: Task, settings: TrainingSettings, seed: int, start: Checkpoint
    ) -> None:
        dataset, self._task = task.dataset, task.without_threshold
        require_trainable(plan, dataset, settings)
        keep_freed_memory()
        self.network = Network(plan, start.weights)
        pause_point()  # a large network is slow to copy
        self._pieces = Pieces(self.network)
        self.dataset, self._seed = dataset, seed
        self.steps, self.epoch, self._position = start.step, start.epoch, start.position
        self.ending: Ending | None = start.ending
        self.scoring_seconds = 0.0
        self._rows = len(dataset.split.train)
        self._has_long_epochs = self._rows >= LONG_EPOCH * dataset.rows_sampled
        self._scorekeeper = Scorekeeper(self.network, dataset, start)

        self._streams = {each.name: each.seeded(seed) for each in (Stream.SHUFFLE, Stream.DROPOUT)}
        for name, state in start.streams.items():
            self._streams[name].bit_generator.state = state
        self._context = Context(random=self._streams["DROPOUT"])
        self._shuffle()

        self._changes = start.changes or (Change(0, 0, settings),)
        self._last_epoch = settings.epochs
        self.settings = start.settings_so_far() if start.changes else settings
        self._optimizer = Optimizer(self.settings.optimizer, self.network.parameters)
        self._optimizer.updates = start.updates
        if start.updates:
            for name, remembered in start.memory.items():
                pause_point()
                self._optimizer.memory[name][:] = self.network.flatten(remembered)
        self._next_change, self._is_prepared = self.steps, False
        self.change(settings)

    @property
    def is_over(self) -> bool:
        is_replaying = self.steps < self._changes[-1].step
        return self.ending is not None or (self.epoch >= self._last_epoch and not is_replaying)

    @property
    def task(self) -> Task:
        """Its class weights follow the settings, which can change during a run."""
        if self._task.policy.balances_loss != self.settings.balances_loss:
            self._task = self._task.with_policy(balances_loss=self.settings.balances_loss)
        return self._task

    @property
    def progress(self) -> float:
        """In epochs."""
        return self.epoch + self._position / self._rows

    def prepare(self) -> None:
        """The slow things that are done only once, before the first step."""
        if not self._is_prepared:
            split, task = self.dataset.split, self.task
            task.precompute(split.train, split.validation, split.held_out)
            self.network.measure(lambda: (X for _, X in task.pieces(split.train)))
            self.network.back_up()
            self._is_prepared = True

    def run(self, steps: float = math.inf, until_epoch: float = math.inf) -> None:
        last_step = self.steps + steps
        self.prepare()
        if not len(self._scorekeeper.history):
            self._score()
        with np.errstate(all="ignore"):  # overflow is checked for, not warned about
            np.setbufsize(1024)  # quicker on slices of maps; leaving `errstate` undoes it
            while self.steps < last_step and self.epoch < until_epoch and not self.is_over:
                if self.steps == self._next_change:
                    self._follow_changes()
                self._step()

    def _backpropagate(self, X: Array, T: Array, target_weights: Array | None) -> float:
        scores, backward = self.network.forward(X, self._context)  # a, before softmax or sigmoid
        loss, delta = self.network.loss.mean(scores, T, target_weights)  # L(Y, T), and δ = ∂L/∂a
        backward(delta)  # g = ∂L/∂W, for every layer
        return loss

    def _step(self) -> None:
        network, settings = self.network, self.settings
        X, T, target_weights = next(self._batches)  # a target's weight is its share of the loss
        if self.dataset.varies_in_training:  # data augmentation
            X = self.dataset.varied(X, Stream.AUGMENTATION.seeded(self._seed, self.steps))

        loss = self._pieces.mean(self._backpropagate, X, T, target_weights)  # L, and g = ∂L/∂W

        parts = network.learning_parts()  # the weights W that learn, each with its gradient g
        if settings.l1 or settings.l2:
            regularisation.add_penalties(parts, settings.l1, settings.l2)  # g += λ₁ sign(W) + λ₂ W
        norm = regularisation.gradient_norm(parts)  # ‖g‖
        if not loss + norm * norm < OVERFLOW:  # L or ‖g‖² is huge, or is NaN
            self._diverge()
            return
        network.back_up()  # to go back to, if this update overflows
        if settings.clip:
            regularisation.clip(parts, norm, settings.clip)  # g ← g · min(1, clip / ‖g‖)

        start = self.progress  # in epochs
        eta = settings.rate(start, start + len(X) / self._rows)  # η, which may follow a schedule
        if self._optimizer.rule.decays_weights:
            regularisation.decay(parts, eta, settings.weight_decay)  # W ← (1 − η λ) W
        self._optimizer.step(eta, parts)  # W ← W − η g, or momentum, Adam and so on
        self._count_step(len(X), start)

    def _count_step(self, rows: int, start: float) -> None:
        self.steps += 1
        self._position += rows
        if self._position == self._rows:
            self._end_epoch()
        elif self._has_long_epochs and is_due_within_epoch(start, self.progress):
            started = time.perf_counter()
            self._record()
            self.scoring_seconds += time.perf_counter() - started

    def _end_epoch(self) -> None:
        self.epoch += 1
        self._position = 0
        self._shuffle()
        self._make_batches()
        self._score()

    def _score(self) -> None:
        started = time.perf_counter()
        keeper = self._scorekeeper
        if keeper.has_run_out_of_patience(self.task, self.epoch, self.settings):
            self.ending = "stopped-early"
        # A run that is replayed from an earlier step goes on past the places where it once ended.
        at_an_end = self.ending is not None or self.epoch >= self.settings.epochs
        if self.ending == "stopped-early" and self._changes[-1].step >= self.steps:
            self.ending = None
        if at_an_end and self.settings.keep_best:
            keeper.restore_best()
        if at_an_end or keeper.is_due(self.epoch):
            self._record()
        self.scoring_seconds += time.perf_counter() - started

    def _record(self) -> None:
        keeper = self._scorekeeper
        keeper.record(self.task, self.steps, self.progress)
        if self.steps and not keeper.history["train_loss"][-1] < OVERFLOW:
            keeper.history = keeper.history[:-1]
            self._diverge()

    def _diverge(self) -> None:
        self.network.restore()
        self.ending = "diverged"

    def _shuffle(self) -> None:
        shuffler = self._streams["SHUFFLE"]
        self._before_shuffle = shuffler.bit_generator.state
        self._order = self.dataset.shuffled(shuffler)

    def _make_batches(self) -> None:
        size = self.settings.batch_rows(self._rows)
        self._batches = self.task.batches(self._order[self._position :], size)

    def change(self, settings: TrainingSettings) -> None:
        """New settings from the next step on. Steps already taken keep theirs."""
        if settings != self._changes[-1].settings:
            earlier = [each for each in self._changes if each.step < self.steps]
            self._changes = (*earlier, Change(self.steps, self.progress, settings))
            self._last_epoch = settings.epochs
            self._next_change = self.steps
            if self.ending == "stopped-early":
                self.ending = None

    def _follow_changes(self) -> None:
        optimizer, class_weights = self.settings.optimizer, self.settings.class_weights
        self.settings = [each for each in self._changes if each.step <= self.steps][-1].settings
        later = (each.step for each in self._changes if each.step > self.steps)
        self._next_change = next(later, -1)
        if self.settings.optimizer != optimizer:
            self._optimizer = Optimizer(self.settings.optimizer, self.network.parameters)
        if self.settings.class_weights != class_weights:
            self._scorekeeper.forget_best()  # it was the best by another loss
        self._make_batches()

    def checkpoint(self) -> Checkpoint:
        unflatten = self.network.unflatten
        streams = {name: each.bit_generator.state for name, each in self._streams.items()}
        return Checkpoint(
            weights=unflatten(self.network.parameters.copy()),
            step=self.steps,
            epoch=self.epoch,
            position=self._position,
            updates=self._optimizer.updates,
            memory={name: unflatten(flat.copy()) for name, flat in self._optimizer.memory.items()},
            streams=streams | {"SHUFFLE": self._before_shuffle},
            changes=tuple(each for each in self._changes if each.step <= self.steps),
            history=self._scorekeeper.history,
            best=self._scorekeeper.best,
            best_weights=self._scorekeeper.best_weights,
            ending=self.ending,
        )


def step_bytes(plan: Plan, rows: int) -> int:
    """What a training step needs: several copies of the weights, and of the values in one batch."""
    return 4 * sum(8 * stage.parameters + 5 * rows * stage.values_held for stage in plan)


def kept_bytes(plan: Plan, settings: TrainingSettings) -> int:
    """What a run needs beside its step: its checkpoints, and those that Undo keeps."""
    in_checkpoint = 1 + len(RULES[settings.optimizer].remembers) + settings.needs_validation
    copies = (2 * FEWEST_CHECKPOINTS + 1) * in_checkpoint + OTHER_COPIES
    return 4 * copies * sum(stage.parameters for stage in plan)


def require_trainable(plan: Plan, dataset: Dataset, settings: TrainingSettings) -> None:
    if not len(dataset.split.train):
        raise LabError(
            dataset.why_no_rows
            or "With no data there is nothing to train on. Explore by hand in Look inside."
        )
    if not any(stage.layer.learns for stage in plan):
        raise LabError("Every layer with weights is frozen, so nothing can learn. Unfreeze one.")
    rows = settings.batch_rows(len(dataset.split.train))
    advice = "Use a smaller batch or smaller layers."
    step = step_bytes(plan, rows)
    limits.require_memory(step, f"A training step on {rows:,} rows", advice)
    what = "This network, with the checkpoints for Rewind and Undo,"
    limits.require_memory(step + kept_bytes(plan, settings), what, "Use smaller layers.")
