"""The facts about one moment of a run. Each is worked out once, if asked, on a bounded sample."""

import math
from functools import cached_property

import numpy as np

from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.layers import Activation, Convolution, Dense, Dropout
from labapp.engine.layers.base import WeightedLayer
from labapp.engine.losses import as_vectors
from labapp.engine.network import Network
from labapp.engine.plan import Stage
from labapp.project.work import Work
from labapp.tasks import task_of
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import evaluate
from labapp.teaching.coach.baselines import Baseline, sample, scored_baselines

BUDGET, FINAL_BUDGET = 5e7, 5e9  # multiplications in one pass: during a run, and at its end
CLEAR_GAP = 0.1  # in accuracy or R²


class Case:
    def __init__(self, work: Work, is_thorough: bool = False) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset, self.checkpoint = work, work.dataset, work.checkpoint
        self.settings, self.names = work.project.training, work.analysis.names
        self.plan = work.analysis.plan()
        self.history = self.checkpoint.history
        self.is_over = self.checkpoint.is_over(self.settings)
        self.noun = self.dataset.noun
        budget = FINAL_BUDGET if is_thorough or self.is_over else BUDGET
        self._affordable = max(32, int(budget / work.analysis.work))
        self.rows = spread_sample(sample(self.dataset, self.dataset.split.train), self._affordable)
        self.dense = [stage for stage in self.plan if isinstance(stage.layer, Dense)]
        self.hidden = self.dense[:-1]
        self.relus = [
            stage.id
            for stage in self.plan
            if isinstance(stage.layer, Dense | Convolution | Activation)
            and stage.layer.activation == "relu"
        ]
        self.is_penalised = bool(self.settings.l1 or self.settings.l2)

    @cached_property
    def network(self) -> Network:
        return self.work.network()

    @cached_property
    def now(self) -> Predictions:
        return evaluate(self.network, task_of(self.dataset), self.rows)

    @cached_property
    def held_out(self) -> Predictions:
        rows = spread_sample(self.dataset.split.held_out, self._affordable)
        return evaluate(self.network, task_of(self.dataset), rows)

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
        """Training scores more rows than the coach can afford, but knows nothing of typed weights."""
        return len(self.history) > 0 and not self.checkpoint.by_hand

    @property
    def baselines(self) -> list[Baseline]:
        return scored_baselines(self.dataset)

    @property
    def best_baseline(self) -> Baseline:
        return max(self.baselines, key=lambda baseline: baseline.score)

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
        task = self.work.task
        T = as_vectors(task.encode(task.answers(self.rows)), self.plan[-1].shape[-1])
        scores = T.mean(axis=0, dtype=np.float64)
        function = self.work.project.graph.output.function
        if function != "linear":
            shares = scores.clip(1e-6, 1 - 1e-6)
            scores = np.log(shares if function == "softmax" else shares / (1 - shares))
        return max(self.network.loss.mean(np.tile(scores, (len(T), 1)), T)[0], 1e-6)

    @cached_property
    def curve(self) -> Array:
        """The history since the learning rate or optimizer last changed. The rest is not theirs."""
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
        """Many a good run starts on a plateau, so one is believed only after half of the run."""
        is_flat = len(self.history) > 8 and self.recent_fall < 0.01 * self.guessing_loss
        return self.is_over or (self.share_done >= 0.5 and is_flat)

    @property
    def margin(self) -> float:
        """Scores that are closer than this could differ by the luck of the rows."""
        return max(CLEAR_GAP, 1 / math.sqrt(len(self.rows)))

    @property
    def held_out_margin(self) -> float:
        return max(CLEAR_GAP, 1 / math.sqrt(max(len(self.dataset.split.held_out), 1)))

    @property
    def lags(self) -> bool:
        """Whether a simple rule shows that the training rows can be fitted clearly better."""
        return self.now.score < self.best_baseline.score - self.margin or self._forgets_words

    @property
    def _forgets_words(self) -> bool:
        """Remembering each word's tag is part of a tagger's job, so it should come near that."""
        remembered = self.baselines[-1].from_memory
        return self.dataset.per_word and self.now.score < remembered - 3 * self.margin

    @property
    def only_guesses(self) -> bool:
        # With one common class, a useful network can match its accuracy, so the loss has a say.
        return (
            self.now.score < self.baselines[0].score + self.margin
            and self.now.loss > 0.93 * self.guessing_loss
        )

    @property
    def is_held_back(self) -> bool:
        """With a layer frozen or a unit switched off, learning badly may be the very point."""
        layers = (stage.layer for stage in self.plan)
        return any(isinstance(layer, WeightedLayer) and layer.switched() for layer in layers)

    def activation_of(self, stage: Stage) -> tuple[str, str]:
        """The id of the card that applies a Dense layer's activation, and its name or "none"."""
        for each in self.plan[self.plan.index(stage) :]:
            layer = each.layer
            if each is not stage and isinstance(layer, Dense):
                break
            if not isinstance(layer, Dense | Activation | Dropout):
                return each.id, layer.kind  # such as basis functions, which are not linear
            if isinstance(layer, Dense | Activation) and layer.activation != "none":
                return each.id, layer.activation
        return stage.id, "none"

    def score_text(self, score: float) -> str:
        return self.work.task.metric.named(score)

    def comparison(self) -> str:
        scores = {each.name: each.score for each in (self.baselines[0], self.best_baseline)}
        rules = " and ".join(f"“{name}” {self.score_text(each)}" for name, each in scores.items())
        if self._forgets_words:
            rules += (
                f"; remembering each word's tag {self.score_text(self.baselines[-1].from_memory)}"
            )
        score = self.score_text(self.now.score)
        return f"On training {self.noun}s the network scores {score}. Baselines: {rules}."
