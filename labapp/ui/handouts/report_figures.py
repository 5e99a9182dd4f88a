"""The views that a report can show. Any view that suits the work is one, without being listed."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from labapp.errors import LabError
from labapp.project.titles import purpose
from labapp.project.work import Work
from labapp.teaching.handouts.blocks import Figure
from labapp.teaching.handouts.report import HALF_WIDTH, WHOLE_WIDTH, Section
from labapp.ui.pages.compare.base import RecordView
from labapp.ui.pages.compare.overlay import OverlayView
from labapp.ui.pages.compare.spread import SpreadView
from labapp.ui.pages.compare.table import RunGrid, RunModel
from labapp.ui.pages.test.classes import PerClassView
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.jobs import Watcher
from labapp.ui.views.base import View
from labapp.ui.views.curves import Curves
from labapp.ui.views.pane import NoView
from labapp.ui.views.paper import printed
from labapp.ui.views.scatter import PredictedView

# A view goes with the first of these that it is a kind of. All but the last are ticked at first.
SECTIONS: dict[type[View], Section] = {
    Curves: "training",
    PredictedView: "results",
    ReportView: "results",
    OverlayView: "runs",
    SpreadView: "sweeps",
    RecordView: "experiments",
    View: "more",
}
IN_TABLES = ScoresView, PerClassView  # every report has their numbers already
HEIGHT = 290


class Offer(NamedTuple):
    kind: type[View]
    title: str
    section: Section

    @property
    def key(self) -> str:
        """Under which a project keeps the tick."""
        return self.kind.title

    @property
    def is_usual(self) -> bool:
        return self.section != "more" and self.kind not in IN_TABLES


def _kinds_of(base: type[View]) -> Iterator[type[View]]:
    if "title" in vars(base) and base is not NoView:
        yield base
    for kind in base.__subclasses__():
        yield from _kinds_of(kind)


def _order(kind: type[View]) -> tuple[object, ...]:
    """The most general come first, and those of one file in its order, whatever was loaded first."""
    module = kind.__module__
    place = [*vars(sys.modules[module]), kind.__name__].index(kind.__name__)
    return ".kinds." in module, ".pages." in module, module, place


def offers(work: Work) -> list[Offer]:
    has_nothing: dict[type, bool] = {
        OverlayView: len(work.runs.runs) < 2,
        SpreadView: not work.runs.sweeps,
    }
    titles: dict[type, str] = {
        OverlayView: "Curves of the runs",
        SpreadView: "Sweep: mean and spread",
    }
    found: dict[type[View], Offer] = {}
    for base, section in SECTIONS.items():
        for kind in sorted(_kinds_of(base), key=_order):
            found.setdefault(kind, Offer(kind, titles.get(kind) or kind.heading(work), section))
    return [each for kind, each in found.items() if kind.suits(work) and not has_nothing.get(kind)]


def _versions(offer: Offer, document: Document, shown: View | None) -> list[dict[str, Any]]:
    """The options of each of its figures. They are the student's, if the view has been opened."""
    options, log = shown.options if shown else {}, document.runs.log
    if offer.kind is SpreadView:
        return [options | {"earlier": sweep} for sweep in log.sweeps]
    if offer.kind is OverlayView:
        table = shown.window().findChild(RunGrid) if shown else None
        is_drawn = (table.cells if table else RunModel(document)).is_drawn
        runs = {"runs": [*filter(is_drawn, log.runs)], "reference": log.runs[-1]}
        return [options | runs | {"measure": measure} for measure in ("loss", "score")]
    return [options]


@contextmanager
def _copy_of(work: Work, layer_id: str | None) -> Iterator[tuple[Document, QWidget]]:
    """A document that training cannot change, and a window for its views that is never seen."""
    document, stage = Document(work), QWidget()
    document.choose_layer(layer_id)
    stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    stage.show()
    try:
        yield document, stage
    finally:
        stage.hide()
        for owner in (stage, document):
            for watcher in owner.findChildren(Watcher):
                watcher.stop()
            owner.deleteLater()


def draw_figures(
    chosen: list[Offer], work: Work, layer_id: str | None, window: QWidget, is_vector: bool
) -> tuple[dict[Section, list[Figure]], list[str]]:
    """The figures of each section, and the titles of those that have nothing to show."""
    figures, empty = defaultdict[Section, list[Figure]](list), []
    on_screen = {type(view): view for view in window.findChildren(View)}
    with _copy_of(work, layer_id) as (document, stage):
        for offer in chosen:
            for options in _versions(offer, document, on_screen.get(offer.kind)):
                view = offer.kind(document)
                view.setParent(stage)
                for name, value in options.items():
                    view.set_option(name, value)
                for finding in document.findChildren(Finding):
                    finding.catch_up()
                height = view.height_on_paper(HEIGHT + (60 if offer.section == "more" else 0))
                is_wide = height > HEIGHT or offer.section in ("sweeps", "experiments")
                size = QSize(WHOLE_WIDTH if is_wide else HALF_WIDTH, height)
                view.resize(size)
                view.show()
                try:
                    drawing, _, about = printed(view, is_vector, size)
                    said = " · ".join(each for each in about if each != purpose(work))
                    figures[offer.section].append(Figure(drawing, size.width(), offer.title, said))
                except LabError:
                    empty.append(offer.title)
                view.hide()
    return figures, [*dict.fromkeys(empty)]
