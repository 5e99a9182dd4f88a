"""Every layer in small, in a row, to show where the pass has come to."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT
from labapp.ui.drawing.painting import (
    CENTRE,
    draw_box,
    draw_text,
    pen,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.map_drawing import (
    Target,
    as_maps,
    draw_numbers,
)
from labapp.ui.pages.inside.stepper import Stepper

STRIP = 58  # its height


def held_by(stepper: Stepper, id: str, is_in_play: bool) -> tuple[str, Array]:
    """What a layer holds at this step: its values, or once the way back has passed, its error."""
    assert stepper.worked is not None
    trace = stepper.worked.trace[id]
    taken = (step for step in stepper.steps[: stepper.index + 1] if step.layer_id)
    if stepper.step.phase == "Backward" and any(
        step.phase == "Backward" and stepper.column_of(str(step.layer_id)) == id for step in taken
    ):
        return ("δ", trace["delta"][0]) if "delta" in trace else ("∂L/∂Z", trace["upstream"][0])
    if is_in_play and stepper.step.kind == "sum":
        return "a", trace["a"][0]
    return "X" if id == INPUT else "Z", trace["output"][0]


def draw_strip(painter: QPainter, room: float, stepper: Stepper) -> list[Target]:
    worked, colours = stepper.worked, look.colours
    assert worked is not None
    targets: list[Target] = []
    stages = [
        stage
        for stage in worked.plan[:-1]
        if any(step.layer_id == stage.id for step in stepper.steps)
    ]
    width = min(room / len(stages), 76)
    reached = {step.layer_id for step in stepper.steps[: stepper.index + 1]}
    for place, stage in enumerate(stages):
        box = QRectF(
            (room - width * len(stages)) / 2 + place * width + 1,
            1,
            width - 2,
            STRIP - 2,
        )
        is_in_play = stage.id == stepper.column_of(stepper.focus.layer_id)
        symbol, values = held_by(stepper, stage.id, is_in_play)
        tone = colours.held_out if symbol[0] in "δ∂" else colours.accent
        draw_box(
            painter,
            box,
            colours.tint if is_in_play else colours.panel,
            6,
            pen(tone if is_in_play else colours.line),
        )
        name = worked.work.analysis.names[stage.id]
        draw_text(
            painter,
            QRectF(box.left(), box.bottom() - 14, box.width(), 13),
            name,
            colours.muted,
            9,
            align=CENTRE,
            is_name=True,
        )
        if stage.id in reached:
            is_picture = stage.id == INPUT and not worked.work.is_tabular
            maps = as_maps(values)
            first = 0 if is_picture else stepper.focus_in(stage.id).unit % maps.shape[-1]
            draw_numbers(painter, box.adjusted(4, 4, -4, -15), maps[..., first:], is_picture)
        targets.append((box, (1, 1), partial(_go_to_layer, stepper, stage.id)))

    return targets


def _go_to_layer(stepper: Stepper, id: str, *_: int) -> None:
    stepper.go_to_nearest(lambda step: step.layer_id == id)
