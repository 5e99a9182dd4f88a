"""Finds a setting by the name that the window gives it: "learning rate", "Dense 1 units"."""

import re
from collections import Counter

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Control
from labapp.errors import LabError
from labapp.project.settings import Setting, settings_of
from labapp.project.work import Work
from labapp.teaching.heads import Head, heads_of
from labapp.words import plain

TABLE_SETTINGS = ("features", "target")  # the Data page sets these without a form
WITHOUT_FORM = (*TABLE_SETTINGS, "task")


class Absent(LabError):
    """The words make sense, but this project has no such thing, such as a third Dense layer."""


def as_number(text: str) -> float:
    number: float | str = Control().parse(text, int)  # as for whole numbers, commas group thousands
    if isinstance(number, str):
        raise LabError(f"“{text}” is not a number.")
    return number


def layer_named(work: Work, words: str) -> tuple[str, str] | None:
    """The id of the layer that these words start with, and the rest of the words."""
    for kind in sorted(LAYER_KINDS, key=lambda kind: -len(kind.title)):
        if match := re.fullmatch(
            rf"(last )?{re.escape(plain(kind.title))}(?: (\d+))?(?: (.*))?", plain(words)
        ):
            ids = [id for id in work.analysis.cards if type(work.project.graph.layers[id]) is kind]
            number = len(ids) if match[1] else int(match[2] or 1)
            if not 1 <= number <= len(ids):
                name = f"{kind.title} {number}" if number > 1 else kind.title
                raise Absent(f"There is no {name}.")
            return ids[number - 1], match[3] or ""
    return None


def column_named(work: Work, words: str) -> tuple[TableDataset, str]:
    """The table, and the column's name as the table spells it."""
    if isinstance(dataset := work.dataset, TableDataset):
        for column in dataset.choice.columns(dataset.table):
            if plain(column.name) == plain(words):
                return dataset, column.name
    raise Absent(f"There is no column “{words}”.")


def head_numbered(work: Work, number: int) -> Head:
    """Attention heads count from 1, through the whole network."""
    heads = heads_of(work.plan) if work.plan else []
    if not 1 <= number <= len(heads):
        raise Absent(f"There is no attention head {number}.")
    return heads[number - 1]


def find_setting(work: Work, words: str) -> Setting | None:
    if setting := _named(work, "", plain(words)):
        return setting
    found = layer_named(work, words)
    return _named(work, *found) if found else None


def _named(work: Work, layer_id: str, words: str) -> Setting | None:
    for setting in settings_of(work.project, {layer_id: ""} if layer_id else {}):
        if setting.layer_id == layer_id and words in (plain(setting.name), plain(setting.title)):
            is_of_table = isinstance(setting.owner, TableChoice) and setting.name in TABLE_SETTINGS
            if setting.control or is_of_table or setting.name == "task":
                return setting
    return None


def layer_names(work: Work) -> dict[str, str]:
    """Each card's name by its id, in the form that `layer_named` reads."""
    titles = {id: work.project.graph.layers[id].title for id in work.analysis.cards}
    counts, seen, names = Counter(titles.values()), Counter[str](), {}
    for id, title in titles.items():
        seen[title] += 1
        is_numbered = counts[title] > 1 or id not in (INPUT, OUTPUT)
        names[id] = f"{title} {seen[title]}" if is_numbered else title
    return names


def named_settings(work: Work) -> dict[str, Setting]:
    """Every setting that a lesson can name, by the words for it."""
    found: dict[str, Setting] = {}
    for setting in settings_of(work.project, layer_names(work)):
        if setting.control or setting.name in WITHOUT_FORM:
            title = setting.owner.title_of(setting.name)
            title = (
                title
                if title[:2].isupper() or title[1:2].isdigit()
                else title[0].lower() + title[1:]
            )
            found.setdefault(f"{setting.layer_name} {title}".strip(), setting)
    return found
