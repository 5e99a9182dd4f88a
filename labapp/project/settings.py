"""Every setting of a project, in one list that lessons, sweeps and the table of runs all use."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from labapp.engine.settings import Control, Settings
from labapp.project.project import Project

NOT_FOR_SERIES = ("method", "seed", "copies_together", "scaling")  # it is split in time order
# The lab notes these for itself; nobody chooses them.
RECORDS = ("collecting", "kept_split", "corrections")


class Setting(NamedTuple):
    owner: Settings
    name: str
    path: tuple[str, ...] = ()  # the attributes that lead from the project to the owner
    layer_id: str = ""  # in place of a path, if the owner is a layer
    layer_name: str = ""

    @property
    def value(self) -> Any:
        return getattr(self.owner, self.name)

    @property
    def text(self) -> str:
        return self.owner.text_of(self.name, self.value)

    @property
    def title(self) -> str:
        """Such as "Learning rate" or "Dense 1: units"."""
        title = self.owner.title_of(self.name)
        return f"{self.layer_name}: {title[0].lower()}{title[1:]}" if self.layer_name else title

    @property
    def control(self) -> Control | None:
        return self.owner.controls().get(self.name)

    def suits_task_of(self, project: Project) -> bool:
        """Whether it has any effect. Noise is only for reconstruction, for example."""
        if project.data.kind == "series" and "data" in self.path and self.name in NOT_FOR_SERIES:
            return False
        task = getattr(project.data, "task", "")
        if self.name == "class_weights":
            return task not in ("regression", "reconstruction")
        reconstructs = task == "reconstruction"
        if (self.path, self.name) == (("data",), "noise"):
            return reconstructs
        is_for_answers = "augmentation" in self.path or self.name == "log_target"
        return not (reconstructs and is_for_answers)

    def changed_in(self, project: Project, value: Any) -> Project:
        owner: Any = self.owner.changed(**{self.name: value})
        if self.layer_id:
            return project.with_graph(project.graph.with_layer(self.layer_id, owner))
        changed: Project = _replaced(project, self.path, owner)
        return changed


def settings_of(project: Project, layer_names: Mapping[str, str]) -> Iterator[Setting]:
    """The settings in this order: the named layers, training, seed, threshold, data."""
    for id, layer_name in layer_names.items():
        layer = project.graph.layers[id]
        yield from (Setting(layer, name, (), id, layer_name) for name, _ in layer)
    yield from _nested(project.training, ("training",))
    yield Setting(project, "seed")
    yield Setting(project, "threshold")
    yield from _nested(project.data, ("data",))


def _nested(owner: Settings, path: tuple[str, ...]) -> Iterator[Setting]:
    for name, value in owner:
        if name in RECORDS:
            continue
        if isinstance(value, Settings):
            yield from _nested(value, (*path, name))
        else:
            yield Setting(owner, name, path)


def _replaced(outer: Settings, path: tuple[str, ...], inner: Settings) -> Any:
    if not path:
        return inner
    return outer.changed(**{path[0]: _replaced(getattr(outer, path[0]), path[1:], inner)})
