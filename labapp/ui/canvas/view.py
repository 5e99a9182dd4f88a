"""The canvas as the student touches it: drops, drags, keys, zoom and pan."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsView

from labapp.project import editing
from labapp.ui.canvas.card import Card
from labapp.ui.canvas.commands import CardMenu, Commands
from labapp.ui.canvas.gestures import Gesture, Moving, Panning, Wiring
from labapp.ui.canvas.palette import dragged_layer
from labapp.ui.canvas.scene import Scene
from labapp.ui.canvas.sizes import COLUMN, ROW, WIDEST_COLUMN, magnification
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import pop_up
from labapp.ui.widgets.wheel import NOTCH, Wheel

SMALLEST, LARGEST, LARGEST_FIT = 0.15, 3.0, 1.8  # of the full size
ZOOM_STEP = 1.2
EDGE = 6  # the pixels that fitting leaves free, across and down
DOT_SPACING = 20


def _let_shift_add_to_selection(event: QMouseEvent) -> None:
    if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
        event.setModifiers(Qt.KeyboardModifier.ControlModifier)


class Canvas(QGraphicsView):
    card_clicked = Signal()
    card_opened = Signal(str)

    def __init__(self, document: Document) -> None:
        self.board = Scene(document)
        super().__init__(self.board)
        self.document = document
        self.commands = Commands(self.board, self)
        self.card_menu = CardMenu(self.board, self)
        self._gesture: Gesture | None = None
        self._wheel = Wheel()
        self._space_held = False
        self._keeps_fitting = True  # until the student zooms or pans
        self._card_count = 0
        self.setAccessibleName("Network canvas")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setDragMode(QGraphicsView.DragMode.RubberBandDrag)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.setMinimumSize(300, 110)
        self._make_background()
        look.changed.connect(self._make_background)
        document.edited.connect(self._after_edit)

    def fit(self) -> None:
        """Columns and rows are fitted apart, so cards may be narrow, or low, but use all the room."""
        self._abandon_gesture()  # the cards are about to move
        room, column, row = self.viewport().size(), float(COLUMN), float(ROW)
        for _ in range(4):  # wires and labels keep their size, so each round comes nearer
            self._space(column, row)
            extent = self.transform().mapRect(self.board.extent())
            column *= (room.width() - EDGE) / extent.width()
            row *= (room.height() - EDGE) / extent.height()
            scale = min(magnification(column, row), LARGEST_FIT)
            scale = scale if scale > 1.1 else 1  # text is sharpest unscaled
            column = min(max(column, SMALLEST * COLUMN), WIDEST_COLUMN * scale)
            row = min(max(row, SMALLEST * ROW), ROW * scale)
        self._space(column, row)
        self.centerOn(self.board.extent().center())
        self.viewport().update()  # scrolling copies pixels, also those that the old cards left
        self._keeps_fitting = True

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        self._abandon_gesture()
        at = (around or QPointF(self.viewport().rect().center())).toPoint()
        before, scale, held = self.board.card_size, self.transform().m11(), self.mapToScene(at)
        share = scale * min(before.column / COLUMN, before.row / ROW)
        factor = min(max(factor, SMALLEST / share), LARGEST / share)
        self._space(before.column * scale * factor, before.row * scale * factor)
        Panning(self, held * (self.board.card_size.row / before.row)).move(self.mapToScene(at))
        self._keeps_fitting = False

    def _space(self, column: float, row: float) -> None:
        """In pixels of the screen. The view is never scaled down: the cards get smaller instead."""
        scale = magnification(column, row)
        self.setTransform(QTransform.fromScale(scale, scale))
        self.board.space_cards(column / scale, row / scale)

    def _after_edit(self) -> None:
        self._abandon_gesture()
        visible = self.mapToScene(self.viewport().rect()).boundingRect().adjusted(-12, -12, 12, 12)
        tidy = not self.document.project.positions
        spills = not visible.contains(self.board.extent())
        more_or_fewer = self._card_count != len(self.board.cards)
        self._card_count = len(self.board.cards)
        if (self._keeps_fitting and (tidy or spills)) or (more_or_fewer and tidy and spills):
            self.fit()

    def _abandon_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.cancel()

    def _point(self, event: QMouseEvent | QDropEvent) -> QPointF:
        return self.mapToScene(event.position().toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._abandon_gesture()
        point, left = self._point(event), event.button() == Qt.MouseButton.LeftButton
        card = self.board.card_at(point)
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self._gesture, self._keeps_fitting = Panning(self, point), False
        elif left and (port := self.board.port_at(point)):
            self._gesture = Wiring(self.board, port)
        elif left and card and card.problem and card.fix_button.contains(point - card.pos()):
            self.board.apply_fix(card.problem)
        elif left:
            _let_shift_add_to_selection(event)
            super().mousePressEvent(event)
            held = self.board.mouseGrabberItem()  # Qt reaches a pixel further than `card_at`
            self._gesture = Moving(self.board, held.id) if isinstance(held, Card) else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """This is not passed on as a second click, which might press a new fix."""
        card = self.board.card_at(self._point(event))
        if card and card.isSelected() and event.button() == Qt.MouseButton.LeftButton:
            self.card_opened.emit(card.id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event)
        if not isinstance(self._gesture, Wiring | Panning):
            super().mouseMoveEvent(event)
        if self._gesture:
            self._gesture.move(point)
        elif not self._space_held:
            on_port = self.board.port_at(point) is not None
            self.viewport().setCursor(
                Qt.CursorShape.CrossCursor if on_port else Qt.CursorShape.ArrowCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, None
        _let_shift_add_to_selection(event)
        super().mouseReleaseEvent(event)
        if gesture:
            gesture.finish(self._point(event))
        if isinstance(gesture, Moving) and gesture.is_click:
            self.card_clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:  # how Windows sends a pinch
            self.zoom(ZOOM_STEP ** (event.angleDelta().y() / NOTCH), event.position())
        elif self._wheel.is_swipe(event):
            moved = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            Panning(self, QPointF()).move(QPointF(moved) / self.transform().m11())
            self._keeps_fitting &= moved.isNull()
        elif steps := self._wheel.steps(event):
            self.zoom(ZOOM_STEP**steps, event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Space:
            self._space_held = True
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        elif key == Qt.Key.Key_Escape:
            self._abandon_gesture()
            self.board.select([])
        elif key in steps:
            order, chosen = self.document.work.analysis.cards, self.document.layer_id
            id = order[(order.index(chosen) + steps[key]) % len(order) if chosen else 0]
            self.board.select([id])
            self.ensureVisible(self.board.cards[id], 0, 0)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False
            self.viewport().setCursor(Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._space_held = False

    def hideEvent(self, event: QHideEvent) -> None:
        self._abandon_gesture()  # the release of the mouse will never arrive
        super().hideEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        under = self.itemAt(event.pos()) if event.reason() == event.Reason.Mouse else None
        if under and not (item := under.topLevelItem()).isSelected():
            self.board.clearSelection()
            item.setSelected(True)
        commands = self.commands
        own = [commands.unpacking] if commands.packed else []
        groups = own, commands.actions, self.card_menu.actions(), [commands.save_picture]
        pop_up(self, event.globalPos(), groups)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if dragged_layer(event.mimeData()):
            self.board.light_wire(self.board.wire_near(self._point(event)))
            event.acceptProposedAction()
        else:
            event.ignore()  # a file is for the window to take

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.board.light_wire(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self.board.light_wire(None)
        layer, point = dragged_layer(event.mimeData()), self._point(event)
        if layer is None:
            event.ignore()
            return
        if wire := self.board.wire_near(point):
            project, id = editing.insert(self.document.project, layer, wire)
        else:
            corner = point - QPointF(self.board.card_size.width, self.board.card_size.height) / 2
            project, id = editing.place(self.document.project, layer, self.board.place_of(corner))
        self.board.add_card(project, id)
        self.setFocus()
        event.acceptProposedAction()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._keeps_fitting:
            self.fit()

    def _make_background(self) -> None:
        tile = QPixmap(DOT_SPACING, DOT_SPACING)
        tile.fill(QColor(look.colours.canvas))
        with QPainter(tile) as painter:
            painter.fillRect(0, 0, 1, 1, QColor(look.colours.edge))
        self._background = QBrush(tile)
        self.viewport().update()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        on_screen = painter.transform().mapRect(QRectF(rect))
        painter.save()
        painter.setBrushOrigin(painter.transform().map(QPointF()))
        painter.resetTransform()  # the dots keep their size at any zoom
        painter.fillRect(on_screen, self._background)
        painter.restore()
