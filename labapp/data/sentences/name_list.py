"""English words, sorted by how likely each is to be a person's name.

Saved weights depend on this list, so it must not change.
"""

import tomllib
from functools import cache
from typing import Any

from labapp.shipped import shipped


@cache
def name_list() -> dict[str, Any]:
    """Its `credit`, and its `words`: for each of WORD_KINDS, one text in lower case."""
    return tomllib.loads(shipped("sample_data", "text", "name-list.toml").read_text("utf-8"))


@cache
def word_kinds() -> dict[str, int]:
    """Each word's place in WORD_KINDS."""
    texts = name_list()["words"].values()
    return {word: kind for kind, text in enumerate(texts) for word in text.split()}
