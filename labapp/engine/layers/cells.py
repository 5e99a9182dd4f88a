"""One step of each kind of recurrent layer. `recurrent.py` has the loop that they share.

A plain RNN rewrites its whole state at every word, so it soon forgets. A gate is a number from 0 to
1 that says how much of something to let through, and gates let a GRU or an LSTM keep a value, and
its gradient, over many words.

h is h⟨t⟩, and h_before is h⟨t−1⟩. Only an LSTM has a cell state c: the others pass it on unused.
In `backward`, dh is ∂L/∂h, and so on. Each delta is δ = ∂L/∂a for one weighted sum a.
The slopes are σ′ = σ (1 − σ) and tanh′ = 1 − tanh². ONE is 1, in the form that NumPy is quickest with.
"""

from typing import Literal

import numpy as np

from labapp.engine.arrays import Array, Weights
from labapp.engine.fast import ONE, quick_sigmoid
from labapp.engine.layers.recurrent import Recurrent, Step
from labapp.engine.packing import side_by_side
from labapp.engine.products import StackedWeights
from labapp.engine.shapes import Shape

NOW, BEFORE = r"^{\langle t \rangle}", r"^{\langle t-1 \rangle}"


def _latex_sum(name: str) -> str:
    return f"W_{name} x{NOW} + U_{name} h{BEFORE} + b_{name}"


class RNN(Recurrent):
    """Reads token by token. Each new hidden state is made from the token and the state before."""

    title = "RNN"
    sums = ("hidden",)
    kind: Literal["rnn"] = "rnn"

    def step(self, Wx: Array, U: StackedWeights, h_before: Array, c_before: Array) -> Step:
        a = Wx + U.times(h_before)  # a⟨t⟩ = W x⟨t⟩ + b + U h⟨t−1⟩
        h = np.tanh(a[0])  # a is (sums, directions, sentences, units), and an RNN has one sum

        def backward(dh: Array, dc: Array, delta: Array, delta_U: Array) -> tuple[Array, Array]:
            delta[:] = dh * (ONE - h * h)  # δ = tanh′(a) ∂L/∂h
            # Each step back multiplies by U again. That is why a gradient can vanish or explode.
            dh_before = U.transposed_times(delta)  # Uᵀ δ
            return dh_before, dc

        return h, c_before, backward, {"a": a}

    def formulas(self) -> tuple[str, ...]:
        return f"a{NOW} = W x{NOW} + U h{BEFORE} + b", rf"h{NOW} = \mathrm{{tanh}}(a{NOW})"


class GRU(Recurrent):
    """Reads token by token. Reset and update gates choose how much of the state to use and keep."""

    title = "GRU"
    sums = ("reset_gate", "update_gate", "candidate")
    has_second_bias = True
    kind: Literal["gru"] = "gru"

    def step(self, Wx: Array, U: StackedWeights, h_before: Array, c_before: Array) -> Step:
        """As in PyTorch, where U h has a bias of its own."""
        Uh = U.times(h_before)  # U h⟨t−1⟩ + b_U
        a = Wx + Uh  # three sums: a[0] for r, a[1] for z and a[2] for n
        r, z = quick_sigmoid(a[:2])  # the reset gate and the update gate
        a[2] = Wx[2] + r * Uh[2]  # the candidate sees only what the reset gate lets through
        n = np.tanh(a[2])  # the candidate, which many books call h̃
        h = (ONE - z) * n + z * h_before

        def backward(dh: Array, dc: Array, delta: Array, delta_U: Array) -> tuple[Array, Array]:
            dn = dh * (ONE - z)  # ∂h/∂n = 1 − z
            delta_n = dn * (ONE - n * n)
            delta_z = dn * (h_before - n) * z  # = dh (h_before − n) · z (1 − z): dn has the 1 − z
            delta_r = delta_n * Uh[2] * r * (ONE - r)  # ∂a[2]/∂r = Uh[2]
            side_by_side(delta_r, delta_z, delta_n, into=delta)
            side_by_side(delta_r, delta_z, delta_n * r, into=delta_U)  # ∂a[2]/∂Uh[2] = r
            # h_before was used twice: in the sums, and directly in h.
            dh_before = U.transposed_times(delta_U) + dh * z
            return dh_before, dc

        shown = {"a": a, "reset_gate": r, "update_gate": z, "candidate": n}
        return h, c_before, backward, shown

    def formulas(self) -> tuple[str, ...]:
        return (
            rf"r = \sigma({_latex_sum('r')} + b'_r)",
            rf"z = \sigma({_latex_sum('z')} + b'_z)",
            rf"n = \mathrm{{tanh}}(W_n x{NOW} + b_n + r (U_n h{BEFORE} + b'_n))",
            f"h{NOW} = (1 - z) n + z h{BEFORE}",
        )


class LSTM(Recurrent):
    """Reads token by token, with a cell state that its input, forget and output gates control."""

    title = "LSTM"
    sums = ("input_gate", "forget_gate", "output_gate", "candidate")
    kind: Literal["lstm"] = "lstm"

    def step(self, Wx: Array, U: StackedWeights, h_before: Array, c_before: Array) -> Step:
        """The four sums are in the order i, f, o, g. PyTorch has i, f, g, o."""
        a = U.times(h_before)
        a += Wx  # a = W x⟨t⟩ + b + U h⟨t−1⟩
        gates = quick_sigmoid(a[:3])
        i, f, o = gates[0], gates[1], gates[2]  # the input, forget and output gates
        g = np.tanh(a[3])  # the candidate
        kept, added = f * c_before, i * g
        c = kept + added
        tanh_c = np.tanh(c)
        h = o * tanh_c

        def backward(dh: Array, dc: Array, delta: Array, delta_U: Array) -> tuple[Array, Array]:
            # c was used by the next step, and by h.
            dc = dc + dh * (o - h * tanh_c)  # ∂h/∂c = o (1 − tanh² c)
            shut = ONE - gates
            delta_i = dc * added * shut[0]  # = dc g · i (1 − i)
            delta_f = dc * kept * shut[1]  # = dc c_before · f (1 − f)
            delta_o = dh * h * shut[2]  # = dh tanh c · o (1 − o)
            delta_g = dc * (i - added * g)  # = dc i · (1 − g²)
            side_by_side(delta_i, delta_f, delta_o, delta_g, into=delta)
            dh_before = U.transposed_times(delta)
            dc_before = dc * f  # no weights here, so the gradient survives while f is near 1
            return dh_before, dc_before

        shown = {"input_gate": i, "forget_gate": f, "output_gate": o, "candidate": g, "cell": c}
        return h, c, backward, {"a": a, **shown}

    def initial_weights(self, inputs: list[Shape], random: np.random.Generator) -> Weights:
        weights = super().initial_weights(inputs, random)
        weights["b"][:, self.units : 2 * self.units] = 1  # the forget gate starts mostly open
        return weights

    def formulas(self) -> tuple[str, ...]:
        return (
            *(rf"{name} = \sigma({_latex_sum(name)})" for name in "ifo"),
            rf"g = \mathrm{{tanh}}({_latex_sum('g')})",
            f"c{NOW} = f c{BEFORE} + i g",
            rf"h{NOW} = o\, \mathrm{{tanh}}(c{NOW})",
        )
