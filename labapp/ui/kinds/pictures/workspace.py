"""The part of the Data page that shows pictures."""

from functools import partial

from labapp.data.kinds import findings
from labapp.data.pictures.choice import PictureChoice
from labapp.data.pictures.dataset import PictureDataset
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.kinds.base import Workspace
from labapp.ui.kinds.pictures.augmenting import AugmentationPanel
from labapp.ui.kinds.pictures.grid import PicturesPanel
from labapp.ui.kinds.pictures.pixels import PixelsPanel
from labapp.ui.pages.data.findings import ReportPanel
from labapp.ui.pages.data.split import SplitSection
from labapp.ui.state.document import Document
from labapp.ui.widgets.form import Form
from labapp.ui.widgets.parts import STRETCH, Panel, aside, column, label, rule, scrolling, splitter


class PictureWorkspace(Workspace):
    dataset: PictureDataset

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__(document, files)
        self.pictures, self.pixels = PicturesPanel(document), PixelsPanel()
        self.augmentation, self.report = AugmentationPanel(document), ReportPanel(document)
        self.form, self.stored = Form(PictureChoice(), ["size", "colour"]), label(style="muted")
        self.form.edited.connect(
            lambda choice, title: document.edit_data(f"Change {title}", choice)
        )
        self.split = SplitSection(document)
        sizing = column(label("Pictures", "heading"), self.stored, self.form, gap=5)
        choices = Panel().hold(
            column(scrolling(column(sizing, rule(), self.split, STRETCH), 12, 9)), 1, 1
        )
        choices.setMinimumWidth(264)
        below = splitter((self.pixels, 410), (self.augmentation, 395))
        middle = splitter((self.pictures, 430), (below, 192), vertical=True)
        right = splitter((choices, 340), (self.report, 282), vertical=True)
        self.setLayout(column(splitter((middle, 814), (right, 272), grow=0)))
        aside(right)
        self._dataset: object = None
        self._example: object = None

    def sync(self) -> None:
        dataset, example = self.dataset, self.document.example
        # Even a refused edit leaves a control showing the wrong thing.
        self.form.show_settings(dataset.choice)
        self.augmentation.form.show_settings(dataset.choice.augmentation)
        self.split.show_split(dataset.choice.split, dataset.split, [])
        if dataset is not self._dataset:
            self._dataset, self._example = dataset, None
            _, height, width, channels = dataset.source.pixels.shape
            self.stored.setText(
                f"Stored as {height}×{width}, {'grey' if channels == 1 else 'colour'}"
            )
            self.pictures.show_data(dataset)
            self.report.ask(partial(findings, dataset))
        if example is not self._example:
            self._example = example
            self.pixels.show_example(dataset, example)
            self.augmentation.show_example(dataset, example)
            self.pictures.grid.viewport().update()
