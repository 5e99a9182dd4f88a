"""The course's symbols, for the layers of one network."""

import numpy as np

from labapp.engine.graph import INPUT
from labapp.engine.layers import Activation, Convolution, Dense
from labapp.teaching.explanation import subscript, superscript
from labapp.teaching.worked import Focus, Worked


def depth(worked: Worked, id: str) -> int:
    """r: how many layers of weighted sums there are, up to and including this layer."""
    ids = [stage.id for stage in worked.plan]
    return sum(
        ids.index(each) <= ids.index(id) for each in worked.weighted if "W" in worked.weights[each]
    )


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
    return (
        "a"
        if isinstance(layer, Dense | Convolution) and layer.activation == "none" and passes_on
        else "Z"
    )


def output_symbol(worked: Worked, id: str, index: str) -> str:
    letter = output_letter(worked, id)
    if letter in "XΦ":
        return {"X": "X", "Φ": r"\Phi"}[letter] + f"_{{{index}}}"
    return symbol(letter, index, depth(worked, id))


def output_label(worked: Worked, id: str) -> str:
    letter = output_letter(worked, id)
    return letter if letter in "XΦ" else letter + superscript(depth(worked, id))


def parameter_symbol(worked: Worked, focus: Focus) -> str:
    name, index = focus.name_in(worked.weights), subscript(*focus.place_in(worked.weights))
    return (
        symbol(name, index, depth(worked, focus.layer_id))
        if len(name) == 1
        else rf"\{name}_{{{index}}}"
    )


def slope_of(latex: str) -> str:
    return rf"\partial L / \partial {latex}"


def index_of(worked: Worked, id: str, unit: int) -> str:
    shape = worked.stage(id).shape
    return ",".join(str(int(each) + 1) for each in np.unravel_index(unit, shape))


def parameter_formula(worked: Worked) -> tuple[str, str]:
    """In symbols, and with this network's numbers."""
    if worked.weighted != worked.dense or not worked.work.is_tabular:
        counts = " + ".join(f"{worked.stage(id).parameters:,}" for id in worked.weighted)
        return "", f"{counts} = {worked.work.analysis.parameters:,} parameters"
    shapes = [worked.stage(id).parameter_shapes for id in worked.dense]
    weights = " + ".join(f"{each['W'][1]}·{each['W'][0]}" for each in shapes)
    biases = " + ".join(str(each["b"][0]) for each in shapes if "b" in each)
    total = worked.work.analysis.parameters
    parts = [f"[{weights}] weights", biases and f"[{biases}] biases"]
    general = r"[n \cdot n_1 + \Sigma\, n_r \cdot n_{r+1} + n_R \cdot K] + [\Sigma\, n_r + K]"
    return (
        general if len(shapes) > 1 else r"[n \cdot K] + [K]",
        f"{' + '.join(filter(None, parts))} = {total:,} parameters",
    )
