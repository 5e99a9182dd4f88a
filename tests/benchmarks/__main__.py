"""Every speed figure beside its target: python -m tests.benchmarks [ROW ...]"""

import argparse
import subprocess
import sys

import psutil

TRAINING = {
    "small-mlp": "6× PyTorch, and ahead of every peer",
    "mnist-mlp": "2× PyTorch",
    "lenet": "2× the fastest peer",
    "lstm-tagger": "2× PyTorch, and ahead of every peer",
    "transformer": "1.6× PyTorch, and 1.5× tuned PyTorch",
}
LIVE = ("penguins", "regression", "several-numbers", "forecast", "mnist-mlp-window", "lenet-window")
LIVE += ("reconstruction", "pretrained", "names", "reverse-digits", "labelled-sentences")
WINDOW = ("launch", *LIVE, "shakespeare", "pages", "opening", "stepping", "largest", "saving")
WINDOW += ("pad", "typing", "dragging", "large-graph", "sweep", "csv")
ON_REQUEST = ("soak", "soak-transformer", "soak-lenet", "actions", "language", "photos")


def run(module, *words):
    """In a new process, so that no row inherits another's memory, caches or threads."""
    command = [sys.executable, "-u", "-m", f"tests.benchmarks.{module}", *words]
    return subprocess.run(command, check=False).returncode


def train(row, sentences):
    if row == "lstm-tagger" and not sentences:
        print("lstm-tagger is left out: it needs --sentences FILE")
        return 0
    words = ("recurrent", sentences, row) if row == "lstm-tagger" else ("training", row)
    words = ("transformer",) if row == "transformer" else words
    process, failed = psutil.Process(), 0
    if hasattr(process, "cpu_affinity"):  # macOS has none
        cores = process.cpu_affinity()
        print(f"\nOn one core (target: {TRAINING[row]})")
        process.cpu_affinity(cores[:1])
        failed = run(*words, "--seconds", "0.5")
        process.cpu_affinity(cores)
    print("On all cores")
    return run(*words, "--seconds", "0.5") or failed


def main():
    rows = (*TRAINING, *WINDOW)
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help=f"of {', '.join(rows)} (the default), {', '.join(ON_REQUEST)}")
    add("--window", action="store_true", help="all of the window's rows, and none for training")
    add("--sentences", metavar="FILE", help="tagged sentences in the CoNLL format")
    add("--csv", metavar="FILE", help="a large table; default: 42,000 × 785 random pixels")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - {*rows, *ON_REQUEST}:
        parser.error(f"no such row: {', '.join(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    failed = 0
    for row in arguments.rows or (WINDOW if arguments.window else rows):
        if row in TRAINING:
            failed |= train(row, arguments.sentences)
            continue
        print(f"\n{row}")
        if row in ("actions", "language", "photos"):
            failed |= run(row)
        else:
            failed |= run("window", row, *filter(None, [row == "csv" and arguments.csv]))
    return failed


if __name__ == "__main__":
    sys.exit(main())
