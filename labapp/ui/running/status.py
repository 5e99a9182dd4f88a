"""The line under the pages: how things stand, the fix if one is needed, and the score."""

import math
import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from labapp.project import editing
from labapp.training.checkpoint import Checkpoint, divergence_message
from labapp.training.scorekeeper import ROWS_SAMPLED
from labapp.ui.drawing.theme import look
from labapp.ui.running.coaching import Coach, Evidence
from labapp.ui.running.rewind import Rewind
from labapp.ui.running.runner import Runner
from labapp.ui.state.moment import MOST_ROWS
from labapp.ui.widgets.parts import STRETCH, Line, Panel, aside, button, menu_text, row, tip
from labapp.words import counted

NOTICE_MS = 6000
SCORE_WIDTH, WIDEST_LEAK = 250, 380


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
        self.dot, self.message = Dot(), Line(fits_text=True)
        self.coach = Coach(self.document)
        self.coach.changed.connect(self._sync)
        self.why = button("Why?", self._show_evidence, "link", "See the coach's evidence (F7)")
        QShortcut(QKeySequence("F7"), self).activated.connect(self._show_evidence)
        self.fix = button("", self._apply_fix, "link")
        self.score = Line("strong", Qt.AlignmentFlag.AlignRight)
        self.score.setFixedWidth(SCORE_WIDTH)
        self.leak_dot, self.leak = Dot("warning"), Line("strong", fits_text=True)
        self.time_left = Line("muted", Qt.AlignmentFlag.AlignRight)
        self.time_left.setFixedWidth(76)
        self.rewind = Rewind(self.document)
        state = self.dot, self.message, self.why, self.fix
        result = self.time_left, self.score, self.leak_dot, self.leak
        self.hold(row(self.rewind, *state, STRETCH, *result), down=0)
        self.setFixedHeight(38)
        aside(self.rewind)
        self._notice: tuple[str, str] | None = None
        self._notice_timer = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._notice_timer.timeout.connect(self._forget_notice)
        self.document.noticed.connect(self._show_notice)
        self.document.changed.connect(self._sync)
        self.document.history.indexChanged.connect(self._forget_notice)
        runner.changed.connect(self._forget_notice)
        self._sync()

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
        self.leak.setText(leaks[0].leak if leaks else "")
        self.leak.setToolTip(tip("\n".join(finding.text for finding in leaks)))
        self.leak.setVisible(bool(leaks))
        self.leak_dot.setVisible(bool(leaks))
        # The two share the room. In a narrow window it is the message that is cut short.
        self.leak.setFixedWidth(min(self.leak.sizeHint().width(), WIDEST_LEAK))
        needed = self.score.fontMetrics().horizontalAdvance(re.sub(r"\d", "0", self.score.text()))
        self.score.setFixedWidth(needed + 4 if leaks else SCORE_WIDTH)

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
        if not checkpoint.step:
            return "Ready. The weights are random until you press Train.", "faint"
        if not work.is_over:
            return f"Paused after {counted(checkpoint.step, 'step')}.", "faint"
        best = checkpoint.best if work.project.training.keep_best else None
        verdict = self.coach.verdict
        has_room = not (verdict and verdict.fault)  # the coach's warning must not be cut off
        kept = ""
        if best and has_room:
            kept = f" Kept the weights of epoch {best.epoch}, the best on the validation rows."
        ended = "Stopped early" if checkpoint.ending else "Finished"
        return f"{ended} after {counted(checkpoint.epoch, 'epoch')}.{kept}", "faint"

    def _score(self) -> str:
        moment = self.document.moment
        if moment is None or not len(moment.dataset.split.held_out):
            return ""
        dataset, history = moment.dataset, moment.checkpoint.history
        rows = sampled = len(dataset.split.held_out)
        is_cheap = moment.affordable(min(rows, 1000)) == rows
        is_recorded = self.runner.is_running or moment.recorded("held_out_score") is not None
        if len(history) and is_recorded and not is_cheap:
            score = history["held_out_score"][-1]
            sampled = min(rows, ROWS_SAMPLED) if history["epoch"][-1] % 1 else rows
        else:
            score, sampled = moment.held_out.score, moment.affordable(min(rows, MOST_ROWS))
        named = moment.task.metric.named(score)
        if sampled < rows:
            return f"{named[0].upper()}{named[1:]} on {sampled:,} held out"
        return f"Held-out {named}"

    def _time_left(self) -> str:
        seconds = self.runner.seconds_left()
        if seconds is None:
            return ""
        if seconds < 90:
            return f"{math.ceil(seconds)} s left"
        return f"{seconds / 60:.0f} min left" if seconds < 7200 else f"{seconds / 3600:,.0f} h left"

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.why.isVisible() and self.message.geometry().contains(event.position().toPoint()):
            self._show_evidence()

    def _show_evidence(self) -> None:
        if verdict := self.coach.verdict:
            Evidence(self.coach, verdict, self).show_above(self.dot)

    def _apply_fix(self) -> None:
        if self._is_coaching:
            self.coach.apply_fix()
            return
        problem = self.document.work.analysis.problems[0]
        self.document.edit(problem.fix_label, editing.mend(self.document.project, problem))
