"""Tables, and examples that are typed by hand, which are a table with no rows."""

from dataclasses import replace

from labapp.ui.kinds.base import Kind, Views
from labapp.ui.kinds.tables.bench import TableBench
from labapp.ui.kinds.tables.by_hand import ByHandWorkspace
from labapp.ui.kinds.tables.by_unit import FunctionsView, UnitMapsView
from labapp.ui.kinds.tables.cards import CARDS, input_summary
from labapp.ui.kinds.tables.decision_map import DecisionMapView, FitView
from labapp.ui.kinds.tables.editor import RowEditor
from labapp.ui.kinds.tables.neurons import NeuronView
from labapp.ui.kinds.tables.tile import draw_typed, points_tile
from labapp.ui.kinds.tables.workspace import TableWorkspace

TABLES = Kind(
    workspace=TableWorkspace,
    bench=TableBench,
    editor=RowEditor,
    views=Views(
        weights=[NeuronView],
        data=[DecisionMapView, FitView, FunctionsView, UnitMapsView],
        inside=[FunctionsView, UnitMapsView, DecisionMapView, FitView],
    ),
    input_summary=input_summary,
    cards=CARDS,
    tile=points_tile,
)
BY_HAND = replace(TABLES, workspace=ByHandWorkspace, tile=lambda _: draw_typed)
