"""What a lesson can ask about a project. Every score is worked out afresh from the weights."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from labapp.data.dataset import Example
from labapp.data.split import spread_sample
from labapp.engine.arrays import Array
from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.network import Network
from labapp.errors import LabError
from labapp.project.parameters import ParameterRef, index_in
from labapp.project.templates import TEMPLATES
from labapp.project.work import Work
from labapp.tasks import ClassTask, Metric
from labapp.tasks.base import Predictions
from labapp.tasks.metrics import ACCURACY
from labapp.tasks.reconstruction import Reconstruction
from labapp.tasks.scoring import baselines, evaluate
from labapp.teaching.lessons.error_measures import (
    OF_GROUP,
    OF_RARE_CLASS,
    cost,
    of_group,
    of_rare_class,
)
from labapp.teaching.lessons.names import kind_named, template_title
from labapp.teaching.lessons.pictures import PICTURE_COUNTS
from labapp.teaching.lessons.settings import (
    Absent,
    column_named,
    find_setting,
    head_numbered,
    layer_named,
    not_understood,
    switch_named,
    table_of,
)
from labapp.teaching.score_words import PICKED, threshold_origin
from labapp.training.checkpoint import Checkpoint
from labapp.words import brief, counted, plain

Value = float | str
MOST_TRAINING_ROWS = 5000
SCORE = (
    r"(held out|training) "
    r"(accuracy|score|f1|r2|r²|balanced accuracy|auc|average precision|perplexity|mse|rmse|mae)"
)
SHARE = r"(held out|training) (precision|recall|false \w+ rate for .+)"
WHEN_TRAINED = "when trained"
GENERAL_NAMES = (None, "score", "f1", "r2", "r²")
PARAMETER = re.compile(r"weight (\d+), ?(\d+)|bias (\d+)")
USUAL_MEASURES = (  # to suggest after a near miss
    *(f"{part} {name}" for part in ("held-out", "training") for name in ("accuracy", "loss")),
    *("held-out R²", "parameters", "hidden layers", "epochs trained", "steps trained"),
    *("run", "data", "template", "threshold", "example", "true answer", "prediction"),
)


class Measures:
    def __init__(self, work: Work) -> None:
        """`work.example` is the chosen example."""
        self.work = work
        self._scored: dict[str, Predictions] = {}

    def value(self, words: str) -> Value:
        if match := re.fullmatch(r"probability\s+of\s+(.+)", words.strip(), re.IGNORECASE):
            return self.probability(match[1])  # as it was typed, since "e" and "E" are two tokens
        for pattern, measure in MEASURES.items():
            if match := re.fullmatch(pattern, plain(words)):
                return measure(self, *match.groups())
        if setting := find_setting(self.work, words):
            is_number = isinstance(setting.value, int | float) and type(setting.value) is not bool
            return setting.value if is_number else setting.text
        if found := layer_named(self.work, words):
            id, rest = found
            if parameter := parameter_named(self.work, id, rest):
                return parameter.value_in(self.checkpoint.weights)
            if match := re.fullmatch(r"(output|sum) (\d+)", rest):
                name = "a" if match[1] == "sum" else "output"
                card = self.work.analysis.stages.get(id)
                id = card.parts[-1].id if card and card.parts else id
                values = self._trace.get(id, {}).get(name, np.zeros(0))
                if not 1 <= int(match[2]) <= values.size:
                    raise Absent(f"There is no “{words}”.")
                return float(values.flat[int(match[2]) - 1])
            if switch := switch_named(self.work, id, rest):
                return "off" if switch[1] in switch[0] else "on"
            if rest == "parameters":
                stage = self.work.analysis.stages.get(id)
                return stage.parameters if stage else 0
        raise not_understood(self.work, words, "a setting or a measure", USUAL_MEASURES)

    def text(self, words: str) -> str:
        value = self.value(words)
        if isinstance(value, str):
            return value
        if match := re.fullmatch(rf"{SCORE}|baseline .+", plain(words)):
            return self.metric(match[2]).text(value)
        if re.fullmatch(SHARE, plain(words)):
            return ACCURACY.text(value)
        return f"{value:,}" if isinstance(value, int) else brief(value).replace("-", "−")

    @property
    def checkpoint(self) -> Checkpoint:
        if self.work.checkpoint is None:
            raise Absent("The network cannot run.")
        return self.work.checkpoint

    @cached_property
    def network(self) -> Network:
        weights = self.checkpoint.weights
        return Network(self.work.analysis.plan(), weights)

    @property
    def example(self) -> Example:
        return self.work.example or self.work.dataset.first_example()

    def _rows(self, part: str) -> Array:
        split = self.work.dataset.split
        train = spread_sample(split.train, MOST_TRAINING_ROWS)
        rows = split.held_out if part == "held out" else train
        if not len(rows):
            raise Absent(f"There are no {part} rows.")
        return rows

    def predictions(self, part: str) -> Predictions:
        if part not in self._scored:
            self._scored[part] = evaluate(self.network, self.work.task, self._rows(part))
        return self._scored[part]

    def metric(self, name: str | None) -> Metric:
        """A general name stands for the task's usual score, even where one class dominates."""
        task = self.work.task
        metrics = (ACCURACY, *task.metrics) if isinstance(task, ClassTask) else task.metrics
        named = {plain(metric.label): metric for metric in metrics}
        named |= {"r2": named["r²"]} if "r²" in named else {}
        if name in GENERAL_NAMES:
            return named.get(name or "", type(task).metrics[0])
        if name not in named:
            raise LabError(f"This data has no {name}.")
        return named[name]

    def score(self, part: str, name: str) -> float:
        return self.metric(name).value(self.predictions(part))

    def baseline(self, name: str) -> float:
        task = self.work.task.with_policy(balances_score=False)
        rules = baselines(task, self._rows("held out"))
        scores = {plain(key): each for key, each in rules.items()}
        name = f"{name} is" if f"{name} is" in scores else name  # a check takes that for its verb
        if name not in scores:
            raise LabError(f"There is no baseline “{name}”. This data has: {', '.join(scores)}.")
        return self.metric(None).value(scores[name])

    @property
    def _predicts_next(self) -> bool:
        """If so, what counts of an example is the token after its last."""
        return self.work.task.goal.predicts_next

    @cached_property
    def _trace(self) -> dict[str, dict[str, Array]]:
        """What each layer computes for the example. The Output's values are decoded."""
        trace = self.network.trace(self.example.inputs)
        del trace[INPUT]
        with np.errstate(all="ignore"):
            decoded = self.work.task.decode_for(self.example, trace[OUTPUT]["output"])
        trace[OUTPUT] = {"output": decoded[-1] if self._predicts_next else decoded}
        return trace

    def _as_value(self, answers: Array) -> Value:
        """One number stays a number, so that a check can compare it. Anything else is text."""
        task = self.work.task
        if answers.size == 1 and not task.dataset.classes:
            return float(answers.item())
        if answers.size > 1 and not task.goal.classes:
            return task.value_text(answers.ravel())
        return " ".join(map(task.answer_text, answers.flat))

    def prediction(self) -> Value:
        task, values = self.work.task, self._trace[OUTPUT]["output"]
        if self._predicts_next:
            return task.answer_text(values.argmax())
        return self._as_value(np.ravel(task.guesses(values)))

    def probability(self, name: str) -> float:
        if not self.work.task.goal.classes:
            raise Absent("This network gives numbers, and no probabilities.")
        values = self._trace[OUTPUT]["output"]
        place = self._answer if plain(name) == "the true class" else class_named(self.work, name)
        if place is None or values.ndim != 1 or not 0 <= place < len(values):
            raise Absent(f"There is no one probability of “{name}”.")
        return float(values[int(place)])

    @property
    def _answer(self) -> float | None:
        example = self.example
        return example.tags[-1] if self._predicts_next and example.tags else example.answer

    def true_answer(self) -> Value:
        if self._answer is None:
            raise Absent("The example has no true answer.")
        return self._as_value(np.array([self._answer]))

    def example_text(self) -> str:
        example = self.example
        if example.row is not None:
            return f"row {example.row + 1}"
        if isinstance(example.raw, np.ndarray):
            is_series = self.work.dataset.input_shape.is_sequence
            return ", ".join(f"{x:.10g}" for x in example.raw[:, 0]) if is_series else "drawn"
        cells = [f"{cell:.10g}" if isinstance(cell, float) else str(cell) for cell in example.raw]
        shape = self.work.dataset.input_shape
        between = "" if shape.steps.noun == "character" else " " if shape.is_sequence else ", "
        return between.join(cells).strip()

    def attention(self, query: str, key: str) -> float:
        """Of the first head, for the example. Positions count from 1."""
        weights = head_numbered(self.work, 1).attention(self._trace)
        if not all(1 <= int(each) <= len(weights) for each in (query, key)):
            raise Absent(f"The example has {counted(len(weights), 'position')}.")
        return float(weights[int(query) - 1, int(key) - 1])

    def threshold_choice(self) -> str:
        """Pick can land on 0.5 itself, and that is still a choice."""
        task = self.work.task
        is_picked = task.policy.threshold_source == "validation"
        return threshold_origin(task) or (PICKED if is_picked else "not made")

    def role(self, words: str) -> str:
        return table_of(self.work)[1].role(column_named(self.work, words))

    def column_type(self, words: str) -> str:
        table, choice = table_of(self.work)
        return choice.column(table, column_named(self.work, words)).type

    def part_of_example(self) -> str:
        row, split = self.example.row, self.work.dataset.split
        parts = {
            "training": split.train,
            "validation": split.validation,
            "held out": split.held_out,
        }
        return next(
            (name for name, rows in parts.items() if row is not None and row in rows), "none"
        )

    def error_of_example(self) -> float:
        """The mean squared error of its reconstruction."""
        if not isinstance(task := self.work.task, Reconstruction):
            raise Absent("Only a reconstruction has this error.")
        rebuilt = self._trace[OUTPUT]["output"]
        return float(np.mean((rebuilt - task.example_targets(self.example)[0]) ** 2))

    def layers(self, title: str) -> int:
        used = [self.work.project.graph.layers[id] for id in self.work.analysis.used]
        if title == "hidden":
            return max(0, sum(layer.kind in ("dense", "convolution") for layer in used) - 1)
        return [*map(type, used)].count(kind_named(title))

    def when_trained(self, words: str) -> Value:
        """Changing a setting is not enough for this: a run must also have finished with it."""
        if self.state() != "finished":
            raise Absent("The run has not finished.")
        project = self.work.project.changed(training=self.checkpoint.settings_so_far())
        work = replace(self.work, project=project)
        setting = find_setting(work, words)
        return setting.text if setting else Measures(work).value(words)

    def template(self) -> str:
        """The one whose layers and wires the network has. The starter is often another as well."""
        dataset = self.work.dataset
        for key, each in sorted(TEMPLATES.items(), key=lambda item: item[0] == "starter"):
            if not each.refusal(dataset) and each.build(dataset)[0] == self.work.project.graph:
                return template_title(key)
        return "none"

    def best_epoch(self) -> int:
        if self.checkpoint.best is None:
            raise Absent("No epoch has been chosen on validation rows.")
        return self.checkpoint.best.epoch

    def state(self) -> str:
        checkpoint = self.work.checkpoint
        if checkpoint is None or checkpoint.ending == "diverged":
            return "diverged" if checkpoint else "broken"
        if not checkpoint.step:
            return "set by hand" if checkpoint.by_hand else "untrained"
        return "finished" if checkpoint.is_over(self.work.project.training) else "paused"


