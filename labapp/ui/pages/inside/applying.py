"""“Apply this step”, and a picture of the output on its way to the target."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labapp.teaching.explainers.explanation import number
from labapp.training.settings import TrainingSettings
from labapp.ui.drawing.painting import RIGHT, draw_box, draw_text, pen
from labapp.ui.drawing.theme import look
from labapp.ui.pages.inside.stepper import Stepper
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import STRETCH, button, column, label, row

MOST_OUTPUTS = 4
LINE = 21


class Approach(QWidget):
    """A track per output: where Y has been, where it is, where this step takes it, and T."""

    def __init__(self, stepper: Stepper) -> None:
        super().__init__()
        self.stepper = stepper

    def paintEvent(self, event: QPaintEvent) -> None:
        trace, colours = self.stepper.trace, look.colours
        Y, T, after = (np.nan_to_num(each) for each in (trace.Y, trace.T, trace.afterwards.Y))
        path = np.nan_to_num([*(each for each, _ in self.stepper.trail), Y, after, T])
        output = self.stepper.output
        low, high = output.output_range or (min(path.min(), 0), max(path.max(), 1e-9))
        along = (path - low) / (high - low)
        shown = np.sort(np.argsort(-(Y + T))[:MOST_OUTPUTS])
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, k in enumerate(shown.tolist()):
                line = QRectF(0, place * LINE, self.width(), LINE)
                track, middle = line.adjusted(96, 8, -176, -8), line.center().y()
                *past, now, then, target = track.left() + track.width() * along[:, k]
                index = output.class_of(k)
                colour = QColor(colours.accent) if index is None else look.class_colour(index)
                draw_text(painter, QRectF(0, line.top(), 86, LINE), output.unit_names[k])
                draw_box(painter, track, colours.line, 2)
                painter.setPen(pen(colours.ink, 2))
                painter.drawLine(QPointF(target, middle - 8), QPointF(target, middle + 8))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                for x, radius in (*((x, 2.2) for x in past), (now, 5.5)):
                    painter.drawEllipse(QPointF(x, middle), radius, radius)
                painter.setPen(pen(colour, 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(then, middle), 5, 5)
                figures = f"{number(Y[k], 3)} → {number(after[k], 3)}   T = {number(T[k], 3)}"
                right = line.adjusted(line.width() - 168, 0, 0, 0)
                draw_text(painter, right, figures, colours.muted, 11, align=RIGHT)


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
        self.rate = Form(self.document.project.training, ["learning_rate"])
        self.rate.edited.connect(self._set_rate)
        controls = row(self.apply, self.other_row, STRETCH, self.rate)
        self.setLayout(column(self.approach, self.losses, controls, gap=5))

    def sync(self) -> None:
        trace = self.stepper.trace
        self.approach.setFixedHeight(LINE * min(len(trace.Y), MOST_OUTPUTS))
        self.approach.update()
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
