"""What the views want to know about one checkpoint. Each answer is worked out once, if asked."""

from functools import cached_property

from labapp.data.dataset import Example
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import OUTPUT
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import evaluate

VIEW_BUDGET = 2e8  # multiplications that one view may spend on a redraw: a few milliseconds
MOST_ROWS = 10_000


class Moment:
    def __init__(self, work: Work) -> None:
        assert work.checkpoint is not None
        self.work, self.dataset, self.checkpoint = work, work.dataset, work.checkpoint
        self.network, self.task = work.network(), work.task
        self._traced: tuple[Example, NetworkWeights] | None = None
        self._guessed: tuple[Example, Array] | None = None

    def affordable(self, wanted: int) -> int:
        """How many examples a view may run through the network."""
        return min(wanted, max(16, int(VIEW_BUDGET / self.work.analysis.work)))

    def predictions(self, rows: Array, most: int = MOST_ROWS) -> Predictions:
        return evaluate(self.network, self.task, spread_sample(rows, self.affordable(most)))

    @cached_property
    def held_out(self) -> Predictions:
        """Of every held-out row, unless that would make the window stutter."""
        return self.predictions(self.dataset.split.held_out)

    def recorded(self, column: str) -> float | None:
        """What training measured with these very weights, on more rows than a view could afford."""
        history, step = self.checkpoint.history, self.checkpoint.step
        is_current = len(history) and history["step"][-1] == step != self.work.timeline.edited_at
        return float(history[column][-1]) if is_current else None

    def whole_score(self, is_training: bool = False) -> float | None:
        """The score that training recorded on all held-out rows, if it is the one to show.

        During training that is the latest. At rest it must be of these very weights.
        """
        history, rows = self.checkpoint.history, len(self.dataset.split.held_out)
        whole = history[(history["epoch"] % 1 == 0) | (rows <= self.dataset.rows_sampled)]
        if self.task.policy.has_threshold or not len(whole):
            return None
        is_current = whole["step"][-1] == self.recorded("step")
        return float(whole["held_out_score"][-1]) if is_training or is_current else None

    def trace(self, example: Example) -> NetworkWeights:
        """Each layer's named intermediates for one example."""
        if self._traced is None or self._traced[0] is not example:
            self._traced = example, self.network.trace(example.inputs)
        return self._traced[1]

    def answer_to(self, example: Example) -> Array:
        """Each class's probability, or the predicted number."""
        return self.task.decode_for(example, self.trace(example)[OUTPUT]["output"])

    def guesses_for(self, example: Example) -> Array:
        """The class, or each word's tag. The likeliest tags of a long sentence are slow to find."""
        if self._guessed is None or self._guessed[0] is not example:
            self._guessed = example, self.task.guesses(self.answer_to(example))
        return self._guessed[1]
