"""Drives the window at random: python -m tests.ui.random_actions --seeds 10 --actions 2000

Each seed has a process of its own, so that a crash or a hang is reported like any other fault.
A seed fixes the student's choices; how far training gets between them depends on the computer.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LAST_LINES = 25


def faults_of(seed, actions):
    """A report of each different fault, with the actions that led to it."""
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
    total = 0
    for seed in range(options.first, options.first + options.seeds):
        started = time.perf_counter()
        faults = faults_of(seed, options.actions)
        total += len(faults)
        summary = f"Seed {seed}: {options.actions} actions, {len(faults)} faults"
        print(*faults, f"{summary}, {time.perf_counter() - started:.0f} s", sep="\n", flush=True)
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
