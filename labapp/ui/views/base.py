"""What all live views share: they follow the document, and cost nothing while out of sight."""

from types import UnionType
from typing import ClassVar

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from labapp.data.dataset import Dataset
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.layers import Layer
from labapp.project.titles import purpose
from labapp.project.work import Work
from labapp.tasks import ClassTask, Task
from labapp.throttle import SHARE_OF_TIME, Throttle
from labapp.ui.drawing.painting import draw_paragraph, smooth_painter
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.moment import VIEW_BUDGET, Moment
from labapp.ui.state.pacing import Paced
from labapp.ui.state.tracer import Tracer, is_long
from labapp.ui.widgets.parts import Panel, add_switch, tip
from labapp.words import brief

Span = tuple[float, float]  # the low and the high end of an axis
Needs = tuple[type | UnionType, ...]  # classes that the dataset, or else the task, must belong to
OPAQUE = Qt.WidgetAttribute.WA_OpaquePaintEvent  # spares Qt drawing the panel behind each frame
CHEAP = 0.005  # seconds
FEW_CLASSES, TALLEST_FIGURE = 5, 760
NOTHING_YET = "Nothing to show yet."
NO_ROWS = "There is no data to show this for. Choose some on the Data page."


def training_rows(moment: Moment, wanted: int, passes: int = 1) -> Array:
    """As many as a view can afford to run this many times. One long sequence may be all."""
    count = moment.affordable(passes * wanted) // passes
    if moment.dataset.input_shape.is_sequence:
        count = min(count, int(VIEW_BUDGET / moment.work.analysis.work / passes))
    return spread_sample(moment.dataset.split.train, max(count, 1))


class ShowsData:
    """A widget that is on show with only one kind of data annotates `dataset` with its class."""

    document: Document

    @property
    def dataset(self) -> Dataset:
        return self.document.work.dataset


class Follower(ShowsData, Panel):
    """A part of the window that follows the document, but does no work while it is hidden."""

    def __init__(self, document: Document, style: str = "") -> None:
        super().__init__(style)
        self.document = document
        document.changed.connect(self.sync_if_shown)

    def sync(self) -> None:
        """Catches up with the document. During training this is called for every frame."""

    def sync_if_shown(self) -> None:
        if self.isVisible():
            self.sync()

    def showEvent(self, event: QShowEvent) -> None:
        self.sync()


