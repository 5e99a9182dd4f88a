"""The course's symbols, for the layers of one network."""

import numpy as np

from labapp.engine.graph import INPUT
from labapp.engine.layers import Activation, Convolution, Dense, Embedding, OneHot, Recurrent
from labapp.teaching.stepper.explanation import subscript, superscript
from labapp.teaching.stepper.worked import Focus, Worked
from labapp.teaching.stepper.worked_sentence import GateFocus, RowFocus

GATE_LETTERS = {
    "hidden": "",
    "reset_gate": "r",
    "update_gate": "z",
    "input_gate": "i",
    "forget_gate": "f",
    "output_gate": "o",
}


def gate_letters(layer: Recurrent) -> list[str]:
    candidate = "n" if layer.kind == "gru" else "g"
    return [GATE_LETTERS.get(name, candidate) for name in layer.sums]


def depth(worked: Worked, id: str) -> int:
    """r: how many layers of weighted sums there are, up to and including this layer."""
    ids = [stage.id for stage in worked.plan]
    return sum(
        ids.index(each) <= ids.index(id) for each in worked.weighted if "W" in worked.weights[each]
    )


def symbol(letter: str, index: str, r: int) -> str:
    return f"{letter}_{{{index}}}^{{({r})}}"


def unit_symbol(worked: Worked, id: str, letter: str, index: str) -> str:
    return f"{letter}_{{{index}}}^{{({depth(worked, id)}){worked.when(id)}}}"


def output_letter(worked: Worked, id: str) -> str:
    """A Dense layer that leaves its bend to the next card, or to the Output, puts out a."""
    layer, onward = worked.stage(id).layer, worked.after(id)
    if id == INPUT:
        return "X"
    if isinstance(layer, Embedding | OneHot):
        return "x"
    if isinstance(layer, Recurrent):
        return "h"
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
    if letter in "xh":
        return f"{letter}_{{{index}}}" + (f"^{{{worked.when(id)}}}" if worked.when(id) else "")
    return unit_symbol(worked, id, letter, index)


def output_label(worked: Worked, id: str) -> str:
    letter = output_letter(worked, id)
    return letter if letter in "XΦxh" else letter + superscript(depth(worked, id))


def parameter_symbol(worked: Worked, focus: Focus) -> str:
    name, index = focus.name_in(worked.weights), subscript(*focus.place_in(worked.weights))
    if isinstance(focus, RowFocus):  # a word's index counts from 0
        index = f"{focus.source},{focus.unit + 1}"
    elif isinstance(focus, GateFocus):
        stage, (_, gate, unit, _) = worked.stage(focus.layer_id), focus.parts(worked.weights)
        assert isinstance(stage.layer, Recurrent)
        first = int(name != "W" or not stage.input_shapes[0].is_one_hot)
        columns = [column + first for column in focus.place_in(worked.weights)[2:]]
        index = ",".join(
            filter(None, map(str, [gate_letters(stage.layer)[gate], unit + 1, *columns]))
        )
        return name.replace("_U", "'") + f"_{{{index}}}"
    return (
        symbol(name, index, depth(worked, focus.layer_id))
        if len(name) == 1
        else rf"\{name}_{{{index}}}"
    )


def slope_of(latex: str) -> str:
    return rf"\partial L / \partial {latex}"


def index_of(worked: Worked, id: str, unit: int) -> str:
    shape = worked.stage(id).shape[bool(worked.when(id)) :]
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
