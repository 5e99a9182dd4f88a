"""One step of backpropagation as a sheet to fill in."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from labapp.engine.activations import ACTIVATION_LABELS, ACTIVATIONS
from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.graph import INPUT, OUTPUT
from labapp.teaching.explainers.explanation import number, slope_of, superscript, symbol
from labapp.teaching.handouts.blocks import Beside, Block, Diagram, Maths, Table, Text
from labapp.teaching.handouts.worksheet import Sheet, factor, lowered, products, rounded
from labapp.teaching.trace import Trace

if TYPE_CHECKING:
    from labapp.teaching.handouts.exercises.dense import DenseExercise


def _named(letter: str, index: int, r: int = 0) -> str:
    name = lowered(letter, index)
    return name + superscript(r) if r else name


class DenseSheet:
    def __init__(self, exercise: "DenseExercise", trace: Trace, sheet: Sheet) -> None:
        self.exercise, self.trace, self.sheet = exercise, trace, sheet
        self.ids = dict(enumerate(self.trace.weighted, 1))
        self.activations = {r: layer.activation for r, layer in enumerate(exercise.layers, 1)}
        self.last = len(self.ids)

    def blocks(self) -> Iterator[Block]:
        for section in (self._givens, self._forward, self._loss, self._deltas, self._update):
            yield from section()

    def _givens(self) -> Iterator[Block]:
        exercise, trace = self.exercise, self.trace
        answer = trace.example.answer or 0
        truth = f"The true class is “{exercise.classes[int(answer)]}”. " if exercise.classes else ""
        if exercise.classes and len(trace.Y) == 1:
            truth += f"Y is the probability of “{exercise.classes[1]}”. "
        yield from self.sheet.task(
            "Take one example through this network and back, and update it once."
        )
        captions = [
            f"layer {r}" + (f": {ACTIVATION_LABELS[activation]}" if activation != "none" else "")
            for r, activation in self.activations.items()
        ]
        captions[-1] += f", then {trace.network.loss.function_name.lower()}"
        if not self.sheet.is_key:
            yield Diagram(("inputs", *captions), tuple(map(self._outputs, range(self.last + 1))))
        yield Text(f"{truth}The learning rate is η = {trace.rate:g}.", "strong")
        names = [f"{_named('X', j)}  {name[:40]}" for j, name in enumerate(exercise.inputs)]
        inputs = self._boxes("Inputs, already scaled", {"X": trace.value(INPUT)}, names, given=True)
        targets = self._boxes("True answer", {"T": trace.T}, self._classes(), given=True)
        yield Beside([inputs, targets])
        yield self._matrices(trace.weights, "weights", given=True)

    def _outputs(self, r: int) -> tuple[str, ...]:
        if r == 0:
            letter = "X"
        elif r == self.last and self.activations[r] == "none":
            letter = "a"
        else:
            letter = "Z"
        return tuple(_named(letter, i, r) for i in range(self.exercise.widths[r]))

    def _classes(self) -> list[str]:
        if len(self.trace.Y) == 1:
            return ["output"]
        return [f"k = {k}  {name[:40]}" for k, name in enumerate(self.exercise.classes, 1)]

    def _boxes(
        self, title: str, columns: dict[str, Array], names: Sequence[str] = (), given: bool = False
    ) -> Table:
        values = np.column_stack([*columns.values()])
        rows = names or [f"unit {i + 1}" for i in range(len(values))]
        return (self.sheet.given if given else self.sheet.answers)(title, rows, [*columns], values)

    def _matrices(self, arrays: NetworkWeights, what: str, given: bool = False) -> Beside:
        tables = []
        for r, id in self.ids.items():
            own, sources = arrays[id], self._outputs(r - 1)
            columns = {f"from {name}": own["W"][:, j] for j, name in enumerate(sources)}
            columns |= {"bias b": own["b"]} if "b" in own else {}
            tables.append(self._boxes(f"Layer {r}: {what}", columns, given=given))
        return Beside(tables)

    def _forward(self) -> Iterator[Block]:
        trace, tables, lines = self.trace, [], []
        yield Text("1. The forward pass", "heading")
        for r, id in self.ids.items():
            activation, own, a = self.activations[r], trace.weights[id], trace.value(id, "a")
            source, sums = symbol("Z", "j", r - 1) if r > 1 else "X_j", symbol("a", "i", r)
            formulas = [
                rf"{sums} = \sum_j {symbol('W', 'ij', r)} {source}"
                + (f" + {symbol('b', 'i', r)}" if "b" in own else "")
            ]
            columns = {f"a{superscript(r)}": a}
            if activation != "none" or r < self.last:
                kind = ACTIVATIONS[activation]
                formulas.append(f"{symbol('Z', 'i', r)} = {kind.formula(sums)}")
                if activation != "none":
                    formulas += [f"{kind.formula('a')} = {kind.definition}", *kind.where]
                columns[f"Z{superscript(r)}"] = trace.value(id)
            yield Maths(formulas)
            tables.append(self._boxes(f"Layer {r}: forward", columns))
            lines += [
                f"{_named('a', i, r)} = {products(W, trace.arriving(id))}"
                + (f" + {factor(own['b'][i])}" if "b" in own else "")
                + f" = {rounded(a[i])}"
                for i, W in enumerate(own["W"])
            ]
        yield Beside(tables)
        yield from self.sheet.working(lines)

    def _loss(self) -> Iterator[Block]:
        trace, loss = self.trace, self.trace.network.loss
        Y, T, a = trace.Y, trace.T, trace.value(OUTPUT, "a")
        yield Text("2. The output and the loss", "heading")
        if self.activations[self.last] != "none":
            yield Text(f"In these formulas, a stands for Z{superscript(self.last)}.")
        yield Maths(loss.formulas)
        loss_box = self._boxes("Loss", {"L": np.array([trace.loss])}, [loss.loss_name])
        yield Beside([self._boxes("Output", {"Y": Y}, self._classes()), loss_box])
        lines = []
        if self.exercise.output.function == "softmax":
            terms = " + ".join(map(rounded, np.exp(a)))
            lines.append(f"Σ exp(a) = {terms} = {rounded(np.exp(a).sum())}")
        if self.exercise.output.function in ("linear", "sigmoid-squared"):
            working = f"½ · ({rounded(Y[0])} − {factor(T[0])})²"
        else:
            working = f"−ln({rounded(Y[T.argmax()])})" if T.any() else f"−ln(1 − {rounded(Y[0])})"
        yield from self.sheet.working([*lines, f"L = {working} = {rounded(trace.loss)}"])

    def _deltas(self) -> Iterator[Block]:
        trace, tables, lines = self.trace, [], []
        yield Text("3. The error signals δ, from the last layer back", "heading")
        for r, id in reversed(self.ids.items()):
            activation, delta = self.activations[r], trace.value(id, "delta")
            index, above, workings = self._from_above(r)
            columns = {f"δ{superscript(r)}": delta}
            if activation != "none":
                slopes = ACTIVATIONS[activation].slope(trace.value(id, "a"))
                columns = {f"f′(a{superscript(r)})": slopes} | columns
                above = f"f'({symbol('a', index, r)})\\, " + (
                    f"[{above}]" if r == self.last else above
                )
                workings = [f"{factor(f)} · [{w}]" for f, w in zip(slopes, workings, strict=True)]
            formula = symbol(r"\delta", index, r) + f" = {above}"
            slope = f"f'(a) = {ACTIVATIONS[activation].slope_definition}"
            yield Maths([formula] if activation == "none" else [formula, slope])
            tables.append(self._boxes(f"Layer {r}: backward", columns))
            lines += [
                f"{_named('δ', j, r)} = {working} = {rounded(delta[j])}"
                for j, working in enumerate(workings)
            ]
        yield Beside(tables)
        yield from self.sheet.working(lines)

    def _from_above(self, r: int) -> tuple[str, str, list[str]]:
        """∂L/∂Z of a layer: the index that it uses, its formula, and its numbers for each unit."""
        trace = self.trace
        if r < self.last:
            W, delta = trace.weights[self.ids[r + 1]]["W"], trace.value(self.ids[r + 1], "delta")
            formula = rf"\sum_i {symbol('W', 'ij', r + 1)} " + symbol(r"\delta", "i", r + 1)
            return "j", formula, [products(column, delta) for column in W.T]
        errors = [f"{rounded(Y)} − {factor(T)}" for Y, T in zip(trace.Y, trace.T, strict=True)]
        if self.exercise.output.function == "sigmoid-squared":
            Y = rounded(trace.Y[0])
            return "1", r"(Y - T)\, Y\, (1 - Y)", [f"({errors[0]}) · {Y} · (1 − {Y})"]
        return ("k", "Y_k - T_k", errors) if len(errors) > 1 else ("1", "Y - T", errors)

    def _update(self) -> Iterator[Block]:
        trace, delta = self.trace, r"\delta_i^{(r)}"
        has_bias = any(layer.bias for layer in self.exercise.layers)
        first = self.ids[1]
        i = int(np.abs(trace.value(first, "delta")).argmax())
        W, name = trace.weights[first]["W"][i, 0], _named(_named("W", i), 0, 1)
        gradient = trace.gradients[first]["W"][i, 0]
        yield Text("4. The gradients", "heading")
        yield Maths(
            [
                f"{slope_of('W_{ij}^{(r)}')} = {delta} Z_j^{{(r-1)}}",
                *([f"{slope_of('b_i^{(r)}')} = {delta}"] if has_bias else []),
                "Z_j^{(0)} = X_j",
            ]
        )
        yield self._matrices(trace.gradients, "gradients")
        product = products(trace.value(first, "delta")[[i]], trace.value(INPUT)[:1])
        yield from self.sheet.working(
            [f"For example, ∂L/∂{name} = {product} = {rounded(gradient)}"]
        )
        yield Text("5. One update", "heading")
        letters = "Wb" if has_bias else "W"
        yield Maths([rf"{each} \leftarrow {each} - \eta\, {slope_of(each)}" for each in letters])
        yield self._matrices(trace.updated, "after the update")
        yield from self.sheet.working(
            [
                f"For example, {name} ← {number(W)} − {trace.rate:g} · {factor(gradient)} = "
                + rounded(trace.updated[first]["W"][i, 0]),
                f"With the new weights, this example's loss is {rounded(trace.afterwards.loss)}.",
            ]
        )
