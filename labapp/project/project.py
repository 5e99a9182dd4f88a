"""Everything that the student has chosen. The weights that training changes are in a checkpoint."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field

from labapp.data.choice import DataChoice
from labapp.data.dataset import Dataset, Source
from labapp.data.kinds import AnyChoice, fit_dataset
from labapp.data.reuse import scored_on_unseen
from labapp.engine.graph import Graph
from labapp.engine.settings import Control, Settings
from labapp.project.borrowed import Borrowed
from labapp.project.layout import Positions, placed, tidy
from labapp.tasks.base import USUAL_THRESHOLD, Policy, ThresholdSource
from labapp.training.settings import TrainingSettings


class Project(Settings):
    if TYPE_CHECKING:
        data: DataChoice
    else:  # a file must name a kind that exists
        data: AnyChoice
    graph: Graph
    positions: Positions = Field(default_factory=dict)  # empty for automatic layout
    training: TrainingSettings
    suggested: dict[str, Any] | None = None  # the training settings that a template gave
    seed: Annotated[int, Control(suggestions=(0, 1, 2, 3, 4), advanced=True)] = Field(
        default=0, ge=0, lt=2**32, description="The same seed always gives the same run."
    )
    # Decided when the data is fitted, and saved, so that recorded scores keep their meaning.
    balances_score: bool = False
    threshold: float = Field(default=USUAL_THRESHOLD, ge=0, le=1)  # fresh weights drop it
    threshold_source: ThresholdSource = "held_out"
    borrowed: Borrowed | None = None  # starting weights from another project

    def changed(self, **changes: Any) -> Self:
        if self.borrowed and "graph" in changes:
            changes.setdefault("borrowed", self.borrowed.kept_in(changes["graph"]))
        return super().changed(**changes)

    @property
    def policy(self) -> Policy:
        balances_loss = self.training.balances_loss
        return Policy(self.balances_score, balances_loss, self.threshold, self.threshold_source)

    def without_threshold(self) -> "Project":
        return self.changed(threshold=USUAL_THRESHOLD, threshold_source="held_out")

    def dataset_from(self, source: Source) -> Dataset:
        dataset = fit_dataset(source, self.data, self.seed, self.training.needs_validation)
        return scored_on_unseen(dataset, self.borrowed.seen) if self.borrowed else dataset

    def card_positions(self) -> Positions:
        return placed(self.graph, self.positions) if self.positions else tidy(self.graph)

    def with_graph(self, graph: Graph, **moved: tuple[float, float]) -> "Project":
        """Cards that lie where the student put them make room for any new ones."""
        if not self.positions and not moved:
            return self.changed(graph=graph)
        return self.changed(graph=graph, positions=placed(graph, self.card_positions() | moved))
