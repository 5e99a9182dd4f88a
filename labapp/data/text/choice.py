"""What the student has chosen to do with a text."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.split import SplitChoice
from labapp.data.text.recognition import first_lines, is_list
from labapp.data.text.text import Text, Unit
from labapp.engine.settings import Control
from labapp.errors import LabError

UNITS = {"character": "Characters", "word": "Words"}
TASKS: dict[str, Unit] = {"next-character": "character", "next-word": "word"}
HELD_OUT = 0.1
CONTEXTS, SHORT_CONTEXTS = (32, 64, 128), (16, 8, 4)
ENOUGH_WINDOWS = 10


class TextChoice(DataChoice):
    kind: Literal["text"] = "text"
    unit: Annotated[Unit, Control(UNITS)] = Field(
        default="character",
        title="Tokens",
        description="What the network reads and predicts, one at a time.",
    )
    by_line: Annotated[bool, Control()] = Field(
        default=False,
        title="An item on each line",
        description="Each line, such as a name, is learned by itself. Otherwise the text runs on.",
    )
    context: Annotated[int, Control(suggestions=(1, 4, 8, 16, 32, 64, 128))] = Field(
        default=32, ge=1, le=1024, description="The most tokens that the network sees at once."
    )
    vocabulary_size: Annotated[int, Control(suggestions=(100, 500, 1000, 2000, 5000))] = Field(
        default=2000,
        ge=4,
        le=20_000,
        description="The commonest training tokens get an index each. All others are “unknown”.",
    )

    @classmethod
    def proposed(cls, text: Text, target: str | None = None) -> Self:
        if target:
            raise LabError(
                f"{text.name} was read as a text, whose target is always the next token. "
                "If it is a table, give its --separator."
            )
        choice = cls(split=SplitChoice(held_out=HELD_OUT))
        if not (text.has_items or is_list(text.text)):
            return choice.with_lines(False).fitted_to(text)
        lengths = [len(line.strip()) + 1 for line in first_lines(text.text)] or [0]
        fitting = (each for each in CONTEXTS if each >= np.quantile(lengths, 0.99))
        return choice.with_lines(True).changed(context=next(fitting, CONTEXTS[-1]))

    def fitted_to(self, text: Text) -> Self:
        """With a shorter context, if a short text would have too few windows."""
        most = (len(text.tokens(self.unit, self.by_line).cells) - 1) // ENOUGH_WINDOWS
        if self.by_line or most >= self.context:
            return self
        shorter = next((each for each in SHORT_CONTEXTS if each <= most), SHORT_CONTEXTS[-1])
        return self.changed(context=min(shorter, self.context))

    def following(self, old: DataChoice, source: Text) -> Self:
        if not isinstance(old, TextChoice):
            return self
        context = old.context if old.by_line == self.by_line else self.context
        kept = self.changed(unit=old.unit, context=context, vocabulary_size=old.vocabulary_size)
        return kept.fitted_to(source)

    def with_lines(self, by_line: bool) -> Self:
        """A list's items are held out at random. Of a running text, the end is."""
        split = self.split.changed(method="random" if by_line else "order")
        return self.changed(by_line=by_line, split=split)

    def with_options(self, text: Text, options: Options) -> Self:
        if options._replace(task=None) != Options() or options.task not in (None, *TASKS):
            raise LabError(
                f"{text.name} is a text. It has no columns, and its --task is {' or '.join(TASKS)}."
            )
        return self.changed(unit=TASKS[options.task]).fitted_to(text) if options.task else self

    def described(self, text: Text) -> dict[str, Any]:
        tokens = text.tokens(self.unit, self.by_line)
        return {
            "task": f"next-{self.unit}",
            "tokens": len(tokens.cells) - 1,
            "different_tokens": len(tokens.spellings),
            "item_on_each_line": self.by_line,
            "lines": int(np.count_nonzero(tokens.cells == tokens.cells[0])) - 1,
            "context": self.context,
        }
