"""Training speed beside the peers that are installed, in examples a second.

python -m tests.benchmarks.training [small-mlp] [--seconds 2]
"""

import argparse
import time
from importlib.util import find_spec
from statistics import median

from labapp.project.work import Work
from labapp.training.threads import limit_blas_threads
from tests.benchmarks.peers import PEERS

NETWORKS = {"small-mlp": "penguins"}  # template: sample
ROUNDS = 3


def lab_speed(work, seconds):
    """Whole runs of the template, timed as `labapp train` times them: all but the scoring."""
    examples = spent = 0
    while spent < seconds:
        trainer = work.trainer()
        started = time.perf_counter()
        trainer.run()
        spent += time.perf_counter() - started - trainer.scoring_seconds
        examples += trainer.epoch * len(work.dataset.split.train)
    return examples / spent


def peer_speed(train, seconds):
    train()  # compiles, and warms the caches
    examples, started = 0, time.perf_counter()
    while (spent := time.perf_counter() - started) < seconds:
        examples += train()
    return examples / spent


def compare(template, seconds):
    work = Work.of_sample(NETWORKS[template]).with_template(template)
    peers = {name: set_up(work) for name, (module, set_up) in PEERS.items() if find_spec(module)}
    # Taking turns spreads the computer's busy moments over all of them.
    rounds = [
        {"Layer Lab": lab_speed(work, seconds)}
        | {name: peer_speed(train, seconds) for name, train in peers.items()}
        for _ in range(ROUNDS)
    ]
    speeds = {name: median(each[name] for each in rounds) for name in rounds[0]}
    print(f"{template} on {NETWORKS[template]}, batches of {work.project.training.batch_size}")
    print(f"  {'':16}{'examples/s':>12}{'lab ÷ this':>12}")
    for name, speed in speeds.items():
        print(f"  {name:16}{speed:12,.0f}{speeds['Layer Lab'] / speed:11.2f}×")
    for name in PEERS.keys() - peers:
        print(f"  {name} is not installed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("network", nargs="?", choices=NETWORKS, help="default: all")
    parser.add_argument("--seconds", type=float, default=2, help="for each library in each round")
    arguments = parser.parse_args()
    limit_blas_threads()
    for template in [arguments.network] if arguments.network else NETWORKS:
        compare(template, arguments.seconds)
