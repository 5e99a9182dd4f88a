"""Every speed figure beside its target: python -m tests.benchmarks [ROW ...]"""

import argparse
import os
import subprocess
import sys

import psutil

TRAINING = {
    "small-mlp": "6× PyTorch, and 1.2× the fastest peer",
    "mnist-mlp": "2× PyTorch, and 0.9× the fastest peer",
    "lenet": "2.5× PyTorch, and 2× the fastest peer",
    "lenet-batch-400": "2× PyTorch, and 1.7× the fastest peer",
    "rgb-64": "ahead of every peer",
    "lstm-tagger": "2.7× PyTorch, and 1.25× the fastest peer",
    "transformer": "1.6× PyTorch, and 1.5× the fastest peer",
}
AVX2_ONLY = {
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}
LIVE = ("penguins", "regression", "several-numbers", "forecast", "mnist-mlp-window", "lenet-window")
LIVE += ("reconstruction", "pretrained", "names", "reverse-digits", "labelled-sentences")
WINDOW = ("launch", *LIVE, "shakespeare", "pages", "opening", "stepping", "largest", "saving")
WINDOW += ("pad", "typing", "dragging", "large-graph", "sweep", "csv")
ON_REQUEST = ("soak", "soak-transformer", "soak-lenet", "actions", "language", "photos")


def run(module, *words, **variables):
    """In a new process, so that no row inherits another's memory, caches or threads."""
    command = [sys.executable, "-u", "-m", f"tests.benchmarks.{module}", *words]
    return subprocess.run(command, check=False, env=os.environ | variables).returncode


def train(row, sentences, avx2):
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
        if avx2:
            print("On one core, with every library held to AVX2")
            failed |= run(*words, "--seconds", "0.5", **AVX2_ONLY)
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
    add("--avx2", action="store_true", help="also time training without AVX-512")
    add("--training", action="store_true", help="add all the training rows to those named")
    arguments = parser.parse_args()
    if arguments.training:
        arguments.rows = [*TRAINING, *arguments.rows]
    if unknown := set(arguments.rows) - {*rows, *ON_REQUEST}:
        parser.error(f"no such row: {', '.join(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    failed = 0
    for row in arguments.rows or (WINDOW if arguments.window else rows):
        if row in TRAINING:
            failed |= train(row, arguments.sentences, arguments.avx2)
            continue
        print(f"\n{row}")
        if row in ("actions", "language", "photos"):
            failed |= run(row)
        else:
            failed |= run("window", row, *filter(None, [row == "csv" and arguments.csv]))
    return failed


if __name__ == "__main__":
    sys.exit(main())
