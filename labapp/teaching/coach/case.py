"""The facts about one moment of a run. Each is worked out once, if asked, on a bounded sample."""

import math
from functools import cached_property

import numpy as np

from labapp.engine.analysis import Stage
from labapp.engine.arrays import Array
from labapp.engine.layers import Activation, Dense, Dropout
from labapp.engine.layers.base import WeightedLayer
from labapp.engine.network import Network
from labapp.project.work import Work
from labapp.teaching.coach.yardsticks import sample_rows, yardsticks
from labapp.training.metrics import Predictions, evaluate, spread_sample
from labapp.words import brief

BUDGET = 5e7  # multiplications in one pass through the network
CLEAR_GAP = 0.1  # in accuracy or R²


class Case:
    def __init__(self, work: Work) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset, self.checkpoint = work, work.dataset, work.checkpoint
        self.settings, self.names = work.project.training, work.analysis.names
        self.plan = work.analysis.plan()
        self.history = self.checkpoint.history
        self.is_over = self.checkpoint.is_over(self.settings)
        self.rows = spread_sample(
            sample_rows(self.dataset), max(32, int(BUDGET / work.analysis.work))
        )
        self.dense = [stage for stage in self.plan if isinstance(stage.layer, Dense)]
        self.hidden = self.dense[:-1]

    @cached_property
    def network(self) -> Network:
        return self.work.network()

    @cached_property
    def now(self) -> Predictions:
        return evaluate(self.network, self.dataset, self.rows)

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of the best answer that ignores the inputs: the scale for every other loss."""
        T = self.dataset.target.encode(self.dataset.answers_of(self.rows), self.plan[-1].shape[-1])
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
    def lags(self) -> bool:
        """Whether a simple rule shows that the training rows can be fitted clearly better."""
        return self.now.score < yardsticks(self.dataset).best.score - self.margin

    @property
    def only_guesses(self) -> bool:
        # With one common class, a useful network can match its accuracy, so the loss has a say.
        return (
            self.now.score < yardsticks(self.dataset).guess.score + self.margin
            and self.now.loss > 0.93 * self.guessing_loss
        )

    @property
    def is_held_back(self) -> bool:
        """With a layer frozen or a unit switched off, learning badly may be the very point."""
        layers = (stage.layer for stage in self.plan)
        return any(isinstance(layer, WeightedLayer) and layer.switched() for layer in layers)

    def bend_of(self, stage: Stage) -> tuple[str, str]:
        """The id of the card that bends a Dense layer's sums, and its activation or "none"."""
        for each in self.plan[self.plan.index(stage) :]:
            layer = each.layer
            if each is not stage and isinstance(layer, Dense):
                break
            if not isinstance(layer, Dense | Activation | Dropout):
                return each.id, layer.kind  # such as basis functions, which are bends themselves
            if isinstance(layer, Dense | Activation) and layer.activation != "none":
                return each.id, layer.activation
        return stage.id, "none"

    def score_text(self, score: float) -> str:
        if self.dataset.score_name == "entity F1":
            return f"F1 {score:.2f}"
        return f"{score:.0%}" if self.dataset.classes else f"R² {brief(round(score, 2))}"

    def comparison(self) -> str:
        guess, best = yardsticks(self.dataset)
        rules = " and ".join(
            f"{rule.name} scores {self.score_text(rule.score)}"
            for rule in dict.fromkeys([guess, best])
        )
        return f"On training rows the network scores {self.score_text(self.now.score)}; {rules}."
