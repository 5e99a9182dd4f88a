"""The first steps, for each kind of data: an example as it is written, and as the network gets it."""

import numpy as np

from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.engine.arrays import UNKNOWN, Array
from labapp.teaching.explainers.default import Explainer, Shown
from labapp.teaching.explainers.explanation import (
    NOW,
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    equation,
    factor,
    math,
    number,
    result,
)
from labapp.teaching.explainers.grids import word_grid
from labapp.teaching.trace import TokenTrace


class InputExplainer(Explainer):
    letter = step_label = "X"

    @property
    def raw(self) -> Array:
        """A value for each input, before any scaling."""
        return self.value()

    @property
    def clean(self) -> Array:
        """The inputs before any noise is added."""
        clean = self.trace.example.clean
        return self.value() if clean is None else clean[0].astype(np.float64)

    def forward_steps(self) -> list[Step]:
        steps = [Step("inputs", self.id, self.step_label, self.explain_output)]
        if self.trace.example.clean is not None:
            steps.append(Step("value", self.id, "+ noise", self.explain_noise))
        return steps

    def shown_at(self, step: Step) -> Shown | None:
        is_before_noise = self.trace.example.clean is not None and step.kind != "value"
        return (self.label, self.clean[None]) if is_before_noise else None

    def explain_noise(self, focus: Focus) -> Explanation:
        clean, X, j = self.clean, self.value(), focus.unit
        noise = X - clean
        terms = [
            Piece(number(clean.flat[j]), "clean"),
            Piece(f"+ {factor(noise.flat[j])}", "noise"),
        ]
        return Explanation(
            "Noise is added",
            f"Each input gets a random number, with a spread of {self.trace.dataset.noise:g}. The "
            "target stays clean. Training draws new noise every time; here it is fixed.",
            [r"X \leftarrow X + \mathrm{noise}"],
            [equation(self.symbol(self.index_of(j)), terms, X.flat[j])],
            self.unit_grid(focus, {"clean": clean, "noise": noise, "X": X}),
        )

    def first_focus(self) -> Focus:
        return Focus(self.id, 0)


def _as_written(cell: str | float | None) -> str:
    if cell is None:
        return "missing"
    return cell[:24] if isinstance(cell, str) else number(cell, 7)


class RowExplainer(InputExplainer):
    def set_up(self) -> None:
        assert isinstance(self.trace.dataset, TableDataset)
        self.dataset = self.trace.dataset

    @property
    def raw(self) -> Array:
        """A number as it is written, and a category as its one-hot 1 or 0."""
        encoder, raw, cells = self.dataset.encoder, self.clean.copy(), self.trace.example.raw
        for feature, place, cell in zip(encoder.features, encoder.places, cells, strict=True):
            if isinstance(feature, NumberFeature):
                raw[place] = np.nan if cell is None else cell
        return raw

    def forward_steps(self) -> list[Step]:
        return [Step("raw", self.id, "Raw", self.explain_raw), *super().forward_steps()]

    def explain_raw(self, focus: Focus) -> Explanation:
        cells = zip(self.dataset.feature_names[:12], self.trace.example.raw, strict=False)
        return Explanation(
            "The example, as it is written",
            "Step forward to follow it through the network to a loss, and then back again to every "
            "weight's gradient. Click any unit or line on the way.",
            lines=[[Piece(_as_written(cell), name) for name, cell in cells]],
            grid=self.unit_grid(focus, {"value": self.raw}),
        )

    def explain_output(self, focus: Focus) -> Explanation:
        j, X, raw, scaling = focus.unit, self.clean, self.raw, self.dataset.choice.scaling
        owners = [each for each in self.dataset.encoder.features for _ in range(each.width)]
        centre, scale = ("mean", "spread") if scaling == "standard" else ("least", "range")
        feature, name, formulas = owners[j], self.unit_names[j], []
        line = [math(f"X_{{{j + 1}}} ="), Piece(number(X[j], 7), name, "result")]
        words = (
            "A category has an input for each of its values: 1 for this example's, 0 for the rest."
        )
        if isinstance(feature, NumberFeature):
            change = feature.why_changed(raw[j])
            if np.isnan(raw[j]):
                whose = "" if feature.filled_with == "chosen value" else "training rows' "
                change = f"This cell is empty, so the {whose}{feature.filled_with} stands in."
            words = "Scaling is off, so the network gets the values as they are."
            if scaling != "none":
                words = (
                    f"Each feature is brought to a like size, by the {centre} and {scale} of the "
                    "training rows."
                )
                formulas = [rf"X_j = (\mathrm{{value}} - \mathrm{{{centre}}}) / \mathrm{{{scale}}}"]
                sign = "−" if feature.centre >= 0 else "+"
                line[1:] = [
                    Piece(f"({number(float(feature.used(raw[j])), 7)}", name),
                    Piece(f"{sign} {number(abs(feature.centre), 6)})", centre),
                    Piece(f"/ {number(feature.scale)}", scale),
                    result(X[j]),
                ]
            words = f"{change} {words}" if change else words
        if formula := self.dataset.choice.formula_of(feature.name):
            words = f"This column is made by the formula {formula[:80]}. {words}"
        columns = {"X": X}
        if scaling != "none":
            centres = np.array([getattr(each, "centre", np.nan) for each in owners])
            scales = np.array([getattr(each, "scale", np.nan) for each in owners])
            columns = {"value": raw, centre: centres, scale: scales, "X": X}
        return Explanation("The inputs X", words, formulas, [line], self.unit_grid(focus, columns))


