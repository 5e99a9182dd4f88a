"""Every layer in small, in a row, to show where the pass has come to."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.graph import INPUT
from labapp.ui.drawing.painting import CENTRE, draw_box, draw_text, pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.map_drawing import Target, as_maps, draw_numbers
from labapp.ui.pages.inside.stepper import Stepper

STRIP = 58  # its height


def draw_strip(painter: QPainter, room: float, stepper: Stepper) -> list[Target]:
    trace, colours = stepper.trace, look.colours
    targets: list[Target] = []
    stages = [
        stage
        for stage in trace.plan[:-1]
        if any(step.layer_id == stage.id for step in stepper.steps)
    ]
    width = min(room / len(stages), 76)
    for place, stage in enumerate(stages):
        box = QRectF((room - width * len(stages)) / 2 + place * width + 1, 1, width - 2, STRIP - 2)
        _, values, is_gradient, is_reached, is_in_play = stepper.held(stage.id)
        tone = colours.held_out if is_gradient else colours.accent
        draw_box(
            painter,
            box,
            colours.tint if is_in_play else colours.panel,
            6,
            pen(tone if is_in_play else colours.line),
        )
        name = trace.work.analysis.names[stage.id]
        draw_text(
            painter,
            QRectF(box.left(), box.bottom() - 14, box.width(), 13),
            name,
            colours.muted,
            9,
            align=CENTRE,
            is_name=True,
        )
        if is_reached:
            is_picture = stage.id == INPUT and stage.shape.is_maps
            maps = as_maps(trace.at_word(values))
            first = 0 if is_picture else stepper.focus_in(stage.id).unit % maps.shape[-1]
            draw_numbers(painter, box.adjusted(4, 4, -4, -15), maps[..., first:], is_picture)
        targets.append((box, (1, 1), partial(_go_to_layer, stepper, stage.id)))

    return targets


def _go_to_layer(stepper: Stepper, id: str, *_: int) -> None:
    stepper.go_to_nearest(lambda step: step.layer_id == id)
