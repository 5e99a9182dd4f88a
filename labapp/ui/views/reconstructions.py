"""What goes into an autoencoder, beside what comes out."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from labapp.data.split import spread_sample
from labapp.data.tables.dataset import TableDataset
from labapp.engine.arrays import Array
from labapp.project.naming import caption
from labapp.project.work import Work
from labapp.tasks.reconstruction import PCA, Reconstruction
from labapp.ui.drawing.inputs import FAR_OFF, cell_width, draw_cells
from labapp.ui.drawing.maps import draw_picture, draw_tiles, picture_pixels
from labapp.ui.drawing.painting import LEFT, SMALL, draw_caption, draw_note, pen, widest
from labapp.ui.drawing.theme import look
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.moment import Moment
from labapp.ui.views.base import TALLEST_FIGURE, View
from labapp.words import brief, counted

MOST_SHOWN = 24
LINE, LARGEST_TILE, ROOM_FOR_NAMES = 15, 104, 90  # pixels
ORIGINAL, NOISY, REBUILT = "original", "noisy", "rebuilt"


def _fit_pca(work: Work) -> tuple[Array, Array] | None:
    return work.task.components if isinstance(work.task, Reconstruction) else None


class Components(Finding[tuple[Array, Array] | None]):
    def __init__(self, document: Document) -> None:
        super().__init__(document, _fit_pca, needs_network=False)


class ReconstructionsView(View):
    """The chosen example comes first, unless it is among the held-out ones that follow."""

    title = "Reconstructions"
    needs = (Reconstruction,)
    needs_rows = True
    most = MOST_SHOWN
    task: Reconstruction

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._components = document.shared(Components)
        self._components.changed.connect(self.renew)
        self.stages: dict[str, Array] = {}
        self.rows: list[int | None] = []
        self._places: list[tuple[QRectF, int]] = []

    @classmethod
    def comes_first(cls, work: Work) -> bool:
        return True

    def rebuild(self, moment: Moment) -> None:
        """The classes take turns, so that even a few examples differ."""
        dataset = moment.dataset
        split = dataset.split
        self._prepared: tuple[object, ...] = ()
        rows = spread_sample(split.held_out if len(split.held_out) else split.train, 200)
        labels = dataset.answers[rows]
        turns = np.tril(labels[:, None] == labels).sum(axis=1)
        self._others = rows[np.lexsort((labels, turns))][: moment.affordable(self.most)]

    def _lines(self) -> int:
        return 2 + bool(self.dataset.noise) + bool(self.task.policy.code_size)

    def _count(self) -> int:
        """How many examples fit side by side."""
        dataset = self.dataset
        if isinstance(dataset, TableDataset):
            cell = max(cell_width(dataset, self.document.example.inputs[0]), 52)
            return int((self.width() - 2 * ROOM_FOR_NAMES) / (1.3 * cell * self._lines()))
        height, width, _ = dataset.input_shape
        side = min(max(self.height() / self._lines() - LINE, 24), LARGEST_TILE)
        return math.ceil(self.width() / (side * width / height + 3))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.renew()

    def refresh(self, moment: Moment) -> None:
        dataset, example = moment.dataset, self.document.example
        rows = self._others[: min(max(self._count(), 1), self.most)]
        self._components.catch_up()
        components = self._components.result if self.task.policy.code_size else None
        basis = len(rows), example, id(components)
        if basis != self._prepared:
            self._prepared, self._pca = basis, components  # kept, so that its id stays its own
            self._prepare(rows)
        given = self.stages.get(NOISY, self.stages[ORIGINAL])
        self.stages[REBUILT] = moment.network.predict(given).reshape(given.shape)
        self.note = f"held-out {dataset.noun}s" if self._are_held_out and len(rows) > 1 else ""

    def _prepare(self, rows: Array) -> None:
        """What stays the same while the network trains."""
        dataset, example = self.dataset, self.document.example
        self.rows, clean, given = rows.tolist(), dataset.inputs(rows), dataset.given(rows).copy()
        if example.row not in self.rows:
            self.rows[0], given[0] = example.row, example.inputs[0]
            clean[0] = example.inputs[0] if example.clean is None else example.clean[0]
        shown = [-1 if row is None else row for row in self.rows]
        self._are_held_out = np.isin(shown, dataset.split.held_out).all()
        self.stages = {ORIGINAL: clean} | ({NOISY: given} if dataset.noise else {})
        self.stages[REBUILT] = given  # holds its place in the order
        if self._pca:
            self.stages[PCA] = self.task.through(self._pca, given).reshape(clean.shape)

    def height_on_paper(self, usual: int) -> int:
        if isinstance(dataset := self.dataset, TableDataset):
            return min(22 * (len(dataset.columns) + 4), TALLEST_FIGURE)
        return usual

    def error(self, name: str, place: int) -> float:
        with np.errstate(all="ignore"):
            return float(np.mean((self.stages[name][place] - self.stages[ORIGINAL][place]) ** 2))

    def draw(self, painter: QPainter, rect: QRectF, moment: Moment) -> None:
        self._places = []
        if isinstance(moment.dataset, TableDataset):
            self._draw_rows(painter, rect.adjusted(2, 0, -2, 0), moment.dataset)
        else:
            self._draw_pictures(painter, rect.adjusted(2, 0, -2, -2))

    def _draw_pictures(self, painter: QPainter, rect: QRectF) -> None:
        height, width, _ = self.dataset.input_shape
        tallest = rect.width() / len(self.rows) * height / width + LINE + 2
        band = min(rect.height() / self._lines(), tallest)
        top = rect.center().y() - band * self._lines() / 2
        size = counted(self.task.policy.code_size, "number")
        titles = {PCA: f"PCA, also with {size}", REBUILT: "rebuilt by the network"}
        for name, pictures in self.stages.items():
            room = QRectF(rect.left(), top + LINE, rect.width(), max(band - LINE, 4))
            tiles = draw_tiles(painter, room, picture_pixels(pictures), len(pictures))
            words = QRectF(tiles[0].left(), top, rect.right() - tiles[0].left(), LINE)
            draw_note(painter, words, titles.get(name, name), LEFT)
            self._places += [(tile, place) for place, tile in enumerate(tiles)]
            top += band
        painter.setPen(pen(look.colours.accent, 2))
        for tile, place in () if self.is_exporting else self._places:
            if self.rows[place] == self.document.example.row:
                painter.drawRect(tile)

    def _draw_rows(self, painter: QPainter, rect: QRectF, dataset: TableDataset) -> None:
        names, count = [*self.stages], len(self.rows)
        cell = max(cell_width(dataset, self.stages[ORIGINAL][0]), 52)
        while len(names) > 2 and ROOM_FOR_NAMES + cell * len(names) > rect.width():
            names.remove(PCA if PCA in names else NOISY)
        shown = [(name, place) for place in range(count) for name in names]
        originals = self.stages[ORIGINAL]
        columns = draw_cells(
            painter,
            rect.adjusted(0, LINE, 0, -LINE),
            dataset,
            [self.stages[name][place] for name, place in shown],
            names * count,
            [originals[place] if name in (REBUILT, PCA) else None for name, place in shown],
        )
        for place, row in enumerate(self.rows):
            group = columns[place * len(names)].united(columns[(place + 1) * len(names) - 1])
            self._places.append((group, place))
            example = self.document.example if row is None else dataset.example(row)
            words, span = caption(dataset, example), rect if count == 1 else group
            if widest([words], SMALL) > span.width():
                words = words.partition(" · ")[0]
            draw_note(painter, QRectF(span.left(), rect.top(), span.width(), LINE), words)
            if place:
                edge = QRectF(group.left() + 4, group.top(), 1, group.height())
                painter.fillRect(edge, look.colours.line)
        rect.setBottom(min(rect.bottom(), columns[0].bottom() + 3 * LINE))
        draw_caption(painter, rect, f"red: off by over {FAR_OFF**0.5:g} in scaled units")

    def _place_at(self, point: QPointF) -> int | None:
        found = (place for box, place in self._places if box.contains(point))
        return next((place for place in found if place < len(self.rows)), None)

    def describe(self, point: QPointF, moment: Moment) -> str | None:
        if (place := self._place_at(point)) is None:
            return None
        row, dataset = self.rows[place], moment.dataset
        example = self.document.example if row is None else dataset.example(row)
        errors = (f"{name}: error {brief(self.error(name, place))}" for name in self.stages)
        return "\n".join([caption(dataset, example), *list(errors)[1:]])

    def click(self, point: QPointF, moment: Moment) -> None:
        if (place := self._place_at(point)) is not None and (row := self.rows[place]) is not None:
            self.document.choose_row(row)


class RebuiltView(ReconstructionsView):
    """Only the chosen example, which may be drawn or typed."""

    title = "This example, rebuilt"
    most = 1

    def _draw_pictures(self, painter: QPainter, rect: QRectF) -> None:
        count = len(self.stages)
        sides = {
            n: min(rect.width() / n, rect.height() / math.ceil(count / n) - 2 * LINE)
            for n in range(1, count + 1)
            if rect.width() / n >= 84 or n == 1
        }
        across = max(sides, key=sides.__getitem__)
        width, height = rect.width() / across, max(sides[across], 8) + 2 * LINE
        for index, (name, pictures) in enumerate(self.stages.items()):
            down, right = divmod(index, across)
            cell = QRectF(rect.left() + right * width, rect.top() + down * height, width, height)
            draw_note(painter, QRectF(cell.left(), cell.top(), width, LINE), name)
            draw_picture(painter, cell.adjusted(2, LINE, -2, -LINE), pictures[0])
            if name != ORIGINAL:
                draw_caption(painter, cell, f"error {brief(self.error(name, 0))}")
