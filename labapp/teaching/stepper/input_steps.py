"""The first two steps: an example as it is written, and as the network gets it."""

import numpy as np

from labapp.data.tables.encoder import NumberFeature
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.teaching.stepper.explanation import (
    Explanation,
    Piece,
    math,
    number,
    result,
    subscript,
)
from labapp.teaching.stepper.grids import PixelNames, names, unit_grid
from labapp.teaching.stepper.notation import (
    index_of,
)
from labapp.teaching.stepper.worked import Focus, Worked


def raw_inputs(worked: Worked) -> Array:
    """A value for each input: a number as it is written, and a category as its one-hot 1 or 0."""
    encoder, raw = worked.work.tabular.encoder, worked.value(INPUT).copy()
    for feature, place, cell in zip(
        encoder.features, encoder.places, worked.example.raw, strict=True
    ):
        if isinstance(feature, NumberFeature):
            raw[place] = np.nan if cell is None else cell
    return raw


def _as_written(cell: str | float | None) -> str:
    if cell is None:
        return "missing"
    return cell[:24] if isinstance(cell, str) else number(cell, 7)


def raw_values(worked: Worked, focus: Focus) -> Explanation:
    cells = [
        Piece(_as_written(cell), name)
        for name, cell in zip(
            worked.work.tabular.feature_names[:12], worked.example.raw, strict=False
        )
    ]
    return Explanation(
        "The example, as it is written",
        "Step forward to follow it through the network to a loss, and then back again to every "
        "weight's share of the blame. Click any unit or line on the way.",
        lines=[cells],
        grid=unit_grid(worked, focus, {"value": raw_inputs(worked)}),
    )


def scaled_inputs(worked: Worked, focus: Focus) -> Explanation:
    encoder, j = worked.work.tabular.encoder, focus.unit
    X, raw = worked.value(INPUT), raw_inputs(worked)
    owners = [feature for feature in encoder.features for _ in range(feature.width)]
    scaling = worked.work.tabular.choice.scaling
    centre, scale = ("mean", "spread") if scaling == "standard" else ("least", "range")
    feature, start = owners[j], math(f"X_{{{subscript(j)}}} =")
    if not isinstance(feature, NumberFeature):
        words = (
            "A category has an input for each of its values: 1 for this example's, 0 for the rest."
        )
        formula, line = "", [start, Piece(number(X[j]), names(worked, INPUT)[j], "result")]
    else:
        value, change = float(feature.used(raw[j])), feature.why_changed(raw[j])
        words = (
            "This cell is empty, so the training rows' median stands in. "
            if np.isnan(raw[j])
            else change and f"{change} "
        )
        if scaling == "none":
            words += "Scaling is off, so the network gets the values as they are."
            formula, line = "", [start, Piece(number(X[j], 7), names(worked, INPUT)[j], "result")]
        else:
            words += (
                f"Each feature is brought to a like size, by the {centre} and {scale} of the "
                "training rows."
            )
            formula = rf"X_j = (\mathrm{{value}} - \mathrm{{{centre}}}) / \mathrm{{{scale}}}"
            line = [
                start,
                Piece(f"({number(value, 7)}", names(worked, INPUT)[j]),
                Piece(
                    f"− {number(feature.centre, 6)})"
                    if feature.centre >= 0
                    else f"+ {number(-feature.centre, 6)})",
                    centre,
                ),
                Piece(f"/ {number(feature.scale)}", scale),
                result(X[j]),
            ]
    used = [
        (f.centre, f.scale) if isinstance(f, NumberFeature) else (np.nan, np.nan) for f in owners
    ]
    columns = {"value": raw, centre: np.array(used)[:, 0], scale: np.array(used)[:, 1], "X": X}
    if scaling == "none":
        columns = {"X": X}
    return Explanation(
        "The inputs X",
        words,
        [formula] if formula else [],
        [line],
        unit_grid(worked, focus, columns),
    )


def raw_pixels(worked: Worked, focus: Focus) -> Explanation:
    pixels = worked.example.raw
    channels = (
        "one channel of grey" if pixels.shape[-1] == 1 else "three channels: red, green and blue"
    )
    return Explanation(
        "The picture, as numbers",
        f"{len(pixels)} rows of {pixels.shape[1]} pixels, in {channels}. 0 is black and 255 is full "
        "brightness. Step forward to follow it through the network and back.",
        lines=[[Piece(str(pixels.flat[focus.unit]), PixelNames(pixels.shape)[focus.unit])]],
        grid=unit_grid(worked, focus, {"value": pixels}),
    )


def scaled_pixels(worked: Worked, focus: Focus) -> Explanation:
    X = worked.value(INPUT)
    start = math(f"X_{{{index_of(worked, INPUT, focus.unit)}}} =")
    return Explanation(
        "The inputs X",
        "Each pixel is divided by 255, so that the network gets numbers from 0 to 1.",
        [r"X_{yxc} = \mathrm{pixel} / 255"],
        [
            [
                start,
                Piece(f"{worked.example.raw.flat[focus.unit]} / 255"),
                result(X.flat[focus.unit]),
            ]
        ],
        unit_grid(worked, focus, {"X": X}),
    )
