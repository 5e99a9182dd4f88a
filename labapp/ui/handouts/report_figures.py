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
from labapp.teaching.handouts.blocks import Figure, Table, Text
from labapp.teaching.handouts.report import HALF_WIDTH, WHOLE_WIDTH, Section
from labapp.teaching.handouts.report_tables import fold_results, sweep_results
from labapp.ui.kinds.pictures.heat_map import GradCamView
from labapp.ui.kinds.pictures.moving import RotationView, ShiftView
from labapp.ui.kinds.series.ahead import ContinuationView
from labapp.ui.kinds.series.forecasts import HeldOutView
from labapp.ui.kinds.series.history import HistoryView
from labapp.ui.kinds.tables.importance import ImportanceView
from labapp.ui.kinds.tables.several import TargetPredictedView, TargetScoresView
from labapp.ui.kinds.text.sample import SampleView
from labapp.ui.kinds.text.surprise import SurpriseView
from labapp.ui.pages.compare.base import RecordView
from labapp.ui.pages.compare.fold_view import FoldView
from labapp.ui.pages.compare.overlay import OverlayView
from labapp.ui.pages.compare.spread import SpreadView
from labapp.ui.pages.compare.table import RunGrid, RunModel
from labapp.ui.pages.test.classes import ClassView, PerClassView
from labapp.ui.pages.test.examiner import ReportView
from labapp.ui.pages.test.ranking import RankingView
from labapp.ui.pages.test.scores import ScoresView
from labapp.ui.pages.test.threshold import ThresholdView
from labapp.ui.state.document import Document
from labapp.ui.state.finding import Finding
from labapp.ui.state.jobs import Watcher
from labapp.ui.views.attention import AttentionView
from labapp.ui.views.base import View
from labapp.ui.views.code_map import CodeMapView
from labapp.ui.views.curves import Curves
from labapp.ui.views.pane import NoView
from labapp.ui.views.paper import printed, wait_for
from labapp.ui.views.reconstructions import RebuiltView, ReconstructionsView
from labapp.ui.views.scatter import PredictedView

# A view goes with the first of these that it is a kind of. All but the last are ticked at first.
SECTIONS: dict[type[View], Section] = {
    Curves: "training",
    PredictedView: "results",
    ReportView: "results",
    GradCamView: "results",
    ReconstructionsView: "results",
    CodeMapView: "results",
    HistoryView: "results",
    HeldOutView: "results",
    ContinuationView: "results",
    SampleView: "results",
    SurpriseView: "results",
    AttentionView: "results",
    OverlayView: "runs",
    SpreadView: "sweeps",
    FoldView: "folds",
    RecordView: "experiments",
    View: "more",
}
IN_TABLES = ScoresView, PerClassView, TargetScoresView  # every report has their numbers already
# These can be read at half a page's width. Any other gets all of it.
COMPACT = Curves, PredictedView, ClassView, RankingView, ImportanceView, OverlayView
LOW, HIGH = 270, 340


class Offer(NamedTuple):
    kind: type[View]
    title: str
    section: Section
    is_usual: bool

    @property
    def key(self) -> str:
        """Under which a project keeps the tick."""
        return self.kind.title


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
        FoldView: not work.runs.cross_validations,
    }
    titles: dict[type, str] = {
        OverlayView: "Curves of the runs",
        SpreadView: "Sweep: mean and spread",
    }
    unusual = [*IN_TABLES, RebuiltView]
    unusual += [] if work.project.policy.has_threshold else [ThresholdView]
    # Each moved picture would have to go through the pretrained network, which is slow.
    unusual += [ShiftView, RotationView] if work.project.graph.has_pretrained else [GradCamView]
    found: dict[type[View], Offer] = {}
    for base, section in SECTIONS.items():
        for kind in sorted(_kinds_of(base), key=_order):
            title, is_usual = titles.get(kind) or kind.heading(work), section != "more"
            found.setdefault(kind, Offer(kind, title, section, is_usual and kind not in unusual))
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
    if shown is None and issubclass(offer.kind, TargetPredictedView):
        return [{"wanted_target": name} for name in document.work.task.output_names(0)]
    return shown.versions() if shown else [options]


def _size_of(view: View) -> QSize:
    if isinstance(view, COMPACT) and view.height_on_paper(LOW) == LOW:
        return QSize(HALF_WIDTH, LOW)
    return QSize(WHOLE_WIDTH, view.height_on_paper(LOW if isinstance(view, RecordView) else HIGH))


def _results_of(view: View, work: Work) -> list[Text | Table]:
    if isinstance(view, SpreadView) and view.sweep:
        return sweep_results(view.sweep, work)
    if isinstance(view, FoldView) and view.result:
        return fold_results(view.result, view.is_current, work)
    return []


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
                view.show()
                wait_for(view)
                size = _size_of(view)
                try:
                    drawing, _, about = printed(view, is_vector, size)
                    said = " · ".join(each for each in about if each != purpose(work))
                    figures[offer.section].append(
                        Figure(drawing, size.width(), offer.title, said, _results_of(view, work))
                    )
                except LabError:
                    empty.append(offer.title)
                view.hide()
    return figures, [*dict.fromkeys(empty)]
