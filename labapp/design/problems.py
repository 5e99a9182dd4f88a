"""A broken network is a normal state. Each problem names its card, says why, and offers a fix."""

from collections.abc import Iterable, Iterator
from functools import partial

from labapp import limits
from labapp.design.attention_hints import (
    attention_hints,
    before_norm,
    follows_attention,
    skip_round_dense,
)
from labapp.design.autoencoder_hints import unlike_the_picture
from labapp.design.goal import Goal
from labapp.design.pretrained_hints import pretrained_hints
from labapp.design.problem import Problem as Problem
from labapp.design.problem import removal, replacement
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.layers import Dense, Dropout
from labapp.engine.losses import LOSSES
from labapp.engine.shapes import Shape
from labapp.words import counted

LAST_DENSE = Dense(units=None, activation="none")


def find_problems(
    graph: Graph, goal: Goal, shapes: dict[str, Shape], parameters: dict[str, int]
) -> list[Problem]:
    """`shapes` covers the layers that data reaches; `parameters`, those of them in use."""
    if OUTPUT not in shapes:
        return [_gap(graph, shapes)]
    return [
        *(list(_unsuited_output(graph, goal)) or _wrong_ending(graph, goal, shapes, parameters)),
        *_seeing_the_answer(graph, goal, parameters),
        *_too_large(graph, parameters),
        *_lone_inputs(graph, shapes, parameters),
        *attention_hints(graph, goal, shapes),
        *pretrained_hints(graph, goal),
        *(_unused(graph, id) for id in graph.layers if id not in parameters),
    ]


def last_layer(graph: Graph) -> str | None:
    """The layer that decides how many numbers reach the Output."""
    sources = graph.sources(OUTPUT)
    while sources and graph.layers[sources[0]].keeps_shape:
        sources = graph.sources(sources[0])
    return sources[0] if sources else None


def _gap(graph: Graph, shapes: dict[str, Shape]) -> Problem:
    used = graph.leading_to(OUTPUT)
    unwired = next(id for id in used if id != INPUT and not graph.sources(id))
    loose = [id for id in graph.layers if id not in {*shapes, *used} and not graph.sources(id)]

    def join_up() -> Graph:
        joined, end = graph, list(shapes)[-1]
        for start in loose:
            joined, end = joined.connect(end, start), start
            # A card with several inputs may be waiting for another, so the line ends before it.
            while onward := [id for id in joined.targets(end) if joined.sources(id) == [end]]:
                end = onward[0]
        return joined.connect(end, unwired)

    return Problem(
        unwired,
        f"No wire leads into {graph.layers[unwired].title}, so it gets no numbers.",
        "Wire the cards up",
        join_up,
    )


def _unsuited_output(graph: Graph, goal: Goal) -> Iterator[Problem]:
    function = graph.output.function
    if not goal.suits(function):
        gives = {"softmax": "chooses among classes", "linear": "predicts a number"}
        yield replacement(
            graph,
            OUTPUT,
            f"A {LOSSES[function].function_name.lower()} output "
            f"{gives.get(function, 'tells two classes apart')}, but the answer is {goal.answer}.",
            f"Use {goal.usual_output.function}",
            goal.usual_output,
        )


def _wrong_ending(
    graph: Graph, goal: Goal, shapes: dict[str, Shape], parameters: dict[str, int]
) -> Iterator[Problem]:
    def add_last_dense() -> Graph:
        return graph.insert(LAST_DENSE, Wire(graph.sources(OUTPUT)[0], OUTPUT))

    name = LOSSES[graph.output.function].function_name
    needed, given = goal.outputs(graph.output.function), shapes[OUTPUT][-1]
    last = last_layer(graph) or INPUT
    layer = graph.layers[last]
    if not any(parameters.values()):
        message = "There are no weights to learn between Input and Output."
        yield Problem(OUTPUT, message, "Insert Dense", add_last_dense)
    elif given != needed and (problem := unlike_the_picture(graph, goal, shapes)):
        yield problem
    elif given != needed:
        noun = "token" if goal.predicts_next else "class"
        each = f", one per {noun}," if goal.classes and needed > 1 else ""
        message = f"{name} needs {counted(needed, 'number')}{each} but gets {given}."
        if isinstance(layer, Dense) and layer.activation == "none":
            label = f"Give Dense {counted(needed, 'unit')}"
            yield replacement(graph, last, message, label, layer.changed(units=None))
        else:
            yield Problem(OUTPUT, message, "Add a last Dense", add_last_dense)
    elif goal.classes:
        yield from _altered_scores(graph, last, name.lower())


def _altered_scores(graph: Graph, last: str, function: str) -> Iterator[Problem]:
    (id,) = graph.sources(OUTPUT)
    layer = graph.layers[id]
    if isinstance(layer, Dropout):
        message = f"Dropout here throws away the scores that {function} needs."
        yield removal(graph, id, message, blocks=False)
    elif layer.activation_kind and layer.activation_kind is not ACTIVATIONS["none"]:
        label = layer.activation_kind.label
        plain = layer.changed(activation="none")
        yield Problem(
            id,
            f"{label} here limits the scores. The Output already applies {function}.",
            f"Remove {label}",
            lambda: graph.with_layer(id, plain) if id == last or layer.learns else graph.remove(id),
            blocks=False,
        )


def _seeing_the_answer(graph: Graph, goal: Goal, used: Iterable[str]) -> Iterator[Problem]:
    for id in used if goal.predicts_next else ():
        if mended := graph.layers[id].looking_back():
            noun = goal.input_shape.steps.noun
            message = f"It sees later {noun}s, so it can copy the one that it should predict."
            yield replacement(graph, id, message, *mended)


def _too_large(graph: Graph, parameters: dict[str, int]) -> Iterator[Problem]:
    if (total := sum(parameters.values())) > limits.PARAMETERS:
        largest = max(parameters, key=lambda id: parameters[id])
        message = f"{total:,} parameters is past the limit of {limits.PARAMETERS:,}."
        yield Problem(largest, message, "Remove this layer", lambda: graph.remove(largest))


def _lone_inputs(graph: Graph, shapes: dict[str, Shape], used: Iterable[str]) -> Iterator[Problem]:
    for id in used:
        layer, sources = graph.layers[id], graph.sources(id)
        if layer.max_inputs > 1 and len(sources) == 1:
            message = (
                f"{layer.title} has one input, so it changes nothing. Wire a second card to it."
            )
            earlier = graph.leading_to(sources[0])[:-1]
            given = shapes[sources[0]]
            source = graph.layers[sources[0]]
            is_hidden = isinstance(source, Dense) and source.activation != "none"
            if is_hidden and given.is_sequence and follows_attention(graph, id):
                skip = partial(skip_round_dense, graph, shapes, id)
                yield Problem(id, message, "Add a skip wire", skip, blocks=False)
            elif fitting := [each for each in earlier if layer.can_take([given, shapes[each]])]:
                skip = partial(graph.connect, before_norm(graph, fitting[-1]), id)
                yield Problem(id, message, "Add a skip wire", skip, blocks=False)
            else:
                yield removal(graph, id, message, blocks=False)


def _unused(graph: Graph, id: str) -> Problem:
    message = "This card does not lead to the Output, so it takes no part."
    if graph.sources(id) or graph.targets(id):
        return removal(graph, id, message, blocks=False)
    last = last_layer(graph) or INPUT
    source = (graph.sources(last) or [INPUT])[0]
    return Problem(id, message, "Wire it in", lambda: graph.splice_after(id, source), blocks=False)
