"""The canvas with its heading and its buttons."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QResizeEvent
from PySide6.QtWidgets import QMenu

from labapp.data.samples import sample_of
from labapp.engine.graph import OUTPUT
from labapp.project import editing
from labapp.project.kept_settings import changes_text
from labapp.project.templates import TEMPLATES
from labapp.ui.canvas.borrow_dialog import ask_and_bring_in
from labapp.ui.canvas.view import Canvas
from labapp.ui.drawing.painting import text_width, widest
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.widgets.parts import (
    Line,
    Message,
    Panel,
    Sentence,
    aside,
    button,
    column,
    label,
    row,
)
from labapp.words import counted

# The heading is this wide before these may take room from the title.
WIDTH_FOR_WORDS, WIDTH_FOR_PARAMETERS = 860, 490
USUAL_WORD = 135  # pixels
# Each hint is the first of its list that fits.
HINTS = (
    "Drop a layer on a wire to insert it. Zoom: wheel or pinch. Pan: two fingers, or Space and drag.",
    "Drop a layer on a wire. Zoom: wheel or pinch. Pan: two fingers or Space+drag.",
    "Drop a layer on a wire to insert it.",
)
HINTS_UNWIRED = (
    "Drag layers in from the left, then drag from one card's round port to the next card.",
    "Drag layers in, then wire their round ports.",
)
KEEPING = {
    "chosen": "Keep those that I chose",
    "all": "Keep all, to compare networks fairly",
    "none": "Use the template's own",
}


class CanvasPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.canvas = Canvas(document)
        self.title = Sentence("heading")
        self.parameters = label(style="muted")
        self.hint = Line("muted", Qt.AlignmentFlag.AlignHCenter)
        self.problem = Message("error")  # for a card that is too small to say it
        self.problem.setContentsMargins(12, 0, 12, 0)

        self.templates = QMenu("&Templates", self)
        self.templates.setToolTipsVisible(True)
        self._choices = {}
        for name, template in TEMPLATES.items():
            self._choices[template] = action = QAction(template.title, self)
            action.triggered.connect(lambda _=False, name=name: self.use_template(name))
        self._unsuited = self.templates.addMenu("For other data")
        self._unsuited.setToolTipsVisible(True)
        self.templates.addSeparator()
        self.templates.addAction("Bring in trained layers…", self._bring_in)
        self.templates.addAction("Empty canvas", self._empty)
        self._keep, settings = QActionGroup(self), self.templates.addMenu("Training settings")
        for keep, title in KEEPING.items():
            action = self._keep.addAction(settings.addAction(title))
            action.setData(keep)
            action.setCheckable(True)
            action.setChecked(keep == "chosen")
        step = document.step_example
        self.previous = button("‹", partial(step, -1), "quiet", "Follow the previous example ( [ )")
        self.next = button("›", partial(step, 1), "quiet", "Follow the next example ( ] )")
        tools = (
            button("Templates", self.templates, "quiet", "Start from a ready-made network"),
            button("Tidy", self.tidy, "quiet", "Line the cards up"),
            button("Fit", self.canvas.fit, "quiet", "Zoom to show every card"),
        )
        parts = self.title, self.parameters, self.previous, self.next, *tools
        heading = row(*parts, gap=4, grow=self.title)
        aside(*tools)
        heading.setContentsMargins(14, 2, 8, 0)
        heading.insertSpacing(2, 10)
        rows = column(heading, self.canvas, self.hint, self.problem, gap=2, grow=self.canvas)
        self.hold(rows, 1, 4)
        self._explaining = QTimer(self, singleShot=True, interval=0)  # once the fitting is over
        self._explaining.timeout.connect(self._explain)
        self.canvas.board.spaced.connect(self._explaining.start)
        self.canvas.board.selectionChanged.connect(self._explaining.start)
        document.edited.connect(self._sync)
        look.presenting.connect(self._explain)
        self._sync()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= WIDTH_FOR_WORDS
        self.previous.setText("‹ Previous" if is_wide else "‹")
        self.next.setText("Next example ›" if is_wide else "›")
        self._fit_parameters()

    def _fit_parameters(self) -> None:
        """They give way to a long name, which cannot wrap."""
        longest = widest(self.title.text().split(), 14, bold=True)
        self.parameters.setVisible(
            self.width() - max(longest - USUAL_WORD, 0) >= WIDTH_FOR_PARAMETERS
        )

    def tidy(self) -> None:
        self.document.edit("Tidy", self.document.project.changed(positions={}))
        self.canvas.fit()

    def use_template(self, name: str) -> None:
        document, old = self.document, self.document.project
        make = partial(document.work.with_template, name, self._keep.checkedAction().data())
        before, source = document.work, document.work.dataset.source
        if TEMPLATES[name].data_for(source, old.data, old.graph) == old.data:
            document.replace("Use template", make())
        else:  # resizing pictures can be slow, or need too much memory
            document.rework("Use template", make)
        if (work := document.work) is not before:  # a lesson may refuse it
            shape = work.dataset.input_shape
            resized = (
                "" if work.project.data == old.data else f"The input is now {shape.description}. "
            )
            document.tell(resized + changes_text(old, work.project))
        self.canvas.fit()

    def _bring_in(self) -> None:
        ask_and_bring_in(self, self.document)
        self.canvas.fit()

    def _empty(self) -> None:
        self.document.edit("Empty the canvas", editing.clear(self.document.project))
        self.canvas.fit()

    def _sync(self) -> None:
        work = self.document.work
        for template, action in self._choices.items():
            refusal = template.refusal(work.dataset)
            action.setEnabled(refusal is None)
            action.setToolTip(refusal or "")
            for menu in (self.templates, self._unsuited):
                menu.removeAction(action)
            if refusal:
                self._unsuited.addAction(action)
            else:
                self.templates.insertAction(self._unsuited.menuAction(), action)
        for each in (self.previous, self.next):
            each.setVisible(bool(work.dataset.split.rows))
        sample = sample_of(work.project.data)
        name = sample.title if sample and sample.name == work.dataset.name else work.dataset.name
        self.title.setText(f"{name[:1].upper()}{name[1:]}: predict {work.dataset.target.name}")
        self.parameters.setText(counted(work.analysis.parameters, "parameter"))
        self._fit_parameters()
        self._explain()

    def _explain(self) -> None:
        cards = [each for each in self.canvas.board.cards.values() if each.is_unexplained]
        card = max(cards, key=lambda each: each.isSelected(), default=None)
        self.problem.setText(
            f"{card.name}: {card.problem.message}" if card and card.problem else ""
        )
        hints = HINTS if OUTPUT in self.document.work.analysis.stages else HINTS_UNWIRED
        size = self.hint.fontInfo().pixelSize()
        self.hint.setText(next((h for h in hints if text_width(h, size) < self.width() - 12), ""))
        self.hint.setVisible(not (card or look.is_presenting))
