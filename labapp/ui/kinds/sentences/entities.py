"""For a tagger: precision, recall and F1 of whole entities, beside the baselines' and by type."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.tasks.base import Predictions
from labapp.tasks.intervals import Estimate, wilson
from labapp.tasks.metrics import ACCURACY, Tally
from labapp.tasks.tagging import ENTITY_F1, NO_NAMES, EntityTagging, entities_of, tally_text
from labapp.ui.drawing.painting import (
    CENTRE,
    RIGHT,
    TOP_LEFT,
    draw_box,
    draw_note,
    draw_paragraph,
    draw_text,
)
from labapp.ui.drawing.theme import look
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment

HEADING, LEAST_LINE, TALLEST_LINE = 20, 16, 44
Table = dict[str, Sequence[Estimate]]


def _precision_and_recall(tally: Tally) -> tuple[Estimate, Estimate]:
    return wilson(tally.right, tally.called), wilson(tally.right, tally.truly)


def _line(result: Predictions) -> Sequence[Estimate]:
    shares = _precision_and_recall(entities_of(result).total)
    return *shares, result.estimate(), Estimate(ACCURACY.value(result))


def _draw_table(
    painter: QPainter,
    rect: QRectF,
    headings: Sequence[str],
    table: Table,
    names: float,
    marks_first: bool,
) -> None:
    """Each share has its range below it, where there is room."""
    colours, width = look.colours, (rect.width() - names - 5) / len(headings)
    height = min((rect.height() - HEADING) / max(len(table), 1), TALLEST_LINE)
    for place, heading in enumerate(headings):
        above = QRectF(rect.left() + names + place * width - 20, rect.top(), width + 20, HEADING)
        draw_note(painter, above, heading, RIGHT)
    for number, (name, scores) in enumerate(table.items()):
        line = QRectF(rect.left(), rect.top() + HEADING + number * height, rect.width(), height)
        is_marked = marks_first and not number
        if is_marked:
            draw_box(painter, line, colours.tint, 5)
        else:
            painter.fillRect(
                QRectF(line.left(), round(line.bottom()) - 1, line.width(), 1), colours.line
            )
        draw_text(
            painter, QRectF(line.left() + 5, line.top(), names - 5, height), name, bold=is_marked
        )
        for place, score in enumerate(scores):
            cell = QRectF(line.left() + names + place * width, line.top(), width, height)
            if height >= 28 and score.low < score.high:
                below = cell.translated(0, 7)
                draw_note(painter, below, ENTITY_F1.range_text(score), RIGHT, size=10)
                cell.translate(0, -6)
            draw_text(painter, cell, ENTITY_F1.text(score.value), bold=is_marked, align=RIGHT)


class EntityScoresView(ScoresView):
    title = "Held-out entities"
    needs = (EntityTagging,)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setMinimumSize(430, 240)

    def explain(self, network: Predictions, judgement: str) -> str:
        return f"{tally_text(network)} {self.report.leakage or judgement}"

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        self.table = {name: _line(each) for name, each in self.lines.items()}
        self.caution = "Small figures are 95% ranges."
        if idle := self.lines.get(NO_NAMES):
            self.caution += (
                f" Word accuracy flatters: a rule that finds nothing gets "
                f"{ACCURACY.text(ACCURACY.value(idle), 0)} of the words right."
            )
        self.setAccessibleDescription(f"{self.figure}. {self.words} {self.caution}")

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        colours, rect = look.colours, rect.adjusted(5, 0, -5, 0)
        self.draw_headline(painter, rect, colours.ink)
        table = rect.adjusted(0, 82, 0, -36)
        table.setHeight(min(table.height(), HEADING + 3 * TALLEST_LINE))
        _draw_table(
            painter, table, ("precision", "recall", "F1", "words right"), self.table, 156, True
        )
        below = QRectF(table.bottomLeft(), rect.bottomRight()).adjusted(0, 5, 0, 0)
        draw_paragraph(painter, below, self.caution, colours.muted, TOP_LEFT)


class ByTypeView(ReportView):
    title = "By entity type"
    needs = (EntityTagging,)

    def refresh(self, moment: Moment) -> None:
        entities = entities_of(self.report.network)
        tallies = sorted(entities.by_type.items(), key=lambda each: -each[1].truly)
        self.table: Table = {
            f"{name} ({tally.truly:,})": (*_precision_and_recall(tally), Estimate(tally.f1))
            for name, tally in tallies
        }

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        room, muted = rect.adjusted(3, 0, -3, -48), look.colours.muted
        shown = dict(
            list(self.table.items())[: max(1, int((room.height() - HEADING) // LEAST_LINE))]
        )
        _draw_table(painter, room, ("precision", "recall", "F1"), shown, room.width() * 0.3, False)
        words = (
            "Precision: right when called. Recall: found when there. F1 is high only if both are."
        )
        if len(shown) < len(self.table):
            words = f"The {len(shown)} commonest of {len(self.table)} types. Enlarge for more."
        draw_paragraph(painter, QRectF(room.bottomLeft(), rect.bottomRight()), words, muted, CENTRE)
