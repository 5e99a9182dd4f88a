"""Trains the example projects that ship as files: python -m tests.tools.make_examples [TITLE ...]"""

import sys
from dataclasses import replace

from labapp.project import lab_file
from labapp.shipped import shipped
from labapp.teaching.examples import built
from tests.tools.slim import LARGEST, slim

SENTENCE = "Harry Potter and Hermione Granger invented a new spell"
WRITER, PROMPT = "Writing like Shakespeare", "ROMEO:\nWhat say you, my good lo"
RECIPES = {
    "Digits with a dense network": ("open mnist", "use template mnist-mlp", "train"),
    "Digits with LeNet": ("open mnist", "use template lenet", "train"),
    "Finding names": ("open people", "use template rnn-tagger", "train", f"type {SENTENCE}"),
    WRITER: ("open shakespeare", "train"),
}

if __name__ == "__main__":
    for title in sys.argv[1:] or RECIPES:
        path = shipped("resources", "examples") / f"{title}{lab_file.SUFFIX}"
        work = built(*RECIPES[title])
        if title == WRITER:
            work = replace(work, example=work.dataset.typed_example(PROMPT))
        lab_file.save(work, path)
        slim(path, 0 if title in (WRITER, "Finding names") else LARGEST)
