"""For a tagger: the precision and recall behind its score, beside the baselines' and by type."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.tasks.base import Predictions
from labapp.tasks.intervals import Estimate, wilson
from labapp.tasks.metrics import ACCURACY, Tally
from labapp.tasks.tagging import ENTITY_F1, NO_NAMES, EntityTagging, entities_of
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    TOP_LEFT,
    draw_name,
    draw_note,
    draw_paragraph,
    draw_text,
    paragraph_height,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import GrowingView
from labapp.ui.state.moment import Moment

HEADING, LEAST_LINE, TALLEST_LINE = 20, 16, 44
MEANING = "Precision: right when called. Recall: found when there. F1 is high only if both are."
Table = dict[str, Sequence[Estimate]]


def _precision_and_recall(tally: Tally) -> tuple[Estimate, Estimate]:
    return wilson(tally.right, tally.called), wilson(tally.right, tally.truly)


def _line(result: Predictions) -> Sequence[Estimate]:
    shares = _precision_and_recall(entities_of(result).total)
    return *shares, Estimate(ACCURACY.value(result))


def _draw_table(
    painter: QPainter,
    rect: QRectF,
    headings: Sequence[str],
    table: Table,
    names: float,
) -> None:
    """Each share has its range below it, where there is room."""
    colours, width = look.colours, (rect.width() - names - 5) / len(headings)
    height = min((rect.height() - HEADING) / max(len(table), 1), TALLEST_LINE)
    for place, heading in enumerate(headings):
        above = QRectF(rect.left() + names + place * width - 20, rect.top(), width + 20, HEADING)
        draw_note(painter, above, heading, RIGHT)
    for number, (name, scores) in enumerate(table.items()):
        line = QRectF(rect.left(), rect.top() + HEADING + number * height, rect.width(), height)
        rule = QRectF(line.left(), round(line.bottom()) - 1, line.width(), 1)
        painter.fillRect(rule, colours.line)
        draw_name(painter, QRectF(line.left(), line.top(), names, height), name, size=12)
        for place, score in enumerate(scores):
            cell = QRectF(line.left() + names + place * width, line.top(), width, height)
            if height >= 30 and score.low < score.high:
                below = cell.translated(0, 7)
                draw_note(painter, below, ENTITY_F1.range_text(score), RIGHT)
                cell.translate(0, -6)
            draw_text(painter, cell, ENTITY_F1.text(score.value), align=RIGHT)


class EntitiesView(GrowingView):
    title = "Entities found"
    needs = (EntityTagging,)

    def refresh(self, moment: Moment) -> None:
        lines = {"this network": self.report.network, **(self.examiner.baselines.result or {})}
        self.table = {name: _line(each) for name, each in lines.items()}
        self.caution = f"{MEANING} Small figures are 95% ranges."
        if idle := lines.get(NO_NAMES):
            self.caution += (
                f" Word accuracy flatters: a rule that finds nothing gets "
                f"{ACCURACY.text(ACCURACY.value(idle), 0)} of the words right."
            )
        self.setAccessibleDescription(self.caution)

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        rect = rect.adjusted(4, 0, -4, 0)
        table = rect.adjusted(0, 0, 0, -paragraph_height(self.caution, rect) - 8)
        table.setHeight(min(table.height(), HEADING + len(self.table) * TALLEST_LINE))
        names = max(rect.width() * 0.3, 96)
        _draw_table(painter, table, ("precision", "recall", "words right"), self.table, names)
        below = QRectF(table.bottomLeft(), rect.bottomRight()).adjusted(0, 8, 0, 0)
        draw_paragraph(painter, below, self.caution, look.colours.muted, TOP_LEFT)


class ByTypeView(GrowingView):
    title = "By entity type"
    needs = (EntityTagging,)

    def refresh(self, moment: Moment) -> None:
        entities = entities_of(self.report.network)
        tallies = sorted(entities.by_type.items(), key=lambda each: -each[1].truly)
        self.table: Table = {
            f"{name} ({tally.truly:,})": (*_precision_and_recall(tally), Estimate(tally.f1))
            for name, tally in tallies
        }

    def draw_zoomed(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        room, muted = rect.adjusted(3, 0, -3, -48), look.colours.muted
        shown = dict(
            list(self.table.items())[: max(1, int((room.height() - HEADING) // LEAST_LINE))]
        )
        _draw_table(painter, room, ("precision", "recall", "F1"), shown, room.width() * 0.3)
        words = MEANING
        if len(shown) < len(self.table):
            words = f"The {len(shown)} commonest of {len(self.table)} types. Enlarge for more."
        draw_paragraph(painter, QRectF(room.bottomLeft(), rect.bottomRight()), words, muted, CENTRE)
