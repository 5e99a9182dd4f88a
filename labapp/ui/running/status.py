"""The line under the pages: how things stand, the fix if one is needed, and the score."""

import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from labapp.project.experiments.duration import in_words
from labapp.project.work import Work
from labapp.tasks.base import Predictions
from labapp.tasks.scoring import evaluate
from labapp.teaching.heads import heads_of
from labapp.teaching.score_words import threshold_origin
from labapp.training.checkpoint import Checkpoint, divergence_message
from labapp.training.settings import TrainingSettings
from labapp.ui.drawing.painting import RIGHT, text_width
from labapp.ui.drawing.theme import TEXT_SIZE, look
from labapp.ui.running.coaching import Coach, Evidence
from labapp.ui.running.rewind import Rewind
from labapp.ui.running.runner import Runner
from labapp.ui.state.finding import Finding
from labapp.ui.state.pacing import Paced
from labapp.ui.state.threshold import Threshold
from labapp.ui.state.tracer import is_long
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import (
    STRETCH,
    Line,
    Message,
    Panel,
    Sentence,
    button,
    column,
    menu_text,
    row,
    tip,
)
from labapp.words import counted

NOTICE_MS = 6000
SCORE_WIDTH = 175


def _held_out(work: Work) -> Predictions:
    return evaluate(work.network(), work.task, work.dataset.split.held_out)


class Dot(QWidget):
    def __init__(self, tone: str = "faint") -> None:
        super().__init__()
        self.setFixedSize(10, 10)
        self.tone = tone  # a colour token

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(getattr(look.colours, self.tone)))
            painter.drawEllipse(self.rect())


