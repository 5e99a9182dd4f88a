"""A text coloured by how surprising each token was to the network."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QWheelEvent

from labapp.data.text.dataset import RECENT
from labapp.data.text.text import BREAK, shown, tokenised
from labapp.engine.arrays import UNKNOWN
from labapp.tasks.next_token import surprise
from labapp.tasks.passages import Reading, held_out_passage, read
from labapp.ui.drawing.painting import draw_colour_bar, draw_paragraph
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.text.job_view import JobView
from labapp.ui.kinds.text.passage import KEY_LINE, Passage, size_for, wash
from labapp.ui.kinds.text.prompt import Prompt
from labapp.ui.state.document import Document
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import TALLEST_FIGURE
from labapp.ui.views.paper import PAGE_WIDTH
from labapp.ui.widgets.parts import STRETCH, Panel, button, column, one_of, row
from labapp.ui.widgets.wheel import Wheel
from labapp.words import counted

HELD_OUT_LENGTH = {"character": 500, "word": 140}
MOST_TYPED = 1500  # tokens, from the end
SHADES, STRONGEST = 16, 0.62


class SurpriseView(JobView[Reading]):
    title = "Surprise"
    rows_shown = "held_out"
    is_own = False  # whether it shows the student's text
    number = 0  # of the held-out passage
    text: str | None = None  # for a report, whose copy of the work has only the prompt's end

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prompt, self._wheel = document.shared(Prompt), Wheel()
        self.held_out = button("Held-out text", lambda: self._show(False), "switch")
        self.own = button(
            "Your text", lambda: self._show(True), "switch", "The prompt, as you type"
        )
        self.another = button("Another", self._another, "quiet", "Another held-out passage")
        one_of(self, self.held_out, self.own)
        buttons = row(self.held_out, self.own, STRETCH, self.another, gap=4)
        self.controls = Panel("section").hold(buttons, 2, 0)
        self.setLayout(column(self.controls, STRETCH))
        self._scrolled = 0  # lines from the start, or in the student's text from the end
        self._set: tuple[object, Reading, Passage] | None = None

    def _show(self, is_own: bool) -> None:
        self._scrolled, self.result, self._asked = 0, None, None
        self._watcher.stop()
        self.set_option("is_own", is_own)

    def _another(self) -> None:
        self.options["number"] = self.number = self.number + (not self.is_own)
        self.held_out.setChecked(True)
        self._show(False)

    def question(self) -> str | int:
        if not self.is_own:
            return self.number
        return (self.prompt.text if self.text is None else self.text)[-RECENT:]

    def why_empty(self, moment: Moment) -> str | None:
        if not self.is_own and not len(self.dataset.split.held_out):
            return "Nothing is held out. Choose “Your text”, or hold some out on the Data page."
        if self.is_own and not tokenised(str(self.question())[-200:], self.dataset.choice.unit):
            return "Type a prompt, and see what surprises the network."
        return super().why_empty(moment)

    def job(self, moment: Moment) -> Callable[[], Reading]:
        dataset, asked, unit = self.dataset, self.question(), self.dataset.choice.unit

        def work() -> Reading:
            if isinstance(asked, str):
                tokens = [BREAK, *tokenised(asked, unit)][-MOST_TYPED - 1 :]
            else:
                tokens = held_out_passage(dataset, asked, HELD_OUT_LENGTH[unit])
            return read(moment.network, dataset, tokens)

        return work

    def versions(self) -> list[dict[str, object]]:
        return [self.options | {"text": self.prompt.text}]

    def origin(self) -> list[str]:
        data, *_ = said = super().origin()
        when = [each for each in said[1:] if "epoch" in each]
        return [data, "your text" if self.is_own else "a held-out passage", *when]

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        self.note = ""
        if self.result:
            count = counted(len(self.result.tokens), self.dataset.choice.unit)
            self.note = f"mean {surprise(self.result.probabilities).mean():.2f} nats · {count}"

    def height_on_paper(self, usual: int) -> int:
        tokens = self.result.tokens if self.result else ()
        passage = Passage(self.dataset, tokens, PAGE_WIDTH - 60, 13, True)
        return min(max(len(passage.lines) * passage.height + 2 * KEY_LINE, 120), TALLEST_FIGURE)

    def _page(self) -> QRectF:
        top = 0 if self.is_exporting else self.controls.geometry().bottom() + 6
        return QRectF(self.rect()).adjusted(4, top, -8, -KEY_LINE - 2)

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        if (reading := self.result) is None:
            draw_paragraph(painter, rect, "Reading…", look.colours.muted)
            return
        page = self._page()
        if self._set is None or self._set[0] != page or self._set[1] is not reading:
            size = 13 if self.is_exporting else size_for(page.width(), page.height())
            passage = Passage(self.dataset, reading.tokens, page.width(), size, True)
            self._set = page, reading, passage
        passage = self._set[2]
        # A little more than the surprise of a blind guess.
        most = math.ceil(math.log(len(self.dataset.classes))) + 1
        shades = [wash(look.colours.bad, STRONGEST * each / SHADES) for each in range(SHADES + 1)]
        levels = np.rint(np.minimum(surprise(reading.probabilities) / most, 1) * SHADES)
        fills = {token: shades[level] for token, level in enumerate(levels.astype(int).tolist())}
        last = passage.last_page(page)
        first = 0 if self.is_exporting else min(self._scrolled, last)
        first = last - first if self.is_own else first
        passage.draw(painter, page, fills, first)
        if last and not self.is_exporting:
            self._draw_scroll_mark(painter, page, first, passage)
        key = QRectF(page.left(), rect.bottom() - KEY_LINE, min(page.width(), 340), KEY_LINE)
        stops = [shades[0].name(), shades[-1].name()]
        draw_colour_bar(painter, key, stops, "expected: 0", f"{most} nats: surprising")

    def _draw_scroll_mark(self, painter: QPainter, page: QRectF, first: int, text: Passage) -> None:
        step = page.height() / len(text.lines)
        mark = QRectF(page.right() + 4, page.top() + first * step, 3, text.lines_in(page) * step)
        painter.fillRect(mark, QColor(look.colours.edge))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._set:
            lines = 3 * self._wheel.steps(event) * (1 if self.is_own else -1)
            last = self._set[2].last_page(self._page())
            self._scrolled = min(max(self._scrolled + lines, 0), last)
            self.update()

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if not self._set or self._set[1] is not self.result:
            return None
        _, reading, passage = self._set
        if (t := passage.token_at(point)) is None:
            return None
        token, share = reading.tokens[t], reading.probabilities[t]
        is_unknown = bool(self.dataset.encoder.encode([token])[0] == UNKNOWN)
        favourite = self.dataset.classes[reading.favourites[t]]
        return "\n".join(
            [
                f"“{shown(token)}”{', which is not in the vocabulary' * is_unknown}",
                f"probability {share:.3g}",
                f"surprise −ln p = {surprise(share) + 0:.2f} nats",
                f"likeliest here: “{favourite}”, {reading.favoured[t]:.3g}",
            ]
        )
