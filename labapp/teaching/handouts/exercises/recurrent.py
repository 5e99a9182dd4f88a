"""One step of an RNN, a GRU or an LSTM, from a given state, and an output from the new one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.arrays import Array, Weights
from labapp.engine.layers import RNN, Context, Dense, Recurrent
from labapp.engine.layers.cells import NOW
from labapp.engine.products import StackedWeights
from labapp.engine.shapes import Shape
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Beside, Block, Maths, Text
from labapp.teaching.handouts.worksheet import (
    Exercise,
    Sheet,
    factor,
    layers_of,
    lowered,
    products,
    rounded,
    signed,
    trimmed,
)
from labapp.words import counted

WEIGHTS, BIASES, INPUTS, STATES = (0.2, 0.5, 1), (0.1, 0.2, 0.5), (0.5, 1, 2), (0.2, 0.4, 0.5, 0.8)
LARGEST_SUM, SMALLEST = 2.5, 0.05
OUTPUT = Dense(units=1, activation="sigmoid")


class Cell(NamedTuple):
    """What the sheet says about one kind of recurrent layer."""

    letters: tuple[str, ...]  # in the order of the layer's `sums`
    states: dict[str, str]  # each one's working, in which {H} and {C} are the states before
    candidate_sum: str = "{Wx} + {Uh}"


CELLS = {
    "rnn": Cell(("",), {"h": "tanh({a})"}),
    "gru": Cell(("r", "z", "n"), {"h": "(1 − {z}) · {n} + {z} · {H}"}, "{Wx} + {r} · {Uh}"),
    "lstm": Cell(("i", "f", "o", "g"), {"c": "{f} · {C} + {i} · {g}", "h": "{o} · tanh({c})"}),
}


class Step(NamedTuple):
    x: Array
    weights: Weights
    before: dict[str, Array]  # h and c
    Wx: Array  # W x + b. It and the next three are (sums, units)
    Uh: Array
    a: Array
    gates: Array
    after: dict[str, Array]
    output_weights: Weights
    Y: float


@dataclass(frozen=True)
class RecurrentExercise(Exercise[Step]):
    title = "One recurrent step"
    teaches = Recurrent

    layer: Recurrent
    is_one_hot: bool = False

    @classmethod
    def following(cls, work: Work) -> tuple[Self, str]:
        if not (found := layers_of(work, Recurrent)):  # type: ignore[type-abstract]
            note = "Your network has no RNN, GRU or LSTM layer, so the sheets use a plain RNN."
            return cls(RNN(units=3)), note
        id, own = next(iter(found.items()))
        stage = work.analysis.stages.get(id)
        layer = own.changed(units=3 if len(own.sums) == 1 else 2, bidirectional=False)
        note = f"The sheets take one step of a small {own.title}, the kind that your network has."
        if own.bidirectional:
            note += " It reads in one direction."
        return cls(layer, bool(stage and stage.input_shapes[0].is_one_hot)), note

    def summary(self) -> str:
        inputs = "a one-hot word of 3" if self.is_one_hot else counted(self._features, "input")
        return f"{inputs} → {self.layer.title} of {self.layer.units} units → 1 unit (Sigmoid)"

    @property
    def _features(self) -> int:
        return 3 if self.is_one_hot else self.layer.units

    @property
    def _cell(self) -> Cell:
        return CELLS[self.layer.kind]

    def drawn(self, random: np.random.Generator) -> Step:
        layer, features = self.layer, self._features
        weights = {
            name: signed(random, WEIGHTS if name in layer.penalised else BIASES, *shape)
            for name, shape in layer.parameter_shapes([Shape.vectors(1, features)]).items()
        }
        one_hot = np.eye(features)[random.integers(features)]
        x = one_hot if self.is_one_hot else signed(random, INPUTS, features)
        h, c = signed(random, STATES, 2, 1, 1, layer.units)  # one direction, and one sentence
        Wx = StackedWeights(weights["W"], weights["b"], len(layer.sums)).times(x[None, None])
        U = StackedWeights(weights["U"], weights.get("b_U"), len(layer.sums))
        new_h, new_c, _, shown = layer.step(Wx, U, h, c)
        gates = np.array([shown.get(name, new_h) for name in layer.sums])
        output = {"W": signed(random, (1.0, 2.0), 1, layer.units), "b": signed(random, BIASES, 1)}
        Y, _ = OUTPUT.forward(output, [new_h[0]], Context())
        return Step(
            x,
            {name: array[0] for name, array in weights.items()},
            {"h": h[0, 0], "c": c[0, 0]},
            Wx[:, 0, 0],
            U.times(h)[:, 0, 0],
            shown["a"][:, 0, 0],
            gates[:, 0, 0],
            {"h": new_h[0, 0], "c": new_c[0, 0]},
            output,
            Y.item(),
        )

    def faults(self, numbers: Step) -> tuple[int, ...]:
        def too_small(values: Array) -> int:
            return int((np.abs(values) < SMALLEST).sum())

        h = numbers.after["h"]
        saturated = int((np.abs(numbers.a) > LARGEST_SUM).sum()) + (abs(numbers.Y - 0.5) > 0.45)
        # A student who leaves out the old state, or keeps it as it was, must get another answer.
        stateless = too_small(numbers.Uh) + too_small(h - numbers.before["h"])
        alike = too_small(np.diff(np.sort(h)))
        return saturated, too_small(numbers.a) + too_small(h), stateless, alike

    def blocks(self, numbers: Step, sheet: Sheet) -> Iterator[Block]:
        layer, x, weights = self.layer, numbers.x, numbers.weights
        what = "the word x⟨t⟩, which is one-hot," if self.is_one_hot else "the input x⟨t⟩"
        yield from sheet.task(
            f"This {layer.title} reads {what} and makes a new state from the one before. "
            "A sum a is all that stands inside σ or tanh."
        )
        inputs = [lowered("x", j) for j in range(len(x))]
        states = list(self._cell.states)
        before = np.column_stack([numbers.before[name] for name in states])
        columns = [f"W: {name}" for name in inputs]
        columns += [f"U: {lowered('h', j)}" for j in range(layer.units)]
        columns += ["b", "b′"] if layer.has_second_bias else ["b"]
        yield Beside(
            [
                sheet.given("Input", inputs, ["x⟨t⟩"], x[:, None]),
                sheet.given("State before", self._units, [f"{s}⟨t−1⟩" for s in states], before),
                sheet.given("Weights", self._rows, columns, np.column_stack([*weights.values()])),
            ]
        )
        yield from self._sums(numbers, sheet)
        yield from self._new_state(numbers, sheet)

    @property
    def _units(self) -> list[str]:
        return [f"unit {i + 1}" for i in range(self.layer.units)]

    @property
    def _rows(self) -> list[str]:
        if len(self._cell.letters) == 1:
            return self._units
        return [
            f"{name.replace('_', ' ')} {lowered(letter, i)}"
            for name, letter in zip(self.layer.sums, self._cell.letters, strict=True)
            for i in range(self.layer.units)
        ]

    def _values(self, numbers: Step, unit: int) -> dict[str, str]:
        """What the letters of a `Cell`'s working stand for, in one unit."""
        values = dict(zip(self._cell.letters, numbers.gates, strict=True)) | numbers.after
        values |= {name.upper(): state for name, state in numbers.before.items()}
        factors = {name: factor(array[unit]) for name, array in values.items()}
        # These two stand inside the brackets of tanh, so they need none of their own.
        return factors | {"a": trimmed(numbers.a[0, unit]), "c": trimmed(numbers.after["c"][unit])}

    def _sums(self, numbers: Step, sheet: Sheet) -> Iterator[Block]:
        layer, cell, weights = self.layer, self._cell, numbers.weights
        has_gates = len(cell.letters) > 1
        yield Text("1. The gates and the candidate" if has_gates else "1. The sums", "heading")
        kinds = ACTIVATIONS["sigmoid"], ACTIVATIONS["tanh"]
        definitions = [f"{kind.formula('a')} = {kind.definition}" for kind in kinds]
        yield Maths([*layer.formulas()[: -len(cell.states)], *definitions])
        columns = {
            "W x + b": numbers.Wx,
            "U h + b′" if layer.has_second_bias else "U h": numbers.Uh,
            "sum a": numbers.a,
        } | ({"σ(a) or tanh(a)": numbers.gates} if has_gates else {})
        values = np.column_stack([each.ravel() for each in columns.values()])
        yield sheet.answers("", self._rows, [*columns], values)
        lines = []
        for row, (k, unit) in enumerate(np.ndindex(numbers.a.shape)):
            Wx = f"{products(weights['W'][row], numbers.x)} + {factor(weights['b'][row])}"
            Uh = products(weights["U"][row], numbers.before["h"])
            Uh += f" + {factor(weights['b_U'][row])}" if layer.has_second_bias else ""
            total = cell.candidate_sum if layer.sums[k] == "candidate" else "{Wx} + {Uh}"
            total = total.format(Wx=f"[{Wx}]", Uh=f"[{Uh}]", **self._values(numbers, unit))
            name = f"{lowered(cell.letters[k], unit)}: a" if has_gates else lowered("a", unit)
            lines.append(f"{name} = {total} = {trimmed(numbers.a.item(k, unit))}")
        yield from sheet.working(lines)

    def _new_state(self, numbers: Step, sheet: Sheet) -> Iterator[Block]:
        states, (w,), (b,) = self._cell.states, *numbers.output_weights.values()
        each_unit = ", unit by unit" if len(self._cell.letters) > 1 else ""
        yield Text(f"2. The new state{each_unit}, and an output", "heading")
        output = rf"Y{NOW} = \sigma(w \cdot h{NOW} + b_Y)"
        yield Maths([*self.layer.formulas()[-len(states) :], output])
        after, h = np.column_stack([numbers.after[name] for name in states]), numbers.after["h"]
        names = [*(lowered("w", j) for j in range(len(w))), "bias"]
        yield Beside(
            [
                sheet.answers("New state", self._units, [f"{s}⟨t⟩" for s in states], after),
                sheet.given("Output weights", ["given"], names, np.append(w, b)[None]),
                sheet.answers("Output", ["answer"], ["Y⟨t⟩"], np.array([[numbers.Y]])),
            ]
        )
        lines = [
            f"{lowered(name, unit)} = {working.format(**self._values(numbers, unit))} = "
            + rounded(numbers.after[name][unit])
            for name, working in states.items()
            for unit in range(self.layer.units)
        ]
        lines.append(f"Y = σ({products(w, h)} + {factor(b)}) = {rounded(numbers.Y)}")
        yield from sheet.working(lines)
