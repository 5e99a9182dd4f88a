"""Reads a window as it is painted, and lists what a student could not read or reach."""

import re
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPaintDevice, QPaintEngine
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QGraphicsItem,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QPushButton,
    QSlider,
    QWidget,
)

from labapp.ui.kinds.text.editor import PromptField
from labapp.ui.shell.presentation import Magnifier
from labapp.ui.widgets.room import holders

SMALLEST_TEXT, SHORTEST_SLIDER = 11, 60
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QSlider)


class Text(NamedTuple):
    words: str
    size: float  # in pixels on the screen
    ink: QRectF
    clip: QRectF

    @property
    def slack(self):
        """How far kerning and hinting can move a letter from where its font's metrics put it."""
        return 2 * self.size / SMALLEST_TEXT


class Recorder(QPaintEngine):
    """Paints nothing, and keeps every piece of text, whether Qt or the lab drew it."""

    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts = []

    def drawTextItem(self, at, item):
        painter, font, words = self.painter(), item.font(), item.text().strip()
        place = painter.deviceTransform()
        ink = place.mapRect(QFontMetricsF(font).tightBoundingRect(item.text()).translated(at))
        clip = QRectF(self.systemClip().boundingRect())
        if painter.hasClipping():
            clip &= place.mapRect(painter.clipBoundingRect())
        pixels = font.pixelSize() if font.pixelSize() > 0 else font.pointSizeF() * 96 / 72
        if words and clip.intersects(ink):
            self.texts.append(Text(words, pixels * abs(place.determinant()) ** 0.5, ink, clip))

    def type(self):
        return QPaintEngine.Type.User

    def begin(self, *_):
        return True

    end = begin

    def updateState(self, *_):
        pass

    drawPixmap = drawTiledPixmap = drawImage = drawPath = updateState
    drawPolygon = drawLines = drawRects = drawPoints = drawEllipse = updateState


class Paper(QPaintDevice):
    def __init__(self, widget):
        super().__init__()
        self.widget, self.engine = widget, Recorder()

    def paintEngine(self):
        return self.engine

    def metric(self, which):
        return self.widget.metric(which)


def texts_in(window):
    cached = {
        item: item.cacheMode()
        for view in window.findChildren(QGraphicsView)
        for item in view.items()
        if item.cacheMode() != QGraphicsItem.CacheMode.NoCache
    }
    for item in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    paper = Paper(window)
    window.render(paper)
    for item, mode in cached.items():
        item.setCacheMode(mode)
    return paper.engine.texts


def name_of(widget):
    """Such as "Pane/LossView": the nearest of the lab's own classes."""
    own = [each for each in (widget, *holders(widget)) if "labapp" in type(each).__module__]
    plain = ("Panel", "Place", "Room", "Ground", "MainWindow")
    return "/".join(
        [type(each).__name__ for each in own if type(each).__name__ not in plain][1::-1]
    )


def scrolls(widget, direction):
    """Whether what is out of sight in this direction can be scrolled or panned to."""
    for area in holders(widget):
        if isinstance(area, QAbstractScrollArea):
            is_across = direction == Qt.Orientation.Horizontal
            bar = area.horizontalScrollBar() if is_across else area.verticalScrollBar()
            if bar.isVisible() or (area.accessibleName() == "Network canvas" and bar.maximum()):
                return True
    return False


def is_cut_off(widget, whole, seen, slack=1):
    across, down = (
        scrolls(widget, direction)
        for direction in (Qt.Orientation.Horizontal, Qt.Orientation.Vertical)
    )
    if seen.isEmpty():
        return not (across or down)
    is_narrow, is_low = seen.width() < whole.width() - slack, seen.height() < whole.height() - slack
    return (is_narrow and not across) or (is_low and not down)


def bad_cut(words, whole, names):
    """`whole` may never be cut. `names` may, at the end, unless that makes two of them alike."""
    if "…" not in words:
        return None
    start, _, end = words.removeprefix("…").partition("…")
    ends_with = [name for name in names if name.startswith(start.strip())] if start else []
    if start and end and start[-1] != " " and end[0] != " ":
        return "is cut in the middle"
    if re.search(r"(^|[\s(−+-])[\d.,]*\d[.,]?$", start) and not ends_with:
        return "is cut in a number"
    for name in whole:
        stumps = [name[:length].strip() for length in range(1, len(name))]
        is_stump = [each for each in stumps if re.search(rf"(^|\W){re.escape(each)}$", start)]
        if name not in start and is_stump and (len(is_stump[-1]) > 3 or start == is_stump[-1]):
            return f"cuts “{name}”"
    return None


