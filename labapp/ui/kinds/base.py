"""What the window needs for each kind of data. Pages ask the record, and name no kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from labapp.data.dataset import Example
from labapp.data.samples import Sample
from labapp.engine.layers import Layer
from labapp.ui.canvas.card_parts import Picture
from labapp.ui.files.file_commands import FileCommands
from labapp.ui.pages.test.bench import Bench
from labapp.ui.state.document import Document
from labapp.ui.views.base import Follower, ShowsData, View

Tile = Callable[[QPainter, QRectF], None]


class Workspace(ShowsData, QWidget):
    """The Data page, beside the gallery."""

    def __init__(self, document: Document, files: FileCommands) -> None:
        super().__init__()
        self.document = document

    def sync(self) -> None:
        raise NotImplementedError

    def paste(self) -> bool:
        """Whether it has dealt with the clipboard, which is otherwise opened as new data."""
        return False


class ExampleEditor(Follower):
    """Shows the chosen example. Whatever the student types or draws in it becomes the chosen one."""

    is_short: ClassVar[bool] = False  # whether a few lines are room enough

    def choose_with_answer(self, answered: Example) -> None:
        """`answered` is the chosen example with another true answer."""
        self.document.choose_example(answered)


class Views(NamedTuple):
    """For the four panes of Build & train, and the one of Look inside. The best come first."""

    training: Sequence[type[View]] = ()
    weights: Sequence[type[View]] = ()
    outputs: Sequence[type[View]] = ()
    data: Sequence[type[View]] = ()
    inside: Sequence[type[View]] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind:
    workspace: type[Workspace]
    bench: type[Bench]
    editor: type[ExampleEditor]
    views: Views  # those that only this kind has
    input_summary: Callable[[Any], str]  # of its dataset, for the Input card
    cards: Mapping[type[Layer], Picture]  # the Input's, and any that replace the usual ones
    tile: Callable[[Sample], Tile]  # for the gallery; called in the background, so it may load data
