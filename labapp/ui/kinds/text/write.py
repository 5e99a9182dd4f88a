"""A page to type on, where the network can take over."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent, QResizeEvent

from labapp.data.text.dataset import RECENT, TextDataset
from labapp.data.text.text import tokenised
from labapp.engine.arrays import UNKNOWN
from labapp.files import write_text
from labapp.tasks.copying import SHORTEST_COPY, copied
from labapp.ui.drawing.painting import LEFT, Colour, draw_note
from labapp.ui.drawing.theme import font
from labapp.ui.files.file_commands import explaining_errors
from labapp.ui.files.file_dialogs import ask_where_to_save
from labapp.ui.kinds.text.editor import PromptField, Span, seen_colour, spans_from_end
from labapp.ui.kinds.text.job_view import JobView
from labapp.ui.kinds.text.passage import KEY_LINE, Passage, copied_colour, draw_key, size_for
from labapp.ui.kinds.text.prompt import Prompt
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import TALLEST_FIGURE
from labapp.ui.views.paper import PAGE_WIDTH
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, row, tip
from labapp.words import counted

KEY_HEIGHT = 2 * KEY_LINE + 3
SIZE_ON_PAPER = 13


class Judged(NamedTuple):
    text: str
    tokens: list[str]
    copied: list[int]  # the numbers of those tokens
    spans: list[Span]  # of the copied passages


def _judged(dataset: TextDataset, text: str) -> Judged:
    tokens = tokenised(text[-RECENT:], dataset.choice.unit)
    is_copied, places = copied(dataset, tokens).tolist(), spans_from_end(text, tokens)
    runs = [[*run] for is_in, run in groupby(range(len(tokens)), is_copied.__getitem__) if is_in]
    spans = [(places[run[0]][0], places[run[-1]][1]) for run in runs]
    return Judged(text, tokens, [token for run in runs for token in run], spans)


class WriteView(JobView[Judged]):
    title = "Write"
    uses_network = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prompt, self.field = document.shared(Prompt), PromptField(document)
        self.go = button("Write", self._write_or_stop, "primary")
        self.go.setFixedWidth(68)
        self.clear = button("Clear", self._clear, "quiet", "Undo in the field brings it back")
        self.copy = button("Copy", self._copy, "quiet", "Copy the text")
        self.save = button("Save…", self._save, "quiet", "Save the text in a file")
        buttons = row(self.go, STRETCH, self.clear, self.copy, self.save, gap=0)
        self.controls = Panel("section").hold(column(buttons, self.field, gap=5), 0, 0)
        self.setLayout(layout := column(self.controls))
        layout.setContentsMargins(0, 0, 0, KEY_HEIGHT)
        self.prompt.writing_changed.connect(self._enable)
        document.edited.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        can_run, is_writing = self.document.work.checkpoint is not None, self.prompt.is_writing
        self.go.setText("Stop" if is_writing else "Write")
        self.go.setEnabled(can_run or is_writing)
        help = "The network draws a token, reads it, and draws again. "
        help += "To try the same prompt again, click in the text and undo."
        self.go.setToolTip(tip(help if can_run else "Fix the network first."))

    def _write_or_stop(self) -> None:
        if self.prompt.is_writing:
            self.prompt.stop()
        else:
            self.prompt.write()

    def _clear(self) -> None:
        self.prompt.type("")
        self.field.setFocus()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.prompt.text)
        self.document.tell("Copied the text.")

    def _save(self) -> None:
        self.prompt.stop()
        if path := ask_where_to_save(self, "Save the writing", "writing.txt", {".txt": "Text"}):
            with explaining_errors(self):
                write_text(path, self.prompt.text)
                self.document.tell(f"Saved {path.name}.")

    def question(self) -> str:
        return self.prompt.text

    def job(self, moment: Moment) -> Callable[[], Judged]:
        dataset, text = self.dataset, self.question()
        return lambda: _judged(dataset, text)

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        result = self.result
        self.field.mark_copied(*((result.text, result.spans) if result else ("", ())))
        unknown = int((self.document.example.inputs[0, :, 0] == UNKNOWN).sum())
        self.note = f"{unknown:,} unknown (underlined)" if unknown and not self.is_exporting else ""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.field.setFont(font(size_for(self.width(), self.height())))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.reason:  # which would lie behind the field
            super().paintEvent(event)

    def _passage(self, width: float) -> Passage:
        return Passage(
            self.dataset, self.result.tokens if self.result else (), width, SIZE_ON_PAPER
        )

    def height_on_paper(self, usual: int) -> int:
        passage = self._passage(PAGE_WIDTH - 60)
        return min(max(len(passage.lines) * passage.height + KEY_HEIGHT, 120), TALLEST_FIGURE)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        choice, rect = self.dataset.choice, rect.adjusted(4, 0, -4, 0)
        line = QRectF(rect.left(), rect.bottom() - KEY_LINE, rect.width(), KEY_LINE)
        length = f"{SHORTEST_COPY[choice.unit]} {choice.unit}s or more"
        copies = [f"as in the training text, for {length}", "as in the training text"]
        draw_key(
            painter,
            line,
            copied_colour(),
            *(["in the training list"] if choice.by_line else copies),
        )
        if self.is_exporting:
            marked = self.result.copied if self.result else ()
            fills: dict[int, Colour] = dict.fromkeys(marked, copied_colour())
            passage, page = self._passage(rect.width()), rect.adjusted(0, 0, 0, -KEY_HEIGHT)
            passage.draw(painter, page, fills)
            if more := passage.last_page(page):
                rest = f"and {counted(more, 'more line')}"
                draw_note(painter, line.translated(0, -KEY_LINE), rest, LEFT)
            return
        most = counted(choice.context, choice.unit)
        seen = "this item only" if choice.by_line else f"the last {most}"
        if not self.document.work.analysis.has_context:
            seen = f"the last {choice.unit}"
        wordings = f"what the network sees: {seen}", f"it sees {seen}"
        draw_key(painter, line.translated(0, -KEY_LINE), seen_colour(), *wordings)
