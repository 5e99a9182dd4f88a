"""The list of layer kinds to drag from."""

from collections.abc import Collection

from PySide6.QtCore import QLocale, QMimeData, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QDrag, QIcon, QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate

from labapp.engine.activations import ACTIVATIONS
from labapp.engine.layers import LAYER_KINDS, Activation, Layer
from labapp.engine.shapes import WORD_STEPS, Holds, Steps
from labapp.ui.canvas.card import colour_of
from labapp.ui.drawing.painting import SMALL, draw_box, drawn_pixmap, widest
from labapp.ui.drawing.theme import font
from labapp.ui.widgets.form import search_field
from labapp.ui.widgets.parts import Panel, column, label, tip

LAYER_MIME = "application/x-labapp-layer"
NAME_SIZE = 12
AROUND_NAME = 58  # the swatch, the margins and the scroll bar
OFFERED = {kind.title: kind for kind in LAYER_KINDS if kind.group}


def dragged_layer(data: QMimeData) -> Layer | None:
    kind = OFFERED.get(data.data(LAYER_MIME).toStdString())
    return kind.model_validate({}) if kind else None


class Wording(QStyledItemDelegate):
    """An entry goes by its kind's title, but shows it in the data's own terms."""

    steps = WORD_STEPS

    def displayText(self, value: object, locale: QLocale | QLocale.Language) -> str:
        return self.steps.worded(str(value))


class LayerList(QListWidget):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("palette")
        self.setAccessibleName("Layers")
        self.setDragEnabled(True)
        self.setIconSize(QSize(13, 13))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.wording = Wording(self)
        self.setItemDelegate(self.wording)
        self.itemDoubleClicked.connect(self.pick)

    def fill(self, search: str, allowed: Collection[str] | None, first: list[str]) -> None:
        self.clear()
        matching = [kind for kind in OFFERED.values() if search.strip().casefold() in _words(kind)]
        matching = [kind for kind in matching if allowed is None or kind.title in allowed]
        if self.wording.steps.is_fixed:  # a window of numbers has nothing to look up
            matching = [kind for kind in matching if kind.takes is not Holds.WORDS]
        groups = [str(kind.group) for kind in matching]
        for group in dict.fromkeys(each for each in first + groups if each in groups):
            heading = QListWidgetItem(group.upper(), self)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(font(SMALL, bold=True))
            for kind in (each for each in matching if each.group == group):
                entry = QListWidgetItem(swatch(kind), kind.title, self)
                entry.setFont(font(NAME_SIZE))
                help = self.wording.steps.worded(kind.__doc__ or kind.title)
                entry.setToolTip(tip(f"{help}\nDrag it onto a wire, or double-click."))

    def pick(self, entry: QListWidgetItem | None) -> None:
        if entry and entry.text() in OFFERED:
            self.picked.emit(OFFERED[entry.text()].model_validate({}))

    def drag_data(self, entry: QListWidgetItem) -> QMimeData:
        data = QMimeData()
        data.setData(LAYER_MIME, entry.text().encode())
        return data

    def startDrag(self, actions: Qt.DropAction) -> None:
        entry = self.currentItem()
        drag = QDrag(self)
        drag.setMimeData(self.drag_data(entry))
        drag.setPixmap(self.viewport().grab(self.visualItemRect(entry)))
        drag.exec(Qt.DropAction.CopyAction)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pick(self.currentItem())
        else:
            super().keyPressEvent(event)


class Palette(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.layers = LayerList()
        self.search = search_field("Search layers")
        self._nothing = label(style="muted", wrap=True)
        self.hold(column(self.search, self._nothing, self.layers, gap=4), across=5)
        self.setMinimumWidth(widest(OFFERED, NAME_SIZE) + AROUND_NAME)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self.layers.pick(self.layers.item(1)))
        self._first: list[str] = []
        self.limit_to(None)

    def lead_with(self, groups: list[str], steps: Steps = WORD_STEPS) -> None:
        if (groups, steps) != (self._first, self.layers.wording.steps):
            self._first, self.layers.wording.steps = groups, steps
            self.setMinimumWidth(widest(map(steps.worded, OFFERED), NAME_SIZE) + AROUND_NAME)
            self._filter(self.search.text())

    def limit_to(self, titles: Collection[str] | None) -> None:
        self._allowed = titles
        self._filter(self.search.text())

    def _filter(self, search: str) -> None:
        self.layers.fill(search, self._allowed, self._first)
        softmax = "softmax".startswith(search.strip().casefold())
        self._nothing.setText("Softmax is on the Output card." if softmax else "No such layer.")
        self._nothing.setVisible(not self.layers.count())


def _words(kind: type[Layer]) -> str:
    activations = [each.label for each in ACTIVATIONS.values() if kind is Activation]
    return " ".join([kind.title, str(kind.group), *activations]).casefold()


def swatch(kind: type[Layer]) -> QIcon:
    box, colour = QRectF(6, 6, 52, 52), colour_of(kind)
    picture = drawn_pixmap(QSize(64, 64), lambda painter: draw_box(painter, box, colour, 16))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
