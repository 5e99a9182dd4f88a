"""For each task: the code that reads true answers, decodes the outputs Y, and scores them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from labapp.engine.arrays import Array
from labapp.engine.losses import LossName
from labapp.export.listing import Operators, T, literal, mapped
from labapp.project.work import Work
from labapp.tasks import ClassTask, EntityTagging, Regression, Tagging

ACCURACY = 'accuracy = np.mean(predictions == {})\nprint(f"{{}} {} {{{{accuracy:.1%}}}}")'
R2 = """error = np.mean(((predictions - CENTRE) / SCALE - answers) ** 2)
print(f"{} R2 {{1 - error / answers.var():.3f}}, RMSE {{SCALE * error**0.5:.4g}}")"""


class TaskCode(NamedTuple):
    """Each string is Python code, except where it says otherwise."""

    constants: str
    decoded: str  # from Y
    answer: str  # of one raw input, from its Y
    written: Callable[[Array], list[Any]]  # these rows' answers, for the file of examples
    answers: str  # read back from `rows`, where {} is one row's written answer
    score: str  # prints it, where {} names the rows
    onnx_name: str  # of the model's output
    onnx_axes: list[str | int]  # after the batch's
    onnx_decoded: Callable[[Operators, str], str] = lambda op, Y: Y
    classes: tuple[str, ...] = ()
    key: str = "label"  # of the answer, in a JSON file of examples
    no_answer: str = "None"  # for an empty input
    predictions: str = "predictions = decode(Y)"
    scores_by_answer: str = ""  # cuts a batch's scores into a row for each answer
    flat_answers: str = "answers"  # in the same order
    only_after: Mapping[int, list[int]] = {}  # the tags that may only follow certain others


def _class_index(task: ClassTask, name: str) -> str:
    """A class that training never met has no output, so it gets an index that is never right."""
    index = f"CLASSES.index({name})"
    return f"({index} if {name} in CLASSES else -1)" if task.dataset.unmet_classes else index


def _classification(task: ClassTask, outputs: int) -> TaskCode:
    return TaskCode(
        constants=f"CLASSES = {literal(task.classes)}",
        decoded="Y.argmax(axis=1)  # places in CLASSES"
        if outputs > 1
        else "(Y[:, 0] > 0.5).astype(int)  # Y is the probability of CLASSES[1]",
        answer="CLASSES[decode(Y)[0]]",
        written=lambda rows: [*map(task.answer_text, task.answers(rows))],
        answers=f"np.array([{_class_index(task, '{0}')} for row in rows])",
        score=ACCURACY.format("answers", "accuracy"),
        onnx_name="probabilities",
        onnx_axes=[len(task.classes)],
        onnx_decoded=lambda op, Y: (
            Y if outputs > 1 else op("Concat", op("Sub", 1.0, Y), Y, axis=-1)
        ),
        classes=task.classes,
    )


def _regression(task: Regression, outputs: int) -> TaskCode:
    centre, scale = task.target.centre, task.target.scale
    return TaskCode(
        constants=f"CENTRE, SCALE = {centre!r}, {scale!r}  # the answers are scaled too",
        decoded="Y[:, 0].astype(float) * SCALE + CENTRE  # in the answer's own units",
        answer="float(decode(Y)[0])",
        written=lambda rows: task.answers(rows).tolist(),
        answers="np.array([(float({}) - CENTRE) / SCALE for row in rows])",
        score=R2,
        onnx_name="prediction",
        onnx_axes=[1],
        onnx_decoded=lambda op, Y: op("Add", op("Mul", Y, scale), centre),
    )


def _tagging(task: Tagging, outputs: int) -> TaskCode:
    code, tags = _classification(task, outputs), f"[{_class_index(task, 'tag')} for tag in {{}}]"
    return code._replace(
        answer="[(word, CLASSES[tag]) for word, tag in zip(words, decode(Y))]",
        written=lambda rows: [*map(code.written, rows[:, None])],
        answers=f"np.fromiter(({tags} for row in rows), object)",
        score=ACCURACY.format("np.concatenate(answers)", "accuracy by word"),
        onnx_axes=["words", *code.onnx_axes],
        key="tags",
        no_answer="[]",
        scores_by_answer="[batch[..., 0] > 0]  # a row for each word, and none for padding",
        flat_answers="np.concatenate(answers)",
    )


def _entity_tagging(task: EntityTagging, outputs: int) -> TaskCode:
    if not (only_after := task.scheme.only_after(len(task.classes))):
        return _tagging(task, outputs)
    return _tagging(task, outputs)._replace(
        decoded="best_tags(Y)  # places in CLASSES, for one sentence",
        predictions="by_sentence = np.split(Y, np.cumsum([len(words) for words in X])[:-1])\n"
        "predictions = np.concatenate([decode(each) for each in by_sentence])",
        only_after=only_after,
    )


TASK_CODES: dict[str, Callable[[Any, int], TaskCode]] = {
    "classification": _classification,
    "text-classification": _classification,
    "regression": _regression,
    "tagging": _tagging,
    "entity-tagging": _entity_tagging,
}


def task_code(work: Work) -> TaskCode:
    task, outputs = work.task, work.analysis.plan()[-1].shape[-1]
    return mapped(TASK_CODES, task.name, f"The task “{task.name}”")(task, outputs)


def output_code(table: Mapping[LossName, T], work: Work) -> T:
    function = work.project.graph.output.function
    return mapped(table, function, f"The output function “{function}”")
