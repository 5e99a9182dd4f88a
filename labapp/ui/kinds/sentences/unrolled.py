"""A recurrent layer unrolled over the sentence: a column for each word, and a row for each unit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from labapp.engine.arrays import Array
from labapp.engine.layers.recurrent import Recurrent
from labapp.project.work import Work
from labapp.tasks import EntityTagging
from labapp.teaching.heads import attends
from labapp.ui.drawing.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    SMALL,
    as_image,
    cell_at,
    draw_colour_bar,
    draw_note,
    draw_text,
    heat_pixels,
    widest,
)
from labapp.ui.drawing.theme import look
from labapp.ui.kinds.sentences.drawing import draw_tagged, tag_colour, width_of
from labapp.ui.kinds.sentences.words import FOOTER, WordsView
from labapp.ui.state.moment import Moment

# By their names in a trace, the most useful first.
VALUES = {
    "hidden": "hidden state",
    "forget_gate": "forget gate",
    "update_gate": "update gate",
    "input_gate": "input gate",
    "reset_gate": "reset gate",
    "output_gate": "output gate",
    "cell": "cell",
    "candidate": "candidate",
}
ARROWS, DIRECTIONS = "→←", ("left to right", "right to left")
LEAST_BAND, LEAST_COLUMN, WIDEST_COLUMN, LINE = 24, 24, 130, 13


class UnrolledView(WordsView):
    title = "Unrolled"
    beside_hidden = ""  # the gate to show first, where there is no room for all

    @classmethod
    def suits(cls, work: Work) -> bool:
        layers = work.project.graph.layers.values()
        is_wanted = work.dataset.per_word and not attends(work)
        is_wanted = is_wanted or any(isinstance(each, Recurrent) for each in layers)
        return super().suits(work) and is_wanted

    def _layer(self, moment: Moment) -> str | None:
        """The selected card if it is recurrent, or else the first that is."""
        ids = [stage.id for stage in moment.network.plan if isinstance(stage.layer, Recurrent)]
        return self.document.layer_id if self.document.layer_id in ids else next(iter(ids), None)

    def why_empty(self, moment: Moment) -> str | None:
        return None if self._layer(moment) else "Add an RNN, a GRU or an LSTM to see it unrolled."

    def values(self, moment: Moment) -> dict[str, Array]:
        """Each is (words, directions, units)."""
        traced = moment.trace(self.document.example).get(self._layer(moment) or "", {})
        names = dict.fromkeys(["hidden", self.beside_hidden, *VALUES])
        return {name: traced[name][0] for name in names if name in traced}

    def refresh(self, moment: Moment) -> None:
        super().refresh(moment)
        self.note = f"{moment.work.analysis.names[self._layer(moment) or '']} · a row per unit"
        self.bands: dict[tuple[str, int], QRectF] = {}

    def add_options(self, menu: QMenu) -> None:
        moment = self._shown_moment()
        for place, name in enumerate(list(self.values(moment))[1:] if moment else ()):
            self.add_option(menu, f"Show the {VALUES[name]}", not place, "beside_hidden", name)

    def draw_words(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        values = self.values(moment)
        is_wide, ways = rect.width() > 600, values["hidden"].shape[1]
        left, size = (104, 13) if is_wide else (62, SMALL)
        maps = rect.adjusted(
            left, (size + 8 if moment.dataset.per_word else 0), 0, -FOOTER - 2 * LINE - 3
        )
        tags = [self._tag_name(name, 0, size) for name in moment.dataset.classes]
        least = max(LEAST_COLUMN, widest(tags, size) + 6 if moment.dataset.per_word else 0)
        count = min(len(values["hidden"]) - self.first, max(1, int(maps.width() // least)))
        width = min(maps.width() / count, max(WIDEST_COLUMN, least))
        maps.setWidth(width * count)
        self.boxes = {
            self.first + n: QRectF(maps.left() + n * width, rect.top(), width, rect.height())
            for n in range(count)
        }
        names = list(values)[: max(1, int(maps.height() // (ways * LEAST_BAND)))]
        height = maps.height() / len(names) / ways
        self.bands = {}
        for place, (name, way) in enumerate((name, way) for name in names for way in range(ways)):
            gap = 4 if way == ways - 1 else 2
            band = QRectF(maps.left(), maps.top() + place * height, maps.width(), height - gap)
            self.bands[name, way] = band
            shown = values[name][self.first : self.first + count, way]
            painter.drawImage(band, as_image(heat_pixels(shown.T, 1)))
        example = self.document.example
        said = np.atleast_1d(moment.guesses_for(example)).tolist()
        more = "enlarge to see every gate" if len(names) < len(values) else ""

        def draw_frame(painter: QPainter) -> None:
            for (name, way), band in self.bands.items():
                self._part_columns(painter, band, ARROWS[way] if name == "hidden" else "")
                title = f"{VALUES[name] if is_wide else VALUES[name].split()[0]} {ARROWS[way]}"
                beside = QRectF(rect.left() - 2, band.top(), left, band.height())
                is_bold = name == "hidden" and is_wide
                draw_text(painter, beside, title, size=size, bold=is_bold, align=RIGHT)
            self._draw_ends(painter, maps, size, said)
            self._draw_footer(painter, rect, more)

        basis = moment.dataset, example, said, more, self.boxes, self.bands
        self._still.draw(painter, draw_frame, *basis)

    def _draw_footer(self, painter: QPainter, rect: QRectF, more: str) -> None:
        footer = QRectF(rect.left(), rect.bottom() - FOOTER, rect.width(), FOOTER)
        stops = look.colours.negative, look.colours.well, look.colours.positive
        draw_colour_bar(painter, footer.adjusted(footer.width() - 96, 0, 0, 0), stops, "≤−1", "≥1")
        draw_note(painter, footer.adjusted(0, 0, -100, 0), self.scroll_hint() or more, LEFT)

    def _tag_name(self, name: str, room: float, size: int) -> str:
        """Where room is short, an entity's type says more than its B- or I-."""
        is_short = isinstance(self.task, EntityTagging) and width_of(name, size) > room
        return name.split("-", 1)[-1] if is_short else name

    def _part_columns(self, painter: QPainter, band: QRectF, arrow: str) -> None:
        """Values that are passed on from word to word have an `arrow` between their columns."""
        width = band.width() / len(self.boxes)
        gap = SMALL if arrow else 3
        if width > 60:
            gap = 18
        for step in range(1, len(self.boxes)):
            left = round(band.left() + step * width - gap / 2)
            between = QRectF(left, band.top() - 1, gap, band.height() + 2)
            painter.fillRect(between, look.colours.panel)
            draw_text(
                painter,
                between.adjusted(-4, 0, 4, 0),
                arrow,
                None,
                min(max(gap, SMALL), 15),
                align=CENTRE,
            )

    def _draw_ends(self, painter: QPainter, maps: QRectF, size: int, said: list[int]) -> None:
        """The words go in below, and the tags come out above."""
        dataset, example = self.dataset, self.document.example
        beside = QRectF(0, maps.bottom(), maps.left() - 4, LINE + 3)
        draw_note(painter, beside, "x⟨t⟩", RIGHT, size=size)
        if dataset.per_word:
            beside.moveTop(maps.top() - size - 8)
            draw_note(painter, beside, "y⟨t⟩", RIGHT, size=size)
        for t, box in self.boxes.items():
            word = QRectF(box.left(), maps.bottom(), box.width(), LINE + 3)
            if box.width() < 70:  # on two lines by turns, each word has twice the room
                word.adjust(-box.width() / 2, 0, box.width() / 2, 0)
                line = (t - self.first + 1) % 2  # the first is low, to be clear of x⟨t⟩
                word = word.translated(0, line * LINE).intersected(QRectF(self.rect()))
            draw_text(painter, word, example.raw[t], size=size, align=CENTRE)
            if dataset.per_word:
                tag, above = said[t], QRectF(box.x() + 2, box.y(), box.width() - 4, size + 5)
                is_wrong = example.tags is not None and example.tags[t] != tag
                name = self._tag_name(dataset.classes[tag], above.width(), size)
                draw_tagged(painter, above, name, tag_colour(dataset, tag), size, is_wrong)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        t = self.position_at(point)
        for (name, way), band in self.bands.items():
            if t is not None and band.contains(point):
                units = self.values(moment)[name][t, way]
                unit, _ = cell_at(band, (len(units), 1), point)
                return (
                    f"x⟨{t + 1}⟩ = {self.document.example.raw[t]}, read {DIRECTIONS[way]}\n"
                    f"{VALUES[name]} of unit {unit + 1} = {units[unit]:.3f}"
                )
        return super().describe(point, moment)
