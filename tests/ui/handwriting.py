"""Thirty model-written digits: three styles of each, as strokes in a box from 0 to 100."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def arc(x, y, across, down, start, end):
    """Clockwise on the screen, from three o'clock."""
    angles = np.radians(np.linspace(start, end, 14))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


STYLES = {
    0: (
        [arc(50, 50, 32, 48, -90, -450)],
        [arc(50, 50, 42, 46, -70, -440)],
        [arc(50, 50, 24, 49, -100, -440)],
    ),
    1: (
        [[(50, 0), (51, 50), (49, 100)]],
        [[(32, 20), (54, 0), (52, 100)]],
        [[(34, 16), (52, 0), (50, 98)], [(30, 100), (72, 98)]],
    ),
    2: (
        [[*arc(48, 27, 28, 26, -170, 35), (18, 98), (84, 97)]],
        [[*arc(45, 24, 26, 23, -160, 10), (58, 70), *arc(28, 86, 18, 13, 60, 300), (88, 98)]],
        [[(18, 10), (50, 0), (74, 12), (66, 42), (22, 94), (55, 90), (90, 96)]],
    ),
    3: (
        [[*arc(46, 24, 28, 23, -150, 90), *arc(46, 73, 33, 26, -90, 150)]],
        [[(20, 2), (76, 2), (44, 40), *arc(46, 70, 33, 29, -90, 150)]],
        [[*arc(44, 22, 26, 21, -130, 100), *arc(42, 71, 38, 28, -85, 130)]],
    ),
    4: (
        [[(26, 0), (18, 56), (86, 54)], [(68, 4), (66, 100)]],
        [[(64, 0), (12, 66), (90, 66)], [(64, 0), (64, 100)]],
        [[(34, 2), (16, 50), (44, 54), (72, 48)], [(76, 0), (62, 100)]],
    ),
    5: (
        [[(80, 2), (30, 2), (25, 44), *arc(46, 68, 32, 30, -120, 145)]],
        [[(32, 4), (26, 42), *arc(44, 70, 30, 28, -110, 150)], [(32, 6), (90, 0)]],
        [[(82, 4), (48, 2), (26, 16), (28, 40), (62, 50), (76, 72), (58, 96), (18, 92)]],
    ),
    6: (
        [[(68, 0), (42, 18), (25, 50), *arc(50, 73, 27, 26, 180, -180)]],
        [[*arc(58, 55, 36, 54, -70, -190), *arc(50, 76, 28, 23, 170, -170)]],
        [[(56, 0), (32, 36), *arc(50, 76, 26, 23, 180, -150)]],
    ),
    7: (
        [[(14, 3), (84, 2), (42, 100)]],
        [[(16, 4), (80, 2), (48, 100)], [(38, 52), (86, 50)]],
        [[(16, 22), (18, 4), (80, 2), (64, 48), (56, 100)]],
    ),
    8: (
        [arc(50, 23, 24, 22, 90, 450), arc(50, 73, 30, 27, -90, 270)],
        [[*arc(50, 22, 26, 21, -20, -230), *arc(50, 76, 27, 23, -50, 230), (76, 14)]],
        [[*arc(54, 25, 30, 24, 0, -240), *arc(46, 78, 22, 21, -50, 240), (84, 22)]],
    ),
    9: (
        [[*arc(48, 26, 27, 25, -10, -370), (72, 100)]],
        [[*arc(48, 27, 28, 26, 0, -360), *arc(46, 60, 30, 39, 0, 140)]],
        [[*arc(50, 23, 28, 22, -30, -380), (52, 100)]],
    ),
}
# The digit's height and centre, as shares of the pad: small, large and off centre.
PLACINGS = (
    ((0.3, 0.5, 0.5), (0.26, 0.25, 0.7), (0.34, 0.7, 0.3)),
    ((0.88, 0.5, 0.5), (0.8, 0.48, 0.52), (0.9, 0.52, 0.5)),
    ((0.5, 0.28, 0.3), (0.46, 0.73, 0.72), (0.55, 0.3, 0.68)),
)


def written_digits():
    """Each digit with its strokes on the pad, slanted and shaky as a mouse makes them."""
    random = np.random.default_rng(0)
    for digit, styles in STYLES.items():
        for style, strokes in enumerate(styles):
            size, x, y = PLACINGS[(digit + style) % 3][digit % 3]
            slant = np.array([[1, 0], [random.uniform(-0.2, 0.1), 1]])
            shaky = (np.array(each) + random.normal(0, 1.2, (len(each), 2)) for each in strokes)
            yield digit, [(each / 100 - 0.5) @ slant * size + (x, y) for each in shaky]


def draw(surface, strokes, lift=True):
    square, left = surface.square(), Qt.MouseButton.LeftButton
    for stroke in strokes:
        points = [(square.topLeft() + QPointF(*each) * square.width()).toPoint() for each in stroke]
        QTest.mousePress(surface, left, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(surface, point)
        if lift:
            QTest.mouseRelease(surface, left, pos=points[-1])
    QApplication.processEvents()
