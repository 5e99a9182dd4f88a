"""Drives the window at random: python -m tests.ui.random_actions --seeds 10 --actions 2000

Each seed has a process of its own, so that a crash or a hang is reported like any other fault.
A seed fixes the student's choices; how far training gets between them depends on the computer.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

LAST_LINES = 25


def faults_of(seed, actions, reached=None):
    """A report of each different fault, with the actions that led to it. Adds to `reached`."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--first", str(seed), "--actions", str(actions), "--inside", folder]
        run = subprocess.run(
            [sys.executable, "-u", "-X", "utf8", "-m", "tests.ui.random_actions", *options],
            cwd=Path(__file__).parents[3],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    if reached is not None and (counts := re.search("^REACHED (.*)", run.stdout, re.MULTILINE)):
        reached.update(json.loads(counts[1]))
    log, *parts = run.stdout.split("FAULT\n")
    reports = {}
    for part in parts:
        trace, _, after = part.partition("END\n")
        reports.setdefault(trace, f"Seed {seed}, after:\n{_last(log, LAST_LINES)}\n{trace}")
        log += after
    if run.returncode:
        reports["end"] = f"Seed {seed} crashed or hung ({run.returncode}):\n{_last(log, 120)}"
    return list(reports.values())


def _last(log, count):
    return "\n".join(log.splitlines()[-count:])


def _print_counts(reached):
    for group, keys in groupby(sorted(reached), lambda key: key.partition(": ")[0]):
        print(f"{group}:", ", ".join(f"{key.partition(': ')[2]} {reached[key]}" for key in keys))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--actions", type=int, default=2000, help="for each seed")
    parser.add_argument(
        "--inside", help="an empty folder: run one seed there, printing each action"
    )
    options = parser.parse_args()
    if options.inside:
        from tests.ui.random_actions.session import wander

        wander(options.first, options.actions, options.inside)
        return 0
    total, reached = 0, Counter()
    for seed in range(options.first, options.first + options.seeds):
        started = sum(os.times()[:4])
        faults = faults_of(seed, options.actions, reached)
        total += len(faults)
        summary = f"Seed {seed}: {options.actions} actions, {len(faults)} faults"
        cost = f"{sum(os.times()[:4]) - started:.0f} s of CPU"
        print(*faults, f"{summary}, {cost}", sep="\n", flush=True)
    _print_counts(reached)
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
