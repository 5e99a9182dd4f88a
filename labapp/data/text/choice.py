"""What the student has chosen to do with a text."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from labapp.data.choice import DataChoice, Options
from labapp.data.split import SplitChoice
from labapp.data.text.text import BREAK, Text, Unit
from labapp.engine.settings import Control
from labapp.errors import LabError

UNITS = {"character": "Characters", "word": "Words"}
TASKS = {"next-character": "character", "next-word": "word"}
HELD_OUT = 0.1
FEWEST_ITEMS, LONGEST_ITEM, MOST_WORDS_IN_ITEM = 20, 40, 3
LINES_JUDGED = 2000


def is_list(text: Text) -> bool:
    """Whether its lines are short items, such as names, and not verse or prose."""
    lines = text.text[: LINES_JUDGED * 100].split(BREAK)[:-1][:LINES_JUDGED]
    items = [line for line in map(str.strip, lines) if line]
    if len(items) < max(FEWEST_ITEMS, 0.45 * len(lines)):
        return False
    longest, words = np.quantile([*map(len, items)], 0.95), [len(each.split()) for each in items]
    return bool(longest <= LONGEST_ITEM and np.median(words) <= MOST_WORDS_IN_ITEM)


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
            raise LabError(f"{text.name} is a text, so its target is always the next token.")
        return cls(split=SplitChoice(held_out=HELD_OUT)).with_lines(is_list(text))

    def with_lines(self, by_line: bool) -> Self:
        """A list's items are held out at random. Of a running text, the end is."""
        split = self.split.changed(method="random" if by_line else "order")
        return self.changed(by_line=by_line, split=split)

    def with_options(self, text: Text, options: Options) -> Self:
        if options._replace(task=None) != Options() or options.task not in (None, *TASKS):
            raise LabError(
                f"{text.name} is a text. It has no columns, and its --task is {' or '.join(TASKS)}."
            )
        return self.changed(unit=TASKS[options.task]) if options.task else self

    def described(self, text: Text) -> dict[str, Any]:
        tokens = text.tokens(self.unit, self.by_line)
        return {
            "task": f"next-{self.unit}",
            "tokens": len(tokens.cells) - 1,
            "different_tokens": len(tokens.spellings),
            "item_on_each_line": self.by_line,
        }
