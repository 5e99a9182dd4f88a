"""What goes on inside one window of a convolution or a pooling."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.engine.layers import Convolution
from labapp.teaching.stepper.windows import Window, patch, pixel_of
from labapp.teaching.stepper.worked import Focus, Worked
from labapp.ui.drawing.painting import (
    CENTRE,
    draw_text,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.lit_diagram import short
from labapp.ui.pages.inside.map_drawing import (
    TITLE,
    Target,
    draw_numbers,
    outline,
)


def draw_arithmetic(
    painter: QPainter,
    room: QRectF,
    worked: Worked,
    focus: Focus,
    channel: int,
    choose_weight: Callable[[int], None],
) -> list[Target]:
    """The patch times the filter, number by number; or a pooling window."""
    targets: list[Target] = []
    layer = worked.stage(focus.layer_id).layer
    under = patch(worked, focus)[..., channel : channel + 1]
    parts = {"the window": under}
    if isinstance(layer, Convolution):
        W = worked.weights[focus.layer_id]["W"][pixel_of(worked, focus)[2]]
        kernel = W[..., channel : channel + 1]
        parts = {
            "the patch": under,
            "× the filter": kernel,
            f"= products, adding up to {short((under * kernel).sum())}": under * kernel,
        }
    width = room.width() / len(parts)
    for n, (title, values) in enumerate(parts.items()):
        box = QRectF(room.left() + n * width, room.top(), width, room.height())
        draw_text(
            painter,
            QRectF(box.left(), box.top(), width, TITLE),
            title,
            look.colours.muted,
            11,
            align=CENTRE,
        )
        place = draw_numbers(painter, box.adjusted(4, TITLE, -4, -2), values)
        if isinstance(layer, Convolution):
            i, j, _ = map(int, np.unravel_index(focus.source or 0, W.shape))
            outline(painter, place, values.shape, Window(i, j, 1, 1))
            targets.append(
                (
                    place,
                    values.shape,
                    lambda i, j: choose_weight((i * len(W) + j) * W.shape[-1] + channel),
                )
            )

    return targets
