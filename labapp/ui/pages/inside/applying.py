"""“Apply this step”, and a picture of the output on its way to the target."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.teaching.explainers.explanation import number
from labapp.training.settings import TrainingSettings
from labapp.ui.drawing.painting import RIGHT, SMALL, draw_box, draw_dot, draw_text, pen, widest
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.formula import Wrapping
from labapp.ui.widgets.parts import STRETCH, button, column, label, row

MOST_OUTPUTS = 4
LINE, SHORTEST_TRACK = 19, 60


class Approach(Wrapping):
    """A track per output: where Y has been, where it is, where this step takes it, and T."""

    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper
        self._figures: dict[int, str] = {}
        self._left = self._right = 0

    def show_trace(self) -> None:
        trace, names = self.stepper.trace, self.stepper.output.unit_names
        Y, T, after = (np.nan_to_num(each) for each in (trace.Y, trace.T, trace.afterwards.Y))
        self._figures = {
            k: f"{number(Y[k], 3)} → {number(after[k], 3)}   T = {number(T[k], 3)}"
            for k in np.sort(np.argsort(-(Y + T))[:MOST_OUTPUTS]).tolist()
        }
        self._left = widest(names[k] for k in self._figures) + 12
        self._right = max(widest(self._figures.values(), SMALL) + 12, 150)
        self.updateGeometry()
        self.update()

    def _lines_each(self, width: int) -> int:
        """A long name has a line of its own."""
        return 1 + (width / self.zoom < self._left + SHORTEST_TRACK + self._right)

    def heightForWidth(self, width: int) -> int:
        return round(LINE * len(self._figures) * self._lines_each(width) * self.zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        trace, colours = self.stepper.trace, look.colours
        Y, T, after = (np.nan_to_num(each) for each in (trace.Y, trace.T, trace.afterwards.Y))
        path = np.nan_to_num([*(each for each, _ in self.stepper.trail), Y, after, T])
        output = self.stepper.output
        low, high = output.output_range or (min(path.min(), 0), max(path.max(), 1e-9))
        along = (path - low) / (high - low)
        lines, width = self._lines_each(self.width()), self.width() / self.zoom
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.zoom, self.zoom)
            for place, (k, figures) in enumerate(self._figures.items()):
                named = QRectF(0, place * lines * LINE, width, LINE)
                line = named.translated(0, LINE * (lines - 1))
                track = line.adjusted(self._left if lines == 1 else 8, 7, -self._right, -7)
                middle = line.center().y()
                *past, now, then, target = track.left() + track.width() * along[:, k]
                index = output.class_of(k)
                colour = QColor(colours.accent) if index is None else look.class_colour(index)
                draw_text(painter, named, output.unit_names[k])
                draw_box(painter, track, colours.line, 2)
                painter.setPen(pen(colours.ink, 2))
                painter.drawLine(QPointF(target, middle - 8), QPointF(target, middle + 8))
                for x, radius in (*((x, 2.2) for x in past), (now, 5.5)):
                    draw_dot(painter, QPointF(x, middle), radius, colour)
                painter.setPen(pen(colour, 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(then, middle), 5, 5)
                draw_text(painter, line, figures, colours.muted, SMALL, align=RIGHT)


class Applying(QWidget):
    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper, self.document = stepper, stepper.document
        self.approach = Approach(stepper)
        self.losses = label(style="muted", wrap=True)
        self.apply = button(
            "Apply this step", stepper.apply_update, "primary", "Undo takes it back"
        )
        self.other_row = button("Use a training row", self._choose_training_row, "primary")
        self.rate = Form(self.document.project.training, ["learning_rate"], field_width=72)
        self.rate.edited.connect(self._set_rate)
        controls = row(self.apply, STRETCH, self.rate, gap=0)
        self.setLayout(column(controls, self.other_row, self.approach, self.losses, gap=4))

    def sync(self) -> None:
        trace = self.stepper.trace
        self.approach.show_trace()
        self.rate.show_settings(self.document.project.training)
        self.apply.setVisible(not trace.is_kept_from_training)
        noun = trace.dataset.noun
        self.other_row.setText(f"Use a training {noun}")
        self.other_row.setVisible(trace.is_kept_from_training)
        losses = " → ".join(
            number(loss) for loss in (*(each for _, each in self.stepper.trail[-4:]), trace.loss)
        )
        text = f"Loss: {losses}. This step would make it {number(trace.afterwards.loss)}."
        if trace.is_kept_from_training:
            text += f" But this {noun} is kept out of training, so it may not change the weights."
        elif trace.afterwards.loss > trace.loss:
            text += " It overshoots: try a smaller learning rate."
        self.losses.setText(text)

    def _choose_training_row(self) -> None:
        train = self.document.work.dataset.split.train
        self.document.choose_row(int(train[self.stepper.output.distances_to(train).argmin()]))

    def _set_rate(self, training: TrainingSettings) -> None:
        self.document.edit("Change learning rate", self.document.project.changed(training=training))
