from itertools import pairwise, product

import numpy as np

from labapp.data.sentences.tags import Scheme

TAGS = ("O", "B-LOC", "I-LOC", "B-PER", "I-PER")


def is_valid(tags):
    names = ["O", *(TAGS[tag] for tag in tags)]
    return all(b[0] != "I" or a[2:] == b[2:] for a, b in pairwise(names))


def test_the_likeliest_valid_sequence_is_that_of_trying_them_all():
    random, lengths = np.random.default_rng(0), (1, 4, 2, 5, 1, 3)
    sentences = [random.dirichlet(np.ones(len(TAGS)), length) for length in lengths]
    best = [
        max(
            filter(is_valid, product(range(len(TAGS)), repeat=len(p))),
            key=lambda tags, p=p: p[range(len(p)), tags].prod(),
        )
        for p in sentences
    ]
    positions = np.concatenate([np.arange(length) for length in lengths])
    found = Scheme.of(TAGS).likeliest(np.concatenate(sentences), positions)
    assert found.tolist() == [tag for tags in best for tag in tags]
    assert found.tolist() != np.concatenate(sentences).argmax(axis=1).tolist()
