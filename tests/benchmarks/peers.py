"""The same dense network, data and batch size in other libraries, with Adam in float32.

Each peer takes a `Work` and returns a function that trains for a while and says how many examples
that was. Like the lab, each shuffles and deals its own batches.
"""

import warnings
from functools import partial
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_info


def task(work):
    """Inputs, answers, the width of each layer, and the batch size."""
    dataset, rows = work.dataset, work.dataset.split.train
    widths = [stage.shape[-1] for stage in work.plan[:-1]]
    answers = dataset.answers[rows].astype(np.int64)
    return dataset.inputs(rows), answers, widths, work.project.training.batch_size


def shuffled_batches(X, answers, size, random):
    order = random.permutation(len(X))
    X, answers = X[order], answers[order]
    return ((X[at : at + size], answers[at : at + size]) for at in range(0, len(X), size))


def pytorch(work, tuned=False):
    """Tuned is with fused Adam."""
    import torch
    from torch import nn

    X, answers, widths, size = task(work)
    blas = (pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
    torch.set_num_threads(min(blas, default=1))
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    network = nn.Sequential(*layers[:-1])
    optimizer = torch.optim.Adam(network.parameters(), fused=tuned or None)
    random = np.random.default_rng(0)

    def epoch():
        for batch in shuffled_batches(X, answers, size, random):
            inputs, targets = map(torch.from_numpy, batch)
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(inputs), targets).backward()
            optimizer.step()
        return len(X)

    return epoch


def jax_jit(work):
    """The whole step is compiled, and Python waits for it only once an epoch."""
    import jax
    import jax.numpy as jnp

    X, answers, widths, size = task(work)
    random = np.random.default_rng(0)
    weights = [
        (jnp.array(random.normal(0, shape[0] ** -0.5, shape), "float32"), jnp.zeros(shape[1]))
        for shape in pairwise(widths)
    ]

    def loss(weights, Z, targets):
        for W, b in weights:
            scores = Z @ W + b
            Z = jax.nn.relu(scores)
        return -jnp.take_along_axis(jax.nn.log_softmax(scores), targets[:, None], 1).mean()

    @partial(jax.jit, donate_argnums=0)
    def step(state, inputs, targets):
        weights, m, v, t = state
        g = jax.grad(loss)(weights, inputs, targets)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
        rate = 1e-3 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        weights = jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-8), weights, m, v)
        return weights, m, v, t + 1

    state = (weights, *(jax.tree.map(jnp.zeros_like, weights) for _ in "mv"), jnp.float32(1))

    def epoch():
        nonlocal state
        for batch in shuffled_batches(X, answers, size, random):
            state = step(state, *batch)
        jax.block_until_ready(state)
        return len(X)

    return epoch


def scikit_learn(work):
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore", ConvergenceWarning)
    X, answers, widths, size = task(work)
    epochs = max(1, 12_000 // len(X))  # enough that the checks at the start of `fit` do not count
    network = MLPClassifier(widths[1:-1], batch_size=size, max_iter=epochs, n_iter_no_change=epochs)
    return lambda: network.fit(X, answers).n_iter_ * len(X)


# Name: the module that it needs, and how to set it up.
PEERS = {
    "PyTorch": ("torch", pytorch),
    "PyTorch, tuned": ("torch", partial(pytorch, tuned=True)),
    "JAX, jit": ("jax", jax_jit),
    "scikit-learn": ("sklearn", scikit_learn),
}
