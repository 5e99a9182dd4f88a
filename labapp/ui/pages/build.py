"""Build & train: the canvas above, four live views below."""

from labapp.ui.canvas.inspector import Inspector
from labapp.ui.canvas.palette import Palette
from labapp.ui.canvas.panel import CanvasPanel
from labapp.ui.kinds import OWN_VIEWS
from labapp.ui.pages.base import Page
from labapp.ui.state.document import Document
from labapp.ui.views.attention import AttentionView
from labapp.ui.views.base import View
from labapp.ui.views.code_map import CodeMapView
from labapp.ui.views.curves import LossView, ScoreView
from labapp.ui.views.decoder import DecoderView
from labapp.ui.views.embedding_map import EmbeddingMapView
from labapp.ui.views.health import ActivationView, GradientView
from labapp.ui.views.outputs import AllOutputsView, ExampleBarsView
from labapp.ui.views.pane import Pane, let_panes_fill
from labapp.ui.views.reconstructions import ReconstructionsView
from labapp.ui.views.scatter import HiddenView, PredictedView
from labapp.ui.views.surface import SurfaceView
from labapp.ui.views.weights import HeatMapView, WeightHistogramView
from labapp.ui.widgets.parts import column
from labapp.ui.widgets.room import Place, Room, reveal

# A pane starts with the first of its list that suits the data, or else with the embedding map.
# It offers all of them.
PANES: list[list[type[View]]] = [
    [LossView, ScoreView, GradientView, *OWN_VIEWS.training, SurfaceView],
    [
        AttentionView,
        ReconstructionsView,
        *OWN_VIEWS.weights,
        EmbeddingMapView,
        HeatMapView,
        WeightHistogramView,
        ActivationView,
    ],
    [DecoderView, *OWN_VIEWS.outputs, AllOutputsView, ExampleBarsView, PredictedView],
    [CodeMapView, *OWN_VIEWS.data, HiddenView],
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
        self.panes = [Pane(document, [*kinds, EmbeddingMapView], PANES) for kinds in PANES]
        self.palette_panel.layers.picked.connect(self.canvas.commands.insert)
        self.canvas.card_clicked.connect(self.inspector.show_layer)
        self.canvas.card_clicked.connect(lambda: self._show_inside(document.layer_id))
        self.canvas.card_opened.connect(self._open_card)
        self.inspector.layer.unpacking.connect(self.canvas.commands.unpack)
        document.edited.connect(self._order_the_palette)
        self._order_the_palette()
        above = Room(
            Place(self.palette_panel, 150, "Layers", folds=2, grows=False, aside=True),
            Place(self.canvas_panel, 900, least=500),
            Place(self.inspector, 272, "Settings", grows=False, aside=True),
        )
        order = (1, 4, 3, 2)  # in which they fold, from the highest
        places = (
            Place(pane, 330, least=290, folds=n) for pane, n in zip(self.panes, order, strict=True)
        )
        below = Room(*places, tabs=True)
        rows = Place(above, 352, least=200), Place(below, 270, least=200)
        self.setLayout(column(Room(*rows, vertical=True)))
        let_panes_fill(self)

    def _show_inside(self, id: str | None) -> Pane | None:
        """The pane that now shows what is inside this card, if it is a card that opens."""
        layer = self.document.project.graph.layers.get(id or "")
        for pane, kinds in zip(self.panes, PANES, strict=True):
            for kind in kinds:
                if kind.opens is type(layer) and kind.suits(self.document.work):
                    pane.choose(kind)
                    reveal(pane)
                    return pane
        return None

    def _open_card(self, id: str) -> None:
        if (pane := self._show_inside(id)) and not pane.is_enlarged:
            pane.toggle_size()

    def _order_the_palette(self) -> None:
        """Few layers fit without scrolling, so the groups that the data needs come first."""
        goal = self.document.work.task.goal
        first = ["Sequences", "Attention"] if goal.input_shape.is_sequence else []
        if (steps := goal.input_shape.steps).is_fixed:
            self.palette_panel.lead_with(["Basics", "Sequences"], steps)
        else:
            self.palette_panel.lead_with(first[::-1] if goal.predicts_next else first)
