"""Finds a setting by the name that the window gives it: "learning rate", "Dense 1 units"."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

from labapp.data.tables.choice import TableChoice
from labapp.data.tables.table import Table
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import LAYER_KINDS
from labapp.engine.settings import Control
from labapp.errors import LabError
from labapp.project.settings import Setting, settings_of
from labapp.project.work import Work
from labapp.teaching.heads import Head, heads_of
from labapp.teaching.lessons.names import did_you_mean, one_of, titles_of
from labapp.words import plain

# The Data page sets these without a form. Each is given with the words for it.
WITHOUT_FORM = {
    "task": "task",
    "target": "target",
    "more_targets": "more targets",
    "features": "features",
    "time": "time",
    "word_column": "word column",
    "tag_column": "tag column",
    "entity": "entities to find",
    "column": "split column",
    "sealed": "final test sealed",
}


class Absent(LabError):
    """The words make sense, but this project has no such thing, such as a third Dense layer."""


def as_number(text: str) -> float:
    number: float | str = Control().parse(text, int)  # as for whole numbers, commas group thousands
    if isinstance(number, str):
        raise LabError(f"“{text}” is not a number.")
    return number


def layer_named(work: Work, words: str) -> tuple[str, str] | None:
    """The id of the layer that these words start with, and the rest of the words."""
    titles = [(plain(title), kind) for kind in LAYER_KINDS for title in titles_of(kind)]
    for title, kind in sorted(titles, key=lambda each: -len(each[0])):
        pattern = rf"(last )?{re.escape(title)}(?: (\d{{1,9}}))?(?:(?: ?: ?| )(.*))?"
        if match := re.fullmatch(pattern, plain(words)):
            ids = [id for id in work.analysis.cards if type(work.project.graph.layers[id]) is kind]
            number = len(ids) if match[1] else int(match[2] or 1)
            if not 1 <= number <= len(ids):
                name = f"{kind.title} {number}" if number > 1 else kind.title
                raise Absent(f"There is no {name}.")
            return ids[number - 1], match[3] or ""
    return None


def table_of(work: Work) -> tuple[Table, TableChoice]:
    source, choice = work.dataset.source, work.project.data
    if not (isinstance(source, Table) and isinstance(choice, TableChoice)):
        raise Absent("This data is not a table, so it has no columns.")
    return source, choice


def column_named(work: Work, words: str) -> str:
    """The column's name as the table spells it."""
    table, choice = table_of(work)
    names = [column.name for column in choice.extended(table).columns]
    alike = [name for name in names if plain(name) == plain(words)]
    if not alike:
        raise Absent(f"There is no column “{words}”.{did_you_mean(words, names)}")
    return words if words in alike else alike[0]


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
    settings = [
        each
        for each in settings_of(work.project, {layer_id: ""} if layer_id else {})
        if each.layer_id == layer_id and _words_for(each)
    ]
    by_words = (each for each in settings if words == plain(_words_for(each)))
    by_name = (each for each in settings if words in (plain(each.name), plain(each.title)))
    return next(by_words, None) or next(by_name, None)


def _words_for(setting: Setting) -> str:
    """Without its layer's name. Empty for what nobody chooses by name."""
    if setting.name in WITHOUT_FORM and "data" in setting.path:
        return WITHOUT_FORM[setting.name]
    title = setting.owner.title_of(setting.name) if setting.control else ""
    return title[0].lower() + title[1:] if title[1:2].islower() else title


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
    settings = settings_of(work.project, layer_names(work))
    return {f"{s.layer_name} {_words_for(s)}".strip(): s for s in settings if _words_for(s)}


def value_for(setting: Setting, text: str) -> Any:
    """What these words stand for. A near miss of a value's name is refused with a hint."""
    owner, name = setting.owner, setting.name
    if plain(text) in ("none", "all types") and setting.control is None:
        if owner.kind_of(name) is tuple:
            return ()
        if type(None) in get_args(type(owner).model_fields[name].annotation):
            return None
    value, labels = owner.parse_value(name, text), owner.control_of(name).labels
    if labels and owner.kind_of(name) in (str, bool) and value not in labels:
        names = {str(key): (label, str(key)) for key, label in labels.items()}
        key = one_of(f"{_words_for(setting)} called", text, names)
        return next(each for each in labels if str(each) == key)
    return value


def switch_named(work: Work, id: str, words: str) -> tuple[tuple[int, ...], int] | None:
    """For "unit 2" or "head 2": those of the layer that are switched off, and this one's index."""
    layer, match = work.project.graph.layers[id], re.fullmatch(r"(unit|head) (\d{1,9})", words)
    if not (match and hasattr(layer, "off")):
        return None
    stage = work.analysis.stages.get(id)
    count = getattr(layer, f"{match[1]}s", 0)
    if not 1 <= int(match[2]) <= (count or (stage.shape[-1] if stage and count is None else 0)):
        raise Absent(f"That layer has no {words}.")
    return layer.off, int(match[2]) - 1


def not_understood(work: Work, words: str, what: str, others: Iterable[str] = ()) -> LabError:
    known = [*named_settings(work), *layer_names(work).values(), *others]
    return LabError(f"“{words}” is not {what} of this project.{did_you_mean(words, known)}")
