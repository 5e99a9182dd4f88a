"""The `transformer` template's training speed beside PyTorch's, in windows a second.

python -m tests.benchmarks.transformer [--seconds 1]
"""

import argparse

import numpy as np
import torch
from torch import nn

from labapp.project.work import Work
from labapp.training.threads import limit_blas_threads
from tests.benchmarks.peers import CORES
from tests.benchmarks.training import STEPS_AT_ONCE, lab, peer, race


class Block(nn.Module):
    def __init__(self, width, heads, widening):
        super().__init__()
        self.heads, self.norm = heads, nn.LayerNorm(width)
        self.project, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        wide = widening * width
        self.dense = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, wide), nn.ReLU(), nn.Linear(wide, width)
        )

    def forward(self, X):
        projected = self.project(self.norm(X)).unflatten(-1, (3, self.heads, -1))
        Q, K, V = projected.permute(2, 0, 3, 1, 4)
        read = nn.functional.scaled_dot_product_attention(Q, K, V, is_causal=True)
        H = X + self.mix(read.transpose(1, 2).flatten(2))
        return H + self.dense(H)


class Writer(nn.Module):
    def __init__(self, work):
        super().__init__()
        cards, dataset = work.project.graph.layers, work.dataset
        width = cards["embedding1"].size
        blocks = [Block(width, b.heads, b.widening) for b in cards.values() if b.kind == "block"]
        self.embedding = nn.Embedding(len(dataset.encoder.vocabulary), width)
        self.positions = nn.Parameter(torch.zeros(dataset.choice.context, width))
        self.rest = nn.Sequential(
            *blocks, nn.LayerNorm(width), nn.Linear(width, len(dataset.classes))
        )

    def forward(self, indices):
        return self.rest(self.embedding(indices) + self.positions)


def pytorch(work, tuned=False):
    """With the lab's batches, AdamW and clipping. Tuned is with fused AdamW and clipping."""
    network, settings, random = Writer(work), work.project.training, np.random.default_rng(0)
    assert sum(each.numel() for each in network.parameters()) == work.analysis.parameters
    optimizer = torch.optim.AdamW(network.parameters(), fused=tuned or None)
    order, count = work.dataset.shuffled(random), STEPS_AT_ONCE * settings.batch_size

    def stretch():
        start = random.integers(len(order) - count)
        for X, T, _ in work.task.batches(order[start : start + count], settings.batch_size):
            optimizer.zero_grad()
            scores = network(torch.from_numpy(X[..., 0])).flatten(0, 1)
            nn.functional.cross_entropy(scores, torch.from_numpy(T).flatten()).backward()
            nn.utils.clip_grad_norm_(network.parameters(), settings.clip, foreach=tuned or None)
            optimizer.step()
        return count

    return peer(stretch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=1, help="for each library in each round")
    arguments = parser.parse_args()
    limit_blas_threads()
    torch.set_num_threads(CORES)
    work = Work.of_sample("shakespeare")
    print(f"transformer on {work.dataset.name}, batches of {work.project.training.batch_size}")
    peers = {"PyTorch": pytorch(work), "PyTorch, tuned": pytorch(work, tuned=True)}
    race({"Layer Lab": lab(work), **peers}, arguments.seconds)
