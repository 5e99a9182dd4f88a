"""A place to type, paste or edit a text."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from labapp.background import Cancelled
from labapp.errors import LabError
from labapp.project.work import Work
from labapp.ui.files.file_dialogs import Answer, ask_which
from labapp.ui.state.jobs import run_with_progress
from labapp.ui.widgets.parts import Message, Panel, button, column, label, row
from labapp.words import counted

MOST_EDITED, LONGEST_LINE = 2_000_000, 100_000  # characters; past these, Qt's editor freezes
HINT = "Type or paste anything: a story, lyrics, code, or a list with an item on each line."


def why_not_editable(words: str) -> str:
    if len(words) > MOST_EDITED or max(map(len, words.split("\n"))) > LONGEST_LINE:
        return "This text is too long to edit here. Edit its file, and open that again."
    return ""


class TextDialog(QDialog):
    """If it is accepted, `work` is what `make` made of the words, or None if they are unchanged."""

    def __init__(self, parent: QWidget, make: Callable[[str], Work], words: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit the text" if words else "Type or paste a text")
        self.resize(760, 500)
        self._make = make
        self.work: Work | None = None
        self.editor = QPlainTextEdit(words, placeholderText=HINT, tabChangesFocus=True)
        self.editor.setAccessibleName("Text")
        self._first = self.words
        self.length, self.error = label(style="muted", wrap=True), Message("error")
        self.use = button("Use this text", self._use, "primary")
        contents = Panel().hold(column(self.editor, self.error, grow=self.editor))
        buttons = row(self.length, button("Cancel", self.reject), self.use, grow=self.length)
        layout = column(contents, buttons, grow=contents)
        layout.setContentsMargins(9, 9, 9, 9)
        self.setLayout(layout)
        self.editor.textChanged.connect(self._count)
        self._count()

    @property
    def words(self) -> str:
        """`toPlainText` would turn spaces that do not break into ordinary ones."""
        return self.editor.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def _count(self) -> None:
        count = self.editor.document().characterCount() - 1
        advice = ". It takes tens of thousands to learn to spell." if count < 20_000 else ""
        self.length.setText(counted(count, "character") + advice)
        self.error.setText("")

    def _use(self) -> None:
        words = self.words
        try:
            if not words or words != self._first:
                self.work = run_with_progress("Preparing the text…", lambda: self._make(words))
        except (LabError, Cancelled) as error:
            self.error.setText(str(error))
        else:
            self.accept()

    def reject(self) -> None:
        answers = {Answer.Cancel: "&Keep writing", Answer.Discard: "&Discard"}
        is_changed = self.words != self._first
        if (
            not is_changed
            or ask_which(self, "Discard what you wrote?", "", answers) == Answer.Discard
        ):
            super().reject()
