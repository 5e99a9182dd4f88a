"""Taggers' training speed beside PyTorch's, in sentences a second.

python -m tests.benchmarks.recurrent TAGGED_FILE [NETWORK ...] [--seconds 1]
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from labapp.data.sentences.choice import SentenceChoice
from labapp.data.sentences.reading import read_tagged
from labapp.engine.layers import GRU, LSTM, RNN
from labapp.engine.shapes import Vocabulary
from labapp.project.work import Work
from labapp.tasks import task_of
from labapp.training.threads import limit_blas_threads
from tests.benchmarks.peers import CORES
from tests.benchmarks.training import lab, peer, race
from tests.engine.sentences_in_pytorch import SentenceTwin

NETWORKS = {"lstm-tagger": LSTM, "gru": GRU, "rnn": RNN}


def tagger(path, kind):
    """The `lstm-tagger` template, with this kind of layer to do the reading."""
    sentences = read_tagged(path)
    work = Work.start(sentences, SentenceChoice.proposed(sentences), "lstm-tagger")
    graph = work.project.graph
    reader = kind(**graph.layers["lstm1"].model_dump(exclude={"kind"}))
    return work.edited(work.project.changed(graph=graph.with_layer("lstm1", reader)))


def pytorch(work, packed=False, tuned=False):
    """Tuned is with fused Adam, and the whole epoch sorted by length, so that padding is rare.

    Only the lab applies dropout and looks up word shapes. PyTorch is slow at both on a CPU, which
    would flatter the lab.
    """
    dataset, size = work.dataset, work.project.training.batch_size
    network, random = SentenceTwin(work.plan, packed), np.random.default_rng(0)
    network.vocabulary = Vocabulary(network.vocabulary.words, 0)
    for id, part in network.parts.items():
        if isinstance(part, torch.nn.Dropout):
            network.parts[id] = torch.nn.Identity()
    optimizer = torch.optim.Adam(network.parameters(), fused=tuned or None)

    X = torch.from_numpy(dataset.inputs(dataset.split.train)).long()
    T, mask = task_of(dataset).targets(dataset.split.train)
    tags, lengths = torch.from_numpy(np.where(mask, T, -1)), (X[..., 0] > 0).sum(1).numpy()

    def epoch():
        order = random.permutation(len(X))[: len(X) // size * size]
        if tuned:
            order = order[np.argsort(lengths[order], kind="stable")]
        for rows in random.permutation(order.reshape(-1, size)):
            batch = torch.from_numpy(rows), slice(int(lengths[rows].max()))
            optimizer.zero_grad()
            scores, answers = network(X[batch]).flatten(0, 1), tags[batch].flatten()
            torch.nn.functional.cross_entropy(scores, answers, ignore_index=-1).backward()
            optimizer.step()
        return len(order)

    return peer(epoch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="sentences in the CoNLL format")
    parser.add_argument("networks", nargs="*", help=f"of {', '.join(NETWORKS)}; default: all")
    parser.add_argument("--seconds", type=float, default=1, help="for each library in each round")
    arguments = parser.parse_args()
    limit_blas_threads()
    torch.set_num_threads(CORES)
    for name in arguments.networks or NETWORKS:
        work = tagger(arguments.path, NETWORKS[name])
        print(f"{name} on {work.dataset.name}, batches of {work.project.training.batch_size}")
        libraries = {
            "Layer Lab": lab(work),
            "PyTorch": pytorch(work),
            "PyTorch, packed": pytorch(work, packed=True),
            "PyTorch, tuned": pytorch(work, tuned=True),
        }
        race(libraries, arguments.seconds)
