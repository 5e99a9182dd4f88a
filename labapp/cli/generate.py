"""labapp generate"""

import argparse
import sys
from itertools import islice
from pathlib import Path

from labapp.data.tables.table import quoted
from labapp.data.text.dataset import TextDataset
from labapp.data.text.text import BREAK, shown, spaced
from labapp.errors import LabError
from labapp.project import lab_file
from labapp.tasks.writing import Sampling, written


def declare(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, Sampling()
    add("project", type=Path, metavar="FILE.lab", help="a network that was trained on a text")
    add("--prompt", default="", metavar="TEXT", help="the start of the text")
    add("--length", type=int, default=500, metavar="N", help="how many tokens to write (500)")
    add(
        "--temperature",
        type=float,
        default=usual.temperature,
        metavar="X",
        help=f"low is safe and high is wild; 0 takes the likeliest token ({usual.temperature})",
    )
    add("--top-k", type=int, metavar="K", help="draw only among the K likeliest tokens")
    add("--seed", type=int, default=0, metavar="N", help="the same seed writes the same text (0)")


def run(arguments: argparse.Namespace) -> int:
    sampling = Sampling().changed(temperature=arguments.temperature, top_k=arguments.top_k)
    if not 0 <= arguments.length < 2**32 or not 0 <= arguments.seed < 2**32:
        raise LabError(f"--length and --seed should each be between 0 and {2**32 - 1}.")
    work, prompt = lab_file.load(arguments.project), arguments.prompt
    dataset = work.dataset
    if not isinstance(dataset, TextDataset):
        raise LabError(
            f"{arguments.project.name} was not trained on a text, so it cannot write. "
            "Use labapp predict with it, or train a network on a text file."
        )
    network, given = work.network(), dataset.prompt_tokens(prompt)
    if work.checkpoint and not work.checkpoint.step:
        print("This network has not been trained.", file=sys.stderr)
    if unknown := [shown(t) for t in dict.fromkeys(given) if t not in dataset.encoder.tokens]:
        print(f"Not in the vocabulary, so read as “unknown”: {quoted(unknown)}.", file=sys.stderr)
    print(prompt, end="")
    before = BREAK if prompt[-1:].isspace() else given[-1]
    tokens = written(network, dataset, prompt, sampling, arguments.seed)
    for token in islice(tokens, arguments.length):
        print(*spaced([token], dataset.choice.unit, before), end="", flush=True)
        before = token
    if sys.stdout.isatty():  # a file gets exactly the tokens that were asked for
        print()
    return 0
