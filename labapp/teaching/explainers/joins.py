"""Layers that join branches."""

import numpy as np

from labapp.engine.arrays import Array
from labapp.engine.plan import Stage
from labapp.teaching.explainers.default import BriefExplainer
from labapp.teaching.explainers.elementwise import Elementwise
from labapp.teaching.explainers.explanation import Explanation, Focus, equation, result, summed


class AddExplainer(BriefExplainer, Elementwise):
    short_name = "Add"

    def explain_output(self, focus: Focus) -> Explanation:
        shown, unit = super().explain_output(focus), focus.unit
        values = np.array([source.value().flat[unit] for source in self.sources])
        terms = summed([values], [source.name for source in self.sources])
        shown.lines[0] = equation(self.symbol(self.index_of(unit)), terms, self.value().flat[unit])
        return shown


def _ends(stage: Stage) -> Array:
    return np.cumsum([shape[-1] for shape in stage.input_shapes])


class ConcatenateExplainer(BriefExplainer):
    short_name, keeps_pixels = "Join", True

    def explain_output(self, focus: Focus) -> Explanation:
        shown, ends = super().explain_output(focus), _ends(self.stage)
        source = self.sources[np.searchsorted(ends, focus.unit % ends[-1], "right")]
        shown.lines[0][-1] = result(self.value().flat[focus.unit], f"from {source.name}")
        return shown

    @staticmethod
    def inputs_seen(stage: Stage, mask: Array) -> list[Array]:
        return np.split(mask, _ends(stage)[:-1], axis=-1)