def class_named(work: Work, name: str) -> int | None:
    """Its place among the classes. Case and spacing count only if a class has this very name."""
    classes = work.dataset.classes
    if name in classes:
        return classes.index(name)
    return next((k for k, each in enumerate(classes) if plain(each) == plain(name)), None)


def parameter_named(work: Work, id: str, words: str) -> ParameterRef | None:
    """Such as "weight 2, 1" (to unit 2, from input 1) or "bias 2".

    An array of another name is counted from start to end: "value 2 of gamma".
    """
    if match := re.fullmatch(r"value (\d{1,9}) of (.+)", words):
        for name, each in Measures(work).checkpoint.weights.get(id, {}).items():
            if plain(name) == match[2] and 1 <= int(match[1]) <= each.size:
                return ParameterRef(id, name, index_in(each.shape, int(match[1]) - 1))
        raise Absent(f"That layer has no {words}.")
    if not (match := PARAMETER.fullmatch(words)):
        return None
    name = "W" if match[2] else "b"
    unit, source = int(match[1] or match[3]) - 1, int(match[2] or 1) - 1
    arrays = work.checkpoint.weights.get(id, {}) if work.checkpoint else {}
    array = arrays.get(name, np.zeros(0))
    if not (0 <= unit < len(array) and 0 <= source < array[0].size):
        raise Absent(f"That layer has no {words}.")
    return ParameterRef(id, name, index_in(array.shape, unit * array[0].size + source))


