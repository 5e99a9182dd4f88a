"""The edits that the coach offers. None of them uses the held-out rows."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from labapp.engine.optimizers import OptimizerName
from labapp.project.project import Project
from labapp.training.settings import TrainingSettings

Edit = Callable[[Project], Project]
USUAL_RATES: dict[OptimizerName, float] = {
    "sgd": 0.1,
    "momentum": 0.01,
    "rmsprop": 0.003,
    "adam": 0.01,
    "adamw": 0.01,
}


def calmer_rate(settings: TrainingSettings) -> float:
    return float(f"{min(settings.learning_rate / 10, USUAL_RATES[settings.optimizer]):.1g}")


def is_hasty(settings: TrainingSettings) -> bool:
    return settings.learning_rate >= 5 * USUAL_RATES[settings.optimizer]


def training(**changes: Any) -> Edit:
    return lambda project: project.changed(training=project.training.changed(**changes))


def data(**changes: Any) -> Edit:
    return lambda project: project.changed(data=project.data.changed(**changes))


def layers(ids: Iterable[str], **changes: Any) -> Edit:
    chosen = tuple(ids)

    def edit(project: Project) -> Project:
        graph = project.graph
        for id in chosen:
            graph = graph.with_layer(id, graph.layers[id].changed(**changes))
        return project.with_graph(graph)

    return edit


def together(*edits: Edit) -> Edit:
    return lambda project: reduce(lambda edited, edit: edit(edited), edits, project)
