"""Exported code for the tasks whose answers are classes."""

from labapp.export.listing import literal
from labapp.export.tasks.base import TaskCode
from labapp.tasks import ClassTask, EntityTagging, Tagging

ACCURACY = 'accuracy = np.mean(predictions == {})\nprint(f"{{}} {} {{{{accuracy:.1%}}}}")'
BALANCED = """accuracy = np.mean(predictions == answers)
balanced = np.mean([np.mean(predictions[answers == k] == k) for k in np.unique(answers)])
print(f"{} balanced accuracy {{balanced:.1%}}, accuracy {{accuracy:.1%}}")"""


def _class_index(task: ClassTask, name: str) -> str:
    """A class that training never met has no output, so it gets an index that is never right."""
    index = f"CLASSES.index({name})"
    return f"({index} if {name} in CLASSES else -1)" if task.dataset.unmet_classes else index


def _decoded(task: ClassTask, outputs: int) -> str:
    if task.cut:
        rare = task.cut[0]
        probability = f"Y[:, {rare}]" if outputs > 1 else "Y[:, 0]" if rare else "1 - Y[:, 0]"
        return f"np.where({probability} >= THRESHOLD, {rare}, {1 - rare})  # places in CLASSES"
    if outputs > 1:
        return "Y.argmax(axis=1)  # places in CLASSES"
    return "(Y[:, 0] > 0.5).astype(int)  # Y is the probability of CLASSES[1]"


def classification_code(task: ClassTask, outputs: int) -> TaskCode:
    constants = f"CLASSES = {literal(task.classes)}"
    if cut := task.cut:
        constants += f"\nTHRESHOLD = {cut[1]!r}  # from this probability on, say CLASSES[{cut[0]}]"
    return TaskCode(
        constants=constants,
        decoded=_decoded(task, outputs),
        answer="CLASSES[decode(Y)[0]]",
        written=lambda rows: [*map(task.answer_text, task.answers(rows))],
        answers=f"np.array([{_class_index(task, '{0}')} for row in rows])",
        score=BALANCED if task.policy.balances_score else ACCURACY.format("answers", "accuracy"),
        onnx_name="probabilities",
        onnx_axes=[len(task.classes)],
        onnx_decoded=lambda op, Y: (
            Y if outputs > 1 else op("Concat", op("Sub", 1.0, Y), Y, axis=-1)
        ),
        classes=task.classes,
    )


def tagging_code(task: Tagging, outputs: int) -> TaskCode:
    code, tags = (
        classification_code(task, outputs),
        f"[{_class_index(task, 'tag')} for tag in {{}}]",
    )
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


def entity_tagging_code(task: EntityTagging, outputs: int) -> TaskCode:
    if not (only_after := task.scheme.only_after(len(task.classes))):
        return tagging_code(task, outputs)
    return tagging_code(task, outputs)._replace(
        decoded="best_tags(Y)  # places in CLASSES, for one sentence",
        predictions="Y = predict(X)\n"
        "by_sentence = np.split(Y, np.cumsum([len(words) for words in X])[:-1])\n"
        "predictions = np.concatenate([decode(each) for each in by_sentence])",
        only_after=only_after,
    )
