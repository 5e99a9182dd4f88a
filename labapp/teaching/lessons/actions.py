"""An action is one sentence, such as "set learning rate to 0.3". Each makes a new `Work`."""

import csv
import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from labapp.data.dataset import Example
from labapp.data.series.dataset import SeriesDataset
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.engine.layers import Convolution
from labapp.errors import LabError
from labapp.project.settings import Setting
from labapp.project.work import Work
from labapp.teaching.filters import KERNELS, with_classic_filter
from labapp.teaching.heads import toggled
from labapp.teaching.lessons.data_actions import DATA_ACTIONS, open_sample, with_data_setting
from labapp.teaching.lessons.measures import Measures, class_named, parameter_named
from labapp.teaching.lessons.names import did_you_mean, sample_named
from labapp.teaching.lessons.network_actions import NETWORK_ACTIONS
from labapp.teaching.lessons.pictures import PICTURE_ACTIONS
from labapp.teaching.lessons.run_actions import RUN_ACTIONS, TRAIN
from labapp.teaching.lessons.settings import (
    Absent,
    as_number,
    find_setting,
    head_numbered,
    layer_named,
    not_understood,
    switch_named,
    value_for,
)
from labapp.words import counted, plain

__all__ = ["TRAIN", "act", "opened_sample", "parse", "takes_training"]


def act(work: Work, sentence: str) -> Work:
    """The chosen example travels in `work.example`."""
    action, words = parse(sentence)
    done = action(work, *words)
    example, dataset = work.example, done.dataset
    if done.example is None and example and dataset.source is work.dataset.source:
        if done.task.goal.predicts_next and dataset is not work.dataset:
            return done  # its rows and tokens have changed
        if example.row is not None:
            return replace(done, example=dataset.example(example.row))
        if dataset.input_shape.sizes == work.dataset.input_shape.sizes:
            answer = example.answer if done.task.goal.numbers == work.task.goal.numbers else None
            return replace(done, example=dataset.typed_example(example.raw, answer))
    return done


def parse(sentence: str) -> tuple[Callable[..., Work], tuple[str, ...]]:
    for pattern, action in ACTIONS.items():
        if match := re.fullmatch(pattern, " ".join(sentence.split()), re.IGNORECASE):
            return action, match.groups()
    first, _, rest = sentence.strip().partition(" ")
    hint = did_you_mean(first, VERBS) if plain(first) not in VERBS else ""
    hint = hint.replace("”?", f" {rest}”?") if rest else hint
    raise LabError(f"“{sentence}” is not something that a lesson can do.{hint}")


def takes_training(sentence: str) -> bool:
    """Whether it trains, or only makes sense in a run that has been trained."""
    return plain(sentence).partition(" ")[0] in (TRAIN, "rewind")


def opened_sample(sentence: str) -> str | None:
    action, words = parse(sentence)
    return sample_named(words[0]) if action is open_sample else None


def _with_setting(work: Work, setting: Setting, text: str) -> Work:
    value = value_for(setting, text)
    if "data" in setting.path:
        return with_data_setting(work, setting, value)
    return work.edited(setting.changed_in(work.project, value))


def _set(work: Work, subject: str, text: str) -> Work:
    if setting := find_setting(work, subject):
        return _with_setting(work, setting, text)
    id, rest = layer_named(work, subject) or ("", "")
    if not re.search(r"\d", rest):  # all else that can be set is numbered
        raise not_understood(work, subject, "a setting or a layer")
    layer = work.project.graph.layers[id]
    if (switch := switch_named(work, id, rest)) and plain(text) in ("on", "off"):
        off, place = switch
        now = {*off, place} if plain(text) == "off" else {*off} - {place}
        return work.edited(Setting(layer, "off", (), id).changed_in(work.project, sorted(now)))
    weights = Measures(work).checkpoint.weights
    if parameter := parameter_named(work, id, rest):
        return work.set_by_hand(parameter.set_in(weights, as_number(text)))
    kernel = next((name for name in KERNELS if plain(name) == plain(text)), None)
    match = re.fullmatch(r"filter (\d+)", rest)
    filters = layer.filters if isinstance(layer, Convolution) and layer.size >= 3 else 0
    if kernel and match and 0 < int(match[1]) <= filters:
        return work.set_by_hand(with_classic_filter(weights, id, int(match[1]) - 1, kernel))
    raise LabError(f"“{subject}” cannot be set to “{text}”.")


def _switch_head(work: Work, number: str, state: str) -> Work:
    head = head_numbered(work, int(number))
    return (
        work if head.is_off == (plain(state) == "off") else work.edited(toggled(work.project, head))
    )


