"""An action is one sentence, such as "set learning rate to 0.3". Each makes a new `Work`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from labapp.data.dataset import Example
from labapp.data.samples import SAMPLES
from labapp.data.series.choice import SeriesChoice
from labapp.data.series.dataset import SeriesDataset
from labapp.data.series.proposal import as_forecast
from labapp.data.tables.by_hand import ByHand
from labapp.data.tables.choice import TableChoice
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.encoder import NumberFeature
from labapp.data.tables.generated import Recipe
from labapp.engine.layers import LAYER_KINDS, Convolution
from labapp.errors import LabError
from labapp.project import editing
from labapp.project.settings import Setting
from labapp.project.table_edits import with_table
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.tasks.base import ThresholdSource
from labapp.tasks.ranking import Ranking
from labapp.tasks.scoring import evaluate
from labapp.teaching.filters import KERNELS, with_classic_filter
from labapp.teaching.heads import toggled
from labapp.teaching.lessons.measures import Measures, class_named, parameter_named
from labapp.teaching.lessons.pictures import PICTURE_ACTIONS
from labapp.teaching.lessons.settings import (
    Absent,
    as_number,
    column_named,
    find_setting,
    head_numbered,
    layer_named,
)
from labapp.teaching.trace import trace_of
from labapp.words import counted, plain

TRAIN = "train"
MOST_STEPS = 1000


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
    raise LabError(f"“{sentence}” is not something that a lesson can do.")


def opened_sample(sentence: str) -> str | None:
    action, words = parse(sentence)
    return words[0] if action is _open else None


def _open(work: Work, sample: str) -> Work:
    if sample not in SAMPLES:
        raise LabError(f"There is no sample “{sample}”. There are: {', '.join(SAMPLES)}.")
    return Work.of_sample(sample, work.project.seed).with_split_following_seed()


def _use_template(work: Work, name: str) -> Work:
    if name not in TEMPLATES:
        raise LabError(f"There is no template “{name}”. There are: {', '.join(TEMPLATES)}.")
    return work.with_template(name)


def _layer(work: Work, words: str) -> tuple[str, str]:
    if found := layer_named(work, words):
        return found
    raise LabError(f"“{words}” is not a setting or a layer of this project.")


def _with_setting(work: Work, setting: Setting, text: str) -> Work:
    """The work after this text is typed for the setting."""
    if setting.name == "task" and isinstance(choice := setting.owner, TableChoice):
        table: Any = work.dataset.source
        if plain(text) == "forecast":
            return work.with_data(as_forecast(table, choice))
        if isinstance(choice, SeriesChoice):
            raise Absent("A lesson cannot give a forecast another task. Open the data again.")
        if plain(text) == "reconstruction":
            return work.with_data(choice.reconstructing(table))
    value = setting.owner.parse_value(setting.name, text)
    if isinstance(setting.owner, ByHand):  # its settings decide which columns there are
        return work.with_data(TableChoice.of_hand(setting.owner.changed(**{setting.name: value})))
    project = setting.changed_in(work.project, value)
    if isinstance(setting.owner, Recipe):
        return with_table(work, project.data.made_source(), project.data)
    return work.with_data(project.data) if "data" in setting.path else work.edited(project)


def _set(work: Work, subject: str, text: str) -> Work:
    if setting := find_setting(work, subject):
        return _with_setting(work, setting, text)
    id, rest = _layer(work, subject)
    weights, layer = Measures(work).checkpoint.weights, work.project.graph.layers[id]
    if parameter := parameter_named(work, id, rest):
        return work.set_by_hand(parameter.set_in(weights, as_number(text)))
    kernel = next((name for name in KERNELS if plain(name) == plain(text)), None)
    match = re.fullmatch(r"filter (\d+)", rest)
    filters = layer.filters if isinstance(layer, Convolution) and layer.size >= 3 else 0
    if kernel and match and 0 < int(match[1]) <= filters:
        return work.set_by_hand(with_classic_filter(weights, id, int(match[1]) - 1, kernel))
    raise LabError(f"“{subject}” cannot be set to “{text}”.")


def _set_role(work: Work, words: str, role: str) -> Work:
    dataset, name = column_named(work, words)
    wanted: Any = role.lower()
    return work.with_data(dataset.choice.with_role(dataset.table, [name], wanted))


def _with_threshold(work: Work, value: float, source: ThresholdSource) -> Work:
    if getattr(work.task, "positive", None) is None:
        raise Absent("Only two classes have a threshold.")
    return replace(work, project=work.project.changed(threshold=value, threshold_source=source))


def _pick_threshold(work: Work, percent: str) -> Work:
    rows = work.dataset.split.validation
    if getattr(work.task, "positive", None) is not None and len(rows):
        ranking = Ranking.of(evaluate(Measures(work).network, work.task, rows))
        if ranking.has_both_classes:
            value = ranking.threshold_for_recall(int(percent) / 100)
            return _with_threshold(work, value, "validation")
    raise Absent("Picking a threshold needs validation rows of two classes.")


def _switch_head(work: Work, number: str, state: str) -> Work:
    head = head_numbered(work, int(number))
    return (
        work if head.is_off == (plain(state) == "off") else work.edited(toggled(work.project, head))
    )


def _add(work: Work, title: str, after: str | None) -> Work:
    kind = {plain(each.title): each for each in LAYER_KINDS if each.group}.get(plain(title))
    if kind is None:
        raise LabError(f"There is no kind of layer called “{title}”.")
    follows = _layer(work, after)[0] if after else None
    return work.edited(editing.insert_after(work.project, kind.model_validate({}), follows)[0])


def _remove(work: Work, words: str) -> Work:
    return work.edited(editing.delete(work.project, [_layer(work, words)[0]]))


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


def _typed_row(dataset: TableDataset, text: str, answer: float | None) -> Example:
    cells, features = [each.strip() for each in text.split(",")], dataset.encoder.features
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
    "sentences": lambda dataset, text, answer: dataset.typed_example(text),
    "text": lambda dataset, text, answer: dataset.typed_example(text),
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


def _answer(work: Work, text: str) -> Work:
    example, place = Measures(work).example, class_named(work, text)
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


def _apply(work: Work, count: str) -> Work:
    for _ in range(min(int(count), MOST_STEPS)):
        measures = Measures(work)
        trace = trace_of(work, measures.example, measures.checkpoint.weights)
        if trace.is_kept_from_training:
            raise Absent("A held-out row may not change the weights. Choose a training row first.")
        work = work.set_by_hand(trace.updated)
    return work


def _train(work: Work) -> Work:
    work = work.reset() if Measures(work).checkpoint.is_over(work.project.training) else work
    trainer = work.trainer()
    trainer.run()
    return work.advanced(trainer.checkpoint())


ACTIONS: dict[str, Callable[..., Work]] = {
    r"open (.+)": _open,
    r"use template (.+)": _use_template,
    r"set true answer to (.+)": _answer,
    r"set role of (.+) to (feature|ignored)": _set_role,
    r"set threshold to (.+)": lambda work, text: _with_threshold(work, as_number(text), "held_out"),
    r"pick a threshold for a recall of ([1-9]\d?)%": _pick_threshold,
    r"set head (\d{1,9}) to (on|off)": _switch_head,
    r"set (.+?) to (.+)": _set,
    r"add (.+?)(?: after (.+))?": _add,
    r"remove (.+)": _remove,
    r"choose row (\d{1,9})": _choose_row,
    r"choose a training row": _choose_training_row,
    r"type (.+)": _type,
    r"draw a copy of row (\d{1,9})": _draw,
    r"apply (\d{1,9}) steps?": _apply,
    **PICTURE_ACTIONS,
    r"reset": Work.reset,
    TRAIN: _train,
}
