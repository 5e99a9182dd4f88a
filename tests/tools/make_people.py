"""Write the real sentences of the `people` sample.

python -m tests.tools.make_people wikigold.conll.txt crossner-ai.conll crossner-literature.conll ...
"""

import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

SAMPLE = Path(__file__).parents[2] / "sample_data" / "people"
PEOPLE = {"PER", "person", "writer", "politician", "scientist", "researcher", "musicalartist"}
TEST_SHARE = 0.15
SWEARING = re.compile("fuck|cunt|bitch", re.IGNORECASE)  # in song titles; a class may see any row
ALIKE = 0.6  # the share of a sentence's word pairs that an earlier one must have, to be a repeat


def sentences_in(path):
    """Each is its source, its words and their tags. An article's number follows its source."""
    name = path.name.partition(".")[0]
    articles = path.read_text("utf-8").split("-DOCSTART- O")
    for article, text in enumerate(articles, 1):
        for block in filter(str.strip, text.split("\n\n")):
            words, tags = zip(*map(str.split, block.strip().split("\n")), strict=True)
            yield f"{name} article {article}" if len(articles) > 1 else name, words, people(tags)


def people(tags):
    """Only people keep their tags. WikiGold has no B-, so there a name begins after any other tag."""
    return [
        "O"
        if tag[2:] not in PEOPLE
        else "I-PER"
        if tag[0] == "I" and before[2:] == tag[2:]
        else "B-PER"
        for before, tag in pairwise(["O", *tags])
    ]


def without_repeats(sentences):
    rows_with = defaultdict(list)
    for row, sentence in enumerate(sentences):
        keys = ["".join(filter(str.isalnum, word.casefold())) for word in sentence[1]]
        pairs = set(pairwise(["", *filter(None, keys), ""]))
        shared = Counter(other for pair in pairs for other in rows_with[pair])
        if max(shared.values(), default=0) < ALIKE * len(pairs):
            yield sentence
            for pair in pairs:
                rows_with[pair].append(row)


if __name__ == "__main__":
    random, is_test = np.random.RandomState(0), {}
    parts = {"train": [], "test": []}
    everything = [each for file in sys.argv[1:] for each in sentences_in(Path(file))]
    for row, (source, words, tags) in enumerate(without_repeats(everything)):
        group = source if " article " in source else row
        part = "test" if is_test.setdefault(group, random.rand() < TEST_SHARE) else "train"
        if any(map(SWEARING.search, words)):
            continue
        lines = [f"# source = {source}", *map(" ".join, zip(words, tags, strict=True))]
        parts[part].append("\n".join(lines) + "\n")
    SAMPLE.mkdir(exist_ok=True)
    for part, blocks in parts.items():
        (SAMPLE / f"{part}.conll").write_text("\n".join(blocks), "utf-8", newline="\n")
        print(part, len(blocks), "of", len(everything))
