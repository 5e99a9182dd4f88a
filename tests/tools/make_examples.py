"""Trains the example projects that ship as files: python -m tests.tools.make_examples [TITLE ...]"""

import sys

from labapp.project import lab_file
from labapp.shipped import shipped
from labapp.teaching.examples import built
from tests.tools.slim import slim

SENTENCE = "Harry Potter and Hermione Granger invented a new spell"
RECIPES = {
    "Digits with a dense network": ("open mnist", "use template mnist-mlp", "train"),
    "Digits with LeNet": ("open mnist", "use template lenet", "train"),
    "Finding names": ("open names", "use template rnn-tagger", "train", f"type {SENTENCE}"),
}

if __name__ == "__main__":
    for title in sys.argv[1:] or RECIPES:
        path = shipped("resources", "examples") / f"{title}{lab_file.SUFFIX}"
        lab_file.save(built(*RECIPES[title]), path)
        slim(path)
