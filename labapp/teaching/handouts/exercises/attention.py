"""One head of self-attention over three tokens, from the queries to what each token reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.heads import hidden_keys
from labapp.engine.layers import Context, SelfAttention
from labapp.engine.layers.attention import Attending
from labapp.engine.layers.cells import NOW
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Beside, Block, Maths, Text
from labapp.teaching.handouts.worksheet import (
    Exercise,
    Sheet,
    layers_of,
    lowered,
    products,
    rounded,
    trimmed,
)

TOKENS, WIDTH = 3, 2
# No token is all zeros, and no matrix has a determinant of 0, so no two vectors come out alike.
INPUTS = np.array([x for x in product((-1, 0, 1, 2), repeat=WIDTH) if any(x)], float)
MATRICES = np.array(
    [[[p, q], [r, s]] for p, q, r, s in product((-1, 0, 1), repeat=4) if p * s != q * r], float
)
LEAST_SHARE, MOST_SHARE, LEAST_SPREAD, LARGEST_SCORE = 0.04, 0.85, 0.15, 3
AT_S = r"^{\langle s \rangle}"
QUERIES, KEYS = ([f"{letter} = {n + 1}" for n in range(TOKENS)] for letter in "ts")


class Head(NamedTuple):
    X: Array
    W: Array  # (3, width, width): for the queries, the keys and the values
    Q: Array
    K: Array
    V: Array
    S: Array  # before the mask
    A: Array
    R: Array


@dataclass(frozen=True)
class AttentionExercise(Exercise[Head]):
    title = "One attention head"
    teaches = Attending

    causal: bool = False

    @classmethod
    def following(cls, work: Work) -> tuple[Self, str]:
        if not (own := next(iter(layers_of(work, Attending).values()), None)):
            return cls(), "Your network has no attention, so the sheets use a head with no mask."
        mask = "a causal mask" if own.causal else "no mask"
        return cls(own.causal), f"The sheets use one small head with {mask}, as your network has."

    def summary(self) -> str:
        return f"{TOKENS} tokens of {WIDTH} numbers → {self._layer.summary()}"

    @property
    def _layer(self) -> SelfAttention:
        return SelfAttention(heads=1, causal=self.causal)

    @property
    def _hidden(self) -> Array:
        hidden = hidden_keys(np.ones((1, TOKENS), bool), self.causal)
        return np.zeros((TOKENS, TOKENS), bool) if hidden is None else hidden

    def drawn(self, random: np.random.Generator) -> Head:
        X, W = random.choice(INPUTS, TOKENS, replace=False), random.choice(MATRICES, 3)
        weights = {"W": W.reshape(-1, WIDTH), "b": np.zeros(3 * WIDTH)}
        weights |= {"W_O": np.eye(WIDTH), "b_O": np.zeros(WIDTH)}
        trace: NetworkWeights = {}
        self._layer.forward(weights, [X[None]], Context(trace=trace))
        names = ("queries", "keys", "values", "scores", "attention", "read")
        return Head(X, W, *(trace[""][name][0, 0] for name in names))

    def faults(self, numbers: Head) -> tuple[int, ...]:
        # Under a causal mask the first token sees only itself, so it has no choice to make.
        shares = [row[~hidden] for row, hidden in zip(numbers.A, self._hidden, strict=True)]
        shares = [row for row in shares if len(row) > 1]
        uniform = sum(np.ptp(row) < LEAST_SPREAD for row in shares)
        one_hot = sum(row.max() > MOST_SHARE or row.min() < LEAST_SHARE for row in shares)
        repeats = TOKENS - len(np.unique(numbers.A.round(2), axis=0))
        # A student who mixes up the queries and the keys must get another answer.
        symmetric = np.allclose(numbers.S, numbers.S.T)
        return uniform, one_hot, repeats, symmetric, np.abs(numbers.S).max() > LARGEST_SCORE

    def blocks(self, numbers: Head, sheet: Sheet) -> Iterator[Block]:
        yield from sheet.task(f"Work out what each of {TOKENS} tokens reads through one head.")
        mask = "A causal mask hides later tokens." if self.causal else "There is no mask."
        yield Text(f"The head has d = {WIDTH} numbers, and its biases are 0. {mask}", "strong")
        sources = [f"from {name}" for name in _parts("x")]
        yield Beside(
            [
                sheet.given("Tokens x", QUERIES, _parts("x"), numbers.X),
                *(
                    sheet.given(f"{name} weights", _parts(name[0].lower()), sources, W)
                    for name, W in zip(("Query", "Key", "Value"), numbers.W, strict=True)
                ),
            ]
        )
        for section in (self._projections, self._scores, self._reading):
            yield from section(numbers, sheet)

    def _projections(self, numbers: Head, sheet: Sheet) -> Iterator[Block]:
        vectors = dict(zip("qkv", (numbers.Q, numbers.K, numbers.V), strict=True))
        yield Text("1. Queries, keys and values", "heading")
        yield Maths([rf"{v}_i{NOW} = \sum_j W_{{ij}}^{v.upper()} x_j{NOW}" for v in vectors])
        yield Beside(
            [
                sheet.answers(f"{title} {letter}", QUERIES, _parts(letter), vectors[letter])
                for title, letter in zip(("Queries", "Keys", "Values"), vectors, strict=True)
            ]
        )
        yield from sheet.working(
            f"{letter}⟨{t + 1}⟩ = "
            f"({', '.join(products(row, numbers.X[t]) for row in W)}) = "
            f"({', '.join(map(trimmed, vectors[letter][t]))})"
            for t, (letter, W) in enumerate(zip(vectors, numbers.W, strict=True))
        )

    def _scores(self, numbers: Head, sheet: Sheet) -> Iterator[Block]:
        Q, K, S = numbers.Q, numbers.K, np.where(self._hidden, -np.inf, numbers.S)
        formulas = [rf"S_{{ts}} = q{NOW} \cdot k{AT_S} / \sqrt{{d}}"]
        if self.causal:
            formulas += [
                r"\text{but}\; S_{ts} = \text{−∞} \;\text{if}\; s > t",
                r"\exp(\text{−∞}) = 0",
            ]
        yield Text("2. The scores: token t looks at token s", "heading")
        yield Maths(formulas)
        yield Beside(
            [
                sheet.answers("Matches q · k", QUERIES, KEYS, Q @ K.T),
                sheet.answers("Scores S", QUERIES, KEYS, S),
            ]
        )
        t = TOKENS - 1
        yield from sheet.working(
            f"S({t + 1}, {s + 1}) = [{products(Q[t], K[s])}] / √{WIDTH} = {rounded(S[t, s])}"
            for s in range(TOKENS)
        )

    def _reading(self, numbers: Head, sheet: Sheet) -> Iterator[Block]:
        A, V, R = numbers.A, numbers.V, numbers.R
        powers = np.exp(numbers.S) * ~self._hidden
        yield Text("3. The softmax of each row, and what each token reads", "heading")
        yield Maths(
            [
                r"A_{ts} = \exp(S_{ts}) / \sum_u \exp(S_{tu})",
                rf"r_i{NOW} = \sum_s A_{{ts}} v_i{AT_S}",
            ]
        )
        totals = powers.sum(axis=1)
        yield Beside(
            [
                sheet.answers("exp(S)", QUERIES, [*KEYS, "sum"], np.c_[powers, totals]),
                sheet.answers("Attention A", QUERIES, KEYS, A),
                sheet.answers("Reading r", QUERIES, _parts("r"), R),
            ]
        )
        t = TOKENS - 1
        shares = (
            f"A({t + 1}, {s + 1}) = {rounded(powers[t, s])} / {rounded(totals[t])} = "
            + rounded(A[t, s])
            for s in range(TOKENS)
        )
        readings = (
            f"{name}⟨{t + 1}⟩ = {products(A[t], V[:, i])} = {rounded(R[t, i])}"
            for i, name in enumerate(_parts("r"))
        )
        yield from sheet.working([";   ".join(shares), *readings])


def _parts(letter: str) -> list[str]:
    return [lowered(letter, i) for i in range(WIDTH)]
