"""One step of each kind of recurrent layer. `recurrent.py` has the loop that they share.

A plain RNN rewrites its whole state at every word, so it soon forgets. A gate is a number from 0 to
1 that says how much of something to let through, and gates let a GRU or an LSTM keep a value, and
its gradient, over many words.
"""

from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.layers.recurrent import Blame, Recurrent, Step
from labapp.engine.shapes import Shape

NOW, BEFORE = r"^{\langle t \rangle}", r"^{\langle t-1 \rangle}"


def gate(a: Array) -> Array:
    """σ(a) = ½ + ½ tanh(a/2), which is quick and cannot overflow."""
    z = 0.5 * a
    np.tanh(z, out=z)
    z *= 0.5
    z += 0.5
    return z


def _sum(name: str) -> str:
    return f"W_{name} x{NOW} + U_{name} h{BEFORE} + b_{name}"


class RNN(Recurrent):
    """Reads word by word. Each new hidden state is made from the word and the state before."""

    title = "RNN"
    sums = ("hidden",)
    kind: Literal["rnn"] = "rnn"

    def step(self, from_word: Array, from_state: Array, memory: Array) -> Step:
        a = np.add(from_state, from_word, out=from_state)
        h = np.tanh(a[0])

        def backward(dh: Array, d_memory: Array) -> Blame:
            delta = dh * (1 - h * h)
            return Blame(delta, delta)

        return Step(h, h, backward, a, {})

    def formulas(self) -> tuple[str, ...]:
        return f"a{NOW} = W x{NOW} + U h{BEFORE} + b", rf"h{NOW} = \mathrm{{tanh}}(a{NOW})"


class GRU(Recurrent):
    """Reads word by word. Two gates choose how much of the state to consult, and how much to keep."""

    title = "GRU"
    sums = ("reset_gate", "update_gate", "candidate")
    has_second_bias = True
    kind: Literal["gru"] = "gru"

    def step(self, from_word: Array, from_state: Array, memory: Array) -> Step:
        """As in PyTorch, with its order of sums. A trace holds each under its name in `sums`."""
        recalled = from_state[2].copy()
        a = from_state
        a[:2] += from_word[:2]
        gates = gate(a[:2])
        reset, update = gates
        a[2] *= reset
        a[2] += from_word[2]
        candidate = np.tanh(a[2])
        difference = memory - candidate
        h = candidate + update * difference

        def backward(dh: Array, d_memory: Array) -> Blame:
            dh += d_memory  # a GRU's memory is h itself
            kept = dh * update
            delta = np.empty((3, *dh.shape), dh.dtype)
            np.multiply(dh - kept, 1 - candidate * candidate, out=delta[2])
            np.multiply(delta[2], recalled, out=delta[0])
            np.multiply(dh, difference, out=delta[1])
            delta[:2] *= gates * (1 - gates)
            delta_U = delta.copy()
            delta_U[2] *= reset
            return Blame(delta, delta_U, kept)

        shown = {"reset_gate": reset, "update_gate": update, "candidate": candidate}
        return Step(h, h, backward, a, shown)

    def formulas(self) -> tuple[str, ...]:
        return (
            rf"r = \sigma({_sum('r')} + b'_r)",
            rf"z = \sigma({_sum('z')} + b'_z)",
            rf"n = \mathrm{{tanh}}(W_n x{NOW} + b_n + r (U_n h{BEFORE} + b'_n))",
            f"h{NOW} = (1 - z) n + z h{BEFORE}",
        )


class LSTM(Recurrent):
    """Reads word by word, with a memory cell. Three gates choose what it stores, keeps and shows."""

    title = "LSTM"
    sums = ("input_gate", "forget_gate", "output_gate", "candidate")
    kind: Literal["lstm"] = "lstm"

    def step(self, from_word: Array, from_state: Array, memory: Array) -> Step:
        """A trace holds "cell", and each name in `sums`. PyTorch has the last two sums swapped."""
        a = np.add(from_state, from_word, out=from_state)
        gates = gate(a[:3])
        store, keep, show = gates
        candidate = np.tanh(a[3])
        cell = keep * memory
        cell += store * candidate
        squashed = np.tanh(cell)
        h = show * squashed

        def backward(dh: Array, d_memory: Array) -> Blame:
            d_cell = dh * show * (1 - squashed * squashed)
            d_cell += d_memory
            delta = np.empty((4, *dh.shape), dh.dtype)
            np.multiply(d_cell, candidate, out=delta[0])
            np.multiply(d_cell, memory, out=delta[1])
            np.multiply(dh, squashed, out=delta[2])
            delta[:3] *= gates * (1 - gates)
            np.multiply(d_cell * store, 1 - candidate * candidate, out=delta[3])
            # The cell's gradient meets no weights on its way back, only the forget gate.
            return Blame(delta, delta, d_cell * keep)

        shown = {"input_gate": store, "forget_gate": keep, "output_gate": show}
        return Step(h, cell, backward, a, shown | {"candidate": candidate, "cell": cell})

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        weights = super().initial_weights(inputs, random)
        weights["b"][:, self.units : 2 * self.units] = 1  # the forget gate starts mostly open
        return weights

    def formulas(self) -> tuple[str, ...]:
        return (
            *(rf"{name} = \sigma({_sum(name)})" for name in "ifo"),
            rf"g = \mathrm{{tanh}}({_sum('g')})",
            f"c{NOW} = f c{BEFORE} + i g",
            rf"h{NOW} = o\, \mathrm{{tanh}}(c{NOW})",
        )
