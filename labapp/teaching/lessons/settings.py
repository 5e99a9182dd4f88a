"""Finds a setting by the name that the window gives it: "learning rate", "Dense 1 units"."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from labapp.data.pictures.choice import PictureChoice
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Settings
from labapp.errors import LabError
from labapp.project.work import Work

SWITCHES = {"on": True, "yes": True, "off": False, "no": False}


class Absent(LabError):
    """The words make sense, but this project has no such thing, such as a third Dense layer."""


class Setting(NamedTuple):
    owner: Settings
    name: str
    put: Callable[[Any], Work]  # takes the changed owner
    layer_id: str | None = None

    @property
    def value(self) -> Any:
        return getattr(self.owner, self.name)

    @property
    def title(self) -> str:
        return self.owner.title_of(self.name)

    @property
    def labels(self) -> dict[Any, str]:
        control = self.owner.controls().get(self.name)
        return dict(control.labels) if control else {}

    @property
    def text(self) -> str:
        value = self.value
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, tuple):
            return ", ".join(map(str, value))
        return self.labels.get(value) or (
            f"{value:.10g}" if isinstance(value, float) else str(value)
        )

    def understood(self, text: str) -> Settings:
        """The owner with this setting as the text has it."""
        named = {plain(label): value for value, label in self.labels.items()}
        value: Any = named.get(plain(text), text)
        if isinstance(self.value, bool):
            value = SWITCHES.get(plain(text), text)
        elif isinstance(self.value, tuple):
            value = tuple(each.strip() for each in text.split(",") if each.strip())
        elif isinstance(value, str) and value.endswith("%"):
            value = as_number(value)
        return self.owner.changed(**{self.name: value})


def plain(text: str) -> str:
    return " ".join(re.sub(r"[-–_]", " ", text).casefold().split())


def as_number(text: str) -> float:
    digits = re.sub(r",(?=\d{3}\b)", "", text.strip()).replace("−", "-")
    try:
        return float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
    except ValueError:
        raise LabError(f"“{text}” is not a number.") from None


def layer_named(work: Work, words: str) -> tuple[str, str] | None:
    """The id of the layer that these words start with, and the rest of the words."""
    for kind in sorted(LAYER_KINDS, key=lambda kind: -len(kind.title)):
        if match := re.fullmatch(
            rf"(last )?{re.escape(plain(kind.title))}(?: (\d+))?(?: (.*))?", plain(words)
        ):
            ids = [id for id in work.analysis.names if type(work.project.graph.layers[id]) is kind]
            number = len(ids) if match[1] else int(match[2] or 1)
            if not 1 <= number <= len(ids):
                raise Absent(
                    f"There is no {kind.title} {number}."
                    if number > 1
                    else f"There is no {kind.title}."
                )
            return ids[number - 1], match[3] or ""
    return None


def find_setting(work: Work, words: str) -> Setting | None:
    project = work.project
    for setting in _general_settings(work):
        if plain(words) in (plain(setting.title), plain(setting.name)):
            return setting
    if found := layer_named(work, words):
        id, rest = found
        layer = project.graph.layers[id]
        for name in layer.controls():
            if rest in (plain(name), plain(layer.title_of(name))):
                return Setting(
                    layer,
                    name,
                    lambda new: work.edited(project.with_graph(project.graph.with_layer(id, new))),
                    id,
                )
    return None


def _general_settings(work: Work) -> Iterator[Setting]:
    project, data = work.project, work.project.data

    def declared(owner: Settings, put: Callable[[Any], Work], *others: str) -> Iterator[Setting]:
        return (Setting(owner, name, put) for name in (*owner.controls(), *others))

    yield from declared(project, work.edited)
    yield from declared(project.training, lambda new: work.edited(project.changed(training=new)))
    yield from declared(data.split, lambda new: work.with_data(data.changed(split=new)))
    of_tables = ("features", "target", "task") if work.is_tabular else ()
    yield from declared(data, work.with_data, *of_tables)
    if isinstance(data, PictureChoice):
        yield from declared(
            data.augmentation, lambda new: work.with_data(data.changed(augmentation=new))
        )
    if work.is_tabular and (recipe := (choice := work.tabular.choice).recipe):
        yield from declared(
            recipe, lambda new: work.with_table(new.table(), choice.changed(recipe=new))
        )
    if work.is_tabular and (by_hand := work.tabular.choice.by_hand):
        yield from declared(
            by_hand, lambda new: work.with_data(type(work.tabular.choice).of_hand(new))
        )
