"""Pictures."""

from dataclasses import replace

from PySide6.QtGui import QImage

from labapp.data.samples import Sample
from labapp.shipped import shipped
from labapp.ui.kinds.base import Kind, Tile, Views
from labapp.ui.kinds.pictures.bench import PictureBench
from labapp.ui.kinds.pictures.cards import CARDS, input_summary
from labapp.ui.kinds.pictures.collect.workspace import CollectWorkspace, draw_collecting
from labapp.ui.kinds.pictures.feature_maps import FeatureMapsView
from labapp.ui.kinds.pictures.filters import FiltersView
from labapp.ui.kinds.pictures.heat_map import GradCamView
from labapp.ui.kinds.pictures.pad import Pad
from labapp.ui.kinds.pictures.pretrained import PretrainedView
from labapp.ui.kinds.pictures.workspace import PictureWorkspace
from labapp.ui.views.outputs import ExampleBarsView
from labapp.ui.views.reconstructions import RebuiltView


def _shipped_tile(sample: Sample) -> Tile:
    """The samples are too large to load just for this."""
    image = QImage(shipped("resources", "thumbnails", f"{sample.name}.png"))
    return lambda painter, rect: painter.drawImage(rect, image)


PICTURES = Kind(
    workspace=PictureWorkspace,
    bench=PictureBench,
    editor=Pad,
    views=Views(
        weights=[FiltersView, GradCamView],
        data=[PretrainedView, FeatureMapsView],
        inside=[ExampleBarsView, RebuiltView, PretrainedView, FeatureMapsView],
    ),
    input_summary=input_summary,
    cards=CARDS,
    tile=_shipped_tile,
)
COLLECTED = replace(PICTURES, workspace=CollectWorkspace, tile=lambda _: draw_collecting)
