"""The usual mistakes in building an autoencoder, and a fix for each."""

import math
from collections.abc import Iterator

from labapp.design.goal import Goal
from labapp.design.problem import Problem, insertion, removal
from labapp.engine.activations import ACTIVATIONS
from labapp.engine.graph import INPUT, OUTPUT, Graph, Wire
from labapp.engine.halves import code_of
from labapp.engine.layers import Convolution, Dense, Flatten, Reshape, Upsample
from labapp.engine.layers.dense import MOST_UNITS
from labapp.engine.plan import Plan, Stage
from labapp.engine.shapes import Shape
from labapp.words import counted

SHORT_CODE = 8  # numbers; with more, a few dead units do little harm


def about_reshape(graph: Graph, goal: Goal, id: str, given: Shape) -> Problem | None:
    """A Reshape that is not needed, or that gets too few numbers to make a small picture of."""
    layer = graph.layers[id]
    if not (goal.reconstructs and isinstance(layer, Reshape)):
        return None
    if graph.targets(id) == [OUTPUT] and given[0] == goal.numbers:
        message = "The Output takes the flat list as it is. Reshape is for a Convolution after it."
        return removal(graph, id, message)
    if not (goal.input_shape.is_maps and layer.objection([given])):
        return None
    height, width, _ = goal.input_shape
    shrink = next(n for n in (4, 2, 1) if height % n == width % n == 0)
    high = layer.height or height // shrink
    wide = max(1, high * width // height)
    if not given[0] < (units := high * wide * layer.channels) <= MOST_UNITS:
        return None
    wire, maps = Wire(graph.sources(id)[0], id), counted(layer.channels, "map")
    return Problem(
        id,
        f"{counted(given[0], 'number')} cannot fill {maps} of {high}×{wide}. A Dense makes more.",
        f"Insert Dense of {units:,}",
        lambda: graph.with_layer(id, layer.changed(height=high)).insert(Dense(units=units), wire),
    )


def unlike_the_picture(graph: Graph, goal: Goal, shapes: dict[str, Shape]) -> Problem | None:
    """A decoder's last maps must be as large as the picture, and as many as its channels."""
    (id,), wanted = graph.sources(OUTPUT), goal.input_shape
    if not (goal.reconstructs and wanted.is_maps and isinstance(graph.layers[id], Flatten)):
        return None
    wire = Wire(graph.sources(id)[0], id)
    given = shapes[wire.source]
    is_decoded = any(isinstance(graph.layers[e], Reshape | Upsample) for e in graph.leading_to(id))
    if not (given.is_maps and (is_decoded or given[:2] == wanted[:2])):
        return None
    message = f"The picture is {wanted.description}, but the network ends in {given.description}."
    if given[:2] == wanted[:2]:
        last = Convolution(filters=wanted[2], size=3, padding=1, activation="none")
        return insertion(graph, wire, message, last, "a last Convolution", OUTPUT)
    factor = wanted[0] // given[0]
    if factor <= 16 and (factor * given[0], factor * given[1]) == wanted[:2]:
        return insertion(graph, wire, message, Upsample(factor=factor), shown_on=OUTPUT)
    return None


def autoencoder_hints(graph: Graph, goal: Goal, plan: Plan) -> Iterator[Problem]:
    """For a network that runs."""
    code = code_of(plan)
    size = math.prod(code.shape) if code else math.inf
    if size >= goal.numbers > 1 and not goal.denoises:
        yield _no_code(graph, goal)
    elif code and size <= SHORT_CODE and _has_relu(code):
        message = "ReLU makes the code's negative numbers 0, so a part of the code may go unused."
        yield _without_relu(graph, code, message)
    stages = {stage.id: stage for stage in plan}
    last = stages[plan[-1].sources[0]]
    while isinstance(last.layer, Flatten | Reshape | Upsample):
        last = stages[last.sources[0]]
    is_squashed = graph.output.function != "linear"
    if _has_relu(last) and (is_squashed or not goal.input_shape.is_maps):
        loss = "no pixel can be darker than 0.5" if is_squashed else "no output can be below 0"
        yield _without_relu(graph, last, f"With ReLU just before the Output, {loss}.")


def _has_relu(stage: Stage) -> bool:
    return stage.layer.activation_kind is ACTIVATIONS["relu"] and not stage.part_of


def _without_relu(graph: Graph, stage: Stage, message: str) -> Problem:
    def mend() -> Graph:
        if not stage.layer.learns:
            return graph.remove(stage.id)
        return graph.with_layer(stage.id, graph.layers[stage.id].changed(activation="none"))

    return Problem(stage.id, message, "Remove ReLU", mend, blocks=False)


def _no_code(graph: Graph, goal: Goal) -> Problem:
    code = Dense(units=min(2, goal.numbers - 1), activation="none")

    def narrow() -> Graph:
        (last,), ended = graph.sources(OUTPUT), graph
        if last == INPUT or not isinstance(graph.layers[last], Dense):
            ended = graph.insert(Dense(units=None, activation="none"), Wire(last, OUTPUT))
            (last,) = ended.sources(OUTPUT)
        return ended.insert(code, Wire(ended.sources(last)[0], last))

    message = f"No layer is narrower than the {goal.numbers:,} inputs, so it can just copy them."
    return Problem(OUTPUT, message, f"Insert a code of {code.units}", narrow, blocks=False)
