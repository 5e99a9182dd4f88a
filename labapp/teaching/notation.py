"""The course's symbols, for the layers of one network."""

import math

import numpy as np

from labapp.engine.graph import INPUT
from labapp.engine.layers import Activation, Dense
from labapp.project.naming import unit_names
from labapp.teaching.explanation import subscript, superscript
from labapp.teaching.worked import Focus, Worked


def depth(worked: Worked, id: str) -> int:
    """r: how many Dense layers there are up to and including this layer."""
    ids = [stage.id for stage in worked.plan]
    return sum(ids.index(each) <= ids.index(id) for each in worked.dense)


def symbol(letter: str, index: str, r: int) -> str:
    return f"{letter}_{{{index}}}^{{({r})}}"


def output_letter(worked: Worked, id: str) -> str:
    """A Dense layer that leaves its bend to the next card, or to the Output, puts out a."""
    layer, onward = worked.stage(id).layer, worked.after(id)
    if id == INPUT:
        return "X"
    if layer.kind == "basis":
        return "Φ"
    passes_on = onward is not None and (
        isinstance(onward.layer, Activation) or onward is worked.stage("output")
    )
    return "a" if isinstance(layer, Dense) and layer.activation == "none" and passes_on else "Z"


def output_symbol(worked: Worked, id: str, index: str) -> str:
    letter = output_letter(worked, id)
    if letter in "XΦ":
        return {"X": "X", "Φ": r"\Phi"}[letter] + f"_{{{index}}}"
    return symbol(letter, index, depth(worked, id))


def output_label(worked: Worked, id: str) -> str:
    letter = output_letter(worked, id)
    return letter if letter in "XΦ" else letter + superscript(depth(worked, id))


def parameter_symbol(worked: Worked, focus: Focus) -> str:
    return symbol(focus.name, subscript(*focus.place), depth(worked, focus.layer_id))


def slope_of(latex: str) -> str:
    return rf"\partial L / \partial {latex}"


def names(worked: Worked, id: str) -> list[str]:
    count = math.prod(worked.stage(id).shape)
    return unit_names(worked.work, id) or [f"unit {index + 1}" for index in range(count)]


def parameter_formula(worked: Worked) -> tuple[str, str]:
    """In symbols, and with this network's numbers."""
    shapes = [worked.stage(id).parameter_shapes for id in worked.dense]
    weights = " + ".join(f"{each['W'][1]}·{each['W'][0]}" for each in shapes)
    biases = " + ".join(str(each["b"][0]) for each in shapes if "b" in each)
    total = worked.work.analysis.parameters
    others = total - sum(int(np.prod(shape)) for each in shapes for shape in each.values())
    parts = [
        f"[{weights}] weights",
        biases and f"[{biases}] biases",
        others and f"{others:,} in other layers",
    ]
    general = r"[n \cdot n_1 + \Sigma\, n_r \cdot n_{r+1} + n_R \cdot K] + [\Sigma\, n_r + K]"
    return (
        general if len(shapes) > 1 else r"[n \cdot K] + [K]",
        f"{' + '.join(str(part) for part in parts if part)} = {total:,} parameters",
    )
