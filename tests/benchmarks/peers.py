"""The same network, data and batch size in other libraries, with Adam in float32.

Each peer takes a `Work` and returns a function that trains for a while and says how many examples
that was, or returns None if it is not written for such a network. Like the lab, each shuffles and
deals its own batches.
"""

import warnings
from functools import partial

import numpy as np
import psutil

EXAMPLES_AT_ONCE = 3200
CORES = len(psutil.Process().cpu_affinity()) if not psutil.MACOS else psutil.cpu_count()


def task(work):
    """Inputs, answers, and the batch size."""
    dataset, rows = work.dataset, work.dataset.split.train[:EXAMPLES_AT_ONCE]
    answers = dataset.answers[rows].astype(np.int64)
    return dataset.inputs(rows), answers, work.project.training.batch_size


def shuffled_batches(X, answers, size, random):
    order = random.permutation(len(X))
    X, answers = X[order], answers[order]
    return ((X[at : at + size], answers[at : at + size]) for at in range(0, len(X), size))


def pytorch(work, tuned=False):
    """Tuned is with fused Adam, and with the channels last in memory."""
    import torch
    from torch import nn

    from tests.engine.in_pytorch import channels_first, whole_twin

    X, answers, size = task(work)
    X = channels_first(X) if tuned else np.ascontiguousarray(channels_first(X))
    torch.set_num_threads(CORES)
    network = whole_twin(work.plan)
    if tuned:
        network = network.to(memory_format=torch.channels_last)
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

    if any(len(stage.sources) > 1 for stage in work.plan):
        return None
    X, answers, size = task(work)
    random = np.random.default_rng(0)
    # Inputs first and units last is the order that JAX's own libraries use.
    weights = jax.tree.map(lambda W: jnp.array(np.moveaxis(W, 0, -1)), work.checkpoint.weights)

    def apply(layer, own, Z):
        if layer.kind == "flatten":
            return Z.reshape(len(Z), -1)
        if layer.kind == "pooling":
            window, strides = (1, layer.size, layer.size, 1), (1, layer.stride, layer.stride, 1)
            return jax.lax.reduce_window(Z, -jnp.inf, jax.lax.max, window, strides, "VALID")
        if layer.kind == "convolution":
            strides, padding = [layer.stride] * 2, [(layer.padding, layer.padding)] * 2
            order = ("NHWC", "HWIO", "NHWC")
            a = jax.lax.conv_general_dilated(Z, own["W"], strides, padding, None, None, order)
        else:
            a = Z @ own["W"]
        return jax.nn.relu(a + own["b"]) if layer.activation == "relu" else a + own["b"]

    def loss(weights, Z, targets):
        for stage in work.plan[1:-1]:
            Z = apply(stage.layer, weights.get(stage.id), Z)
        return -jnp.take_along_axis(jax.nn.log_softmax(Z), targets[:, None], 1).mean()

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
    if any(stage.shape.is_maps for stage in work.plan[1:]):
        return None
    X, answers, size = task(work)
    X = X.reshape(len(X), -1)
    hidden = [stage.shape[-1] for stage in work.plan[:-2] if stage.parameters]
    epochs = max(1, 12_000 // len(X))  # enough that the checks at the start of `fit` do not count
    network = MLPClassifier(hidden, batch_size=size, max_iter=epochs, n_iter_no_change=epochs)
    return lambda: network.fit(X, answers).n_iter_ * len(X)


# Name: the module that it needs, and how to set it up.
PEERS = {
    "PyTorch": ("torch", pytorch),
    "PyTorch, tuned": ("torch", partial(pytorch, tuned=True)),
    "JAX, jit": ("jax", jax_jit),
    "scikit-learn": ("sklearn", scikit_learn),
}