MEASURES: dict[str, Callable[..., Value]] = {
    rf"(.+) {WHEN_TRAINED}": Measures.when_trained,
    SCORE: Measures.score,
    r"(held out|training) loss": lambda measures, part: float(measures.predictions(part).loss),
    rf"(held out|training) ({OF_RARE_CLASS})": lambda measures, part, name: of_rare_class(
        measures.predictions(part), name
    ),
    r"(held out|training) cost at (\d{1,9}) a miss": lambda measures, part, each: cost(
        measures.predictions(part), int(each)
    ),
    rf"(held out|training) ({OF_GROUP}) for (.+)": lambda measures, part, name, group: of_group(
        measures.predictions(part), name, group
    ),
    r"threshold": lambda measures: measures.work.project.threshold,
    r"choice of threshold": Measures.threshold_choice,
    r"role of (.+)": Measures.role,
    r"type of (.+)": Measures.column_type,
    r"formulas": lambda measures: len(table_of(measures.work)[1].formulas),
    r"template": Measures.template,
    r"kind of data": lambda measures: measures.work.project.data.kind,
    r"attention from position (\d{1,9}) to (\d{1,9})": Measures.attention,
    r"head (\d{1,9})": lambda measures, n: (
        "off" if head_numbered(measures.work, int(n)).is_off else "on"
    ),
    r"baseline (.+)": Measures.baseline,
    r"parameters": lambda measures: measures.work.analysis.parameters,
    r"(.+) layers": Measures.layers,
    r"epochs trained": lambda measures: measures.checkpoint.epoch,
    r"best epoch": Measures.best_epoch,
    r"steps trained": lambda measures: measures.checkpoint.step,
    r"run": Measures.state,
    r"data": lambda measures: measures.work.dataset.name,
    r"example": Measures.example_text,
    r"part of the example": Measures.part_of_example,
    r"error of the example": Measures.error_of_example,
    r"classes": lambda measures: len(measures.work.dataset.classes),
    r"held out examples": lambda measures: len(measures.work.dataset.split.held_out),
    **{
        plain(name): lambda measures, count=count: count(measures.work)
        for name, count in PICTURE_COUNTS.items()
    },
    r"true answer": Measures.true_answer,
    r"prediction": Measures.prediction,
}
