"""One step: its text, what was recorded, its checks, and its optional parts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from labapp.teaching.lessons.checks import in_words
from labapp.teaching.lessons.lesson import PAGES
from labapp.teaching.lessons.offers import Subject
from labapp.ui.lessons.editor.check_list import CheckList
from labapp.ui.lessons.editor.fields import Fold, LineBox, ListBox, TextBox, fill_with_subjects
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.widgets.parts import STRETCH, Message, Panel, button, column, label, row

Command = Callable[[], object]
ANY_PAGE, NO_RING, NO_ANSWER = "The page that is open", "Nothing", "No choice is marked right"


class StepForm(QWidget):
    def __init__(self, writer: Writer, record_again: Command, start_here: Command) -> None:
        super().__init__()
        self._writer = writer
        self.boxes: dict[str, TextBox | LineBox] = {}
        box = self._box
        text = box("text", "Text", "What should the student do, or read?", lines=3)
        self.state, self.recorded = (
            label(style="strong", wrap=True),
            label(style="small", wrap=True),
        )
        self.left_out = Message("leak")
        self.again = button("Do the step again", record_again, "link")
        self.adopt = button("Record what I just did instead", writer.recorder.adopt, "link")
        self.start_here = button("Start the lesson with this data", start_here, "link")
        offers = self.start_here, self.adopt, self.again
        recording = column(self.state, self.recorded, self.left_out, *offers, gap=2)
        self.checks = CheckList(writer)
        self.page, self.ring = ListBox("Page", self._set_page), ListBox("Ring", self._set_ring)
        place = QGridLayout()
        place.setColumnStretch(1, 1)
        for line, (name, choice) in enumerate((("Opens on", self.page), ("Rings", self.ring))):
            place.addWidget(label(name, "muted"), line, 0)
            place.addWidget(choice, line, 1)
        self.boxes["title"] = LineBox("Step title", "A few words", partial(self._type, "title"))
        figures = QMenu(self)
        figures.aboutToShow.connect(partial(self._list_figures, figures))
        help = "Each student sees the figure from their own project."
        self.figures = button("Insert a live figure", figures, "small", help)
        self.choices = TextBox("Choices", "The choices, one on each line", self._set_choices)
        self.correct = ListBox("The right choice", self._set_correct)
        self.folds = {
            ("title",): Fold("Title", self.boxes["title"]),
            ("hint",): Fold("Hint", box("hint", "Hint", "Shown if the student asks for it")),
            ("then",): Fold(
                "Closing words",
                box("then", "Closing words", "Shown once the step is done"),
                row(self.figures, STRETCH),
            ),
            ("predict", "choices"): Fold(
                "Prediction",
                box("predict", "Prediction", "A question to answer before the step"),
                self.choices,
                self.correct,
            ),
            ("ask", "answer"): Fold(
                "Written question",
                box("ask", "Written question", "A question to answer after the step"),
                box("answer", "Model answer", "A model answer. Students do not get it."),
            ),
            ("notes",): Fold(
                "Teacher's notes", box("notes", "Step notes", "Students do not get these.")
            ),
        }
        self.claims = Message("muted")
        self.drop_claims = button("Stop testing these claims", self._drop_claims, "link")
        self._rings: dict[str, tuple[str, ...]] = {}
        parts = column(*self.folds.values(), Fold("Page and ring", place), gap=0)
        well = Panel("well").hold(recording, 9, 6)
        heading = label("The step is done when", "strong")
        self.setLayout(
            column(text, well, heading, self.checks, parts, self.claims, self.drop_claims, gap=6)
        )
        writer.moved.connect(self._arrive)

    def _box(self, key: str, name: str, prompt: str, lines: int = 2) -> TextBox:
        made = self.boxes[key] = TextBox(name, prompt, partial(self._type, key), lines)
        return made

    def _type(self, key: str, text: str) -> None:
        self._writer.edit_step(**{key: text})

    def _set_choices(self, text: str) -> None:
        """The right choice stays right, wherever its line goes."""
        step, choices = self._writer.step, tuple(filter(None, map(str.strip, text.splitlines())))
        correct = step.correct
        if correct and (right := step.choices[correct - 1]) in choices:
            correct = choices.index(right) + 1
        elif len(choices) != len(step.choices):
            correct = None
        self._writer.edit_step(choices=choices, correct=correct)

    def _drop_claims(self) -> None:
        self._writer.edit_step(expect=())

    def _set_correct(self) -> None:
        self._writer.edit_step(correct=self.correct.currentIndex() or None)

    def _set_page(self) -> None:
        self._writer.recorder.note_choice("page")
        self._writer.edit_step(page=page if (page := self.page.currentText()) in PAGES else None)

    def _set_ring(self) -> None:
        self._writer.recorder.note_choice("point")
        self._writer.edit_step(point=self._rings[self.ring.currentText()])

    def _list_figures(self, menu: QMenu) -> None:
        fill_with_subjects(menu, self._writer.subjects(), self._insert_figure)

    def _insert_figure(self, subject: Subject) -> None:
        box = self.boxes["then"]
        assert isinstance(box, TextBox)
        box.insertPlainText(f"{{{subject.words}}}")
        box.setFocus()

    def _arrive(self) -> None:
        if self._writer.index is not None:
            step, self._rings = self._writer.step, {}
            self.choices.show_text("\n".join(step.choices))
            for keys, fold in self.folds.items():
                fold.set_open(any(getattr(step, key) for key in keys))

    def sync(self) -> None:
        step = self._writer.step
        for key, box in self.boxes.items():
            box.show_text(getattr(step, key))
        answers = [NO_ANSWER, *(f"Right: {choice}" for choice in step.choices)]
        self.correct.offer(answers, NO_ANSWER)
        self.correct.setCurrentIndex(step.correct or 0)
        self.page.offer([ANY_PAGE, *PAGES], step.page or ANY_PAGE)
        ring = ", ".join(step.point) or NO_RING
        self._rings |= {NO_RING: (), ring: step.point} | {each: (each,) for each in step.point}
        self.ring.offer(list(self._rings), ring)
        claims = "; ".join(map(in_words, step.expect))
        self.claims.setText(claims and f"The text claims: {claims}.")
        self.drop_claims.setVisible(bool(claims))
        self.checks.sync()
        self._sync_recording()

    def _sync_recording(self) -> None:
        step, recorder = self._writer.step, self._writer.recorder
        is_recording, seen = recorder.is_recording, recorder.seen
        is_waiting = is_recording and not seen.actions
        state = "● Recording for Show me" if is_recording else "Show me does this"
        self.state.setText(state if step.show or is_recording else "This step has no Show me")
        lines = [f"{n}. {each[0].upper()}{each[1:]}" for n, each in enumerate(step.show, 1)]
        if is_waiting:
            lines = ["Now do the step in the lab, as a student would."]
        if is_recording and recorder.is_behind:
            lines = [*lines[: len(step.show) * (not is_waiting)], "…"]
        self.recorded.setText("\n".join(lines))
        self.recorded.setVisible(bool(lines))
        self.left_out.setText("\n".join(seen.left_out) if is_recording else "")
        self.start_here.setVisible(recorder.has_other_file)
        self.adopt.setVisible(not is_recording and bool(seen.actions))
        self.again.setVisible(not is_waiting or bool(seen.left_out))
        self.again.setText("Do the step again" if step.show or is_recording else "Record one")
