"""How often the coach names a planted fault, and how often it cries wolf.

python -m tests.benchmarks.coach [planted | healthy] [--seeds 10] [--looks 100]
python -m tests.benchmarks.coach --tables FOLDER [--skip FILE ...] [--seeds 10]
"""

import argparse
from collections import Counter
from pathlib import Path

from labapp.training.threads import limit_blas_threads
from tests.benchmarks import coach_tables
from tests.teaching.planted import HEALTHY, PLANTED, alarms, outcome


def planted(seeds):
    print("| fault | planted as | named | fix helps | named instead |\n|---|---|---|---|---|")
    for fault, ways in PLANTED.items():
        for way, make in ways.items():
            results = [outcome(make(seed)) for seed in seeds]
            helps = [helped for named, helped in results if named == fault]
            others = Counter(named or "nothing" for named, _ in results if named != fault)
            named, helped = f"{len(helps)}/{len(seeds)}", f"{sum(helps)}/{len(helps)}"
            print(f"| {fault} | {way} | {named} | {helped} | {listed(others)} |", flush=True)


def healthy(seeds, looks):
    quiet = 0
    for name, make in HEALTHY.items():
        raised = [alarms(make(seed), looks) for seed in seeds]
        quiet += raised.count(set())
        if any(raised):
            print(f"{name}: {listed(Counter(f for each in raised for f in each))}", flush=True)
    print(f"No alarm in {quiet} of {len(HEALTHY) * len(seeds)} healthy runs.")


def listed(counts):
    return ", ".join(f"{name} ×{count}" for name, count in counts.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=["planted", "healthy"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--looks", type=int, default=100, help="verdicts in each healthy run")
    parser.add_argument(
        "--tables", type=Path, help="a folder whose expected.json names the targets"
    )
    parser.add_argument("--skip", nargs="*", default=[], help="tables to leave out")
    arguments = parser.parse_args()
    limit_blas_threads()
    seeds = range(arguments.seeds)
    if arguments.tables:
        coach_tables.measure(arguments.tables, arguments.skip, seeds)
    else:
        if arguments.only != "healthy":
            planted(seeds)
        if arguments.only != "planted":
            healthy(seeds, arguments.looks)
