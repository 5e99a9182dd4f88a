"""The order of the steps through a network: each layer's own, forward and back, then the update."""

from dataclasses import replace
from functools import partial

import numpy as np

from labapp.engine.graph import OUTPUT
from labapp.project.naming import row_name
from labapp.teaching.explainers import explainer_of, output_explainer
from labapp.teaching.explainers.explanation import (
    Explanation,
    Focus,
    Grid,
    Piece,
    Step,
    bracketed,
    equation,
    factor,
    math,
    number,
    slope_of,
    summed,
)
from labapp.teaching.trace import Trace, trace_of


def steps_through(trace: Trace) -> list[Step]:
    layers = [explainer_of(trace, stage.id) for stage in trace.plan]
    layers = [each for each in layers if not each.is_skipped]
    if trace.is_empty:
        return layers[0].forward_steps()
    steps = [step for each in layers for step in each.forward_steps()]
    if trace.has_answer:
        # The data cannot be changed, so the way back ends at the first weights.
        ends = (each.id in trace.weighted or each.stops_gradient for each in layers)
        first = [*ends].index(True)
        for each in reversed(layers[first:]):
            if each.id == OUTPUT or "upstream" in trace.recorded[each.id]:
                steps += each.backward_steps()
        steps.append(Step("update", None, "Update", partial(_explain_update, trace)))
        if len(trace.dataset.split.train):
            steps.append(Step("batch", None, "Batch", partial(_explain_batch, trace)))
    return steps


def explain(trace: Trace, step: Step, focus: Focus) -> Explanation:
    """With the word in its title, if the step is about one word."""
    shown = step.explain(focus)
    if note := output_explainer(trace).note_on(step):
        shown = shown.adding(note)
    is_of_units = step.layer_id and step.kind not in ("weights", "gradients") and not trace.is_empty
    if step.sweep or (is_of_units and trace.is_sequence(focus.layer_id)):
        return replace(shown, title=f"{trace.labels[trace.word]} · {shown.title}")
    return shown


def next_place(
    steps: list[Step], index: int, word: int, words: int, by: int
) -> tuple[int, int | None]:
    """The step and word after this one, or before it. Outside a sweep, any word will do."""
    here, onward = steps[index], min(max(index + by, 0), len(steps) - 1)

    def shares_sweep(other: Step) -> bool:
        same_row = (other.layer_id, other.direction) == (here.layer_id, here.direction)
        return same_row and other.sweep == here.sweep

    if here.sweep and shares_sweep(steps[onward]):
        return onward, word
    if here.sweep and 0 <= word + by * here.sweep < words:
        start = [n for n, step in enumerate(steps) if shares_sweep(step)][0 if by > 0 else -1]
        return start, word + by * here.sweep
    return onward, {0: None, 1: 0, -1: words - 1}[by * steps[onward].sweep]


def _explain_update(trace: Trace, focus: Focus) -> Explanation:
    here = explainer_of(trace, focus.layer_id)
    parameter, learns = here.parameter(focus), here.layer.learns
    step = [
        Piece(f"− {number(trace.rate)}", "η"),
        Piece(f"· {factor(parameter.value_in(trace.gradients))}", "gradient"),
    ]
    line = [
        math(here.parameter_symbol(focus) + r" \leftarrow"),
        Piece(number(parameter.value_in(trace.weights), 6), "now" if learns else "frozen"),
        *(step if learns else []),
        Piece(f"= {number(parameter.value_in(trace.updated), 6)}", style="result"),
    ]
    return Explanation(
        "The update: plain SGD, with no penalty",
        "Every weight and bias takes a small step against its gradient, for this one example.",
        [r"W \leftarrow W - \eta\, \partial L / \partial W"],
        [line],
        here.weight_grid(focus, trace.updated[here.id], f"{here.name} after the update."),
    )


def _explain_batch(trace: Trace, focus: Focus) -> Explanation:
    here, dataset = explainer_of(trace, focus.layer_id), trace.dataset
    traces = [trace_of(trace.work, example) for example in trace.batch]
    labels = [
        "typed in" if each.row is None else row_name(dataset, each.row) for each in trace.batch
    ]
    slopes = np.array([here.parameter(focus).value_in(each.gradients) for each in traces])
    columns = {"loss": np.array([each.loss for each in traces]), "gradient": slopes}
    if trace.is_sequence(OUTPUT):
        lengths = np.array([each.length for each in traces])
        words = (
            f"Training does all of this for a batch of {dataset.noun}s at once, here {len(traces)}. Its "
            f"loss is the mean over all their {trace.noun}s, so each {dataset.noun} counts by its length."
        )
        if trace.class_weight is not None:
            words += " Training also weights each word by its class, which is left out here."
        formula = r"\sum_i T_x^{(i)} (\partial L^{(i)} / \partial W) / \sum_i T_x^{(i)}"
        terms = summed([lengths, slopes], labels)
        count = Piece(f"/ {number(lengths.sum())}", f"{trace.noun}s")
        mean, columns = np.average(slopes, weights=lengths), {"Tₓ": lengths} | columns
    elif trace.class_weight is not None:
        weights = np.array([each.class_weight for each in traces])
        words = (
            f"Training does all of this for a batch of examples at once, here {len(traces)}. "
            "Each gradient counts by the weight c of its class, so a rare class pulls harder."
        )
        formula = r"\sum_i c^{(i)} (\partial L^{(i)} / \partial W) / \sum_i c^{(i)}"
        terms = summed([weights, slopes], labels)
        count = Piece(f"/ {number(weights.sum())}", "class weights")
        mean, columns = np.average(slopes, weights=weights), {"c": weights} | columns
    else:
        words = (
            f"Training does all of this for a batch of examples at once, here {len(traces)}, and "
            "steps along the mean of their gradients. No one example can then pull the weights far."
        )
        formula = r"\frac{1}{s} \sum_{i=1}^{s} \partial L^{(i)} / \partial W"
        terms, count, mean = summed([slopes], labels), Piece(f"/ {len(traces)}", "s"), slopes.mean()
    return Explanation(
        "A batch averages such gradients",
        words,
        [f"{slope_of('W')} = {formula}"],
        [equation(slope_of(here.parameter_symbol(focus)), [*bracketed(terms), count], mean)],
        Grid(np.column_stack(list(columns.values())), labels, list(columns)),
    )
