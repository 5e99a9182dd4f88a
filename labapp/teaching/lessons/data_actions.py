"""The actions of the Data page. Each changes what follows from a choice, as the page does."""

from collections.abc import Callable
from typing import Any

from labapp.data.choice import DataChoice
from labapp.data.sentences.choice import SentenceChoice
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.proposal import as_forecast, as_table, with_time
from labapp.data.tables.by_hand import ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.formula_edits import with_formula, without_formulas
from labapp.data.tables.formulas import Formula
from labapp.data.tables.generated import Recipe
from labapp.data.text.choice import TextChoice
from labapp.project.settings import Setting
from labapp.project.table_edits import with_table
from labapp.project.work import Work
from labapp.teaching.lessons.names import one_of, sample_named
from labapp.teaching.lessons.settings import as_number, column_named, table_of
from labapp.words import plain

TASKS = ("classification", "regression", "reconstruction", "forecast")
FILLS = ("median", "mean", "commonest")


def open_sample(work: Work, words: str) -> Work:
    return Work.of_sample(sample_named(words), work.project.seed).with_split_following_seed()


def with_data_setting(work: Work, setting: Setting, value: Any) -> Work:
    owner, name, source = setting.owner, setting.name, work.dataset.source
    if isinstance(owner, TableChoice) and (choice := _of_table(work, owner, name, value)):
        return work.with_data(choice)
    if isinstance(owner, ByHand):  # its settings decide which columns there are
        return work.with_data(TableChoice.of_hand(owner.changed(**{name: value})))
    new: Any = setting.changed_in(work.project, value).data
    if isinstance(owner, Recipe):
        return with_table(work, new.made_source(), new)
    if value != setting.value:
        if name == "method":
            column = new.split_column(source, value, "")
            new = new.changed(split=new.split.changed(column=column))
        elif isinstance(owner, TextChoice) and name in ("unit", "by_line"):
            new = new.fitted_to(source) if name == "unit" else new.with_lines(value)
        elif isinstance(owner, SentenceChoice) and name == "tag_column":
            new = new.changed(entity=None)
    return work.with_data(new)


def _of_table(work: Work, choice: TableChoice, name: str, value: Any) -> DataChoice | None:
    table, _ = table_of(work)
    if name == "task":
        task: Any = one_of("task", value, {each: (each,) for each in TASKS})
        if isinstance(choice, SeriesChoice):
            return choice if task == "forecast" else as_table(table, choice).with_task(table, task)
        return as_forecast(table, choice) if task == "forecast" else choice.with_task(table, task)
    if name == "target" and choice.task == "reconstruction":
        return choice.with_label(table, "" if value == "None" else column_named(work, value))
    if name == "target":
        return choice.with_target(table, column_named(work, value))
    if name in ("features", "more_targets"):
        names = tuple(dict.fromkeys(column_named(work, each) for each in value))
        if name == "features":
            return choice.changed(features=names)
        return choice.with_targets(table, [choice.target, *names])
    if name == "time" and isinstance(choice, SeriesChoice):
        return with_time(table, choice, value and column_named(work, value))
    return None


def _set_role(work: Work, words: str, role: Any) -> Work:
    table, choice = table_of(work)
    return work.with_data(choice.with_role(table, [column_named(work, words)], role.lower()))


def _set_type(work: Work, words: str, type: Any) -> Work:
    table, choice = table_of(work)
    type = None if plain(type) == "as read" else type.lower()
    return work.with_data(choice.with_type(table, [column_named(work, words)], type))


def _fill(work: Work, words: str, text: str) -> Work:
    table, choice = table_of(work)
    name = plain(text).removeprefix("the ")
    fill: Any = None if name == "usual" else name if name in FILLS else as_number(text)
    return work.with_data(choice.with_fill(table, [column_named(work, words)], fill))


def _mark_missing(work: Work, text: str, words: str) -> Work:
    choice, name = table_of(work)[1], column_named(work, words)
    values = tuple(dict.fromkeys((*choice.missing_values.get(name, ()), as_number(text))))
    return work.with_data(choice.changed(missing_values=choice.missing_values | {name: values}))


def _add_formula(work: Work, name: str, text: str) -> Work:
    """It takes the place of a formula that has this name."""
    table, choice = table_of(work)
    old = name if choice.formula_of(name) else None
    return work.with_data(with_formula(table, choice, Formula(name=name, text=text), old))


def _rename_formula(work: Work, words: str, name: str) -> Work:
    (table, choice), old = table_of(work), column_named(work, words)
    formula = Formula(name=name, text=choice.formula_of(old))
    return work.with_data(with_formula(table, choice, formula, old))


def _remove_formula(work: Work, words: str) -> Work:
    return work.with_data(without_formulas(*table_of(work), [column_named(work, words)]))


DATA_ACTIONS: dict[str, Callable[..., Work]] = {
    r"open (.+)": open_sample,
    r"set role of (.+) to (feature|ignored|target)": _set_role,
    r"set type of (.+) to (number|category|text|as read)": _set_type,
    r"fill gaps in (.+) with (.+)": _fill,
    r"treat (\S+) in (.+) as missing": _mark_missing,
    r"(?:add|change) formula (.+?) = (.+)": _add_formula,
    r"rename formula (.+?) to (.+)": _rename_formula,
    r"remove formula (.+)": _remove_formula,
}
