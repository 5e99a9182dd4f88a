"""The settings that a sweep can vary, and the lists of values that a student types for them."""

import re
from typing import Any, Literal, get_args

import numpy as np

from labapp.design.analysis import Analysis
from labapp.engine.settings import Control, Settings
from labapp.errors import LabError
from labapp.project.project import Project

Value = bool | int | float | str | None
MOST_VALUES, SUGGESTED = 12, 5
SWITCH = {False: "Off", True: "On"}


def value_text(settings: Settings, name: str, value: Any) -> str:
    """As the setting's form would show it."""
    if isinstance(value, bool):
        return SWITCH[value]
    if isinstance(value, tuple | dict):
        return ", ".join(map(str, value.items() if isinstance(value, dict) else value)) or "None"
    if isinstance(value, float) and not value:
        value = 0
    labels = settings.controls().get(name, Control()).labels
    is_plain = isinstance(value, float) and 1e-9 < abs(value) < 1e9  # 0.00003, and not 3e-05
    return labels.get(
        value, np.format_float_positional(value, trim="-") if is_plain else str(value)
    )


class Variable(Settings):
    part: Literal["training", "layer", "split"]
    name: str
    title: str
    layer_id: str = ""

    @property
    def moves_the_split(self) -> bool:
        return self.part == "split" and self.name != "training_rows"

    def owner(self, project: Project) -> Settings:
        if self.part != "layer":
            return project.training if self.part == "training" else project.data.split
        layer = project.graph.layers.get(self.layer_id)
        if layer is None or self.name not in layer.controls():
            raise LabError(f"The network no longer has the setting “{self.title}”.")
        return layer

    def value_in(self, project: Project) -> Value:
        return getattr(self.owner(project), self.name)

    def text(self, project: Project, value: Value) -> str:
        return value_text(self.owner(project), self.name, value)

    def applied(self, project: Project, value: Value | str) -> Project:
        changed: Any = self.owner(project).changed(**{self.name: value})
        if self.part == "layer":
            return project.with_graph(project.graph.with_layer(self.layer_id, changed))
        if self.part == "split":
            return project.changed(data=project.data.changed(split=changed))
        return project.changed(training=changed)

    def _types(self, project: Project) -> tuple[Any, ...]:
        declared = type(self.owner(project)).model_fields[self.name].annotation
        return declared, *get_args(declared)

    def _labels(self, project: Project) -> dict[Any, str]:
        control = self.owner(project).controls()[self.name]
        return dict(SWITCH if bool in self._types(project) else control.labels)

    def suggested(self, project: Project, training_rows: int) -> list[Value]:
        """Every named choice, or a few numbers on both sides of the present one."""
        numbers = self.owner(project).controls()[self.name].suggestions
        now, labels = self.value_in(project), self._labels(project)
        if not numbers:
            return list(labels)[:MOST_VALUES]
        if self.name == "training_rows":
            shares = {max(2, training_rows // part) for part in (32, 16, 8, 3)}
            return [*sorted(shares), None]
        if self.name == "learning_rate" and isinstance(now, float):
            return [float(f"{now * factor:.3g}") for factor in (0.01, 0.1, 1, 10, 100)]
        if not isinstance(now, int | float):
            return [*numbers[: SUGGESTED - 1], now]
        known = sorted({*numbers, now, *(each for each in labels if each is not None)})
        first = max(0, min(known.index(now) - SUGGESTED // 2, len(known) - SUGGESTED))
        return [*known[first : first + SUGGESTED]]

    def parse(self, project: Project, text: str) -> tuple[Value, ...]:
        """Spaces, semicolons and commas separate values, but a comma may be a decimal one."""
        labels, types = self._labels(project), self._types(project)
        named = {str(value).casefold(): value for value in labels if isinstance(value, str)}
        named |= {label.casefold(): value for value, label in labels.items()}
        names = "".join(rf"{re.escape(n)}(?![^\s;,])|" for n in sorted(named, key=len)[::-1])
        words = re.findall(names + r"[^\s;,]+(?:,[\d.][^\s;,]*)*", text.casefold())
        values: list[Value] = []
        for word in words:
            if word in named:
                values.append(named[word])
            elif int in types or float in types:
                values += _numbers(word.replace("−", "-"), int in types, len(words) == 1)
            else:
                raise LabError(f"“{word[:40]}” is not one of: {'; '.join(labels.values())}.")
        checked = tuple(dict.fromkeys(self.value_in(self.applied(project, v)) for v in values))
        if not 2 <= len(checked) <= MOST_VALUES:
            raise LabError(f"Give 2 to {MOST_VALUES} different values, with spaces between them.")
        return checked


def _numbers(word: str, whole: bool, is_alone: bool) -> list[float]:
    pieces = word.split(",")
    has_padding = any(re.match(r"0\d", piece) for piece in pieces)
    if whole and re.fullmatch(r"\d{1,3}(,\d{3})+", word) and (has_padding or not is_alone):
        pieces = ["".join(pieces)]  # thousands
    elif len(pieces) == 2 and "." not in word and not (whole and is_alone):
        pieces = [".".join(pieces)]
    elif len(pieces) > 1 and (has_padding or pieces.count("0") > 1):
        raise LabError(f"The commas in “{word[:40]}” are unclear. Put spaces between the values.")
    try:
        return [float(piece) for piece in pieces]
    except ValueError:
        raise LabError(f"“{word[:40]}” is not a number.") from None


def variables(project: Project, analysis: Analysis) -> list[Variable]:
    """Every declared setting, with those that students try first at the top."""
    found: list[tuple[bool, Variable]] = []

    def add(part: Any, owner: Settings, prefix: str = "", layer_id: str = "") -> None:
        for name, control in owner.controls().items():
            title = owner.title_of(name)
            title = f"{prefix}: {title[0].lower()}{title[1:]}" if prefix else title
            variable = Variable(part=part, name=name, title=title, layer_id=layer_id)
            is_rare = (control.advanced and name != "optimizer") or variable.moves_the_split
            found.append((is_rare, variable))

    add("training", project.training)
    for id in analysis.used:
        add("layer", project.graph.layers[id], analysis.names[id], id)
    add("split", project.data.split)
    return [variable for _, variable in sorted(found, key=lambda each: each[0])]