class PictureExplainer(InputExplainer):
    @property
    def raw(self) -> Array:
        return np.asarray(self.trace.example.raw)

    def forward_steps(self) -> list[Step]:
        return [Step("raw", self.id, "Raw", self.explain_raw), *super().forward_steps()]

    def explain_raw(self, focus: Focus) -> Explanation:
        height, width, channels = self.raw.shape
        colours = "one channel of grey" if channels == 1 else "three channels: red, green and blue"
        return Explanation(
            "The picture, as numbers",
            f"{height} rows of {width} pixels, in {colours}. 0 is black and 255 is full "
            "brightness. Step forward to follow it through the network and back.",
            lines=[[Piece(str(self.raw.flat[focus.unit]), self.unit_names[focus.unit])]],
            grid=self.unit_grid(focus, {"value": self.raw}),
        )

    def explain_output(self, focus: Focus) -> Explanation:
        X, unit = self.clean, focus.unit
        start = self.symbol(self.index_of(unit))
        return Explanation(
            "The inputs X",
            "Each pixel is divided by 255, so that the network gets numbers from 0 to 1.",
            [r"X_{yxc} = \mathrm{pixel} / 255"],
            [equation(start, f"{self.raw.flat[unit]} / 255", X.flat[unit])],
            self.unit_grid(focus, {"X": X}),
        )

    def first_focus(self) -> Focus:
        return Focus(self.id, int(self.clean.argmax()))


class TokenExplainer(InputExplainer):
    trace: TokenTrace

    def set_up(self) -> None:
        self.step_label = f"{self.noun.capitalize()}s"

    def explain_output(self, focus: Focus) -> Explanation:
        trace, noun = self.trace, self.noun
        if trace.is_empty:
            words = "Type a sentence on the left, or choose one with ‹ and ›."
            return Explanation("There are no words yet", words, grid=Grid(np.zeros((0, 0)), [], []))
        X, has_shapes = trace.example.inputs[0], self.stage.shape.vocabulary.shape_classes > 0
        index, shape = X[trace.word].tolist()
        words = f"The network never sees letters. Each {noun} becomes its index in the vocabulary"
        words += ", and a class for its shape." if has_shapes else "."
        if index == UNKNOWN:
            words += (
                f" This {noun} is not in the vocabulary, so it is the unknown {noun}, index "
                f"{UNKNOWN}."
            )
        if len(trace.example.raw) > trace.length:
            words += (
                f" This text has {len(trace.example.raw):,} {noun}s. This page works with the "
                f"first {trace.length} only."
            )
        lines = [
            equation("T_x", [], trace.length, f"{noun}s"),
            equation(rf"\mathrm{{{noun}}}{NOW}", [], index, trace.entries[index]),
        ]
        if has_shapes:
            name = trace.entries[self.stage.shape.vocabulary.words + shape].strip("⟨⟩")
            lines.append(equation(rf"\mathrm{{shape}}{NOW}", [], shape, name))
        columns = {"index": X[:, 0], "shape": X[:, 1]} if has_shapes else {"index": X[:, 0]}
        return Explanation("Indices", words, [], lines, word_grid(trace, columns))
