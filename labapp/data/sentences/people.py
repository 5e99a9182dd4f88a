"""Real sentences in which people are tagged, with invented ones added for training."""

from collections.abc import Iterator
from typing import NamedTuple

from labapp.background import pause_point
from labapp.data.copies import first_copies
from labapp.data.sentences.sentences import Sentences, starts_of
from labapp.data.tables.table import make_table
from labapp.shipped import shipped

SOURCE = "# source = "


class Tagged(NamedTuple):
    source: str  # such as "crossner-ai" or "wikigold article 3"
    words: list[str]
    tags: list[str]


def _sentences(sample: str, part: str) -> Iterator[Tagged]:
    """These files have one known layout, so this is several times quicker than `read_tagged`."""
    text = shipped("sample_data", sample, f"{part}.conll").read_text("utf-8")
    for block in text.strip().split("\n\n"):
        pause_point()
        heading, _, lines = block.partition("\n") if block.startswith(SOURCE) else ("", "", block)
        cells = lines.split()
        tags = [tag if tag.endswith("PER") else "O" for tag in cells[1::2]]
        yield Tagged(heading.removeprefix(SOURCE), cells[::2], tags)


def people(unseen: str | None = None) -> Sentences:
    """With `unseen`, all of that source is the test part, and none of it is trained on."""
    train, test = (list(_sentences("people", part)) for part in ("train", "test"))
    if unseen:
        test = [each for each in train + test if each.source == unseen]
        train = [each for each in train if each.source != unseen]
    invented = [each for part in ("train", "test") for each in _sentences("names", part)]
    every = train + invented + test
    columns = {
        "word": [word for each in every for word in each.words],
        "tag": [tag for each in every for tag in each.tags],
    }
    articles = first_copies(
        each.source if " article " in each.source else row for row, each in enumerate(every)
    )
    return Sentences(
        make_table("people", columns),
        starts_of([len(each.words) for each in every]),
        "word",
        "tag",
        test_from=len(train) + len(invented),
        invented=(len(train), len(train) + len(invented)),
        articles=tuple(articles.tolist()),
    )
