"""What goes on inside one window of a convolution or a pooling."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.project.parameters import index_in
from labapp.teaching.explainers.explanation import Focus
from labapp.teaching.explainers.maps import SlidingWindow, Window
from labapp.ui.drawing.painting import CENTRE, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.lit_diagram import short
from labapp.ui.pages.inside.map_drawing import TITLE, Target, draw_numbers, outline


def draw_arithmetic(
    painter: QPainter,
    room: QRectF,
    here: SlidingWindow,
    focus: Focus,
    choose_weight: Callable[[int], None],
) -> list[Target]:
    """The patch times the filter, number by number; or a pooling window."""
    targets: list[Target] = []
    channel, W = here.input_map(focus), here.unit_weights(focus, here.weights)
    under = here.patch(focus)[..., channel : channel + 1]
    parts = {"the window": under}
    if W is not None:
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
        if W is not None:
            i, j, _ = index_in(W.shape, focus.source or 0)
            outline(painter, place, values.shape, Window(i, j, 1, 1))
            targets.append(
                (
                    place,
                    values.shape,
                    lambda i, j: choose_weight((i * len(W) + j) * W.shape[-1] + channel),
                )
            )

    return targets
