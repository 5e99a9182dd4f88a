"""All that a check can be about in a project, with what may follow it in the sentence."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from labapp.data.samples import OFFERED
from labapp.data.tables.choice import TableChoice
from labapp.engine.layers import LAYER_KINDS
from labapp.project.settings import Setting
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.tasks import ClassTask, Metric
from labapp.tasks.metrics import ACCURACY
from labapp.teaching.lessons.data_actions import TASKS
from labapp.teaching.lessons.measures import SCORE, SHARE, WHEN_TRAINED, Measures
from labapp.teaching.lessons.names import template_title
from labapp.teaching.lessons.pictures import PICTURE_COUNTS
from labapp.teaching.lessons.settings import (
    Absent,
    find_setting,
    layer_names,
    named_settings,
    table_of,
)
from labapp.words import plain

SAME = ("is", "is not")
ORDERED = ("at least", "at most", "above", "below")
RUN_STATES = ("finished", "paused", "untrained", "set by hand", "diverged", "broken")
MOST_SWITCHES = 8
MOST_LISTED = 40  # of a layer's weights, of columns and of classes
SHARES = rf"{SHARE}|probability of .+"
UP_TO_ONE = r"threshold|attention from .+"
COUNTS = (
    r"(.+ )?(parameters|layers)|(epochs|steps) trained|formulas|classes|held out examples"
    rf"|.+ (misses|false alarms|a miss)|{'|'.join(map(plain, PICTURE_COUNTS))}"
)
NOT_NEGATIVE = rf"{COUNTS}|.+ loss|error of the example|.+ mae for .+"


class Range(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    is_percent: bool = False  # then the ends are shares, and a value is written "95%"


class Subject(NamedTuple):
    words: str  # as a check begins
    group: str  # a heading for a list of them
    verbs: tuple[str, ...]
    values: tuple[str, ...] = ()  # all that is permitted; for a number, only suggestions
    is_number: bool = False
    low: float = -math.inf
    high: float = math.inf
    is_percent: bool = False  # as in a `Range`


def range_of(work: Work, words: str) -> Range:
    """What a setting or a measure can ever be. Without a known range, it is endless."""
    name = plain(words)
    if match := re.fullmatch(rf"{SCORE}|baseline .+", name):
        return _of_metric(Measures(work).metric(match[2]))
    if re.fullmatch(f"{SHARES}|{UP_TO_ONE}", name):
        return Range(0, 1, not re.fullmatch(UP_TO_ONE, name))
    try:
        setting = find_setting(work, words)
    except Absent:
        setting = None
    if setting:
        return _of_setting(setting)
    return Range(0) if re.fullmatch(NOT_NEGATIVE, name) else Range()


def _of_metric(metric: Metric) -> Range:
    is_percent = metric.style == "percent"
    low = {"r2": -math.inf, "perplexity": 1}.get(metric.key, 0)
    return Range(low, 1 if is_percent or metric.at_most_one else math.inf, is_percent)


def _of_setting(setting: Setting) -> Range:
    rules = type(setting.owner).model_fields[setting.name].metadata

    def end(names: tuple[str, str], endless: float) -> float:
        ends = (getattr(rule, name) for rule in rules for name in names if hasattr(rule, name))
        return float(next(ends, endless))

    return Range(end(("ge", "gt"), -math.inf), end(("le", "lt"), math.inf))


def number(work: Work, words: str, group: str, values: tuple[str, ...] = ()) -> Subject:
    return Subject(words, group, (*ORDERED, *SAME), values, True, *range_of(work, words))


def choice(words: str, group: str, values: Any) -> Subject:
    return Subject(words, group, SAME, tuple(dict.fromkeys(values)))


def when_trained(subject: Subject, value: str) -> Subject:
    """The same subject, but it counts only once a run has finished with it."""
    values = dict.fromkeys((*subject.values, value))
    return choice(f"{subject.words} {WHEN_TRAINED}", subject.group, values)


def subjects(work: Work) -> list[Subject]:
    """It scores nothing, so it is quick."""
    parts = _scores, _training, _network, _data, _example
    return [subject for part in parts for subject in part(work)]


def score_words(work: Work, part: str, metric: Metric) -> str | None:
    words = f"{part} {metric.label.removeprefix('entity ')}"
    return words if re.fullmatch(SCORE, plain(words)) else None


def _scores(work: Work) -> Iterator[Subject]:
    task, split = work.task, work.dataset.split
    metrics = (*task.metrics, ACCURACY) if isinstance(task, ClassTask) else task.metrics
    for part, rows in (("held-out", split.held_out), ("training", split.train)):
        named = [*filter(None, (score_words(work, part, each) for each in metrics)), f"{part} loss"]
        if getattr(task, "positive", None) is not None:
            named += [f"{part} {n}" for n in ("precision", "recall", "misses", "false alarms")]
        for words in dict.fromkeys(named if len(rows) else ()):
            yield number(work, words, "Scores")
    if getattr(task, "positive", None) is not None:
        yield number(work, "threshold", "Scores")


def _settings(work: Work, group: str) -> Iterator[Subject]:
    for words, setting in named_settings(work).items():
        own = "Network" if setting.layer_id else "Data" if "data" in setting.path else "Training"
        if own != group or not setting.suits_task_of(work.project):
            continue
        owner, name = setting.owner, setting.name
        control = owner.control_of(name)
        values = (*control.labels.values(), *map(control.text, control.suggestions))
        if owner.kind_of(name) in (int, float):
            yield number(work, words, group, tuple(dict.fromkeys(values)))
        else:
            yield choice(words, group, values or (*_unlabelled(work, setting), setting.text))


def _unlabelled(work: Work, setting: Setting) -> list[str]:
    if setting.name == "task":
        return [task for task in TASKS if task != "forecast"]  # a forecast is a regression
    return _columns(work) if setting.name in ("target", "column", "time") else []


def _columns(work: Work) -> list[str]:
    if not isinstance(work.project.data, TableChoice):
        return []
    table, data = table_of(work)
    return [column.name for column in data.extended(table).columns]


def _training(work: Work) -> Iterator[Subject]:
    yield choice("run", "Training", RUN_STATES)
    yield from (number(work, f"{unit} trained", "Training") for unit in ("epochs", "steps"))
    yield from _settings(work, "Training")


def _network(work: Work) -> Iterator[Subject]:
    fitting = [key for key, each in TEMPLATES.items() if not each.refusal(work.dataset)]
    yield choice("template", "Network", map(template_title, fitting))
    yield number(work, "parameters", "Network")
    for title in ("hidden", *(kind.title for kind in LAYER_KINDS if kind.group)):
        yield number(work, f"{title} layers", "Layer counts")
    yield from _settings(work, "Network")
    for id, name in layer_names(work).items():
        yield from (
            choice(f"{name} {each}", "Switches", ("on", "off")) for each in _switches(work, id)
        )
        arrays = work.checkpoint.weights.get(id, {}) if work.checkpoint else {}
        if "W" in arrays and arrays["W"].size <= MOST_LISTED:
            for unit, weights in enumerate(arrays["W"], 1):
                named = [f"weight {unit}, {k}" for k in range(1, weights.size + 1)]
                for words in [*named, f"bias {unit}"] if "b" in arrays else named:
                    yield number(work, f"{name} {words}", "Weights")


def _switches(work: Work, id: str) -> list[str]:
    """Of a wide layer, only the first units and those that are off."""
    layer = work.project.graph.layers[id]
    if not hasattr(layer, "off"):
        return []
    noun = "head" if hasattr(layer, "heads") else "unit"
    count = min(getattr(layer, f"{noun}s") or 0, MOST_SWITCHES)
    return [f"{noun} {place + 1}" for place in sorted({*range(count), *layer.off})]


def _data(work: Work) -> Iterator[Subject]:
    yield choice("data", "Data", (work.dataset.name, *OFFERED))
    yield choice("kind of data", "Data", (work.project.data.kind, "table", "series"))
    yield from _settings(work, "Data")
    if columns := _columns(work):
        yield number(work, "formulas", "Data")
    for name in columns[:MOST_LISTED]:
        yield choice(f"role of {name}", "Columns", ("feature", "target", "ignored"))
        yield choice(f"type of {name}", "Columns", ("number", "category", "text", "date"))
    if getattr(work.project.data, "collecting", False):
        yield from (number(work, words, "Data") for words in ("classes", *PICTURE_COUNTS))


def _example(work: Work) -> Iterator[Subject]:
    measures, classes = Measures(work), work.dataset.classes
    yield choice("example", "Example", [measures.example_text()])
    yield choice("part of the example", "Example", ("training", "validation", "held out", "none"))
    has_one = not work.task.goal.classes and work.task.goal.numbers == 1
    for words in ("prediction", "true answer"):
        if classes:
            yield choice(words, "Example", [name for name in classes if name.strip()])
        elif has_one:
            yield number(work, words, "Example")
    if classes and not measures.example.tags:
        for name in ("the true class", *classes[:MOST_LISTED]):
            yield number(work, f"probability of {name}", "Example")