class StatusLine(Panel):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner, self.document = runner, runner.document
        self.dot, self.message = Dot(), Sentence()
        self.coach = Coach(self.document)
        self.coach.changed.connect(self._sync)
        self.why = button("Why?", self._show_evidence, "link", "See the coach's evidence (F7)")
        for key in ("F7", "Ctrl+I"):
            QShortcut(QKeySequence(key), self).activated.connect(self._show_evidence)
        self.fix = button("", self._apply_fix, "link")
        self.score, self.leak = Line("strong", RIGHT), Message("leak")
        self.leak.setAlignment(RIGHT)
        self.leak.setWordWrap(False)
        self._held_out = Finding(self.document, _held_out)
        self._threshold = self.document.shared(Threshold)
        self._threshold.changed.connect(self._sync)
        self._held_out.changed.connect(self._sync)
        self.time_left = Line("muted", RIGHT)
        self.time_left.setFixedWidth(76)
        self.rewind = Rewind(self.document)
        self.rate = Form(self.document.project.training, ["learning_rate"])
        self.rate.edited.connect(self._set_rate)
        self._words = Panel("section").hold(
            row(self.dot, self.message, self.why, self.fix, STRETCH), 0, 0
        )
        result = row(self.time_left, column(self.score, self.leak, gap=0))
        self._first = row(self.rewind, self.rate, self._words, STRETCH, result, gap=18)
        self._rows = column(self._first, gap=0)
        self.hold(self._rows, down=1)
        self._first.addStrut(36)
        self._arrange(look.is_presenting)
        look.presenting.connect(self._arrange)
        self.document.edited.connect(self._show_rate)
        self._notice: tuple[str, str] | None = None
        self._notice_timer = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._notice_timer.timeout.connect(self._forget_notice)
        self.document.noticed.connect(self._show_notice)
        self.document.changed.connect(Paced(self, self.document, self._sync).ask)
        self.document.history.indexChanged.connect(self._forget_notice)
        self.document.closing.connect(self._forget_notice)
        runner.changed.connect(self._forget_notice)
        self._sync()

    def _arrange(self, is_presenting: bool) -> None:
        """A lecture has the learning rate here, since the settings are folded away."""
        self.rate.setVisible(is_presenting)
        self._words.setContentsMargins(0, 0, 0, 4 * is_presenting)
        if is_presenting:
            self._rows.addWidget(self._words)
        else:
            self._first.insertWidget(2, self._words, 100)

    def _show_rate(self) -> None:
        self.rate.show_settings(self.document.project.training)

    def _set_rate(self, training: TrainingSettings, title: str) -> None:
        self.document.edit(f"Change {title}", self.document.project.changed(training=training))

    def _show_notice(self, text: str, is_error: bool) -> None:
        self._notice = (text, "bad" if is_error else "accent")
        self._notice_timer.start()
        self._sync()

    def _forget_notice(self) -> None:
        self._notice = None
        self._sync()

    def _sync(self) -> None:
        text, tone = self._notice or self._state()
        self.message.setText(text)
        if tone != self.dot.tone:
            self.dot.tone = tone
            self.dot.update()
        problems, verdict = self.document.work.analysis.problems, self.coach.verdict
        self._is_coaching = verdict is not None and text.endswith(verdict.headline)
        if verdict and self._is_coaching:
            remedy = verdict.fix.label if verdict.fix else ""
        else:
            remedy = problems[0].fix_label if problems and text == problems[0].message else ""
        self.why.setVisible(verdict is not None and (self._is_coaching or tone == "faint"))
        self.fix.setVisible(bool(remedy))
        self.fix.setText(menu_text(remedy))
        self.score.setText(self._score())
        self._show_leak()
        self.time_left.setText(self._time_left())
        self.time_left.setVisible(bool(self.time_left.text()))

    def _show_leak(self) -> None:
        leaks = self.coach.leaks if self.score.text() else []
        task = self._threshold.task
        origin = threshold_origin(task)
        threshold = origin and f"threshold {task.policy.threshold:g}, {origin}"
        self.leak.setText(leaks[0].leak if leaks else threshold)
        self.leak.setToolTip(tip("\n".join(finding.text for finding in leaks)))
        # As wide for any digits, so that a changing score does not move the message.
        widest = re.sub(r"\d", "0", self.score.text())
        self.score.setMinimumWidth(max(SCORE_WIDTH, text_width(widest, TEXT_SIZE, bold=True) + 4))

    def _state(self) -> tuple[str, str]:
        work, running = self.document.work, self.runner.is_running
        checkpoint, problems = work.checkpoint, work.analysis.problems
        verdict = self.coach.verdict
        if checkpoint and checkpoint.ending == "diverged":
            if verdict and verdict.fault in ("divergence", "unscaled inputs", "worse"):
                return verdict.headline, "bad"
            return divergence_message(checkpoint), "bad"
        if checkpoint is None or (problems and not running and not checkpoint.step):
            return problems[0].message, "bad" if problems[0].blocks else "warning"
        if running and verdict:
            return verdict.headline, "warning" if verdict.fault else "accent"
        if running:
            return "Training. You can change the learning rate as it runs.", "accent"
        if obstacle := self.runner.obstacle():
            return obstacle, "bad" if work.dataset.split.rows else "faint"
        text, tone = self._progress(checkpoint)
        if off := sum(head.is_off for head in heads_of(work.plan or ())):
            # Every page's scores and writing are affected, but only the canvas shows the cause.
            text, tone = f"{text} Scored with {counted(off, 'head')} switched off.", "warning"
        if verdict and verdict.fault:
            return f"{text} {verdict.headline}" if checkpoint.step else verdict.headline, "warning"
        if verdict and work.is_over and not work.is_rewound:
            return f"{text} {verdict.headline}", "good" if verdict.is_sound else tone
        return text, tone

    def _progress(self, checkpoint: Checkpoint) -> tuple[str, str]:
        work = self.document.work
        if work.is_rewound and work.newest:
            return f"Rewound to step {checkpoint.step:,} of {work.newest.step:,}.", "accent"
        if not checkpoint.step and checkpoint.by_hand:
            return "Ready. Training will start from the weights that you have set.", "faint"
        if not checkpoint.step and work.started_from:
            return "Ready. Training will start from the weights that were brought in.", "faint"
        if not checkpoint.step:
            return "Ready. The weights are random until you press Train.", "faint"
        if not work.is_over:
            return f"Paused after {counted(checkpoint.step, 'step')}.", "faint"
        best = checkpoint.best if work.project.training.keep_best else None
        kept = ""
        if best:
            kept = f" Kept the weights of epoch {best.epoch}, the best on the validation rows."
        ended = "Stopped early" if checkpoint.ending else "Finished"
        return f"{ended} after {counted(checkpoint.epoch, 'epoch')}.{kept}", "faint"

    def _score(self) -> str:
        """Always on every held-out row, so that it is the figure that the Test page gives."""
        moment = self.document.moment
        if moment is None or not (rows := len(moment.dataset.split.held_out)):
            return ""
        task, is_running, age = self._threshold.task, self.runner.is_running, ""
        if moment.affordable(min(rows, 1000)) == rows and not is_long(moment.work):
            score: float | None = moment.held_out.decided_by(task).score
        elif task.cut or (score := moment.whole_score(is_running)) is None:
            self._held_out.catch_up()
            found = self._held_out.result if self._held_out.is_current or is_running else None
            score = found.decided_by(task).score if found else None
        elif (
            latest := moment.checkpoint.history["epoch"][-1]
        ) % 1 and rows > moment.dataset.rows_sampled:
            age = f" at epoch {int(latest):,}"  # in a long epoch, the curves have moved on
        return "Scoring…" if score is None else f"Held-out {task.metric.named(score)}{age}"

    def _time_left(self) -> str:
        seconds = self.runner.seconds_left()
        return "" if seconds is None else f"{in_words(seconds)} left"

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.why.isVisible() and self.childAt(event.position()) is self.message:
            self._show_evidence()

    def _show_evidence(self) -> None:
        if verdict := self.coach.verdict:
            Evidence(self.coach, verdict, self).show_above(self.dot)

    def _apply_fix(self) -> None:
        if self._is_coaching:
            self.coach.apply_fix()
            return
        self.document.mend(self.document.work.analysis.problems[0])
