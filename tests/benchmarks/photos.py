"""The pretrained network against training from scratch, from opening the photos to the result.

python -m tests.benchmarks.photos [FOLDER ...]

It needs the weights, from labapp fetch. Without a folder it uses the groceries sample.
"""

import argparse
import json
import subprocess
import sys
import time

import numpy as np
import psutil


def trained(data, template, seed):
    """In a new process, so that no features are remembered. Gives the accuracy and the seconds."""
    words = ["train", data, "--template", template, "--seed", str(seed), "--json"]
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", "labapp", *words])
    return json.loads(output)["metrics"]["accuracy"], time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["groceries"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments, process = parser.parse_args(), psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        process.cpu_affinity(process.cpu_affinity()[:1])
    print("On one core (target for groceries: 85% in 15 s)")
    for data in arguments.data:
        for template in ("pretrained", "small-cnn"):
            runs = [trained(data, template, seed) for seed in range(arguments.seeds)]
            scores, seconds = np.transpose(runs)
            spread = f"{scores.min():.1%} to {scores.max():.1%}"
            print(f"{data} {template}: {scores.mean():.1%} ({spread}), {np.median(seconds):.1f} s")


if __name__ == "__main__":
    main()
