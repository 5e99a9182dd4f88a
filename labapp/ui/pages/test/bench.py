"""The Test page's layout, for every kind of data: the score, something to try, and the details."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from labapp.ui.pages.test.examiner import Examiner
from labapp.ui.pages.test.numbers import ExampleNumberView
from labapp.ui.pages.test.ranking import RankingPane, RocView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.pages.test.seal import SealPanel
from labapp.ui.pages.test.threshold import ThresholdPane
from labapp.ui.state.document import Document
from labapp.ui.views.base import View
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.pane import Pane
from labapp.ui.widgets.parts import GAP, Panel, aside, column, row
from labapp.ui.widgets.room import Place, Room, reveal

PANE_WIDTH = 330  # the least that the score, or a detail, can be read in
DETAIL_SHARE = 0.3  # of the page's width: a wider page gets larger panes, not just more of them
TWO_ROWS = 720  # the height from which the details get a row of their own


class Bench(QWidget):
    """A subclass makes the parts that differ with the kind of data, and calls `lay_out`."""

    answer_views: Sequence[type[View]] = (ExampleBarsView, ExampleNumberView)
    trial_width = 290  # that the thing to try needs, with its answer

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.examiner = document, document.shared(Examiner)
        self.scores = Pane(document, [ScoresView])
        self.answer = Pane(document, self.answer_views)
        self.threshold = ThresholdPane(document)
        self.ranking = RankingPane(document)
        self.seal = SealPanel(document)
        self._room = QWidget()
        self._arrangement: object = None

    def lay_out(self, trial: QWidget, examples: QWidget, *predict: QWidget) -> None:
        """`examples` is the one of the details that lists them, and `predict` are buttons."""
        self._examples = examples
        # In frames of their own, these two have short names on their tabs.
        self._frames = [Panel("section").hold(column(each), 0, 0) for each in (self.scores, trial)]
        buttons = Panel().hold(row(*predict), down=6)
        below = Panel("section").hold(row(self.seal, buttons, grow=self.seal), 0, 0)
        self._column = column(self._room, below, grow=self._room)
        self.setLayout(self._column)
        aside(below)
        self.examiner.cell_opened.connect(lambda: reveal(examples))
        self._arrange()

    def details(self) -> list[QWidget]:
        """Those that tell most about the open data come first."""
        raise NotImplementedError

    def _all_details(self) -> list[QWidget]:
        """Two classes have two more, which come first if one class is rare."""
        work, more = self.document.work, [self.threshold, self.ranking]
        is_rare = work.project.balances_score and RocView.suits(work)
        details = [*more, *self.details()] if is_rare else [*self.details(), *more]
        if work.task.goal.reconstructs:  # the odd ones out are its main result
            details.sort(key=lambda each: each is not self._examples)
        # A pane with nothing to show is hidden, so it must not take the best place.
        return sorted(details, key=lambda each: isinstance(each, Pane) and not each.offered())

    def _arrange(self) -> None:
        self._fill_room()
        for pane in (each for each in self._all_details() if isinstance(each, Pane)):
            if pane.isHidden() == bool(pane.offered()):
                if pane.is_enlarged:
                    pane.toggle_size()
                pane.setVisible(bool(pane.offered()))

    def _fill_room(self) -> None:
        is_tall, details = self.height() >= TWO_ROWS, self._all_details()
        if (is_tall, details) == self._arrangement:
            return
        self._arrangement = is_tall, details
        for pane in self.findChildren(Pane):
            if pane.is_enlarged:
                pane.toggle_size()
        self._score = Place(self._frames[0], 400, "Score", least=PANE_WIDTH)
        self._trial = Place(self._frames[1], self.trial_width, "Try it")
        self._details = [Place(each, 460, folds=2 + rank) for rank, each in enumerate(details)]
        if is_tall:
            above = Room(self._score, self._trial, self._details[0])
            below = Room(*self._details[1:], tabs=True)
            room = Room(Place(above, 440), Place(below, 400), vertical=True)
            self._rows = [above, below]
        else:
            room = Room(self._score, self._trial, *self._details, tabs=True)
            self._rows = [room]
        self._column.replaceWidget(self._room, room)
        self._room.hide()
        self._room.deleteLater()
        self._room = room
        room.show()
        self._suit_the_width()

    def _suit_the_width(self) -> None:
        """The thing to try always stays. The score gives way to a detail only when it must."""
        spare = self.width() - self.trial_width - GAP
        has_three = spare >= 2 * PANE_WIDTH + GAP
        widest = spare - PANE_WIDTH - GAP if has_three else spare
        detail = max(PANE_WIDTH, min(int(DETAIL_SHARE * self.width()), widest))
        self._score.folds = 0 if has_three else 1
        self._trial.least = self.trial_width + min(0, spare - PANE_WIDTH)
        for place in self._details:
            place.least = detail
        for place in (self._score, *self._details):
            place.aside = spare < PANE_WIDTH  # in a lecture, the trial gets all the room at first
        if not any(pane.is_enlarged for pane in self.findChildren(Pane)):
            for room in self._rows:
                room.fill_with(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self._suit_the_width()

    def sync(self) -> None:
        self._arrange()
        self.examiner.catch_up()
        self.seal.sync()
