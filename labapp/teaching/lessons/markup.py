"""Tells a lesson's maths from its prose, and keeps other people's words from being read as either."""

import re
import string
from collections.abc import Callable

PUNCTUATION = re.escape(string.punctuation)
# An escaped sign, a span of code, or a dollar sign and what follows up to the next.
TOKEN = re.compile(r"\\.|`[^`\n]+`|(\$\$?)(?=((?:\\.|[^$\\]){1,400})\1(\w?))", re.DOTALL)


def _is_maths(body: str, after: str) -> bool:
    """Prices are not: "$2 and pots cost $5", "$2-$5", "2$ or 5$"."""
    is_tight, is_amount = body == body.strip(), bool(re.match(r"\s*\.?\d", body))
    if is_tight and re.search(r"\\[A-Za-z]", body):
        return True
    has_words = re.search(r"(?<![\\{\w])([^\W\d_]{3,}|or|to)\b", body)
    if re.match(r"[,;:?)]|\.\s|\s*$", body) or (is_amount and (after or has_words)):
        return False
    return is_tight or not (has_words or after.isdigit())


def rewritten(text: str, prose: Callable[[str], str], maths: Callable[[str], str]) -> str:
    """The text after each part has been through its function. Maths comes without its $ signs."""
    parts, done, position = [], 0, 0
    while match := TOKEN.search(text, position):
        position = match.end()
        if match[1] and _is_maths(match[2], match[3]):
            parts += [prose(text[done : match.start()]), maths(match[2])]
            position = done = match.end(2) + len(match[1])
    return "".join([*parts, prose(text[done:])])


def escaped(text: str) -> str:
    """Markdown that shows this text as it is."""
    return re.sub(rf"(?![.,%])[{PUNCTUATION}]", r"\\\g<0>", text)
