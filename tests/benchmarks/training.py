"""Training speed beside the peers that are installed, in examples a second.

python -m tests.benchmarks.training [NETWORK ...] [--seconds 2] [--after-epochs 5] [--peer PyTorch]
"""

import argparse
import time
from functools import partial
from importlib.util import find_spec
from statistics import median

from threadpoolctl import ThreadpoolController

from labapp.design.problems import LAST_DENSE
from labapp.engine.graph import Graph
from labapp.engine.layers import Convolution, Flatten, Pooling
from labapp.project.work import Work
from labapp.training.threads import limit_blas_threads
from tests.benchmarks.peers import CORES, PEERS
from tests.tools.noise import noisy_bands

ROUNDS = 3
STEPS_AT_ONCE = 15


def on_sample(sample, template, **settings):
    work = Work.of_sample(sample).with_template(template)
    return work.edited(work.project.changed(training=work.project.training.changed(**settings)))


def on_noise(shape, *hidden):
    work, graph = noisy_bands(shape, 914), Graph.chain(*hidden, Flatten(), LAST_DENSE)
    return work.edited(
        work.project.changed(graph=graph, training=work.project.training.changed(batch_size=64))
    )


def three_by_three(*depths, stride=1):
    for filters in depths:
        yield Convolution(filters=filters, padding=1, stride=stride)
        if stride == 1:
            yield Pooling()


NETWORKS = {
    "small-mlp": partial(on_sample, "penguins", "small-mlp"),
    **{name: partial(on_sample, "mnist", name) for name in ("mnist-mlp", "lenet", "residual")},
    **{
        f"{name}-batch-{size}": partial(on_sample, "mnist", name, batch_size=size)
        for name, size in (("lenet", 7), ("lenet", 400), ("mnist-mlp", 1), ("mnist-mlp", 1000))
    },
    "3x3": partial(on_noise, (28, 28, 1), *three_by_three(16, 32)),
    "stride-2": partial(on_noise, (28, 28, 1), *three_by_three(16, 32, stride=2)),
    "rgb-64": partial(on_noise, (64, 64, 3), *three_by_three(8, 16, 32)),
}


def lab(work):
    """The real trainer, with the time that it has spent on scoring, which does not count."""
    while True:
        trainer = work.trainer()
        rows = len(work.dataset.split.train)
        trainer.run(steps=1)
        # A small run is timed whole; a large one in stretches, so that the libraries take turns.
        steps = STEPS_AT_ONCE if work.analysis.work > 10_000 else float("inf")
        while not trainer.is_over:
            before, scoring = trainer.progress, trainer.scoring_seconds
            started = time.perf_counter()
            trainer.run(steps)
            seconds = time.perf_counter() - started - (trainer.scoring_seconds - scoring)
            yield (trainer.progress - before) * rows, seconds


def peer(train):
    train()  # compiles, and warms the caches
    pools = ThreadpoolController()
    while True:
        with pools.limit(
            limits=CORES, user_api="blas"
        ):  # the lab leaves a core free; peers need not
            started = time.perf_counter()
            stretch = train(), time.perf_counter() - started
        yield stretch


def speed(stretches, seconds):
    examples = spent = 0
    while spent < seconds:
        more, taken = next(stretches)
        examples, spent = examples + more, spent + taken
    return examples / spent


def compare(network, arguments):
    work = NETWORKS[network]()
    print(f"{network} on {work.dataset.name}, batches of {work.project.training.batch_size}")
    if arguments.after_epochs:
        trainer = work.trainer()
        trainer.run(until_epoch=min(arguments.after_epochs, work.project.training.epochs - 1))
        work = work.at(trainer.checkpoint())
    libraries = {"Layer Lab": lab(work)}
    for name in arguments.peer or PEERS:
        module, set_up = PEERS[name]
        if not find_spec(module):
            print(f"  {name} is not installed")
        elif train := set_up(work):
            libraries[name] = peer(train)
    race(libraries, arguments.seconds)


def race(libraries, seconds):
    """Taking turns spreads any drift in the computer's speed over all of them."""
    rounds = [
        {name: speed(each, seconds) for name, each in libraries.items()} for _ in range(ROUNDS)
    ]
    speeds = {name: median(each[name] for each in rounds) for name in libraries}
    print(f"  {'':16}{'examples/s':>12}{'lab ÷ this':>12}")
    for name, each in speeds.items():
        print(f"  {name:16}{each:12,.0f}{speeds['Layer Lab'] / each:11.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("networks", nargs="*", help=f"of {', '.join(NETWORKS)}; default: all")
    add("--seconds", type=float, default=2, help="for each library in each round")
    add("--after-epochs", type=int, default=0, help="train this long first, to time late epochs")
    add("--peer", action="append", choices=PEERS, help="default: all")
    arguments = parser.parse_args()
    limit_blas_threads()
    for network in arguments.networks or NETWORKS:
        compare(network, arguments)
