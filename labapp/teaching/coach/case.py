"""The facts about one moment of a run. Each is worked out once, if asked, on a bounded sample."""

import math
from functools import cached_property
from typing import TypeVar

import numpy as np

from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.arrays import Array
from labapp.engine.layers import Activation, Dense, Dropout, Layer
from labapp.engine.losses import as_vectors
from labapp.engine.network import Network
from labapp.engine.plan import Stage
from labapp.project.templates import table_settings
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import evaluate
from labapp.teaching.coach import fixes
from labapp.teaching.coach.baselines import Baseline, sample
from labapp.teaching.coach.traits import scored_baselines, traits_of

BUDGET, FINAL_BUDGET = 5e7, 5e9  # multiplications in one pass: during a run, and at its end
CLEAR_GAP = 0.1  # between two scores, as `Case.gain` measures it
LINEAR_KINDS = (Dense, Activation, Dropout)  # when they have no activation
L = TypeVar("L", bound=Layer)


class Case:
    guessing_headline = "The network does no better than the baseline, which ignores the inputs."

    def __init__(self, work: Work, is_thorough: bool = False) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset, self.checkpoint = work, work.dataset, work.checkpoint
        self.settings, self.names = work.project.training, work.analysis.names
        # A threshold says nothing about how training went.
        self.task, self.plan = work.task.without_threshold, work.analysis.plan()
        self.metric, self.traits = self.task.metric, traits_of(self.task)
        self.history = self.checkpoint.history
        self.is_over = self.checkpoint.is_over(self.settings)
        self.noun = self.dataset.noun
        self.table = self.dataset if isinstance(self.dataset, TableDataset) else None
        budget = FINAL_BUDGET if is_thorough or self.is_over else BUDGET
        self._affordable = max(32, int(budget / work.analysis.work))
        self.rows = spread_sample(sample(self.dataset, self.dataset.split.train), self._affordable)
        # The parts of a block have no settings of their own for a fix to change.
        self.cards = [stage for stage in self.plan if not stage.part_of]
        self.dense = [stage for stage in self.plan if stage.id in self.layers(Dense)]
        self.hidden = self.dense[:-1]
        self.relus = [
            stage.id for stage in self.cards if (f := stage.layer.activation_kind) and f.can_die
        ]
        self.attends = any(stage.layer.ignores_order for stage in self.plan)
        self.is_penalised = bool(self.settings.l1 or self.settings.l2)

    def layers(self, kind: type[L]) -> dict[str, L]:
        return {stage.id: stage.layer for stage in self.cards if isinstance(stage.layer, kind)}

    def gain(self, new: float, old: float) -> float:
        """How much better the new score is. One that has a unit is measured against guessing."""
        unit = abs(self.baselines[0].score) if self.metric.style == "amount" else 1
        return self.metric.gain(new, old) / (unit or 1)

    @property
    def number_target(self) -> dict[str, Array]:
        """The answers as one more column of numbers, if that is what they are."""
        dataset = self.dataset
        return {dataset.target.name: dataset.answers} if self.traits.predicts_number else {}

    @property
    def feature_layers(self) -> list[Stage]:
        """The hidden layers that need an activation, and that are better for being wider."""
        return self.hidden

    @property
    def usual_penalty(self) -> float:
        """The L2 that a template would choose for this data."""
        return table_settings(self.dataset).l2

    @property
    def targets(self) -> Array:
        """One for each answer in `rows`, as the loss takes them."""
        return self.task.encode(self.task.answers(self.rows))

    @property
    def gap(self) -> float:
        """How far the held-out score is behind the training score. NaN if nothing is held out."""
        return self.gain(self.train_score, self.held_out_score)

    @property
    def notes(self) -> list[str]:
        """Evidence for any verdict on a finished run."""
        return []

    @cached_property
    def network(self) -> Network:
        return self.work.network()

    @cached_property
    def now(self) -> Predictions:
        return evaluate(self.network, self.task, self.rows)

    @cached_property
    def held_out(self) -> Predictions:
        rows = spread_sample(self.dataset.split.held_out, self._affordable)
        return evaluate(self.network, self.task, rows)

    @cached_property
    def decided(self) -> Predictions:
        """The held-out answers with the student's threshold."""
        return self.held_out.decided_by(self.work.task)

    @cached_property
    def fit_score(self) -> float:
        """On training rows. A network with no class weights is adjusted as the baselines are."""
        now, task = self.now, self.task
        if task.policy.balances_loss or not task.policy.balances_score:
            return now.score
        return task.predictions(now.rows, task.as_rival(now.values)).score

    @property
    def train_score(self) -> float:
        return float(self.history["train_score"][-1]) if self._is_recorded else self.now.score

    @property
    def held_out_score(self) -> float:
        if self._is_recorded:
            return float(self.history["held_out_score"][-1])
        return self.held_out.score if len(self.dataset.split.held_out) else math.nan

    @property
    def _is_recorded(self) -> bool:
        """Recorded scores come from more rows, but are out of date once weights are typed."""
        return len(self.history) > 0 and not self.checkpoint.by_hand

    @property
    def baselines(self) -> list[Baseline]:
        return scored_baselines(self.task)

    @property
    def best_baseline(self) -> Baseline:
        return max(self.baselines, key=lambda baseline: self.gain(baseline.score, 0))

    @property
    def can_drift(self) -> bool:
        """Rows that are held out at random differ from the others only by luck."""
        split = self.dataset.choice.split
        return split.method != "random" or split.held_out_from is not None

    @cached_property
    def whole_epochs(self) -> Array:
        """Points within an epoch score only a sample of the rows, so they do not compare exactly."""
        return self.history[self.history["epoch"] % 1 == 0]

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of the best answer that ignores the inputs: the scale for every other loss."""
        answers, by_class = self.targets, self.task.class_weights
        T = as_vectors(answers, self.plan[-1].shape[-1])
        weights = None if by_class is None else by_class[answers]
        scores = np.average(T.astype(np.float64), axis=0, weights=weights)
        function = self.work.project.graph.output.function
        if function != "linear":
            shares = scores.clip(1e-6, 1 - 1e-6)
            scores = np.log(shares if function == "softmax" else shares / (1 - shares))
        return max(self.network.loss.mean(np.broadcast_to(scores, T.shape), T, weights)[0], 1e-6)

    @cached_property
    def curve(self) -> Array:
        """The history since the learning rate or optimizer last changed."""
        since, current = math.inf, (self.settings.learning_rate, self.settings.optimizer)
        for change in reversed(self.checkpoint.changes):
            if (change.settings.learning_rate, change.settings.optimizer) != current:
                break
            since = change.step
        return self.history[self.history["step"] >= since]

    @property
    def share_done(self) -> float:
        return 1.0 if self.is_over else self.checkpoint.epoch / self.settings.epochs

    @property
    def recent_fall(self) -> float:
        """How far the training loss fell in the last quarter of the run so far."""
        losses = self.history["train_loss"]
        return float(losses[3 * (len(losses) - 1) // 4] - losses[-1]) if len(losses) else 0.0

    @property
    def has_settled(self) -> bool:
        """Good runs often start on a plateau, so a flat loss counts only in the second half."""
        is_flat = len(self.history) > 8 and self.recent_fall < 0.01 * self.guessing_loss
        return self.is_over or (self.share_done >= 0.5 and is_flat)

    @property
    def margin(self) -> float:
        """Scores that are closer than this could differ by the luck of the rows."""
        return max(CLEAR_GAP, self._luck(self.rows))

    @property
    def held_out_margin(self) -> float:
        return max(CLEAR_GAP, self._luck(self.dataset.split.held_out))

    def _luck(self, rows: Array) -> float:
        """In balanced accuracy, the few rows of a rare class bring most of it."""
        if not (self.task.policy.balances_score and len(rows)):
            return 1 / math.sqrt(max(len(rows), 1))
        sizes = np.unique(self.task.answers(rows), return_counts=True)[1]
        return math.sqrt((1 / sizes).sum()) / len(sizes)

    @property
    def lags(self) -> bool:
        """Whether a simple rule shows that the training rows can be fitted clearly better."""
        behind = self.gain(self.best_baseline.score, self.fit_score)
        return behind > self.margin or self._forgets_words

    @property
    def _forgets_words(self) -> bool:
        """Remembering each word's tag is part of a tagger's job, so it should come near that."""
        behind = self.gain(self.baselines[-1].from_memory, self.now.score)
        return self.traits.should_memorise and behind > 3 * self.margin

    @property
    def only_guesses(self) -> bool:
        # With one common class, a useful network can match its accuracy, so the loss counts too.
        return (
            self.gain(self.now.score, self.baselines[0].score) < self.margin
            and self.now.loss > 0.93 * self.guessing_loss
        )

    @property
    def is_held_back(self) -> bool:
        """With a layer frozen or a unit switched off, the student may want it to learn badly."""
        return any(stage.layer.switched() for stage in self.plan)

    def nonlinearity_of(self, dense: Stage) -> Stage | None:
        """The card that keeps this Dense layer and the next one from being one linear layer."""
        for each in self.plan[self.plan.index(dense) :]:
            if each is not dense and each in self.dense:
                break
            has_activation = each.layer.activation_kind not in (None, ACTIVATIONS["none"])
            if has_activation or type(each.layer) not in LINEAR_KINDS:
                return each
        return None

    @property
    def calmer_rate(self) -> float:
        return fixes.calmer_rate(self.settings)

    @property
    def all_clear(self) -> str:
        return "The coach's checks find nothing wrong."

    def comparison(self) -> str:
        scores = {each.name: each.score for each in (self.baselines[0], self.best_baseline)}
        rules = " and ".join(f"“{name}” {self.metric.named(each)}" for name, each in scores.items())
        if self._forgets_words:
            from_memory = self.metric.named(self.baselines[-1].from_memory)
            rules += f"; remembering each word's tag {from_memory}"
        score = self.metric.named(self.now.score)
        some = f"{len(self.rows):,} of the " * (len(self.rows) < len(self.dataset.split.train))
        return f"On {some}training {self.noun}s the network scores {score}. Baselines: {rules}."
