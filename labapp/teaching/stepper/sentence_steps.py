"""The order of the steps through a network that reads sentences."""

from dataclasses import replace
from functools import partial

import numpy as np

from labapp.engine.graph import INPUT, OUTPUT
from labapp.engine.layers import RNN, Dense, Embedding, MeanOverWords, OneHot, Recurrent
from labapp.engine.plan import Stage
from labapp.teaching.stepper import backward_steps, recurrent_steps, through_time, word_steps
from labapp.teaching.stepper.explanation import Explanation, superscript
from labapp.teaching.stepper.notation import depth
from labapp.teaching.stepper.steps import Explain, Step, first_focus, steps_through, telling
from labapp.teaching.stepper.worked import Focus
from labapp.teaching.stepper.worked_sentence import ARROWS, GateFocus, WorkedSentence

WHEN_TAGGING = {
    "loss": word_steps.loss,
    "delta": word_steps.output_delta,
    "batch": word_steps.batch,
}


def steps_through_sentence(worked: WorkedSentence) -> list[Step]:
    """A table's steps, with those of the layers that know about words put in their places."""
    steps = [Step("inputs", INPUT, "Words", word_steps.indices)]
    if not worked.words:
        return steps
    for step in steps_through(worked)[2:]:
        if step.layer_id in (None, OUTPUT):
            is_tagged = worked.dataset.per_word and worked.has_answer
            own = WHEN_TAGGING.get(step.kind) if is_tagged else None
            steps.append(step._replace(explain=own or step.explain))
        else:
            steps += _instead_of(worked, step, worked.stage(str(step.layer_id)))
    return [_naming_the_word(worked, step) for step in steps]


def _instead_of(worked: WorkedSentence, step: Step, stage: Stage) -> list[Step]:
    id, is_forward = stage.id, step.phase == "Forward"
    gradients = partial(Step, "gradients", id, "∂W" + superscript(depth(worked, id)))
    match stage.layer:
        case OneHot():
            return [Step("value", id, "x⟨t⟩", word_steps.one_hot)]
        case Embedding() if is_forward:
            return [Step("value", id, "x⟨t⟩", word_steps.embed)]
        case Embedding():
            return [gradients(word_steps.row_gradients)]
        case MeanOverWords() if is_forward:
            return [Step("value", id, "Mean", word_steps.mean)]
        case MeanOverWords():
            return [Step("delta", id, "∂Mean", backward_steps.other_layer)]
        case Recurrent() if is_forward:
            last = Step("value", id, "Last", recurrent_steps.last_step)
            return _word_by_word(id, stage.layer, True) + (
                [last] if stage.layer.gives == "last" else []
            )
        case Recurrent():
            return [*_word_by_word(id, stage.layer, False), gradients(through_time.gradients)]
        case Dense() if step.kind == "gradients" and worked.is_per_word(id):
            return [gradients(word_steps.dense_gradients)]
    return [step]


def _word_by_word(id: str, layer: Recurrent, is_forward: bool) -> list[Step]:
    if is_forward:
        each_word = [
            Step("sum", id, "a", recurrent_steps.weighted_sum),
            Step("value", id, "h", recurrent_steps.new_state),
        ]
    else:
        each_word = [
            Step("delta", id, "∂h", through_time.state_error),
            Step("delta", id, "δ", through_time.gate_errors),
        ]
    if isinstance(layer, RNN):  # with no gates, one step holds it all
        each_word = [each_word[0]._replace(label=each_word[1].label)]
    return [
        step._replace(
            label=step.label + (ARROWS[way] if layer.bidirectional else "⟨t⟩"),
            way=way,
            sweep=1 if is_forward != bool(way) else -1,
        )
        for way in range(layer.directions)
        for step in each_word
    ]


def _naming_the_word(worked: WorkedSentence, step: Step) -> Step:
    is_of_a_word = step.layer_id and step.kind != "gradients" and worked.is_per_word(step.layer_id)
    if step.sweep or is_of_a_word:
        return step._replace(explain=partial(_with_word_in_title, step.explain))
    return step


def _with_word_in_title(explain: Explain, worked: WorkedSentence, focus: Focus) -> Explanation:
    shown = explain(worked, focus)
    return replace(shown, title=f"{worked.labels[worked.word]} · {shown.title}")


def next_place(
    steps: list[Step], index: int, word: int, words: int, by: int
) -> tuple[int, int | None]:
    """The step and word after this one, or before it. Outside a sweep, any word will do."""
    here, onward = steps[index], min(max(index + by, 0), len(steps) - 1)

    def shares_sweep(other: Step) -> bool:
        return (other.layer_id, other.way, other.sweep) == (here.layer_id, here.way, here.sweep)

    if here.sweep and shares_sweep(steps[onward]):
        return onward, word
    if here.sweep and 0 <= word + by * here.sweep < words:
        start = [n for n, step in enumerate(steps) if shares_sweep(step)][0 if by > 0 else -1]
        return start, word + by * here.sweep
    return onward, {0: None, 1: 0, -1: words - 1}[by * steps[onward].sweep]


def first_word(worked: WorkedSentence) -> int:
    """One with a tag worth finding; not the very first, which has no state to show yet."""
    return 1 + int((worked.tags[1:] > 0).argmax()) if worked.length > 1 else 0


def first_word_focus(worked: WorkedSentence, id: str) -> Focus:
    layer, word = worked.stage(id).layer, int(worked.positions[worked.word, 0])
    if id == INPUT or isinstance(layer, OneHot):
        return Focus(id, 0)
    if isinstance(layer, Recurrent):
        values = worked.read(id, "hidden_gradient" if worked.has_answer else "hidden", 0)
        unit = telling(np.abs(values).sum(axis=0))
        return GateFocus(id, unit, word if worked.looks_up(id) else telling(worked.arriving(id)))
    return worked.fitted(first_focus(worked, id))
