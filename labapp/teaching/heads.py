"""A network's attention heads: where each one looks, and what is lost without it."""

from typing import NamedTuple

from labapp.engine.arrays import Array, NetworkWeights
from labapp.engine.layers.attention import Attending
from labapp.engine.network import Network
from labapp.engine.plan import Plan
from labapp.project.kept_settings import chosen_settings, with_suggested
from labapp.project.project import Project
from labapp.project.templates import TEMPLATES, sentence_settings
from labapp.project.work import Work
from labapp.tasks.scoring import evaluate


class Head(NamedTuple):
    layer_id: str  # in the plan
    card: str  # the card that has its settings
    number: int  # from 0
    is_causal: bool
    is_off: bool

    def attention(self, trace: NetworkWeights) -> Array:
        """(T, T): a row for each query, a column for each key."""
        return trace[self.layer_id]["attention"][0, self.number]


def attends(work: Work) -> bool:
    return any(isinstance(work.project.graph.layers[id], Attending) for id in work.analysis.used)


def heads_of(plan: Plan) -> list[Head]:
    return [
        Head(stage.id, stage.card, number, layer.causal, number in layer.off)
        for stage in plan
        if isinstance(layer := stage.layer, Attending)
        for number in range(layer.heads)
    ]


def toggled(project: Project, head: Head) -> Project:
    """With this head switched off, or on again."""
    layer = project.graph.layers[head.card]
    assert isinstance(layer, Attending)
    off = sorted({*layer.heads_off} ^ {head.number})
    return project.with_graph(project.graph.with_layer(head.card, layer.changed(off=off)))


def with_settings_for_attention(work: Work, project: Project) -> Project:
    """The first attention card brings settings that suit it, if the template's rate is too high."""
    before, after = (
        any(isinstance(layer, Attending) for layer in each.graph.layers.values())
        for each in (work.project, project)
    )
    if before or not after or not work.dataset.input_shape.is_sequence:
        return project
    template, dataset = TEMPLATES["transformer"], work.dataset
    suited = sentence_settings(dataset) if template.refusal(dataset) else template.build(dataset)[1]
    is_too_high = project.training.learning_rate > suited.learning_rate
    if not is_too_high or "learning_rate" in chosen_settings(project):
        return project
    suited = suited.changed(class_weights=project.training.class_weights)
    return with_suggested(project, suited, "chosen")


def with_every_head(work: Work) -> Network:
    """The same weights, with no head switched off."""
    project = work.project
    for head in heads_of(work.analysis.plan()):
        project = toggled(project, head) if head.is_off else project
    return Work(project, work.dataset, work.checkpoint).network()


def scores_before_and_after(work: Work) -> tuple[float, float]:
    """On all the held-out rows: with every head, and without those that are off."""
    rows = work.dataset.split.held_out
    before, after = (evaluate(n, work.task, rows) for n in (with_every_head(work), work.network()))
    return before.score, after.score
