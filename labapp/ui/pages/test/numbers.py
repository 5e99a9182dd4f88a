"""For regression: how far off the predictions are, and the prediction for one example."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from labapp.data.tables.names import spoken, with_unit
from labapp.data.tables.plane import padded
from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.tasks import Regression
from labapp.ui.drawing.painting import CENTRE, draw_name, draw_note, draw_text, limit_of
from labapp.ui.drawing.theme import look
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import Span, View
from labapp.ui.views.scatter import PredictedView


class ResidualsView(PredictedView):
    """A pattern in them is something that the network has yet to learn."""

    title = "Residuals"

    def axis_names(self) -> tuple[str, str]:
        # Against the true value, even a perfect fit's residuals would slope.
        name = self.dataset.target.name
        unit = spoken(name)[1]
        return f"predicted {with_unit(name)}", self.task.remark_title + (unit and f" ({unit})")

    def place(self, answers: Array, predicted: Array) -> tuple[Array, Array]:
        return predicted, predicted - answers

    def spans(self, answers: Array, predicted: Array) -> tuple[Span, Span]:
        limit = limit_of(1.05 * (predicted - answers))
        return padded(np.append(answers, predicted)), (-limit, limit)


class ExampleNumberView(View):
    title = "This example"
    needs = (Regression,)
    task: Regression

    def refresh(self, moment: Moment) -> None:
        self.note = caption(moment.dataset, self.document.example)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        dataset, example = moment.dataset, self.document.example
        task, predicted = self.task, float(moment.answer_to(example))
        line = QRectF(0, rect.center().y() - 20, rect.width(), 40)
        name = f"predicted {spoken(dataset.target.name)[0]}"
        draw_name(painter, line.translated(0, -34), name, CENTRE, 12, look.colours.muted)
        draw_text(painter, line, task.amount(predicted), size=26, bold=True, align=CENTRE)
        if example.answer is not None:
            error = predicted - example.answer
            text = f"{task.amount(abs(error))} too {'high' if error > 0 else 'low'}"
            draw_note(painter, line.translated(0, 30), text, size=12)
