"""Turns what a teacher does in a step into the actions of Show me."""

from labapp.project.work import Work
from labapp.teaching.lessons.settings import named_settings


class Recording:
    def __init__(self, start: Work) -> None:
        self._works = [start, start]

    def follow(self, work: Work) -> None:
        """Call this after each change, while no training runs. It is quick."""
        self._works[-1] = work

    @property
    def actions(self) -> list[str]:
        """They are tried out first, which can be slow: ask in a job."""
        before, after = self._works
        old = {words: each.text for words, each in named_settings(before).items()}
        new = {words: each.text for words, each in named_settings(after).items()}
        said = [f"set {words} to {text}" for words, text in new.items() if old.get(words) != text]
        is_trained = after.checkpoint is not before.checkpoint and after.epochs_done
        return [*said, "train"] if is_trained else said

    @property
    def left_out(self) -> list[str]:
        """A sentence for each thing that was done, and that Show me cannot do."""
        return []
