"""How the parts of a page share its room: when it is short, they fold before anything shrinks."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea, QSplitter, QWidget

from labapp.ui.drawing.painting import CENTRE, draw_text
from labapp.ui.drawing.theme import look
from labapp.ui.widgets.parts import GAP, STRETCH, Panel, column, menu_text, row, tip

STRIP = 26  # the thickness of a folded part
BESIDE_STRIP = 3  # between a strip and the part that it has opened
TAB_GAP = 4
ANY_SIZE = 100_000


class Handle(QPushButton):
    """Opens a folded part. It is a tab, or a strip where the part was."""

    def __init__(self, part: QWidget, is_upright: bool) -> None:
        super().__init__(autoDefault=False)
        self.setObjectName("handle")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._is_upright = is_upright
        if is_upright:
            self.setFixedWidth(STRIP)
            self.setSizePolicy(self.sizePolicy().transposed())
        else:
            self.setFixedHeight(STRIP)
        part.windowTitleChanged.connect(self._name)
        self._name(part.windowTitle())

    def _name(self, title: str) -> None:
        self.setAccessibleName(title)
        self.setToolTip(tip(f"Show “{title}”"))
        self.setText("" if self._is_upright else menu_text(title))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._is_upright:
            with QPainter(self) as painter:
                painter.rotate(-90)
                line = QRectF(-self.height(), 0, self.height(), STRIP)
                draw_text(painter, line, self.accessibleName(), size=13, align=CENTRE)


class Place(QWidget):
    """One part of a `Room`. It is absent while the part itself is hidden."""

    def __init__(
        self,
        part: QWidget,
        size: int,
        title: str = "",
        *,
        least: int = 0,
        folds: int = 0,
        grows: bool = True,
        aside: bool = False,
    ) -> None:
        """`size` is its share of the room, and `least` the pixels below which it cannot be read.

        The part with the highest `folds` is the first to fold, and one with 0 never does. One
        that is `aside` starts folded in presentation mode.
        """
        super().__init__()
        self.part, self.share, self.least = part, size, least
        self.folds, self.grows, self.aside = folds or int(aside), grows, aside
        heading = part.findChild(QLabel, "heading")
        part.setWindowTitle(title or part.windowTitle() or (heading.text() if heading else ""))
        self.holder = Panel("section")


class Room(QWidget):
    """Parts side by side, or one above another, with borders that can be dragged."""

    def __init__(self, *places: Place, vertical: bool = False, tabs: bool = False) -> None:
        """With `tabs`, a bar above them names every part whenever one is folded."""
        super().__init__()
        self.places, self._is_vertical, self._has_tabs = places, vertical, tabs
        self._opened: list[Place] = []  # by the student, the latest first
        self._only: Place | None = None
        self._splitter = QSplitter(
            Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal
        )
        self._splitter.setHandleWidth(GAP)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.splitterMoved.connect(self._keep_sizes)
        self.handles = {place: Handle(place.part, not (tabs or vertical)) for place in places}
        line = column if vertical else row
        for place, handle in self.handles.items():
            handle.clicked.connect(partial(self._toggle, place))
            if tabs:
                place.part.windowTitleChanged.connect(self._wrap_tabs)
            parts = [place.holder] if tabs else [handle, place.holder]
            place.setLayout(line(*parts, gap=BESIDE_STRIP, grow=place.holder))
            self._splitter.addWidget(place)
        tabbed = self.handles.values() if tabs else ()
        self._tab_rows = row(*tabbed, STRETCH, gap=TAB_GAP), row(STRETCH, gap=TAB_GAP)
        bar = column(*self._tab_rows, gap=TAB_GAP)
        self._bar = Panel("section").hold(bar, 0, 0)
        self._bar.hide()
        self.setLayout(column(self._bar, self._splitter, gap=4, grow=self._splitter))
        for place in places:
            place.holder.hold(column(place.part), 0, 0)
            place.part.installEventFilter(self)
        look.presenting.connect(self._start_afresh)

    def open(self, place: Place) -> None:
        if place.folds and place.holder.isHidden():
            self._opened.insert(0, place)
            self._arrange()

    def fill_with(self, place: Place | None) -> None:
        """Gives one part all the room, or with None shares it out again."""
        self._only = place
        self._arrange()

    def _toggle(self, place: Place, _: bool = False) -> None:
        if place in self._opened and not self._has_tabs:
            self._opened.remove(place)
        else:
            self.open(place)
        self._arrange()

    def _start_afresh(self) -> None:
        self._opened = []
        self._arrange()

    def _along(self, size: QSize) -> int:
        return size.height() if self._is_vertical else size.width()

    def _least(self, place: Place) -> int:
        return max(place.least, self._along(place.part.minimumSizeHint()))

    def _unfolded(self, present: list[Place], room: int) -> list[Place]:
        """Those that never fold, the one opened last, and then as many as fit."""
        strip = 0 if self._has_tabs else STRIP + GAP
        shown = [each for each in present if not each.folds or each in self._opened[:1]]
        usual = [each for each in present if not (each.aside and look.is_presenting)]
        for place in [*self._opened, *sorted(usual, key=lambda each: each.folds)]:
            if place in present and place not in shown:
                needed = sum(self._least(each) + GAP for each in (*shown, place)) - GAP
                if not shown or needed + strip * (len(present) - len(shown) - 1) <= room:
                    shown.append(place)
        return shown

    def _arrange(self) -> None:
        present = [each for each in self.places if not each.part.isHidden()]
        room = self._along(self.size())
        if self._only:
            shown = present = [self._only]
        else:
            shown = self._unfolded(present, room)
            needed = sum(self._least(each) + GAP for each in present) - GAP
            is_short = needed > room or look.is_presenting
            self._opened = [each for each in self._opened if each in shown and is_short]
        self._bar.setVisible(self._has_tabs and len(shown) < len(present))
        sizes = {}
        for place, handle in self.handles.items():
            is_open = place in shown
            may_toggle = not is_open or (place in self._opened and not self._only)
            has_strip = place in present and may_toggle and not self._has_tabs
            handle.setChecked(is_open)
            handle.setVisible(has_strip or (self._has_tabs and place in present))
            place.holder.setVisible(is_open)
            place.setVisible(is_open or has_strip)
            limit = place.setMaximumHeight if self._is_vertical else place.setMaximumWidth
            limit(ANY_SIZE if is_open else STRIP)
            opened = self._least(place) + BESIDE_STRIP * has_strip
            sizes[place] = STRIP * has_strip + opened * is_open
        self._splitter.setSizes(self._shared_out(sizes, shown, room))
        if self._has_tabs:
            self._wrap_tabs()

    def _wrap_tabs(self) -> None:
        """Those that do not fit go on a second row."""
        first, second = self._tab_rows
        wrapped, end = [], -TAB_GAP
        for handle in self.handles.values():
            end += 0 if handle.isHidden() else handle.sizeHint().width() + TAB_GAP
            wrapped.append(end > self.width())
        if sum(wrapped) != second.count() - 1:
            for handle, is_wrapped in zip(self.handles.values(), wrapped, strict=True):
                first.removeWidget(handle)
                second.removeWidget(handle)
                line = second if is_wrapped else first
                line.insertWidget(line.count() - 1, handle)

    def _shared_out(self, sizes: dict[Place, int], shown: list[Place], room: int) -> list[int]:
        """Each open part comes as near to its size as it can. The rest is for those that grow."""
        spare = max(0, room + GAP - sum(size + GAP for size in sizes.values() if size))
        lacking = {each: max(0, each.share - sizes[each]) for each in shown}
        given = min(spare, sum(lacking.values()))
        growing = {each: each.share for each in [one for one in shown if one.grows] or shown}
        for pixels, weights in ((given, lacking), (spare - given, growing)):
            for place, weight in weights.items():
                sizes[place] += pixels * weight // (sum(weights.values()) or 1)
        return list(sizes.values())

    def _keep_sizes(self) -> None:
        for place, size in zip(self.places, self._splitter.sizes(), strict=True):
            if place.holder.isVisible():
                place.share = size

    def minimumSizeHint(self) -> QSize:
        return QSize(STRIP, STRIP)  # it folds to fit, so it never makes the window grow

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._arrange()
        return False


def holders(widget: QWidget) -> Iterator[QWidget]:
    """Its parent, that one's parent, and so on."""
    while parent := widget.parentWidget():
        yield (widget := parent)


def places_of(widget: QWidget) -> list[tuple[Room, Place]]:
    around = list(holders(widget))
    rooms = (each for each in around if isinstance(each, Room))
    return list(zip(rooms, (each for each in around if isinstance(each, Place)), strict=False))


def is_within_reach(widget: QWidget) -> bool:
    """Whether it is on show, or only folded away."""
    folds = {each for _, place in places_of(widget) for each in (place, place.holder)}
    return not any(each.isHidden() for each in (widget, *holders(widget)) if each not in folds)


def reveal(widget: QWidget) -> None:
    """Unfolds and scrolls whatever holds this widget, so that it can be seen."""
    for room, place in reversed(places_of(widget)):
        room.open(place)
    for area in holders(widget):
        if isinstance(area, QScrollArea):
            area.ensureWidgetVisible(widget, 10, 10)
            # For a box that takes typing, Qt shows only as far as its text cursor.
            contents, fits = area.widget(), widget.height() < area.viewport().height()
            if fits and contents and contents.isAncestorOf(widget):
                middle = widget.mapTo(contents, widget.rect().center())
                area.ensureVisible(middle.x(), middle.y(), 0, widget.height() // 2 + 10)
