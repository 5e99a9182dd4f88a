"""Build & train: the canvas above, four live views below."""

from labapp.ui.canvas.inspector import Inspector
from labapp.ui.canvas.palette import Palette
from labapp.ui.canvas.panel import CanvasPanel
from labapp.ui.kinds import OWN_VIEWS
from labapp.ui.pages.base import Page
from labapp.ui.state.document import Document
from labapp.ui.views.base import View
from labapp.ui.views.curves import LossView, ScoreView
from labapp.ui.views.health import ActivationView, GradientView
from labapp.ui.views.outputs import AllOutputsView, ExampleBarsView
from labapp.ui.views.pane import Pane, let_panes_fill
from labapp.ui.views.scatter import HiddenView, PredictedView
from labapp.ui.views.surface import SurfaceView
from labapp.ui.views.weights import HeatMapView, WeightHistogramView
from labapp.ui.widgets.parts import aside, column, splitter

# A pane starts with the first of its list that suits the data, and offers all of them.
PANES: list[list[type[View]]] = [
    [LossView, ScoreView, GradientView, *OWN_VIEWS.training, SurfaceView],
    [*OWN_VIEWS.weights, HeatMapView, WeightHistogramView, ActivationView],
    [*OWN_VIEWS.outputs, AllOutputsView, ExampleBarsView, PredictedView],
    [*OWN_VIEWS.data, HiddenView],
]
VIEWS = [kind for kinds in PANES for kind in kinds]


class BuildPage(Page):
    title = "Build & train"
    topic = "build-and-train"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.palette_panel = Palette()
        self.canvas_panel = CanvasPanel(document)
        self.canvas = self.canvas_panel.canvas
        self.inspector = Inspector(document)
        self.panes = [Pane(document, kinds, PANES) for kinds in PANES]
        self.palette_panel.layers.picked.connect(self.canvas.commands.insert)
        above = splitter(
            (self.palette_panel, 158), (self.canvas_panel, 900), (self.inspector, 272), grow=1
        )
        below = splitter(*((pane, 330) for pane in self.panes))
        self.setLayout(column(splitter((above, 352), (below, 270), vertical=True)))
        let_panes_fill(self)
        aside(self.palette_panel, self.inspector, *self.panes[1:3])
