"""The present step of a lesson."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QPushButton, QWidget

from labapp.teaching.handouts.plain_text import choice_text
from labapp.teaching.lessons.markup import escaped
from labapp.teaching.lessons.outcomes import all_pass
from labapp.teaching.lessons.states import carries_marks
from labapp.teaching.lessons.wording import check_lines
from labapp.ui.lessons.prose import Prose
from labapp.ui.lessons.tutor import Tutor
from labapp.ui.widgets.parts import (
    STRETCH,
    Panel,
    button,
    column,
    label,
    row,
    scrolling,
    worded_button,
)

HELD_ALREADY = (
    "This was so before you came to this step, so it does not count yet. "
    "Do the earlier steps first, or change it and then do this step."
)


class StepCard(QWidget):
    def __init__(self, tutor: Tutor) -> None:
        super().__init__()
        self.tutor = tutor
        self.progress = QProgressBar(textVisible=False)
        self.count, self.title = label(style="muted"), label(style="strong", wrap=True)
        self.text, self.question, self.hint, self.then, self.ask = (Prose() for _ in range(5))
        self.choices: list[QPushButton] = []
        self._choices = column(gap=4)
        self.checks = label(style="small", wrap=True)
        self._checks = Panel("well").hold(column(self.checks), 9, 7)
        self.answer = QPlainTextEdit(placeholderText="Your answer", tabChangesFocus=True)
        self.answer.setAccessibleName("Your answer")
        self.answer.setFixedHeight(76)
        self.answer.textChanged.connect(self._keep_answer)
        self.hint_button = button("Hint", self._show_hint, "small")
        help = "The lab does this step. Your hand-in notes that."
        self.show_me = button("Show me", tutor.show_me, "small", help)
        self.back = button("‹ Back", partial(self._move, -1))
        self.next = button("Next ›", self._go_on)
        task = self.title, self.question, self._choices, self.text, self._checks
        helps = row(self.hint_button, self.show_me, STRETCH, gap=5), self.hint
        ending = self.then, self.ask, self.answer
        self._area = scrolling(column(*task, *helps, *ending, STRETCH, gap=8), 1, 0)
        footer = row(self.back, STRETCH, self.count, STRETCH, self.next, gap=2)
        self.setLayout(column(self.progress, self._area, footer, gap=8, grow=self._area))
        self._has_hint = self._has_looked = False
        # Queued, as the closing words have their place only once the card is laid out.
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(self._show_ending, Qt.ConnectionType.QueuedConnection)
        tutor.moved.connect(self._arrive)
        tutor.changed.connect(self._sync)

    def _arrive(self) -> None:
        tutor = self.tutor
        if tutor.lesson is None:
            return
        step, entry, self._has_hint = tutor.step, tutor.journal.entry(tutor.index), False
        self._has_looked = entry.is_done or bool(entry.answer)
        self.count.setText(f"{tutor.index + 1} of {len(tutor.lesson.steps)}")
        self.title.setText(step.title)
        self.title.setVisible(bool(step.title))
        self.answer.setPlainText(entry.answer)
        for old in self.choices:
            old.hide()
            old.deleteLater()
        self.choices = [
            worded_button(choice_text(text), partial(tutor.note, prediction=number))
            for number, text in enumerate(step.choices)
        ]
        for choice in self.choices:
            self._choices.addWidget(choice)
        self._area.verticalScrollBar().setValue(0)

    @property
    def _holds_back(self) -> bool:
        """No check can tell when such a step is done, so the student says when to be told."""
        step = self.tutor.step
        has_answer = step.predict and (step.then or step.correct)
        return bool(has_answer and self.tutor.is_met and not (step.check or self._has_looked))

    def _sync(self) -> None:
        tutor = self.tutor
        if tutor.lesson is None:
            return
        step, entry, steps = tutor.step, tutor.journal.entry(tutor.index), len(tutor.lesson.steps)
        waits, is_met = tutor.awaits_prediction, tutor.is_met and not self._holds_back
        is_done = tutor.is_done(tutor.index) or not carries_marks(step)
        self.progress.setMaximum(steps)
        self.progress.setValue(sum(tutor.done))
        said = ""
        if step.choices and not waits:
            said = f"\n\nYou said: *{self._choice(entry.prediction or 0)}*"
        self.question.show_text(step.predict and f"**Predict.** {tutor.filled(step.predict)}{said}")
        for choice in self.choices:
            choice.setVisible(waits)
        self.text.show_text("" if waits else tutor.filled(step.text))
        lines = [
            f"✓ {each.words}" if each.passed or entry.is_done else f"○ {each}"
            for each in check_lines(tutor.lesson.steps, tutor.index, tutor.outcomes, is_met)
        ]
        if not entry.is_done and all_pass(tutor.outcomes):
            lines.append(HELD_ALREADY)
        if lines and tutor.runner.is_running and not entry.is_done:
            lines = ["Training. The step is checked when it stops."]
        self.checks.setText("\n".join(lines))
        self._checks.setVisible(bool(lines) and not waits)
        needs_help = not waits and not (step.check and entry.is_done)
        self.hint_button.setVisible(needs_help and bool(step.hint) and not self._has_hint)
        self.show_me.setVisible(needs_help and bool(step.show))
        self.hint.show_text(tutor.filled(step.hint) if needs_help and self._has_hint else "")
        self.then.show_text(self._closing_words() if is_met else "")
        self.ask.show_text(step.ask and f"**Write.** {tutor.filled(step.ask)}" if is_met else "")
        self.answer.setVisible(is_met and bool(step.ask))
        self.back.setEnabled(tutor.index > 0)
        is_last = tutor.index == steps - 1
        self.next.setText("Finish" if is_last else "Next ›" if is_done else "Skip ›")
        if self._holds_back:
            self.next.setText("Answer ›")
        self.next.setObjectName("primary" if is_done or self._holds_back else "")
        self.next.style().polish(self.next)

    def _closing_words(self) -> str:
        step, prediction = self.tutor.step, self.tutor.journal.entry(self.tutor.index).prediction
        then = self.tutor.filled(step.then) if step.then else ""
        if step.correct is None or prediction is None:
            return then or "**Done.**" * bool(step.check and not step.ask)
        if prediction + 1 == step.correct:
            return f"**You were right.** {then}"
        return f"**The answer: {self._choice(step.correct - 1)}.** {then}"

    def _choice(self, number: int) -> str:
        return escaped(choice_text(self.tutor.step.choices[number]).strip())

    def _show_ending(self) -> None:
        """Scrolls to as much of the closing words and the answer box as fits."""
        ending = [each for each in (self.then, self.ask) if not each.isHidden()]
        if ending and self.tutor.lesson and (self.tutor.step.check or self.tutor.step.predict):
            self._area.verticalScrollBar().setValue(ending[0].y())

    def _show_hint(self) -> None:
        self._has_hint = True
        self._sync()

    def _keep_answer(self) -> None:
        tutor, text = self.tutor, self.answer.toPlainText()
        if tutor.lesson and text != tutor.journal.entry(tutor.index).answer:
            tutor.note(answer=text)

    def _go_on(self) -> None:
        if self.tutor.lesson and self._holds_back:
            self._has_looked = True
            self._sync()
        else:
            self._move(1)

    def _move(self, by: int) -> None:
        tutor = self.tutor
        if tutor.lesson and by > 0:
            tutor.note(**({} if tutor.step.check else {"is_done": True}))  # it was read, or tried
        if tutor.lesson and tutor.index + by < len(tutor.lesson.steps):
            tutor.go_to(tutor.index + by)
        else:
            tutor.finished.emit()