def widget_at(window, point):
    """In presentation mode, the one that is magnified there."""
    if magnifier := window.findChild(Magnifier):
        point = magnifier.viewportTransform().inverted()[0].map(magnifier.mapFrom(window, point))
        window = magnifier.contents
    return window.childAt(int(point.x()), int(point.y())) or window


def text_faults(window, whole, names):
    by_widget = defaultdict(list)
    for text in texts_in(window):
        middle = (text.ink & text.clip).center()  # rounding it up could leave the widget
        middle.setY(min(middle.y(), text.clip.bottom() - 2))  # a magnified clip is rounded outward
        by_widget[widget_at(window, middle)].append(text)
    for widget, texts in by_widget.items():
        where, typed = name_of(widget), isinstance(widget, QLineEdit)
        typed |= isinstance(widget.parent(), PromptField)  # Qt clips a line to each of its marks
        for text in texts:
            if text.size < SMALLEST_TEXT - 0.3:
                yield f"{where}: “{text.words}” is {text.size:.0f} px high"
            if reason := bad_cut(text.words, whole, names):
                yield f"{where}: “{text.words}” {reason}"
            is_prose = typed and not re.fullmatch(r"[\d.,e−+-]+", text.words)
            if not is_prose and is_cut_off(
                widget, text.ink, text.ink & text.clip, slack=text.slack
            ):
                yield f"{where}: “{text.words}” is cut off"
        for one, other in combinations(texts, 2):
            shared = one.ink & one.clip & other.ink & other.clip
            is_halo = (
                one.words == other.words
                and (one.ink.center() - other.ink.center()).manhattanLength() < 5
            )
            if min(shared.width(), shared.height()) > one.slack and not is_halo:
                yield f"{where}: “{one.words}” overlaps “{other.words}”"
            stump = one.words.removesuffix("…").strip()
            is_twin = one.words == other.words != stump and not is_halo
            if is_twin and sum(name.startswith(stump) for name in names) > 1:
                yield f"{where}: two names read “{one.words}”"


def control_faults(window):
    boxes = {}
    for widget in window.findChildren(QWidget):
        is_inner = isinstance(widget.parentWidget(), CONTROLS)
        if (
            not isinstance(widget, (*CONTROLS, QLabel))
            or not widget.isVisible()
            or widget.window() is not window
        ):
            continue
        title = widget.accessibleName() or getattr(widget, "text", str)() or type(widget).__name__
        where, seen = f"{name_of(widget)}: “{title[:40]}”", widget.visibleRegion().boundingRect()
        if isinstance(widget, QLabel):
            wraps = widget.wordWrap() and widget.text()
            if wraps and widget.heightForWidth(widget.width()) > widget.height() + 2:
                yield f"{where} has lines that are cut off"
            continue
        if is_cut_off(widget, widget.rect(), seen):
            yield f"{where} is cut off"
        if isinstance(widget, QSlider) and widget.width() < SHORTEST_SLIDER:
            yield f"{where} is a slider of {widget.width()} px"
        words = widget.text().replace("&&", "&") if isinstance(widget, QPushButton) else ""
        if words and widget.width() < widget.fontMetrics().horizontalAdvance(words) + 2:
            yield f"{where} is too narrow for its words"
        if not is_inner:
            boxes[where, id(widget)] = QRect(widget.mapTo(window, seen.topLeft()), seen.size())
    for ((one, _), box), ((other, _), other_box) in combinations(boxes.items(), 2):
        shared = box & other_box
        if shared.width() > 1 and shared.height() > 1:
            yield f"{one} overlaps {other}"


def faults(window, whole=(), names=()):
    """`whole` lists the text that must never be cut, and `names` the data's other names."""
    magnifier = window.findChild(Magnifier)
    controls = control_faults(magnifier.contents if magnifier else window)
    return sorted({*text_faults(window, whole, names), *controls})
