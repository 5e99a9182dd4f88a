"""An autoencoder's code and loss, and the layers that turn a list back into maps."""

from dataclasses import replace

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.halves import code_of
from labapp.engine.layers import Upsample
from labapp.engine.plan import Stage
from labapp.project.parameters import index_in
from labapp.teaching.explainers.default import BriefExplainer
from labapp.teaching.explainers.explanation import (
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    Working,
    equation,
    number,
    slope_of,
    summed,
)
from labapp.teaching.explainers.grids import PixelNames, map_grid
from labapp.teaching.explainers.maps import Rearranging
from labapp.teaching.explainers.outputs import OutputExplainer
from labapp.words import counted


class ReconstructionExplainer(OutputExplainer):
    def set_up(self) -> None:
        super().set_up()
        self.picture = shape if (shape := self.trace.dataset.input_shape).is_maps else None
        if self.picture:
            self.own_names = PixelNames(shape, brief=True)

    def output_grid(self, focus: Focus, columns: dict[str, Array], main: str) -> Grid:
        if not self.picture:
            return super().output_grid(focus, columns, main)
        return map_grid(focus, "unit", main, columns[main].reshape(self.picture.sizes))

    def explain_output(self, focus: Focus) -> Explanation:
        words = "There is an output for each input: what the decoder has rebuilt of it."
        if self.layer.function != "linear":
            words += " The sigmoid keeps it between 0 and 1, as a pixel is."
        return replace(super().explain_output(focus), words=words)

    def explain_loss(self, focus: Focus) -> Explanation:
        shown, trace = super().explain_loss(focus), self.trace
        words = "The true answer T is the input itself"
        words += "." if trace.example.clean is None else ", as it was before the noise was added."
        errors = (trace.Y - trace.T) ** 2
        working = [Piece(number(errors.sum()), "Σ (Y − T)²"), Piece(f"/ {len(errors)}", "outputs")]
        shown.lines.append(equation(r"\mathrm{MSE}", working, errors.mean()))
        words += " The loss is a sum over the outputs; the score, MSE, is a mean."
        return replace(shown, words=words)

    def pictures(self, step: Step) -> dict[str, Array]:
        if not self.picture:
            return {}
        Y, T = self.trace.Y, self.trace.T
        shown = {"Input X": self.trace.value(self.trace.plan[0].id), "Output Y": Y}
        if step.kind != "output":
            last = {"δ": self.value("delta")} if step.is_backward else {"Y − T": Y - T}
            shown = {"Output Y": Y, "Target T": T} | last
        return {title: each.reshape(self.picture.sizes) for title, each in shown.items()}

    def note_on(self, step: Step) -> str:
        code = code_of(self.trace.plan)
        if not (code and step.layer_id == code.id and step.is_forward):
            return ""
        size = counted(self.trace.value(code.id).size, "number")
        return f"This layer gives the code: the rest of the network knows only its {size}."

    def distances_to(self, rows: Array) -> Array:
        label = self.trace.example.answer
        return np.zeros(len(rows)) if label is None else self.trace.task.answers(rows) != label


class ReshapeExplainer(Rearranging):
    short_name = "Maps"

    def explain_output(self, focus: Focus) -> Explanation:
        Z, unit = self.value(), focus.unit
        start = self.symbol(self.index_of(unit))
        return Explanation(
            self.name,
            f"The same {Z.size:,} numbers, laid out as {self.stage.shape.description}. Nothing is "
            "computed.",
            lines=[equation(start, [], Z.flat[unit], self.before.unit_names[unit])],
            grid=self.unit_grid(focus, {"Z": Z}),
        )


class UpsampleExplainer(BriefExplainer):
    layer: Upsample
    short_name, unit_word = "Up", "map"

    def copied_from(self, unit: int) -> int:
        (y, x, channel), k = index_in(self.stage.shape, unit), self.layer.factor
        return int(np.ravel_multi_index((y // k, x // k, channel), self.X.shape))

    def copied_to(self, place: int) -> int:
        (y, x, channel), k = index_in(self.X.shape, place), self.layer.factor
        return int(np.ravel_multi_index((k * y, k * x, channel), self.stage.shape.sizes))

    def explain_output(self, focus: Focus) -> Explanation:
        Z, unit, k = self.value(), focus.unit, self.layer.factor
        place = self.copied_from(unit)
        copied = Piece(number(self.X.flat[place]), PixelNames(self.X.shape)[place])
        return Explanation(
            self.name,
            f"Each pixel is copied to a square of {k}×{k}. On the way back, it collects the "
            "gradients of all its copies.",
            self.layer.formulas(),
            [equation(self.symbol(self.index_of(unit)), [copied], Z.flat[unit])],
            self.unit_grid(focus, {"Z": Z}),
        )

    def handed_down(self, j: int) -> Working:
        (top, left, channel), k = index_in(self.stage.shape, self.copied_to(j)), self.layer.factor
        square = self.value("upstream")[top : top + k, left : left + k, channel]
        names = [f"({top + y + 1}, {left + x + 1})" for y, x in np.ndindex(k, k)]
        return rf"\sum_{{\text{{copies}}}} {slope_of('Z')}", summed([square], names)

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        height, width, channels = stage.input_shapes[0]
        k = len(mask) // height
        return [mask.reshape(height, k, width, k, channels).max(axis=(1, 3))]