class View(ShowsData, QWidget):
    """A subclass prepares in `rebuild` and `refresh`, and paints in `draw` unless it has a plot."""

    title: ClassVar[str]
    needs: ClassVar[Needs] = ()
    needs_rows: ClassVar[bool] = False  # whether it is empty when there is no data
    runs_batches: ClassVar[bool] = False  # whether it puts many examples through the network
    shows_example: ClassVar[bool] = True  # whether choosing another changes the view
    shows_weights: ClassVar[bool] = True  # whether training changes the view
    changes_slowly: ClassVar[bool] = False  # if so, it skips frames when training needs the time
    rows_shown: ClassVar[str] = ""  # "train" or "held_out", if it shows only those rows
    opens: ClassVar[type[Layer] | None] = None  # the kind of card whose inside it shows
    noted = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.note = ""  # a few words beside the title
        self.switch: QWidget | None = None  # an option that belongs beside the title
        self.reason: str | None = NOTHING_YET
        self._built: tuple[object, ...] = ()
        self._refreshed: tuple[object, ...] = ()
        self._throttle = Throttle(share=SHARE_OF_TIME, free=CHEAP, cpu_only=True)
        self.is_exporting = False  # if so, it draws for paper, and takes nothing from a cache
        self.options: dict[str, object] = {}  # those that have been set
        self.setAccessibleName(self.title)
        self.setMinimumSize(150, 120)
        self.setMouseTracking(True)
        self._tracer = Tracer.of(document)
        self._tracer.traced.connect(self.sync)
        follow = Paced(self, document, self.sync).ask if self.changes_slowly else self.sync
        document.changed.connect(follow)
        look.changed.connect(self.sync)

    @classmethod
    def suits(cls, work: Work) -> bool:
        """Whether the view means anything for this data and this task."""
        if cls.runs_batches and is_long(work):  # even one example at a time would make it stutter
            return False
        given = work.dataset, work.task
        return all(any(isinstance(each, need) for each in given) for need in cls.needs)

    @property
    def task(self) -> Task:
        return self.document.work.task

    def moment(self) -> Moment | None:
        return self.document.moment

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        """Whether a pane starts with it, ahead of the views that are listed before it."""
        return False

    @classmethod
    def heading(cls, work: Work) -> str:
        """The title, where it depends on the task."""
        return cls.title

    def why_empty(self, moment: Moment) -> str | None:
        return None

    def rebuild(self, moment: Moment) -> None:
        """Called when the data, the network's design, the theme or an option has changed."""

    def refresh(self, moment: Moment) -> None:
        """Called when the weights or the selection have changed, and after `rebuild`."""

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        """Paints the view."""

    def finish(self) -> None:
        """Does at once whatever it would do a slice at a time."""

    def height_on_paper(self, usual: int) -> int:
        """A view of classes needs a line for each."""
        lines = len(self.dataset.classes) if ClassTask in self.needs else 0
        return usual if lines <= FEW_CLASSES else min(usual + 15 * lines, TALLEST_FIGURE)

    def origin(self) -> list[str]:
        """For a saved picture: which data, rows and weights it shows."""
        moment = self.moment()
        if moment is None:  # it shows records, which may be of other data than is open
            names = {run.facts.data_name for run in self.document.runs.log.runs}
            return [f"Runs on {names.pop()}"] if len(names) == 1 and not self.note else []
        work, dataset = moment.work, moment.dataset
        parts = {"train": "training", "held_out": "held-out"}
        sizes = [
            f"{size:,} {name}"
            for part, name in parts.items()
            if self.rows_shown in ("", part) and (size := len(dataset.split.part(part)))
        ]
        said = [purpose(work)]
        if sizes:
            rows = f"{' and '.join(sizes)} {dataset.noun}s"
            said.append(rows if len(sizes) == 1 else f"split into {rows}")
        if moment.checkpoint.step:
            when = "in training, near" if self.document.is_training else "after"
            said.append(f"{when} epoch {brief(work.epochs_done)}")
        return said

    def versions(self) -> list[dict[str, object]]:
        """The options of each figure that a report makes of this view."""
        return [self.options]

    def add_options(self, menu: QMenu) -> None:
        """The view's own entries in its pane's menu."""

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        """What lies under the mouse."""
        return None

    def click(self, point: QPointF, moment: Moment) -> None:
        """Chooses what lies under the mouse."""

    def set_option(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self.options[name] = value
        self.start_afresh()

    def start_afresh(self) -> None:
        self._built = ()
        self._throttle.make_due()
        self.sync()

    def add_option(self, menu: QMenu, text: str, on: bool, name: str, value: object) -> None:
        add_switch(menu, text, on, lambda: self.set_option(name, value))

    def renew(self) -> None:
        """Refreshes for a change that is not the document's."""
        self._refreshed = ()
        self.sync()

    def sync(self) -> None:
        document = self.document
        example = document.example if self.shows_example else None
        # A newly chosen or drawn example is shown at once, even during training.
        may_wait = document.is_training and example in self._refreshed
        basis = (document.work.dataset, document.work.plan, look.colours)
        if not self.isVisible() and basis != self._built:
            # Qt resizes a view before it shows it, and what was built must not be used for that.
            self.reason, self._built = NOTHING_YET, ()
        if not self.isVisible() or (may_wait and not self._throttle.is_due):
            return
        answers = self.shows_weights and document.work.checkpoint, document.project.policy
        state = (*answers, example, document.layer_id, document.is_training)
        if basis == self._built and state == self._refreshed:
            return
        is_waiting = example is not None and not (self.is_exporting or self._tracer.is_ready())
        if is_waiting and basis == self._built:
            return
        self._throttle.begin()
        moment, note = self.moment(), self.note
        if not self.suits(document.work):
            self.reason = "This view is for another kind of data or task."
        elif is_waiting:
            self.reason = "Running the example through the network…"
        else:
            self.reason = self.why_empty(moment) if moment else "Fix the network to see this."
        if self.needs_rows and not document.work.dataset.split.rows:
            self.reason = document.work.dataset.why_no_rows or NO_ROWS
        if moment and not self.reason:
            if basis != self._built:
                self._built = basis
                self.rebuild(moment)
                self._throttle.begin()  # rebuilding is rare, so it does not count
            self.refresh(moment)
        else:
            self._built, self.note = (), ""
        self._refreshed = state
        self.redraw()
        if self.note != note:
            self.noted.emit(self.note)
        self._throttle.end()

    def redraw(self) -> None:
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._throttle.make_due()
        self.sync()

    def paintEvent(self, event: QPaintEvent) -> None:
        moment = self._shown_moment()
        with smooth_painter(self) as painter:
            if self.testAttribute(OPAQUE) and not self.is_exporting:
                painter.fillRect(self.rect(), look.colours.panel)
            if moment:
                self.draw(painter, QRectF(self.rect()), moment)
            else:
                room = QRectF(self.rect()).adjusted(12, 0, -12, 0)
                draw_paragraph(painter, room, self.reason or "", look.colours.muted)

    def _shown_moment(self) -> Moment | None:
        return None if self.reason else self.moment()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moment = self._shown_moment()
        text = self.describe(event.position(), moment) if moment else None
        QToolTip.showText(event.globalPosition().toPoint(), tip(text or ""), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (moment := self._shown_moment()):
            self.click(event.position(), moment)