def _choose_row(work: Work, number: str) -> Work:
    dataset = work.dataset
    rows = len(dataset.answers) if hasattr(dataset, "answers") else max(dataset.split.every_row) + 1
    if not 1 <= int(number) <= rows:
        raise Absent(f"There is no row {number}.")
    example = dataset.example(int(number) - 1)
    if dataset.input_shape.steps.is_fixed and example.row != int(number) - 1:
        raise Absent(f"No window ends at row {number}.")
    return replace(work, example=example)


def _choose_training_row(work: Work) -> Work:
    if not len(work.dataset.split.train):
        raise Absent("There are no training rows.")
    return replace(work, example=work.dataset.example(int(work.dataset.split.train[0])))


def _choose_training_row_like(work: Work, number: str) -> Work:
    """With another seed that row may be held out. Then one with the nearest answer stands in."""
    dataset, row = work.dataset, int(number) - 1
    wanted = Measures(_choose_row(work, number)).example
    if row in dataset.split.train:
        return replace(work, example=wanted)
    if not len(dataset.split.train):
        raise Absent("There are no training rows.")

    def distance(example: Example) -> float:
        if wanted.answer is None or example.answer is None:
            return 0
        return float(np.abs(np.subtract(example.answer, wanted.answer)).sum())

    near = sorted(dataset.split.train.tolist(), key=lambda each: abs(each - row))[:200]
    return replace(work, example=min(map(dataset.example, near), key=distance))


def _unquoted(text: str) -> str:
    """Between straight quotes, a text can hold spaces at its ends, and \\n for a new line."""
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:
        return text


def _typed_row(dataset: TableDataset, text: str, answer: float | None) -> Example:
    cells = [each.strip() for each in next(csv.reader([text], skipinitialspace=True))]
    features = dataset.encoder.features
    if len(cells) != len(features):
        raise Absent(f"“{text}” is not one value for each feature.")
    typed = [
        as_number(cell) if isinstance(f, NumberFeature) else cell
        for f, cell in zip(features, cells, strict=True)
    ]
    return dataset.typed_example(typed, answer)


def _numbers(text: str, count: int) -> tuple[float, ...]:
    if len(cells := text.split(",")) != count:
        raise Absent(f"“{text}” is not {counted(count, 'number')}.")
    return tuple(as_number(cell.strip()) for cell in cells)


def _typed_window(dataset: SeriesDataset, text: str, answer: Any) -> Example:
    if dataset.choice.features:
        raise Absent("A window with other columns cannot be typed.")
    return dataset.typed_example(_numbers(text, dataset.input_shape[0]), answer)


TYPED: dict[str, Callable[[Any, str, float | None], Example]] = {  # by kind of data
    "table": _typed_row,
    "series": _typed_window,
    "sentences": lambda dataset, text, answer: dataset.typed_example(_unquoted(text)),
    "text": lambda dataset, text, answer: dataset.typed_example(_unquoted(text)),
}


def _type(work: Work, text: str) -> Work:
    dataset, before = work.dataset, Measures(work).example
    if dataset.choice.kind not in TYPED:
        raise Absent(f"A {dataset.noun} cannot be typed.")
    answer = before.answer if before.row is None else None  # a row's answer belongs to that row
    return replace(work, example=TYPED[dataset.choice.kind](dataset, text, answer))


def _draw(work: Work, number: str) -> Work:
    """Stands in for the student's own drawing, with a copy of a picture from the data."""
    example = Measures(_choose_row(work, number)).example
    return replace(work, example=work.dataset.typed_example(example.raw))


def _clear_answer(work: Work) -> Work:
    return replace(work, example=work.dataset.typed_example(Measures(work).example.raw))


def _answer(work: Work, text: str) -> Work:
    example, place = Measures(work).example, class_named(work, _unquoted(text))
    if work.dataset.classes and place is None:
        raise Absent(f"There is no class “{text}”.")
    if work.task.goal.predicts_next:
        return replace(work, example=work.dataset.typed_example(example.raw, place))
    answer: Any = place
    if place is None:
        count = work.task.goal.numbers
        is_list = count > 1 or work.dataset.input_shape.steps.is_fixed  # as a forecast always is
        answer = _numbers(text, count) if is_list else as_number(text)
    return replace(work, example=replace(example, answer=answer, row=None))


ACTIONS: dict[str, Callable[..., Work]] = {  # the first that fits is taken
    **DATA_ACTIONS,
    **RUN_ACTIONS,
    r"set true answer to (.+)": _answer,
    r"clear the true answer": _clear_answer,
    r"set head (\d{1,9}) to (on|off)": _switch_head,
    r"set (.+?) to (.+)": _set,
    r"choose row (\d{1,9})": _choose_row,
    r"choose a training row": _choose_training_row,
    r"choose a training row like row (\d{1,9})": _choose_training_row_like,
    r"type (.+)": _type,
    r"draw a copy of row (\d{1,9})": _draw,
    **PICTURE_ACTIONS,
    **NETWORK_ACTIONS,
}
VERBS = {pattern.split()[0] for pattern in ACTIONS if pattern[0].isalpha()}
