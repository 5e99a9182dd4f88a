"""A step's checks, and those on offer, each ticked and adjusted from lists."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from labapp.errors import LabError
from labapp.teaching.lessons.checks import check, in_words, parts_of
from labapp.teaching.lessons.measures import Measures
from labapp.teaching.lessons.offers import Subject
from labapp.teaching.lessons.settings import as_number
from labapp.teaching.lessons.subjects import ORDERED, SAME
from labapp.ui.lessons.editor.fields import LineBox, ListBox, fill_with_subjects
from labapp.ui.lessons.editor.recorder import subject_of
from labapp.ui.lessons.editor.writer import Writer
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import STRETCH, Message, button, column, label, row
from labapp.words import plain

FEW_OFFERS = 2  # of those that are not ticked


class CheckRow(QWidget):
    def __init__(self, checks: "CheckList", sentence: str) -> None:
        super().__init__()
        self._checks, self.sentence = checks, sentence
        self.tick, self.words = QCheckBox(), label(style="small", wrap=True)
        self.tick.clicked.connect(lambda on: checks.put(self.sentence, self.sentence * on))
        self.change = button("Change", self._unfold, "link")
        self.verb, self.value = ListBox("Comparison", self._adjust), ListBox("Value", self._adjust)
        self._lists, self.error = QWidget(), Message("error")
        self.wording = LineBox(
            "Wording", "Your own words for it (optional)", lambda t: checks.word(self.sentence, t)
        )
        self._lists.setLayout(column(row(self.verb, self.value, gap=4), self.wording, gap=4))
        self._lists.hide()
        line = row(self.tick, self.words, self.change, gap=4, grow=self.words)
        self.setLayout(column(line, self._lists, self.error, gap=2))

    def sync(self, is_ticked: bool, wording: str) -> None:
        self.wording.show_text(wording)
        self.wording.setVisible(is_ticked)
        self.words.setText(in_words(self.sentence))
        self.tick.setAccessibleName(self.words.text())
        self.tick.setChecked(is_ticked)

    def _unfold(self) -> None:
        is_wanted = self._lists.isHidden()
        self._lists.setVisible(is_wanted)
        self.change.setText("Done" if is_wanted else "Change")
        self.error.setText("")
        if not is_wanted:
            return
        words, verb, value = parts_of(self.sentence)
        self._subject = subject = self._checks.subject(words)
        if (subject.is_number or not subject.values) and not self.value.isEditable():
            self.value.setEditable(True)
            self.value.setInsertPolicy(ListBox.InsertPolicy.NoInsert)
            self.value.setCompleter(None)  # type: ignore[arg-type]
            if line := self.value.lineEdit():
                line.editingFinished.connect(self._adjust)
        self.verb.offer(list(subject.verbs), verb)
        self.value.offer(list(subject.values), value)

    def _adjust(self) -> None:
        subject, value = self._subject, self.value.currentText().strip()
        try:
            value = _checked_value(subject, value)
            sentence = f"{parts_of(self.sentence)[0]} {self.verb.currentText()} {value}"
            parts_of(sentence)
        except LabError as error:
            self.error.setText(str(error))
            return
        self.error.setText("")
        old, self.sentence = self.sentence, sentence
        if sentence != old:
            self._checks.put(old, sentence)


def _checked_value(subject: Subject, text: str) -> str:
    if not text:
        raise LabError("Give a value.")
    if not subject.is_number or text in subject.values:
        return text
    if subject.is_percent and not text.endswith("%") and as_number(text) > 1:
        text += "%"
    if not subject.low <= (number := as_number(text)) <= subject.high:
        limit, word = (subject.low, "less") if number < subject.low else (subject.high, "more")
        shown = f"{limit:.0%}" if subject.is_percent else f"{limit:g}"
        raise LabError(f"It can never be {word} than {shown}.")
    return text


class CheckList(QWidget):
    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self._writer = writer
        self.rows: list[CheckRow] = []
        self._rows = column(gap=3)
        self._nothing = label("No checks: the project is not looked at.", "muted", wrap=True)
        menu = QMenu(self)
        menu.aboutToShow.connect(lambda: fill_with_subjects(menu, writer.subjects(), self._add))
        self.another = button("Check something else", menu, "small")
        self.more, self._shows_all = button("More offers", self._show_all, "link"), False
        last = row(self.another, STRETCH, self.more)
        self.setLayout(column(self._nothing, self._rows, last, gap=4))
        self._unticked: set[str] = set()  # they stay in the list, to be ticked again
        writer.moved.connect(self._clear)

    def subject(self, words: str) -> Subject:
        offered = [offer.subject for offer in self._writer.recorder.seen.offers]
        known = (
            each
            for each in (*offered, *self._writer.subjects())
            if plain(each.words) == plain(words)
        )
        return next(known, Subject(words, "", SAME + ORDERED))

    def _add(self, subject: Subject) -> None:
        """It starts from the value that the subject has now."""
        measures = Measures(self._writer.end_of_step())
        # A number may also have a name, such as "All", which cannot be compared.
        values = (each for each in subject.values if not subject.is_number or each[0].isdigit())
        value = next(values, "0")
        try:
            now = run_with_progress("Measuring…", partial(measures.text, subject.words), False)
            check(measures, sentence := f"{subject.words} {subject.verbs[0]} {now}")
        except LabError:
            sentence = f"{subject.words} {subject.verbs[0]} {value}"
        self.put(sentence, sentence)
        for each in self.rows:
            if each.sentence == sentence and each.change.text() == "Change":
                each.change.click()

    def put(self, old: str, new: str) -> None:
        """With no `new`, the check is unticked."""
        writer = self._writer
        writer.recorder.note_decision(old)
        checks = [new if each == old else each for each in writer.step.check]
        self._unticked = self._unticked - {old} if new else self._unticked | {old}
        wording = {new if each == old else each: own for each, own in writer.step.wording.items()}
        writer.edit_step(check=tuple(dict.fromkeys(filter(None, [*checks, new]))), wording=wording)

    def word(self, sentence: str, own: str) -> None:
        """Students read `own` in place of the check."""
        self._writer.recorder.note_decision(sentence)
        wording = self._writer.step.wording | {sentence: own}
        self._writer.edit_step(wording={each: words for each, words in wording.items() if words})

    def _show_all(self) -> None:
        self._shows_all = True
        self.sync()

    def _clear(self) -> None:
        self._unticked, self._shows_all = set(), False
        self._keep_only([])

    def _keep_only(self, sentences: list[str]) -> None:
        kept: dict[str, CheckRow] = {}
        for each in self.rows:
            if each.sentence not in sentences or kept.setdefault(each.sentence, each) is not each:
                self._rows.removeWidget(each)
                each.hide()
                each.deleteLater()
        self.rows = list(kept.values())

    def sync(self) -> None:
        ticked, recorder = self._writer.step.check, self._writer.recorder
        listed = [*ticked, *sorted(self._unticked)]
        known = set(map(subject_of, listed))
        scores_first = sorted(recorder.seen.offers, key=lambda each: each.subject.group != "Scores")
        offers = [each.sentence for each in scores_first] * recorder.is_recording
        offers = [each for each in offers if subject_of(each) not in known]
        listed += offers if self._shows_all else offers[:FEW_OFFERS]
        self.more.setVisible(len(offers) > FEW_OFFERS and not self._shows_all)
        self._keep_only(listed)
        for sentence in listed:
            if sentence not in (each.sentence for each in self.rows):
                self.rows.append(made := CheckRow(self, sentence))
                place = ticked.index(sentence) if sentence in ticked else -1
                self._rows.insertWidget(min(place, self._rows.count()), made)
        for each in self.rows:
            each.sync(each.sentence in ticked, self._writer.step.wording.get(each.sentence, ""))
        self._nothing.setVisible(not ticked)
