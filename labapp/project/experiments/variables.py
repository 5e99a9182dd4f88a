"""The settings that a sweep can vary, and the lists of values that a student types for them."""

import re
from typing import Any, Literal

from labapp.design.analysis import Analysis
from labapp.engine.graph import OUTPUT
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.project.project import Project
from labapp.project.settings import Setting, settings_of
from labapp.words import typed_number

Value = bool | int | float | str | None
MOST_VALUES, SUGGESTED = 12, 5
PARTS: dict[tuple[str, ...], Any] = {("training",): "training", ("data", "split"): "split"}
OF_THE_DATA = ("context", "window", "as_changes", "horizon", "noise")
CHANGE_THE_QUESTION = ("horizon", "noise")  # the smallest value is simply the easiest


class Variable(Settings):
    """Names a setting in a way that a saved sweep can keep."""

    part: Literal["training", "layer", "split", "data"]
    name: str
    title: str
    layer_id: str = ""

    @property
    def moves_the_split(self) -> bool:
        return self.part == "split" and self.name != "training_rows"

    @property
    def changes_the_question(self) -> bool:
        return self.part == "data" and self.name in CHANGE_THE_QUESTION

    @property
    def changes_the_loss(self) -> bool:
        """If so, the losses of its values cannot be compared."""
        return self.layer_id == OUTPUT or self.name in ("class_weights", "as_changes")

    def setting(self, project: Project) -> Setting:
        layers = {self.layer_id: ""} if self.layer_id in project.graph.layers else {}
        for each in settings_of(project, layers):
            if (each.name, _part(each)) == (self.name, self.part) and each.control:
                return each
        raise LabError(f"The network no longer has the setting “{self.title}”.")

    def text(self, project: Project, value: Value) -> str:
        return self.setting(project).owner.text_of(self.name, value)

    def applied(self, project: Project, value: Value) -> Project:
        return self.setting(project).changed_in(project, value)

    def suggested(self, project: Project, training_rows: int) -> list[Value]:
        """Every named choice, or a few numbers on both sides of the present one."""
        setting = self.setting(project)
        control = setting.owner.control_of(self.name)
        now, numbers, labels = setting.value, control.suggestions, control.labels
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
        owner = self.setting(project).owner
        labels, kind = owner.control_of(self.name).labels, owner.kind_of(self.name)
        named = {str(value).casefold(): value for value in labels if isinstance(value, str)}
        named |= {label.casefold(): value for value, label in labels.items()}
        names = "".join(rf"{re.escape(n)}(?![^\s;,])|" for n in sorted(named, key=len)[::-1])
        words = re.findall(names + r"[^\s;,]+(?:,[\d.][^\s;,]*)*", text.casefold())
        values: list[Value] = []
        for word in words:
            if word in named:
                values.append(named[word])
            elif kind in (int, float):
                values += _numbers(word, kind is int, len(words) == 1)
            else:
                raise LabError(f"“{word[:40]}” is not one of: {'; '.join(labels.values())}.")
        checked = tuple(dict.fromkeys(self.setting(self.applied(project, v)).value for v in values))
        if not 2 <= len(checked) <= MOST_VALUES:
            raise LabError(f"Give 2 to {MOST_VALUES} different values, with spaces between them.")
        return checked


def _numbers(word: str, whole: bool, is_alone: bool) -> list[float | str]:
    pieces = word.split(",")
    has_padding = any(re.match(r"0\d", piece) for piece in pieces)
    if whole and re.fullmatch(r"\d{1,3}(,\d{3})+", word) and (has_padding or not is_alone):
        pieces = ["".join(pieces)]  # thousands
    elif len(pieces) == 2 and "." not in word and not (whole and is_alone):
        pieces = [".".join(pieces)]
    elif len(pieces) > 1 and (has_padding or pieces.count("0") > 1):
        raise LabError(f"The commas in “{word[:40]}” are unclear. Put spaces between the values.")
    numbers = [typed_number(piece) for piece in pieces]
    if any(isinstance(each, str) for each in numbers):
        raise LabError(f"“{word[:40]}” is not a number.")
    return numbers


def _part(setting: Setting) -> Any:
    if setting.path == ("data",) and setting.name in OF_THE_DATA:
        return "data"
    return "layer" if setting.layer_id else PARTS.get(setting.path)


def variables(project: Project, analysis: Analysis) -> list[Variable]:
    """Every declared setting, with those that students try first at the top."""
    found = []
    for each in settings_of(project, {id: analysis.names[id] for id in analysis.used}):
        if each.control and each.suits_task_of(project) and (part := _part(each)):
            variable = Variable(part=part, name=each.name, title=each.title, layer_id=each.layer_id)
            is_rare = (
                each.control.advanced and each.name != "optimizer"
            ) or variable.moves_the_split
            found.append(((is_rare, part != "training"), variable))
    return [variable for _, variable in sorted(found, key=lambda each: each[0])]
